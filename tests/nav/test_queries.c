// What games ask besides paths, against the oracle.
#include "judge.h"
#include "quoted_world.h"
#include "tests/support/test.h"

enum {
    ROUNDS = 4,
    QUERIES = 8,
};

// Makes a query that is no path the latest request, so that a fault shows it.
static void note(struct trial *trial, struct point3 from, struct point3 to)
{
    trial->request = (struct nav_request){.from = from, .to = to};
}

// From a point that is on the ground, the nearest counts only if no wall hides it.
static double nearest_open(const struct storey *storey, struct vec from)
{
    struct storey fixed = storey_static_part(storey);
    double any_mm = storey_distance_to_open(storey, from, false);
    bool hidden = storey_is_legal(&fixed, spot(from)) &&
                  storey_distance_to_open(storey, from, true) != any_mm;
    return hidden ? INFINITY : any_mm;
}

static bool is_legal_point(const struct trial *trial, struct point3 point)
{
    const struct oracle *oracle = &trial->oracle;
    const struct storey *storey = oracle_storey(oracle, point.y);
    bool legal = storey && storey->y == point.y && storey_is_legal(storey, spot(vec_of(point)));
    for (size_t i = 0; i < oracle->links.count && !legal; i++) {
        legal = !link_find_fault(&oracle->links.items[i], &oracle->traffic, point, point);
    }
    return legal;
}

// Off its own floor's ground, a point belongs to any link that passes over or under it.
static bool may_belong_to_a_link(const struct oracle *oracle, struct place place)
{
    bool under_link = false;
    for (size_t i = 0; i < oracle->links.count; i++) {
        under_link = under_link || link_allows_point(&oracle->links.items[i], vec_of(place.at));
    }
    return under_link && place.storey &&
           barrier_clearance(place.storey->barriers.items, vec_of(place.at)) <= TOLERANCE_MM;
}

static void ask_nearest(struct trial *trial)
{
    for (int i = 0; i < QUERIES; i++) {
        struct place place = trial_draw_goal(trial);
        int32_t range_mm = scene_draw(&trial->scene, 0, 6000);
        if (may_belong_to_a_link(&trial->oracle, place)) {
            continue;
        }
        struct point3 found = place.at;
        note(trial, place.at, place.at);
        bool any = nav_nearest(trial->nav, &trial->agent, place.at, range_mm, &found);
        note(trial, place.at, found);
        double best_mm = place.link ? TOLERANCE_MM : nearest_open(place.storey, vec_of(place.at));
        double allowed_mm = best_mm > 0 ? best_mm + TOLERANCE_MM : 0;
        trial->case_count++;
        if (!any && allowed_mm <= range_mm) {
            trial_fault(trial, "nav_nearest found nothing: %.0f mm is within %d", best_mm,
                        range_mm);
        } else if (any && !is_legal_point(trial, found)) {
            trial_fault(trial, "nav_nearest gave no place to stand");
        } else if (any && vec_distance(vec_of(found), vec_of(place.at)) > range_mm + TOLERANCE_MM) {
            trial_fault(trial, "nav_nearest went out of range: %d mm", range_mm);
        } else if (any && allowed_mm <= range_mm &&
                   distance_in_space(found, place.at) > allowed_mm) {
            trial_fault(trial, "nav_nearest is not the nearest: %.0f mm, not %.0f",
                        distance_in_space(found, place.at), best_mm);
        }
    }
}

static void the_nearest_point_is_free_and_none_is_nearer(void **state)
{
    (void)state;
    trials_run(12, ROUNDS, 2668, ask_nearest);
    // The point is in a static object, and a wall hides the nearest free one.
    trial_replay(SCENE_COSTS, 1134, ROUNDS, ask_nearest);
    // The point is in a floor's margin, and 17 mm under the strip of a ramp.
    trial_replay(SCENE_BRIDGES, 2002, ROUNDS, ask_nearest);
}

static void expect_nearest(struct nav *nav, struct point3 point, struct point3 expected)
{
    struct point3 found = {0};
    assert_true(nav_nearest(nav, &(struct nav_agent){.radius_mm = 500}, point, 2000, &found));
    if (!point3_equal(found, expected)) {
        fail_msg("%d,%d,%d gave %d,%d,%d, not %d,%d,%d", point.x, point.y, point.z, found.x,
                 found.y, found.z, expected.x, expected.y, expected.z);
    }
}

// The floor's margin runs from x = 9.5 to 10, and the ramp climbs over it by 1 in 20.
static void a_point_just_off_a_ramps_height_goes_to_the_ramp_or_the_floor(void **state)
{
    (void)state;
    struct world *world =
        quoted_world("{'ground':[{'polygon':[[0,0],[0,10],[10,10],[10,0]]}],"
                     "'models':{'ramp':{'graph':{'nodes':[[9.4,0,5],[19.4,0.5,5]],"
                     "'edges':[{'from':0,'to':1,'bypass':'both','bypass_width':2}]}}},"
                     "'objects':[{'id':'ramp','model':'ramp','at':[0,0,0]}]}");
    struct nav *nav = nav_create(world, &(struct nav_options){.baking.threads = 1});
    struct error error;
    assert_true(nav_prepare(nav, 500, &error));
    for (int32_t y = 6; y < 30; y++) {
        int32_t x = 9400 + 20 * y;
        // In the strip, whoever is on the floor steps out of its margin.
        expect_nearest(nav, (struct point3){x, 0, 6000}, (struct point3){9500, 0, 6000});
        // Whoever is at the ramp's height, but for rounding, is passing an object and stays.
        expect_nearest(nav, (struct point3){x, y, 6000}, (struct point3){x, y, 6000});
        expect_nearest(nav, (struct point3){x, y - 1, 6000}, (struct point3){x, y - 1, 6000});
        // On the line, and in the strip where there is no floor, the ramp gives the height.
        expect_nearest(nav, (struct point3){x, 0, 5000}, (struct point3){x, y, 5000});
        expect_nearest(nav, (struct point3){15400, 300 + y, 6000},
                       (struct point3){15400, 300, 6000});
    }
    nav_destroy(nav);
    world_destroy(world);
}

// Is the hit where the line, a little farther on, is no longer open because of what the hit names?
static bool hit_is_real(const struct trial *trial, const struct storey *storey, struct line line,
                        struct nav_hit hit)
{
    double share = line_nearest(line, vec_of(hit.at));
    struct vec on_line = line_at(line, share);
    struct line onward = {on_line, vec_step(on_line, line_direction(line), 2 * TOLERANCE_MM)};
    if (hit.kind == NAV_HIT_WALL) {
        struct storey fixed = storey_static_part(storey);
        return !storey_is_open(&fixed, onward);
    }
    if (hit.object >= trial->obstacles.count || !trial->obstacles.items[hit.object].shape) {
        return false;
    }
    struct barrier barrier =
        barrier_of_obstacle(&trial->obstacles.items[hit.object], trial->agent.radius_mm);
    bool real = !barrier_is_open(&barrier, onward);
    barrier_finish(&barrier);
    return real;
}

static void cast_on_floor(struct trial *trial, struct place start, struct point3 to)
{
    note(trial, start.at, to);
    struct nav_hit hit = nav_cast(trial->nav, &trial->agent, start.at, xz_of(to));
    struct line line = {vec_of(start.at), vec_of(to)};
    if (hit.kind == NAV_HIT_NO_START) {
        trial_fault(trial, "nav_cast refused an open start");
    } else if (hit.at.y != start.at.y || line_distance(line, vec_of(hit.at)) > TOLERANCE_MM ||
               (hit.kind == NAV_HIT_NOTHING && !point2_equal(xz_of(hit.at), xz_of(to)))) {
        trial_fault(trial, "nav_cast ended off its line");
    } else if (!storey_is_legal(start.storey, (struct line){line.from, vec_of(hit.at)})) {
        trial_fault(trial, "nav_cast went through something");
    } else if (hit.kind != NAV_HIT_NOTHING && !hit_is_real(trial, start.storey, line, hit)) {
        trial_fault(trial, "nav_cast hit what is not there: kind %d", hit.kind);
    } else if (nav_cast(trial->nav, &trial->agent, hit.at, xz_of(hit.at)).kind != NAV_HIT_NOTHING) {
        trial_fault(trial, "nav_cast ended where it will not start");
    }
}

static void cast_on_link(struct trial *trial, struct place start)
{
    const struct link *link = start.link;
    double from = line_nearest(link->line, vec_of(start.at));
    double to = (from + 1) / 2;
    struct point3 end = link_point(link, to);
    note(trial, start.at, end);
    struct nav_hit hit = nav_cast(trial->nav, &trial->agent, start.at, xz_of(end));
    double straight_mm = (to - from) * line_length(link->line);
    if (link_travel(link, &trial->oracle.traffic, from, to) < straight_mm + 1 &&
        hit.kind != NAV_HIT_NOTHING) {
        trial_fault(trial, "nav_cast stopped on a clear link: kind %d", hit.kind);
    } else if (link_find_fault(link, &trial->oracle.traffic, start.at, hit.at)) {
        trial_fault(trial, "nav_cast left its link or went through something on it");
    }
}

static void ask_casts(struct trial *trial)
{
    struct place start;
    for (int i = 0; i < 3 * QUERIES && trial_draw_start(trial, &start); i++) {
        trial->case_count++;
        if (start.link) {
            cast_on_link(trial, start);
        } else {
            cast_on_floor(trial, start, scene_draw_point(&trial->scene));
        }
    }
}

static void a_cast_stops_at_the_first_thing_in_its_way(void **state)
{
    (void)state;
    trials_run(20, ROUNDS, 13416, ask_casts);
}

static size_t draws;
static size_t draws_that_moved;

static void ask_random(struct trial *trial)
{
    struct place start;
    for (uint64_t seed = 0; seed < QUERIES && trial_draw_start(trial, &start); seed++) {
        int32_t range_mm = scene_draw(&trial->scene, 100, 20000);
        struct point3 point = start.at;
        struct point3 again = start.at;
        note(trial, start.at, start.at);
        if (!nav_random(trial->nav, &trial->agent, start.at, range_mm, seed, &point) ||
            !nav_random(trial->nav, &trial->agent, start.at, range_mm, seed, &again) ||
            !point3_equal(point, again)) {
            trial_fault(trial, "nav_random failed, or gave two points for one seed");
        }
        trial_plan(trial, start.at, point, false, &trial->path);
        if (vec_distance(vec_of(point), vec_of(start.at)) > range_mm + TOLERANCE_MM) {
            trial_fault(trial, "nav_random went out of range: %d mm", range_mm);
        } else if (trial->path.status != NAV_REACHED) {
            trial_fault(trial, "nav_random gave a point that cannot be reached");
        }
        judge_legs(trial, &trial->path, 0, start.link);
        trial->case_count++;
        draws++;
        draws_that_moved += vec_distance(vec_of(point), vec_of(start.at)) > range_mm / 20.0;
    }
}

static void a_random_point_is_reachable_near_and_repeatable(void **state)
{
    (void)state;
    trials_run(12, ROUNDS, 2688, ask_random);
    assert_true(draws_that_moved > draws * 3 / 4);
}

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_nearest_point_is_free_and_none_is_nearer),
        cmocka_unit_test(a_point_just_off_a_ramps_height_goes_to_the_ramp_or_the_floor),
        cmocka_unit_test(a_cast_stops_at_the_first_thing_in_its_way),
        cmocka_unit_test(a_random_point_is_reachable_near_and_repeatable),
    };
    cmocka_set_test_filter(argc > 1 ? argv[1] : "*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
