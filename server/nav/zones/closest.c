// Descends through the zones, nearest first, and skips those that are too far or off the island.
#include "nav/zones/closest.h"

enum {
    CHILD_LIMIT = 1 << 2 * LEVEL_BITS
};

struct closest_search {
    const struct hierarchy *hierarchy;
    const struct lattice *lattice;
    const struct island *island;
    struct point2 point;
    // The squared distance that a point must beat.
    int64_t distance;
    struct point2 closest;
};

struct candidate {
    struct cell place;
    int64_t distance;
};

static int64_t gap(int64_t at, int64_t first, int64_t size)
{
    return max_i64(0, max_i64(first - at, at - (first + size)));
}

// The squared distance to the square of 2^bits nodes at `place`.
static int64_t distance_to(const struct closest_search *search, struct cell place, int bits)
{
    int64_t size = (int64_t)search->lattice->cell_mm << bits;
    struct point2 at = point2_sub(search->point, search->lattice->origin);
    int64_t across = gap(at.x, place.column * size, size);
    int64_t down = gap(at.z, place.row * size, size);
    return across * across + down * down;
}

static void closest_search_in_leaf(struct closest_search *search, struct cell place)
{
    struct leaf_set cells = search->island ? island_cells(search->hierarchy, *search->island, place)
                                           : leaf_open_cells(search->lattice->nodes, place);
    for (int i = 0; i < ZONE_SIDE * ZONE_SIDE; i++) {
        struct cell inside = {i % ZONE_SIDE, i / ZONE_SIDE};
        struct cell node = cell_add(cell_refine(place, ZONE_SIDE_BITS), inside);
        if (!leaf_has(&cells, node) || distance_to(search, node, 0) >= search->distance) {
            continue;
        }
        struct point2 nearest = lattice_nearest_at(search->lattice, node, search->point);
        if (distance_squared(search->point, nearest) < search->distance) {
            search->distance = distance_squared(search->point, nearest);
            search->closest = nearest;
        }
    }
}

static size_t sort_children(const struct closest_search *search, const struct zone_level *below,
                            struct cell place, struct candidate *sorted)
{
    struct cell_rect children = level_children(below, place);
    size_t count = 0;
    for (struct cell child = children.min; child.row < children.end.row; child.row++) {
        for (child.column = children.min.column; child.column < children.end.column;
             child.column++) {
            struct candidate candidate = {child, distance_to(search, child, below->bits)};
            size_t at = count++;
            for (; at > 0 && sorted[at - 1].distance > candidate.distance; at--) {
                sorted[at] = sorted[at - 1];
            }
            sorted[at] = candidate;
        }
    }
    return count;
}

static void closest_search_in_zone(struct closest_search *search, int level, struct cell place)
{
    const struct hierarchy *hierarchy = search->hierarchy;
    if (level_zone(&hierarchy->levels[level], place)->costliest == 0 ||
        (search->island && !island_meets_zone(hierarchy, *search->island, level, place))) {
        return;
    }
    if (level == 0) {
        closest_search_in_leaf(search, place);
        return;
    }
    struct candidate children[CHILD_LIMIT];
    size_t count = sort_children(search, &hierarchy->levels[level - 1], place, children);
    for (size_t i = 0; i < count && children[i].distance < search->distance; i++) {
        closest_search_in_zone(search, level - 1, children[i].place);
    }
}

bool closest_free_point(const struct hierarchy *hierarchy, const struct lattice *lattice,
                        const struct island *island, struct point2 point, int64_t range_mm,
                        struct point2 *closest)
{
    range_mm = min_i64(range_mm, INT32_MAX);
    struct closest_search search = {hierarchy, lattice, island, point, range_mm * range_mm + 1,
                                    point};
    closest_search_in_zone(&search, hierarchy->level_count - 1, (struct cell){0, 0});
    *closest = search.closest;
    return search.distance <= range_mm * range_mm;
}
