#include "tests/sim/stalls.h"

#include "proto/batch.h"
#include "shared/base/random.h"
#include "shared/geometry/cost.h"
#include "tests/sim/rig.h"
#include "tests/sim/worlds.h"

#include <stdio.h>
#include <time.h>

enum {
    // A server's pulse, and its turns of work on searches.
    PULSE_MS = 5,
    WORK_TURNS = 4,
    TURN_STEPS = 625,
    SETTLE_LIMIT_MS = 120 * 1000,
    GRID_SIDE = 1024,
    // A jam of thousands takes minutes to clear, so only its start is played.
    JAM_MS = 1500,
};

struct stall_run {
    struct world *world;
    struct nav *nav;
    struct sim *sim;
    int64_t now_ms;
    // Events are encoded, as they are for a client that sees everything.
    struct batch news;
    size_t counts[UINT8_MAX + 1];
    uint32_t names;
    // The characters pass through each other, because the situation has no room for them otherwise.
    bool is_passable;
    struct stall_figures figures;
};

static int64_t cpu_us(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (int64_t)time.tv_sec * US_PER_S + time.tv_nsec / NS_PER_US;
}

static void note_piece(struct stall_run *run, int64_t steps, int64_t took_us)
{
    struct stall_figures *figures = &run->figures;
    figures->longest_steps = max_i64(figures->longest_steps, steps);
    figures->total_steps += steps;
    figures->longest_us = max_i64(figures->longest_us, took_us);
    figures->total_us += took_us;
}

static void emit(void *context, const struct sim_event *event)
{
    struct stall_run *run = context;
    batch_add(&run->news, event->message);
    run->counts[event->message->type]++;
}

static void apply(struct stall_run *run, struct sim_input input)
{
    int64_t steps = sim_counts(run->sim).steps;
    int64_t began_us = cpu_us();
    input.time_ms = run->now_ms;
    sim_apply(run->sim, &input);
    note_piece(run, sim_counts(run->sim).steps - steps, cpu_us() - began_us);
    batch_clear(&run->news);
}

static void request(struct stall_run *run, struct message message)
{
    message.request = 1;
    apply(run, (struct sim_input){SIM_INPUT_REQUEST, .peer = HOST, .message = &message});
}

static void pulse(struct stall_run *run)
{
    run->now_ms += PULSE_MS;
    apply(run, (struct sim_input){.kind = SIM_INPUT_TIME});
    for (int i = 0; i < WORK_TURNS && sim_counts(run->sim).searches > 0; i++) {
        int64_t began_us = cpu_us();
        uint64_t plan = sim_work(run->sim, TURN_STEPS);
        note_piece(run, TURN_STEPS, cpu_us() - began_us);
        if (plan != 0) {
            apply(run, (struct sim_input){SIM_INPUT_SEARCHED, .plan = plan});
        }
    }
}

static void settle(struct stall_run *run)
{
    int64_t began_ms = run->now_ms;
    while ((sim_next_due_ms(run->sim) != INT64_MAX || sim_counts(run->sim).searches > 0) &&
           run->now_ms < began_ms + SETTLE_LIMIT_MS) {
        pulse(run);
    }
    run->figures.settled_ms += run->now_ms - began_ms;
}

static void run_for(struct stall_run *run, int64_t duration_ms)
{
    for (int64_t end_ms = run->now_ms + duration_ms; run->now_ms < end_ms;) {
        pulse(run);
    }
}

// What comes before this only sets the scene.
static void begin_measuring(struct stall_run *run)
{
    run->figures = (struct stall_figures){0};
    memset(run->counts, 0, sizeof run->counts);
}

static void start(struct stall_run *run, struct world *world, enum nav_planner planner)
{
    struct error error;
    run->world = world;
    world->is_passable = run->is_passable;
    run->nav = nav_create(world, &(struct nav_options){.planner = planner});
    run->sim =
        sim_create(world, run->nav, (struct sim_options){.emit = emit, .context = run}, &error);
    assert_non_null(run->sim);
    struct sim_rights rights = {SIM_CHARACTER_LIMIT, MOTION_SPEED_LIMIT_MM_S, .place = true,
                                .edit = true};
    apply(run, (struct sim_input){SIM_INPUT_ENTER, .peer = HOST, .rights = rights});
}

static void start_on_field(struct stall_run *run)
{
    start(run, world_of("{'ground': [{'rect': [-200, -200, 200, 200]}]}"), NAV_PLANNER_AUTO);
}

static void put(struct stall_run *run, const char *name, struct shape_spec form,
                struct point3 centre, int32_t yaw_mdeg)
{
    char numbered[16];
    snprintf(numbered, sizeof numbered, "o%u", run->names++);
    struct message_put put = {name ? name : numbered, .form = form,    .has_at = true,
                              .at = centre,           .has_yaw = true, .yaw_mdeg = yaw_mdeg};
    request(run, (struct message){MESSAGE_PUT, .put = put});
}

static struct shape_spec box(double width, double depth)
{
    return (struct shape_spec){SHAPE_SPEC_BOX, .size_mm = at_height(xz_of(at(width, depth)), 2000)};
}

static void join(struct stall_run *run, struct point3 start)
{
    request(run, (struct message){MESSAGE_JOIN, .join = {true, .start = start}});
}

static void move(struct stall_run *run, uint32_t character, struct point3 to)
{
    request(run, (struct message){MESSAGE_MOVE, .command = {character, .to = to}});
}

static struct sim_pose sight(const struct stall_run *run, uint32_t character)
{
    struct sim_pose sighting;
    assert_true(sim_pose_of(run->sim, character, &sighting));
    return sighting;
}

// A move, a query and a join, all into the middle of something that reaches this far from it.
static void click_into(struct stall_run *run, struct point3 middle, double reach_m)
{
    struct point3 outside = middle;
    outside.x -= (int32_t)((reach_m + 5) * 1000);
    join(run, outside);
    begin_measuring(run);
    move(run, 1, middle);
    request(run, (struct message){MESSAGE_FIND_NEAREST, .query = {0, middle, .range_mm = 100000}});
    join(run, middle);
    settle(run);
    run->figures.is_right = run->counts[MESSAGE_POINT] == 1 && run->counts[MESSAGE_DONE] == 1 &&
                            run->counts[MESSAGE_JOINED] == 1 && !sight(run, 2).pinned &&
                            plan_distance(sight(run, 1).at, middle) < (reach_m + 1) * 1000;
}

static void into_barrels(struct stall_run *run)
{
    start_on_field(run);
    for (int i = 0; i < 30 * 30; i++) {
        int row = i / 30;
        put(run, NULL, (struct shape_spec){SHAPE_SPEC_CYLINDER, .size_mm = {500, 1000, 500}},
            at(1.2 * (i % 30 - 14.5), 1.2 * (row - 14.5)), 0);
    }
    click_into(run, at(0.1, 0.2), 18);
}

static void into_a_heap(struct stall_run *run)
{
    uint64_t random = 1;
    start_on_field(run);
    for (int i = 0; i < 200; i++) {
        struct point3 centre = {.x = (int32_t)random_between(&random, -2000, 2000)};
        centre.z = (int32_t)random_between(&random, -2000, 2000);
        put(run, NULL, box(1, 1), centre, (int32_t)random_between(&random, 0, 90000));
    }
    click_into(run, at(0, 0), 3);
}

static void put_jagged_outline(struct stall_run *run)
{
    struct point2 points[SHAPE_POINT_LIMIT];
    for (int i = 0; i < SHAPE_POINT_LIMIT; i++) {
        points[i] = point2_rotate((struct point2){i % 2 ? 8000 : 10000, 0},
                                  i * FULL_TURN_MDEG / SHAPE_POINT_LIMIT);
    }
    struct shape_spec form = {SHAPE_SPEC_OUTLINE, .size_mm.y = 2000, .outline = points,
                              SHAPE_POINT_LIMIT};
    put(run, NULL, form, at(0, 0), 0);
}

static void into_a_jagged_outline(struct stall_run *run)
{
    start_on_field(run);
    put_jagged_outline(run);
    click_into(run, at(0.3, 0.1), 10);
}

static void add_grid(struct world *world, int32_t side)
{
    struct world_grid grid = {.columns = side, .rows = side, .cell_mm = 1000};
    uint64_t random = 1;
    grid.cells = memory_alloc((size_t)side, (size_t)side);
    for (int32_t i = 0; i < side * side; i++) {
        grid.cells[i] = (uint8_t)random_between(&random, 1, 2);
    }
    ARRAY_PUSH(grid.costs, COST_PLAIN);
    ARRAY_PUSH(grid.costs, 3 * COST_PLAIN);
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_GRID, .grid = grid});
}

static void into_static_barrels(struct stall_run *run)
{
    struct error error;
    struct world *world = world_create();
    add_grid(world, 100);
    ARRAY_PUSH(world->models,
               (struct world_model){.shape = shape_create_cylinder(500, 1000, &error)});
    for (int i = 0; i < 20 * 20; i++) {
        char name[16];
        int row = i / 20;
        snprintf(name, sizeof name, "barrel%d", i);
        ARRAY_PUSH(world->objects,
                   (struct world_object){memory_copy_text(name),
                                         .at = at(38.6 + 1.2 * (i % 20), 38.6 + 1.2 * row)});
    }
    start(run, world, NAV_PLANNER_ZONES);
    click_into(run, at(50.1, 50.2), 12);
}

// A room of 10 x 10 m round the origin, with a door on its east side.
static void build_room(struct stall_run *run)
{
    put(run, NULL, box(0.2, 10), at(-5, 0), 0);
    put(run, NULL, box(10, 0.2), at(0, -5), 0);
    put(run, NULL, box(10, 0.2), at(0, 5), 0);
    put(run, "door", box(0.2, 10), at(5, 0), 0);
}

static void scatter_crates(struct stall_run *run, int count)
{
    for (int i = 0; i < count; i++) {
        int row = i / 40;
        put(run, NULL, box(1, 1), at(-39 + 2 * (i % 40), 10 + 1.6 * row), i * 7000 % 90000);
    }
}

static void pin_a_room(struct stall_run *run)
{
    start_on_field(run);
    build_room(run);
    scatter_crates(run, 1000);
    for (int i = 0; i < 20; i++) {
        join(run, at(-3.8 + 0.4 * i, i % 5 - 2));
    }
    begin_measuring(run);
    put(run, "lid", box(9.6, 9.6), at(0, 0), 0);
    settle(run);
    run->figures.is_right = sight(run, 1).pinned && sight(run, 20).pinned;
}

static void send_a_crowd_to_a_shut_room(struct stall_run *run)
{
    start_on_field(run);
    build_room(run);
    scatter_crates(run, 1000);
    for (uint32_t i = 0; i < 4000; i++) {
        uint32_t row = i / 80;
        join(run, at(-40 + 1.0 * (i % 80), -60.0 + row));
    }
    for (uint32_t i = 0; i < 4000; i++) {
        move(run, i + 1, at(i % 7 * 0.5, i % 11 * 0.3));
    }
}

static void cut_off_a_crowd(struct stall_run *run)
{
    run->is_passable = true;
    send_a_crowd_to_a_shut_room(run);
    settle(run);
    put(run, "distant", box(1, 1), at(150, 150), 0);
    begin_measuring(run);
}

static void move_a_distant_crate(struct stall_run *run)
{
    cut_off_a_crowd(run);
    put(run, "distant", box(1, 1), at(152, 150), 0);
    settle(run);
    run->figures.is_right = run->counts[MESSAGE_PATH] == 0;
}

static void open_the_door(struct stall_run *run)
{
    cut_off_a_crowd(run);
    request(run, (struct message){MESSAGE_REMOVE, .remove = {"door"}});
    settle(run);
    run->figures.is_right = true;
    for (uint32_t i = 0; i < 4000; i++) {
        run->figures.is_right &= plan_distance(sight(run, i + 1).at, at(0, 0)) < 4500;
    }
}

static void open_the_door_to_a_solid_crowd(struct stall_run *run)
{
    send_a_crowd_to_a_shut_room(run);
    run_for(run, JAM_MS / 3);
    request(run, (struct message){MESSAGE_REMOVE, .remove = {"door"}});
    run_for(run, JAM_MS);
    run->figures.is_right = sight(run, 4000 - 40).at.z > -10000;
}

// 4,000 characters on 80 x 50 m.
static void gather_a_crowd(struct stall_run *run, double x, double z)
{
    for (uint32_t i = 0; i < 4000; i++) {
        uint32_t row = i / 80;
        join(run, at(x + i % 80 - 40, z + row - 25));
    }
    begin_measuring(run);
}

static bool are_all_outside(const struct stall_run *run, struct bounds area)
{
    bool are_outside = true;
    for (uint32_t i = 1; i <= 4000; i++) {
        are_outside &= !sight(run, i).pinned && !bounds_hold(area, xz_of(sight(run, i).at));
    }
    return are_outside;
}

static void put_a_jagged_outline_in_a_crowd(struct stall_run *run)
{
    start_on_field(run);
    gather_a_crowd(run, 0, 25);
    put_jagged_outline(run);
    settle(run);
    run->figures.is_right = run->counts[MESSAGE_PATH] > 0 && !sight(run, 40).pinned;
}

static void block_the_cells_under_a_crowd(struct stall_run *run)
{
    struct world *world = world_create();
    struct bounds area = {{55000, 70000}, {145000, 130000}};
    add_grid(world, 200);
    start(run, world, NAV_PLANNER_ZONES);
    gather_a_crowd(run, 100, 100);
    request(run, (struct message){MESSAGE_PAINT, .cells = {area, 0}});
    settle(run);
    run->figures.is_right = are_all_outside(run, area);
}

static void drop_a_roof_on_a_crowd(struct stall_run *run)
{
    start_on_field(run);
    gather_a_crowd(run, 0, 0);
    put(run, "roof", box(90, 60), at(0, 0), 0);
    settle(run);
    run->figures.is_right = are_all_outside(run, (struct bounds){{-45000, -30000}, {45000, 30000}});
}

static void close_a_bridge_before_a_crowd(struct stall_run *run)
{
    run->is_passable = true;
    start(run, world_of(RIVER), NAV_PLANNER_AUTO);
    for (uint32_t i = 0; i < 4000; i++) {
        uint32_t row = i / 80;
        join(run, at(1 + 0.1 * (i % 80), 1 + 0.1 * row));
        move(run, i + 1, at(38, 3));
    }
    begin_measuring(run);
    request(run, (struct message){MESSAGE_SET_EDGE, .edge = {"near", 1, false}});
    settle(run);
    run->figures.is_right = run->counts[MESSAGE_PATH] >= 4000;
}

static void close_a_bridge_before_a_solid_crowd(struct stall_run *run)
{
    start(run,
          world_of(RIVER_BETWEEN("{'rect': [-100, -40, 15, 40]}, {'rect': [25, -40, 100, 40]}")),
          NAV_PLANNER_AUTO);
    gather_a_crowd(run, -30, 0);
    for (uint32_t i = 4000; i > 0; i--) {
        move(run, i, at(60, 3));
    }
    run_for(run, JAM_MS / 3);
    size_t paths = run->counts[MESSAGE_PATH];
    request(run, (struct message){MESSAGE_SET_EDGE, .edge = {"near", 1, false}});
    run_for(run, JAM_MS);
    run->figures.is_right = run->counts[MESSAGE_PATH] > paths;
}

static void spawn_a_crowd_at_one_point(struct stall_run *run)
{
    start_on_field(run);
    for (uint32_t i = 0; i < 4000; i++) {
        join(run, at(0, 0));
    }
    run->figures.is_right =
        !sight(run, 4000).pinned && plan_distance(sight(run, 4000).at, at(0, 0)) < 70000;
}

static void face_a_wall_of_patrols(struct stall_run *run)
{
    start(run, world_of("{'ground': [{'rect': [0, 0, 100, 200]}]}"), NAV_PLANNER_AUTO);
    for (int i = 0; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "guard%d", i);
        int row = i / 100;
        struct point3 points[] = {at(30 + 4 * row, 2 * (i % 100)), at(32 + 4 * row, 2 * (i % 100))};
        struct message_put put = {name, .form = box(1, 1.5), .has_patrol = true,
                                  .patrol = {points, 2}, .patrol_speed_mm_s = 500 + i % 7 * 100};
        request(run, (struct message){MESSAGE_PUT, .put = put});
    }
    join(run, at(25, 100));
    begin_measuring(run);
    move(run, 1, at(90, 100));
    run_for(run, 10000);
    run->figures.is_right = !sight(run, 1).pinned;
}

static void repaint_during_exact_routes(struct stall_run *run)
{
    struct world *world = world_create();
    add_grid(world, GRID_SIDE);
    start(run, world, NAV_PLANNER_ZONES);
    apply(run, (struct sim_input){SIM_INPUT_ENTER, .peer = HOST + 1});
    begin_measuring(run);
    for (uint32_t i = 0; i < 4; i++) {
        struct message route = {
            MESSAGE_FIND_ROUTE, 1,
            .query = {0, at(2, 2 + i), at(GRID_SIDE - 2, GRID_SIDE - 2), .exact = true}};
        apply(run, (struct sim_input){SIM_INPUT_REQUEST, .peer = i % 2, .message = &route});
    }
    pulse(run);
    bool are_running = sim_counts(run->sim).searches == 4;
    request(run, (struct message){MESSAGE_PAINT, .cells = {{{500000, 0}, {501000, 1000}}, 0}});
    settle(run);
    run->figures.is_right = are_running && run->counts[MESSAGE_ROUTE] == 4;
}

static void leave_with_a_herd(struct stall_run *run)
{
    const size_t count = 200000;
    start(run, world_of("{'ground': [{'rect': [0, 0, 1000, 1000]}]}"), NAV_PLANNER_AUTO);
    for (size_t i = 0; i < count; i++) {
        request(run, (struct message){.type = MESSAGE_JOIN});
    }
    begin_measuring(run);
    apply(run, (struct sim_input){SIM_INPUT_EXIT, .peer = HOST});
    settle(run);
    run->figures.is_right =
        run->counts[MESSAGE_CHARACTER_GONE] == count && sim_counts(run->sim).characters == 0;
}

const struct stall STALLS[] = {
    {"A move, a `find_nearest` and a join into 30 x 30 barrels", into_barrels, 140 * 1000},
    {"The same into 200 crates heaped on 4 x 4 m", into_a_heap, 15 * 1000},
    {"The same into a jagged outline of 1,024 points", into_a_jagged_outline, 350 * 1000},
    {"The same into 400 static barrels, under zones", into_static_barrels, 35 * 1000},
    {"A `put` pins 20 characters, with 1,000 crates outside their room", pin_a_room, 2 * 1000},
    {"A distant crate moves while 4,000 passable characters are cut off", move_a_distant_crate, 0},
    {"The door that cuts them off opens", open_the_door, 300 * 1000},
    {"4,000 solid characters are sent to that room, and its door opens",
     open_the_door_to_a_solid_crowd, 3000 * 1000},
    {"4,000 characters join at one point", spawn_a_crowd_at_one_point, 2500 * 1000},
    {"A roof lands on 4,000 characters", drop_a_roof_on_a_crowd, 1200 * 1000},
    {"A jagged outline of 1,024 points lands among them", put_a_jagged_outline_in_a_crowd,
     1200 * 1000},
    {"The cells under them are blocked", block_the_cells_under_a_crowd, 1200 * 1000},
    {"A bridge closes before 4,000 passable characters", close_a_bridge_before_a_crowd, 200 * 1000},
    {"The same with solid characters, from when they are sent", close_a_bridge_before_a_solid_crowd,
     3000 * 1000},
    {"A character faces 1,000 patrols for 10 s", face_a_wall_of_patrols, 100 * 1000},
    {"A one-cell repaint while four `exact` routes run", repaint_during_exact_routes, 260 * 1000},
    {"A host with 200,000 characters leaves", leave_with_a_herd, 800 * 1000},
};

const size_t STALL_COUNT = COUNT_OF(STALLS);

struct stall_figures stall_play(const struct stall *stall)
{
    struct stall_run run = {0};
    stall->play(&run);
    sim_destroy(run.sim);
    nav_destroy(run.nav);
    world_destroy(run.world);
    batch_finish(&run.news);
    return run.figures;
}
