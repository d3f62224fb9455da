#include "nav/zones/portal_search.h"

#include "world/large_array.h"

#define NO_NODE UINT32_MAX

enum {
    // How many buckets a walk across a zone spans.
    BUCKETS_PER_ZONE = 16,
    ZONE_PREFETCH_BYTES = 512,
};

void portal_search_init(struct portal_search *search, const struct hierarchy *hierarchy)
{
    *search = (struct portal_search){
        .hierarchy = hierarchy,
        .visit_of = memory_alloc(level_size(&hierarchy->levels[0]), sizeof *search->visit_of),
        .child_masks = memory_alloc(level_size(&hierarchy->levels[1]), sizeof *search->child_masks),
    };
}

void portal_search_finish(struct portal_search *search)
{
    free(search->visit_of);
    free(search->child_masks);
    ARRAY_FREE(search->visits);
    ARRAY_FREE(search->labels);
    queue_finish(&search->open);
}

void portal_search_begin(struct portal_search *search, int level, int32_t cheapest)
{
    search->level = level;
    search->visits.count = 0;
    search->labels.count = 0;
    search->confined = false;
    search->number++;
    search->goal = NULL;
    search->guide = 0;
    search->best = PORTAL_UNREACHED;
    search->last = NO_NODE;
    int64_t crossing = (int64_t)cheapest * 2 * STEP_STRAIGHT
                       << search->hierarchy->levels[level].bits;
    queue_reset(&search->open, crossing / BUCKETS_PER_ZONE);
}

static struct child_mask *permit_of(const struct portal_search *search, struct cell parent_place)
{
    const struct zone_level *above = &search->hierarchy->levels[search->level + 1];
    return &search->child_masks[level_index(above, parent_place)];
}

void portal_search_allow(struct portal_search *search, struct cell parent_place, uint32_t children)
{
    struct child_mask *child_mask = permit_of(search, parent_place);
    children |= child_mask->number == search->number ? child_mask->children : 0;
    *child_mask = (struct child_mask){search->number, children};
    search->confined = true;
}

static uint32_t find_open_sides(const struct portal_search *search, const struct zone *zone,
                                struct cell place)
{
    uint32_t sides = (1 << COMPASS_COUNT) - 1;
    for (enum compass side = 0; search->confined && side < COMPASS_COUNT; side++) {
        if (zone_side_count(zone, side) > 0) {
            struct cell beyond = cell_add(place, side_step(side));
            const struct child_mask *child_mask =
                permit_of(search, cell_coarsen(beyond, LEVEL_BITS));
            bool allowed =
                child_mask->number == search->number && child_mask->children & child_bit(beyond);
            sides ^= (uint32_t)!allowed << side;
        }
    }
    return sides;
}

void portal_search_aim(struct portal_search *search, const struct portal_reach *goal,
                       struct cell cell, int32_t guide)
{
    search->goal = goal;
    search->goal_cell = cell;
    search->guide = guide;
}

static inline uint32_t find_visit(const struct portal_search *search, struct cell place)
{
    const struct zone_level *level = &search->hierarchy->levels[search->level];
    uint32_t visit = search->visit_of[level_index(level, place)];
    bool valid =
        visit < search->visits.count && cell_equal(search->visits.items[visit].place, place);
    return valid ? visit : NO_NODE;
}

static uint32_t add_visit(struct portal_search *search, struct cell place)
{
    const struct zone_level *level = &search->hierarchy->levels[search->level];
    const struct zone *zone = level_zone(level, place);
    // A zone is seldom in the cache, and most of it is about to be read.
    large_array_prefetch(zone, ZONE_PREFETCH_BYTES);
    uint32_t visit = (uint32_t)search->visits.count;
    size_t first = search->labels.count;
    search->visit_of[level_index(level, place)] = visit;
    ARRAY_PUSH(search->visits, (struct zone_visit){zone, place, (uint32_t)first,
                                                   find_open_sides(search, zone, place)});
    ARRAY_RESERVE(search->labels, first + zone->portal_count);
    search->labels.count += zone->portal_count;
    for (size_t i = 0; i < zone->portal_count; i++) {
        search->labels.items[first + i] = (struct portal_label){PORTAL_UNREACHED, NO_NODE, visit};
    }
    return visit;
}

static inline void push(struct portal_search *search, struct zone_visit visit, uint32_t exit,
                        int64_t weight)
{
    struct zone_portal portal = visit.zone->portals[exit];
    if (visit.open_sides >> portal.side & 1) {
        int64_t rest = search->guide * cell_distance(portal_cell(portal), search->goal_cell,
                                                     search->hierarchy->diagonals);
        struct queue_item item = {visit.first_label + exit, (uint32_t)weight};
        queue_push(&search->open, weight + rest, item);
    }
}

void portal_search_leave(struct portal_search *search, const struct portal_reach *start)
{
    uint32_t index = add_visit(search, start->place);
    struct zone_visit visit = search->visits.items[index];
    for (uint32_t i = 0; i < visit.zone->portal_count; i++) {
        int64_t weight = start->weights.items[i];
        if (weight < PORTAL_UNREACHED) {
            search->labels.items[visit.first_label + i].weight = weight;
            push(search, visit, i, weight);
        }
    }
}

// Enters a zone by a portal, and offers each portal by which it can be left.
static inline void cross_zone(struct portal_search *search, struct zone_visit visit, uint32_t entry,
                              int64_t weight, uint32_t before)
{
    const struct zone *zone = visit.zone;
    struct portal_label *labels = search->labels.items + visit.first_label;
    // Going straight back is no use, and nor is arriving here later from the inside.
    if (weight >= labels[entry].weight) {
        return;
    }
    labels[entry].weight = weight;
    labels[entry].before = before;
    if (search->goal && cell_equal(visit.place, search->goal->place) &&
        weight + search->goal->weights.items[entry] < search->best) {
        search->best = weight + search->goal->weights.items[entry];
        search->last = before;
    }
    struct part part = zone_parts(zone)[zone->portals[entry].part];
    const uint16_t *weights = zone_weights(zone, entry);
    for (uint32_t i = 0; i < part.portal_count; i++) {
        uint32_t exit = part.first_portal + i;
        int64_t total = weight + weight_unpack(weights[i]);
        if (total < labels[exit].weight) {
            labels[exit].weight = total;
            labels[exit].before = before;
            push(search, visit, exit, total);
        }
    }
}

static struct cell place_of(const struct portal_search *search, struct zone_portal portal)
{
    return cell_coarsen(portal_cell(portal), search->hierarchy->levels[search->level].bits);
}

void portal_search_enter(struct portal_search *search, struct zone_portal portal)
{
    uint32_t index = add_visit(search, place_of(search, portal));
    struct zone_visit visit = search->visits.items[index];
    cross_zone(search, visit, zone_find_portal(visit.zone, portal), 0, NO_NODE);
}

static inline struct zone_portal portal_of(const struct portal_search *search, uint32_t node)
{
    const struct zone_visit *visit = &search->visits.items[search->labels.items[node].visit];
    return visit->zone->portals[node - visit->first_label];
}

static inline void expand(struct portal_search *search, uint32_t node)
{
    struct portal_label label = search->labels.items[node];
    struct zone_portal exit = portal_of(search, node);
    struct cell place = cell_add(search->visits.items[label.visit].place, side_step(exit.side));
    uint32_t index = find_visit(search, place);
    if (index == NO_NODE) {
        index = add_visit(search, place);
    }
    struct zone_visit visit = search->visits.items[index];
    uint32_t entry = zone_portal_at(visit.zone, side_opposite(exit.side), exit.rank);
    cross_zone(search, visit, entry, label.weight, node);
    search->expansions++;
}

bool portal_search_run(struct portal_search *search, int64_t expansion_limit)
{
    int64_t already = search->expansions;
    struct queue_item item;
    while (queue_pop(&search->open, &item) && queue_floor(&search->open) < search->best) {
        if ((uint32_t)search->labels.items[item.node].weight == item.stamp) {
            expand(search, item.node);
        }
        if (search->expansions - already > expansion_limit) {
            return false;
        }
    }
    return true;
}

int64_t portal_search_weight(const struct portal_search *search, struct zone_portal portal)
{
    uint32_t index = find_visit(search, place_of(search, portal));
    if (index == NO_NODE) {
        return PORTAL_UNREACHED;
    }
    struct zone_visit visit = search->visits.items[index];
    return search->labels.items[visit.first_label + zone_find_portal(visit.zone, portal)].weight;
}

void portal_search_trace(const struct portal_search *search, exit_array *exits)
{
    size_t count = 0;
    for (uint32_t node = search->last; node != NO_NODE; node = search->labels.items[node].before) {
        count++;
    }
    ARRAY_RESERVE(*exits, count);
    exits->count = count;
    for (uint32_t node = search->last; node != NO_NODE; node = search->labels.items[node].before) {
        exits->items[--count] =
            (struct route_exit){portal_of(search, node), search->labels.items[node].weight};
    }
}
