// Repainted cells: what a late joiner must be told, and who must plan again.
#pragma once

#include "sim/core/path.h"

struct sim;
struct sim_input;

struct paint {
    struct message_cells cells;
    // Paints are numbered from 1.
    uint64_t number;
};

// All zeros is an empty one.
struct paints {
    // Oldest first. One that a later one covers is dropped.
    ARRAY(struct paint) list;
    uint64_t last_number;
};

// Both take a `paint`, and return false if it was refused. The first only widens it to whole cells.
bool paints_check(const struct sim *sim, const struct sim_input *input,
                  struct message_cells *cells);
bool paints_apply(struct sim *sim, const struct sim_input *input);

// Only notes a repaint.
void paints_record(struct paints *paints, struct message_cells cells);

void paints_show(const struct sim *sim, uint32_t peer);

// Does a character of that radius meet, on this walk, cells that were painted after that number?
bool paints_meet_walk(const struct paints *paints, uint64_t after_number, const struct walk *walk,
                      int32_t radius_mm);
// The same for a rectangle.
bool paints_meet_bounds(const struct paints *paints, uint64_t after_number, struct bounds bounds);
