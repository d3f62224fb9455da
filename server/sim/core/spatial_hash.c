#include "sim/core/spatial_hash.h"

#include <string.h>

void tile_set_clear(struct tile_set *set)
{
    for (size_t i = 0; i < set->tiles.count; i++) {
        set->members[set->tiles.items[i] / 64] = 0;
    }
    set->tiles.count = 0;
}

void tile_set_finish(struct tile_set *set)
{
    tile_set_clear(set);
    ARRAY_FREE(set->tiles);
}

// Counts from the lowest coordinate there is, so that no tile number is negative.
static uint32_t tile_of(int32_t coordinate)
{
    return (uint32_t)(((int64_t)coordinate - INT32_MIN) >> TILE_BITS);
}

bool tiles_are_equal(struct bounds a, struct bounds b)
{
    return tile_of(a.min.x) == tile_of(b.min.x) && tile_of(a.min.z) == tile_of(b.min.z) &&
           tile_of(a.max.x) == tile_of(b.max.x) && tile_of(a.max.z) == tile_of(b.max.z);
}

static uint32_t tiles_spanned(int32_t low, int32_t high)
{
    return (uint32_t)min_i64(tile_of(high) - tile_of(low) + 1, TILES_ACROSS);
}

static void add_tile(struct tile_set *set, uint32_t tile)
{
    uint64_t bit = (uint64_t)1 << (tile % 64);
    if (!(set->members[tile / 64] & bit)) {
        set->members[tile / 64] |= bit;
        ARRAY_PUSH(set->tiles, tile);
    }
}

void tile_set_shift(struct tile_set *shifted, const struct tile_set *set, uint64_t group)
{
    tile_set_clear(shifted);
    for (size_t i = 0; i < set->tiles.count; i++) {
        add_tile(shifted, (set->tiles.items[i] + group_shift(group)) % TILE_COUNT);
    }
}

void tile_set_add_bounds(struct tile_set *set, struct bounds bounds)
{
    uint32_t columns = tiles_spanned(bounds.min.x, bounds.max.x);
    uint32_t rows = tiles_spanned(bounds.min.z, bounds.max.z);
    for (uint32_t i = 0; i < rows; i++) {
        uint32_t row = (tile_of(bounds.min.z) + i) % TILES_ACROSS;
        for (uint32_t j = 0; j < columns; j++) {
            add_tile(set, row * TILES_ACROSS + (tile_of(bounds.min.x) + j) % TILES_ACROSS);
        }
    }
}

void tile_set_add_segment(struct tile_set *set, struct point2 from, struct point2 to,
                          int32_t margin_mm)
{
    int64_t piece_mm = max_i64(TILE_MM, margin_mm);
    int64_t pieces = fixed_sqrt(distance_squared(from, to)) / piece_mm + 1;
    struct point2 start = from;
    for (int64_t i = 1; i <= pieces && set->tiles.count < TILE_COUNT; i++) {
        struct point2 end = point2_between(from, to, i, pieces);
        // The ends of the pieces are rounded.
        tile_set_add_bounds(set, bounds_grown(bounds_of(start, end), margin_mm + 1));
        start = end;
    }
}

// The tile's last item takes the entry's place.
static void remove_entry(struct spatial_hash *index, struct tile_entry entry)
{
    index_array *items = &index->items_on_tile[entry.tile];
    index_array *entries = &index->entries_on_tile[entry.tile];
    uint32_t moved = items->items[--items->count];
    uint32_t moved_entry = entries->items[--entries->count];
    items->items[entry.place] = moved;
    entries->items[entry.place] = moved_entry;
    index->entries_of_item.items[moved].items[moved_entry].place = entry.place;
}

void spatial_hash_remove(struct spatial_hash *index, uint32_t item)
{
    if (item >= index->entries_of_item.count) {
        return;
    }
    tile_entries *entries = &index->entries_of_item.items[item];
    for (size_t i = 0; i < entries->count; i++) {
        remove_entry(index, entries->items[i]);
    }
    entries->count = 0;
}

void spatial_hash_put(struct spatial_hash *index, uint32_t item, const struct tile_set *set)
{
    spatial_hash_remove(index, item);
    while (index->entries_of_item.count <= item) {
        ARRAY_PUSH(index->entries_of_item, (tile_entries){0});
        ARRAY_PUSH(index->found, false);
    }
    for (uint32_t i = 0; i < set->tiles.count; i++) {
        uint32_t tile = set->tiles.items[i];
        struct tile_entry entry = {tile, (uint32_t)index->items_on_tile[tile].count};
        ARRAY_PUSH(index->entries_of_item.items[item], entry);
        ARRAY_PUSH(index->items_on_tile[tile], item);
        ARRAY_PUSH(index->entries_on_tile[tile], i);
    }
}

void spatial_hash_find(struct spatial_hash *index, const struct tile_set *set, index_array *items)
{
    items->count = 0;
    for (size_t i = 0; i < set->tiles.count; i++) {
        const index_array *here = &index->items_on_tile[set->tiles.items[i]];
        for (size_t j = 0; j < here->count; j++) {
            uint32_t item = here->items[j];
            if (!index->found.items[item]) {
                index->found.items[item] = true;
                ARRAY_PUSH(*items, item);
            }
        }
    }
    for (size_t i = 0; i < items->count; i++) {
        index->found.items[items->items[i]] = false;
    }
}

void spatial_hash_finish(struct spatial_hash *index)
{
    for (size_t i = 0; i < TILE_COUNT; i++) {
        ARRAY_FREE(index->items_on_tile[i]);
        ARRAY_FREE(index->entries_on_tile[i]);
    }
    for (size_t i = 0; i < index->entries_of_item.count; i++) {
        ARRAY_FREE(index->entries_of_item.items[i]);
    }
    ARRAY_FREE(index->entries_of_item);
    ARRAY_FREE(index->found);
}
