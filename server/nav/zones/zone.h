// The zones of every level, and the graph of the passages between them.
//
// A zone of level 0 is a square of ZONE_SIDE cells. A zone of each higher level holds 4 x 4 zones
// of the level below, up to one root that covers the map. A portal is a place where one steps
// straight across a zone's border; the zone on the other side has its twin. A part is a piece of a
// zone that is connected inside it. A zone stores the weight of the cheapest way inside it between
// any two portals of a part, from border to border.
//
//      +----o------o----+      Three portals in one part, and two in another.
//      |        ########|
//      o      ###       o      Each level keeps only some of the portals below it, so zones have
//      |    ###         |      about as many at any level. That is what makes a repaint cheap:
//      +----#-----o-----+      the root costs little more to rebuild than a leaf.
#pragma once

#include "nav/zones/cells.h"
#include "shared/base/indices.h"

enum {
    LEVEL_BITS = 2,
    // Enough for the widest grid, and the same limit lets portals hold their cells in 16 bits.
    LEVEL_LIMIT = 7,
    ZONES_SIDE_LIMIT = ZONE_SIDE << (LEVEL_BITS * (LEVEL_LIMIT - 1)),
    WEIGHT_MANTISSA_BITS = 10,
};

enum compass {
    COMPASS_NORTH,
    COMPASS_WEST,
    COMPASS_SOUTH,
    COMPASS_EAST,
    COMPASS_COUNT,
};

struct zone_portal {
    // The cell inside the zone.
    uint16_t column;
    uint16_t row;
    uint16_t part;
    // Its place along its side, which its twin shares.
    uint16_t rank : 14;
    uint16_t side : 2;
};

// Only parts that have portals are stored.
struct part {
    uint16_t first_portal;
    uint16_t portal_count;
    // Where its square matrix begins among the zone's weights.
    uint32_t first_weight;
    // The part of the parent zone that holds this one. From the parent's `part_count` on, the
    // numbers stand for parts that have no portals.
    uint32_t parent;
};

// A zone is one allocation. This struct is followed by the portals (part by part), the parts, the
// index by side, and the weights.
struct zone {
    uint16_t portal_count;
    uint16_t part_count;
    uint16_t side_start[COMPASS_COUNT];
    // Parts with no portal at this level that are not inside one child.
    uint32_t island_count;
    // The lowest and the highest cost among the zone's open cells.
    int32_t cheapest;
    int32_t costliest;
    struct zone_portal portals[];
};

struct zone_level {
    // A zone's side is 2 to this power, in cells.
    int bits;
    int32_t columns;
    int32_t rows;
    struct zone **zones;
    // The staleness of each zone, and the indices of the stale ones.
    uint8_t *staleness;
    index_array stale;
};

struct hierarchy {
    const struct cell_map *map;
    const struct cost_table *prices;
    bool diagonals;
    int level_count;
    struct zone_level levels[LEVEL_LIMIT];
    // Copies that are not complete, and so must be given each zone before it changes.
    ARRAY(struct hierarchy *) copies;
};

static inline size_t level_size(const struct zone_level *level)
{
    return (size_t)level->columns * (size_t)level->rows;
}

static inline size_t level_index(const struct zone_level *level, struct cell place)
{
    return (size_t)place.row * (size_t)level->columns + (size_t)place.column;
}

static inline struct zone *level_zone(const struct zone_level *level, struct cell place)
{
    return level->zones[level_index(level, place)];
}

// The places in `below` of the children of the zone at `place` one level up.
static inline struct cell_rect level_children(const struct zone_level *below, struct cell place)
{
    struct cell next = cell_add(place, (struct cell){1, 1});
    struct cell_rect all = {cell_refine(place, LEVEL_BITS), cell_refine(next, LEVEL_BITS)};
    return cell_rect_clip(all, below->columns, below->rows);
}

static inline struct part *zone_parts(const struct zone *zone)
{
    return (struct part *)(zone->portals + zone->portal_count);
}

// The portals' numbers, side by side and in order along each.
static inline uint16_t *zone_by_side(const struct zone *zone)
{
    return (uint16_t *)(zone_parts(zone) + zone->part_count);
}

static inline uint32_t zone_side_count(const struct zone *zone, enum compass side)
{
    uint32_t end = side + 1 < COMPASS_COUNT ? zone->side_start[side + 1] : zone->portal_count;
    return end - zone->side_start[side];
}

static inline uint32_t zone_portal_at(const struct zone *zone, enum compass side, uint32_t rank)
{
    return zone_by_side(zone)[zone->side_start[side] + rank];
}

// The packed weights from a portal to each portal of its part, in order.
static inline uint16_t *zone_weights(const struct zone *zone, uint32_t portal)
{
    const struct part *part = &zone_parts(zone)[zone->portals[portal].part];
    size_t row = portal - part->first_portal;
    return zone_by_side(zone) + zone->portal_count + part->first_weight + row * part->portal_count;
}

static inline struct cell portal_cell(struct zone_portal portal)
{
    return (struct cell){portal.column, portal.row};
}

static inline enum compass side_opposite(enum compass side)
{
    return (enum compass)(side ^ COMPASS_SOUTH);
}

static inline struct cell side_step(enum compass side)
{
    static const struct cell steps[COMPASS_COUNT] = {{0, -1}, {-1, 0}, {0, 1}, {1, 0}};
    return steps[side];
}

// The cell of the portal's twin.
static inline struct cell portal_beyond(struct zone_portal portal)
{
    return cell_add(portal_cell(portal), side_step(portal.side));
}

// A weight is stored in 16 bits, as an exponent and a mantissa, to within 0.05%.
static inline int64_t weight_unpack(uint16_t packed)
{
    int64_t one = 1 << WEIGHT_MANTISSA_BITS;
    return (one | (packed & (one - 1))) << (packed >> WEIGHT_MANTISSA_BITS);
}

uint16_t weight_pack(int64_t weight);

// A portal while its zone is being made. `group` is the same for the portals of one part.
struct portal_draft {
    struct cell cell;
    enum compass side;
    uint32_t group;
    // Above level 0, this is the portal's number in the child zone.
    uint32_t in_child;
};

typedef ARRAY(struct portal_draft) portal_drafts;

// Makes a zone with no weights yet. The drafts come side by side and in order along each. Their
// groups are the numbers of their parts, from 0 up with none left out.
struct zone *zone_create(const portal_drafts *drafts, uint32_t part_count);
size_t zone_bytes(const struct zone *zone);

// The number that a portal of an enclosing zone has in this one, which holds its cell.
uint32_t zone_find_portal(const struct zone *zone, struct zone_portal portal);

// The weight of the way between two portals, or INT64_MAX if they are in different parts.
int64_t zone_weight(const struct zone *zone, uint32_t from, uint32_t to);

// The weight of the half step from a cell's centre to its edge.
static inline int64_t half_step(const struct hierarchy *hierarchy, struct cell cell)
{
    return (int64_t)STEP_STRAIGHT * hierarchy->prices->of[cell_kind(hierarchy->map, cell)];
}
