#include "nav/zones/snapshot.h"

enum {
    // This is the measured speed of copying to memory that has never been touched.
    BYTES_PER_TICK = 48,
    TICKS_PER_ZONE = 3,
};

struct grid_snapshot {
    size_t references;
    // Both are NULL once the copy is complete.
    struct zone_grid *source;
    struct zone_layer *source_layer;
    struct zone_grid *copy;
    // For each row of the grid, whether it has been copied.
    bool *has_row;
};

static struct zone_layer *layer_of(const struct grid_snapshot *snapshot)
{
    return snapshot->copy->layers.items[0];
}

struct grid_snapshot *grid_snapshot_take(struct zone_grid *grid, struct zone_layer *layer)
{
    struct zone_grid *copy = memory_alloc(1, sizeof *copy);
    copy->origin = grid->origin;
    copy->cell_mm = grid->cell_mm;
    copy->diagonals = grid->diagonals;
    copy->prices = grid->prices;
    cell_map_begin_copy(&copy->cells, &grid->cells);

    struct zone_layer *layer_copy = memory_alloc(1, sizeof *layer_copy);
    ARRAY_PUSH(copy->layers, layer_copy);
    layer_copy->span = layer->span;
    if (layer->span > 1) {
        cell_map_begin_copy(&layer_copy->eroded, &layer->eroded);
    }
    hierarchy_begin_copy(&layer_copy->hierarchy, &layer->hierarchy,
                         layer->span > 1 ? &layer_copy->eroded : &copy->cells, &copy->prices);

    struct grid_snapshot *snapshot = memory_alloc(1, sizeof *snapshot);
    bool *has_row = memory_alloc((size_t)grid->cells.rows, sizeof *has_row);
    *snapshot = (struct grid_snapshot){1, grid, layer, copy, has_row};
    ARRAY_PUSH(grid->snapshots, snapshot);
    return snapshot;
}

struct grid_snapshot *grid_snapshot_retain(struct grid_snapshot *snapshot)
{
    snapshot->references++;
    return snapshot;
}

static void leave_source(struct grid_snapshot *snapshot)
{
    if (!snapshot->source) {
        return;
    }
    size_t index = 0;
    while (snapshot->source->snapshots.items[index] != snapshot) {
        index++;
    }
    ARRAY_REMOVE(snapshot->source->snapshots, index);
    hierarchy_end_copy(&layer_of(snapshot)->hierarchy, &snapshot->source_layer->hierarchy);
    snapshot->source = NULL;
    snapshot->source_layer = NULL;
}

void grid_snapshot_release(struct grid_snapshot *snapshot)
{
    if (!snapshot || --snapshot->references > 0) {
        return;
    }
    leave_source(snapshot);
    zone_grid_destroy(snapshot->copy);
    free(snapshot->has_row);
    free(snapshot);
}

// Returns how many bytes that took.
static int64_t save_row(struct grid_snapshot *snapshot, int32_t row)
{
    if (snapshot->has_row[row]) {
        return 0;
    }
    snapshot->has_row[row] = true;
    const struct cell_map *cells = &snapshot->source->cells;
    size_t first = cell_index(cells, (struct cell){0, row});
    memcpy(snapshot->copy->cells.kinds + first, cells->kinds + first, (size_t)cells->columns);
    if (snapshot->source_layer->span == 1) {
        return cells->columns;
    }
    memcpy(layer_of(snapshot)->eroded.kinds + first, snapshot->source_layer->eroded.kinds + first,
           (size_t)cells->columns);
    return 2 * (int64_t)cells->columns;
}

void grid_snapshot_save_cells(struct grid_snapshot *snapshot, struct cell_rect rect)
{
    int32_t first_node_row = (int32_t)max_i64(0, rect.min.row - snapshot->source_layer->span + 1);
    for (int32_t row = first_node_row; row < rect.end.row; row++) {
        save_row(snapshot, row);
    }
}

// Another job may complete the same snapshot while this one is paused.
struct zone_grid *grid_snapshot_complete(struct grid_snapshot *snapshot, struct budget *budget)
{
    for (int32_t row = 0; snapshot->source && row < snapshot->copy->cells.rows; row++) {
        budget_spend_overhead(budget, save_row(snapshot, row) / BYTES_PER_TICK);
    }
    struct hierarchy *copy = &layer_of(snapshot)->hierarchy;
    for (int level = 0; level < copy->level_count; level++) {
        for (size_t i = 0; snapshot->source && i < level_size(&copy->levels[level]); i++) {
            hierarchy_copy_zone(copy, &snapshot->source_layer->hierarchy, level, i);
            budget_spend_overhead(budget, TICKS_PER_ZONE);
        }
    }
    leave_source(snapshot);
    return snapshot->copy;
}
