// Finds what lies near what. Items are indexed under the square tiles that they touch.
//
// The tiles wrap round after TILES_ACROSS, so the table has one size for any world and a huge item
// costs no more than the whole table. Places that are far apart may share a tile: an answer holds
// every item that is near, and perhaps others.
#pragma once

#include "shared/base/indices.h"
#include "shared/geometry/geometry.h"

enum {
    TILE_BITS = 14,
    TILE_MM = 1 << TILE_BITS,
    TILES_ACROSS = 128,
    TILE_COUNT = TILES_ACROSS * TILES_ACROSS,
};

// Do both touch just the same tiles?
bool tiles_are_equal(struct bounds a, struct bounds b);

// A set of tiles. All zeros is an empty one.
struct tile_set {
    index_array tiles;
    uint64_t members[TILE_COUNT / 64];
};

void tile_set_clear(struct tile_set *set);
void tile_set_finish(struct tile_set *set);
void tile_set_add_bounds(struct tile_set *set, struct bounds bounds);
// Adds all that lies within `margin_mm` of the segment.
void tile_set_add_segment(struct tile_set *set, struct point2 from, struct point2 to,
                          int32_t margin_mm);

// Moves every tile of the set by a distance that depends on the group, and is 0 for group 0. Items
// of different groups, such as layers, then seldom share tiles even where they share ground.
void tile_set_shift(struct tile_set *shifted, const struct tile_set *set, uint64_t group);

// That distance, of which a user takes as many low bits as it needs.
static inline uint32_t group_shift(uint64_t group)
{
    return (uint32_t)(group * UINT64_C(0x9E3779B97F4A7C15) >> 32);
}

// An item's entry on one tile.
struct tile_entry {
    uint32_t tile;
    // Where the item stands among that tile's.
    uint32_t place;
};

typedef ARRAY(struct tile_entry) tile_entries;

// Items are small, dense numbers. All zeros is an empty index.
struct spatial_hash {
    // In no useful order.
    index_array items_on_tile[TILE_COUNT];
    // For each of those, its index among the item's entries. So an item is removed with no scan.
    index_array entries_on_tile[TILE_COUNT];
    ARRAY(tile_entries) entries_of_item;
    ARRAY(bool) found;
};

void spatial_hash_put(struct spatial_hash *index, uint32_t item, const struct tile_set *set);
void spatial_hash_remove(struct spatial_hash *index, uint32_t item);
// Replaces `items` with those that touch the set, in no useful order.
void spatial_hash_find(struct spatial_hash *index, const struct tile_set *set, index_array *items);
void spatial_hash_finish(struct spatial_hash *index);
