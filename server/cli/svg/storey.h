// Decides which ground a diagram shows where floors lie over each other.
#pragma once

#include "cli/svg/diagram.h"
#include "nav/survey/islands.h"

enum storey_place {
    STOREY_SHOWN,
    // The ground is on a lower storey, and is drawn faintly.
    STOREY_BELOW,
    STOREY_HIDDEN,
};

struct storey {
    struct island_survey survey;
    // This is the island on which characters start.
    uint32_t main_island;
    // If this is false, all the ground is shown.
    bool is_cut;
    bool fades_lower_ground;
    int32_t y;
    // For each cell, whether and how it is drawn.
    enum storey_place *places;
    // Some cell is not shown.
    bool hides_ground;
    // A height was asked for, and no ground lies near it.
    bool is_empty;
};

void storey_init(struct storey *storey, const struct diagram *diagram);
void storey_finish(struct storey *storey);

bool storey_shows_point(const struct storey *storey, struct point3 point);
bool storey_shows_facet(const struct storey *storey, const struct point3 corners[3]);
