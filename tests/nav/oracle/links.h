// The edges of authored graphs, as the oracle sees them.
#pragma once

#include "oracle/storey.h"

enum {
    // A node this near a floor in height is an entrance to it.
    ENTRANCE_MM = 500,
    // A point this near a link in plan may be taken to stand on it.
    LINK_SNAP_MM = 23,
};

struct link_end {
    struct point3 at;
    // Numbered across the world.
    size_t node;
    // The floor that it opens on, or NULL.
    const struct storey *storey;
};

struct link {
    // Indices into the world's objects and into that object's edges.
    size_t object;
    size_t index;
    struct world_edge edge;
    struct link_end ends[2];
    struct line line;
    // A planner may bring an entrance down to its floor, so heights are only good to this.
    double slack_mm;
};

typedef ARRAY(struct link) link_array;

// The dynamic objects as they stand, and who is walking.
struct traffic {
    const struct world *world;
    const obstacle_array *obstacles;
    int32_t radius_mm;
};

link_array links_create(const struct world *world, const storey_array *storeys);

// Shares run from 0 at the edge's `from` to 1 at its `to`.
double link_height(const struct link *link, double share);
struct point3 link_point(const struct link *link, double share);

// Is the point, in plan, on the link or as near beside it as `bypass` allows?
bool link_allows_point(const struct link *link, struct vec point);

// Is a dynamic object on one of the link's ends, or nearly so?
bool link_end_is_covered(const struct link_end *end, const struct traffic *traffic);

// The length of a sure way between two shares, or INFINITY if the oracle knows of none. It is the
// shortest unless it passes an object.
double link_travel(const struct link *link, const struct traffic *traffic, double from, double to);

// The length of the straight way from a share to a point in the strip, or INFINITY unless that way
// is sure to be allowed and clear.
double link_step_aside(const struct link *link, const struct traffic *traffic, double from,
                       struct vec to);

enum strip_claim {
    STRIP_NO,
    // The goal is too near a limit of the rule to tell.
    STRIP_PERHAPS,
    STRIP_YES,
};

// Does a goal lie beside the link where `bypass` allows, within `reach_mm` of its height, and in no
// other static object?
enum strip_claim link_claims_goal(const struct link *link, const struct traffic *traffic,
                                  struct point3 goal, double reach_mm);

// Says why a leg is not one that the link allows, or returns NULL.
const char *link_find_fault(const struct link *link, const struct traffic *traffic,
                            struct point3 from, struct point3 to);
