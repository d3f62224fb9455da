// The tiles of ground round a client's own character: which it has, and which it must ask for.
#pragma once

#include "proto/tiles.h"

enum {
    // Each run of this many facets has its bounds kept, so that a cast can skip it.
    TILE_FACET_RUN = 16
};

struct cached_tile {
    struct ground_tile tile;
    ARRAY(struct bounds) facet_runs;
    // The contents have come. They may be out of date while `is_wanted` is set.
    bool is_known;
    bool is_wanted;
    // The local time from which the tile may be asked for again.
    int64_t retry_us;
};

// All zeros is an empty cache.
struct tile_cache {
    ARRAY(struct cached_tile) tiles;
    // This changes whenever any contents do.
    uint64_t revision;
};

// Wants the tiles within `reach_mm` of a point, and forgets those that are well beyond.
void tile_cache_move(struct tile_cache *cache, struct point2 centre, int64_t reach_mm);

// Names the nearest tile that should be asked for now, if there is one. A tile that is not sent is
// named again later.
bool tile_cache_take_order(struct tile_cache *cache, struct point2 centre, int64_t local_us,
                           struct message_tile *order);

// Fails if the contents are malformed.
bool tile_cache_receive(struct tile_cache *cache, const struct message_tile *message,
                        struct error *error);

// Wants the tiles that meet an area afresh, or of those only the ones that have links.
void tile_cache_refresh(struct tile_cache *cache, struct bounds area, bool only_with_links);

// Wants every tile afresh, as from a new connection.
void tile_cache_ask_anew(struct tile_cache *cache);

// Returns NULL unless the tile that holds the point is known.
const struct cached_tile *tile_cache_at(const struct tile_cache *cache, struct point2 point);

// How far the ground is known in every direction from a point, up to `limit_mm`.
int64_t tile_cache_known_mm(const struct tile_cache *cache, struct point2 point, int64_t limit_mm);

void tile_cache_finish(struct tile_cache *cache);
