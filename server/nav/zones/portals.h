// Chooses where a zone's borders may be crossed.
//
// Of the crossings on a border, the cheapest and most central is kept, and it stands in for those
// that can walk to it on both sides at little cost; then the same for what is left. So no
// connection is ever lost, a road keeps a portal of its own, and open ground needs few. The choice
// looks at both sides alike, so that neighbours agree on it.
#pragma once

#include "nav/zones/zone.h"

struct border_crossing {
    struct portal_draft draft;
    // The weight of the half steps on both sides of the border.
    int64_t weight;
    // How far it lies from the middle of its opening or border, in half cells.
    int32_t off_centre;
    enum {
        CROSSING_UNDECIDED,
        CROSSING_KEPT,
        CROSSING_COVERED,
    } state;
};

// A zeroed struct is empty.
struct portal_choice {
    portal_drafts drafts;
    ARRAY(struct border_crossing) crossings;
};

// Replaces the drafts with a zone's portals, without their groups. Above level 0 this reads the
// zones of the level below on both sides of the border.
void portals_choose(struct portal_choice *choice, const struct hierarchy *hierarchy, int level,
                    struct cell place);

void portal_choice_finish(struct portal_choice *choice);
