// Every leg gains ground along the heading, or takes a ladder in the one direction that the heading
// gives it, so a walk never goes round in a circle. Nothing is remembered between legs, so the same
// heading gives the same way from any point of it.
#include "shared/motion/link_steering.h"

#include "shared/motion/leg_kind.h"

enum {
    // Alignment is the cosine of the angle to the heading, scaled so that this value is 1.
    ALIGNED = 1 << 14,
    // From the ground a link is taken within 45 degrees, and from another link within 85.
    ALIGNED_TO_ENTER = ALIGNED * 7 / 10,
    ALIGNED_TO_GO_ON = ALIGNED / 12,
    // Within 20 degrees a character stays on a ladder that passes a landing, and otherwise steps
    // off.
    ALIGNED_TO_CLIMB_ON = ALIGNED * 94 / 100,
    // A character turns onto an entrance that it passes within this distance plus its radius.
    ENTRANCE_REACH_MM = 500,
    // On open ground, it must pass this near to a ladder, a jump or a drop, or else touch it.
    AIMED_REACH_MM = 250,
    // A link that rises this many times as far as it runs counts as a ladder.
    LADDER_SLOPE = 2,
    // An object nearer than this blocks the link.
    LEAST_STEP_MM = 10,
    EPSILON_MM = STEERING_LINK_EPSILON_MM,
};

// A link in one of its two directions.
struct link_way {
    const struct ground_link *link;
    const struct ground_node *from;
    const struct ground_node *to;
    // The link is one-way, and this is the other direction.
    bool is_wrong_way;
};

struct link_follower {
    const struct steering_ground *ground;
    struct steering_spot spot;
    struct point2 heading;
    int64_t length_mm;
};

// A way that the character may take, and how well it suits the heading.
struct ride {
    int64_t alignment;
    // The way, or the one beyond a step across a margin, is a ladder, a jump or a drop.
    bool needs_aim;
    struct link_step step;
};

// Each link has two ways, so `number` is below twice the count.
static struct link_way way_among(const ground_link_array *links, size_t number)
{
    const struct ground_link *link = &links->items[number / 2];
    return (struct link_way){link, &link->ends[number % 2], &link->ends[1 - number % 2],
                             link->is_one_way && number % 2 == 1};
}

static bool points_meet(struct point3 a, struct point3 b)
{
    return distance3_squared(a, b) <= (int64_t)EPSILON_MM * EPSILON_MM;
}

static bool is_airborne(const struct ground_link *link)
{
    return leg_kind_is_airborne((enum leg_kind)link->kind);
}

static bool is_upright(const struct ground_link *link)
{
    return points_meet(link->ends[0].at, at_height(xz_of(link->ends[1].at), link->ends[0].at.y));
}

struct point3 ground_link_foot(const struct ground_link *link, struct point3 point)
{
    struct point3 from = link->ends[0].at;
    struct point3 to = link->ends[1].at;
    if (is_upright(link)) {
        return segment3_nearest(from, to, point);
    }
    struct point2 run = point2_sub(xz_of(to), xz_of(from));
    int64_t along = dot(run, point2_sub(xz_of(point), xz_of(from)));
    return point3_between(from, to, clamp_i64(along, 0, dot(run, run)), dot(run, run));
}

static int64_t alignment_of(const struct link_way *way, struct point2 heading)
{
    struct point2 course = is_upright(way->link)
                               ? way->link->ascent
                               : point2_sub(xz_of(way->to->at), xz_of(way->from->at));
    int64_t length_mm = fixed_sqrt(dot(course, course));
    if (length_mm == 0) {
        return 0;
    }
    int64_t alignment = fixed_divide((int128)dot(course, heading) * ALIGNED,
                                     length_mm * fixed_sqrt(dot(heading, heading)));
    if (!is_upright(way->link)) {
        return alignment;
    }
    alignment = way->to->at.y > way->from->at.y ? alignment : -alignment;
    return alignment > ALIGNED_TO_CLIMB_ON ? ALIGNED + alignment : alignment - 1;
}

static struct ride ride_of(const struct link_way *way, struct point2 heading)
{
    int64_t rise_mm = llabs((int64_t)way->to->at.y - way->from->at.y);
    bool is_steep = rise_mm > LADDER_SLOPE * xz_distance_mm(way->from->at, way->to->at);
    return (struct ride){
        .alignment = alignment_of(way, heading),
        .needs_aim = is_steep || way->link->kind != LEG_WALK,
    };
}

static struct point3 ground_at(const struct ground_node *node)
{
    return at_height(xz_of(node->at), node->ground_y);
}

static bool is_at_node(const struct ground_node *node, struct point3 point)
{
    return points_meet(node->at, point) || points_meet(ground_at(node), point);
}

static const ground_link_array *links_at(const struct steering_ground *ground, struct point3 point,
                                         ground_link_array *links)
{
    ground->find_links(ground->context, xz_of(point), xz_of(point), 0, links);
    return links;
}

// The entrance that a point is at, or NULL.
static const struct ground_node *entrance_at(const ground_link_array *here, struct point3 point)
{
    for (size_t i = 0; i < 2 * here->count; i++) {
        const struct ground_node *node = way_among(here, i).from;
        if (node->is_entrance && is_at_node(node, point)) {
            return node;
        }
    }
    return NULL;
}

static bool is_on_link(struct steering_spot spot, const struct ground_link *link)
{
    return link->number != GROUND_NO_LINK && link->number == spot.link;
}

// Says whether the character is at the start of the way or along it, and is allowed to go on.
static bool may_take(struct steering_spot spot, const struct link_way *way)
{
    if (is_at_node(way->to, spot.at) || way->is_wrong_way) {
        return false;
    }
    if (is_at_node(way->from, spot.at)) {
        return way->link->is_open;
    }
    return is_on_link(spot, way->link) ||
           (way->link->is_open && !is_airborne(way->link) &&
            points_meet(ground_link_foot(way->link, spot.at), spot.at));
}

// The step across a margin is square to the rim, so it is the link beyond that must be aligned.
static struct ride ride_beyond(const struct link_follower *follower, struct point3 node)
{
    const struct steering_ground *ground = follower->ground;
    const ground_link_array *beyond = links_at(ground, node, &ground->scratch->beyond);
    struct ride best = {0};
    for (size_t i = 0; i < 2 * beyond->count; i++) {
        struct link_way way = way_among(beyond, i);
        if (point3_equal(way.from->at, node) && way.link->is_open && !way.is_wrong_way) {
            struct ride ride = ride_of(&way, follower->heading);
            best = ride.alignment > best.alignment ? ride : best;
        }
    }
    return best;
}

// Returns how far the character gets along a way. It takes a jump or a drop whole or not at all.
static struct point3 ride_along(const struct link_follower *follower, const struct link_way *way)
{
    struct point3 from = follower->spot.at;
    struct point3 to = way->to->at;
    int64_t length_mm = xz_distance_mm(from, to);
    int64_t wanted_mm = max_i64(follower->length_mm, 2 * (int64_t)EPSILON_MM);
    if (length_mm > wanted_mm && !is_airborne(way->link)) {
        to = point3_between(from, to, wanted_mm, length_mm);
    }
    struct steering_hit hit =
        follower->ground->cast_through_air(follower->ground->context, from, to);
    return is_airborne(way->link) && hit.kind != STEERING_HIT_NOTHING ? from : hit.at;
}

// Finds the way from the character's spot that is best aligned, if any is better than `least`.
static bool find_ride(const struct link_follower *follower, const ground_link_array *here,
                      int64_t least, struct ride *best)
{
    best->alignment = least;
    for (size_t i = 0; i < 2 * here->count; i++) {
        struct link_way way = way_among(here, i);
        if (!may_take(follower->spot, &way)) {
            continue;
        }
        struct ride ride = ride_of(&way, follower->heading);
        if (least == ALIGNED_TO_ENTER && way.link->number == GROUND_NO_LINK &&
            ride.alignment > ALIGNED_TO_GO_ON) {
            ride = ride_beyond(follower, way.to->at);
        }
        if (ride.alignment <= best->alignment) {
            continue;
        }
        struct point3 to = ride_along(follower, &way);
        if (distance3_mm(follower->spot.at, to) >= LEAST_STEP_MM) {
            ride.step = (struct link_step){LINK_STEP_ONWARD, to, way.link->number};
            *best = ride;
        }
    }
    return best->alignment > least;
}

// A character in the air goes on whatever its heading is.
static int64_t least_alignment_on_link(struct steering_spot spot, const ground_link_array *here)
{
    for (size_t i = 0; i < here->count; i++) {
        const struct ground_link *link = &here->items[i];
        if (is_on_link(spot, link) && is_airborne(link) &&
            !points_meet(spot.at, link->ends[0].at) && !points_meet(spot.at, link->ends[1].at)) {
            return INT64_MIN;
        }
    }
    return ALIGNED_TO_GO_ON;
}

struct link_step link_steering_next(const struct steering_ground *ground, struct point3 from,
                                    struct point2 heading, int64_t length_mm)
{
    struct link_follower follower = {ground, .heading = heading, .length_mm = length_mm};
    struct ride ride = {.step = {LINK_STEP_NONE, from, GROUND_NO_LINK}};
    if (!ground->has_links || !ground->locate(ground->context, from, &follower.spot)) {
        return ride.step;
    }
    struct steering_spot spot = follower.spot;
    const ground_link_array *here = links_at(ground, spot.at, &ground->scratch->here);
    const struct ground_node *entrance = entrance_at(here, spot.at);
    int64_t least =
        spot.is_on_ground || entrance ? ALIGNED_TO_ENTER : least_alignment_on_link(spot, here);
    if (find_ride(&follower, here, least, &ride) || spot.is_on_ground) {
        return ride.step;
    }
    if (entrance && !ground->is_in_object(ground->context, ground_at(entrance))) {
        return (struct link_step){LINK_STEP_ONWARD, ground_at(entrance), GROUND_NO_LINK};
    }
    return (struct link_step){LINK_STEP_STUCK, from, GROUND_NO_LINK};
}

// The state of a search for the best place to leave a leg on the ground and join a link.
struct entry_search {
    const struct steering_ground *ground;
    const struct link_approach *approach;
    struct point3 from;
    int64_t reach_mm;
    int64_t best_squared;
    struct link_entry best;
};

// Finds the place on the ground that a straight walk gets to, if nothing is in its way.
static bool walk_to(const struct steering_ground *ground, struct point3 from, struct point2 to,
                    struct point3 *place)
{
    struct steering_hit hit = ground->cast(ground->context, from, to);
    *place = hit.at;
    return hit.kind == STEERING_HIT_NOTHING;
}

// Says whether a character that would pass an entrance this far aside means to use it. It does if
// its body would touch the entrance, or if its heading leads nowhere else than into a wall there.
static bool is_aimed_at(const struct entry_search *search, struct point3 entrance, int64_t aside_mm)
{
    const struct steering_ground *ground = search->ground;
    struct point2 heading = search->approach->heading;
    struct point2 from = xz_of(entrance);
    struct point2 ahead = point2_between(from, point2_add(from, heading), search->reach_mm,
                                         fixed_sqrt(dot(heading, heading)));
    return aside_mm <= max_i64(AIMED_REACH_MM, ground->radius_mm) ||
           ground->cast(ground->context, entrance, ahead).kind == STEERING_HIT_WALL;
}

static void try_place(struct entry_search *search, struct point3 at)
{
    const struct steering_ground *ground = search->ground;
    struct point2 from = xz_of(search->from);
    struct point2 sideways = segment_nearest(from, xz_of(search->approach->to), xz_of(at));
    int64_t aside_mm = fixed_sqrt(distance_squared(sideways, xz_of(at)));
    int64_t squared = distance_squared(from, xz_of(at));
    if (aside_mm > search->reach_mm || squared >= search->best_squared) {
        return;
    }
    // Turning off the leg early makes the bend gentle.
    int64_t ahead_mm = fixed_sqrt(distance_squared(from, sideways));
    struct link_entry entry = {.turn_off = search->from};
    if (aside_mm > EPSILON_MM && ahead_mm > 2 * aside_mm &&
        !walk_to(ground, search->from, point2_between(sideways, from, 2 * aside_mm, ahead_mm),
                 &entry.turn_off)) {
        return;
    }
    if (!walk_to(ground, entry.turn_off, xz_of(at), &entry.entrance) ||
        llabs((int64_t)entry.entrance.y - at.y) > EPSILON_MM) {
        return;
    }
    struct link_follower follower = {
        ground, {entry.entrance, true, GROUND_NO_LINK}, search->approach->heading, 0};
    struct ride ride;
    if (find_ride(&follower, links_at(ground, entry.entrance, &ground->scratch->here),
                  ALIGNED_TO_ENTER, &ride) &&
        (!ride.needs_aim || is_aimed_at(search, entry.entrance, aside_mm))) {
        search->best_squared = squared;
        search->best = entry;
    }
}

// A link that lies on the floor, such as a bridge, can be joined anywhere. So a character that has
// passed its entrance is not left standing at the bank. The place lies a little back from the bank.
static void try_side(struct entry_search *search, const struct link_way *way)
{
    struct point3 end = search->approach->to;
    if (is_airborne(way->link) ||
        alignment_of(way, search->approach->heading) <= ALIGNED_TO_ENTER) {
        return;
    }
    struct point3 foot = ground_link_foot(way->link, end);
    int64_t behind_mm = xz_distance_mm(way->from->at, foot);
    int64_t back_mm = xz_distance_mm(foot, end) / 2;
    if (behind_mm > back_mm) {
        try_place(search, point3_between(foot, way->from->at, back_mm, behind_mm));
    }
}

bool link_steering_find_entry(const struct steering_ground *ground,
                              const struct link_approach *approach, struct link_entry *entry)
{
    struct steering_spot spot;
    if (!ground->has_links || !ground->locate(ground->context, approach->from, &spot) ||
        !spot.is_on_ground) {
        return false;
    }
    int64_t reach_mm = ENTRANCE_REACH_MM + (int64_t)ground->radius_mm;
    struct entry_search search = {ground, approach, spot.at, reach_mm, .best_squared = INT64_MAX};
    struct point2 from = xz_of(spot.at);
    struct point2 course = point2_sub(xz_of(approach->to), from);
    ground_link_array *along = &ground->scratch->along;
    ground->find_links(ground->context, from, xz_of(approach->to), reach_mm + 1, along);
    for (size_t i = 0; i < 2 * along->count; i++) {
        const struct ground_node *node = way_among(along, i).from;
        struct point2 offset = point2_sub(xz_of(node->at), from);
        if (node->is_entrance && (dot(offset, approach->heading) >= 0 || dot(offset, course) > 0)) {
            try_place(&search, ground_at(node));
        }
    }
    if (approach->ends_at_wall && search.best_squared == INT64_MAX) {
        for (size_t i = 0; i < 2 * along->count; i++) {
            struct link_way way = way_among(along, i);
            try_side(&search, &way);
        }
    }
    *entry = search.best;
    return search.best_squared < INT64_MAX;
}
