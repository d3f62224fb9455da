#include "sim/movement/timetable.h"

#include "sim/movement/contact_prediction.h"

enum {
    // Stations lie close together, so that one falls into a narrow gap between two lanes.
    WALK_STEP_MS = 25,
    WAIT_STEP_MS = 200,
    // Patrols that lie farther along the route are left for a later plan.
    WALKED_LIMIT = 40 * 1000 / WALK_STEP_MS,
};

// The ways in which a state has been reached, as bits.
enum {
    BY_WALKING = 1,
    BY_WAITING = 2,
};

struct timetable_state {
    int64_t walked;
    int64_t waited;
};

// The end of a step of the route.
struct station {
    struct point3 at;
    // When a patrol next comes over it, as last worked out. It is -1 before that.
    int64_t run_over_ms;
};

// The steps of the route that a patrol can come near. Step i leads from station i to the next.
struct timetable_lane {
    uint32_t patrol;
    int64_t first;
    int64_t last;
};

struct timetable {
    struct sim *sim;
    const struct character *character;
    const struct path *route;
    bool may_end;
    // A copy of the route, whose start is changed for each attempt.
    struct path delayed;
    struct path standing;
    // By their first steps.
    ARRAY(struct timetable_lane) lanes;
    // The last station, and the longest wait.
    struct timetable_state last;
    struct station *stations;
    // For each state, by `waited` and then by `walked`.
    uint8_t *ways;
    // The last station that is reached with no wait, and with any.
    int64_t unhindered;
    int64_t farthest;
};

static int64_t time_of(const struct timetable *table, struct timetable_state state)
{
    return table->route->motion.start_ms + state.walked * WALK_STEP_MS +
           state.waited * WAIT_STEP_MS;
}

static uint8_t *ways_to(const struct timetable *table, struct timetable_state state)
{
    return &table->ways[state.waited * (table->last.walked + 1) + state.walked];
}

// The first contact of a path that is at the state's station at the state's time. Only the
// lanes from there to `final_station` are tested.
static struct contact first_contact(struct timetable *table, const struct path *path,
                                    struct timetable_state state, int64_t final_station,
                                    int64_t until_ms)
{
    struct contact first = {NEVER_MS, 0};
    int64_t from_ms = time_of(table, state);
    workload_add(&table->sim->workload, WORK_OBJECT_SKIPPED, (int64_t)table->lanes.count / 8 + 1);
    for (size_t i = 0; i < table->lanes.count; i++) {
        const struct timetable_lane *lane = &table->lanes.items[i];
        if (lane->first > final_station ||
            time_of(table, (struct timetable_state){lane->first, state.waited}) > first.time_ms) {
            break;
        }
        int64_t time_ms = lane->last < state.walked
                              ? NEVER_MS
                              : predict_contact_ms(table->sim, table->character, path, lane->patrol,
                                                   from_ms, min_i64(until_ms, first.time_ms));
        if (time_ms < first.time_ms) {
            first = (struct contact){time_ms, lane->patrol};
        }
    }
    return first;
}

// Can the character stand for one step from that state on?
static bool can_wait(struct timetable *table, struct timetable_state state)
{
    struct station *station = &table->stations[state.walked];
    int64_t from_ms = time_of(table, state);
    if (station->run_over_ms < from_ms) {
        path_set(&table->standing, (struct motion_spec){from_ms, 1, &station->at, 1}, NULL);
        station->run_over_ms =
            first_contact(table, &table->standing, state, state.walked, time_of(table, table->last))
                .time_ms;
    }
    return station->run_over_ms > from_ms + WAIT_STEP_MS;
}

// Marks the states that walking on leads to, and moves `state` to the last of them. Returns true,
// and leaves it, if nothing is in the way.
static bool walk_on(struct timetable *table, struct timetable_state *state)
{
    int64_t start_ms = time_of(table, (struct timetable_state){0, state->waited});
    table->delayed.motion.start_ms = start_ms;
    struct contact contact =
        first_contact(table, &table->delayed, *state, table->last.walked,
                      start_ms + table->last.walked * WALK_STEP_MS + SETTLE_MS);
    if (contact.time_ms == NEVER_MS && table->may_end) {
        return true;
    }
    int64_t reached = min_i64((contact.time_ms - 1 - start_ms) / WALK_STEP_MS, table->last.walked);
    while (state->walked < reached) {
        state->walked++;
        *ways_to(table, *state) |= BY_WALKING;
    }
    table->farthest = max_i64(table->farthest, state->walked);
    table->unhindered = state->waited == 0 ? state->walked : table->unhindered;
    return false;
}

// Finds the first state from which the rest of the route is clear.
static bool explore(struct timetable *table, struct timetable_state *found)
{
    bool is_alive = true;
    *ways_to(table, (struct timetable_state){0, 0}) = BY_WAITING;
    for (int64_t waited = 0; waited <= table->last.waited && is_alive; waited++) {
        struct timetable_state state = {0, waited};
        for (; state.walked <= table->last.walked; state.walked++) {
            if (*ways_to(table, state) && walk_on(table, &state)) {
                *found = state;
                return true;
            }
        }
        is_alive = false;
        workload_add(&table->sim->workload, WORK_OBJECT_SKIPPED, table->last.walked / 4);
        for (state.walked = 0; state.walked <= table->farthest && waited < table->last.waited &&
                               !workload_is_spent(&table->sim->workload);
             state.walked++) {
            if (*ways_to(table, state) && can_wait(table, state)) {
                *ways_to(table, (struct timetable_state){state.walked, waited + 1}) = BY_WAITING;
                is_alive = true;
            }
        }
    }
    return false;
}

// Finds the earliest state at the farthest station that is past a patrol, safe for good, and
// nearer to the goal than a distance.
static bool find_refuge(struct timetable *table, int64_t nearer_than_mm,
                        struct timetable_state *found)
{
    int64_t start_ms = table->route->motion.start_ms;
    for (*found = (struct timetable_state){table->farthest, 0}; found->walked > table->unhindered;
         found->walked--) {
        struct point3 *at = &table->stations[found->walked].at;
        path_set(&table->standing, (struct motion_spec){start_ms, 1, at, 1}, NULL);
        if (xz_distance_mm(*at, table->character->goal) < nearer_than_mm &&
            first_contact(table, &table->standing, *found, found->walked, NEVER_MS).time_ms ==
                NEVER_MS) {
            while (!*ways_to(table, *found)) {
                found->waited++;
            }
            return true;
        }
    }
    return false;
}

// Goes back from a state, with each path and each wait as long as it can be. The last stage goes on
// to the route's end, unless it is to stop at that state.
static void make_stages(struct timetable *table, struct timetable_state state, bool stops,
                        path_queue *stages)
{
    int64_t until_ms = stops ? time_of(table, (struct timetable_state){state.walked, 0}) : NEVER_MS;
    do {
        while (*ways_to(table, state) & BY_WALKING) {
            state.walked--;
        }
        int64_t from_ms = time_of(table, (struct timetable_state){state.walked, 0});
        struct path stage = {.status = table->route->status, .interim = until_ms != NEVER_MS};
        path_slice(&stage, table->route, from_ms, until_ms);
        stage.motion.start_ms = time_of(table, state);
        ARRAY_INSERT(*stages, 0, stage);
        until_ms = from_ms;
        while (state.waited > 0 && *ways_to(table, state) & BY_WAITING) {
            state.waited--;
        }
    } while (state.walked > 0);
}

static int compare_lanes(const void *left, const void *right)
{
    const struct timetable_lane *a = left;
    const struct timetable_lane *b = right;
    return a->first != b->first ? sign_of(a->first - b->first)
                                : sign_of((int64_t)a->patrol - b->patrol);
}

static void find_lanes(struct timetable *table)
{
    struct sim *sim = table->sim;
    index_array patrols = predict_list_patrols(sim, table->character, table->route);
    // Between two stations the route may bend, but not farther off than a step is long.
    int32_t margin_mm = 2 * table->character->replicated.radius_mm +
                        table->route->motion.speed_mm_s / (MS_PER_S / WALK_STEP_MS) + 1;
    for (size_t i = 0; i < patrols.count; i++) {
        struct bounds near =
            bounds_grown(object_territory(objects_get(&sim->objects, patrols.items[i])), margin_mm);
        struct timetable_lane lane = {patrols.items[i], .first = -1};
        for (int64_t step = 0; step <= table->last.walked; step++) {
            if (bounds_hold(near, xz_of(table->stations[step].at))) {
                lane.first = lane.first < 0 ? step : lane.first;
                lane.last = step;
            }
        }
        if (lane.first >= 0) {
            ARRAY_PUSH(table->lanes, lane);
        }
    }
    workload_add(&sim->workload, WORK_OBJECT_SKIPPED,
                 (int64_t)patrols.count * table->last.walked / 16);
    ARRAY_FREE(patrols);
    if (table->lanes.count > 1) {
        qsort(table->lanes.items, table->lanes.count, sizeof *table->lanes.items, compare_lanes);
    }
}

bool timetable_find(struct sim *sim, const struct character *character,
                    struct timetable_request request, path_queue *stages)
{
    const struct path *route = request.route;
    int64_t start_ms = route->motion.start_ms;
    int64_t steps = (motion_end_ms(&route->motion) - start_ms + WALK_STEP_MS - 1) / WALK_STEP_MS;
    struct timetable table = {
        .sim = sim,
        .character = character,
        .route = route,
        .last = {min_i64(steps, WALKED_LIMIT),
                 clamp_i64(request.longest_wait_ms, 0, TIMETABLE_LONGEST_WAIT_MS) / WAIT_STEP_MS},
        .may_end = request.may_end,
    };
    size_t station_count = (size_t)table.last.walked + 1;
    table.stations = memory_alloc(station_count, sizeof *table.stations);
    for (size_t i = 0; i < station_count; i++) {
        table.stations[i] = (struct station){
            motion_position(&route->motion, start_ms + (int64_t)i * WALK_STEP_MS), -1};
    }
    path_copy(&table.delayed, route);
    find_lanes(&table);
    table.ways = memory_alloc((size_t)table.last.walked + 1, (size_t)table.last.waited + 1);

    struct timetable_state found;
    bool ends = explore(&table, &found);
    table.unhindered = request.seeks_refuge ? 0 : table.unhindered;
    bool passes = ends || find_refuge(&table, request.nearer_than_mm, &found);
    if (passes) {
        path_queue_finish(stages);
        make_stages(&table, found, !ends, stages);
    }
    free(table.stations);
    free(table.ways);
    path_finish(&table.delayed);
    path_finish(&table.standing);
    ARRAY_FREE(table.lanes);
    return passes;
}
