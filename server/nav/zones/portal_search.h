// A search over the portals of one level: a wave for the bake, and A* for a query.
//
// A node is a portal as the way out of its zone. Labels are made for a zone when the search first
// enters it, so the memory used follows the search and not the map.
#pragma once

#include "nav/zones/queue.h"
#include "nav/zones/zone.h"

#define ALL_CHILDREN UINT32_MAX
#define PORTAL_UNREACHED (INT64_MAX / 2)

// The weights between a cell and the portals of the zone that holds it, or PORTAL_UNREACHED.
struct portal_reach {
    struct cell place;
    ARRAY(int64_t) weights;
};

struct portal_label {
    int64_t weight;
    uint32_t before;
    uint32_t visit;
};

struct zone_visit {
    const struct zone *zone;
    struct cell place;
    uint32_t first_label;
    // A bit for each side by which the search may go on.
    uint32_t open_sides;
};

struct child_mask {
    // The number of the search for which this mask is valid.
    uint64_t number;
    uint32_t children;
};

struct portal_search {
    const struct hierarchy *hierarchy;
    int level;
    // For each zone, its index in `visits`, which counts only if that visit names the zone.
    uint32_t *visit_of;
    ARRAY(struct zone_visit) visits;
    ARRAY(struct portal_label) labels;
    // A confined search enters only the zones that are in their parent's child mask.
    bool confined;
    struct child_mask *child_masks;
    uint64_t number;
    struct bucket_queue open;
    // May be NULL.
    const struct portal_reach *goal;
    struct cell goal_cell;
    int32_t guide;
    // The cheapest way to the goal so far, and the last node on it.
    int64_t best;
    uint32_t last;
    int64_t expansions;
};

void portal_search_init(struct portal_search *search, const struct hierarchy *hierarchy);
void portal_search_finish(struct portal_search *search);

// Starts afresh, with no goal and free to go anywhere. `cheapest` only sizes the buckets.
void portal_search_begin(struct portal_search *search, int level, int32_t cheapest);

// Confines the search to the children so named. Call this before seeding.
void portal_search_allow(struct portal_search *search, struct cell parent_place, uint32_t children);

// A zone's bit in a set of its parent's children.
static inline uint32_t child_bit(struct cell place)
{
    int32_t mask = (1 << LEVEL_BITS) - 1;
    return 1U << ((place.row & mask) << LEVEL_BITS | (place.column & mask));
}

// Sets a goal. The rest of the way is estimated at the cost `guide`. Call this before seeding.
void portal_search_aim(struct portal_search *search, const struct portal_reach *goal,
                       struct cell cell, int32_t guide);

// Each of these seeds the search. The first starts from a cell, and the second from just outside a
// portal.
void portal_search_leave(struct portal_search *search, const struct portal_reach *start);
void portal_search_enter(struct portal_search *search, struct zone_portal portal);

// Returns false if the search was not over after that many expansions.
bool portal_search_run(struct portal_search *search, int64_t expansion_limit);

// The portal may be one of a higher level, here and in portal_search_enter.
int64_t portal_search_weight(const struct portal_search *search, struct zone_portal portal);

struct route_exit {
    struct zone_portal portal;
    // The weight of the whole route up to this exit.
    int64_t weight;
};

typedef ARRAY(struct route_exit) exit_array;

// Replaces `exits` with the portals by which the best way leaves each zone, in order.
void portal_search_trace(const struct portal_search *search, exit_array *exits);
