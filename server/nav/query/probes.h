// What game code asks besides paths, as nav.h describes it.
#pragma once

#include "nav/query/query.h"

// The setting is open.
bool probe_nearest(struct setting *setting, struct point3 point, int32_t range_mm,
                   struct point3 *nearest);

struct random_request {
    const struct nav_walker *walker;
    const bool *passable;
    struct point3 from;
    int32_t range_mm;
    uint64_t seed;
};

// `path` is working space.
bool probe_random(struct query *query, const struct random_request *request, struct nav_path *path,
                  struct point3 *point);
