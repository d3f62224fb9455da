// Every leg gains ground along the heading, so a walk never goes round in a circle. Nothing is
// remembered between legs, so the same heading gives the same way from any point of it.
#include "nav/query/link_steering.h"

#include "nav/query/cast.h"

enum {
    // Alignment is the cosine of the angle to the heading, scaled so that this value is 1.
    ALIGNED = 1 << 14,
    // From the ground a link is taken within 45 degrees, and from another link within 85.
    ALIGNED_TO_ENTER = ALIGNED * 7 / 10,
    ALIGNED_TO_GO_ON = ALIGNED / 12,
    // An agent turns onto an entrance that it passes within this distance plus its radius.
    ENTRANCE_REACH_MM = 500,
    // An object nearer than this blocks the link.
    LEAST_STEP_MM = 10,
};

struct link_follower {
    struct query_context *context;
    struct waypoint spot;
    struct point2 heading;
    int64_t length_mm;
};

static int64_t xz_length_mm(struct point3 a, struct point3 b)
{
    return fixed_sqrt(distance_squared(xz_of(a), xz_of(b)));
}

static int64_t alignment_of(const struct link_way *way, struct point2 heading)
{
    int64_t length_mm = xz_length_mm(way->from->at, way->to->at);
    if (length_mm <= LINK_EPSILON_MM) {
        return 0;
    }
    int64_t share = dot(point2_sub(xz_of(way->to->at), xz_of(way->from->at)), heading);
    return fixed_divide((int128)share * ALIGNED, length_mm * fixed_sqrt(dot(heading, heading)));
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
           (filter_admits(filter, way->link) &&
            link_points_meet(link_foot(links, way->link, at), at));
}

// The step across a margin is square to the rim, so it is the link beyond that must be aligned.
static int64_t alignment_beyond(const struct link_follower *steering, const struct link_way *step)
{
    const struct links *links = steering->context->level->links;
    int64_t best = 0;
    struct way_range leaving = links_leaving(links, step->to);
    for (const uint32_t *number = leaving.first; number < leaving.end; number++) {
        struct link_way way = link_way_of(links, *number);
        if (way.link != step->link && filter_admits_way(&steering->context->filter, &way)) {
            best = max_i64(best, alignment_of(&way, steering->heading));
        }
    }
    return best;
}

static struct point3 ride_along(const struct link_follower *steering, const struct link_way *way)
{
    struct point3 from = steering->spot.place.at;
    struct point3 to = way->to->at;
    int64_t length_mm = xz_length_mm(from, to);
    int64_t wanted_mm = max_i64(steering->length_mm, 2 * (int64_t)LINK_EPSILON_MM);
    if (length_mm > wanted_mm) {
        to = point3_between(from, to, wanted_mm, length_mm);
    }
    return cast_through_air(&steering->context->view, from, to).at;
}

static bool find_ride(const struct link_follower *steering, bool is_grounded,
                      struct nav_link_step *ride)
{
    const struct links *links = steering->context->level->links;
    int64_t least = is_grounded ? ALIGNED_TO_ENTER : ALIGNED_TO_GO_ON;
    int64_t best = least;
    index_array *near = &steering->context->point_links;
    links_near(links, waypoint_xz(&steering->spot), waypoint_xz(&steering->spot), 0, near);
    for (size_t i = 0; i < 2 * near->count; i++) {
        struct link_way way = link_way_among(links, near, i);
        if (!may_take(steering, &way)) {
            continue;
        }
        int64_t alignment = alignment_of(&way, steering->heading);
        if (is_grounded && way.link->number == NAV_NO_LINK && alignment > ALIGNED_TO_GO_ON) {
            alignment = alignment_beyond(steering, &way);
        }
        if (alignment <= best) {
            continue;
        }
        struct point3 to = ride_along(steering, &way);
        if (xz_length_mm(steering->spot.place.at, to) >= LEAST_STEP_MM) {
            best = alignment;
            *ride = (struct nav_link_step){NAV_LINK_STEP_ONWARD, to, way.link->number};
        }
    }
    return best > least;
}

struct nav_link_step link_steering_next(struct query_context *context, struct point3 from,
                                        struct point2 heading, int64_t length_mm)
{
    const struct links *links = context->level->links;
    struct link_follower steering = {context, .heading = heading, .length_mm = length_mm};
    struct nav_link_step ride = {NAV_LINK_STEP_NONE, from, NAV_NO_LINK};
    if (links->items.count == 0 || !cast_find_start(context, from, &steering.spot)) {
        return ride;
    }
    const struct link_node *entrance = entrance_at(context, steering.spot.place.at);
    bool is_on_ground = steering.spot.place.cell != NO_CELL;
    if (find_ride(&steering, is_on_ground || entrance, &ride) || is_on_ground) {
        return ride;
    }
    if (entrance && !view_cover(&context->view, entrance->place.at)) {
        return (struct nav_link_step){NAV_LINK_STEP_ONWARD, entrance->place.at, NAV_NO_LINK};
    }
    ride.kind = NAV_LINK_STEP_STUCK;
    return ride;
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
    struct nav_link_step ride;
    if (find_ride(&steering, true, &ride)) {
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
    if (alignment_of(way, entry_search->approach->heading) <= ALIGNED_TO_ENTER) {
        return;
    }
    struct point3 foot = link_foot(links, way->link, end);
    int64_t behind_mm = xz_length_mm(way->from->at, foot);
    int64_t back_mm = xz_length_mm(foot, end) / 2;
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
