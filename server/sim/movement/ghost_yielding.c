#include "sim/movement/ghost_yielding.h"

#include "sim/movement/contact_response.h"
#include "sim/traffic/horizon.h"

enum {
    // A ghost that waits this near may be waiting for the character, which then leaves it a lane
    // with that much room to spare and of that length.
    GHOST_RANGE_MM = 4000,
    GHOST_ROOM_MM = 1200,
    GHOST_LANE_MM = 30 * 1000,
    // A character closes up until this much is left between the bodies, to within a sample. Those
    // within the larger gap of a ghost that stops take themselves to be asked.
    CLOSE_GAP_MM = 150,
    SAMPLE_MM = 100,
    ASKED_GAP_MM = 400,
    // A character that has closed up plans again after this long at most.
    ASK_AGAIN_MS = 4000,
    // One that has stepped aside for a ghost stays away this much longer than for others.
    STAY_ASIDE_MS = 2000,
};

// Sends the traveller's character off the straight lane that leads from a point through its place.
static bool leave_lane(const struct traveller *traveller, struct character *character,
                       struct point3 from, int32_t ghost_radius_mm)
{
    struct sim *sim = traveller->sim;
    struct point3 at = path_queue_position(&character->paths, sim->now_ms);
    struct point2 heading = point2_sub(xz_of(at), xz_of(from));
    if (dot(heading, heading) == 0) {
        return false;
    }
    struct point2 to =
        heading_step(xz_of(at), heading, traveller_scaled_mm(traveller, GHOST_LANE_MM));
    struct lane lane = {from, at_height(to, at.y),
                        ghost_radius_mm + traveller_scaled_mm(traveller, GHOST_ROOM_MM)};
    struct task task = {.asking = {.asks_idle = true, .asks_waiting = true}};
    workload_renew_allowance(&sim->workload);
    return yielding_step_aside(sim, character, &task, &(lane_list){&lane, .count = 1});
}

// Returns the ghost with the lowest id that waits near the traveller, if that is lower than its
// own.
static const struct reservation *find_senior_ghost(struct traveller *traveller, struct point3 at)
{
    const struct reservation *found = NULL;
    traveller_gather(traveller,
                     bounds_around(xz_of(at), traveller_scaled_mm(traveller, GHOST_RANGE_MM)),
                     FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct reservation *stand = traveller->near.items[i];
        const struct character *other = stand->holder;
        if (other->is_ghost && ARRAY_LAST(other->paths).interim &&
            character_is_at_rest(other, traveller->sim->now_ms) &&
            abs(stand->stride.from.y - at.y) < traveller->sim->world->height_mm &&
            other->id < (found ? found->holder : traveller->character)->id) {
            found = stand;
        }
    }
    return found;
}

bool ghost_yielding_back_off(struct sim *sim, struct character *character, const struct path *route)
{
    struct nav_agent agent = character_agent(character);
    struct traveller traveller = traveller_of(sim, character, agent);
    const point3_array *points = &route->motion.points;
    struct point3 at = points->items[0];
    const struct reservation *ghost = points->count > 1 ? find_senior_ghost(&traveller, at) : NULL;
    bool backs_off = ghost != NULL;
    if (backs_off) {
        // The ghost is taken to want the character's own way in reverse, and to go straight on.
        backs_off = leave_lane(&traveller, character, points->items[1], ghost->stride.radius_mm);
    }
    traveller_finish(&traveller);
    return backs_off;
}

// Returns the one with the lowest id among those who pass a test and stand within a gap of a point.
static const struct character *
find_beside(struct traveller *traveller, struct point3 at, int64_t gap_mm,
            bool (*counts)(const struct traveller *traveller, const struct character *other))
{
    const struct character *found = NULL;
    traveller_gather(traveller, bounds_around(xz_of(at), (int32_t)gap_mm), FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct stride *stand = &traveller->near.items[i]->stride;
        const struct character *other = traveller->near.items[i]->holder;
        int64_t reach_mm = traveller->agent.radius_mm + stand->radius_mm + gap_mm;
        if (distance_squared(xz_of(at), xz_of(stand->from)) < reach_mm * reach_mm &&
            abs(at.y - stand->from.y) < traveller->sim->world->height_mm &&
            counts(traveller, other) && (!found || other->id < found->id)) {
            found = other;
        }
    }
    return found;
}

// Does the other look like an idle ghost that yields? It may have stepped aside, but not enough.
static bool is_idle_ghost(const struct traveller *traveller, const struct character *other)
{
    const struct path *last = &ARRAY_LAST(other->paths);
    return other->is_ghost && !other->replicated.is_firm && !character_is_rooted(other) &&
           character_is_at_rest(other, traveller->sim->now_ms) &&
           (!last->interim || last->reason == REASON_PUSHED || last->reason == REASON_RESUMED);
}

// Ends the line just short of the first idle ghost on it, and returns that ghost or NULL.
static const struct character *end_before_idle_ghost(struct traveller *traveller, trajectory *line)
{
    int64_t start_us = line->items[0].time_us;
    int64_t end_us = horizon_find(traveller, line, start_us).time_us;
    int64_t step_us = max_i64(traveller_time_us(traveller, SAMPLE_MM), 1);
    struct bounds ground = bounds_around(xz_of(trajectory_at(line, end_us).at), 0);
    for (size_t i = 0; i < line->count && line->items[i].time_us < end_us; i++) {
        ground = bounds_include(ground, xz_of(line->items[i].at));
    }
    traveller_gather(traveller, ground, FOREVER_US, FOREVER_US);
    bool has_any = false;
    for (size_t i = 0; i < traveller->near.count && !has_any; i++) {
        has_any = is_idle_ghost(traveller, traveller->near.items[i]->holder);
    }
    for (int64_t time_us = start_us; has_any && time_us + step_us < end_us; time_us += step_us) {
        const struct character *ghost = find_beside(
            traveller, trajectory_at(line, time_us + step_us).at, CLOSE_GAP_MM, is_idle_ghost);
        if (ghost) {
            trajectory_truncate(line, time_us);
            return ghost;
        }
    }
    return NULL;
}

bool ghost_yielding_close_up(struct sim *sim, struct character *character, const struct path *route,
                             const index_array *plugs)
{
    struct planning planning = planning_for_character(sim, character);
    struct traveller traveller = traveller_of(sim, character, planning_agent(&planning));
    struct departure departure = departure_at(character, REASON_BLOCKED, sim->now_ms);
    struct itinerary itinerary = {0};
    trajectory line = {0};
    trajectory_of_path(&line, route);
    const struct character *ghost = point3_equal(line.items[0].at, departure.start.at)
                                        ? end_before_idle_ghost(&traveller, &line)
                                        : NULL;
    bool asks =
        ghost && (index_array_contains(plugs, ghost->id) || ARRAY_LAST(ghost->paths).interim);
    int64_t pause_ms = min_i64(character->retry_ms - sim->now_ms, ASK_AGAIN_MS);
    if (asks && !point3_equal(ARRAY_LAST(line).at, departure.start.at)) {
        traveller_watch_patrols(
            &traveller, bounds_grown(bounds_of(xz_of(line.items[0].at), xz_of(ARRAY_LAST(line).at)),
                                     GHOST_LANE_MM));
        workload_renew_allowance(&sim->workload);
        asks = yielding_find_quiet_way(&traveller, &line, &itinerary);
    }
    if (itinerary.stages.count > 0) {
        broadcast_stages(sim, character, &itinerary.stages, itinerary.reserved_ms, &departure);
    } else if (asks) {
        // The character is there already, and asks by saying again that it waits.
        departure.commanded = true;
        broadcast_stand(sim, character, REASON_BLOCKED, &departure);
    }
    if (asks) {
        character->retry_ms = path_queue_end_ms(&character->paths) + pause_ms;
    }
    ARRAY_FREE(line);
    path_queue_finish(&itinerary.stages);
    traveller_finish(&traveller);
    planning_finish(&planning);
    return asks;
}

static bool may_be_asked(const struct traveller *traveller, const struct character *other)
{
    return asking_allows_character(traveller->sim, traveller->character,
                                   (struct asking){.asks_idle = true}, other);
}

void ghost_yielding_answer(struct sim *sim, struct character *ghost)
{
    const struct path *last = &ARRAY_LAST(ghost->paths);
    if (!character_is_solid(sim, ghost) || character_is_rooted(ghost) || !last->interim ||
        last->reason != REASON_BLOCKED) {
        return;
    }
    if (!character_is_at_rest(ghost, sim->now_ms)) {
        ghost->crowding.review_ms =
            min_i64(ghost->crowding.review_ms, path_queue_end_ms(&ghost->paths));
        characters_schedule(&sim->characters, ghost);
        return;
    }
    struct nav_agent agent = character_agent(ghost);
    struct traveller asker = traveller_of(sim, ghost, agent);
    const struct character *found = find_beside(&asker, path_end(last), ASKED_GAP_MM, may_be_asked);
    struct character *idler = found ? characters_find(&sim->characters, found->id) : NULL;
    if (idler && leave_lane(&asker, idler, path_end(last), agent.radius_mm)) {
        idler->retry_ms += STAY_ASIDE_MS;
        response_schedule(sim, idler);
    }
    traveller_finish(&asker);
}
