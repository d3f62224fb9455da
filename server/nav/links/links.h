// The authored graphs of the static objects, placed in the world for one radius.
#pragma once

#include "nav/objects/view.h"

enum {
    // A node this near in height to the ground is an entrance.
    ENTRANCE_HEIGHT_MM = 500,
    // A point this near in plan to a link stands on it.
    LINK_EPSILON_MM = 20,
};

struct link_node {
    struct point3 at;
    // On the ground for an entrance. Otherwise `at` again, in no cell.
    struct place place;
};

struct link {
    uint32_t from;
    uint32_t to;
    // As nav_link gives it. NAV_NO_LINK for the step to the ground from a node in its margin.
    uint32_t number;
    uint32_t object;
    int32_t bypass_width_mm;
    enum bypass bypass;
    bool one_way;
};

// Only the links that admit the radius, and their nodes. Nodes that coincide are one.
struct links {
    ARRAY(struct link_node) nodes;
    ARRAY(struct link) items;
};

void links_init(struct links *links, const struct world *world, int32_t radius_mm,
                struct terrain *terrain);
void links_finish(struct links *links);

static inline struct leg link_leg(const struct links *links, const struct link *link)
{
    return (struct leg){links->nodes.items[link->from].at, links->nodes.items[link->to].at,
                        FRACTION_ZERO, NO_CELL};
}

// The point of a link that is nearest in plan, or for an upright one in 3D.
struct point3 link_foot(const struct links *links, const struct link *link, struct point3 point);

// Is the point no farther from the link than its bypass width, on a side that it allows?
bool link_strip_holds(const struct links *links, const struct link *link, struct point3 point);

// Does the leg go the way that the link runs, or at least not against it?
bool link_runs_with(const struct links *links, const struct link *link, struct point3 from,
                    struct point3 to);

// Which links are open to one walker.
struct gates {
    // By number.
    const bool *passable;
    const uint32_t *closed;
    size_t closed_count;
};

bool gates_admit(const struct gates *gates, const struct link *link);

// May the walker take this leg along a link, if no object is on it? Someone who starts in the
// middle of a closed link may still walk off it.
bool gates_allow_leg(const struct gates *gates, const struct links *links, const struct link *link,
                     const struct nav_segment *leg, bool is_first);
