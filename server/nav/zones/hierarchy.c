#include "nav/zones/hierarchy.h"

enum {
    // What malloc adds to a block, on average.
    BLOCK_OVERHEAD_BYTES = 16,
    // Level 0's share of a bake. Each further level takes this share of what is left.
    LEVEL_SHARE_PERCENT = 60,
    // What it costs to choose a zone's portals, and what more for each wave and each expansion.
    TICKS_PER_ZONE = 96,
    TICKS_PER_WAVE = ZONE_SIDE * ZONE_SIDE / 2,
    TICKS_PER_EXPANSION = 2,
};

enum staleness {
    STALENESS_NONE,
    // A neighbour has changed, so the zone's portals may have moved.
    STALENESS_BORDER,
    STALENESS_INSIDE,
};

static void remake(struct hierarchy *hierarchy, struct zone_maker *maker, int level,
                   struct cell place)
{
    struct zone_level *zones = &hierarchy->levels[level];
    struct zone **slot = &zones->zones[level_index(zones, place)];
    free(*slot);
    *slot = zone_make(maker, level, place);
}

static void bake(struct hierarchy *hierarchy, struct bake_progress progress)
{
    struct zone_maker maker;
    zone_maker_init(&maker, hierarchy);
    int percent_done = 0;
    for (int level = 0; level < hierarchy->level_count; level++) {
        const struct zone_level *zones = &hierarchy->levels[level];
        int share = 100 - percent_done;
        share = level + 1 < hierarchy->level_count ? share * LEVEL_SHARE_PERCENT / 100 : share;
        for (struct cell place = {0, 0}; place.row < zones->rows; place.row++) {
            for (place.column = 0; place.column < zones->columns; place.column++) {
                remake(hierarchy, &maker, level, place);
            }
            if (progress.report) {
                int percent = percent_done + share * (place.row + 1) / zones->rows;
                progress.report(progress.user_data, "zones", percent);
            }
        }
        percent_done += share;
    }
    zone_maker_finish(&maker);
}

void hierarchy_init(struct hierarchy *hierarchy, const struct cell_map *map,
                    const struct cost_table *prices, bool diagonals, struct bake_progress progress)
{
    *hierarchy = (struct hierarchy){.map = map, .prices = prices, .diagonals = diagonals};
    struct cell_rect all = {{0, 0}, {map->columns, map->rows}};
    for (size_t count = 0; hierarchy->level_count < 2 || count > 1; hierarchy->level_count++) {
        int bits = ZONE_SIDE_BITS + LEVEL_BITS * hierarchy->level_count;
        struct cell size = cell_rect_coarsen(all, bits).end;
        count = (size_t)size.column * (size_t)size.row;
        hierarchy->levels[hierarchy->level_count] = (struct zone_level){
            bits, size.column, size.row, memory_alloc(count, sizeof(struct zone *)),
            .staleness = memory_alloc(count, 1)};
    }
    bake(hierarchy, progress);
}

void hierarchy_finish(struct hierarchy *hierarchy)
{
    for (int i = 0; i < hierarchy->level_count; i++) {
        struct zone_level *level = &hierarchy->levels[i];
        for (size_t j = 0; j < level_size(level); j++) {
            free(level->zones[j]);
        }
        free(level->zones);
        free(level->staleness);
        ARRAY_FREE(level->stale);
    }
    ARRAY_FREE(hierarchy->copies);
}

// Marks the zones of a level that hold a changed cell or child, and those beside them.
static void invalidate_level(struct hierarchy *hierarchy, int level, struct cell_rect changed)
{
    struct zone_level *zones = &hierarchy->levels[level];
    int bits = level == 0 ? ZONE_SIDE_BITS : LEVEL_BITS;
    struct cell_rect inside = cell_rect_coarsen(changed, bits);
    struct cell_rect near = cell_rect_coarsen(cell_rect_widen(changed), bits);
    near = cell_rect_clip(near, zones->columns, zones->rows);
    for (struct cell place = near.min; place.row < near.end.row; place.row++) {
        for (place.column = near.min.column; place.column < near.end.column; place.column++) {
            uint8_t *staleness = &zones->staleness[level_index(zones, place)];
            if (*staleness == STALENESS_NONE) {
                ARRAY_PUSH(zones->stale, (uint32_t)level_index(zones, place));
                *staleness = STALENESS_BORDER;
            }
            *staleness = cell_rect_has(inside, place) ? STALENESS_INSIDE : *staleness;
        }
    }
}

void hierarchy_invalidate(struct hierarchy *hierarchy, struct cell_rect changed)
{
    invalidate_level(hierarchy, 0, changed);
}

size_t hierarchy_stale_count(const struct hierarchy *hierarchy)
{
    size_t count = 0;
    for (int level = 0; level < hierarchy->level_count; level++) {
        count += hierarchy->levels[level].stale.count;
    }
    return count;
}

// Remaking a zone also renumbers the parents of its children's parts.
static void save_for_copy(struct hierarchy *copy, const struct hierarchy *source, int level,
                          struct cell place)
{
    hierarchy_copy_zone(copy, source, level, level_index(&source->levels[level], place));
    if (level == 0) {
        return;
    }
    const struct zone_level *below = &source->levels[level - 1];
    struct cell_rect children = level_children(below, place);
    for (struct cell child = children.min; child.row < children.end.row; child.row++) {
        for (child.column = children.min.column; child.column < children.end.column;
             child.column++) {
            hierarchy_copy_zone(copy, source, level - 1, level_index(below, child));
        }
    }
}

// Rebuilds one stale zone of a level, and returns the ticks that it took.
static int64_t refresh_zone(struct hierarchy *hierarchy, struct zone_maker *maker, int level)
{
    struct zone_level *zones = &hierarchy->levels[level];
    int32_t index = (int32_t)zones->stale.items[--zones->stale.count];
    struct cell place = {index % zones->columns, index / zones->columns};
    bool has_changed = zones->staleness[index] == STALENESS_INSIDE;
    zones->staleness[index] = STALENESS_NONE;
    if (!has_changed && !zone_portals_are_stale(maker, level, place)) {
        return TICKS_PER_ZONE;
    }
    for (size_t i = 0; i < hierarchy->copies.count; i++) {
        save_for_copy(hierarchy->copies.items[i], hierarchy, level, place);
    }
    maker->search.expansions = 0;
    remake(hierarchy, maker, level, place);
    if (level + 1 < hierarchy->level_count) {
        invalidate_level(hierarchy, level + 1,
                         cell_rect_include((struct cell_rect){place, place}, place));
    }
    bool has_waves = level == 0 && cell_map_plain(hierarchy->map, place) == 0;
    int64_t waves = has_waves ? level_zone(zones, place)->portal_count : 0;
    return TICKS_PER_ZONE + waves * TICKS_PER_WAVE + maker->search.expansions * TICKS_PER_EXPANSION;
}

// A zone is made from those of the level below, so the lowest stale level always goes first.
void hierarchy_refresh(struct hierarchy *hierarchy, struct zone_maker *maker, struct budget *budget)
{
    int level = 0;
    while (level < hierarchy->level_count) {
        if (hierarchy->levels[level].stale.count == 0) {
            level++;
        } else {
            budget_spend_overhead(budget, refresh_zone(hierarchy, maker, level));
            level = 0;
        }
    }
}

void hierarchy_refresh_now(struct hierarchy *hierarchy)
{
    if (hierarchy_stale_count(hierarchy) == 0) {
        return;
    }
    struct budget budget = BUDGET_UNLIMITED;
    struct zone_maker maker;
    zone_maker_init(&maker, hierarchy);
    hierarchy_refresh(hierarchy, &maker, &budget);
    zone_maker_finish(&maker);
}

void hierarchy_begin_copy(struct hierarchy *copy, struct hierarchy *source,
                          const struct cell_map *map, const struct cost_table *prices)
{
    *copy = (struct hierarchy){.map = map, .prices = prices, .diagonals = source->diagonals};
    for (; copy->level_count < source->level_count; copy->level_count++) {
        const struct zone_level *from = &source->levels[copy->level_count];
        struct zone_level *to = &copy->levels[copy->level_count];
        *to = (struct zone_level){from->bits, from->columns, from->rows,
                                  memory_alloc(level_size(from), sizeof(struct zone *)),
                                  .staleness = memory_copy(from->staleness, level_size(from), 1)};
        ARRAY_APPEND(to->stale, from->stale.items, from->stale.count);
    }
    ARRAY_PUSH(source->copies, copy);
}

void hierarchy_copy_zone(struct hierarchy *copy, const struct hierarchy *source, int level,
                         size_t index)
{
    struct zone **slot = &copy->levels[level].zones[index];
    if (!*slot) {
        const struct zone *zone = source->levels[level].zones[index];
        *slot = memory_copy(zone, 1, zone_bytes(zone));
    }
}

void hierarchy_end_copy(const struct hierarchy *copy, struct hierarchy *source)
{
    size_t index = 0;
    while (source->copies.items[index] != copy) {
        index++;
    }
    ARRAY_REMOVE(source->copies, index);
}

struct hierarchy_totals hierarchy_totals(const struct hierarchy *hierarchy)
{
    struct hierarchy_totals totals = {0};
    for (int i = 0; i < hierarchy->level_count; i++) {
        const struct zone_level *level = &hierarchy->levels[i];
        totals.zones += level_size(level);
        for (size_t j = 0; j < level_size(level); j++) {
            const struct zone *zone = level->zones[j];
            totals.portals += i == 0 ? zone->portal_count : 0;
            totals.islands += zone->island_count;
            totals.bytes += sizeof(struct zone *) + zone_bytes(zone) + BLOCK_OVERHEAD_BYTES;
        }
    }
    totals.portals /= 2;
    return totals;
}
