#include "tests/prediction/player.h"

#include "shared/base/random.h"

enum {
    REST_US = 700 * US_PER_MS,
    SHORTEST_GO_US = 1000 * US_PER_MS,
    LONGEST_GO_US = 3000 * US_PER_MS,
    SHORTEST_AIM_US = 100 * US_PER_MS,
    LONGEST_AIM_US = 400 * US_PER_MS,
    AIM_ERROR_MDEG = 35 * 1000,
    STICK_WOBBLE_MDEG = 4 * 1000,
    // A point of the tour counts as reached within this distance. After so long without, the player
    // goes back to the one before.
    REACHED_MM = 600,
    STUCK_US = 8 * US_PER_S,
    CLICK_AHEAD = 2,
};

// A frame shows motion if the character is this many metres from where it was.
static const double VISIBLE = 0.001;

static double distance(const double a[3], const double b[3])
{
    return hypot(hypot(a[0] - b[0], a[2] - b[2]), a[1] - b[1]);
}

static struct point3 drawn_point(const struct player *player)
{
    const double *metres = ARRAY_LAST(player->frames).position;
    return (struct point3){(int32_t)lround(metres[0] * 1e3), (int32_t)lround(metres[1] * 1e3),
                           (int32_t)lround(metres[2] * 1e3)};
}

static struct point3 point_ahead(const struct player *player, size_t ahead)
{
    struct tour tour = level_tour(player->level);
    return tour.points[(player->progress + ahead) % tour.count];
}

void player_see(struct player *player, struct frame frame)
{
    if (player->frames.count == 0) {
        player->progress_us = frame.local_us;
    }
    ARRAY_PUSH(player->frames, frame);
    size_t ahead = player->style == STYLE_CLICKS ? CLICK_AHEAD : 1;
    if (distance3_mm(drawn_point(player), point_ahead(player, ahead)) < REACHED_MM) {
        player->progress += ahead;
        player->progress_us = frame.local_us;
        player->next_aim_us = frame.local_us;
    } else if (frame.local_us - player->progress_us > STUCK_US && player->progress > 0) {
        player->progress--;
        player->progress_us = frame.local_us;
    }
}

// A press aims true, so that it never leads straight into a wall.
static bool aim(struct player *player, const struct frame *frame, struct message *command)
{
    bool aims_anew = frame->presses || frame->local_us >= player->next_aim_us;
    if (aims_anew) {
        int64_t error_mdeg = player->level == LEVEL_EDGES ? AIM_ERROR_MDEG / 3 : AIM_ERROR_MDEG;
        player->aim_error_mdeg =
            frame->presses ? 0 : (int32_t)random_between(&player->random, -error_mdeg, error_mdeg);
        player->next_aim_us =
            frame->local_us + random_between(&player->random, SHORTEST_AIM_US, LONGEST_AIM_US);
    }
    if (player->style == STYLE_CLICKS) {
        *command = (struct message){MESSAGE_MOVE, .command.to = point_ahead(player, CLICK_AHEAD)};
        return aims_anew;
    }
    int32_t yaw_mdeg = player->aim_error_mdeg;
    if (player->style == STYLE_STICK) {
        yaw_mdeg += (int32_t)random_between(&player->random, -STICK_WOBBLE_MDEG, STICK_WOBBLE_MDEG);
    }
    struct point2 way = point2_sub(xz_of(point_ahead(player, 1)), xz_of(drawn_point(player)));
    *command = (struct message){MESSAGE_STEER, .command.direction = point2_rotate(way, yaw_mdeg)};
    return (aims_anew || player->style == STYLE_STICK) && (way.x != 0 || way.z != 0);
}

bool player_act(struct player *player, struct message *command)
{
    struct frame *frame = &ARRAY_LAST(player->frames);
    if (frame->local_us >= player->phase_end_us || player->phase_end_us == 0) {
        player->is_going = !player->is_going;
        frame->presses = player->is_going;
        frame->releases = !player->is_going;
        player->phase_end_us =
            frame->local_us + (player->is_going
                                   ? random_between(&player->random, SHORTEST_GO_US, LONGEST_GO_US)
                                   : REST_US);
    }
    *command = (struct message){.type = MESSAGE_STOP};
    return player->is_going ? aim(player, frame, command) : frame->releases;
}

void player_add_truth(struct player *player, const struct message_path *path)
{
    if (player->truth.count == 0 || path->seq > ARRAY_LAST(player->truth).seq) {
        replica_path_queue_add(&player->truth, path, 0);
    }
}

void player_finish(struct player *player)
{
    ARRAY_FREE(player->frames);
    replica_path_queue_finish(&player->truth);
}

double player_correction(const struct player *player, const struct frame *frame)
{
    int64_t time_ms = frame->drawn_us / US_PER_MS;
    const struct motion *motion = &replica_path_queue_at(&player->truth, time_ms)->motion;
    struct point3 at = motion_position(motion, time_ms);
    struct point3 next = motion_position(motion, time_ms + 1);
    double share = (double)(frame->drawn_us % US_PER_MS) / US_PER_MS;
    double metres[] = {(at.x + share * (next.x - at.x)) / 1e3,
                       (at.y + share * (next.y - at.y)) / 1e3,
                       (at.z + share * (next.z - at.z)) / 1e3};
    return distance(metres, frame->position);
}

static void score_press(const struct frame *press, const struct frame *end, struct score *score)
{
    for (const struct frame *frame = press + 1; frame < end; frame++) {
        if (distance(frame->position, press->position) > VISIBLE || frame->releases) {
            score->presses++;
            score->response_frames =
                (size_t)max_i64((int64_t)score->response_frames, frame - press);
            score->response_ms =
                fmax(score->response_ms, (double)(frame->local_us - press->local_us) / US_PER_MS);
            return;
        }
    }
}

static void score_release(const struct frame *release, const struct frame *end, struct score *score)
{
    double farthest = 0;
    for (const struct frame *frame = release + 1; frame < end && !frame[-1].presses; frame++) {
        double gone = distance(frame->position, release->position);
        farthest = fmax(farthest, gone);
        score->run_on = fmax(score->run_on, gone);
        score->slide_back = fmax(score->slide_back, farthest - gone);
    }
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct score player_score(const struct player *player, size_t first)
{
    struct score score = {0};
    size_t count = player->frames.count - first;
    const struct frame *frames = player->frames.items + first;
    double *corrections = memory_alloc(count, sizeof *corrections);
    for (size_t i = 0; i < count; i++) {
        const struct frame *frame = &frames[i];
        corrections[i] = player_correction(player, frame);
        score.overlap = fmax(score.overlap, level_overlap_metres(player->level, frame->position));
        if (i > 0) {
            double seconds = (double)(frame->local_us - frame[-1].local_us) / US_PER_S;
            double speed = distance(frame->position, frame[-1].position) / seconds;
            score.top_speed = fmax(score.top_speed, speed / (LEVEL_SPEED_MM_S / 1e3));
        }
        if (frame->presses) {
            score_press(frame, frames + count, &score);
        } else if (frame->releases) {
            score_release(frame, frames + count, &score);
        }
    }
    qsort(corrections, count, sizeof *corrections, compare_doubles);
    score.correction_p99 = corrections[(count * 99 + 99) / 100 - 1];
    score.correction_most = corrections[count - 1];
    free(corrections);
    return score;
}
