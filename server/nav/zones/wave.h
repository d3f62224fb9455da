// Lee's wave: label the source 0, spread rising labels, and read the way back along falling ones.
//
// A step weighs its length times the mean cost of its two cells, which is what the straight line
// between their centres costs. A diagonal step needs both cells beside it open. With a guide the
// wave leans towards its target, and is then A*.
#pragma once

#include "nav/zones/cells.h"
#include "nav/zones/queue.h"

#define WAVE_UNREACHED INT64_MAX

struct wave_request {
    const struct cell_map *map;
    const struct cost_table *prices;
    bool diagonals;
    // No open cell of the map costs less.
    int32_t cheapest;
    struct cell source;
    // Without a target the wave runs until it dies out.
    bool has_target;
    struct cell target;
    // The cost at which the rest of the way is estimated, or 0 for a plain wave. The way found is
    // the cheapest as long as this does not exceed `cheapest`.
    int32_t guide;
    // If not NULL, each step of a guided wave must pass this test too.
    bool (*allows)(void *user_data, struct cell from, struct cell to);
    void *user_data;
};

// A zeroed struct is ready for wave_start. Reuse one, and waves stop allocating.
struct wave {
    struct wave_request request;
    // A cell's label is `label_base` minus its value here. Each wave raises `label_base` and
    // `stale_limit` so far that old values read as unreached, so nothing needs clearing.
    uint64_t *stored_labels;
    size_t capacity;
    uint64_t label_base;
    uint64_t stale_limit;
    struct bucket_queue front;
    int64_t cells_spread;
};

// Starts a wave. The source must be open, and what the request points to must outlast the wave's
// use.
void wave_start(struct wave *wave, const struct wave_request *request);

// Spreads from about `cell_budget` more cells. Returns true once the target's label is final or
// the wave has died out.
bool wave_spread(struct wave *wave, int64_t cell_budget);

// Gives up to `cell_count` labels back to the system, which is slow enough to need doing in parts.
// Returns true once none is left.
bool wave_release(struct wave *wave, size_t cell_count);

// Frees the wave's memory and leaves the struct zeroed.
void wave_finish(struct wave *wave);

static inline int64_t wave_label(const struct wave *wave, struct cell cell)
{
    uint64_t stored = wave->stored_labels[cell_index(wave->request.map, cell)];
    return stored > wave->stale_limit ? (int64_t)(wave->label_base - stored) : WAVE_UNREACHED;
}

// `cells` is the way back from a labelled cell so far, and begins as that cell alone. Appends up to
// `cell_budget` more, and returns true once the last is the source.
bool wave_backtrace(const struct wave *wave, int64_t cell_budget, cell_array *cells);
