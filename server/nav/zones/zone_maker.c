#include "nav/zones/zone_maker.h"

#include "nav/zones/leaf.h"

#define NO_NUMBER UINT32_MAX

enum {
    CHILDREN_ACROSS = 1 << LEVEL_BITS
};

void zone_maker_init(struct zone_maker *maker, const struct hierarchy *hierarchy)
{
    *maker = (struct zone_maker){.hierarchy = hierarchy};
    window_init(&maker->window, hierarchy->map, hierarchy->prices, hierarchy->diagonals);
    portal_search_init(&maker->search, hierarchy);
}

void zone_maker_finish(struct zone_maker *maker)
{
    portal_choice_finish(&maker->choice);
    window_finish(&maker->window);
    portal_search_finish(&maker->search);
    ARRAY_FREE(maker->leaders);
    ARRAY_FREE(maker->numbers);
}

// One past the last portal in the same part.
static uint32_t part_end(const struct zone *zone, uint32_t portal)
{
    struct part part = zone_parts(zone)[zone->portals[portal].part];
    return (uint32_t)part.first_portal + part.portal_count;
}

static void set_weight(struct zone *zone, uint32_t a, uint32_t b, int64_t weight)
{
    uint32_t first = zone_parts(zone)[zone->portals[a].part].first_portal;
    zone_weights(zone, a)[b - first] = weight_pack(weight);
    zone_weights(zone, b)[a - first] = weight_pack(weight);
}

static struct zone *divide_leaf(struct zone_maker *maker, struct cell place)
{
    portal_drafts *drafts = &maker->choice.drafts;
    struct leaf_set rest = leaf_open_cells(maker->hierarchy->map, place);
    struct leaf_set piece;
    uint32_t part_count = 0;
    uint32_t island_count = 0;
    while (leaf_take_piece(&rest, &piece)) {
        bool has_portal = false;
        for (size_t i = 0; i < drafts->count; i++) {
            if (leaf_has(&piece, drafts->items[i].cell)) {
                drafts->items[i].group = part_count;
                has_portal = true;
            }
        }
        part_count += has_portal;
        island_count += !has_portal;
    }
    struct zone *zone = zone_create(drafts, part_count);
    zone->island_count = island_count;
    return zone;
}

static void price_leaf(const struct hierarchy *hierarchy, struct zone *zone, struct cell place)
{
    const struct cell_map *map = hierarchy->map;
    const uint8_t *kinds = map->kinds + cell_index(map, cell_refine(place, ZONE_SIDE_BITS));
    zone->cheapest = COST_LIMIT;
    for (int row = 0; row < ZONE_SIDE; row++, kinds += map->stride) {
        for (int column = 0; column < ZONE_SIDE; column++) {
            int32_t price = hierarchy->prices->of[kinds[column]];
            zone->cheapest = (int32_t)min_i64(zone->cheapest, price != 0 ? price : COST_LIMIT);
            zone->costliest = (int32_t)max_i64(zone->costliest, price);
        }
    }
}

static struct zone *make_leaf(struct zone_maker *maker, struct cell place)
{
    const struct hierarchy *hierarchy = maker->hierarchy;
    struct zone *zone = divide_leaf(maker, place);
    price_leaf(hierarchy, zone, place);
    bool plain = cell_map_plain(hierarchy->map, place) != 0;
    window_move(&maker->window, place);
    window_open(&maker->window, place);
    for (uint32_t from = 0; from < zone->portal_count; from++) {
        struct cell source = portal_cell(zone->portals[from]);
        uint32_t end = part_end(zone, from);
        if (!plain && from + 1 < end) {
            window_flood(&maker->window, source, zone->cheapest);
        }
        for (uint32_t to = from + 1; to < end; to++) {
            struct cell target = portal_cell(zone->portals[to]);
            int64_t inside =
                plain ? zone->cheapest * cell_distance(source, target, hierarchy->diagonals)
                      : window_label(&maker->window, target);
            set_weight(zone, from, to,
                       half_step(hierarchy, source) + inside + half_step(hierarchy, target));
        }
    }
    return zone;
}

// A zone's children, whose parts are numbered one child after another.
struct child_zones {
    const struct zone_level *below;
    size_t count;
    struct cell children[CHILDREN_ACROSS * CHILDREN_ACROSS];
    uint32_t first_part[CHILDREN_ACROSS][CHILDREN_ACROSS];
};

static uint32_t family_part(const struct child_zones *child_zones, struct cell child, uint32_t part)
{
    return child_zones->first_part[child.row % CHILDREN_ACROSS][child.column % CHILDREN_ACROSS] +
           part;
}

static void gather_family(struct zone_maker *maker, struct child_zones *child_zones,
                          struct cell place)
{
    struct cell_rect children = level_children(child_zones->below, place);
    maker->leaders.count = 0;
    maker->numbers.count = 0;
    for (int32_t row = children.min.row; row < children.end.row; row++) {
        for (int32_t column = children.min.column; column < children.end.column; column++) {
            struct cell child = {column, row};
            uint32_t first = (uint32_t)maker->leaders.count;
            child_zones->children[child_zones->count++] = child;
            child_zones->first_part[row % CHILDREN_ACROSS][column % CHILDREN_ACROSS] = first;
            for (uint32_t i = 0; i < level_zone(child_zones->below, child)->part_count; i++) {
                ARRAY_PUSH(maker->leaders, first + i);
                ARRAY_PUSH(maker->numbers, NO_NUMBER);
            }
        }
    }
}

static uint32_t leader_of(struct zone_maker *maker, uint32_t part)
{
    uint32_t *leaders = maker->leaders.items;
    while (leaders[part] != part) {
        leaders[part] = leaders[leaders[part]];
        part = leaders[part];
    }
    return part;
}

static uint32_t leader_at(struct zone_maker *maker, const struct child_zones *child_zones,
                          struct cell child, uint32_t portal)
{
    uint32_t part = level_zone(child_zones->below, child)->portals[portal].part;
    return leader_of(maker, family_part(child_zones, child, part));
}

static void join_siblings(struct zone_maker *maker, const struct child_zones *child_zones,
                          struct cell child)
{
    const struct zone *zone = level_zone(child_zones->below, child);
    for (uint32_t i = 0; i < zone->portal_count; i++) {
        struct zone_portal portal = zone->portals[i];
        struct cell beyond = cell_add(child, side_step(portal.side));
        if (cell_equal(cell_coarsen(beyond, LEVEL_BITS), cell_coarsen(child, LEVEL_BITS))) {
            const struct zone *sibling = level_zone(child_zones->below, beyond);
            uint32_t twin = zone_portal_at(sibling, side_opposite(portal.side), portal.rank);
            uint32_t leader = leader_at(maker, child_zones, beyond, twin);
            maker->leaders.items[leader_at(maker, child_zones, child, i)] = leader;
        }
    }
}

static uint32_t number_tree(struct zone_maker *maker, uint32_t leader, uint32_t *count)
{
    if (maker->numbers.items[leader] == NO_NUMBER) {
        maker->numbers.items[leader] = (*count)++;
    }
    return maker->numbers.items[leader];
}

static struct zone *divide_branch(struct zone_maker *maker, const struct child_zones *child_zones)
{
    for (size_t i = 0; i < child_zones->count; i++) {
        join_siblings(maker, child_zones, child_zones->children[i]);
    }
    uint32_t count = 0;
    for (size_t i = 0; i < maker->choice.drafts.count; i++) {
        struct portal_draft *draft = &maker->choice.drafts.items[i];
        struct cell child = cell_coarsen(draft->cell, child_zones->below->bits);
        draft->group =
            number_tree(maker, leader_at(maker, child_zones, child, draft->in_child), &count);
    }
    struct zone *zone = zone_create(&maker->choice.drafts, count);
    zone->cheapest = COST_LIMIT;
    for (size_t i = 0; i < child_zones->count; i++) {
        struct zone *child = level_zone(child_zones->below, child_zones->children[i]);
        zone->cheapest = (int32_t)min_i64(zone->cheapest, child->cheapest);
        zone->costliest = (int32_t)max_i64(zone->costliest, child->costliest);
        for (uint32_t part = 0; part < child->part_count; part++) {
            uint32_t leader =
                leader_of(maker, family_part(child_zones, child_zones->children[i], part));
            zone_parts(child)[part].parent = number_tree(maker, leader, &count);
        }
    }
    zone->island_count = count - zone->part_count;
    return zone;
}

static struct zone *make_branch(struct zone_maker *maker, int level, struct cell place)
{
    struct child_zones child_zones = {.below = &maker->hierarchy->levels[level - 1]};
    gather_family(maker, &child_zones, place);
    struct zone *zone = divide_branch(maker, &child_zones);
    for (uint32_t from = 0; from < zone->portal_count; from++) {
        uint32_t end = part_end(zone, from);
        if (from + 1 == end) {
            continue;
        }
        portal_search_begin(&maker->search, level - 1, zone->cheapest);
        portal_search_allow(&maker->search, place, ALL_CHILDREN);
        portal_search_enter(&maker->search, zone->portals[from]);
        portal_search_run(&maker->search, INT64_MAX);
        for (uint32_t to = from + 1; to < end; to++) {
            set_weight(zone, from, to, portal_search_weight(&maker->search, zone->portals[to]));
        }
    }
    return zone;
}

struct zone *zone_make(struct zone_maker *maker, int level, struct cell place)
{
    portals_choose(&maker->choice, maker->hierarchy, level, place);
    return level == 0 ? make_leaf(maker, place) : make_branch(maker, level, place);
}

bool zone_portals_are_stale(struct zone_maker *maker, int level, struct cell place)
{
    const struct zone *zone = level_zone(&maker->hierarchy->levels[level], place);
    const portal_drafts *drafts = &maker->choice.drafts;
    portals_choose(&maker->choice, maker->hierarchy, level, place);
    if (drafts->count != zone->portal_count) {
        return true;
    }
    for (size_t i = 0; i < drafts->count; i++) {
        struct zone_portal portal = zone->portals[zone_by_side(zone)[i]];
        if (portal.side != drafts->items[i].side ||
            !cell_equal(portal_cell(portal), drafts->items[i].cell)) {
            return true;
        }
    }
    return false;
}
