#include "sim/movement/movement.h"

#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/crossing.h"
#include "sim/movement/follow.h"
#include "sim/movement/heading.h"
#include "sim/movement/patrol_avoidance.h"

enum {
    // A character that steers and is held up by a patrol looks for a way past it this often.
    HELD_RETRY_MS = 500,
    // A command walks towards a conflict that no plan avoids, if it is at least this far off.
    APPROACH_MS = 1000,
    // A steered path is extended this long before it ends, or halfway if that is later.
    STEER_OVERLAP_MS = 1000,
    // A new way is better only if it ends this much nearer to the goal.
    LEAST_GAIN_MM = 50,
    // A search whose answer runs into an object is repeated, but in a busy world not for ever.
    SEARCH_REPEAT_LIMIT = 2,
};

struct departure departure_at(const struct character *character, enum path_reason reason,
                              int64_t start_ms)
{
    struct start start = {path_queue_position(&character->paths, start_ms), start_ms};
    return (struct departure){.reason = reason, .start = start};
}

static bool is_at_rest(const struct character *character, int64_t time_ms)
{
    return path_queue_end_ms(&character->paths) <= time_ms;
}

// Broadcasts a path, unless it only says that a standing character goes on standing. Afterwards the
// departure is that of whatever follows the path.
static void broadcast_path(struct sim *sim, struct character *character, struct path *path,
                           enum path_reason reason, struct departure *departure)
{
    bool demanded = departure->displaced || (departure->commanded && reason == departure->reason);
    // Peers must hear that a wait has become a stop for good.
    demanded = demanded || (!path->interim && ARRAY_LAST(character->paths).interim);
    if (!demanded && path_is_stationary(path) && is_at_rest(character, path->motion.start_ms)) {
        return;
    }
    path->seq = character->next_seq++;
    path->reason = reason;
    path->teleport = reason == REASON_TELEPORT;
    path_queue_add(&character->paths, path);
    workload_add(&sim->workload, WORK_PATH_SENT, 1);
    emit_path(sim, SIM_EVERYONE, character, path);
    follow_notify(sim, character);
    departure->displaced = false;
    departure->start = (struct start){path_end(path), motion_end_ms(&path->motion)};
    if (reason == departure->reason) {
        departure->reason = REASON_RESUMED;
        departure->commanded = false;
    }
}

// A command's reason is kept for the path that carries the command out.
static enum path_reason pause_reason(const struct character *character,
                                     const struct departure *departure)
{
    enum path_reason reason = departure->reason;
    bool own = departure->displaced || character->intent == INTENT_STAND ||
               reason == REASON_COLLISION || reason == REASON_PUSHED;
    return own ? reason : REASON_BLOCKED;
}

static void broadcast_pause(struct sim *sim, struct character *character, struct path *path,
                            enum path_reason reason, struct departure *departure)
{
    path->status = character->intent == INTENT_STAND ? STATUS_REACHED : STATUS_PARTIAL;
    path->interim = character->intent != INTENT_STAND && !character->pinned && !character->cut_off;
    broadcast_path(sim, character, path, reason, departure);
}

static void stand(struct sim *sim, struct character *character, enum path_reason reason,
                  struct departure *departure)
{
    struct path pause = {0};
    struct start start = departure->start;
    path_set(&pause, (struct motion_spec){start.time_ms, character->speed_mm_s, &start.at, 1},
             NULL);
    broadcast_pause(sim, character, &pause, reason, departure);
    path_finish(&pause);
}

// Has the character stand, or step aside if a patrol is coming.
static void stand_safely(struct sim *sim, struct character *character, enum path_reason reason,
                         struct departure *departure)
{
    struct path aside = {0};
    if (avoidance_step_aside(sim, character, departure->start, &aside)) {
        // A path with the reason `stop` always has one point.
        broadcast_pause(sim, character, &aside, reason == REASON_STOP ? REASON_BLOCKED : reason,
                        departure);
    } else {
        stand(sim, character, reason, departure);
    }
    path_finish(&aside);
}

static void finish(struct sim *sim, struct character *character)
{
    if (character->search == 0) {
        movement_cancel_search(sim, character);
    }
    response_schedule(sim, character);
}

// The character goes on when one of its blockers moves, or one of its bump markers expires.
static void await_way(struct sim *sim, struct character *character)
{
    character->cut_off = true;
    openings_await(sim, character, character->blockers);
    for (size_t i = 0; i < character->markers.count; i++) {
        int64_t expires_ms = character->markers.items[i].expires_ms;
        if (expires_ms > sim->now_ms) {
            character->retry_ms = min_i64(character->retry_ms, expires_ms);
        }
    }
}

// Decides when the character plans next, now that `path` is the last thing that it will do.
static void plan_ahead(struct sim *sim, struct character *character, const struct path *path)
{
    character->cut_off = path->status != STATUS_REACHED;
    character->retry_ms = NEVER_MS;
    if (character->intent == INTENT_FOLLOW) {
        character->retry_ms = follow_retry_ms(sim, character);
    } else if (character->intent == INTENT_STEER && !character->cut_off) {
        int64_t end_ms = motion_end_ms(&path->motion);
        int64_t halfway_ms = (path->motion.start_ms + end_ms) / 2;
        character->retry_ms = max_i64(end_ms - STEER_OVERLAP_MS, halfway_ms + 1);
    }
    if (character->cut_off) {
        await_way(sim, character);
    }
}

static void wait_for(struct sim *sim, struct character *character, const struct path *path,
                     struct departure *departure)
{
    if (path->motion.start_ms > departure->start.time_ms) {
        stand(sim, character, pause_reason(character, departure), departure);
    }
}

static void take(struct sim *sim, struct character *character, struct path *path,
                 struct departure *departure)
{
    wait_for(sim, character, path, departure);
    path->interim = false;
    broadcast_path(sim, character, path, departure->reason, departure);
    plan_ahead(sim, character, path);
}

// Sends each stage of a timetable as a path of its own.
static void take_stages(struct sim *sim, struct character *character, path_queue *stages,
                        struct departure *departure)
{
    for (size_t i = 0; i < stages->count; i++) {
        struct path *stage = &stages->items[i];
        if (stage->interim) {
            wait_for(sim, character, stage, departure);
            broadcast_pause(sim, character, stage, pause_reason(character, departure), departure);
            character->retry_ms = max_i64(departure->start.time_ms, sim->now_ms + 1);
        } else {
            take(sim, character, stage, departure);
        }
    }
}

// Finds a path that passes the patrols, from the end of a step aside.
static bool find_onward(struct sim *sim, const struct character *character,
                        const struct path *aside, struct path *passage)
{
    struct start refuge = {path_end(aside), motion_end_ms(&aside->motion)};
    struct planning planning = planning_for_character(sim, character);
    struct route route = {0};
    bool found = route_find(&planning, character, refuge, &route) &&
                 avoidance_pass(sim, character, &route.path, passage);
    planning_finish(&planning);
    path_finish(&route.path);
    return found;
}

// Steps out of a patrol's way, and goes on from there if it can.
static bool pass_from_refuge(struct sim *sim, struct character *character,
                             struct departure *departure)
{
    struct path aside = {0};
    struct path passage = {0};
    bool passes = avoidance_step_aside(sim, character, departure->start, &aside) &&
                  find_onward(sim, character, &aside, &passage);
    if (passes && passage.motion.start_ms == motion_end_ms(&aside.motion)) {
        path_prepend(&passage, &aside);
    } else if (passes) {
        broadcast_pause(sim, character, &aside, pause_reason(character, departure), departure);
    }
    if (passes) {
        take(sim, character, &passage, departure);
    }
    path_finish(&aside);
    path_finish(&passage);
    return passes;
}

static bool gets_farther(const struct character *character, const struct path *route)
{
    struct point3 old = path_end(&ARRAY_LAST(character->paths));
    struct point3 fresh = path_end(route);
    if (character->intent == INTENT_STEER) {
        struct point2 gain = point2_sub(xz_of(fresh), xz_of(old));
        struct point2 least = heading_scale(character->heading, LEAST_GAIN_MM);
        return dot(gain, least) > dot(least, least);
    }
    struct point3 goal = character->goal;
    goal.y = goal.y == POINT_TOPMOST ? old.y : goal.y;
    return route->status == STATUS_REACHED ||
           distance3_mm(fresh, goal) + LEAST_GAIN_MM < distance3_mm(old, goal);
}

// The character keeps out of the patrols' way, and plans again at that time.
static void wait_until(struct sim *sim, struct character *character, struct departure *departure,
                       int64_t until_ms)
{
    bool answers = departure->commanded || departure->displaced;
    stand_safely(sim, character, answers ? departure->reason : REASON_STOP, departure);
    character->retry_ms = max_i64(departure->start.time_ms, until_ms);
}

static bool pass_by_dodging(struct sim *sim, struct character *character, const struct path *route,
                            struct departure *departure)
{
    struct path passage = {0};
    bool passes = avoidance_pass(sim, character, route, &passage);
    if (passes) {
        take(sim, character, &passage, departure);
    }
    path_finish(&passage);
    return passes;
}

static bool pass_by_timetable(struct sim *sim, struct character *character,
                              const struct path *route, struct departure *departure)
{
    path_queue stages = {0};
    bool passes = crossing_find(sim, character, route, &stages);
    take_stages(sim, character, &stages, departure);
    path_queue_finish(&stages);
    return passes;
}

// Tries each way past the patrol that is in the way of the route.
static bool pass_patrol(struct sim *sim, struct character *character, struct path *route,
                        struct contact conflict, struct departure *departure)
{
    bool has_goal = character->intent != INTENT_STEER;
    if (pass_by_dodging(sim, character, route, departure)) {
        return true;
    }
    if (has_goal && !avoidance_is_single(sim, character, route)) {
        return pass_by_timetable(sim, character, route, departure) ||
               pass_from_refuge(sim, character, departure);
    }
    // A command sets out towards a conflict that is still far off, and looks again from nearer.
    if (departure->commanded && conflict.time_ms >= departure->start.time_ms + APPROACH_MS) {
        take(sim, character, route, departure);
        return true;
    }
    // A timetable only waits, so against one patrol it is better to try stepping aside first.
    return pass_from_refuge(sim, character, departure) ||
           (has_goal && pass_by_timetable(sim, character, route, departure));
}

// Returns false if patrols leave no way to take the route.
static bool take_route(struct sim *sim, struct character *character, struct path *route,
                       struct departure *departure)
{
    if (crossing_is_stuck(character)) {
        return pass_by_timetable(sim, character, route, departure);
    }
    struct contact conflict = avoidance_conflict(sim, character, route);
    if (conflict.time_ms == NEVER_MS) {
        take(sim, character, route, departure);
        return true;
    }
    character->last_patrol = conflict.object;
    if (character->intent != INTENT_STEER) {
        crossing_note_conflict(character, route);
    }
    return crossing_is_stuck(character) ? pass_by_timetable(sim, character, route, departure)
                                        : pass_patrol(sim, character, route, conflict, departure);
}

// Sets out on the route, as the patrols allow.
static void set_out(struct sim *sim, struct character *character, struct route *route,
                    struct departure departure)
{
    character->blockers = crossing_is_stuck(character) ? EVERYWHERE : route->blockers;
    if (departure.only_if_better && !gets_farther(character, &route->path)) {
        character->failed_retries++;
        await_way(sim, character);
        return;
    }
    character->failed_retries = 0;
    if (!take_route(sim, character, &route->path, &departure)) {
        wait_until(sim, character, &departure,
                   character->intent == INTENT_STEER ? sim->now_ms + HELD_RETRY_MS
                                                     : crossing_next_attempt_ms(sim, character));
    } else if (!ARRAY_LAST(character->paths).interim &&
               (character->intent == INTENT_FOLLOW || character->cut_off)) {
        // The character's next plan is for another goal, or for a way that has opened.
        character->crossing = (struct crossing){0};
    }
}

// The character waits in a safe place while its plan is searched for.
static void defer(const struct planning *planning, struct character *character,
                  struct departure departure, int repeats)
{
    struct sim *sim = planning->sim;
    if (departure.only_if_better && !is_at_rest(character, departure.start.time_ms)) {
        // The character is on its way to the nearest point, and can search from there.
        character->cut_off = true;
        character->retry_ms = path_queue_end_ms(&character->paths);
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
    planning_defer(
        planning, (struct nav_request){.from = departure.start.at, .to = character->goal}, purpose);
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
    // A pinned character goes on waiting for a way out.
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
    struct planning planning = planning_for_character(sim, character);
    struct route route = {0};
    crossing_add_obstacles(&planning, character);
    if (route_find(&planning, character, departure.start, &route)) {
        if (character->intent == INTENT_GO && departure.reason != REASON_MOVE &&
            !departure.only_if_better && !crossing_is_stuck(character)) {
            route_keep_side(&planning, character, departure.start, &route);
        }
        set_out(sim, character, &route, departure);
    } else {
        defer(&planning, character, departure, repeats);
    }
    planning_finish(&planning);
    path_finish(&route.path);
}

void movement_replan(struct sim *sim, struct character *character, struct departure departure)
{
    searches_cancel(&sim->searches, character->search);
    character->search = 0;
    plan(sim, character, departure, 0);
    finish(sim, character);
}

void movement_make_way(struct sim *sim, struct character *character, struct departure departure)
{
    stand_safely(sim, character, departure.reason, &departure);
    response_schedule(sim, character);
}

// Has an object, a repaint or a closed link come into the way of a route since its search began?
static bool is_overtaken(struct sim *sim, const struct character *character,
                         const struct path *route, int repeats)
{
    for (size_t i = 0; i < route->links.count; i++) {
        if (index_array_contains(&sim->closed_links, route->links.items[i])) {
            return true;
        }
    }
    return paints_meet_path(&sim->paints, character->search_paint, route,
                            character->replicated.radius_mm) ||
           (repeats < SEARCH_REPEAT_LIMIT && predict_is_obstructed(sim, character, route));
}

void movement_end_search(struct sim *sim, struct character *character,
                         struct search_purpose purpose, const struct nav_path *answer)
{
    character->search = 0;
    int64_t start_ms = max_i64(sim->now_ms, path_queue_end_ms(&character->paths));
    struct departure departure = departure_at(character, character->search_reason, start_ms);
    departure.only_if_better = purpose.only_if_better;
    departure.commanded = character->intent == INTENT_GO &&
                          (departure.reason == REASON_MOVE || departure.reason == REASON_SPEED);
    struct route route = {0};
    route_adopt(character, answer, departure.start, &route);
    openings_forget(sim, character);
    if (is_overtaken(sim, character, &route.path, purpose.repeats)) {
        plan(sim, character, departure, purpose.repeats + 1);
    } else {
        set_out(sim, character, &route, departure);
        openings_end_search(sim, character);
    }
    path_finish(&route.path);
    finish(sim, character);
}

void movement_cancel_search(struct sim *sim, struct character *character)
{
    searches_cancel(&sim->searches, character->search);
    character->search = 0;
    if (character->owner != SIM_NOBODY) {
        emit_done(sim, character->owner, character->pending_request);
    }
    character->pending_request = 0;
}
