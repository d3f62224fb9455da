// The authored graphs of the static objects, placed in the world for one radius.
#pragma once

#include "nav/filter.h"
#include "nav/obstacles/view.h"

enum {
    ENTRANCE_HEIGHT_MM = NAV_ENTRANCE_HEIGHT_MM,
    // A point this near in plan to a link stands on it.
    LINK_EPSILON_MM = 20,
};

struct link_node {
    struct point3 at;
    // For an entrance, this is its place on the ground. For any other node it is `at`, with
    // NO_CELL.
    struct place place;
};

struct baked_link {
    uint32_t from;
    uint32_t to;
    // The number that nav_link gives. It is NAV_NO_LINK for the added link from a node in a margin
    // to the ground.
    uint32_t number;
    uint32_t object;
    int32_t bypass_width_mm;
    enum bypass bypass;
    bool one_way;
    enum leg_kind kind;
    // What a metre of the link costs, in thousandths. An added link has 0.
    int32_t price;
    // The bit of the key that an agent needs, or 0 if the link has no lock.
    uint32_t key_bit;
    // The heading, at any length, that leads up an upright link. See ladders.h.
    struct point2 ascent;
};

// The links that are wide enough for the radius, and their nodes. Nodes that coincide are merged.
struct links {
    ARRAY(struct link_node) nodes;
    ARRAY(struct baked_link) items;
    // The numbers of the ways that leave node n are those from first_way[n] up to first_way[n + 1].
    index_array first_way;
    index_array ways;
    // A tree of the links' bounds. Each includes the link's strip, which is where its bypass allows
    // an agent.
    box_array tree;
    // A rectangle round all the nodes.
    struct bounds bounds;
};

void links_init(struct links *links, const struct world *world, int32_t radius_mm,
                struct terrain *terrain);
void links_finish(struct links *links);

static inline struct leg link_leg(const struct links *links, const struct baked_link *link)
{
    return (struct leg){links->nodes.items[link->from].at, links->nodes.items[link->to].at,
                        FRACTION_ZERO, NO_CELL};
}

// Nobody stops, waits or steps on or off in the middle of such a link.
static inline bool link_is_airborne(const struct baked_link *link)
{
    return leg_kind_is_airborne(link->kind);
}

// An upright link has no direction in plan.
static inline bool link_is_upright(const struct links *links, const struct baked_link *link)
{
    struct leg leg = link_leg(links, link);
    return distance_squared(xz_of(leg.from), xz_of(leg.to)) <=
           (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM;
}

// A link in one of its two directions.
struct link_way {
    const struct baked_link *link;
    uint32_t index;
    bool is_backwards;
    const struct link_node *from;
    const struct link_node *to;
};

static inline size_t link_way_count(const struct links *links)
{
    return 2 * links->items.count;
}

static inline struct link_way link_way_of(const struct links *links, size_t number)
{
    const struct baked_link *link = &links->items.items[number / 2];
    const struct link_node *ends[] = {&links->nodes.items[link->from],
                                      &links->nodes.items[link->to]};
    size_t first = number % 2;
    return (struct link_way){link, (uint32_t)(number / 2), first == 1, ends[first],
                             ends[1 - first]};
}

// Does the same as link_way_of, but numbers only the ways of the links in `among`.
static inline struct link_way link_way_among(const struct links *links, const index_array *among,
                                             size_t number)
{
    return link_way_of(links, 2 * (size_t)among->items[number / 2] + number % 2);
}

// The numbers of the ways that leave a node, in order.
struct way_range {
    const uint32_t *first;
    const uint32_t *end;
};

static inline struct way_range links_leaving(const struct links *links,
                                             const struct link_node *node)
{
    const uint32_t *first = links->first_way.items + (node - links->nodes.items);
    return (struct way_range){links->ways.items + first[0], links->ways.items + first[1]};
}

// Replaces `found` with the indices, in order, of at least the links that come within `reach_mm` of
// a segment in plan. A link's strip and the places of its entrances count as part of it.
void links_near(const struct links *links, struct point2 from, struct point2 to, int64_t reach_mm,
                index_array *found);

static inline bool link_points_meet(struct point3 a, struct point3 b)
{
    return distance3_squared(a, b) <= (int64_t)LINK_EPSILON_MM * LINK_EPSILON_MM;
}

static inline bool link_ends_at(const struct links *links, const struct baked_link *link,
                                struct point3 point)
{
    struct leg leg = link_leg(links, link);
    return link_points_meet(point, leg.from) || link_points_meet(point, leg.to);
}

// The point of a link that is nearest in plan, or for an upright one in 3D.
struct point3 link_foot(const struct links *links, const struct baked_link *link,
                        struct point3 point);

// Is the point too far from the link in plan to stand on its line?
bool link_is_off_line(const struct links *links, const struct baked_link *link,
                      struct point3 point);

// Does the point lie between the link's two ends, as measured along it in plan?
bool link_spans(const struct links *links, const struct baked_link *link, struct point3 point);

// Is the point no farther from the link than its bypass width, on a side that it allows?
bool link_strip_holds(const struct links *links, const struct baked_link *link,
                      struct point3 point);

// Does the leg go the way that the link runs, or at least not against it?
bool link_runs_with(const struct links *links, const struct baked_link *link, struct point3 from,
                    struct point3 to);

bool filter_admits(const struct query_filter *filter, const struct baked_link *link);

static inline bool filter_admits_way(const struct query_filter *filter, const struct link_way *way)
{
    return filter_admits(filter, way->link) && !(way->link->one_way && way->is_backwards);
}

// May the agent take this leg along a link, if no object is on it? Someone who starts in the middle
// of a closed link may still walk off it.
bool filter_allows_leg(const struct query_filter *filter, const struct links *links,
                       const struct baked_link *link, const struct nav_segment *leg, bool is_first);
