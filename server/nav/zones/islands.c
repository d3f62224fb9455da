#include "nav/zones/islands.h"

enum {
    PART_BITS_PER_SIDE = 5,
    LEVEL_SHIFT = 29,
};

static struct island island_of_part(const struct hierarchy *hierarchy, struct island part)
{
    const struct zone *zone = level_zone(&hierarchy->levels[part.level], part.place);
    while (part.number < zone->part_count) {
        part.number = zone_parts(zone)[part.number].parent;
        part.place = cell_coarsen(part.place, LEVEL_BITS);
        part.level++;
        zone = level_zone(&hierarchy->levels[part.level], part.place);
    }
    return part;
}

// A piece with no portal is numbered by its first cell.
static struct island island_of_piece(const struct hierarchy *hierarchy, struct cell place,
                                     const struct leaf_set *piece)
{
    const struct zone *zone = level_zone(&hierarchy->levels[0], place);
    for (uint32_t part = 0; part < zone->part_count; part++) {
        if (leaf_has(piece, portal_cell(zone->portals[zone_parts(zone)[part].first_portal]))) {
            return island_of_part(hierarchy, (struct island){0, place, part});
        }
    }
    struct cell first = {0};
    leaf_first(piece, &first);
    return (struct island){0, place, (uint32_t)(first.row * ZONE_SIDE + first.column)};
}

struct island island_of(const struct hierarchy *hierarchy, struct cell cell)
{
    struct cell place = cell_coarsen(cell, ZONE_SIDE_BITS);
    struct leaf_set open = leaf_open_cells(hierarchy->map, place);
    struct leaf_set piece = leaf_flood(&open, cell);
    return island_of_piece(hierarchy, place, &piece);
}

// A zone has fewer parts than 32 times its side, and its level takes the top three bits.
uint32_t island_number(const struct hierarchy *hierarchy, struct island island)
{
    const struct zone_level *level = &hierarchy->levels[island.level];
    uint32_t first = (uint32_t)level_index(level, island.place)
                     << (level->bits + PART_BITS_PER_SIDE);
    return (uint32_t)island.level << LEVEL_SHIFT | (first + island.number);
}

bool island_meets_zone(const struct hierarchy *hierarchy, struct island island, int level,
                       struct cell place)
{
    if (level >= island.level) {
        return cell_equal(cell_coarsen(island.place, LEVEL_BITS * (level - island.level)), place);
    }
    // An island that no zone of this level holds whole has a portal in each that it meets.
    const struct zone *zone = level_zone(&hierarchy->levels[level], place);
    for (uint32_t part = 0; part < zone->part_count; part++) {
        if (island_equal(island_of_part(hierarchy, (struct island){level, place, part}), island)) {
            return true;
        }
    }
    return false;
}

struct leaf_set island_cells(const struct hierarchy *hierarchy, struct island island,
                             struct cell place)
{
    struct leaf_set cells = {0};
    struct leaf_set rest = leaf_open_cells(hierarchy->map, place);
    struct leaf_set piece;
    while (leaf_take_piece(&rest, &piece)) {
        if (island_equal(island_of_piece(hierarchy, place, &piece), island)) {
            for (int row = 0; row < ZONE_SIDE; row++) {
                cells.rows[row] |= piece.rows[row];
            }
        }
    }
    return cells;
}
