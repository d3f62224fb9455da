#include "tests/sim/crowd_scene.h"

#include "load/load.h"
#include "tests/sim/rig.h"

#include <time.h>

enum {
    PULSE_MS = 5,
    SEARCH_STEPS = 2500,
    PROMPT_MS = 200,
    SAMPLE_MS = 10,
};

static int32_t milli(const json_t *number)
{
    return (int32_t)lround(json_number_value(number) * 1000);
}

static struct point3 point_of(const json_t *pair)
{
    return (struct point3){milli(json_array_get(pair, 0)), 0, milli(json_array_get(pair, 1))};
}

void crowd_scene_add_order(struct crowd_scene *scene, int64_t time_ms, struct message message)
{
    size_t index = 0;
    ARRAY_BISECT(scene->orders, index, scene->orders.items[index].time_ms <= time_ms);
    ARRAY_INSERT(scene->orders, index, (struct scene_order){time_ms, message});
}

// An order with no goal is a stop.
static void read_order(struct crowd_scene *scene, const json_t *json, const char *time_key,
                       size_t index)
{
    const json_t *goal = json_object_get(json, "goal");
    struct message_command command = {(uint32_t)index + 1, .to = point_of(goal)};
    crowd_scene_add_order(
        scene, (int64_t)json_number_value(json_object_get(json, time_key)),
        (struct message){json_is_array(goal) ? MESSAGE_MOVE : MESSAGE_STOP, .command = command});
}

struct crowd_scene crowd_scene_read(const json_t *json, const char *path)
{
    struct error error;
    char *text = json_dumps(json_object_get(json, "world"), 0);
    struct crowd_scene scene = {
        .world = load_world_text(text, strlen(text), path, &error),
        .limit_ms = milli(json_object_get(json, "seconds")),
        .arrived_within_mm = milli(json_object_get(json, "arrived_within")),
    };
    free(text);
    if (!scene.world) {
        fail_msg("%s", error.text);
    }
    const json_t *characters = json_object_get(json, "characters");
    for (size_t i = 0; i < json_array_size(characters); i++) {
        const json_t *character = json_array_get(characters, i);
        ARRAY_PUSH(scene.characters,
                   (struct scene_character){point_of(json_object_get(character, "start")),
                                            milli(json_object_get(character, "radius")),
                                            milli(json_object_get(character, "speed")),
                                            json_is_false(json_object_get(character, "yields"))});
        if (json_object_get(character, "goal")) {
            read_order(&scene, character, "command_ms", i);
        }
    }
    const json_t *later = json_object_get(json, "later_commands");
    for (size_t i = 0; i < json_array_size(later); i++) {
        const json_t *order = json_array_get(later, i);
        read_order(&scene, order, "ms",
                   (size_t)json_integer_value(json_object_get(order, "character")));
    }
    return scene;
}

void crowd_scene_finish(struct crowd_scene *scene)
{
    world_destroy(scene->world);
    ARRAY_FREE(scene->characters);
    ARRAY_FREE(scene->orders);
}

struct scene_run {
    const struct crowd_scene *scene;
    struct sim *sim;
    struct tracks *tracks;
    struct witness *witness;
    int64_t now_ms;
    struct scene_figures figures;
};

static double cpu_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

static void emit(void *context, const struct sim_event *event)
{
    struct scene_run *run = context;
    const struct message *message = event->message;
    if (message->type == MESSAGE_ERROR) {
        fail_msg("%s", message->error.text);
    }
    run->figures.paths += message->type == MESSAGE_PATH;
    run->figures.waypoints += message->type == MESSAGE_PATH ? message->path.motion.count : 0;
    tracks_see(run->tracks, event);
    if (run->witness) {
        witness_see(run->witness, event);
    }
}

static void note_piece(struct scene_run *run, double began_us)
{
    double took_us = cpu_us() - began_us;
    run->figures.cpu_us += took_us;
    run->figures.longest_us = fmax(run->figures.longest_us, took_us);
}

static void apply(struct scene_run *run, struct sim_input input)
{
    double began_us = cpu_us();
    input.time_ms = run->now_ms;
    sim_apply(run->sim, &input);
    note_piece(run, began_us);
    if (run->witness) {
        witness_check(run->witness, run->sim, run->now_ms);
        tracks_note_pins(run->tracks, run->sim, run->now_ms);
    }
}

static void request(struct scene_run *run, struct message message)
{
    apply(run, (struct sim_input){SIM_INPUT_REQUEST, .peer = HOST, .message = &message});
}

static void join_all(struct scene_run *run)
{
    struct sim_rights rights = {SIM_CHARACTER_LIMIT, MOTION_SPEED_LIMIT_MM_S, .place = true,
                                .edit = true};
    apply(run, (struct sim_input){SIM_INPUT_ENTER, .peer = HOST, .rights = rights});
    sim_show(run->sim, HOST);
    for (uint32_t i = 0; i < run->scene->characters.count; i++) {
        const struct scene_character *character = &run->scene->characters.items[i];
        request(run, (struct message){MESSAGE_JOIN,
                                      .join = {true, character->start, character->radius_mm,
                                               .speed_mm_s = character->speed_mm_s}});
        if (character->is_firm) {
            request(run, (struct message){MESSAGE_SET,
                                          .command = {i + 1, .settings = {.has_yields = true}}});
        }
    }
}

static void work_on_searches(struct scene_run *run)
{
    if (sim_counts(run->sim).searches > 0) {
        double began_us = cpu_us();
        uint64_t plan = sim_work(run->sim, SEARCH_STEPS);
        note_piece(run, began_us);
        if (plan != 0) {
            apply(run, (struct sim_input){SIM_INPUT_SEARCHED, .plan = plan});
        }
    }
}

static void run_orders(struct scene_run *run)
{
    const struct crowd_scene *scene = run->scene;
    size_t next = 0;
    while (run->now_ms < scene->limit_ms &&
           (next < scene->orders.count || sim_next_due_ms(run->sim) != INT64_MAX ||
            sim_counts(run->sim).searches > 0)) {
        int64_t pulse_ms = run->now_ms + PULSE_MS;
        for (; next < scene->orders.count && scene->orders.items[next].time_ms < pulse_ms; next++) {
            run->now_ms = scene->orders.items[next].time_ms;
            request(run, scene->orders.items[next].message);
        }
        run->now_ms = pulse_ms;
        if (run->witness || sim_next_due_ms(run->sim) <= run->now_ms) {
            apply(run, (struct sim_input){.kind = SIM_INPUT_TIME});
        }
        work_on_searches(run);
    }
}

static double distance_mm(struct track_point from, struct point3 to)
{
    return hypot(hypot(from.x - to.x, from.z - to.z), from.y - to.y);
}

// Returns when a character first comes near enough to its goal, or -1 if it never does.
static int64_t arrival_ms(const struct scene_run *run, const struct scene_order *order)
{
    const struct message_command *command = &order->message.command;
    const struct track *track = &run->tracks->by_id.items[command->character];
    for (int64_t time_ms = order->time_ms; time_ms < run->now_ms + SAMPLE_MS;
         time_ms += SAMPLE_MS) {
        if (distance_mm(track_at(track, (double)time_ms), command->to) <=
            run->scene->arrived_within_mm) {
            return time_ms;
        }
    }
    return -1;
}

struct move_totals {
    double moves;
    double prompt_moves;
    double gained_mm;
    double possible_mm;
};

// A move is under way if the character is walking at some time in the first 200 ms, or has no way
// to go.
static void add_move(const struct scene_run *run, const struct scene_order *order, int64_t until_ms,
                     struct move_totals *totals)
{
    const struct message_command *command = &order->message.command;
    const struct track *track = &run->tracks->by_id.items[command->character];
    struct track_point from = track_at(track, (double)order->time_ms);
    struct track_point soon = track_at(track, (double)(order->time_ms + PROMPT_MS));
    double way_mm = distance_mm(from, command->to);
    double speed_mm_ms = run->scene->characters.items[command->character - 1].speed_mm_s / 1000.0;
    totals->moves++;
    totals->prompt_moves +=
        soon.x != from.x || soon.z != from.z || way_mm <= run->scene->arrived_within_mm;
    totals->gained_mm += way_mm - distance_mm(track_at(track, (double)until_ms), command->to);
    totals->possible_mm += fmin(way_mm, speed_mm_ms * (double)(until_ms - order->time_ms));
}

static void measure(struct scene_run *run)
{
    const struct crowd_scene *scene = run->scene;
    struct scene_figures *figures = &run->figures;
    struct move_totals totals = {0};
    // For each character, one more than the time of its next order, or 0.
    int64_t *next_ms = memory_alloc(scene->characters.count + 1, sizeof *next_ms);
    for (size_t i = scene->orders.count; i-- > 0;) {
        const struct scene_order *order = &scene->orders.items[i];
        uint32_t id = message_commanded_character(&order->message);
        if (order->message.type == MESSAGE_MOVE) {
            add_move(run, order, next_ms[id] > 0 ? next_ms[id] - 1 : run->now_ms, &totals);
        }
        if (order->message.type == MESSAGE_MOVE && next_ms[id] == 0) {
            int64_t time_ms = arrival_ms(run, order);
            figures->ordered++;
            figures->arrived += time_ms >= 0;
            figures->straggler = time_ms >= 0 ? figures->straggler : id;
            figures->mean_s += time_ms >= 0 ? (double)(time_ms - order->time_ms) / 1000 : 0;
            figures->last_s = fmax(figures->last_s, (double)time_ms / 1000);
        }
        next_ms[id] = order->time_ms + 1;
    }
    free(next_ms);
    figures->mean_s /= fmax((double)figures->arrived, 1);
    figures->prompt_share = totals.prompt_moves / fmax(totals.moves, 1);
    figures->pace = totals.gained_mm / fmax(totals.possible_mm, 1);
    figures->run_s = (double)run->now_ms / 1000;
    figures->closest = tracks_closest(run->tracks, 0, (double)run->now_ms);
}

// Whether a plan overruns may depend on the planner's caches, and a seed must always play alike.
static int64_t no_budget(void *context, uint64_t plan)
{
    (void)context;
    (void)plan;
    return NAV_UNLIMITED;
}

struct scene_figures crowd_scene_play(const struct crowd_scene *scene, bool is_witnessed,
                                      struct tracks *tracks)
{
    struct witness witness = {.world = scene->world};
    struct scene_run run = {scene, .tracks = tracks, .witness = is_witnessed ? &witness : NULL};
    struct error error;
    struct nav *nav = nav_create(scene->world, NULL);
    struct sim_options options = {
        .emit = emit, .budget = is_witnessed ? no_budget : NULL, .context = &run};
    tracks->world = scene->world;
    run.sim = sim_create(scene->world, nav, options, &error);
    assert_non_null(run.sim);
    join_all(&run);
    run.figures = (struct scene_figures){.steps = -sim_counts(run.sim).steps};
    run_orders(&run);
    run.figures.steps += sim_counts(run.sim).steps;
    measure(&run);
    sim_destroy(run.sim);
    nav_destroy(nav);
    witness_finish(&witness);
    return run.figures;
}
