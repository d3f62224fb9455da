#include "nav/zones/hierarchy.h"

#include "nav/zones/zone_maker.h"

enum {
    // What malloc adds to a block, on average.
    BLOCK_OVERHEAD_BYTES = 16,
    // Level 0's share of a bake. Each further level takes this share of what is left.
    LEVEL_SHARE_PERCENT = 60,
};

static void remake(struct hierarchy *hierarchy, struct zone_maker *maker, int level,
                   struct cell place)
{
    struct level *zones = &hierarchy->levels[level];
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
        const struct level *zones = &hierarchy->levels[level];
        int share = 100 - percent_done;
        share = level + 1 < hierarchy->level_count ? share * LEVEL_SHARE_PERCENT / 100 : share;
        for (struct cell place = {0, 0}; place.row < zones->rows; place.row++) {
            for (place.column = 0; place.column < zones->columns; place.column++) {
                remake(hierarchy, &maker, level, place);
            }
            if (progress.report) {
                int percent = percent_done + share * (place.row + 1) / zones->rows;
                progress.report(progress.context, "zones", percent);
            }
        }
        percent_done += share;
    }
    zone_maker_finish(&maker);
}

void hierarchy_init(struct hierarchy *hierarchy, const struct cell_map *map,
                    const struct prices *prices, bool diagonals, struct bake_progress progress)
{
    *hierarchy = (struct hierarchy){.map = map, .prices = prices, .diagonals = diagonals};
    struct cell_rect all = {{0, 0}, {map->columns, map->rows}};
    for (size_t count = 0; hierarchy->level_count < 2 || count > 1; hierarchy->level_count++) {
        int bits = ZONE_SIDE_BITS + LEVEL_BITS * hierarchy->level_count;
        struct cell size = cell_rect_coarsen(all, bits).end;
        count = (size_t)size.column * (size_t)size.row;
        hierarchy->levels[hierarchy->level_count] =
            (struct level){bits, size.column, size.row, memory_alloc(count, sizeof(struct zone *))};
    }
    bake(hierarchy, progress);
}

void hierarchy_finish(struct hierarchy *hierarchy)
{
    for (int i = 0; i < hierarchy->level_count; i++) {
        struct level *level = &hierarchy->levels[i];
        for (size_t j = 0; j < level_size(level); j++) {
            free(level->zones[j]);
        }
        free(level->zones);
    }
}

// Remakes the zones that hold a changed cell or child. Their neighbours' portals depend on it too,
// so those are remade if their portals would move. Returns where the remade zones lie.
static struct cell_rect rebuild_level(struct hierarchy *hierarchy, struct zone_maker *maker,
                                      int level, struct cell_rect changed)
{
    const struct level *zones = &hierarchy->levels[level];
    int bits = level == 0 ? ZONE_SIDE_BITS : LEVEL_BITS;
    struct cell_rect inside = cell_rect_coarsen(changed, bits);
    struct cell_rect near = cell_rect_coarsen(cell_rect_widen(changed), bits);
    near = cell_rect_clip(near, zones->columns, zones->rows);
    struct cell_rect remade = inside;
    for (struct cell place = near.min; place.row < near.end.row; place.row++) {
        for (place.column = near.min.column; place.column < near.end.column; place.column++) {
            if (cell_rect_has(inside, place) || zone_portals_are_stale(maker, level, place)) {
                remake(hierarchy, maker, level, place);
                remade = cell_rect_include(remade, place);
            }
        }
    }
    return remade;
}

void hierarchy_rebuild(struct hierarchy *hierarchy, struct cell_rect changed)
{
    struct zone_maker maker;
    zone_maker_init(&maker, hierarchy);
    for (int level = 0; level < hierarchy->level_count; level++) {
        changed = rebuild_level(hierarchy, &maker, level, changed);
    }
    zone_maker_finish(&maker);
}

struct hierarchy_totals hierarchy_totals(const struct hierarchy *hierarchy)
{
    struct hierarchy_totals totals = {0};
    for (int i = 0; i < hierarchy->level_count; i++) {
        const struct level *level = &hierarchy->levels[i];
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
