// A few zones copied into a small map of their own, so that a wave stays inside them and in cache.
#pragma once

#include "nav/zones/wave.h"

enum {
    // A window is this many zones wide and high.
    WINDOW_ZONES = 6
};

struct zone_window {
    const struct cell_map *source;
    const struct cost_table *prices;
    bool diagonals;
    struct cell_map map;
    // The source's cell that lies at the window's (0, 0).
    struct cell origin;
    // The zones that are open, by their places in the window.
    cell_array open;
    struct wave wave;
};

void window_init(struct zone_window *window, const struct cell_map *source,
                 const struct cost_table *prices, bool diagonals);
void window_finish(struct zone_window *window);

// Blocks the whole window, and moves it so that the source's zone at `place` is its first.
void window_move(struct zone_window *window, struct cell place);
void window_open(struct zone_window *window, struct cell place);

// These take and give cells of the source. No open cell costs less than `cheapest`.
void window_flood(struct zone_window *window, struct cell from, int32_t cheapest);
void window_seek(struct zone_window *window, struct cell from, struct cell to, int32_t cheapest);

// Replaces `cells` with the way from a labelled cell back to the source.
void window_backtrace(const struct zone_window *window, struct cell from, cell_array *cells);

static inline int64_t window_label(const struct zone_window *window, struct cell cell)
{
    return wave_label(&window->wave, cell_sub(cell, window->origin));
}
