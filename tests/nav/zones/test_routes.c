// Zones and the wave against an independent Dijkstra, on random maps that keep being repainted.
#include "cases.h"
#include "shared/base/random.h"
#include "tests/support/seeds.h"
#include "tests/support/test.h"
#include "zones/reference.h"
#include "zones/trips.h"

#include <string.h>

enum {
    ROUNDS = 3,
    REPAINTS = 5,
    TRIPS = 3,
    WIDE_RADIUS_MM = 700,
};

struct contest {
    uint64_t seed;
    uint64_t random;
    enum map_style style;
    // The planners' world stays as it was made. The other is repainted by hand.
    struct world *first_world;
    struct world *world;
    struct nav_options options;
    struct nav *zones;
    struct nav *wave;
    struct reference reference;
    struct nav_path path;
    struct nav_path other;
};

static struct {
    double cost[MAP_STYLE_COUNT];
    double cheapest[MAP_STYLE_COUNT];
    size_t cut_off;
    // The paths with a bend that were compared with a fresh bake's.
    size_t bent;
} tally;

static void expect(const struct contest *contest, bool holds, const char *claim)
{
    if (!holds) {
        fail_msg("WEND_SEED=%llu, %s: expected that %s", (unsigned long long)contest->seed,
                 map_style_name(contest->style), claim);
    }
}

static int32_t draw(struct contest *contest, int32_t low, int32_t high)
{
    return (int32_t)random_between(&contest->random, low, high);
}

// Some maps are wide enough for four levels, and few are a whole number of zones.
static struct contest contest_create(uint64_t seed, enum map_style style)
{
    struct contest contest = {
        .seed = seed, .random = seed * MAP_STYLE_COUNT + style, .style = style};
    int32_t columns = draw(&contest, 20, 330);
    int32_t rows = draw(&contest, 20, 40000 / columns < 330 ? 40000 / columns : 330);
    contest.first_world = map_world(style, columns, rows, seed);
    contest.world = map_world(style, columns, rows, seed);
    contest.options = (struct nav_options){.planner = NAV_PLANNER_WAVE, .four_moves = seed % 2};
    contest.wave = trip_planner(contest.first_world, contest.options, 0);
    contest.options.planner = NAV_PLANNER_ZONES;
    contest.zones = trip_planner(contest.first_world, contest.options, 0);
    contest.reference =
        (struct reference){.grid = map_of(contest.world), .diagonals = seed % 2 == 0};
    return contest;
}

static void contest_finish(struct contest *contest)
{
    nav_path_finish(&contest->path);
    nav_path_finish(&contest->other);
    reference_finish(&contest->reference);
    nav_destroy(contest->zones);
    nav_destroy(contest->wave);
    world_destroy(contest->first_world);
    world_destroy(contest->world);
}

// Half of the repaints are long and thin, so that they cut ways and open them.
static void repaint(struct contest *contest)
{
    static const int32_t costs[] = {0, 0, 0, 250, COST_PLAIN, COST_PLAIN, 2718, 40000};
    struct world_grid *map = map_of(contest->world);
    struct point2 min = {draw(contest, 0, map->columns - 1), draw(contest, 0, map->rows - 1)};
    int32_t form = draw(contest, 0, 3);
    struct point2 size = {draw(contest, 1, form == 0 ? 200 : 6),
                          draw(contest, 1, form == 1 ? 200 : 6)};
    int32_t cost = costs[draw(contest, 0, COUNT_OF(costs) - 1)];
    map_paint(map, min.x, min.z, size.x, size.z, cost);
    trip_paint(contest->zones, min, point2_add(min, size), cost);
    trip_paint(contest->wave, min, point2_add(min, size), cost);
}

static void check_legs(struct contest *contest)
{
    const point3_array *points = &contest->path.points;
    for (size_t i = 1; i < points->count; i++) {
        struct nav_hit hit = nav_cast(contest->zones, &(struct nav_agent){0}, points->items[i - 1],
                                      xz_of(points->items[i]));
        expect(contest, hit.kind == NAV_HIT_NOTHING, "each leg is clear");
    }
}

// The nearest point of a cell that Dijkstra reached.
static double gap_to_reached(const struct contest *contest, struct point2 goal)
{
    const struct world_grid *map = map_of(contest->world);
    double gap = INFINITY;
    for (struct point2 cell = {0, 0}; cell.z < map->rows; cell.z++) {
        for (cell.x = 0; cell.x < map->columns; cell.x++) {
            if (reference_reached(&contest->reference, cell)) {
                gap = fmin(gap, hypot(fmax(0, abs(cell.x - goal.x) - 0.5),
                                      fmax(0, abs(cell.z - goal.z) - 0.5)));
            }
        }
    }
    return gap;
}

static void check_cut_off(struct contest *contest, struct point2 from, struct point2 to)
{
    trip_plan(contest->zones, from, to, false, &contest->path);
    expect(contest, contest->path.status == NAV_PARTIAL, "a cut-off goal gives a partial path");
    check_legs(contest);
    double gap = sqrt((double)distance3_squared(ARRAY_LAST(contest->path.points), trip_centre(to)));
    expect(contest, fabs(gap / 1000 - gap_to_reached(contest, to)) < 0.004,
           "a partial path ends at the nearest point");
    tally.cut_off++;
}

static double plan_and_check(struct contest *contest, struct nav *nav, struct point2 from,
                             struct point2 to, bool exact)
{
    trip_plan(nav, from, to, exact, &contest->path);
    expect(contest, contest->path.status == NAV_REACHED, "a reachable goal is reached");
    check_legs(contest);
    return trip_cost(nav, &contest->path);
}

static void compare_with_dijkstra(struct contest *contest)
{
    struct point2 from = trip_draw_cell(map_of(contest->world), &contest->random);
    struct point2 to = trip_draw_cell(map_of(contest->world), &contest->random);
    double cheapest = reference_cost(&contest->reference, from, to);
    if (cheapest < 0) {
        check_cut_off(contest, from, to);
        return;
    }
    double slack = 0.002 + cheapest * 2e-6;
    expect(contest,
           fabs(plan_and_check(contest, contest->zones, from, to, true) - cheapest) < slack,
           "an exact path by zones is the cheapest");
    expect(contest, fabs(plan_and_check(contest, contest->wave, from, to, true) - cheapest) < slack,
           "an exact path by the wave is the cheapest");
    expect(contest, plan_and_check(contest, contest->wave, from, to, false) < cheapest + slack,
           "smoothing makes no path dearer");
    double cost = plan_and_check(contest, contest->zones, from, to, false);
    tally.cost[contest->style] += contest->options.four_moves ? 0 : cost;
    tally.cheapest[contest->style] += contest->options.four_moves ? 0 : cheapest;
}

static void run_contests(uint64_t usual_seeds, void (*round)(struct contest *contest))
{
    for (uint64_t seed = seeds_first(); seed < seeds_end(usual_seeds); seed++) {
        for (enum map_style style = 0; style < MAP_STYLE_COUNT; style++) {
            struct contest contest = contest_create(seed, style);
            for (int i = 0; i < ROUNDS; i++) {
                round(&contest);
                for (int j = 0; j < REPAINTS; j++) {
                    repaint(&contest);
                }
            }
            contest_finish(&contest);
        }
    }
}

static void take_trips(struct contest *contest)
{
    for (int i = 0; i < TRIPS; i++) {
        compare_with_dijkstra(contest);
    }
}

static void paths_match_dijkstra_before_and_after_repaints(void **state)
{
    (void)state;
    // These are by style. A path may turn at any angle, and so cost less than one from cell to
    // cell.
    static const double usual_ratios[MAP_STYLE_COUNT] = {0.972, 0.985, 0.915, 0.885, 0.996};
    run_contests(12, take_trips);
    expect_case_count(tally.cut_off, 53);
    for (enum map_style style = 0; style < MAP_STYLE_COUNT; style++) {
        print_message("%s: default paths cost %.4f of the cheapest\n", map_style_name(style),
                      tally.cost[style] / tally.cheapest[style]);
        double limit = has_usual_seeds() ? usual_ratios[style] + 0.003 : 1.03;
        assert_true(tally.cost[style] <= limit * tally.cheapest[style]);
    }
}

static void compare_at_radius(struct contest *contest, int32_t radius_mm)
{
    struct error error;
    assert_true(nav_prepare(contest->zones, radius_mm, &error));
    struct nav *fresh = trip_planner(contest->world, contest->options, radius_mm);
    struct nav_report ours = nav_report(contest->zones, radius_mm);
    struct nav_report theirs = nav_report(fresh, radius_mm);
    expect(contest,
           ours.portals == theirs.portals && ours.islands == theirs.islands &&
               ours.area_mm2 == theirs.area_mm2,
           "the reports agree");
    for (int i = 0; i < 4 * TRIPS; i++) {
        struct nav_request request = {.agent.radius_mm = radius_mm};
        request.from = trip_centre(trip_draw_cell(map_of(contest->world), &contest->random));
        request.to = trip_centre(trip_draw_cell(map_of(contest->world), &contest->random));
        nav_plan(contest->zones, &request, NAV_UNLIMITED, &contest->path);
        nav_plan(fresh, &request, NAV_UNLIMITED, &contest->other);
        size_t count = contest->path.points.count;
        tally.bent += count > 2;
        expect(contest,
               count == contest->other.points.count &&
                   (count == 0 || memcmp(contest->path.points.items, contest->other.points.items,
                                         count * sizeof(struct point3)) == 0),
               "the paths agree");
    }
    nav_destroy(fresh);
}

static void compare_with_fresh_bake(struct contest *contest)
{
    compare_at_radius(contest, 0);
    compare_at_radius(contest, WIDE_RADIUS_MM);
}

static void a_repainted_grid_answers_as_a_fresh_bake_does(void **state)
{
    (void)state;
    run_contests(4, compare_with_fresh_bake);
    expect_case_count(tally.bent, 1113);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_match_dijkstra_before_and_after_repaints),
        cmocka_unit_test(a_repainted_grid_answers_as_a_fresh_bake_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
