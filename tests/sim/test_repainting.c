// Repainted cells: who is told, who plans again, and who is moved.
#include "shared/geometry/cost.h"
#include "tests/sim/rig.h"

#include <string.h>

enum {
    SIDE = 60
};

// Zones serve it, since it knows of a cost.
static struct rig *open_grid(void)
{
    struct world *world = world_create();
    struct world_grid grid = {.columns = SIDE, .rows = SIDE, .cell_mm = 1000};
    grid.cells = memset(memory_alloc(SIDE, SIDE), 1, SIDE * SIDE);
    ARRAY_PUSH(grid.costs, COST_PLAIN);
    ARRAY_PUSH(grid.costs, 2 * COST_PLAIN);
    ARRAY_PUSH(world->ground, (struct world_ground){.kind = GROUND_GRID, .grid = grid});
    return rig_adopt(world);
}

static struct message paint(struct point3 min, struct point3 max, int32_t cost)
{
    return (struct message){MESSAGE_PAINT, .cells = {{xz_of(min), xz_of(max)}, cost}};
}

// The witness knows only the world's own walls.
static void run_clear_of(struct rig *rig, uint32_t character, struct message painted,
                         int64_t duration_ms)
{
    for (int64_t spent_ms = 0; spent_ms < duration_ms; spent_ms += 20) {
        rig_run(rig, 20);
        struct point2 where = xz_of(rig_where(rig, character));
        assert_false(bounds_meet(bounds_around(where, 397), painted.cells.area));
    }
}

static void a_wall_or_a_swamp_turns_aside_only_those_who_would_cross_it(void **state)
{
    (void)state;
    static const int32_t costs[] = {0, 50 * COST_PLAIN};
    for (size_t i = 0; i < COUNT_OF(costs); i++) {
        struct rig *rig = open_grid();
        uint32_t crossing = rig_join(rig, at(2, 10));
        uint32_t past = rig_join(rig, at(19, 10));
        rig_move(rig, crossing, at(40, 10));
        rig_move(rig, past, at(50, 10));
        rig_run(rig, 1000);
        rig_do(rig, paint(at(20, 5), at(22, 15), costs[i]));
        assert_int_equal(rig_path(rig, crossing)->reason, REASON_BLOCKED);
        assert_int_equal(rig_path(rig, past)->reason, REASON_MOVE);
        run_clear_of(rig, crossing, paint(at(20.5, 5.5), at(21.5, 14.5), 0), 12000);
        ASSERT_NEAR(rig_where(rig, crossing), at(40, 10), 0);
        rig_destroy(rig);
    }
}

static void one_who_is_walled_off_waits_and_goes_on_when_a_gate_is_painted(void **state)
{
    (void)state;
    struct rig *rig = open_grid();
    uint32_t walker = rig_join(rig, at(10, 10));
    rig_move(rig, walker, at(30, 10));
    rig_do(rig, paint(at(20, 0), at(21, SIDE), 0));
    rig_run(rig, 5000);
    ASSERT_NEAR(rig_where(rig, walker), at(19.6, 10), 3);
    rig_do(rig, paint(at(20, 14), at(21, 15), COST_PLAIN));
    rig_run(rig, 8000);
    ASSERT_NEAR(rig_where(rig, walker), at(30, 10), 0);
    rig_destroy(rig);
}

static void one_who_is_painted_over_is_not_moved_through_a_wall(void **state)
{
    (void)state;
    struct rig *rig = open_grid();
    uint32_t stander = rig_join(rig, at(19.5, 30));
    rig_do(rig, paint(at(20, 0), at(21, SIDE), 0));
    rig_do(rig, paint(at(14, 20), at(20, 40), 0));
    ASSERT_NEAR(rig_where(rig, stander), at(13.6, 30), 3);
    rig_do(rig, paint(at(0, 0), at(14, SIDE), 0));
    rig_run(rig, 1000);
    rig_box(rig, "crate", at(13.6, 30), 1, 1);
    rig_do(rig, paint(at(40, 0), at(41, 1), COST_PLAIN));
    rig_run(rig, 1000);
    assert_true(rig_where(rig, stander).x < 20000);
    rig_destroy(rig);
}

static void one_who_is_painted_over_is_moved_out_or_waits_for_ground(void **state)
{
    (void)state;
    struct rig *rig = open_grid();
    uint32_t stander = rig_join(rig, at(28, 30));
    rig_do(rig, paint(at(10, 10), at(50, 50), 0));
    assert_int_equal(rig_path(rig, stander)->reason, REASON_PUSHED);
    ASSERT_NEAR(rig_where(rig, stander), at(9.6, 30), 3);
    rig_do(rig, paint(at(0, 0), at(SIDE, SIDE), 0));
    rig_run(rig, 1000);
    rig_do(rig, paint(at(0, 0), at(SIDE, SIDE), COST_PLAIN));
    rig_run(rig, 1000);
    rig_move(rig, stander, at(12, 30));
    rig_run(rig, 2000);
    ASSERT_NEAR(rig_where(rig, stander), at(12, 30), 0);
    rig_destroy(rig);
}

static void a_search_that_a_repaint_overtakes_is_made_again(void **state)
{
    (void)state;
    struct rig *rig = open_grid();
    uint32_t walker = rig_join(rig, at(2, 10));
    rig->budget_steps = 0;
    rig->searches_held = true;
    struct message_command command = {.character = walker, .to = at(40, 10)};
    assert_null(rig_ask(rig, HOST, (struct message){MESSAGE_MOVE, .command = command}));
    struct message wall = paint(at(20, 5), at(22, 15), 0);
    rig_do(rig, wall);
    rig->searches_held = false;
    run_clear_of(rig, walker, wall, 13000);
    ASSERT_NEAR(rig_where(rig, walker), at(40, 10), 0);
    rig_destroy(rig);
}

static void with_no_spawns_characters_start_on_the_largest_island(void **state)
{
    (void)state;
    struct rig *rig = open_grid();
    rig_do(rig, paint(at(10, 0), at(11, SIDE), 0));
    for (int i = 0; i < 30; i++) {
        const struct message *joined = rig_ask(rig, HOST, (struct message){.type = MESSAGE_JOIN});
        assert_int_equal(joined->type, MESSAGE_JOINED);
        assert_true(rig_where(rig, joined->character.id).x > 11000);
    }
    rig_destroy(rig);
}

static void a_wrong_repaint_is_refused(void **state)
{
    (void)state;
    struct rig *rig = open_grid();
    assert_refused(rig_ask(rig, HOST, paint(at(70, 0), at(71, 1), 0)), REFUSAL_INVALID);
    assert_refused(rig_ask(rig, HOST, paint(at(5.5, 5.5), at(5.2, 5.2), 0)), REFUSAL_INVALID);
    rig_enter(rig, 1, (struct sim_rights){.character_limit = 1});
    assert_refused(rig_ask(rig, 1, paint(at(0, 0), at(1, 1), 0)), REFUSAL_FORBIDDEN);
    rig_destroy(rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wall_or_a_swamp_turns_aside_only_those_who_would_cross_it),
        cmocka_unit_test(one_who_is_walled_off_waits_and_goes_on_when_a_gate_is_painted),
        cmocka_unit_test(one_who_is_painted_over_is_not_moved_through_a_wall),
        cmocka_unit_test(one_who_is_painted_over_is_moved_out_or_waits_for_ground),
        cmocka_unit_test(a_search_that_a_repaint_overtakes_is_made_again),
        cmocka_unit_test(with_no_spawns_characters_start_on_the_largest_island),
        cmocka_unit_test(a_wrong_repaint_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
