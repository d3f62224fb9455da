#include "sim/traffic/free_place.h"

#include "shared/base/random.h"

enum {
    // Free places are tried on rings, which lie farther apart as they grow.
    RING_RAYS = 32,
    RING_STEP_MM = 200,
    RING_GROWTH_DIVISOR = 16,
    RING_LIMIT_MM = 400 * 1000,
    // A place is free if nobody comes for this long, which is time enough for peers to hear of it.
    FREE_US = 300 * 1000,
    HOP_LIMIT = 24,
    HOP_MM = 8000,
    LINK_HOP_MM = 1000,
};

static bool is_free(struct traveller *traveller, struct point3 at)
{
    struct timed_point now = {at, .time_us = traveller->sim->now_ms * US_PER_MS};
    struct timed_point soon = {at, .time_us = now.time_us + FREE_US};
    // In a crowd, most places fail this first test, which is the quickest.
    traveller_gather(traveller, bounds_around(xz_of(at), 0), FOREVER_US, FOREVER_US);
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.is_strict = true;
    struct stride stand =
        stride_standing(at, now.time_us, soon.time_us, traveller->agent.radius_mm);
    return !traveller_meet_near(traveller, &stand, clearance).with &&
           !traveller_is_crowded(traveller, now, FREE_US, GAP_PLANNED) &&
           traveller_patrol_us(traveller, now, soon) == FOREVER_US;
}

// Tries the places on rings round the way's only point. A ray ends at the first wall that it meets.
static bool find_on_rings(struct traveller *traveller, trajectory *way, int32_t first_mdeg)
{
    struct point3 centre = way->items[0].at;
    struct point2 rays[RING_RAYS];
    size_t ray_count = traveller_sees(traveller, centre, xz_of(centre)) ? RING_RAYS : 0;
    for (size_t i = 0; i < ray_count; i++) {
        rays[i] = heading_of_yaw(first_mdeg + (int32_t)i * (FULL_TURN_MDEG / RING_RAYS));
    }
    int64_t step_mm = traveller_scaled_mm(traveller, RING_STEP_MM);
    int64_t limit_mm = traveller_scaled_mm(traveller, RING_LIMIT_MM);
    for (int64_t range_mm = step_mm; ray_count > 0 && range_mm < limit_mm;
         range_mm += max_i64(step_mm, range_mm / RING_GROWTH_DIVISOR)) {
        for (size_t i = ray_count; i-- > 0;) {
            struct point2 to = {centre.x + (int32_t)(rays[i].x * range_mm / YAW_HEADING_MM),
                                centre.z + (int32_t)(rays[i].z * range_mm / YAW_HEADING_MM)};
            way->count = 1;
            if (!is_free(traveller, at_height(to, centre.y))) {
                continue;
            }
            if (!traveller_walk(traveller, way, to)) {
                rays[i] = rays[--ray_count];
            } else if (is_free(traveller, ARRAY_LAST(*way).at)) {
                return true;
            }
        }
    }
    way->count = 1;
    return false;
}

// Moves the way's only point some way in a heading, or in the first other that the ground allows.
static bool hop(struct traveller *traveller, trajectory *way, int64_t length_mm, int32_t *yaw_mdeg)
{
    for (int i = 0; i < 4; i++) {
        struct point2 heading = heading_of_yaw(*yaw_mdeg);
        if (traveller_advance(traveller, way,
                              heading_step(xz_of(way->items[0].at), heading, length_mm))) {
            way->items[0] = ARRAY_LAST(*way);
            way->count = 1;
            return true;
        }
        *yaw_mdeg = (*yaw_mdeg + FULL_TURN_MDEG / 4) % FULL_TURN_MDEG;
    }
    return false;
}

bool free_place_find(struct traveller *traveller, struct point3 at, bool may_turn,
                     struct point3 *spot)
{
    struct timed_point start = {at, NAV_NO_LINK, traveller->sim->now_ms * US_PER_MS};
    *spot = at;
    if (!traveller_is_crowded(traveller, start, 1, GAP_LEAST / 2)) {
        return true;
    }
    traveller_watch_patrols(traveller, bounds_within(xz_of(at), RING_LIMIT_MM));
    // Each character tries other directions, so that a group comes out round.
    uint64_t random = (uint64_t)traveller->character->id << 32 ^ (uint64_t)traveller->sim->now_ms;
    int32_t yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG - 1);
    trajectory way = {0};
    ARRAY_PUSH(way, start);
    bool is_found = find_on_rings(traveller, &way, yaw_mdeg);
    for (int i = 0; i < HOP_LIMIT && !is_found && !workload_is_spent(&traveller->sim->workload);
         i++) {
        // A link has no rings, so the search goes along it a body at a time.
        bool is_on_link = !traveller_sees(traveller, way.items[0].at, xz_of(way.items[0].at));
        if (!is_on_link) {
            yaw_mdeg = (int32_t)random_between(&random, 0, FULL_TURN_MDEG - 1);
        }
        int64_t length_mm = traveller_scaled_mm(traveller, is_on_link ? LINK_HOP_MM : HOP_MM);
        if ((!may_turn && !is_on_link) || !hop(traveller, &way, length_mm, &yaw_mdeg)) {
            break;
        }
        is_found = is_free(traveller, way.items[0].at) || find_on_rings(traveller, &way, yaw_mdeg);
    }
    *spot = is_found ? ARRAY_LAST(way).at : at;
    ARRAY_FREE(way);
    return is_found;
}
