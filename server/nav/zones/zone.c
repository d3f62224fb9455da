#include "nav/zones/zone.h"

uint16_t weight_pack(int64_t weight)
{
    int64_t one = 1 << WEIGHT_MANTISSA_BITS;
    weight = max_i64(weight, one);
    int exponent = 63 - __builtin_clzll((uint64_t)weight) - WEIGHT_MANTISSA_BITS;
    int64_t mantissa = ((2 * weight >> exponent) + 1) / 2;
    // A mantissa that rounds up to twice `one` carries into the exponent.
    return (uint16_t)(exponent * one + mantissa - one);
}

static size_t bytes_for(size_t portal_count, size_t part_count, size_t weight_count)
{
    return sizeof(struct zone) + portal_count * (sizeof(struct zone_portal) + sizeof(uint16_t)) +
           part_count * sizeof(struct part) + weight_count * sizeof(uint16_t);
}

size_t zone_bytes(const struct zone *zone)
{
    size_t weight_count = 0;
    for (size_t i = 0; i < zone->part_count; i++) {
        size_t count = zone_parts(zone)[i].portal_count;
        weight_count += count * count;
    }
    return bytes_for(zone->portal_count, zone->part_count, weight_count);
}

// Sets out the parts, with their portal counts back at 0 for the caller to count up again.
static struct zone *lay_out(const portal_drafts *drafts, uint32_t part_count)
{
    uint16_t *sizes = memory_alloc(part_count, sizeof *sizes);
    size_t weight_count = 0;
    for (size_t i = 0; i < drafts->count; i++) {
        weight_count += 2 * (size_t)sizes[drafts->items[i].group]++ + 1;
    }
    struct zone *zone = memory_alloc(1, bytes_for(drafts->count, part_count, weight_count));
    zone->portal_count = (uint16_t)drafts->count;
    zone->part_count = (uint16_t)part_count;
    struct part next = {0};
    for (size_t i = 0; i < part_count; i++) {
        zone_parts(zone)[i] = next;
        next.first_portal += sizes[i];
        next.first_weight += (uint32_t)sizes[i] * sizes[i];
    }
    free(sizes);
    return zone;
}

struct zone *zone_create(const portal_drafts *drafts, uint32_t part_count)
{
    struct zone *zone = lay_out(drafts, part_count);
    size_t next = 0;
    for (enum compass side = 0; side < COMPASS_COUNT; side++) {
        zone->side_start[side] = (uint16_t)next;
        for (; next < drafts->count && drafts->items[next].side == side; next++) {
            const struct portal_draft *draft = &drafts->items[next];
            struct part *part = &zone_parts(zone)[draft->group];
            uint16_t number = part->first_portal + part->portal_count++;
            zone_by_side(zone)[next] = number;
            zone->portals[number] = (struct zone_portal){
                .column = (uint16_t)draft->cell.column,
                .row = (uint16_t)draft->cell.row,
                .part = (uint16_t)draft->group,
                .rank = (uint16_t)(next - zone->side_start[side]),
                .side = side,
            };
        }
    }
    return zone;
}

// Along a side one coordinate is fixed and the other rises, so their sum orders the portals.
uint32_t zone_find_portal(const struct zone *zone, struct zone_portal portal)
{
    uint32_t low = 0;
    uint32_t high = zone_side_count(zone, portal.side) - 1;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        struct zone_portal found = zone->portals[zone_portal_at(zone, portal.side, middle)];
        if (found.column + found.row < portal.column + portal.row) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return zone_portal_at(zone, portal.side, low);
}

int64_t zone_weight(const struct zone *zone, uint32_t from, uint32_t to)
{
    uint16_t part = zone->portals[from].part;
    if (zone->portals[to].part != part) {
        return INT64_MAX;
    }
    return weight_unpack(zone_weights(zone, from)[to - zone_parts(zone)[part].first_portal]);
}
