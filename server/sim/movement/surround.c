#include "sim/movement/surround.h"

#include "shared/motion/facing.h"
#include "sim/traffic/traveller.h"

enum {
    MOST_PLACES = 48,
    // Places are rounded.
    PLACE_SPARE_MM = 10,
    // Followers share out this much of the ring, in thousandths of its radius, but nobody walks
    // round to leave its neighbour more than the widest spacing.
    SHARED_ARC = 5400,
    WIDEST_SPACING_MM = 2500,
    BODY_GAP_MM = 100,
    // Only so many of the target's followers are looked at.
    FOLLOWER_LIMIT = 1024,
    // A follower that has failed so often to get through takes whatever side it is on.
    FAILURE_LIMIT = 3,
    // The way in is looked at this often, from that far before the ring.
    SAMPLE_MM = 250,
    ENTRANCE_RANGE_MM = 1000,
    // It is narrow where a step of this length to either side meets a wall. This much is kept free
    // round it.
    SIDESTEP_MM = 900,
    ENTRANCE_RADIUS_MM = 700,
};

struct claim {
    struct point3 at;
    int32_t radius_mm;
};

struct ring {
    struct traveller traveller;
    struct point3 centre;
    const struct path *whole;
    ARRAY(struct claim) claims;
    // The last claim is that of an entrance.
    bool has_entrance;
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

static bool is_narrow(struct traveller *traveller, const struct path *way, int64_t time_ms)
{
    struct motion_leg leg = motion_leg_at(&way->motion, time_ms * US_PER_MS);
    struct point3 at = motion_leg_position(&leg, time_ms);
    struct point2 left = heading_scale(heading_left(point2_sub(xz_of(leg.to), xz_of(leg.from))),
                                       traveller_scaled_mm(traveller, SIDESTEP_MM));
    return !traveller_sees(traveller, at, point2_add(xz_of(at), left)) &&
           !traveller_sees(traveller, at, point2_sub(xz_of(at), left));
}

// A door or an edge that leads into the ring stays free, as if someone had claimed its inner end.
static void claim_entrance(struct ring *ring, const struct path *route)
{
    struct traveller *traveller = &ring->traveller;
    const struct motion *whole = &ring->whole->motion;
    int64_t step_ms =
        traveller_scaled_mm(traveller, SAMPLE_MM) * (int64_t)MS_PER_S / whole->speed_mm_s + 1;
    int64_t first_ms = max_i64(
        motion_end_ms(&route->motion) - step_ms * (ENTRANCE_RANGE_MM / SAMPLE_MM), whole->start_ms);
    for (int64_t time_ms = motion_end_ms(whole) - step_ms;
         time_ms >= first_ms && workload_has_share(&traveller->sim->workload, 1, 4);
         time_ms -= step_ms) {
        if (is_narrow(traveller, ring->whole, time_ms)) {
            struct point3 at = motion_position(whole, time_ms);
            // An entrance that the target itself fills is of no use to anyone.
            if (distance3_mm(at, ring->centre) > 3 * (int64_t)traveller->agent.radius_mm) {
                ARRAY_PUSH(ring->claims,
                           (struct claim){at, traveller_scaled_mm(traveller, ENTRANCE_RADIUS_MM)});
                ring->has_entrance = true;
            }
            return;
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

// Takes the whole route up to its point `kept`, and goes on straight to the place, if the ground
// allows.
static bool turn_off(struct ring *ring, struct path *route, size_t kept, struct point3 place)
{
    if (!traveller_walk_to(&ring->traveller,
                           start_way(ring, ring->whole->motion.points.items[kept]), place)) {
        return false;
    }
    point3_array points = {0};
    index_array links = {0};
    ARRAY_APPEND(points, ring->whole->motion.points.items, kept + 1);
    ARRAY_APPEND(links, ring->whole->links.items, kept + 1);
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

// The same from a point on the last leg, where the follower is through any door and not yet at the
// target.
static bool turn_off_inside(struct ring *ring, struct path *route, struct point3 place)
{
    struct path inside = {0};
    const struct path *whole = ring->whole;
    path_copy(&inside, whole);
    path_shorten(&inside, 5 * (int64_t)ring->traveller.agent.radius_mm / 2);
    ring->whole = &inside;
    bool leads_there = turn_off(ring, route, inside.motion.points.count - 1, place);
    ring->whole = whole;
    path_finish(&inside);
    return leads_there;
}

static bool lead_to(struct ring *ring, struct path *route, struct point2 place)
{
    if (!traveller_walk(&ring->traveller, start_way(ring, ring->centre), place)) {
        return false;
    }
    struct point3 end = ARRAY_LAST(ring->way).at;
    size_t last = route->motion.points.count - 1;
    for (size_t kept = last > 0 ? last - 1 : 0; kept + 1 < ring->whole->motion.points.count;
         kept++) {
        if (turn_off(ring, route, kept, end)) {
            return true;
        }
    }
    return turn_off_inside(ring, route, end);
}

// Places that lie evenly round the ring.
struct places {
    int32_t first_mdeg;
    int32_t count;
    // A follower goes at most so many places round from its own approach.
    int32_t farthest;
};

static int32_t bearing_mdeg(const struct ring *ring, struct point3 point)
{
    return facing_towards(point2_sub(xz_of(point), xz_of(ring->centre)));
}

// The places that fill the ring, beginning at the first follower on it, so that no room is wasted.
static struct places packed_places(const struct ring *ring, const struct path *route)
{
    const struct character *character = ring->traveller.character;
    int64_t width_mm = 2 * (int64_t)character->replicated.radius_mm + BODY_GAP_MM + PLACE_SPARE_MM;
    struct places places = {bearing_mdeg(ring, path_end(route)), .count = MOST_PLACES};
    while (places.count > 1 &&
           2 * (int64_t)character->distance_mm * fixed_sin(FULL_TURN_MDEG / 2 / places.count) <
               width_mm * TRIG_ONE) {
        places.count--;
    }
    for (size_t i = ring->claims.count - ring->has_entrance; i-- > 0;) {
        struct point3 at = ring->claims.items[i].at;
        if (llabs(xz_distance_mm(at, ring->centre) - character->distance_mm) < BODY_GAP_MM) {
            places.first_mdeg = bearing_mdeg(ring, at);
        }
    }
    places.farthest = places.count / 2;
    return places;
}

static bool take_place(struct ring *ring, struct path *route, struct places places,
                       int64_t spacing_mm)
{
    int64_t turn_mdeg =
        (bearing_mdeg(ring, path_end(route)) - places.first_mdeg + FULL_TURN_MDEG) % FULL_TURN_MDEG;
    int64_t nearest = fixed_divide(turn_mdeg * places.count, FULL_TURN_MDEG);
    int side = turn_mdeg * places.count >= nearest * FULL_TURN_MDEG ? 1 : -1;
    for (int i = 1; i < 2 * (places.farthest + 1); i++) {
        int64_t index = nearest + (i % 2 == 0 ? side : -side) * (int64_t)(i / 2);
        int32_t yaw_mdeg = places.first_mdeg + (int32_t)(index * FULL_TURN_MDEG / places.count);
        struct point2 offset =
            point2_rotate((struct point2){0, ring->traveller.character->distance_mm}, yaw_mdeg);
        struct point2 place = point2_add(xz_of(ring->centre), offset);
        if (is_free(ring, place, spacing_mm) && lead_to(ring, route, place)) {
            return true;
        }
    }
    return false;
}

static void choose_place(struct ring *ring, const struct character *target, bool target_moves_on,
                         struct path *route)
{
    struct places any = {bearing_mdeg(ring, path_end(route)), MOST_PLACES,
                         MOST_PLACES / (target_moves_on ? 4 : 2)};
    struct places packed = packed_places(ring, route);
    int64_t share_mm = (int64_t)ring->traveller.character->distance_mm * SHARED_ARC / 1000 /
                       (int64_t)target->followers.count;
    bool has_place = !target_moves_on &&
                     (take_place(ring, route, packed, min_i64(share_mm, WIDEST_SPACING_MM)) ||
                      take_place(ring, route, packed, 0));
    if (!has_place && !is_free(ring, xz_of(path_end(route)), 0)) {
        take_place(ring, route, any, 0);
    }
}

void surround_take_place(struct sim *sim, const struct character *character, bool target_moves_on,
                         const struct path *whole, struct path *route)
{
    const struct character *target = characters_find(&sim->characters, character->target);
    if (character->crowding.failures >= FAILURE_LIMIT) {
        return;
    }
    struct ring ring = {traveller_of(sim, character, character_agent(character)), character->goal,
                        .whole = whole};
    list_claims(sim, target, &ring);
    if (!target_moves_on) {
        claim_entrance(&ring, route);
    }
    // One that is in range already moves only to clear the entrance.
    bool stays = path_is_stationary(route) &&
                 !(ring.has_entrance &&
                   distance3_mm(path_end(route), ARRAY_LAST(ring.claims).at) <
                       ARRAY_LAST(ring.claims).radius_mm + character->replicated.radius_mm);
    if (ring.claims.count > 0 && !stays) {
        choose_place(&ring, target, target_moves_on, route);
    }
    ARRAY_FREE(ring.claims);
    ARRAY_FREE(ring.way);
    traveller_finish(&ring.traveller);
}
