// The demo's crowd keeps going between the hall and the far bank, among wanderers and crates.
#include "shared/base/random.h"
#include "tests/sim/tracks.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"
#include "worlds/demo_world.h"

enum {
    WANDERER_COUNT = 16,
    LARGE_INTERVAL = 4,
    CRATE_COUNT = 4,
    STEP_MS = 50,
    CRATE_INTERVAL_MS = 1200,
    WANDER_MS = 15 * 1000,
    RUN_MS = 180 * 1000,
    // The slowest trips take about 50 s.
    TRIP_LIMIT_MS = 90 * 1000,
    // A walker may turn this far before a place that another passes through first.
    TURN_RANGE_MM = 3500,
    STOREY_MM = 2000,
};

struct progress {
    uint32_t id;
    int trips;
    int64_t turned_ms;
};

struct run {
    struct sim *sim;
    struct tracks tracks;
    int64_t now_ms;
    uint64_t seed;
    uint64_t random;
    uint32_t last_request;
    uint32_t joined;
    uint32_t wanderers[WANDERER_COUNT];
    struct progress walkers[DEMO_CROWD_SIZE];
    size_t sensor_entries;
    size_t paths_by_kind[LEG_CLIMB + 1];
};

static void emit(void *context, const struct sim_event *event)
{
    struct run *run = context;
    const struct message *message = event->message;
    tracks_see(&run->tracks, event);
    if (message->type == MESSAGE_JOINED) {
        run->joined = message->character.id;
    } else if (message->type == MESSAGE_PATH) {
        run->paths_by_kind[message->path.kind]++;
    } else if (message->type == MESSAGE_ERROR) {
        fail_msg("%s", message->error.text);
    }
    run->sensor_entries += message->type == MESSAGE_ENTERED;
}

static void ask(struct run *run, struct message request)
{
    request.request = ++run->last_request;
    sim_apply(run->sim, &(struct sim_input){SIM_INPUT_REQUEST, run->now_ms, .message = &request});
    tracks_note_pins(&run->tracks, run->sim, run->now_ms);
}

static void join_all(struct run *run)
{
    const struct sim_rights rights = {1000, MOTION_SPEED_LIMIT_MM_S, .place = true, .edit = true};
    sim_apply(run->sim, &(struct sim_input){SIM_INPUT_ENTER, .rights = rights});
    for (int32_t i = 0; i < DEMO_CROWD_SIZE; i++) {
        struct demo_walker walker = demo_walker(i);
        struct message_settings settings = {.has_keys = true, .filter.keys = walker.keys};
        ask(run, (struct message){MESSAGE_JOIN,
                                  .join = {true, walker.start, .speed_mm_s = walker.speed_mm_s,
                                           .settings = settings}});
        run->walkers[i].id = run->joined;
        ask(run,
            (struct message){MESSAGE_MOVE, .command = {run->joined, walker.goal, .loop = true}});
    }
    for (size_t i = 0; i < WANDERER_COUNT; i++) {
        ask(run, (struct message){MESSAGE_JOIN, .join.radius_mm = i % LARGE_INTERVAL ? 400 : 1000});
        run->wanderers[i] = run->joined;
    }
}

static struct point3 draw_point(struct run *run)
{
    int32_t x = (int32_t)random_between(&run->random, 0, 72000);
    return (struct point3){x, 0, (int32_t)random_between(&run->random, 0, 42000)};
}

// This is what the demo's bots and its host do to the crowd.
static void disturb(struct run *run)
{
    for (size_t i = 0; i < WANDERER_COUNT; i++) {
        if (random_between(&run->random, 0, WANDER_MS / STEP_MS) == 0) {
            ask(run, (struct message){MESSAGE_MOVE,
                                      .command = {run->wanderers[i], .to = draw_point(run)}});
        }
    }
    struct point3 at = draw_point(run);
    if (run->now_ms % CRATE_INTERVAL_MS == 0 && demo_world_has_room_at(at)) {
        static const char *const names[CRATE_COUNT] = {"crate-1", "crate-2", "crate-3", "crate-4"};
        const char *name = names[run->now_ms / CRATE_INTERVAL_MS % CRATE_COUNT];
        ask(run, (struct message){MESSAGE_PUT, .put = {.name = name, .has_at = true, .at = at}});
    }
}

static void note_progress(struct run *run, int32_t index)
{
    struct progress *progress = &run->walkers[index];
    struct demo_walker walker = demo_walker(index);
    struct point3 next = progress->trips % 2 == 0 ? walker.goal : walker.start;
    struct sim_pose pose;
    assert_true(sim_pose_of(run->sim, progress->id, &pose));
    if (xz_distance_mm(pose.at, next) < TURN_RANGE_MM && abs(pose.at.y - next.y) < STOREY_MM) {
        progress->trips++;
        progress->turned_ms = run->now_ms;
    } else if (run->now_ms - progress->turned_ms > TRIP_LIMIT_MS) {
        fail_msg("seed %llu: at %lld ms, walker %d is still on trip %d, at %d,%d,%d",
                 (unsigned long long)run->seed, (long long)run->now_ms, index, progress->trips,
                 pose.at.x, pose.at.y, pose.at.z);
    }
}

static void play(const struct world *world, uint64_t seed)
{
    struct error error;
    struct run run = {.tracks.world = world, .seed = seed, .random = seed};
    struct nav *nav = nav_create(world, NULL);
    run.sim = sim_create(world, nav, (struct sim_options){.emit = emit, .context = &run}, &error);
    assert_non_null(run.sim);
    join_all(&run);
    for (; run.now_ms < RUN_MS; run.now_ms += STEP_MS) {
        sim_apply(run.sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = run.now_ms});
        for (uint64_t plan; (plan = sim_work(run.sim, STEP_MS * 500)) != 0;) {
            sim_apply(run.sim, &(struct sim_input){SIM_INPUT_SEARCHED, run.now_ms, .plan = plan});
        }
        tracks_note_pins(&run.tracks, run.sim, run.now_ms);
        disturb(&run);
        for (int32_t i = 0; i < DEMO_CROWD_SIZE; i++) {
            note_progress(&run, i);
        }
    }
    assert_true(tracks_closest(&run.tracks, 0, RUN_MS).gap_mm >= 0);
    assert_true(run.sensor_entries > DEMO_CROWD_SIZE);
    assert_true(run.paths_by_kind[LEG_CLIMB] > 0 && run.paths_by_kind[LEG_DROP] > 0);
    tracks_finish(&run.tracks);
    sim_destroy(run.sim);
    nav_destroy(nav);
}

static void the_crowd_never_jams_or_overlaps(void **state)
{
    (void)state;
    struct error error;
    struct world *world = demo_world_load(&error);
    assert_non_null(world);
    for (uint64_t seed = seeds_first(); seed < seeds_end(1); seed++) {
        play(world, seed);
    }
    world_destroy(world);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_crowd_never_jams_or_overlaps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
