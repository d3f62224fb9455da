// Detour on a 3D level, baked as Recast's demo bakes it, with Wend's default height, climb,
// slope and radius.
#pragma once

#include "engine.h"

#ifdef __cplusplus
extern "C" {
#endif

struct peer;

// In metres.
struct peer_point {
    float at[3];
};

enum {
    PEER_AREA_CORNER_LIMIT = 6
};

// A convex area on every storey. Where two overlap, the later one counts.
struct peer_area {
    struct peer_point corners[PEER_AREA_CORNER_LIMIT];
    int corner_count;
    float cost;
};

struct peer_request {
    // Three corners make a triangle. They are not needed if `file` exists.
    const struct peer_point *corners;
    size_t corner_count;
    const struct peer_area *areas;
    size_t area_count;
    // The mesh is read from this file if it exists, and else built and written to it. May be NULL.
    const char *file;
};

struct peer *peer_create(const struct peer_request *request);
// Fills in the memory, the polygons and the time of the build.
struct engine_facts peer_describe(const struct peer *peer);
void peer_destroy(struct peer *peer);

// The same points in the same order on every run.
struct peer_point peer_random_point(struct peer *peer);

// Returns how many waypoints there are, or 0 if they do not reach the goal. They hold until the
// next query.
size_t peer_query(struct peer *peer, struct peer_point from, struct peer_point to,
                  const struct peer_point **waypoints);

#ifdef __cplusplus
}
#endif
