#include "sim/movement/push.h"

#include "sim/movement/contact_response.h"
#include "sim/movement/movement.h"

#include <assert.h>

enum {
    // How far a push may go beyond the object's own size.
    PUSH_RANGE_MM = 50 * 1000,
    // How long the ground that a character is pushed to must stay free of patrols. The first is
    // tried only when a patrol pushes, since a crate moves a character no farther than it must.
    LONG_CLEAR_MS = 1500,
    SHORT_CLEAR_MS = 300,
    // A patrol moves away with no edit to say so, so one who is pinned near it looks this often.
    PATROL_POLL_MS = 250,
    // Blocked cells count as a box, which reaches at most this far from the character.
    CELLS_REACH_MM = SHAPE_EXTENT_LIMIT_MM / 2,
};

static struct point3 position_of(const struct sim *sim, const struct character *character)
{
    return itinerary_position(&character->walks, sim->now_ms);
}

// Returns NULL if the character is inside no object.
static const struct object *find_cover(struct sim *sim, const struct character *character)
{
    struct contact contact =
        lookout_standing(sim, character, position_of(sim, character), sim->now_ms, sim->now_ms + 1);
    return objects_get(&sim->objects, contact.object);
}

// The request borrows the extra obstacles, to which it adds the patrols nearby.
static struct nav_request exit_request(struct sim *sim, const struct character *character,
                                       int32_t reach_mm, int64_t clear_ms)
{
    struct point3 from = position_of(sim, character);
    int32_t range_mm = PUSH_RANGE_MM + reach_mm + 2 * character->radius_mm;
    struct bounds near = bounds_around(plan_of(from), range_mm + 2 * character->radius_mm);
    // A sweep that covers the start may be crossed, but not the patrol where it stands.
    route_add_sweeps(sim, near, sim->now_ms, sim->now_ms, NULL);
    route_add_sweeps(sim, near, sim->now_ms, sim->now_ms + clear_ms, NULL);
    return (struct nav_request){route_agent(sim, character->radius_mm), .from = from,
                                .kind = NAV_FIND_EXIT, .range_mm = range_mm};
}

static bool stays_free(struct sim *sim, const struct character *character, struct point3 at)
{
    return lookout_standing(sim, character, at, sim->now_ms, sim->now_ms + SIM_REPLAN_LEAD_MS)
               .time_ms == NEVER_MS;
}

// Is the planner's answer in `sim->scratch.path` an exit, as the objects now stand?
static bool has_exit(struct sim *sim, const struct character *character)
{
    const struct nav_path *path = &sim->scratch.path;
    return path->status == NAV_REACHED && stays_free(sim, character, path->points.items[0]) &&
           !lookout_jump_crosses(sim, character, position_of(sim, character),
                                 path->points.items[0]);
}

static void cancel_search(struct sim *sim, struct character *character)
{
    searches_cancel(&sim->searches, character->exit_search);
    character->exit_search = 0;
}

static void halt(struct sim *sim, struct character *character)
{
    if (!character->pinned) {
        character->pinned = true;
        pilot_replan(sim, character, pilot_departure(character, REASON_PUSHED, sim->now_ms));
    }
    character->planned_ms = sim->now_ms;
    character->fruitless_plans = 0;
    character->retry_ms = NEVER_MS;
}

// `blockers` holds the objects that keep the character from getting out.
static void pin(struct sim *sim, struct character *character, struct bounds blockers)
{
    halt(sim, character);
    blockers = bounds_include(blockers, plan_of(position_of(sim, character)));
    openings_await(sim, character, blockers);
    if (objects_patrol_near(&sim->objects, bounds_grown(blockers, 2 * character->radius_mm))) {
        character->retry_ms = sim->now_ms + PATROL_POLL_MS;
    }
    guard_watch(sim, character);
}

static void pin_in_place(struct sim *sim, struct character *character)
{
    pin(sim, character, bounds_around(plan_of(position_of(sim, character)), 0));
}

// For an answer in `sim->scratch.path` that is no exit.
static void pin_for_answer(struct sim *sim, struct character *character)
{
    const struct nav_path *path = &sim->scratch.path;
    if (path->status == NAV_PARTIAL) {
        pin(sim, character, path->blockers);
    } else if (path->status == NAV_REACHED) {
        pin(sim, character,
            bounds_of(plan_of(position_of(sim, character)), plan_of(path->points.items[0])));
    } else {
        pin_in_place(sim, character);
    }
}

static void release_at(struct sim *sim, struct character *character, struct point3 exit)
{
    struct departure departure = pilot_departure(character, REASON_PUSHED, sim->now_ms);
    if (!point3_equal(exit, departure.start.at)) {
        departure.start.at = exit;
        departure.displaced = true;
    } else if (character->pinned) {
        departure.reason = REASON_RESUMED;
    }
    push_cancel(sim, character);
    pilot_replan(sim, character, departure);
}

static bool find_free_spot(struct sim *sim, const struct character *character, struct point3 at,
                           struct point3 *spot)
{
    struct nav_agent agent = {.radius_mm = character->radius_mm};
    return nav_nearest(sim->nav, &agent, at, 2 * CONTACT_SLACK_MM, spot);
}

void push_to(struct sim *sim, struct character *character, struct point3 exit)
{
    struct point3 spot;
    if (find_free_spot(sim, character, exit, &spot)) {
        release_at(sim, character, spot);
    } else {
        cancel_search(sim, character);
        pin_in_place(sim, character);
    }
}

// Returns true if that has settled the matter, by a push or by a search.
static bool try_exit(struct sim *sim, struct character *character, const struct object *cover,
                     int64_t clear_ms)
{
    route_reset(sim, NULL);
    struct nav_request request =
        exit_request(sim, character, cover->obstacle.shape->reach_mm, clear_ms);
    if (!route_plan(sim, &request)) {
        push_begin_search(sim, character, &request);
        return true;
    }
    if (!has_exit(sim, character)) {
        return false;
    }
    release_at(sim, character, sim->scratch.path.points.items[0]);
    return true;
}

void push_out(struct sim *sim, struct character *character)
{
    cancel_search(sim, character);
    const struct object *cover = find_cover(sim, character);
    if (!cover) {
        push_to(sim, character, position_of(sim, character));
    } else if (character->pinned && object_patrols(cover)) {
        // A patrol has run over it. Any way out now would lead through that patrol.
        pin_in_place(sim, character);
    } else if (!(object_patrols(cover) && try_exit(sim, character, cover, LONG_CLEAR_MS)) &&
               !try_exit(sim, character, cover, SHORT_CLEAR_MS)) {
        pin_for_answer(sim, character);
    }
}

struct point3 push_find_exit_from_cells(struct sim *sim, const struct character *character,
                                        struct bounds cells)
{
    struct point3 at = position_of(sim, character);
    struct bounds reach = bounds_around(plan_of(at), CELLS_REACH_MM);
    struct point2 min = bounds_of(cells.min, reach.min).max;
    struct point2 size = point2_sub(bounds_of(cells.max, reach.max).min, min);
    const struct point2 corners[] = {{0, 0}, {size.x, 0}, size, {0, size.z}};
    struct error error;
    struct shape *shape =
        shape_create_outline(corners, COUNT_OF(corners), sim->world->height_mm, &error);
    assert(shape);
    route_reset(sim, NULL);
    ARRAY_PUSH(sim->scratch.extras, (struct obstacle){shape, .at = at_height(min, at.y)});
    struct nav_request request =
        exit_request(sim, character, (int32_t)min_i64(size.x, size.z), SHORT_CLEAR_MS);
    // This cannot go on as a search, which would see the cells blocked. So it has its own steps.
    workload_begin_input(&sim->workload);
    bool found = route_plan(sim, &request) && has_exit(sim, character);
    shape_release(shape);
    return found ? sim->scratch.path.points.items[0] : at;
}

void push_begin_search(struct sim *sim, struct character *character,
                       const struct nav_request *request)
{
    character->exit_search = ++sim->last_plan;
    struct search_purpose purpose = {character->exit_search, character->owner,
                                     .character = character->id};
    searches_add(&sim->searches, purpose, request);
    halt(sim, character);
    openings_begin_search(sim, character);
    guard_watch(sim, character);
}

void push_end_search(struct sim *sim, struct character *character, enum nav_request_kind kind)
{
    const struct nav_path *path = &sim->scratch.path;
    struct point3 at = position_of(sim, character);
    character->exit_search = 0;
    if (!find_cover(sim, character)) {
        push_to(sim, character, at);
        return;
    }
    bool found = path->status == NAV_REACHED;
    struct point3 exit = found ? path->points.items[0] : at;
    bool is_repainted = paints_meet_bounds(
        &sim->paints, character->search_paint,
        bounds_grown(bounds_of(plan_of(at), plan_of(exit)), character->radius_mm));
    if (found && !is_repainted &&
        (kind == NAV_FIND_EXIT ? has_exit(sim, character) : stays_free(sim, character, exit))) {
        release_at(sim, character, exit);
        return;
    }
    pin_for_answer(sim, character);
    if (found) {
        // The world has overtaken the answer, and there may be another.
        openings_retry(sim, character);
    }
    openings_end_search(sim, character);
    roster_schedule(&sim->roster, character);
}

void push_cancel(struct sim *sim, struct character *character)
{
    cancel_search(sim, character);
    character->pinned = false;
}
