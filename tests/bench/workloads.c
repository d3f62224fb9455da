#include "workloads.h"

#include "measure.h"
#include "shared/base/random.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    CLOCK_SAMPLES = 1001,
    BOX_STEP_MM = 500,
    RING_RADIUS_MM = 6000,
    // A start or goal lies at least this far from the middle of a ring's or a wall's boxes.
    BARRIER_CLEARANCE_MM = 3000,
    // Neighbours in a wall overlap a little.
    WALL_PITCH_MM = BOX_SIDE_MM - 100,
};

// What came of one trip.
struct outcome {
    double us;
    double length_m;
    bool reached;
    bool clips;
};

typedef ARRAY(struct outcome) outcome_array;

// Returns the thread's CPU time since `start_us`, less what reading that clock costs.
static double elapsed_us(double start_us)
{
    static double clock_us = INFINITY;
    double end_us = measure_thread_us();
    for (size_t i = isinf(clock_us) ? 0 : CLOCK_SAMPLES; i < CLOCK_SAMPLES; i++) {
        double before_us = measure_thread_us();
        clock_us = fmin(clock_us, measure_thread_us() - before_us);
    }
    return fmax(0, end_us - start_us - clock_us);
}

static struct outcome ask(const struct workload *work, struct trip trip, bool inspect)
{
    double start_us = measure_thread_us();
    struct outcome outcome = {.reached = engine_query(work->engine, trip.from, trip.to)};
    outcome.us = elapsed_us(start_us);
    for (size_t i = 1; inspect && i < engine_waypoint_count(work->engine); i++) {
        struct engine_point from = engine_waypoint(work->engine, i - 1);
        struct engine_point to = engine_waypoint(work->engine, i);
        outcome.length_m += hypot(to.x - from.x, to.z - from.z);
        outcome.clips =
            outcome.clips || level_clips(work->level, (struct trip){from, to}, work->radius_m);
    }
    return outcome;
}

// Lengths are listed, so that two engines can be compared on the trips that both completed.
static void print_outcomes(const char *name, outcome_array *outcomes)
{
    size_t count = outcomes->count;
    double *times = memory_alloc(count, sizeof *times);
    double total_us = 0;
    size_t reached = 0;
    size_t clipping = 0;
    printf(",\"%s\":{\"lengths\":[", name);
    for (size_t i = 0; i < count; i++) {
        struct outcome outcome = outcomes->items[i];
        printf("%s%.3f", i > 0 ? "," : "", outcome.reached ? outcome.length_m : -1);
        times[i] = outcome.us;
        total_us += outcome.us;
        reached += outcome.reached;
        clipping += outcome.clips;
    }
    printf("],\"reached\":%zu,\"clipping\":%zu,\"mean_us\":%.3f,", reached, clipping,
           count > 0 ? total_us / (double)count : 0);
    measure_print_spread(times, count);
    printf("}");
    free(times);
    ARRAY_FREE(*outcomes);
}

// `prepare`, if given, sets the scene for each trip, off the clock.
static void time_trips(const struct workload *work, const char *name, const trip_array *trips,
                       void (*prepare)(const struct workload *, struct trip))
{
    outcome_array outcomes = {0};
    for (int32_t pass = 0; pass < work->passes; pass++) {
        for (size_t i = 0; i < trips->count; i++) {
            if (prepare) {
                prepare(work, trips->items[i]);
            }
            struct outcome outcome = ask(work, trips->items[i], pass == 0);
            if (i == outcomes.count) {
                ARRAY_PUSH(outcomes, outcome);
            }
            outcomes.items[i].us = fmin(outcomes.items[i].us, outcome.us);
        }
    }
    print_outcomes(name, &outcomes);
}

static void ask_in_turn(void *context, size_t index)
{
    const struct workload *work = context;
    const struct level *level = work->level;
    struct trip trip = index < level->warm_up.count
                           ? level->warm_up.items[index]
                           : level->trips.items[index - level->warm_up.count];
    engine_query(work->engine, trip.from, trip.to);
}

void workload_static(const struct workload *work)
{
    struct workload context = *work;
    printf(",");
    measure_first_pass(ask_in_turn, &context, work->level->warm_up.count, work->level->trips.count);
    printf(",\"held_bytes\":%" PRId64, measure_resident_bytes() - work->resident_bytes);
}

void workload_paths(const struct workload *work)
{
    outcome_array outcomes = {0};
    for (size_t i = 0; i < work->level->trips.count; i++) {
        ARRAY_PUSH(outcomes, ask(work, work->level->trips.items[i], true));
    }
    print_outcomes("queries", &outcomes);
}

void workload_clutter(const struct workload *work)
{
    const struct level *level = work->level;
    uint64_t random = 3;
    struct engine_box *boxes = memory_alloc((size_t)work->boxes, sizeof *boxes);
    for (int32_t id = 0; id < work->boxes; id++) {
        boxes[id].id = (uint32_t)id;
        boxes[id].x_mm = (int32_t)random_between(&random, 0, level->map.columns * INT64_C(1000));
        boxes[id].z_mm = (int32_t)random_between(&random, 0, level->map.rows * INT64_C(1000));
        boxes[id].yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG - 1);
    }
    double start_us = measure_thread_us();
    engine_put(work->engine, boxes, (size_t)work->boxes);
    printf(",\"put_ms\":%.3f", elapsed_us(start_us) / 1e3);
    for (size_t i = 0; i < level->warm_up.count; i++) {
        ask(work, level->warm_up.items[i], false);
    }
    workload_paths(work);
    free(boxes);
}

static struct engine_box box_at(int32_t id, struct engine_point at, int32_t yaw_mdeg)
{
    return (struct engine_box){(uint32_t)id, (int32_t)lround(at.x * 1000),
                               (int32_t)lround(at.z * 1000), yaw_mdeg};
}

// A box that faces a wall only turns.
static void step_box(const struct level *level, struct engine_box *box, uint64_t *random)
{
    box->yaw_mdeg = (int32_t)random_between(random, 0, FULL_TURN_MDEG - 1);
    struct point2 step = point2_rotate((struct point2){BOX_STEP_MM, 0}, box->yaw_mdeg);
    if (level_is_walkable(level, (box->x_mm + step.x) / 1e3, (box->z_mm + step.z) / 1e3)) {
        box->x_mm += step.x;
        box->z_mm += step.z;
    }
}

void workload_boxes(const struct workload *work)
{
    const struct level *level = work->level;
    uint64_t random = 1;
    struct engine_box *boxes = memory_alloc((size_t)work->boxes, sizeof *boxes);
    struct engine_box *moved = memory_alloc((size_t)work->moves, sizeof *moved);
    for (int32_t id = 0; id < work->boxes; id++) {
        uint32_t cell = level->walkable.items[random_next(&random) % level->walkable.count];
        boxes[id] = box_at(id, level_centre(level, cell), 0);
        step_box(level, &boxes[id], &random);
    }
    engine_put(work->engine, boxes, (size_t)work->boxes);
    outcome_array outcomes = {0};
    double moving_us = 0;
    int32_t next = 0;
    for (int32_t round = 0; round < work->rounds; round++) {
        for (int32_t i = 0; i < work->moves; i++) {
            step_box(level, &boxes[next], &random);
            moved[i] = boxes[next];
            next = (next + 1) % work->boxes;
        }
        double start_us = measure_thread_us();
        engine_put(work->engine, moved, (size_t)work->moves);
        moving_us += elapsed_us(start_us);
        for (int32_t i = 0; i < work->queries; i++) {
            struct trip trip = level->trips.items[random_next(&random) % level->trips.count];
            ARRAY_PUSH(outcomes, ask(work, trip, true));
        }
    }
    printf(",\"move_us\":%.4f", moving_us / work->rounds / work->moves);
    print_outcomes("queries", &outcomes);
    free(moved);
    free(boxes);
}

static void put_ring(const struct workload *work, struct trip trip)
{
    struct engine_box boxes[RING_BOXES];
    for (int32_t id = 0; id < RING_BOXES; id++) {
        int32_t yaw_mdeg = FULL_TURN_MDEG / RING_BOXES * id;
        struct point2 spoke = point2_rotate((struct point2){RING_RADIUS_MM, 0}, yaw_mdeg);
        struct engine_point at = {trip.to.x + spoke.x / 1e3, trip.to.z + spoke.z / 1e3};
        boxes[id] = box_at(id, at, yaw_mdeg);
    }
    engine_put(work->engine, boxes, RING_BOXES);
}

int32_t workload_wall_boxes(const struct level *level)
{
    return (int32_t)max_i64(RING_BOXES, level->map.rows * 1000 / WALL_PITCH_MM + 2);
}

// It takes over the ring's boxes.
static void put_wall(const struct workload *work, double x)
{
    for (int32_t id = 0; id < workload_wall_boxes(work->level); id++) {
        struct engine_box box = box_at(id, (struct engine_point){x, id * WALL_PITCH_MM / 1e3}, 0);
        engine_put(work->engine, &box, 1);
    }
}

void workload_cut_off(const struct workload *work)
{
    const trip_array *trips = &work->level->trips;
    const double clearance_m = BARRIER_CLEARANCE_MM / 1e3;
    double wall_x = work->level->map.columns / 2.0;
    trip_array ringed = {0};
    trip_array walled = {0};
    for (size_t i = 0; i < trips->count; i++) {
        struct trip trip = trips->items[i];
        if (hypot(trip.to.x - trip.from.x, trip.to.z - trip.from.z) >
            RING_RADIUS_MM / 1e3 + clearance_m) {
            ARRAY_PUSH(ringed, trip);
        }
        if (fmin(trip.from.x, trip.to.x) < wall_x - clearance_m &&
            fmax(trip.from.x, trip.to.x) > wall_x + clearance_m) {
            ARRAY_PUSH(walled, trip);
        }
    }
    time_trips(work, "without_ring", &ringed, NULL);
    time_trips(work, "without_wall", &walled, NULL);
    time_trips(work, "ring", &ringed, put_ring);
    put_wall(work, wall_x);
    time_trips(work, "wall", &walled, NULL);
    ARRAY_FREE(ringed);
    ARRAY_FREE(walled);
}
