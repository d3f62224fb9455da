// The horizon of an approach to a corner is a set of districts, which holds every cell where a
// shortest path can end after that approach.
//
// Such a path has a hub that both its ends reach through the labels. It passes that hub with the
// solid on one side, so the way from its other end arrives there with the solid on the other side.
// The districts from which ways arrive are noted for each side of each hub. A horizon is then the
// union of those for the hubs that the approach can go on to, the corner itself included.
#pragma once

#include "nav/corners/labels.h"

// Each set has a bit for each district.
struct horizons {
    const struct graph *graph;
    const struct labels *labels;
    // For each node and side, the districts from which ways arrive there.
    uint32_t (*by_hub)[2];
    // For each entry, the districts of the approaches whose range ends with it. Once the horizons
    // are closed, it is the horizon of that range.
    uint32_t *by_entry;
};

void horizons_init(struct horizons *horizons, const struct graph *graph,
                   const struct labels *labels);
void horizons_finish(struct horizons *horizons);

// Notes that a path can make this approach from a district. Threads may do so for different nodes.
void horizons_add(struct horizons *horizons, struct approach approach, uint8_t district);

// Call this after all approaches have been added.
void horizons_close(struct horizons *horizons);

// `range` is the approach's own.
uint32_t horizons_find(const struct horizons *horizons, struct approach approach,
                       struct label_range range);
