#include "client/src/prediction/tile_cache.h"

enum {
    RETRY_US = 2 * US_PER_S,
    // A tile is kept until it is this far out of reach.
    KEPT_MM = GROUND_TILE_MM,
};

// A tile that has not been asked for has this as its `retry_us`.
static const int64_t UNASKED_US = INT64_MIN;

static struct bounds bounds_of_tile(const struct cached_tile *cached)
{
    return ground_tile_bounds(cached->tile.column, cached->tile.row);
}

static struct cached_tile *find_tile(const struct tile_cache *cache, int32_t column, int32_t row)
{
    for (size_t i = 0; i < cache->tiles.count; i++) {
        struct cached_tile *cached = &cache->tiles.items[i];
        if (cached->tile.column == column && cached->tile.row == row) {
            return cached;
        }
    }
    return NULL;
}

static void empty_tile(struct cached_tile *cached)
{
    ground_tile_finish(&cached->tile);
    ARRAY_FREE(cached->facet_runs);
    cached->is_known = false;
}

// The columns and rows of the tiles that meet a square, as the corners of a rectangle.
static struct bounds indices_within(struct point2 centre, int64_t reach_mm)
{
    struct bounds area = bounds_overlap(bounds_within(centre, reach_mm),
                                        bounds_around((struct point2){0, 0}, COORDINATE_LIMIT_MM));
    return (struct bounds){{ground_tile_index(area.min.x), ground_tile_index(area.min.z)},
                           {ground_tile_index(area.max.x), ground_tile_index(area.max.z)}};
}

void tile_cache_move(struct tile_cache *cache, struct point2 centre, int64_t reach_mm)
{
    for (size_t i = cache->tiles.count; i-- > 0;) {
        struct cached_tile *cached = &cache->tiles.items[i];
        int64_t kept_mm = reach_mm + (cached->is_wanted && !cached->is_known ? 0 : KEPT_MM);
        if (bounds_distance_squared(bounds_of_tile(cached), centre) > kept_mm * kept_mm) {
            empty_tile(cached);
            ARRAY_REMOVE(cache->tiles, i);
        }
    }
    struct bounds indices = indices_within(centre, reach_mm);
    for (int32_t row = indices.min.z; row <= indices.max.z; row++) {
        for (int32_t column = indices.min.x; column <= indices.max.x; column++) {
            int64_t squared = bounds_distance_squared(ground_tile_bounds(column, row), centre);
            if (squared <= reach_mm * reach_mm && !find_tile(cache, column, row)) {
                ARRAY_PUSH(cache->tiles, (struct cached_tile){{.column = column, .row = row},
                                                              .is_wanted = true,
                                                              .retry_us = UNASKED_US});
            }
        }
    }
}

bool tile_cache_take_order(struct tile_cache *cache, struct point2 centre, int64_t local_us,
                           struct message_tile *order)
{
    struct cached_tile *nearest = NULL;
    int64_t nearest_squared = INT64_MAX;
    for (size_t i = 0; i < cache->tiles.count; i++) {
        struct cached_tile *cached = &cache->tiles.items[i];
        int64_t squared = bounds_distance_squared(bounds_of_tile(cached), centre);
        if (cached->is_wanted && cached->retry_us <= local_us && squared < nearest_squared) {
            nearest = cached;
            nearest_squared = squared;
        }
    }
    if (nearest) {
        nearest->retry_us = local_us + RETRY_US;
        order->column = nearest->tile.column;
        order->row = nearest->tile.row;
    }
    return nearest != NULL;
}

static void index_facets(struct cached_tile *cached)
{
    for (size_t i = 0; i < 3 * cached->tile.facets.count; i++) {
        if (i % ((size_t)3 * TILE_FACET_RUN) == 0) {
            ARRAY_PUSH(cached->facet_runs, BOUNDS_EMPTY);
        }
        struct point2 corner = xz_of(cached->tile.facets.items[i / 3].corners[i % 3]);
        ARRAY_LAST(cached->facet_runs) = bounds_include(ARRAY_LAST(cached->facet_runs), corner);
    }
}

// Messages come in order, so a tile is as new as any change that was announced before it.
bool tile_cache_receive(struct tile_cache *cache, const struct message_tile *message,
                        struct error *error)
{
    struct cached_tile *cached = find_tile(cache, message->column, message->row);
    if (!cached) {
        return true;
    }
    empty_tile(cached);
    cache->revision++;
    cached->is_wanted = false;
    if (message->contents.size == 0) {
        return true;
    }
    cached->is_known = tile_unpack(message->contents, &cached->tile, error);
    index_facets(cached);
    return cached->is_known;
}

void tile_cache_refresh(struct tile_cache *cache, struct bounds area, bool only_with_links)
{
    for (size_t i = 0; i < cache->tiles.count; i++) {
        struct cached_tile *cached = &cache->tiles.items[i];
        if (!cached->is_wanted && bounds_meet(area, bounds_of_tile(cached)) &&
            (!only_with_links || cached->tile.links.count > 0)) {
            cached->is_wanted = true;
            cached->retry_us = UNASKED_US;
        }
    }
}

void tile_cache_ask_anew(struct tile_cache *cache)
{
    for (size_t i = 0; i < cache->tiles.count; i++) {
        cache->tiles.items[i].is_wanted = true;
        cache->tiles.items[i].retry_us = UNASKED_US;
    }
}

const struct cached_tile *tile_cache_at(const struct tile_cache *cache, struct point2 point)
{
    const struct cached_tile *cached =
        find_tile(cache, ground_tile_index(point.x), ground_tile_index(point.z));
    return cached && cached->is_known ? cached : NULL;
}

int64_t tile_cache_known_mm(const struct tile_cache *cache, struct point2 point, int64_t limit_mm)
{
    int64_t known_squared = limit_mm * limit_mm;
    struct bounds indices = indices_within(point, limit_mm);
    for (int32_t row = indices.min.z; row <= indices.max.z; row++) {
        for (int32_t column = indices.min.x; column <= indices.max.x; column++) {
            struct bounds square = ground_tile_bounds(column, row);
            if (!tile_cache_at(cache, square.min)) {
                known_squared = min_i64(known_squared, bounds_distance_squared(square, point));
            }
        }
    }
    return fixed_sqrt(known_squared);
}

void tile_cache_finish(struct tile_cache *cache)
{
    for (size_t i = 0; i < cache->tiles.count; i++) {
        empty_tile(&cache->tiles.items[i]);
    }
    ARRAY_FREE(cache->tiles);
}
