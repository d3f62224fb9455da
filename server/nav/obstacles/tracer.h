// A tracer walks along the boundary of the free ground, keeping the solid on one side.
//
// Wherever the edge that it follows enters another piece or meets a wall, it turns onto that. So it
// walks the merged outline of everything that touches, without that outline ever being built, and
// nothing needs undoing when an object moves. Its position is an exact fraction of an edge.
#pragma once

#include "nav/obstacles/view.h"

// A straight part of the boundary that the tracer has just walked.
struct stretch {
    // The whole edge, in the direction of the walk.
    struct point2 from;
    struct point2 to;
    struct fraction start;
    struct fraction end;
    // The edge is an object's and not a wall.
    bool on_piece;
    // The object's edge runs on into a wall.
    bool hits_wall;
};

// A run of walls that the tracer has passed in one step.
struct skip {
    const struct wall_run *run;
    // The index in the trail of the turn after it.
    size_t next_turn;
};

// A part of the boundary that runs along objects, from one wall to the next.
struct object_arc {
    struct bounds bounds;
    // The walls that the arc leaves and reaches. The cell of each is NO_CELL if there is no such
    // wall.
    struct wall left;
    struct wall reached;
    // Where it leaves the one and reaches the other.
    struct point2 from;
    struct point2 to;
};

// A zeroed struct is empty.
struct tracer {
    enum side solid;
    // The edge ahead: a piece's, or a wall if `piece` is NULL.
    const struct obstacle_piece *piece;
    uint32_t edge;
    struct wall wall;
    // That edge in the direction of the walk, and how far along it the tracer is.
    struct leg leg;
    // True if the tracer has met something that it cannot follow.
    bool stuck;
    struct stretch stretch;
    // The tracer's start and each turn since, except the turns inside skipped runs.
    waypoint_array trail;
    ARRAY(struct skip) skips;
    int64_t length;
    // The arcs in order. Only the first has no `left`, and only the last may have no `reached`.
    ARRAY(struct object_arc) arcs;
};

// Starts where a leg enters a piece. `cell` holds that point.
void tracer_start(struct tracer *tracer, struct world_view *view, const struct leg *leg,
                  const struct passage *entry, uint32_t cell);

// Walks one stretch, perhaps of no length, and adds its end to the trail.
void tracer_step(struct tracer *tracer, struct world_view *view);

// Passes a whole run of walls instead, if one starts here that is near no object, nor near the
// other tracer, which it must not miss. Returns false if there is none.
bool tracer_skip(struct tracer *tracer, struct world_view *view, const struct tracer *other);

// Appends the trail with every turn in it.
void tracer_unfold(const struct tracer *tracer, struct terrain *terrain, waypoint_array *walk);

void tracer_finish(struct tracer *tracer);
