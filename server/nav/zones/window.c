#include "nav/zones/window.h"

#include <string.h>

void window_init(struct zone_window *window, const struct cell_map *source,
                 const struct cost_table *prices, bool diagonals)
{
    *window = (struct zone_window){.source = source, .prices = prices, .diagonals = diagonals};
    cell_map_init(&window->map, WINDOW_ZONES * ZONE_SIDE, WINDOW_ZONES * ZONE_SIDE);
}

void window_finish(struct zone_window *window)
{
    cell_map_finish(&window->map);
    ARRAY_FREE(window->open);
    wave_finish(&window->wave);
}

void window_move(struct zone_window *window, struct cell place)
{
    size_t stride = (size_t)window->map.stride;
    for (size_t i = 0; i < window->open.count; i++) {
        struct cell first = cell_refine(window->open.items[i], ZONE_SIDE_BITS);
        uint8_t *kinds = window->map.kinds + cell_index(&window->map, first);
        for (size_t row = 0; row < ZONE_SIDE; row++) {
            memset(kinds + row * stride, 0, ZONE_SIDE);
        }
    }
    window->open.count = 0;
    window->origin = cell_refine(place, ZONE_SIDE_BITS);
}

void window_open(struct zone_window *window, struct cell place)
{
    struct cell first = cell_refine(place, ZONE_SIDE_BITS);
    struct cell inside = cell_sub(first, window->origin);
    const uint8_t *from = window->source->kinds + cell_index(window->source, first);
    uint8_t *to = window->map.kinds + cell_index(&window->map, inside);
    size_t from_stride = (size_t)window->source->stride;
    size_t to_stride = (size_t)window->map.stride;
    for (size_t row = 0; row < ZONE_SIDE; row++) {
        memcpy(to + row * to_stride, from + row * from_stride, ZONE_SIDE);
    }
    ARRAY_PUSH(window->open, cell_coarsen(inside, ZONE_SIDE_BITS));
}

static void run(struct zone_window *window, struct wave_request *request)
{
    request->map = &window->map;
    request->prices = window->prices;
    request->diagonals = window->diagonals;
    wave_start(&window->wave, request);
    wave_spread(&window->wave, INT64_MAX);
}

void window_flood(struct zone_window *window, struct cell from, int32_t cheapest)
{
    struct wave_request request = {.cheapest = cheapest, .source = cell_sub(from, window->origin)};
    run(window, &request);
}

void window_seek(struct zone_window *window, struct cell from, struct cell to, int32_t cheapest)
{
    struct wave_request request = {
        .cheapest = cheapest,
        .source = cell_sub(from, window->origin),
        .has_target = true,
        .target = cell_sub(to, window->origin),
        .guide = cheapest,
    };
    run(window, &request);
}

void window_backtrace(const struct zone_window *window, struct cell from, cell_array *cells)
{
    cells->count = 0;
    ARRAY_PUSH(*cells, cell_sub(from, window->origin));
    wave_backtrace(&window->wave, INT64_MAX, cells);
    for (size_t i = 0; i < cells->count; i++) {
        cells->items[i] = cell_add(cells->items[i], window->origin);
    }
}
