#include "sim/movement/yielding.h"

#include "sim/movement/contact_response.h"
#include "sim/traffic/smooth.h"
#include "sim/traffic/spots.h"
#include "sim/traffic/swerve.h"

enum {
    STEP_MM = 400,
    ESCAPE_STEP_MM = 600,
    STEP_LIMIT = 400,
    URGENT_STEP_LIMIT = 1200,
    // Someone who is asked may ask others, but only this deep.
    DEPTH_LIMIT = 6,
    LONGEST_WAIT_US = 60 * 1000 * 1000,
    // Patrols this near are heeded, and none may come to the place for this long.
    PATROL_RANGE_MM = 50 * 1000,
    SAFE_US = 10 * 1000 * 1000,
    // A character leaves for a patrol that is this near in time. A place that is safe for the
    // second span is as good as any.
    THREAT_MS = 10 * 1000,
    REFUGE_SAFE_US = 60 * 1000 * 1000,
    ESCAPE_WAIT_US = 500 * 1000,
    // One who has stepped aside first looks back after this long, and later ever less often.
    RETURN_PAUSE_MS = 500,
    RETURN_DOUBLINGS = 3,
    // It gives its place up after so many attempts that found someone on it, or no way there.
    RETURN_ATTEMPT_LIMIT = 12,
    RETURN_WAIT_US = 500 * 1000,
    RETURN_STEP_LIMIT = 100,
    // For so long, it lets those within the range go back first whom it would shut out.
    RETURN_COURTESY_MS = 60 * 1000,
    RETURN_RANGE_MM = 16 * 1000,
};

bool itinerary_of(struct traveller *traveller, const trajectory *way, int64_t reserved_us,
                  struct itinerary *itinerary)
{
    path_queue *stages = &itinerary->stages;
    trajectory_to_paths(way, &traveller->pace, stages);
    int64_t start_ms = way->items[0].time_us / US_PER_MS;
    int64_t end_ms = path_queue_end_ms(stages);
    itinerary->reserved_ms = reserved_us >= trajectory_end_us(way)
                                 ? end_ms
                                 : path_queue_landing_ms(stages, clamp_i64(reserved_us / US_PER_MS,
                                                                           start_ms + 1, end_ms));
    if (!traveller->is_solid || path_is_stationary(&stages->items[0])) {
        return true;
    }
    trajectory exact = {0};
    trajectory_of_queue(&exact, stages, start_ms, itinerary->reserved_ms);
    bool is_free = !traveller_meet(traveller, &exact, 0, FOREVER_US, GAP_LEAST).with &&
                   !traveller_meet_standing(traveller, ARRAY_LAST(exact), GAP_LEAST).with;
    ARRAY_FREE(exact);
    if (!is_free) {
        path_queue_finish(stages);
    }
    return is_free;
}

static struct timed_point timed_start(struct start start)
{
    return (struct timed_point){start.at, NAV_NO_LINK, start.time_ms * US_PER_MS};
}

static struct traveller traveller_at(const struct planning *planning,
                                     const struct character *character, struct point3 at)
{
    struct traveller traveller = traveller_of(planning->sim, character, planning_agent(planning));
    traveller_watch_patrols(&traveller, bounds_around(xz_of(at), PATROL_RANGE_MM));
    return traveller;
}

static struct task task_aside(const struct traveller *traveller, const lane_list *lanes)
{
    return (struct task){.lanes = lanes,
                         .step_mm = traveller_scaled_mm(traveller, STEP_MM),
                         .step_limit = STEP_LIMIT};
}

static struct weave_options options_aside(int64_t safe_us)
{
    return (struct weave_options){WEAVE_FREELY, LONGEST_WAIT_US, .safe_us = safe_us};
}

// Smooths the finding's way, and makes paths of it that are all interim.
static bool itinerary_aside(struct traveller *traveller, struct finding *finding,
                            struct itinerary *itinerary)
{
    if (finding->way.count < 2) {
        return false;
    }
    smooth_trajectory(traveller, &finding->way, FOREVER_US, true);
    if (!itinerary_of(traveller, &finding->way, FOREVER_US, itinerary)) {
        return false;
    }
    ARRAY_LAST(itinerary->stages).interim = true;
    return true;
}

static void schedule_return(const struct sim *sim, struct character *character)
{
    int64_t pause_ms = RETURN_PAUSE_MS
                       << min_i64(character->crowding.failures / 2, RETURN_DOUBLINGS);
    character->retry_ms = max_i64(path_queue_end_ms(&character->paths), sim->now_ms) + pause_ms;
}

// Decides what a character does once it has stepped aside from a place.
static void plan_return(struct sim *sim, struct character *character, struct point3 from)
{
    struct crowding *crowding = &character->crowding;
    if (character->intent == INTENT_STAND) {
        crowding->home = crowding->is_aside ? crowding->home : from;
        crowding->failures = crowding->is_aside ? crowding->failures : 0;
        crowding->is_aside = true;
        schedule_return(sim, character);
    } else {
        openings_forget(sim, character);
        character->cut_off = false;
        character->retry_ms = path_queue_end_ms(&character->paths);
    }
    response_schedule(sim, character);
}

// NOLINTNEXTLINE(misc-no-recursion): the depth is at most DEPTH_LIMIT.
bool yielding_step_aside(struct sim *sim, struct character *character,
                         const struct task *asker_task, const lane_list *lanes)
{
    int64_t start_ms = max_i64(sim->now_ms, character->crowding.reserved_ms);
    struct departure departure = departure_at(character, REASON_PUSHED, start_ms);
    struct point3 from = departure.start.at;
    struct planning planning = planning_for_character(sim, character);
    struct traveller traveller = traveller_at(&planning, character, from);
    struct task task = task_aside(&traveller, lanes);
    task.depth = asker_task->depth + 1;
    task.asking = task.depth < DEPTH_LIMIT ? asker_task->asking : (struct asking){0};
    task.step_limit = task.asking.asks_waiting ? URGENT_STEP_LIMIT : STEP_LIMIT;
    struct finding finding = {0};
    struct itinerary itinerary = {0};
    yielding_weave(&traveller, task, options_aside(SAFE_US), timed_start(departure.start),
                   &finding);
    bool goes = finding.is_complete && itinerary_aside(&traveller, &finding, &itinerary);
    if (goes) {
        broadcast_stages(sim, character, &itinerary.stages, itinerary.reserved_ms, &departure);
        plan_return(sim, character, from);
    }
    path_queue_finish(&itinerary.stages);
    finding_finish(&finding);
    traveller_finish(&traveller);
    planning_finish(&planning);
    return goes;
}

// NOLINTNEXTLINE(misc-no-recursion)
bool yielding_ask(struct traveller *traveller, const struct task *task,
                  const struct finding *finding)
{
    struct sim *sim = traveller->sim;
    struct character *asker = characters_find(&sim->characters, traveller->character->id);
    lane_list lanes = {0};
    if (task->lanes) {
        ARRAY_APPEND(lanes, task->lanes->items, task->lanes->count);
    }
    const struct timed_point *points = finding->way.items;
    for (size_t i = 1; i < finding->way.count; i++) {
        if (!point3_equal(points[i - 1].at, points[i].at)) {
            ARRAY_PUSH(lanes,
                       (struct lane){points[i - 1].at, points[i].at, traveller->agent.radius_mm});
        }
    }
    bool have_all_gone = true;
    asker->crowding.is_asking = true;
    // The farthest goes first, which makes room for the nearer ones.
    for (size_t i = finding->blockers.count; i-- > 0;) {
        struct character *other = characters_find(&sim->characters, finding->blockers.items[i]);
        if (task->asking.asks_coming && task->depth == 0 && have_all_gone) {
            workload_extend_allowance(&sim->workload);
        }
        bool goes = !character_is_at_rest(other, sim->now_ms);
        if (asking_allows_character(sim, asker, task->asking, other)) {
            goes =
                !workload_is_spent(&sim->workload) && yielding_step_aside(sim, other, task, &lanes);
        }
        have_all_gone = have_all_gone && goes;
    }
    asker->crowding.is_asking = false;
    ARRAY_FREE(lanes);
    return have_all_gone;
}

// NOLINTNEXTLINE(misc-no-recursion)
void yielding_weave(struct traveller *traveller, struct task task, struct weave_options options,
                    struct timed_point from, struct finding *finding)
{
    weave_find(traveller, &task, options, from, finding);
    if (finding->blockers.count == 0) {
        return;
    }
    if (finding->is_complete && yielding_ask(traveller, &task, finding) &&
        !traveller_meet(traveller, &finding->way, 0, FOREVER_US, GAP_KEPT).with &&
        !traveller_meet_standing(traveller, ARRAY_LAST(finding->way), GAP_KEPT).with) {
        return;
    }
    task.asking = (struct asking){0};
    weave_find(traveller, &task, options, from, finding);
}

void yielding_find_stand(struct traveller *traveller, struct timed_point from,
                         struct finding *finding)
{
    struct task task = task_aside(traveller, &(lane_list){0});
    weave_find(traveller, &task, options_aside(SAFE_US), from, finding);
}

static bool find_escape(struct traveller *traveller, struct start start, struct contact threat,
                        struct itinerary *itinerary)
{
    const struct object *patrol = objects_get(&traveller->sim->objects, threat.object);
    struct motion_leg leg = motion_leg_at(&patrol->patrol, threat.time_ms * US_PER_MS);
    // The patrol's leg only shows the search which way to look. Any safe place ends it.
    struct lane lane = {at_height(xz_of(leg.from), start.at.y),
                        at_height(xz_of(leg.to), start.at.y), patrol->obstacle.shape->reach_mm};
    struct task task = task_aside(traveller, &(lane_list){&lane, .count = 1});
    task.stop_us = FOREVER_US;
    task.step_mm = traveller_scaled_mm(traveller, ESCAPE_STEP_MM);
    task.bearing = point2_sub(xz_of(leg.to), xz_of(leg.from));
    task.asking.asks_idle = true;
    task.step_limit = URGENT_STEP_LIMIT;
    struct finding finding = {0};
    struct weave_options options = {WEAVE_FREELY, ESCAPE_WAIT_US, .safe_us = REFUGE_SAFE_US};
    yielding_weave(traveller, task, options, timed_start(start), &finding);
    // A move must gain something, or a character that is cornered would never stop shuffling.
    bool gains = finding.way.count > 1 &&
                 traveller_patrol_standing_us(traveller, ARRAY_LAST(finding.way)) >
                     (threat.time_ms + SETTLE_MS) * US_PER_MS &&
                 itinerary_aside(traveller, &finding, itinerary);
    finding_finish(&finding);
    return gains;
}

bool yielding_escape(struct sim *sim, struct character *character, struct departure *departure)
{
    struct start start = departure->start;
    struct contact threat =
        predict_standing(sim, character, start.at, start.time_ms, start.time_ms + THREAT_MS);
    const struct object *object = objects_get(&sim->objects, threat.object);
    if (!object || !object_patrols(object) || character_is_rooted(character)) {
        return false;
    }
    struct planning planning = planning_for_character(sim, character);
    struct traveller traveller = traveller_at(&planning, character, start.at);
    struct itinerary itinerary = {0};
    // This must not fail for the work of the plans that were tried before it.
    workload_renew_allowance(&sim->workload);
    bool escapes = find_escape(&traveller, start, threat, &itinerary);
    if (escapes) {
        struct path *last = &ARRAY_LAST(itinerary.stages);
        bool is_idle = character->intent == INTENT_STAND;
        character->crowding.is_aside = false;
        last->interim = is_idle || !character->cut_off;
        last->status = STATUS_PARTIAL;
        broadcast_stages(sim, character, &itinerary.stages, itinerary.reserved_ms, departure);
        if (is_idle) {
            // Peers hear that it stays there, with a reason that is no arrival.
            broadcast_stand(sim, character, REASON_STOP, departure);
        }
    }
    path_queue_finish(&itinerary.stages);
    traveller_finish(&traveller);
    planning_finish(&planning);
    return escapes;
}

bool yielding_find_quiet_way(struct traveller *traveller, const trajectory *line,
                             struct itinerary *itinerary)
{
    struct finding finding = {0};
    struct task task = {line, .step_mm = traveller_scaled_mm(traveller, STEP_MM),
                        .step_limit = RETURN_STEP_LIMIT};
    // The limit is for the steps beyond those that the line itself takes.
    task.step_limit += (int32_t)min_i64((trajectory_end_us(line) - line->items[0].time_us) /
                                            max_i64(traveller_scaled_us(traveller, STEP_MM), 1),
                                        URGENT_STEP_LIMIT);
    struct weave_options options = {WEAVE_FREELY, RETURN_WAIT_US, SAFE_US, SAFE_US};
    weave_find(traveller, &task, options, line->items[0], &finding);
    bool is_found = finding.is_complete && itinerary_aside(traveller, &finding, itinerary);
    finding_finish(&finding);
    return is_found;
}

// Sets `line` to the route from where a character's paths end to its home, if there is one.
static bool find_line_home(struct planning *planning, const struct character *character,
                           trajectory *line)
{
    struct start start = {path_end(&ARRAY_LAST(character->paths)),
                          max_i64(planning->sim->now_ms, path_queue_end_ms(&character->paths))};
    struct nav_request request = {.from = start.at, .to = character->crowding.home};
    if (!planning_run(planning, request) || planning->answer.status != NAV_REACHED) {
        return false;
    }
    struct route route = {0};
    route_adopt(planning->sim, character, &planning->answer, start, &route);
    line->count = 0;
    trajectory_of_path(line, &route.path);
    path_finish(&route.path);
    return true;
}

// Would someone who follows the line touch the character at its home?
static bool passes_home(const trajectory *line, const struct character *follower,
                        const struct character *character)
{
    int64_t reach_mm =
        follower->replicated.radius_mm + character->replicated.radius_mm + GAP_PLANNED;
    struct point3 home = character->crowding.home;
    for (size_t i = 1; i < line->count; i++) {
        struct point3 nearest = segment3_nearest(line->items[i - 1].at, line->items[i].at, home);
        if (distance3_squared(nearest, home) < reach_mm * reach_mm) {
            return true;
        }
    }
    return false;
}

// Returns the one with the next higher id among those last gathered who have yet to go back.
static const struct character *next_aside(const struct traveller *traveller, uint32_t after)
{
    const struct character *found = NULL;
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct character *other = traveller->near.items[i]->holder;
        if (other->crowding.is_aside && other->id > after && (!found || other->id < found->id) &&
            !point3_equal(path_end(&ARRAY_LAST(other->paths)), other->crowding.home)) {
            found = other;
        }
    }
    return found;
}

// Would the traveller, by going home along the line, shut someone else out of a narrow place?
static bool shuts_out(struct planning *planning, struct traveller *traveller,
                      const trajectory *line)
{
    const struct character *character = traveller->character;
    struct timed_point from = line->items[0];
    if (traveller->sim->now_ms > path_queue_end_ms(&character->paths) + RETURN_COURTESY_MS ||
        horizon_find(traveller, line, from.time_us).narrow_us == FOREVER_US) {
        return false;
    }
    traveller_gather(traveller,
                     bounds_around(xz_of(from.at), traveller_scaled_mm(traveller, RETURN_RANGE_MM)),
                     FOREVER_US, FOREVER_US);
    trajectory other_line = {0};
    bool shuts = false;
    for (const struct character *other = next_aside(traveller, 0);
         other && !shuts && workload_has_share(&traveller->sim->workload, 1, 2);
         other = next_aside(traveller, other->id)) {
        shuts = !passes_home(line, character, other) &&
                find_line_home(planning, other, &other_line) &&
                passes_home(&other_line, other, character);
    }
    ARRAY_FREE(other_line);
    return shuts;
}

void yielding_return(struct sim *sim, struct character *character)
{
    struct crowding *crowding = &character->crowding;
    struct departure departure = departure_at(character, REASON_RESUMED, sim->now_ms);
    struct planning planning = planning_for_character(sim, character);
    struct traveller traveller = traveller_at(&planning, character, crowding->home);
    struct itinerary itinerary = {0};
    struct timed_point home = {crowding->home, .time_us = sim->now_ms * US_PER_MS};
    trajectory line = {0};
    bool is_free = !traveller_is_crowded(&traveller, home, FOREVER_US - home.time_us, GAP_LEAST);
    bool is_home = point3_equal(departure.start.at, home.at);
    // It waits out any amount of traffic over its place.
    bool is_in_traffic = !is_free && !spots_is_held(&traveller, home.at, (struct asking){0});
    bool has_line = is_free && !is_home && character_is_at_rest(character, sim->now_ms) &&
                    find_line_home(&planning, character, &line);
    bool defers = has_line && shuts_out(&planning, &traveller, &line);
    crowding->failures +=
        !defers && (!is_in_traffic || crowding->failures < RETURN_ATTEMPT_LIMIT / 2);
    crowding->is_aside = !is_home && crowding->failures < RETURN_ATTEMPT_LIMIT &&
                         (is_free || !spots_is_taken(&traveller, home.at));
    if (crowding->is_aside && has_line && !defers &&
        yielding_find_quiet_way(&traveller, &line, &itinerary)) {
        broadcast_stages(sim, character, &itinerary.stages, itinerary.reserved_ms, &departure);
    }
    character->retry_ms = NEVER_MS;
    if (itinerary.stages.count > 0) {
        character->retry_ms = path_queue_end_ms(&character->paths);
    } else if (crowding->is_aside) {
        schedule_return(sim, character);
    } else {
        // Peers hear that it stays, with a reason that is no arrival.
        broadcast_stand(sim, character, REASON_STOP, &departure);
    }
    response_schedule(sim, character);
    ARRAY_FREE(line);
    path_queue_finish(&itinerary.stages);
    traveller_finish(&traveller);
    planning_finish(&planning);
}
