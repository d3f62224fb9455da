// A copy of a grid as it stood at one moment, for the jobs that a repaint would disturb.
//
// Taking it copies next to nothing. Whatever changes the grid afterwards first saves the rows and
// the zones that it is about to overwrite, and a job copies the rest under its own budget.
#pragma once

#include "nav/zones/zone_grid.h"

// Returns a snapshot with one reference. It has the one layer, and the grid must outlive it.
struct grid_snapshot *grid_snapshot_take(struct zone_grid *grid, struct zone_layer *layer);
struct grid_snapshot *grid_snapshot_retain(struct grid_snapshot *snapshot);
// Accepts NULL.
void grid_snapshot_release(struct grid_snapshot *snapshot);

// Copies what is left to copy, and returns the snapshot's own grid.
struct zone_grid *grid_snapshot_complete(struct grid_snapshot *snapshot, struct budget *budget);

// Call this before the cells of a rectangle change.
void grid_snapshot_save_cells(struct grid_snapshot *snapshot, struct cell_rect rect);
