// The repaints of a grid's cells that still show. A late joiner is sent them, and a finished search
// is checked against them.
#pragma once

#include "sim/core/path.h"

struct sim;

struct paint {
    struct message_cells cells;
    // Paints are numbered from 1.
    uint64_t number;
};

// All zeros is an empty one.
struct paints {
    // The oldest repaint comes first. A repaint that a later one covers is dropped.
    ARRAY(struct paint) list;
    uint64_t last_number;
};

// Adds a repaint to the list. It does not change the planner's grid.
void paints_record(struct paints *paints, struct message_cells cells);
// The same for a repaint that is known to cover none of the earlier ones.
void paints_append(struct paints *paints, struct message_cells cells);

void paints_describe(const struct sim *sim, uint32_t peer);

// Does a character of that radius meet, on this path, cells that were painted after that number?
bool paints_meet_path(const struct paints *paints, uint64_t after_number, const struct path *path,
                      int32_t radius_mm);
// The same for a rectangle.
bool paints_meet_bounds(const struct paints *paints, uint64_t after_number, struct bounds bounds);
