#include "sim/movement/push.h"

#include "sim/movement/contact_response.h"
#include "sim/movement/movement.h"

enum {
    // How far a push may go beyond the object's own size.
    PUSH_RANGE_MM = 50 * 1000,
    // How long the ground that a character is pushed to must stay free of patrols. The first is
    // tried only when a patrol pushes, since a crate moves a character no farther than it must.
    LONG_CLEAR_MS = 1500,
    SHORT_CLEAR_MS = 300,
    // A patrol moves away with no edit to say so, so a character that is pinned near it looks this
    // often.
    PATROL_POLL_MS = 250,
    // Blocked cells count as a box, which reaches at most this far from the character.
    CELLS_REACH_MM = SHAPE_EXTENT_LIMIT_MM / 2,
};

static struct point3 position_of(const struct sim *sim, const struct character *character)
{
    return path_queue_position(&character->paths, sim->now_ms);
}

// Returns NULL if the character is inside no object.
static const struct object *find_cover(struct sim *sim, const struct character *character)
{
    struct contact contact =
        predict_standing(sim, character, position_of(sim, character), sim->now_ms, sim->now_ms + 1);
    return objects_get(&sim->objects, contact.object);
}

// Adds the patrols nearby to the planning, and returns the request for an exit.
static struct nav_request exit_request(struct planning *planning, const struct character *character,
                                       int32_t reach_mm, int64_t clear_ms)
{
    struct point3 from = position_of(planning->sim, character);
    int32_t range_mm = PUSH_RANGE_MM + reach_mm + 2 * planning->radius_mm;
    struct bounds near = bounds_around(xz_of(from), range_mm + 2 * planning->radius_mm);
    // A sweep that covers the start may be crossed, but not the patrol where it stands.
    planning_add_sweeps(planning, near, 0, NULL);
    planning_add_sweeps(planning, near, clear_ms, NULL);
    return (struct nav_request){.from = from, .kind = NAV_FIND_EXIT, .range_mm = range_mm};
}

static bool stays_free(struct sim *sim, const struct character *character, struct point3 at)
{
    return predict_standing(sim, character, at, sim->now_ms, sim->now_ms + SIM_REPLAN_LEAD_MS)
               .time_ms == NEVER_MS;
}

// Is the planner's answer an exit, as the objects now stand?
static bool has_exit(struct sim *sim, const struct character *character,
                     const struct nav_path *answer)
{
    return answer->status == NAV_REACHED && stays_free(sim, character, answer->points.items[0]) &&
           !predict_jump_crosses(sim, character, position_of(sim, character),
                                 answer->points.items[0]);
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
        movement_replan(sim, character,
                        departure_cutting_in(character, REASON_PUSHED, sim->now_ms));
    }
    character->planned_ms = sim->now_ms;
    character->failed_retries = 0;
    character->retry_ms = NEVER_MS;
}

// `blockers` holds the objects that keep the character from getting out.
static void pin(struct sim *sim, struct character *character, struct bounds blockers)
{
    halt(sim, character);
    blockers = bounds_include(blockers, xz_of(position_of(sim, character)));
    openings_await(sim, character, blockers);
    index_array patrols =
        object_index_find_patrols(sim, bounds_grown(blockers, 2 * character->replicated.radius_mm),
                                  character->replicated.filter);
    if (patrols.count > 0) {
        character->retry_ms = sim->now_ms + PATROL_POLL_MS;
    }
    ARRAY_FREE(patrols);
    response_schedule(sim, character);
}

static void pin_in_place(struct sim *sim, struct character *character)
{
    pin(sim, character, bounds_around(xz_of(position_of(sim, character)), 0));
}

// For an answer that is no exit.
static void pin_for_answer(struct sim *sim, struct character *character,
                           const struct nav_path *answer)
{
    if (answer->status == NAV_PARTIAL) {
        pin(sim, character, answer->blockers);
    } else if (answer->status == NAV_REACHED) {
        pin(sim, character,
            bounds_of(xz_of(position_of(sim, character)), xz_of(answer->points.items[0])));
    } else {
        pin_in_place(sim, character);
    }
}

static void release_at(struct sim *sim, struct character *character, struct point3 exit)
{
    struct departure departure = departure_cutting_in(character, REASON_PUSHED, sim->now_ms);
    if (!point3_equal(exit, departure.start.at)) {
        departure.start.at = exit;
        departure.displaced = true;
    } else if (character->pinned) {
        departure.reason = REASON_RESUMED;
    }
    push_cancel(sim, character);
    movement_replan(sim, character, departure);
}

static bool find_free_spot(struct sim *sim, const struct character *character, struct point3 at,
                           struct point3 *spot)
{
    struct nav_agent agent = character_agent(character);
    return nav_nearest(sim->nav, &agent, at, 2 * CONTACT_SLACK_MM, spot);
}

// Pushes the character to that point, or pins it if the point is not free.
static void push_to(struct sim *sim, struct character *character, struct point3 exit)
{
    struct point3 spot;
    if (find_free_spot(sim, character, exit, &spot)) {
        release_at(sim, character, spot);
    } else {
        cancel_search(sim, character);
        pin_in_place(sim, character);
    }
}

// Pushes the character to an exit that stays free for that long, or begins a search for one. With
// no such exit it returns false, and pins the character if this `is_last_try`.
static bool try_exit(struct sim *sim, struct character *character, const struct object *cover,
                     int64_t clear_ms, bool is_last_try)
{
    struct planning planning = planning_for_agent(sim, character_agent(character));
    struct nav_request request =
        exit_request(&planning, character, cover->obstacle.shape->reach_mm, clear_ms);
    bool is_settled = true;
    if (!planning_run(&planning, request)) {
        push_begin_search(&planning, character, request);
    } else if (has_exit(sim, character, &planning.answer)) {
        release_at(sim, character, planning.answer.points.items[0]);
    } else {
        is_settled = false;
    }
    if (!is_settled && is_last_try) {
        pin_for_answer(sim, character, &planning.answer);
    }
    planning_finish(&planning);
    return is_settled;
}

// Finding room in a crowd is slow, so an overloaded simulation only stops the character for now.
static bool waits_its_turn(struct sim *sim, struct character *character)
{
    if (!character_is_solid(sim, character) ||
        !workload_is_overloaded(&sim->workload, sim->now_ms)) {
        return false;
    }
    halt(sim, character);
    character->retry_ms = sim->now_ms + 1;
    response_schedule(sim, character);
    return true;
}

void push_apart(struct sim *sim, struct character *character)
{
    reservations_remove(&sim->characters.reservations, character);
    if (!waits_its_turn(sim, character)) {
        push_to(sim, character, position_of(sim, character));
    }
}

void push_evict(struct sim *sim, struct character *character)
{
    if (workload_is_overloaded(&sim->workload, sim->now_ms)) {
        movement_replan(sim, character,
                        departure_cutting_in(character, REASON_PUSHED, sim->now_ms));
    } else {
        character->is_evicted = false;
        push_to(sim, character, character->exit);
    }
}

void push_out(struct sim *sim, struct character *character)
{
    cancel_search(sim, character);
    if (waits_its_turn(sim, character)) {
        return;
    }
    const struct object *cover = find_cover(sim, character);
    if (!cover) {
        push_to(sim, character, position_of(sim, character));
    } else if (character->pinned && object_patrols(cover)) {
        // A patrol has run over the character. Any way out now would lead through that patrol.
        pin_in_place(sim, character);
    } else if (!object_patrols(cover) || !try_exit(sim, character, cover, LONG_CLEAR_MS, false)) {
        try_exit(sim, character, cover, SHORT_CLEAR_MS, true);
    }
}

// Most characters can go straight to the nearest side of the cells, which needs no search.
static bool find_straight_exit(struct sim *sim, const struct character *character,
                               struct bounds cells, struct point3 *at)
{
    struct nav_agent agent = character_agent(character);
    struct bounds outside = bounds_grown(cells, agent.radius_mm + 1);
    const struct point2 sides[] = {{outside.min.x, at->z},
                                   {outside.max.x, at->z},
                                   {at->x, outside.min.z},
                                   {at->x, outside.max.z}};
    struct point2 nearest = sides[0];
    for (size_t i = 1; i < COUNT_OF(sides); i++) {
        if (distance_squared(sides[i], xz_of(*at)) < distance_squared(nearest, xz_of(*at))) {
            nearest = sides[i];
        }
    }
    workload_add(&sim->workload, WORK_WALK, 2);
    if (!bounds_hold(cells, xz_of(*at)) || !nav_walk(sim->nav, &agent, *at, nearest, NULL) ||
        (sim->object_index.patrols.count > 0 &&
         !stays_free(sim, character, at_height(nearest, at->y)))) {
        return false;
    }
    *at = at_height(nearest, at->y);
    return true;
}

struct point3 push_find_exit_from_cells(struct sim *sim, const struct character *character,
                                        struct bounds cells)
{
    struct point3 at = position_of(sim, character);
    if (find_straight_exit(sim, character, cells, &at)) {
        return at;
    }
    struct bounds reach = bounds_around(xz_of(at), CELLS_REACH_MM);
    struct point2 min = bounds_of(cells.min, reach.min).max;
    struct point2 size = point2_sub(bounds_of(cells.max, reach.max).min, min);
    const struct point2 corners[] = {{0, 0}, {size.x, 0}, size, {0, size.z}};
    struct error error;
    struct shape *shape =
        shape_create_outline(corners, COUNT_OF(corners), sim->world->height_mm, &error);
    assert(shape);
    struct planning planning = planning_for_agent(sim, character_agent(character));
    ARRAY_PUSH(planning.obstacles, (struct obstacle){shape, .at = at_height(min, at.y)});
    struct nav_request request =
        exit_request(&planning, character, (int32_t)min_i64(size.x, size.z), SHORT_CLEAR_MS);
    // This cannot go on as a search, which would see the cells blocked. So it has its own steps.
    workload_begin_input(&sim->workload);
    if (planning_run(&planning, request) && has_exit(sim, character, &planning.answer)) {
        at = planning.answer.points.items[0];
    }
    planning_finish(&planning);
    shape_release(shape);
    return at;
}

void push_begin_search(const struct planning *planning, struct character *character,
                       struct nav_request request)
{
    struct sim *sim = planning->sim;
    character->exit_search = ++sim->last_plan;
    struct search_purpose purpose = {character->exit_search, character->owner,
                                     .character = character->id};
    planning_defer(planning, request, purpose);
    halt(sim, character);
    openings_begin_search(sim, character);
    response_schedule(sim, character);
}

void push_end_search(struct sim *sim, struct character *character, enum nav_request_kind kind,
                     const struct nav_path *answer)
{
    struct point3 at = position_of(sim, character);
    character->exit_search = 0;
    if (!find_cover(sim, character)) {
        push_to(sim, character, at);
        return;
    }
    bool found = answer->status == NAV_REACHED;
    struct point3 exit = found ? answer->points.items[0] : at;
    bool is_repainted = paints_meet_bounds(
        &sim->paints, character->search_paint,
        bounds_grown(bounds_of(xz_of(at), xz_of(exit)), character->replicated.radius_mm));
    if (found && !is_repainted &&
        (kind == NAV_FIND_EXIT ? has_exit(sim, character, answer)
                               : stays_free(sim, character, exit))) {
        release_at(sim, character, exit);
        return;
    }
    pin_for_answer(sim, character, answer);
    if (found) {
        // The world has overtaken the answer, and there may be another.
        openings_retry(sim, character);
    }
    openings_end_search(sim, character);
    characters_schedule(&sim->characters, character);
}

void push_cancel(struct sim *sim, struct character *character)
{
    cancel_search(sim, character);
    character->pinned = false;
    character->is_evicted = false;
}
