// What an owner's client reports: a coming collision with an object, or a bump into something that
// only it knows of.
#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
#include "sim/movement/heading.h"
#include "sim/movement/movement.h"
#include "sim/requests/requests.h"

enum {
    // A report whose time is farther than this from the server's own is about an older pose.
    TIME_TOLERANCE_MS = 50,
    // No client needs to look farther ahead, or takes longer to report a bump.
    REPORT_WINDOW_MS = 3000,
    // A bump takes its character back by no more than a slow line and the drawing's delay explain.
    BUMP_DELAY_LIMIT_MS = 500,
    // The planner's way back may be this much longer than the way that was walked.
    WAY_BACK_SLACK_DIVISOR = 10,
    WAY_BACK_SLACK_MM = 20,
    // How far from the character's surface a bump may be, given that its client draws it late.
    BUMP_REACH_MM = 2000,
    MARK_CLEARANCE_MM = 20,
};

// The index of the walk that the report is about, or the count if that has been replaced.
static size_t find_walk(const struct sim *sim, struct character *character, uint32_t seq)
{
    itinerary_forget(&character->walks, sim->now_ms);
    size_t index = 0;
    while (index < character->walks.count && character->walks.items[index].seq != seq) {
        index++;
    }
    return index;
}

static void check_collision(struct sim *sim, struct character *character, size_t index,
                            const struct message_report *report)
{
    const struct object *object = objects_get(&sim->objects, report->object);
    if (!object || !object->dynamic) {
        return;
    }
    const struct walk *walk = &character->walks.items[index];
    int64_t until_ms =
        min_i64(itinerary_until_ms(&character->walks, index), sim->now_ms + REPORT_WINDOW_MS);
    int64_t time_ms = lookout_object_ms(sim, character, walk, report->object,
                                        max_i64(sim->now_ms, walk->motion.start_ms), until_ms);
    if (time_ms == NEVER_MS || llabs(time_ms - report->time_ms) > TIME_TOLERANCE_MS) {
        return;
    }
    // One who will have stopped by then arrives first, and the guard moves it afterwards.
    int64_t end_ms = itinerary_end_ms(&character->walks);
    if (end_ms <= sim->now_ms || time_ms <= end_ms) {
        guard_avoid(sim, character, (struct contact){time_ms, report->object}, true);
    }
}

static void add_mark(struct character *character, struct mark mark)
{
    if (character->marks.count == SIM_BUMP_MARKER_LIMIT) {
        ARRAY_REMOVE(character->marks, 0);
    }
    ARRAY_PUSH(character->marks, mark);
}

// The mark stands just clear of the character, towards the spot or else straight ahead.
static struct mark mark_for(const struct sim *sim, const struct character *character,
                            const struct walk *walk, const struct message_report *report)
{
    struct mark mark = {.expires_ms = sim->now_ms + SIM_BUMP_MARKER_LIFE_MS, .link = NAV_NO_LINK};
    struct point3 at = motion_position(&walk->motion, report->time_ms);
    struct point2 towards = point2_sub(plan_of(report->at), plan_of(at));
    size_t next = walk_next_point(walk, report->time_ms);
    int64_t distance_mm = fixed_sqrt(dot(towards, towards));
    if (next < walk->links.count) {
        mark.link = walk->links.items[next];
        if (distance_mm < character->radius_mm / 2) {
            towards = point2_sub(plan_of(walk->motion.points.items[next]), plan_of(at));
        }
    }
    int64_t clear_mm =
        sim->mark_shape->reach_mm + character->radius_mm * 11 / 10 + MARK_CLEARANCE_MM;
    mark.at = at_height(heading_step(plan_of(at), towards, max_i64(distance_mm, clear_mm)), at.y);
    return mark;
}

// Could the character now walk back to where it was at that time, in about the time since?
static bool can_go_back(struct sim *sim, const struct character *character, const struct walk *walk,
                        int64_t time_ms)
{
    struct point3 here = itinerary_position(&character->walks, sim->now_ms);
    struct point3 then = motion_position(&walk->motion, time_ms);
    int64_t delay_ms = sim->now_ms - max_i64(time_ms, walk->motion.start_ms);
    if (delay_ms <= 0 || delay_ms > BUMP_DELAY_LIMIT_MS || point3_equal(here, then) ||
        lookout_standing(sim, character, then, sim->now_ms, sim->now_ms + SIM_REPLAN_LEAD_MS)
                .time_ms != NEVER_MS) {
        return false;
    }
    struct walk *back = &sim->scratch.detour;
    walk_slice(back, walk, sim->now_ms - delay_ms, sim->now_ms);
    int64_t walked_mm = walk_length_mm(back);
    route_reset(sim, NULL);
    route_add_sweeps(sim, bounds_grown(back->motion.bounds, 2 * character->radius_mm), sim->now_ms,
                     sim->now_ms, NULL);
    struct nav_request request = {route_agent(sim, character->radius_mm), here, .to = then};
    const struct nav_path *path = &sim->scratch.path;
    if (!route_plan(sim, &request) || path->status != NAV_REACHED) {
        return false;
    }
    walk_set(back, (struct motion_plan){0, 1, path->points.items, path->points.count}, NULL);
    return walk_length_mm(back) <=
           walked_mm + walked_mm / WAY_BACK_SLACK_DIVISOR + WAY_BACK_SLACK_MM;
}

static bool check_bump(struct sim *sim, const struct sim_input *input, struct character *character,
                       size_t index)
{
    const struct message_report *report = &input->message->report;
    const struct walk *walk = &character->walks.items[index];
    if (llabs(report->time_ms - sim->now_ms) > REPORT_WINDOW_MS ||
        report->time_ms > itinerary_until_ms(&character->walks, index)) {
        return true;
    }
    struct point3 at = motion_position(&walk->motion, report->time_ms);
    int64_t reach_mm = character->radius_mm + BUMP_REACH_MM;
    if (distance_squared(plan_of(at), plan_of(report->at)) > reach_mm * reach_mm) {
        return refuse(sim, input, REFUSAL_INVALID,
                      "the spot is over %d m from where character %u is at that time",
                      BUMP_REACH_MM / 1000, character->id);
    }
    tell_meeting(sim, character, 0, report->time_ms);
    add_mark(character, mark_for(sim, character, walk, report));
    struct departure departure = pilot_departure(character, REASON_COLLISION, sim->now_ms);
    // The client's physics held the character back while the report travelled, so it goes back.
    if (can_go_back(sim, character, walk, report->time_ms)) {
        departure.start.at = at;
        departure.displaced = true;
    }
    if (departure.displaced && character->intent == INTENT_STAND &&
        walk->status == STATUS_REACHED && walk->reason != REASON_PUSHED) {
        // The server had it arrive, but its client never got there.
        character->intent = INTENT_GO;
        character->goal = walk_end(walk);
    }
    departure.commanded = true;
    pilot_replan(sim, character, departure);
    return true;
}

void request_report(struct sim *sim, const struct sim_input *input)
{
    const struct message_report *report = &input->message->report;
    struct character *character = request_character(sim, input, report->character);
    if (!character) {
        return;
    }
    size_t index = find_walk(sim, character, report->seq);
    if (index < character->walks.count && !character->pinned) {
        if (input->message->type == MESSAGE_COLLISION) {
            check_collision(sim, character, index, report);
        } else if (!check_bump(sim, input, character, index)) {
            return;
        }
    }
    tell_done(sim, input->peer, input->message->request);
}
