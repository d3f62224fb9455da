// Shortest paths by brute force: Dijkstra's algorithm over every corner of every margin, with each
// line of sight tested against everything. Its ways are all open (see barrier.h), so a planner must
// do at least as well.
#pragma once

#include "oracle/links.h"

// A point on a floor or on a link, or on neither. A goal on a link may lie in its strip.
struct place {
    struct point3 at;
    const struct storey *storey;
    const struct link *link;
};

typedef ARRAY(struct place) place_list;

struct oracle_node {
    struct vec at;
    // NULL for an authored node that is no open entrance.
    const struct storey *storey;
    // The authored node that this is, or SIZE_MAX.
    size_t authored;
    double distance_mm;
};

struct oracle {
    struct traffic traffic;
    storey_array storeys;
    // The caller may change which are passable.
    link_array links;
    ARRAY(struct oracle_node) nodes;
    // For each pair of nodes: 0 if not yet known, 1 if in sight, and -1 if not.
    int8_t *sight;
    struct place start;
};

// The oracle holds for as long as the obstacles stay as they are.
struct oracle oracle_create(const struct world *world, const obstacle_array *obstacles,
                            int32_t radius_mm);
void oracle_finish(struct oracle *oracle);

// The floor within reach of a height, or NULL.
const struct storey *oracle_storey(const struct oracle *oracle, int32_t y);

// Lists the places that a goal may stand for. A strip takes one that is near its height, unless a
// floor is as near. There are several only where strips overlap or the goal is at a limit.
place_list oracle_read_goal(const struct oracle *oracle, struct place goal);

// Sets the start for the two calls that follow.
void oracle_start(struct oracle *oracle, struct place start);
// The length in plan of the shortest way, or INFINITY.
double oracle_distance(const struct oracle *oracle, struct place goal);
// Looks for a reachable point that is less than `limit_mm` from `goal` in 3D.
bool oracle_find_nearer(const struct oracle *oracle, struct point3 goal, double limit_mm,
                        struct point3 *found);

static inline double distance_in_space(struct point3 a, struct point3 b)
{
    return hypot(vec_distance(vec_of(a), vec_of(b)), a.y - b.y);
}
