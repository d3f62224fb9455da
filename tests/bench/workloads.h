// The work that is timed. Each workload prints its figures as members of a JSON object, each with
// a comma before it.
#pragma once

#include "level.h"

enum {
    // Enough for the ring round a goal.
    RING_BOXES = 24,
    BOX_SIDE_MM = 2000,
    CLUTTER_SIDE_MM = 1500,
};

struct workload {
    const struct level *level;
    struct engine *engine;
    double radius_m;
    // The resident memory from before the engine was made.
    int64_t resident_bytes;
    int32_t passes;
    int32_t boxes;
    int32_t rounds;
    // In each round.
    int32_t moves;
    int32_t queries;
};

// Times each trip once, after the warm-up, and reads how much the process has grown.
void workload_static(const struct workload *work);

// Gives the length of each trip's path, and counts those that go into a wall.
void workload_paths(const struct workload *work);

// Boxes lie anywhere at any angle. Each trip is timed once, after the warm-up.
void workload_clutter(const struct workload *work);

// Counts the random trips that one thread answers in a second of wall time, and then two threads.
void workload_threads(const struct workload *work);

// Boxes start on random cells. In each round some of them turn and step on, and then random trips
// are asked for, once each.
void workload_boxes(const struct workload *work);

// The trips with no box in the way, and then with their goals inside a ring of boxes, or beyond a
// wall of boxes across the map. Each keeps its best time of the passes.
void workload_cut_off(const struct workload *work);

// How many boxes a wall across the map takes.
int32_t workload_wall_boxes(const struct level *level);
