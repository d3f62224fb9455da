// Records a long, busy run on a simulated clock, as a server with --db would.
//
// Usage: bench_hour WORLD DB CHARACTERS SECONDS. WEND_CACHE names the bake cache.
//
// Each character is a peer of its own, and picks a goal within 60 m about every 5 s. Once a second,
// a host moves one of 100 crates to where someone is heading.
#include "load/load.h"
#include "shared/base/random.h"
#include "store/recorder.h"

#include <stdio.h>

enum {
    STEP_MS = 5,
    GOAL_MS = 5000,
    GOAL_RANGE_MM = 60 * 1000,
    CRATE_MS = 1000,
    CRATE_AHEAD_MS = 2000,
    CRATES = 100,
    WORK_STEPS = 2500,
    NAME_SIZE = 32,
};

struct run {
    struct sim_driver driver;
    struct sim *sim;
    struct nav *nav;
    uint32_t characters;
    uint64_t random;
    int64_t now_ms;
    uint32_t requests;
    uint64_t paths;
    uint64_t refusals;
};

static void count(void *context, const struct sim_event *event)
{
    struct run *run = context;
    run->paths += event->message->type == MESSAGE_PATH;
    run->refusals += event->message->type == MESSAGE_ERROR;
}

static void warn(const char *text)
{
    fprintf(stderr, "%s\n", text);
}

static void apply(struct run *run, struct sim_input input)
{
    input.time_ms = run->now_ms;
    run->driver.apply(run->driver.context, &input);
}

static void request(struct run *run, uint32_t peer, struct message message)
{
    message.request = ++run->requests;
    apply(run, (struct sim_input){SIM_INPUT_REQUEST, .peer = peer, .message = &message});
}

// Peer 0 is the host, and each other peer has the character of its own number.
static void enter(struct run *run, uint32_t peer)
{
    struct sim_rights rights = {1, MOTION_DEFAULT_SPEED_MM_S, .edit = peer == 0};
    if (peer != 0) {
        snprintf(rights.identity, sizeof rights.identity, "player-%u", peer);
    }
    apply(run, (struct sim_input){SIM_INPUT_ENTER, .peer = peer, .rights = rights});
    if (peer != 0) {
        request(run, peer, (struct message){.type = MESSAGE_JOIN});
    }
}

static void wander(struct run *run, uint32_t character)
{
    struct sim_pose sighting;
    struct message move = {MESSAGE_MOVE, .command.character = character};
    if (sim_pose_of(run->sim, character, &sighting) &&
        nav_random(run->nav, &(struct nav_agent){.radius_mm = sighting.radius_mm}, sighting.at,
                   GOAL_RANGE_MM, ++run->random, &move.command.to)) {
        request(run, character, move);
    }
}

static void move_crate(struct run *run, uint32_t character)
{
    struct motion path = {0};
    if (sim_path_at(run->sim, character, run->now_ms, &path) != 0) {
        char name[NAME_SIZE];
        snprintf(name, sizeof name, "crate-%d", (int)(run->now_ms / CRATE_MS % CRATES));
        struct message_put put = {name, .form = {SHAPE_SPEC_BOX, .size_mm = {1000, 1000, 1000}},
                                  .has_at = true,
                                  .at = motion_position(&path, run->now_ms + CRATE_AHEAD_MS)};
        request(run, 0, (struct message){MESSAGE_PUT, .put = put});
    }
    motion_finish(&path);
}

static void play(struct run *run, int64_t duration_ms)
{
    for (uint32_t peer = 0; peer <= run->characters; peer++) {
        enter(run, peer);
    }
    int64_t goals = 0;
    for (; run->now_ms <= duration_ms; run->now_ms += STEP_MS) {
        apply(run, (struct sim_input){.kind = SIM_INPUT_TIME});
        for (; goals < run->now_ms * run->characters / GOAL_MS; goals++) {
            wander(run, (uint32_t)random_between(&run->random, 1, run->characters));
        }
        if (run->now_ms % CRATE_MS == 0) {
            move_crate(run, (uint32_t)random_between(&run->random, 1, run->characters));
        }
        uint64_t plan = sim_work(run->sim, WORK_STEPS);
        if (plan != 0) {
            apply(run, (struct sim_input){SIM_INPUT_SEARCHED, .plan = plan});
        }
    }
}

static bool record(const struct world *world, char **argv, struct error *error)
{
    struct nav_choice choice;
    if (!nav_choose(world, NAV_PLANNER_AUTO, &choice, error)) {
        return false;
    }
    struct recorder_options options = {argv[2], argv[1], choice.planner, .warn = warn};
    struct recorder *recorder = recorder_create(world, options, error);
    if (!recorder) {
        return false;
    }
    struct run run = {recorder_driver(recorder),
                      .characters = (uint32_t)strtoul(argv[3], NULL, 10)};
    run.nav =
        nav_create(world, &(struct nav_options){.baking.cache_directory = getenv("WEND_CACHE")});
    run.sim = run.driver.create(recorder, world, run.nav,
                                (struct sim_options){.emit = count, .context = &run}, error);
    bool started = run.sim != NULL;
    if (started) {
        play(&run, strtol(argv[4], NULL, 10) * 1000);
    }
    sim_destroy(run.sim);
    nav_destroy(run.nav);
    bool recorded = recorder_destroy(recorder, error) && started;
    if (recorded) {
        printf("{\"paths\": %llu, \"refusals\": %llu}\n", (unsigned long long)run.paths,
               (unsigned long long)run.refusals);
    }
    return recorded;
}

int main(int argc, char **argv)
{
    if (argc != 5) {
        fprintf(stderr, "usage: bench_hour WORLD DB CHARACTERS SECONDS\n");
        return 2;
    }
    struct error error;
    struct world *world = load_world(argv[1], &error);
    bool recorded = world && record(world, argv, &error);
    if (!recorded) {
        warn(error.text);
    }
    world_destroy(world);
    return recorded ? 0 : 2;
}
