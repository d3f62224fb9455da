// Turns the way that was found for a journey into an itinerary, and judges how far it gets.
#include "sim/movement/journey.h"
#include "sim/traffic/smooth.h"

enum {
    // A character that loses this long at a narrow place is in a queue.
    QUEUED_US = 1500 * 1000,
    // With each failure, a character accepts a place this much farther from its taken goal.
    SETTLE_SPARE_MM = 150,
    // After so many it settles where it stands.
    SETTLE_FAILURES = 16,
    // A follower that settles this little beyond its distance has still arrived.
    FOLLOWER_SPARE_MM = 300,
};

// How much of the route is left from a point beside it.
static int64_t left_from_us(const struct journey *journey, struct point3 at)
{
    const trajectory *route = &journey->route;
    int32_t speed_mm_s = journey->traveller.pace.speed_mm_s;
    int64_t nearest_squared = INT64_MAX;
    int64_t left_us = 0;
    for (size_t i = 1; i < route->count && route->items[i - 1].time_us <= journey->horizon.time_us;
         i++) {
        const struct timed_point *to = &route->items[i];
        int64_t squared = distance3_squared(segment3_nearest(to[-1].at, to->at, at), at);
        if (squared <= nearest_squared) {
            nearest_squared = squared;
            left_us = motion_leg_duration_us(at, to->at, speed_mm_s) + trajectory_end_us(route) -
                      to->time_us;
        }
    }
    return left_us;
}

bool journey_take_way(struct journey *journey, const trajectory *way, int64_t reserved_us,
                      bool is_final, struct travel *travel)
{
    if (!itinerary_of(&journey->traveller, way, reserved_us, &travel->itinerary)) {
        return false;
    }
    struct path *last = &ARRAY_LAST(travel->itinerary.stages);
    last->interim = !is_final || journey->request.is_detour;
    const struct character *character = journey->traveller.character;
    // A follower need only get within its distance.
    bool falls_short = journey->settles && (character->intent == INTENT_GO ||
                                            distance3_mm(path_end(last), character->goal) >
                                                character->distance_mm + FOLLOWER_SPARE_MM);
    last->status = falls_short ? STATUS_PARTIAL : journey->request.route->status;
    return true;
}

void journey_take_finding(struct journey *journey, struct finding *finding, struct travel *travel)
{
    struct traveller *traveller = &journey->traveller;
    const struct character *character = traveller->character;
    int64_t spare_us =
        traveller_scaled_us(traveller, SETTLE_SPARE_MM) * character->crowding.failures;
    bool is_near_enough = journey->settles && !finding->is_complete && finding->left_us < spare_us;
    int64_t held_ms = max_i64(character->crowding.reserved_ms, traveller->sim->now_ms);
    travel->gain_mm = (left_from_us(journey, path_queue_position(&character->paths, held_ms)) -
                       finding->left_us) *
                      traveller->pace.speed_mm_s / US_PER_S;
    smooth_trajectory(traveller, &finding->way, FOREVER_US, journey->request.patrol_span_ms == 0);
    int64_t reserved_us = trajectory_end_us(&finding->way);
    finding->is_complete = finding->is_complete && !journey->stops_short;
    bool is_final = is_near_enough ||
                    (finding->is_complete && (finding->left_us == 0 ||
                                              finding_rejoin(finding, traveller, &journey->route)));
    if (journey_take_way(journey, &finding->way, reserved_us, is_final, travel) &&
        (finding->is_complete || is_near_enough)) {
        travel->result = TRAVEL_CLEAR;
    }
    bool is_late = reserved_us > journey->horizon.time_us + QUEUED_US;
    if (journey->task.is_narrow && is_late && travel->result == TRAVEL_CLEAR) {
        struct point3 narrow = trajectory_at(&journey->route, journey->horizon.narrow_us).at;
        travel->queue =
            bounds_around(xz_of(narrow), traveller_scaled_mm(traveller, JOURNEY_HOLD_BACK_MM));
    }
}

void journey_settle_in_place(struct journey *journey, struct travel *travel)
{
    struct traveller *traveller = &journey->traveller;
    const struct character *character = traveller->character;
    trajectory way = {0};
    ARRAY_PUSH(way, journey->route.items[0]);
    if (character->intent == INTENT_GO && character->crowding.failures >= SETTLE_FAILURES &&
        character_is_at_rest(character, traveller->sim->now_ms) &&
        !traveller_meet_standing(traveller, way.items[0], GAP_LEAST).with &&
        journey_take_way(journey, &way, way.items[0].time_us, true, travel)) {
        travel->result = TRAVEL_CLEAR;
    }
    ARRAY_FREE(way);
}
