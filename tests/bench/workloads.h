// The work that is timed. Each workload prints its figures as members of a JSON object, each with
// a comma before it.
//
// Times are this thread's CPU time, less what reading that clock costs, so other programs on the
// machine matter little.
#pragma once

#include "level.h"

enum {
    // Enough for the ring round a goal.
    RING_BOXES = 24
};

struct workload {
    const struct level *level;
    struct engine *engine;
    int32_t passes;
    int32_t boxes;
    int32_t rounds;
    // In each round.
    int32_t moves;
    int32_t queries;
};

// Every trip, in whole passes so that none finds its own search in the processor's cache. Each
// keeps its best time.
void workload_static(const struct workload *work);

// Boxes start on random cells. In each round some of them turn and step on, and then random trips
// are asked for, once each.
void workload_boxes(const struct workload *work);

// The trips with no box in the way, and then with their goals inside a ring of boxes, or beyond a
// wall of boxes across the map.
void workload_cut_off(const struct workload *work);

// How many boxes a wall across the map takes.
int32_t workload_wall_boxes(const struct level *level);
