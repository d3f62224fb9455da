// What an owner's client reports: a coming collision with an object, or a bump into something that
// only it knows of.
#include "shared/geometry/heading.h"
#include "sim/core/events.h"
#include "sim/movement/contact_response.h"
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
    MARKER_CLEARANCE_MM = 20,
};

// The index of the path that the report is about, or the count if that has been replaced.
static size_t find_walk(const struct sim *sim, struct character *character, uint32_t seq)
{
    path_queue_forget(&character->paths, sim->now_ms);
    size_t index = 0;
    while (index < character->paths.count && character->paths.items[index].seq != seq) {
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
    const struct path *path = &character->paths.items[index];
    int64_t until_ms =
        min_i64(path_queue_until_ms(&character->paths, index), sim->now_ms + REPORT_WINDOW_MS);
    int64_t time_ms = predict_contact_ms(sim, character, path, report->object,
                                         max_i64(sim->now_ms, path->motion.start_ms), until_ms);
    if (time_ms == NEVER_MS || llabs(time_ms - report->time_ms) > TIME_TOLERANCE_MS) {
        return;
    }
    // A character that will have stopped by then arrives first, and the server moves it afterwards.
    int64_t end_ms = path_queue_end_ms(&character->paths);
    if (end_ms <= sim->now_ms || time_ms <= end_ms) {
        response_avoid(sim, character, (struct contact){time_ms, report->object}, true);
    }
}

static void add_marker(struct character *character, struct marker marker)
{
    if (character->markers.count == SIM_BUMP_MARKER_LIMIT) {
        ARRAY_REMOVE(character->markers, 0);
    }
    ARRAY_PUSH(character->markers, marker);
}

// The marker stands just clear of the character, towards the spot or else straight ahead.
static struct marker marker_for(const struct sim *sim, const struct character *character,
                                const struct path *path, const struct message_report *report)
{
    struct marker marker = {.expires_ms = sim->now_ms + SIM_BUMP_MARKER_LIFE_MS,
                            .link = NAV_NO_LINK};
    struct point3 at = motion_position(&path->motion, report->time_ms);
    struct point2 towards = point2_sub(xz_of(report->at), xz_of(at));
    size_t next = path_next_point(path, report->time_ms);
    int64_t distance_mm = fixed_sqrt(dot(towards, towards));
    if (next < path->links.count) {
        marker.link = path->links.items[next];
        if (distance_mm < character->replicated.radius_mm / 2) {
            towards = point2_sub(xz_of(path->motion.points.items[next]), xz_of(at));
        }
    }
    int64_t clear_mm = sim->marker_shape->reach_mm + character->replicated.radius_mm * 11 / 10 +
                       MARKER_CLEARANCE_MM;
    marker.at = at_height(heading_step(xz_of(at), towards, max_i64(distance_mm, clear_mm)), at.y);
    return marker;
}

// Could the character now walk back to where it was at that time, in about the time since?
static bool can_go_back(struct sim *sim, const struct character *character, const struct path *path,
                        int64_t time_ms)
{
    struct point3 here = path_queue_position(&character->paths, sim->now_ms);
    struct point3 then = motion_position(&path->motion, time_ms);
    int64_t delay_ms = sim->now_ms - max_i64(time_ms, path->motion.start_ms);
    if (delay_ms <= 0 || delay_ms > BUMP_DELAY_LIMIT_MS || point3_equal(here, then) ||
        predict_standing(sim, character, then, sim->now_ms, sim->now_ms + SIM_REPLAN_LEAD_MS)
                .time_ms != NEVER_MS) {
        return false;
    }
    struct path way = {0};
    path_slice(&way, path, sim->now_ms - delay_ms, sim->now_ms);
    int64_t walked_mm = path_length_mm(&way);
    struct planning planning = planning_for_agent(sim, character_agent(character));
    planning_add_sweeps(&planning, bounds_grown(way.motion.bounds, 2 * planning.radius_mm), 0,
                        NULL);
    const point3_array *back = &planning.answer.points;
    bool is_open = planning_run(&planning, (struct nav_request){.from = here, .to = then}) &&
                   planning.answer.status == NAV_REACHED;
    if (is_open) {
        path_set(&way, (struct motion_spec){0, 1, back->items, back->count}, NULL);
        is_open = path_length_mm(&way) <=
                  walked_mm + walked_mm / WAY_BACK_SLACK_DIVISOR + WAY_BACK_SLACK_MM;
    }
    planning_finish(&planning);
    path_finish(&way);
    return is_open;
}

static bool check_bump(struct sim *sim, const struct sim_input *input, struct character *character,
                       size_t index)
{
    const struct message_report *report = &input->message->report;
    const struct path *path = &character->paths.items[index];
    if (llabs(report->time_ms - sim->now_ms) > REPORT_WINDOW_MS ||
        report->time_ms > path_queue_until_ms(&character->paths, index)) {
        return true;
    }
    struct point3 at = motion_position(&path->motion, report->time_ms);
    int64_t reach_mm = character->replicated.radius_mm + BUMP_REACH_MM;
    if (distance_squared(xz_of(at), xz_of(report->at)) > reach_mm * reach_mm) {
        return refuse_request(sim, input, REFUSAL_INVALID,
                              "the spot is over %d m from where character %u is at that time",
                              BUMP_REACH_MM / 1000, character->id);
    }
    record_contact(sim, character, 0, report->time_ms);
    add_marker(character, marker_for(sim, character, path, report));
    struct departure departure = departure_at(character, REASON_COLLISION, sim->now_ms);
    // The client's physics held the character back while the report travelled, so it goes back.
    // Nobody gets out of a jump or a knockback in that way.
    if (departure.start.time_ms == sim->now_ms && !leg_kind_is_airborne(path->kind) &&
        !path->keeps_yaw && can_go_back(sim, character, path, report->time_ms)) {
        departure.start.at = at;
        departure.displaced = true;
    }
    if (departure.displaced && character->intent == INTENT_STAND &&
        path->status == STATUS_REACHED && path->reason != REASON_PUSHED) {
        // The server had it arrive, but its client never got there.
        character->intent = INTENT_GO;
        character->goal = path_end(path);
    }
    departure.commanded = true;
    movement_replan(sim, character, departure);
    return true;
}

void request_report(struct sim *sim, const struct sim_input *input)
{
    const struct message_report *report = &input->message->report;
    struct character *character = request_own_character(sim, input, report->character);
    if (!character) {
        return;
    }
    size_t index = find_walk(sim, character, report->seq);
    if (index < character->paths.count && !character->pinned) {
        if (input->message->type == MESSAGE_COLLISION) {
            check_collision(sim, character, index, report);
        } else if (!check_bump(sim, input, character, index)) {
            return;
        }
    }
    emit_done(sim, input->peer, input->message->request);
}
