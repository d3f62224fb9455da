// The free place on the ground that is nearest to a point, among those that a caller accepts.
//
// It is straight above or below the point, at the foot of a perpendicular on a wall or an object's
// edge, or where two of those cross. Such candidates are tried nearest first, in a growing circle.
#pragma once

#include "nav/heap.h"
#include "nav/objects/view.h"

struct nearest_request {
    struct point3 point;
    // Distances are taken in plan, not in 3D.
    bool any_height;
    // In plan.
    int64_t range_mm;
    // Either may be NULL. `may_hold` quickly rules out cells, and `accepts` has the last word.
    bool (*may_hold)(void *context, uint32_t cell);
    bool (*accepts)(void *context, struct place place);
    void *context;
};

struct nearest_candidate {
    struct point3 at;
    // Along the boundary, for view_settle.
    struct point2 along;
};

// All zeros is an empty one.
struct nearest {
    struct nearest_request request;
    // The candidates so far lie within this distance.
    int64_t reach_mm;
    int64_t inner_squared;
    int64_t outer_squared;
    ARRAY(struct nearest_candidate) candidates;
    min_heap heap;
    wall_array walls;
    piece_list pieces;
    piece_list neighbours;
    place_array places;
    // The answer, if `best_squared` is not INT64_MAX.
    struct place best;
    int64_t best_squared;
};

void nearest_finish(struct nearest *nearest);

void nearest_begin(struct nearest *nearest, const struct nearest_request *request);
// Does a little of the work. Returns true once there is no more.
bool nearest_step(struct nearest *nearest, struct view *view);

// All at once. Returns false if there is no such place.
bool nearest_find(struct nearest *nearest, struct view *view, const struct nearest_request *request,
                  struct place *place);
