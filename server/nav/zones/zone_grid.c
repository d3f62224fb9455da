#include "nav/zones/zone_grid.h"

#include "nav/zones/snapshot.h"

#include <assert.h>

enum {
    // A repaint rebuilds up to this many zones of level 0 itself, which takes a few milliseconds.
    PROMPT_ZONE_LIMIT = 25
};

struct zone_grid *zone_grid_create(const struct world_grid *source, bool diagonals)
{
    assert(source->columns <= ZONES_SIDE_LIMIT && source->rows <= ZONES_SIDE_LIMIT);
    struct zone_grid *grid = memory_alloc(1, sizeof *grid);
    grid->origin = source->origin;
    grid->cell_mm = source->cell_mm;
    grid->diagonals = diagonals;
    cell_map_load(&grid->cells, &grid->prices, source);
    return grid;
}

void zone_grid_forget_radii(struct zone_grid *grid)
{
    for (size_t i = 0; i < grid->layers.count; i++) {
        struct zone_layer *layer = grid->layers.items[i];
        hierarchy_finish(&layer->hierarchy);
        cell_map_finish(&layer->eroded);
        free(layer);
    }
    ARRAY_FREE(grid->layers);
}

void zone_grid_destroy(struct zone_grid *grid)
{
    if (!grid) {
        return;
    }
    zone_grid_forget_radii(grid);
    cell_map_finish(&grid->cells);
    ARRAY_FREE(grid->snapshots);
    free(grid);
}

struct zone_layer *zone_grid_layer(const struct zone_grid *grid, int32_t radius_mm)
{
    for (size_t i = 0; i < grid->layers.count; i++) {
        if (grid->layers.items[i]->span == lattice_span(grid->cell_mm, radius_mm)) {
            return grid->layers.items[i];
        }
    }
    return NULL;
}

void zone_grid_prepare(struct zone_grid *grid, int32_t radius_mm, struct bake_progress progress)
{
    if (zone_grid_layer(grid, radius_mm)) {
        return;
    }
    struct zone_layer *layer = memory_alloc(1, sizeof *layer);
    const struct cell_map *nodes = &grid->cells;
    layer->span = lattice_span(grid->cell_mm, radius_mm);
    if (layer->span > 1) {
        struct cell_rect all = {{0, 0}, {nodes->columns, nodes->rows}};
        cell_map_init(&layer->eroded, nodes->columns, nodes->rows);
        lattice_erode(&layer->eroded, &grid->cells, layer->span, all);
        nodes = &layer->eroded;
    }
    hierarchy_init(&layer->hierarchy, nodes, &grid->prices, grid->diagonals, progress);
    ARRAY_PUSH(grid->layers, layer);
}

struct lattice zone_grid_lattice(const struct zone_grid *grid, int32_t radius_mm)
{
    const struct zone_layer *layer = zone_grid_layer(grid, radius_mm);
    return (struct lattice){
        .cells = &grid->cells,
        .prices = &grid->prices,
        .nodes = layer->hierarchy.map,
        .grid_origin = grid->origin,
        .cell_mm = grid->cell_mm,
        .span = layer->span,
        .origin = point2_add(grid->origin, (struct point2){radius_mm, radius_mm}),
        .excess_mm = 2 * radius_mm % grid->cell_mm,
    };
}

bool zone_grid_paint(struct zone_grid *grid, struct cell_rect rect, int32_t cost,
                     struct error *error)
{
    for (size_t i = 0; i < grid->snapshots.count; i++) {
        grid_snapshot_save_cells(grid->snapshots.items[i], rect);
    }
    if (!cell_map_paint(&grid->cells, &grid->prices, rect, cost, error)) {
        return false;
    }
    for (size_t i = 0; i < grid->layers.count; i++) {
        struct zone_layer *layer = grid->layers.items[i];
        struct cell_rect changed =
            layer->span > 1 ? lattice_erode_painted(&layer->eroded, &grid->cells, layer->span, rect)
                            : rect;
        bool was_fresh = hierarchy_stale_count(&layer->hierarchy) == 0;
        hierarchy_invalidate(&layer->hierarchy, changed);
        if (was_fresh && hierarchy_stale_count(&layer->hierarchy) <= PROMPT_ZONE_LIMIT) {
            hierarchy_refresh_now(&layer->hierarchy);
        }
    }
    return true;
}

size_t zone_grid_bytes(const struct zone_grid *grid)
{
    size_t bytes = sizeof *grid + cell_map_bytes(&grid->cells);
    for (size_t i = 0; i < grid->layers.count; i++) {
        const struct zone_layer *layer = grid->layers.items[i];
        bytes += sizeof *layer + cell_map_bytes(&layer->eroded) +
                 hierarchy_totals(&layer->hierarchy).bytes;
    }
    return bytes;
}
