#include "nav/zones/portals.h"

enum {
    // At level 0, a portal stands in for crossings up to this many of their own steps away.
    LEAF_REACH = 8,
    // At higher levels, a portal stands in for crossings whose round trip is within this percentage
    // of a child's side.
    BRANCH_REACH_PERCENT = 250,
};

// The index of the best undecided crossing, or the count if there is none.
static size_t best_undecided(const struct portal_choice *choice)
{
    const struct border_crossing *all = choice->crossings.items;
    size_t count = choice->crossings.count;
    size_t best = count;
    for (size_t i = 0; i < count; i++) {
        if (all[i].state == CROSSING_UNDECIDED &&
            (best == count || all[i].weight < all[best].weight ||
             (all[i].weight == all[best].weight && all[i].off_centre < all[best].off_centre))) {
            best = i;
        }
    }
    return best;
}

static void add_crossing(struct portal_choice *choice, const struct hierarchy *hierarchy,
                         struct portal_draft draft)
{
    struct cell beyond = cell_add(draft.cell, side_step(draft.side));
    int64_t weight = half_step(hierarchy, draft.cell) + half_step(hierarchy, beyond);
    ARRAY_PUSH(choice->crossings, (struct border_crossing){.draft = draft, .weight = weight});
}

static void draft_kept(struct portal_choice *choice)
{
    for (size_t i = 0; i < choice->crossings.count; i++) {
        if (choice->crossings.items[i].state == CROSSING_KEPT) {
            ARRAY_PUSH(choice->drafts, choice->crossings.items[i].draft);
        }
    }
    choice->crossings.count = 0;
}

static void cover_along(struct portal_choice *choice, size_t kept, int direction)
{
    int64_t walk = 0;
    for (size_t i = kept + (size_t)direction; i < choice->crossings.count; i += (size_t)direction) {
        struct border_crossing *crossing = &choice->crossings.items[i];
        walk += crossing->weight;
        if (crossing->state == CROSSING_UNDECIDED && walk <= LEAF_REACH * crossing->weight) {
            crossing->state = CROSSING_COVERED;
        }
    }
}

// The crossings are an unbroken row of cells that are open on both sides.
static void thin_opening(struct portal_choice *choice)
{
    size_t count = choice->crossings.count;
    for (size_t i = 0; i < count; i++) {
        choice->crossings.items[i].off_centre = abs(2 * (int32_t)i + 1 - (int32_t)count);
    }
    for (size_t kept = best_undecided(choice); kept < count; kept = best_undecided(choice)) {
        choice->crossings.items[kept].state = CROSSING_KEPT;
        cover_along(choice, kept, -1);
        cover_along(choice, kept, 1);
    }
    draft_kept(choice);
}

// The first of the 2^bits squares along a side of the zone at `place`.
static struct cell side_origin(struct cell place, int bits, enum compass side)
{
    int32_t last = (1 << bits) - 1;
    struct cell offset = {side == COMPASS_EAST ? last : 0, side == COMPASS_SOUTH ? last : 0};
    return cell_add(cell_refine(place, bits), offset);
}

static struct cell side_direction(enum compass side)
{
    return side == COMPASS_NORTH || side == COMPASS_SOUTH ? (struct cell){1, 0}
                                                          : (struct cell){0, 1};
}

static void choose_from_cells(struct portal_choice *choice, const struct hierarchy *hierarchy,
                              struct cell place, enum compass side)
{
    struct cell cell = side_origin(place, ZONE_SIDE_BITS, side);
    for (int i = 0; i < ZONE_SIDE; i++, cell = cell_add(cell, side_direction(side))) {
        if (cell_kind(hierarchy->map, cell) != 0 &&
            cell_kind(hierarchy->map, cell_add(cell, side_step(side))) != 0) {
            add_crossing(choice, hierarchy, (struct portal_draft){.cell = cell, .side = side});
        } else {
            thin_opening(choice);
        }
    }
    thin_opening(choice);
}

// The border between two zones of the level below.
struct border {
    const struct zone *near;
    const struct zone *far;
    enum compass side;
    int32_t length;
};

static void cover_through_zones(struct portal_choice *choice, struct border border, uint32_t kept)
{
    enum compass back = side_opposite(border.side);
    for (uint32_t rank = 0; rank < choice->crossings.count; rank++) {
        struct border_crossing *crossing = &choice->crossings.items[rank];
        if (crossing->state != CROSSING_UNDECIDED) {
            continue;
        }
        int64_t there = zone_weight(border.near, zone_portal_at(border.near, border.side, kept),
                                    crossing->draft.in_child);
        int64_t again = zone_weight(border.far, zone_portal_at(border.far, back, kept),
                                    zone_portal_at(border.far, back, rank));
        int64_t reach = crossing->weight * border.length * BRANCH_REACH_PERCENT / 100;
        if (there <= reach && again <= reach - there) {
            crossing->state = CROSSING_COVERED;
        }
    }
}

static void thin_border(struct portal_choice *choice, const struct hierarchy *hierarchy,
                        struct border border)
{
    uint32_t count = zone_side_count(border.near, border.side);
    for (uint32_t rank = 0; rank < count; rank++) {
        uint32_t number = zone_portal_at(border.near, border.side, rank);
        struct cell cell = portal_cell(border.near->portals[number]);
        add_crossing(choice, hierarchy,
                     (struct portal_draft){.cell = cell, .side = border.side, .in_child = number});
        int32_t along = (side_direction(border.side).column ? cell.column : cell.row);
        ARRAY_LAST(choice->crossings).off_centre =
            abs(2 * (along % border.length) + 1 - border.length);
    }
    for (size_t kept = best_undecided(choice); kept < count; kept = best_undecided(choice)) {
        choice->crossings.items[kept].state = CROSSING_KEPT;
        cover_through_zones(choice, border, (uint32_t)kept);
    }
    draft_kept(choice);
}

static bool level_has(const struct zone_level *level, struct cell place)
{
    return place.column >= 0 && place.row >= 0 && place.column < level->columns &&
           place.row < level->rows;
}

static void choose_from_children(struct portal_choice *choice, const struct hierarchy *hierarchy,
                                 const struct zone_level *below, struct cell place,
                                 enum compass side)
{
    struct cell child = side_origin(place, LEVEL_BITS, side);
    for (int i = 0; i < 1 << LEVEL_BITS; i++, child = cell_add(child, side_direction(side))) {
        struct cell beyond = cell_add(child, side_step(side));
        if (level_has(below, child) && level_has(below, beyond)) {
            struct border border = {level_zone(below, child), level_zone(below, beyond), side,
                                    1 << below->bits};
            thin_border(choice, hierarchy, border);
        }
    }
}

void portals_choose(struct portal_choice *choice, const struct hierarchy *hierarchy, int level,
                    struct cell place)
{
    choice->drafts.count = 0;
    for (enum compass side = 0; side < COMPASS_COUNT; side++) {
        if (level == 0) {
            choose_from_cells(choice, hierarchy, place, side);
        } else {
            choose_from_children(choice, hierarchy, &hierarchy->levels[level - 1], place, side);
        }
    }
}

void portal_choice_finish(struct portal_choice *choice)
{
    ARRAY_FREE(choice->drafts);
    ARRAY_FREE(choice->crossings);
}
