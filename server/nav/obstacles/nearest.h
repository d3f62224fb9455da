// Finds the free place on the ground that is nearest to a point, among those that a caller accepts.
//
// It is straight above or below the point, at the foot of a perpendicular on a wall or an object's
// edge, or where two of those cross. Walls and pieces are gathered in a growing circle and taken
// nearest first. Only the parts of an edge that no other piece covers give candidates, so the
// inside of a heap of objects gives none.
#pragma once

#include "nav/obstacles/view.h"
#include "shared/base/heap.h"

struct nearest_request {
    struct point3 point;
    // Distances are taken in plan, not in 3D.
    bool any_height;
    // The greatest horizontal distance to search.
    int64_t range_mm;
    // Either may be NULL. `may_hold` quickly rules out cells, and `accepts` has the last word.
    bool (*may_hold)(void *user_data, uint32_t cell);
    bool (*accepts)(void *user_data, struct place place);
    void *user_data;
    // If not NULL, the place is known to lie on an edge of one of these pieces.
    const piece_list *pieces;
    // If not NULL, the place is known to lie in this rectangle.
    const struct bounds *within;
    // If not NULL, the places that lie behind these corners, as seen from the point, are tried too.
    const point2_array *shadow_corners;
};

struct nearest_candidate {
    struct place place;
    // A point farther along the boundary, which view_settle moves towards.
    struct point2 along;
};

// A part of an edge, its ends included.
struct edge_part {
    struct fraction from;
    struct fraction to;
};

// A zeroed struct is empty.
struct nearest {
    struct nearest_request request;
    // All that lies within this distance in plan has been put on the heap.
    int64_t reach_mm;
    // Each item of the heap is an index into `candidates` or `pieces`.
    ARRAY(struct nearest_candidate) candidates;
    piece_list pieces;
    min_heap heap;
    // Working space.
    wall_array walls;
    piece_list neighbours;
    ARRAY(struct edge_part) parts;
    place_array places;
    // The answer, if `best_squared` is not INT64_MAX.
    struct place best;
    int64_t best_squared;
    // The squared distance of the nearest free place that `accepts` refused, or INT64_MAX.
    int64_t refused_squared;
};

void nearest_finish(struct nearest *nearest);

// Returns false if there is no such place.
bool nearest_find(struct nearest *nearest, struct world_view *view,
                  const struct nearest_request *request, struct place *place);
