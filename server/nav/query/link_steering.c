// Every leg gains ground along the heading, or takes a ladder in the one direction that the heading
// gives it, so a walk never goes round in a circle. Nothing is remembered between legs, so the same
// heading gives the same way from any point of it.
#include "nav/query/link_steering.h"

#include "nav/query/cast.h"

enum {
    // Alignment is the cosine of the angle to the heading, scaled so that this value is 1.
    ALIGNED = 1 << 14,
    // From the ground a link is taken within 45 degrees, and from another link within 85.
    ALIGNED_TO_ENTER = ALIGNED * 7 / 10,
    ALIGNED_TO_GO_ON = ALIGNED / 12,
    // Within 20 degrees an agent stays on a ladder that passes a landing, and otherwise steps off.
    ALIGNED_TO_CLIMB_ON = ALIGNED * 94 / 100,
    // An agent turns onto an entrance that it passes within this distance plus its radius.
    ENTRANCE_REACH_MM = 500,
    // On open ground, it must pass this near to a ladder, a jump or a drop, or else touch it.
    AIMED_REACH_MM = 250,
    // A link that rises this many times as far as it runs counts as a ladder.
    LADDER_SLOPE = 2,
    // An object nearer than this blocks the link.
    LEAST_STEP_MM = 10,
};

struct link_follower {
    struct query_context *context;
    struct waypoint spot;
    struct point2 heading;
    int64_t length_mm;
};

// A way that the agent may take, and how well it suits the heading.
struct ride {
    int64_t alignment;
    // The way, or the one beyond a step across a margin, is a ladder, a jump or a drop.
    bool needs_aim;
    struct nav_link_step step;
};

static int64_t alignment_of(const struct links *links, const struct link_way *way,
                            struct point2 heading)
{
    bool is_upright = link_is_upright(links, way->link);
    struct point2 course =
        is_upright ? way->link->ascent : point2_sub(xz_of(way->to->at), xz_of(way->from->at));
    int64_t length_mm = fixed_sqrt(dot(course, course));
    if (length_mm == 0) {
        return 0;
    }
    int64_t alignment = fixed_divide((int128)dot(course, heading) * ALIGNED,
                                     length_mm * fixed_sqrt(dot(heading, heading)));
    if (!is_upright) {
        return alignment;
    }
    alignment = way->to->at.y > way->from->at.y ? alignment : -alignment;
    return alignment > ALIGNED_TO_CLIMB_ON ? ALIGNED + alignment : alignment - 1;
}

static struct ride ride_of(const struct link_follower *steering, const struct link_way *way)
{
    int64_t rise_mm = llabs((int64_t)way->to->at.y - way->from->at.y);
    bool is_steep = rise_mm > LADDER_SLOPE * xz_distance_mm(way->from->at, way->to->at);
    return (struct ride){
        .alignment = alignment_of(steering->context->level->links, way, steering->heading),
        .needs_aim = is_steep || way->link->kind != LEG_WALK,
    };
}

static bool is_at_node(const struct link_node *node, struct point3 point)
{
    return link_points_meet(node->at, point) || link_points_meet(node->place.at, point);
}

// The entrance that a point is at, or NULL.
static const struct link_node *entrance_at(struct query_context *context, struct point3 point)
{
    const struct links *links = context->level->links;
    const struct link_node *first = NULL;
    links_near(links, xz_of(point), xz_of(point), 0, &context->point_links);
    for (size_t i = 0; i < 2 * context->point_links.count; i++) {
        const struct link_node *node = link_way_among(links, &context->point_links, i).from;
        if (node->place.cell != NO_CELL && is_at_node(node, point) && (!first || node < first)) {
            first = node;
        }
    }
    return first;
}

// Says whether the agent is at the start of the way or along it, and is allowed to go on.
static bool may_take(const struct link_follower *steering, const struct link_way *way)
{
    const struct links *links = steering->context->level->links;
    const struct query_filter *filter = &steering->context->filter;
    struct point3 at = steering->spot.place.at;
    if (is_at_node(way->to, at) || (way->link->one_way && way->is_backwards)) {
        return false;
    }
    if (is_at_node(way->from, at)) {
        return filter_admits(filter, way->link);
    }
    return steering->spot.link == way->index ||
           (filter_admits(filter, way->link) && !link_is_airborne(way->link) &&
            link_points_meet(link_foot(links, way->link, at), at));
}

// The step across a margin is square to the rim, so it is the link beyond that must be aligned.
static struct ride ride_beyond(const struct link_follower *steering, const struct link_way *step)
{
    const struct links *links = steering->context->level->links;
    struct ride best = {0};
    struct way_range leaving = links_leaving(links, step->to);
    for (const uint32_t *number = leaving.first; number < leaving.end; number++) {
        struct link_way way = link_way_of(links, *number);
        if (way.link != step->link && filter_admits_way(&steering->context->filter, &way)) {
            struct ride ride = ride_of(steering, &way);
            best = ride.alignment > best.alignment ? ride : best;
        }
    }
    return best;
}

// Returns how far the agent gets along a way. It takes a jump or a drop whole or not at all.
static struct point3 ride_along(const struct link_follower *steering, const struct link_way *way)
{
    struct point3 from = steering->spot.place.at;
    struct point3 to = way->to->at;
    int64_t length_mm = xz_distance_mm(from, to);
    int64_t wanted_mm = max_i64(steering->length_mm, 2 * (int64_t)LINK_EPSILON_MM);
    if (length_mm > wanted_mm && !link_is_airborne(way->link)) {
        to = point3_between(from, to, wanted_mm, length_mm);
    }
    struct nav_hit hit = cast_through_air(&steering->context->view, from, to);
    return link_is_airborne(way->link) && hit.kind != NAV_HIT_NOTHING ? from : hit.at;
}

// Finds the way from the agent's spot that is best aligned, if any is better than `least`.
static bool find_ride(const struct link_follower *steering, int64_t least, struct ride *best)
{
    const struct links *links = steering->context->level->links;
    index_array *near = &steering->context->point_links;
    best->alignment = least;
    links_near(links, waypoint_xz(&steering->spot), waypoint_xz(&steering->spot), 0, near);
    for (size_t i = 0; i < 2 * near->count; i++) {
        struct link_way way = link_way_among(links, near, i);
        if (!may_take(steering, &way)) {
            continue;
        }
        struct ride ride = ride_of(steering, &way);
        if (least == ALIGNED_TO_ENTER && way.link->number == NAV_NO_LINK &&
            ride.alignment > ALIGNED_TO_GO_ON) {
            ride = ride_beyond(steering, &way);
        }
        if (ride.alignment <= best->alignment) {
            continue;
        }
        struct point3 to = ride_along(steering, &way);
        if (distance3_mm(steering->spot.place.at, to) >= LEAST_STEP_MM) {
            ride.step = (struct nav_link_step){NAV_LINK_STEP_ONWARD, to, way.link->number};
            *best = ride;
        }
    }
    return best->alignment > least;
}

// An agent in the air goes on whatever its heading is.
static int64_t least_alignment_on_link(const struct link_follower *steering)
{
    const struct links *links = steering->context->level->links;
    const struct baked_link *link = &links->items.items[steering->spot.link];
    bool is_flying = link_is_airborne(link) && !link_ends_at(links, link, steering->spot.place.at);
    return is_flying ? INT64_MIN : ALIGNED_TO_GO_ON;
}

struct nav_link_step link_steering_next(struct query_context *context, struct point3 from,
                                        struct point2 heading, int64_t length_mm)
{
    const struct links *links = context->level->links;
    struct link_follower steering = {context, .heading = heading, .length_mm = length_mm};
    struct ride ride = {.step = {NAV_LINK_STEP_NONE, from, NAV_NO_LINK}};
    if (links->items.count == 0 || !cast_find_start(context, from, &steering.spot)) {
        return ride.step;
    }
    const struct link_node *entrance = entrance_at(context, steering.spot.place.at);
    bool is_on_ground = steering.spot.place.cell != NO_CELL;
    int64_t least =
        is_on_ground || entrance ? ALIGNED_TO_ENTER : least_alignment_on_link(&steering);
    if (find_ride(&steering, least, &ride) || is_on_ground) {
        return ride.step;
    }
    if (entrance && !view_cover(&context->view, entrance->place.at)) {
        return (struct nav_link_step){NAV_LINK_STEP_ONWARD, entrance->place.at, NAV_NO_LINK};
    }
    return (struct nav_link_step){NAV_LINK_STEP_STUCK, from, NAV_NO_LINK};
}

// The place on the ground that a straight walk gets to, if nothing is in its way.
static bool walk_to(struct world_view *view, struct place from, struct point2 to,
                    struct place *place)
{
    struct terrain *terrain = view->terrain;
    struct walk_end end = terrain->walk(terrain, from.cell, xz_of(from.at), to, FRACTION_ONE);
    if (end.blocked) {
        return false;
    }
    *place = (struct place){at_height(to, terrain->height(terrain, end.cell, to)), end.cell};
    return view_sees(view, from, *place);
}

// The state of a search for the best place to leave a leg on the ground and join a link.
struct entry_search {
    struct query_context *context;
    const struct nav_approach *approach;
    struct place from;
    int64_t reach_mm;
    int64_t best_squared;
    struct nav_segment best;
};

// Says whether an agent that would pass an entrance this far aside means to use it. It does if its
// body would touch the entrance, or if its heading leads nowhere else than into a wall there.
static bool is_aimed_at(const struct entry_search *entry_search, struct place entrance,
                        int64_t aside_mm)
{
    struct query_context *context = entry_search->context;
    struct point2 heading = entry_search->approach->heading;
    struct point2 from = xz_of(entrance.at);
    struct point2 ahead = point2_between(from, point2_add(from, heading), entry_search->reach_mm,
                                         fixed_sqrt(dot(heading, heading)));
    return aside_mm <= max_i64(AIMED_REACH_MM, context->filter.radius_mm) ||
           context->terrain->walk(context->terrain, entrance.cell, from, ahead, FRACTION_ONE)
               .blocked;
}

static void try_place(struct entry_search *entry_search, struct point3 at)
{
    const struct nav_approach *approach = entry_search->approach;
    struct world_view *view = &entry_search->context->view;
    struct point2 from = xz_of(entry_search->from.at);
    struct point2 sideways = segment_nearest(from, xz_of(approach->leg.to), xz_of(at));
    int64_t aside_mm = fixed_sqrt(distance_squared(sideways, xz_of(at)));
    int64_t squared = distance_squared(from, xz_of(at));
    if (aside_mm > entry_search->reach_mm || squared >= entry_search->best_squared) {
        return;
    }
    // Turning off the leg early makes the bend gentle.
    int64_t ahead_mm = fixed_sqrt(distance_squared(from, sideways));
    struct place bend = entry_search->from;
    if (aside_mm > LINK_EPSILON_MM && ahead_mm > 2 * aside_mm &&
        !walk_to(view, entry_search->from, point2_between(sideways, from, 2 * aside_mm, ahead_mm),
                 &bend)) {
        return;
    }
    struct place place;
    if (!walk_to(view, bend, xz_of(at), &place) ||
        llabs((int64_t)place.at.y - at.y) > LINK_EPSILON_MM) {
        return;
    }
    struct link_follower steering = {entry_search->context, waypoint_on_ground(place),
                                     approach->heading, 0};
    struct ride ride;
    if (find_ride(&steering, ALIGNED_TO_ENTER, &ride) &&
        (!ride.needs_aim || is_aimed_at(entry_search, place, aside_mm))) {
        entry_search->best_squared = squared;
        entry_search->best = (struct nav_segment){bend.at, place.at};
    }
}

// A link that lies on the floor, such as a bridge, can be joined anywhere. So an agent that has
// passed its entrance is not left standing at the bank. The place lies a little back from the bank.
static void try_side(struct entry_search *entry_search, const struct link_way *way)
{
    const struct links *links = entry_search->context->level->links;
    struct point3 end = entry_search->approach->leg.to;
    if (link_is_airborne(way->link) ||
        alignment_of(links, way, entry_search->approach->heading) <= ALIGNED_TO_ENTER) {
        return;
    }
    struct point3 foot = link_foot(links, way->link, end);
    int64_t behind_mm = xz_distance_mm(way->from->at, foot);
    int64_t back_mm = xz_distance_mm(foot, end) / 2;
    if (behind_mm > back_mm) {
        try_place(entry_search, point3_between(foot, way->from->at, back_mm, behind_mm));
    }
}

bool link_steering_find_entrance(struct query_context *context, const struct nav_approach *approach,
                                 struct nav_segment *turn_off)
{
    const struct links *links = context->level->links;
    struct waypoint spot;
    if (links->items.count == 0 || !cast_find_start(context, approach->leg.from, &spot) ||
        spot.place.cell == NO_CELL) {
        return false;
    }
    int64_t reach_mm = ENTRANCE_REACH_MM + (int64_t)context->view.set->radius_mm;
    struct entry_search entry_search = {context, approach, spot.place, reach_mm,
                                        .best_squared = INT64_MAX};
    struct point2 from = waypoint_xz(&spot);
    struct point2 course = point2_sub(xz_of(approach->leg.to), from);
    index_array *near = &context->line_links;
    links_near(links, from, xz_of(approach->leg.to), reach_mm + 1, near);
    for (size_t i = 0; i < 2 * near->count; i++) {
        struct place place = link_way_among(links, near, i).from->place;
        struct point2 offset = point2_sub(xz_of(place.at), from);
        bool is_ahead = dot(offset, approach->heading) >= 0 || dot(offset, course) > 0;
        if (place.cell != NO_CELL && is_ahead) {
            try_place(&entry_search, place.at);
        }
    }
    if (approach->ends_at_wall && entry_search.best_squared == INT64_MAX) {
        for (size_t i = 0; i < 2 * near->count; i++) {
            struct link_way way = link_way_among(links, near, i);
            try_side(&entry_search, &way);
        }
    }
    *turn_off = entry_search.best;
    return entry_search.best_squared < INT64_MAX;
}
