// A constrained Delaunay triangulation of a rectangle, in exact integers.
//
// Edges come in pairs: edge e and its twin, e ^ 1, run opposite ways, each with its triangle on
// its left. A pair keeps its numbers when it is flipped.
#pragma once

#include "shared/geometry/polygon.h"

enum {
    // The first vertices are the rectangle's corners, and the first edges its sides. The even ones
    // of those face inwards.
    DELAUNAY_FRAME_VERTICES = 4,
    DELAUNAY_FRAME_EDGES = 8,
};

struct delaunay_edge {
    uint32_t origin;
    // The next edge round its triangle.
    uint32_t next;
    // How many walls run along it, less those that run against it.
    int16_t walls;
    bool fixed;
};

struct delaunay {
    point2_array points;
    // For each vertex, an edge that starts there.
    index_array leaving;
    ARRAY(struct delaunay_edge) edges;
    // Edges that may have stopped being Delaunay.
    index_array suspects;
    // Edges that cross the wall being added.
    index_array crossing;
};

// Starts with a rectangle that has all of `bounds` strictly inside it.
void delaunay_init(struct delaunay *mesh, struct bounds bounds);
void delaunay_finish(struct delaunay *mesh);

// Adds a new point and returns its vertex. It is quickest near the last one. Add all the points
// before any wall.
uint32_t delaunay_add_point(struct delaunay *mesh, struct point2 point);

// Fixes edges all the way between two vertices. Returns false if that would cross another wall.
bool delaunay_add_wall(struct delaunay *mesh, uint32_t from, uint32_t to);
