#include "sim/movement/movement.h"

#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/crossing.h"
#include "sim/movement/follow.h"
#include "sim/movement/heading.h"
#include "sim/movement/patrol_avoidance.h"

enum {
    // One who steers and is held up by a patrol looks for a way past it this often.
    HELD_RETRY_MS = 500,
    // A command walks towards a conflict that no plan avoids, if it is at least this far off.
    APPROACH_MS = 1000,
    // A steered walk is extended this long before it ends, or halfway if that is later.
    STEER_OVERLAP_MS = 1000,
    // A new way is better only if it ends this much nearer to the goal.
    LEAST_GAIN_MM = 50,
    // A search whose answer runs into an object is repeated, but in a busy world not for ever.
    SEARCH_REPEAT_LIMIT = 2,
};

struct departure pilot_departure(const struct character *character, enum path_reason reason,
                                 int64_t start_ms)
{
    struct start start = {itinerary_position(&character->walks, start_ms), start_ms};
    return (struct departure){.reason = reason, .start = start};
}

static bool is_at_rest(const struct character *character, int64_t time_ms)
{
    return itinerary_end_ms(&character->walks) <= time_ms;
}

// Tells everyone of a walk, unless it only says that one who stands goes on standing. Afterwards
// the departure is that of whatever follows the walk.
static void issue(struct sim *sim, struct character *character, struct walk *walk,
                  enum path_reason reason, struct departure *departure)
{
    bool demanded = departure->displaced || (departure->commanded && reason == departure->reason);
    // After a wait, to go on standing for good is news.
    demanded = demanded || (!walk->interim && ARRAY_LAST(character->walks).interim);
    if (!demanded && walk_stands(walk) && is_at_rest(character, walk->motion.start_ms)) {
        return;
    }
    walk->seq = character->next_seq++;
    walk->reason = reason;
    walk->teleport = reason == REASON_TELEPORT;
    itinerary_add(&character->walks, walk);
    workload_add(&sim->workload, WORK_PATH_SENT, 1);
    tell_walk(sim, SIM_EVERYONE, character, walk);
    follow_notify(sim, character);
    departure->displaced = false;
    departure->start = (struct start){walk_end(walk), motion_end_ms(&walk->motion)};
    if (reason == departure->reason) {
        departure->reason = REASON_RESUMED;
        departure->commanded = false;
    }
}

// A command's reason is kept for the walk that carries the command out.
static enum path_reason pause_reason(const struct character *character,
                                     const struct departure *departure)
{
    enum path_reason reason = departure->reason;
    bool own = departure->displaced || character->intent == INTENT_STAND ||
               reason == REASON_COLLISION || reason == REASON_PUSHED;
    return own ? reason : REASON_BLOCKED;
}

static void issue_pause(struct sim *sim, struct character *character, struct walk *walk,
                        enum path_reason reason, struct departure *departure)
{
    walk->status = character->intent == INTENT_STAND ? STATUS_REACHED : STATUS_PARTIAL;
    walk->interim = character->intent != INTENT_STAND && !character->pinned && !character->cut_off;
    issue(sim, character, walk, reason, departure);
}

static void stand(struct sim *sim, struct character *character, enum path_reason reason,
                  struct departure *departure)
{
    struct walk *pause = &sim->scratch.pause;
    struct start start = departure->start;
    walk_set(pause, (struct motion_plan){start.time_ms, character->speed_mm_s, &start.at, 1}, NULL);
    issue_pause(sim, character, pause, reason, departure);
}

static void stand_safely(struct sim *sim, struct character *character, enum path_reason reason,
                         struct departure *departure)
{
    if (traffic_step_aside(sim, character, departure->start, &sim->scratch.pause)) {
        // A stop is always one point.
        reason = reason == REASON_STOP ? REASON_BLOCKED : reason;
        issue_pause(sim, character, &sim->scratch.pause, reason, departure);
    } else {
        stand(sim, character, reason, departure);
    }
}

static void finish(struct sim *sim, struct character *character)
{
    if (character->search == 0) {
        pilot_abandon(sim, character);
    }
    guard_watch(sim, character);
}

// The character goes on when one of its blockers moves, or one of its marks expires.
static void await_way(struct sim *sim, struct character *character)
{
    character->cut_off = true;
    openings_await(sim, character, character->blockers);
    for (size_t i = 0; i < character->marks.count; i++) {
        int64_t expires_ms = character->marks.items[i].expires_ms;
        if (expires_ms > sim->now_ms) {
            character->retry_ms = min_i64(character->retry_ms, expires_ms);
        }
    }
}

// Decides when the character plans next, now that `walk` is the last thing that it will do.
static void plan_ahead(struct sim *sim, struct character *character, const struct walk *walk)
{
    character->cut_off = walk->status != STATUS_REACHED;
    character->retry_ms = NEVER_MS;
    if (character->intent == INTENT_FOLLOW) {
        character->retry_ms = follow_retry_ms(sim, character);
    } else if (character->intent == INTENT_STEER && !character->cut_off) {
        int64_t end_ms = motion_end_ms(&walk->motion);
        int64_t halfway_ms = (walk->motion.start_ms + end_ms) / 2;
        character->retry_ms = max_i64(end_ms - STEER_OVERLAP_MS, halfway_ms + 1);
    }
    if (character->cut_off) {
        await_way(sim, character);
    }
}

static void wait_for(struct sim *sim, struct character *character, const struct walk *walk,
                     struct departure *departure)
{
    if (walk->motion.start_ms > departure->start.time_ms) {
        stand(sim, character, pause_reason(character, departure), departure);
    }
}

static void take(struct sim *sim, struct character *character, struct walk *walk,
                 struct departure *departure)
{
    wait_for(sim, character, walk, departure);
    walk->interim = false;
    issue(sim, character, walk, departure->reason, departure);
    plan_ahead(sim, character, walk);
}

// Sends each stage of a timetable as a walk of its own.
static void take_stages(struct sim *sim, struct character *character, itinerary *stages,
                        struct departure *departure)
{
    for (size_t i = 0; i < stages->count; i++) {
        struct walk *stage = &stages->items[i];
        if (stage->interim) {
            wait_for(sim, character, stage, departure);
            issue_pause(sim, character, stage, pause_reason(character, departure), departure);
            character->retry_ms = max_i64(departure->start.time_ms, sim->now_ms + 1);
        } else {
            take(sim, character, stage, departure);
        }
    }
}

// Steps out of a patrol's way, and goes on from there if it can.
static bool pass_from_refuge(struct sim *sim, struct character *character,
                             struct departure *departure)
{
    struct scratch *scratch = &sim->scratch;
    struct walk *aside = &scratch->pause;
    if (!traffic_step_aside(sim, character, departure->start, aside)) {
        return false;
    }
    struct start refuge = {walk_end(aside), motion_end_ms(&aside->motion)};
    route_reset(sim, character);
    if (!route_find(sim, character, refuge, false, &scratch->onward) ||
        !traffic_pass(sim, character, &scratch->onward, &scratch->passage)) {
        return false;
    }
    if (scratch->passage.motion.start_ms == refuge.time_ms) {
        walk_prepend(&scratch->passage, aside);
    } else {
        issue_pause(sim, character, aside, pause_reason(character, departure), departure);
    }
    take(sim, character, &scratch->passage, departure);
    return true;
}

static bool gets_farther(const struct character *character, const struct walk *route)
{
    struct point3 old = walk_end(&ARRAY_LAST(character->walks));
    struct point3 fresh = walk_end(route);
    if (character->intent == INTENT_STEER) {
        struct point2 gain = point2_sub(plan_of(fresh), plan_of(old));
        struct point2 least = heading_scale(character->heading, LEAST_GAIN_MM);
        return dot(gain, least) > dot(least, least);
    }
    struct point3 goal = character->goal;
    goal.y = goal.y == POINT_TOPMOST ? old.y : goal.y;
    return route->status == STATUS_REACHED ||
           distance3_mm(fresh, goal) + LEAST_GAIN_MM < distance3_mm(old, goal);
}

// The character keeps out of the patrols' way, and plans again at that time.
static void hold(struct sim *sim, struct character *character, struct departure *departure,
                 int64_t until_ms)
{
    bool answers = departure->commanded || departure->displaced;
    stand_safely(sim, character, answers ? departure->reason : REASON_STOP, departure);
    character->retry_ms = max_i64(departure->start.time_ms, until_ms);
}

static bool pass_at_once(struct sim *sim, struct character *character, struct departure *departure)
{
    struct scratch *scratch = &sim->scratch;
    bool passes = traffic_pass(sim, character, &scratch->route, &scratch->passage);
    if (passes) {
        take(sim, character, &scratch->passage, departure);
    }
    return passes;
}

static bool pass_by_timetable(struct sim *sim, struct character *character,
                              struct departure *departure)
{
    struct scratch *scratch = &sim->scratch;
    bool passes = crossing_find(sim, character, &scratch->route, &scratch->stages);
    if (passes) {
        take_stages(sim, character, &scratch->stages, departure);
    }
    return passes;
}

// A command sets out towards a conflict that is still far off, and looks again from nearer.
static bool approach(struct sim *sim, struct character *character, struct contact conflict,
                     struct departure *departure)
{
    bool is_far =
        departure->commanded && conflict.time_ms >= departure->start.time_ms + APPROACH_MS;
    if (is_far) {
        take(sim, character, &sim->scratch.route, departure);
    }
    return is_far;
}

// Tries each way past the patrol that is in the way of `sim->scratch.route`.
static bool pass_patrol(struct sim *sim, struct character *character, struct contact conflict,
                        struct departure *departure)
{
    bool has_goal = character->intent != INTENT_STEER;
    if (pass_at_once(sim, character, departure)) {
        return true;
    }
    if (has_goal && !traffic_is_single(sim, character, &sim->scratch.route)) {
        return pass_by_timetable(sim, character, departure) ||
               pass_from_refuge(sim, character, departure);
    }
    // A timetable only waits, so against one patrol it is better to try stepping aside first.
    return approach(sim, character, conflict, departure) ||
           pass_from_refuge(sim, character, departure) ||
           (has_goal && pass_by_timetable(sim, character, departure));
}

// Returns false if patrols leave no way to take the route in `sim->scratch.route`.
static bool take_route(struct sim *sim, struct character *character, struct departure *departure)
{
    struct walk *route = &sim->scratch.route;
    if (crossing_is_stuck(character)) {
        return pass_by_timetable(sim, character, departure);
    }
    struct contact conflict = traffic_conflict(sim, character, route);
    if (conflict.time_ms == NEVER_MS) {
        take(sim, character, route, departure);
        return true;
    }
    character->wary_of = conflict.object;
    if (character->intent != INTENT_STEER) {
        crossing_note_conflict(character, route);
    }
    return crossing_is_stuck(character) ? pass_by_timetable(sim, character, departure)
                                        : pass_patrol(sim, character, conflict, departure);
}

// Sets out on the route in `sim->scratch.route`, as the patrols allow.
static void set_out(struct sim *sim, struct character *character, struct departure departure)
{
    struct scratch *scratch = &sim->scratch;
    character->blockers = crossing_is_stuck(character) ? EVERYWHERE : scratch->blockers;
    if (departure.only_if_better && !gets_farther(character, &scratch->route)) {
        character->fruitless_plans++;
        await_way(sim, character);
        return;
    }
    character->fruitless_plans = 0;
    if (!take_route(sim, character, &departure)) {
        hold(sim, character, &departure,
             character->intent == INTENT_STEER ? sim->now_ms + HELD_RETRY_MS
                                               : crossing_next_attempt_ms(sim, character));
    } else if (!ARRAY_LAST(character->walks).interim &&
               (character->intent == INTENT_FOLLOW || character->cut_off)) {
        // Its next plan is for another goal, or for a way that has opened.
        character->crossing = (struct crossing){0};
    }
}

// The character waits in a safe place while its plan is searched for.
static void defer(struct sim *sim, struct character *character, struct departure departure,
                  int repeats)
{
    if (departure.only_if_better && !is_at_rest(character, departure.start.time_ms)) {
        // It is on its way to the nearest point, and can search from there.
        character->cut_off = true;
        character->retry_ms = itinerary_end_ms(&character->walks);
        return;
    }
    if (!departure.only_if_better) {
        stand_safely(sim, character, departure.displaced ? departure.reason : REASON_STOP,
                     &departure);
    }
    character->search = ++sim->last_plan;
    struct search_purpose purpose = {
        .plan = character->search,
        .peer = character->owner,
        .character = character->id,
        .only_if_better = departure.only_if_better,
        .repeats = repeats,
    };
    character->search_reason = departure.reason;
    openings_begin_search(sim, character);
    route_reset(sim, character);
    crossing_add_obstacles(sim, character);
    struct nav_request request = route_request(sim, character, departure.start.at);
    searches_add(&sim->searches, purpose, &request);
}

static void plan(struct sim *sim, struct character *character, struct departure departure,
                 int repeats)
{
    if (follow_is_lost(sim, character)) {
        follow_end(sim, character);
        departure.reason = departure.displaced ? departure.reason : REASON_STOP;
        departure.commanded = true;
    }
    character->closure_ms = NEVER_MS;
    character->cut_off = false;
    // One that is pinned goes on waiting for a way out.
    if (!character->pinned) {
        character->planned_ms = sim->now_ms;
        character->retry_ms = NEVER_MS;
        openings_forget(sim, character);
    }
    if (character->pinned || character->intent == INTENT_STAND) {
        stand(sim, character, departure.reason, &departure);
        return;
    }
    if (character->intent == INTENT_FOLLOW) {
        follow_aim(sim, character, departure.start.time_ms);
    }
    route_reset(sim, character);
    crossing_add_obstacles(sim, character);
    bool keep_side = departure.reason != REASON_MOVE && !departure.only_if_better &&
                     !crossing_is_stuck(character);
    if (route_find(sim, character, departure.start, keep_side, &sim->scratch.route)) {
        set_out(sim, character, departure);
    } else {
        defer(sim, character, departure, repeats);
    }
}

void pilot_replan(struct sim *sim, struct character *character, struct departure departure)
{
    searches_cancel(&sim->searches, character->search);
    character->search = 0;
    plan(sim, character, departure, 0);
    finish(sim, character);
}

void pilot_make_way(struct sim *sim, struct character *character, struct departure departure)
{
    stand_safely(sim, character, departure.reason, &departure);
    guard_watch(sim, character);
}

// Has an object, a repaint or a closed link come into the way of a route since its search began?
static bool is_overtaken(struct sim *sim, const struct character *character,
                         const struct walk *route, int repeats)
{
    for (size_t i = 0; i < route->links.count; i++) {
        if (index_array_contains(&sim->closed_links, route->links.items[i])) {
            return true;
        }
    }
    return paints_meet_walk(&sim->paints, character->search_paint, route, character->radius_mm) ||
           (repeats < SEARCH_REPEAT_LIMIT && lookout_is_obstructed(sim, character, route));
}

void pilot_searched(struct sim *sim, struct character *character, struct search_purpose purpose)
{
    character->search = 0;
    int64_t start_ms = max_i64(sim->now_ms, itinerary_end_ms(&character->walks));
    struct departure departure = pilot_departure(character, character->search_reason, start_ms);
    departure.only_if_better = purpose.only_if_better;
    departure.commanded = character->intent == INTENT_GO &&
                          (departure.reason == REASON_MOVE || departure.reason == REASON_SPEED);
    route_adopt(sim, character, departure.start, &sim->scratch.route);
    openings_forget(sim, character);
    if (is_overtaken(sim, character, &sim->scratch.route, purpose.repeats)) {
        plan(sim, character, departure, purpose.repeats + 1);
    } else {
        set_out(sim, character, departure);
        openings_end_search(sim, character);
    }
    finish(sim, character);
}

void pilot_abandon(struct sim *sim, struct character *character)
{
    searches_cancel(&sim->searches, character->search);
    character->search = 0;
    if (character->owner != SIM_NOBODY) {
        tell_done(sim, character->owner, character->owed_request);
    }
    character->owed_request = 0;
}
