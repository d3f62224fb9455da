// Descends through the zones, nearest first, and skips those that are too far or off the island.
#include "nav/zones/closest.h"

enum {
    CHILD_LIMIT = 1 << 2 * LEVEL_BITS
};

struct hunt {
    const struct hierarchy *hierarchy;
    const struct lattice *lattice;
    const struct island *island;
    struct point2 point;
    // Squared. Only a nearer point is an improvement.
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
static int64_t distance_to(const struct hunt *hunt, struct cell place, int bits)
{
    int64_t size = (int64_t)hunt->lattice->cell_mm << bits;
    struct point2 at = point2_sub(hunt->point, hunt->lattice->origin);
    int64_t across = gap(at.x, place.column * size, size);
    int64_t down = gap(at.z, place.row * size, size);
    return across * across + down * down;
}

static void hunt_in_leaf(struct hunt *hunt, struct cell place)
{
    struct leaf_set cells = hunt->island ? island_cells(hunt->hierarchy, *hunt->island, place)
                                         : leaf_open_cells(hunt->lattice->nodes, place);
    for (int i = 0; i < ZONE_SIDE * ZONE_SIDE; i++) {
        struct cell inside = {i % ZONE_SIDE, i / ZONE_SIDE};
        struct cell node = cell_add(cell_refine(place, ZONE_SIDE_BITS), inside);
        if (!leaf_has(&cells, node) || distance_to(hunt, node, 0) >= hunt->distance) {
            continue;
        }
        struct point2 nearest = lattice_nearest_at(hunt->lattice, node, hunt->point);
        if (distance_squared(hunt->point, nearest) < hunt->distance) {
            hunt->distance = distance_squared(hunt->point, nearest);
            hunt->closest = nearest;
        }
    }
}

static size_t sort_children(const struct hunt *hunt, const struct zone_level *below,
                            struct cell place, struct candidate *sorted)
{
    struct cell_rect children = level_children(below, place);
    size_t count = 0;
    for (struct cell child = children.min; child.row < children.end.row; child.row++) {
        for (child.column = children.min.column; child.column < children.end.column;
             child.column++) {
            struct candidate candidate = {child, distance_to(hunt, child, below->bits)};
            size_t at = count++;
            for (; at > 0 && sorted[at - 1].distance > candidate.distance; at--) {
                sorted[at] = sorted[at - 1];
            }
            sorted[at] = candidate;
        }
    }
    return count;
}

static void hunt_in_zone(struct hunt *hunt, int level, struct cell place)
{
    const struct hierarchy *hierarchy = hunt->hierarchy;
    if (level_zone(&hierarchy->levels[level], place)->costliest == 0 ||
        (hunt->island && !island_meets_zone(hierarchy, *hunt->island, level, place))) {
        return;
    }
    if (level == 0) {
        hunt_in_leaf(hunt, place);
        return;
    }
    struct candidate children[CHILD_LIMIT];
    size_t count = sort_children(hunt, &hierarchy->levels[level - 1], place, children);
    for (size_t i = 0; i < count && children[i].distance < hunt->distance; i++) {
        hunt_in_zone(hunt, level - 1, children[i].place);
    }
}

bool closest_free_point(const struct hierarchy *hierarchy, const struct lattice *lattice,
                        const struct island *island, struct point2 point, int64_t range_mm,
                        struct point2 *closest)
{
    range_mm = min_i64(range_mm, INT32_MAX);
    struct hunt hunt = {hierarchy, lattice, island, point, range_mm * range_mm + 1, point};
    hunt_in_zone(&hunt, hierarchy->level_count - 1, (struct cell){0, 0});
    *closest = hunt.closest;
    return hunt.distance <= range_mm * range_mm;
}
