// Makes one zone: chooses its portals, finds its parts, and measures its edges with waves.
#pragma once

#include "nav/zones/portal_search.h"
#include "nav/zones/portals.h"
#include "nav/zones/window.h"

struct zone_maker {
    const struct hierarchy *hierarchy;
    struct portal_choice choice;
    struct zone_window window;
    struct portal_search search;
    // A union-find forest over the children's parts, and the number that each tree is given.
    ARRAY(uint32_t) leaders;
    ARRAY(uint32_t) numbers;
};

void zone_maker_init(struct zone_maker *maker, const struct hierarchy *hierarchy);
void zone_maker_finish(struct zone_maker *maker);

// The level below must be up to date. This also tells the children's parts their parents.
struct zone *zone_make(struct zone_maker *maker, int level, struct cell place);

// Would the zone that is there now get other portals if it were made again?
bool zone_portals_are_stale(struct zone_maker *maker, int level, struct cell place);
