// The levels on which prediction is tested and measured, each with a tour that leads along its
// walls, through its doors and up its stairs.
#pragma once

#include "shared/geometry/geometry.h"

enum level_kind {
    // Three rooms, whose walls are static objects on a flat floor.
    LEVEL_ROOMS,
    // The same rooms as a grid for the zone planner.
    LEVEL_GRID,
    // The same rooms as a mesh, with a flight of steps to a floor that lies over them.
    LEVEL_HOUSE,
    // Two banks and a terrace, joined by authored edges: a bridge, stairs, a ladder and a drop.
    LEVEL_EDGES,
};

enum {
    LEVEL_RADIUS_MM = 400,
    LEVEL_SPEED_MM_S = 4000,
};

struct tour {
    // The tour starts at its first point, which is the level's spawn, and goes round.
    const struct point3 *points;
    size_t count;
};

// Writes world.json and the files that it names into a folder. Returns false if it cannot.
bool level_write(enum level_kind kind, const char *folder);
void level_remove(const char *folder);

struct tour level_tour(enum level_kind kind);

// How far a character at a point in metres reaches into the level's walls, or 0. It is worked out
// from the boxes that the level was made of, and shares no code with the planner or the client.
double level_overlap_metres(enum level_kind kind, const double position[3]);
