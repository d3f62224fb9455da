#include "sim/movement/surround.h"

#include "sim/traffic/traveller.h"

enum {
    PLACES_A_SIDE = 24,
    PLACE_ANGLE_MDEG = FULL_TURN_MDEG / 2 / PLACES_A_SIDE,
    // Followers share out this much of the ring, in thousandths of its radius, but nobody walks
    // round to leave its neighbour more than the widest spacing.
    SHARED_ARC = 5400,
    WIDEST_SPACING_MM = 2500,
    BODY_GAP_MM = 100,
    // Only so many of the target's followers are looked at.
    FOLLOWER_LIMIT = 1024,
    // A follower that has failed so often to get through takes whatever side it is on.
    FAILURE_LIMIT = 3,
};

struct claim {
    struct point3 at;
    int32_t radius_mm;
};

struct ring {
    struct traveller traveller;
    struct point3 centre;
    ARRAY(struct claim) claims;
    trajectory way;
};

// A solid follower that has not reserved its place yet finds out in time if that is taken.
static void list_claims(struct sim *sim, const struct character *target, struct ring *ring)
{
    const struct character *character = ring->traveller.character;
    int64_t count = min_i64((int64_t)target->followers.count, FOLLOWER_LIMIT);
    workload_add(&sim->workload, WORK_STAND_QUERY, count);
    for (int64_t i = 0; i < count; i++) {
        const struct character *other =
            characters_find(&sim->characters, target->followers.items[i]);
        struct claim claim = {path_end(&ARRAY_LAST(other->paths)), other->replicated.radius_mm};
        int64_t reach_mm = (int64_t)character->distance_mm + character->replicated.radius_mm +
                           claim.radius_mm + BODY_GAP_MM;
        if (other != character && other->crowding.reserved_ms >= path_queue_end_ms(&other->paths) &&
            distance3_mm(claim.at, ring->centre) < reach_mm) {
            ARRAY_PUSH(ring->claims, claim);
        }
    }
}

static bool is_free(const struct ring *ring, struct point2 place, int64_t spacing_mm)
{
    const struct traveller *traveller = &ring->traveller;
    workload_add(&traveller->sim->workload, WORK_RESERVATION_FOUND, (int64_t)ring->claims.count);
    for (size_t i = 0; i < ring->claims.count; i++) {
        const struct claim *claim = &ring->claims.items[i];
        int64_t least_mm =
            max_i64(spacing_mm, traveller->agent.radius_mm + claim->radius_mm + BODY_GAP_MM);
        if (distance_squared(xz_of(claim->at), place) < least_mm * least_mm) {
            return false;
        }
    }
    return true;
}

static trajectory *start_way(struct ring *ring, struct point3 from)
{
    ring->way.count = 0;
    ARRAY_PUSH(ring->way, (struct timed_point){from, NAV_NO_LINK, 0});
    return &ring->way;
}

// Keeps the route up to its point `kept`, and goes on straight to the place, if the ground allows.
static bool turn_off(struct ring *ring, struct path *route, size_t kept, struct point3 place)
{
    if (!traveller_walk_to(&ring->traveller, start_way(ring, route->motion.points.items[kept]),
                           place)) {
        return false;
    }
    point3_array points = {0};
    index_array links = {0};
    ARRAY_APPEND(points, route->motion.points.items, kept + 1);
    ARRAY_APPEND(links, route->links.items, kept + 1);
    for (size_t i = 1; i < ring->way.count; i++) {
        ARRAY_PUSH(points, ring->way.items[i].at);
        ARRAY_PUSH(links, NAV_NO_LINK);
    }
    struct motion_spec plan = {route->motion.start_ms, route->motion.speed_mm_s, points.items,
                               points.count};
    path_set(route, plan, links.items);
    ARRAY_FREE(points);
    ARRAY_FREE(links);
    return true;
}

static bool lead_to(struct ring *ring, struct path *route, struct point2 place)
{
    if (!traveller_walk(&ring->traveller, start_way(ring, ring->centre), place)) {
        return false;
    }
    struct point3 end = ARRAY_LAST(ring->way).at;
    size_t last = route->motion.points.count - 1;
    return turn_off(ring, route, last - 1, end) || turn_off(ring, route, last, end);
}

static bool take_place(struct ring *ring, struct path *route, int places_a_side, int64_t spacing_mm)
{
    struct point2 end = xz_of(path_end(route));
    struct point2 bearing =
        heading_scale(point2_sub(end, xz_of(ring->centre)), ring->traveller.character->distance_mm);
    if (is_free(ring, end, spacing_mm)) {
        return true;
    }
    for (int i = 2; i < 2 * (places_a_side + 1); i++) {
        struct point2 offset =
            point2_rotate(bearing, (i % 2 == 0 ? 1 : -1) * (i / 2) * PLACE_ANGLE_MDEG);
        struct point2 place = point2_add(xz_of(ring->centre), offset);
        if (is_free(ring, place, spacing_mm) && lead_to(ring, route, place)) {
            return true;
        }
    }
    return false;
}

void surround_take_place(struct sim *sim, const struct character *character,
                         const struct character *target, bool target_moves_on, struct path *route)
{
    assert(!path_is_stationary(route));
    if (target->followers.count < 2 || character->crowding.failures >= FAILURE_LIMIT) {
        return;
    }
    struct ring ring = {traveller_of(sim, character, character_agent(character)),
                        .centre = character->goal};
    list_claims(sim, target, &ring);
    int64_t share_mm =
        (int64_t)character->distance_mm * SHARED_ARC / 1000 / (int64_t)target->followers.count;
    if (target_moves_on) {
        take_place(&ring, route, PLACES_A_SIDE / 2, 0);
    } else if (!take_place(&ring, route, PLACES_A_SIDE, min_i64(share_mm, WIDEST_SPACING_MM))) {
        take_place(&ring, route, PLACES_A_SIDE, 0);
    }
    ARRAY_FREE(ring.claims);
    ARRAY_FREE(ring.way);
    traveller_finish(&ring.traveller);
}
