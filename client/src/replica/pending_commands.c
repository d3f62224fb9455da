#include "client/src/replica/pending_commands.h"

enum {
    // The character stops once a command has had no answer for this long, as the server would stop
    // it for a silent owner.
    PATIENCE_MS = 2000,
    // A guess is kept if the server puts its start within this distance.
    AGREEMENT_MM = 3,
    // The searches for routes share this many casts, but each gets a few.
    CAST_LIMIT = 128,
    LEAST_CASTS = 16,
    // As on the server, jumps and drops that are no farther apart than this are one flight.
    FLIGHT_PAUSE_MS = 2,
};

void pending_commands_add(struct pending_commands *pending, const struct message *request,
                          int64_t stamp_ms)
{
    const struct message_command *fields = &request->command;
    struct pending_command command = {0};
    switch (request->type) {
    case MESSAGE_MOVE:
    case MESSAGE_STEER:
    case MESSAGE_STOP:
        command.goal_type = request->type;
        command.heading = request->type == MESSAGE_STEER ? fields->direction : command.heading;
        command.goal = fields->via.count > 0 ? fields->via.items[0] : fields->to;
        pending->last_goal = command;
        command.sets_facing = request->type != MESSAGE_STOP;
        break;
    case MESSAGE_SPEED:
        command = pending->last_goal;
        command.speed_mm_s = fields->speed_mm_s;
        break;
    case MESSAGE_FACE:
        command.sets_facing = fields->has_yaw;
        command.facing = (struct fixed_facing){true, fields->yaw_mdeg, 0};
        break;
    case MESSAGE_FOLLOW:
    case MESSAGE_TELEPORT:
        pending->last_goal = command;
        return;
    default:
        return;
    }
    command.request = request->request;
    command.stamp_ms = stamp_ms;
    ARRAY_PUSH(pending->commands, command);
}

static void drop_commands(struct pending_commands *pending, size_t first, size_t count)
{
    for (size_t i = first + count; i-- > first;) {
        ARRAY_FREE(pending->commands.items[i].way.legs);
        ARRAY_REMOVE(pending->commands, i);
    }
}

bool pending_commands_pass_limit(struct pending_commands *pending, struct speed_limit limit,
                                 int64_t drawn_ms)
{
    for (size_t i = pending->commands.count; i-- > 0;) {
        const struct pending_command *command = &pending->commands.items[i];
        drop_commands(pending, i, command->request == 0 && command->stamp_ms != limit.until_ms);
    }
    if (limit.until_ms == 0 || limit.until_ms == pending->limit_end_ms ||
        drawn_ms < limit.until_ms) {
        return false;
    }
    pending->limit_end_ms = limit.until_ms;
    if (pending->last_goal.goal_type != MESSAGE_STEER ||
        (pending->commands.count > 0 && ARRAY_LAST(pending->commands).stamp_ms > limit.until_ms)) {
        return false;
    }
    ARRAY_PUSH(pending->commands, pending->last_goal);
    ARRAY_LAST(pending->commands).stamp_ms = limit.until_ms;
    return true;
}

void pending_commands_answer(struct pending_commands *pending, uint32_t request, bool is_refused)
{
    for (size_t i = 0; i < pending->commands.count; i++) {
        if (pending->commands.items[i].request == request) {
            drop_commands(pending, is_refused ? i : 0, is_refused ? 1 : i + 1);
            return;
        }
    }
}

void pending_commands_clear(struct pending_commands *pending)
{
    drop_commands(pending, 0, pending->commands.count);
}

void pending_commands_finish(struct pending_commands *pending)
{
    pending_commands_clear(pending);
    ARRAY_FREE(pending->commands);
    replica_path_queue_finish(&pending->paths);
    guess_scratch_finish(&pending->scratch);
    *pending = (struct pending_commands){0};
}

struct fixed_facing pending_commands_facing(const struct pending_commands *pending,
                                            struct fixed_facing now)
{
    for (size_t i = 0; i < pending->commands.count; i++) {
        now = pending->commands.items[i].sets_facing ? pending->commands.items[i].facing : now;
    }
    return now;
}

// Adds a path to the predicted ones, which have their own numbers.
static void add_path(struct pending_commands *pending, struct message_path path)
{
    path.seq = pending->paths.count > 0 ? ARRAY_LAST(pending->paths).seq + 1 : 0;
    replica_path_queue_add(&pending->paths, &path, INT64_MAX);
}

// Copies the server's paths from a time on. Returns when the character was last put somewhere: the
// server had carried out no pending command by then.
static int64_t copy_known_paths(struct pending_commands *pending,
                                const struct replica_path_queue *known, int64_t from_ms)
{
    int64_t placed_ms = 0;
    pending->paths.count = 0;
    for (size_t i = PATH_QUEUE_INDEX_AT(*known, from_ms); i < known->count; i++) {
        const struct replica_path *path = &known->items[i];
        add_path(pending, (struct message_path){.motion = motion_spec_of(&path->motion),
                                                .kind = path->kind,
                                                .has_yaw = path->has_yaw,
                                                .keeps_yaw = path->keeps_yaw,
                                                .yaw_mdeg = path->yaw_mdeg});
        ARRAY_LAST(pending->paths).earlier_yaw_mdeg = path->earlier_yaw_mdeg;
        placed_ms = path->jumps || path->keeps_yaw ? path->motion.start_ms : placed_ms;
    }
    return placed_ms;
}

// A flight or a knockback is finished first. Returns when a command for a time takes effect.
static int64_t free_ms(const struct replica_path_queue *paths, int64_t time_ms)
{
    for (size_t i = PATH_QUEUE_INDEX_AT(*paths, time_ms); i < paths->count; i++) {
        const struct replica_path *path = &paths->items[i];
        int64_t start_ms = path->motion.start_ms;
        bool flies_on = i > 0 && leg_kind_is_airborne(path[-1].kind) &&
                        start_ms <= motion_end_ms(&path[-1].motion) + FLIGHT_PAUSE_MS;
        bool is_flying = leg_kind_is_airborne(path->kind) && (start_ms < time_ms || flies_on);
        if (path->keeps_yaw ? start_ms > time_ms : !is_flying) {
            break;
        }
        int64_t over_ms = min_i64(motion_end_ms(&path->motion), PATH_QUEUE_UNTIL_MS(*paths, i));
        time_ms = max_i64(time_ms, over_ms);
    }
    return time_ms;
}

static void add_stand(struct pending_commands *pending, int64_t start_ms)
{
    const struct replica_path *path = replica_path_queue_at(&pending->paths, start_ms);
    struct point3 at = motion_position(&path->motion, start_ms);
    add_path(pending,
             (struct message_path){.motion = {start_ms, 0, &at, 1},
                                   .kind = path->kind == LEG_CLIMB ? LEG_CLIMB : LEG_WALK});
}

// As on the wire, each run of legs of one speed and kind is a path.
static void add_way(struct pending_commands *pending, const struct guessed_way *way,
                    int64_t start_ms)
{
    point3_array *points = &pending->scratch.bends;
    points->count = 0;
    ARRAY_PUSH(*points, way->from);
    for (size_t i = 0; i < way->legs.count; i++) {
        const struct guessed_leg *leg = &way->legs.items[i];
        ARRAY_PUSH(*points, leg->to);
        if (i + 1 == way->legs.count || leg[1].speed_mm_s != leg->speed_mm_s ||
            leg[1].kind != leg->kind || leg_kind_is_airborne(leg->kind)) {
            struct motion_spec motion = {start_ms, leg->speed_mm_s, points->items, points->count};
            add_path(pending, (struct message_path){.motion = motion, .kind = leg->kind});
            start_ms = motion_end_ms(&ARRAY_LAST(pending->paths).motion);
            points->items[0] = leg->to;
            points->count = 1;
        }
    }
}

// Makes sure that the command has a way for the request. Returns false if there is no guess.
static bool update_way(struct pending_commands *pending, struct pending_command *command,
                       const struct guess_request *request, const struct pending_context *context)
{
    const struct guess_request *old = &command->guessed_for;
    if (command->guessed_ground == context->ground_revision &&
        old->speed_mm_s == request->speed_mm_s && old->duration_ms >= request->duration_ms &&
        distance3_mm(old->from, request->from) <= AGREEMENT_MM) {
        return true;
    }
    bool has_way = guess_way(context->ground, &pending->scratch, request, &command->way);
    command->guessed_for = *request;
    command->guessed_ground = has_way ? context->ground_revision : 0;
    return has_way;
}

// Returns when the way of the command at `index` is replaced, or is no longer needed.
static int64_t needed_until_ms(const struct pending_commands *pending, size_t index,
                               int64_t until_ms)
{
    for (size_t i = index + 1; i < pending->commands.count; i++) {
        if (pending->commands.items[i].goal_type != 0) {
            return pending->commands.items[i].stamp_ms;
        }
    }
    return until_ms;
}

// Adds the paths of the command at `index`, which takes effect at a time and a speed.
static void add_guess(struct pending_commands *pending, size_t index, int64_t start_ms,
                      int32_t speed_mm_s, const struct pending_context *context)
{
    struct pending_command *command = &pending->commands.items[index];
    struct speed_limit limit = context->character->about.limit;
    if (command->goal_type == MESSAGE_STOP) {
        add_stand(pending, start_ms);
        return;
    }
    start_ms = limit.speed_mm_s == 0 ? max_i64(start_ms, limit.until_ms) : start_ms;
    int32_t limit_mm_s = start_ms < limit.until_ms ? limit.speed_mm_s : INT32_MAX;
    struct guess_request request = {
        .heading = command->heading,
        .goal = command->goal,
        .from =
            motion_position(&replica_path_queue_at(&pending->paths, start_ms)->motion, start_ms),
        .speed_mm_s = (int32_t)min_i64(speed_mm_s, limit_mm_s),
        .limit_mm_s = limit_mm_s,
        .duration_ms = max_i64(needed_until_ms(pending, index, context->until_ms) - start_ms, 0),
        .cast_limit = (int32_t)max_i64(CAST_LIMIT / (int64_t)pending->commands.count, LEAST_CASTS),
    };
    if (start_ms > context->until_ms || !update_way(pending, command, &request, context)) {
        return;
    }
    if (command->way.legs.count == 0) {
        add_stand(pending, start_ms);
    }
    add_way(pending, &command->way, start_ms);
}

void pending_commands_guess(struct pending_commands *pending, const struct pending_context *context)
{
    int64_t oldest_ms = pending->commands.items[0].stamp_ms;
    int64_t placed_ms =
        copy_known_paths(pending, &context->character->paths, min_i64(context->from_ms, oldest_ms));
    int32_t speed_mm_s = context->speed_mm_s;
    bool has_guess = false;
    for (size_t i = 0; i < pending->commands.count; i++) {
        const struct pending_command *command = &pending->commands.items[i];
        int64_t start_ms = free_ms(&pending->paths, max_i64(command->stamp_ms, placed_ms));
        // A new speed does not set off a character that has come to rest.
        bool stays = command->speed_mm_s != 0 &&
                     motion_end_ms(&ARRAY_LAST(pending->paths).motion) <= start_ms;
        if (command->speed_mm_s != 0 && command->speed_mm_s <= context->top_speed_mm_s) {
            speed_mm_s = command->speed_mm_s;
        }
        if (command->goal_type != 0 && !stays && command->stamp_ms < oldest_ms + PATIENCE_MS) {
            add_guess(pending, i, start_ms, speed_mm_s, context);
            has_guess = true;
        }
    }
    if (has_guess && oldest_ms + PATIENCE_MS <= context->until_ms) {
        add_stand(pending, free_ms(&pending->paths, oldest_ms + PATIENCE_MS));
    }
}
