#include "nav/zones/explain.h"

static void add_zone(struct nav_explanation *explanation, const struct lattice *lattice, int level,
                     struct cell node)
{
    int bits = ZONE_SIDE_BITS + LEVEL_BITS * level;
    struct cell place = cell_coarsen(node, bits);
    struct cell_rect rect = {cell_refine(place, bits),
                             cell_refine(cell_add(place, (struct cell){1, 1}), bits)};
    rect = cell_rect_clip(rect, lattice->nodes->columns, lattice->nodes->rows);
    struct point2 half = {lattice->cell_mm / 2, lattice->cell_mm / 2};
    struct bounds bounds = {point2_sub(lattice_point(lattice, rect.min), half),
                            point2_sub(lattice_point(lattice, rect.end), half)};
    ARRAY_PUSH(explanation->zones, (struct nav_zone){bounds, level});
}

void explain_zones(struct nav_explanation *explanation, const struct grid_route *route,
                   const struct zone_router *router, int32_t y)
{
    const struct lattice *lattice = &route->lattice;
    for (int level = router->top_level; level >= 0; level--) {
        const exit_array *exits = &router->exits[level];
        for (size_t i = 0; i < exits->count; i++) {
            add_zone(explanation, lattice, level, portal_cell(exits->items[i].portal));
        }
        add_zone(explanation, lattice, level, router->goal.cell);
    }
    const exit_array *exits = &router->exits[router->top_level];
    ARRAY_PUSH(explanation->coarse, at_height(route->from, y));
    for (size_t i = 0; i < exits->count; i++) {
        struct zone_portal portal = exits->items[i].portal;
        struct point2 border = point2_between(lattice_point(lattice, portal_cell(portal)),
                                              lattice_point(lattice, portal_beyond(portal)), 1, 2);
        ARRAY_PUSH(explanation->coarse, at_height(border, y));
    }
    ARRAY_PUSH(explanation->coarse, at_height(route->to, y));
}

void explain_wave(struct nav_explanation *explanation, const struct grid_route *route, int32_t y)
{
    const struct cell_map *nodes = route->lattice.nodes;
    if ((int64_t)nodes->columns * nodes->rows > NAV_LABELLED_CELL_LIMIT) {
        return;
    }
    explanation->cell_mm = route->lattice.cell_mm;
    // Labels above the target's were not final when the wave stopped.
    int64_t last = wave_label(&route->wave, route->wave.request.target);
    for (struct cell node = {0, 0}; node.row < nodes->rows; node.row++) {
        for (node.column = 0; node.column < nodes->columns; node.column++) {
            int64_t label = wave_label(&route->wave, node);
            if (label <= last) {
                struct point3 at = at_height(lattice_point(&route->lattice, node), y);
                ARRAY_PUSH(explanation->wave,
                           (struct nav_label){at, fixed_divide(label, 2 * STEP_STRAIGHT)});
            }
        }
    }
}
