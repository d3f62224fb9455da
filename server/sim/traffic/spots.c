#include "sim/traffic/spots.h"

bool spots_is_staying(const struct character *holder)
{
    return character_is_rooted(holder) ||
           (!ARRAY_LAST(holder->paths).interim &&
            holder->crowding.reserved_ms >= path_queue_end_ms(&holder->paths) &&
            (holder->intent != INTENT_STEER || holder->cut_off));
}

const struct character *spots_find_standing(struct traveller *traveller, struct point3 at,
                                            int32_t spare_mm,
                                            bool (*counts)(const struct character *holder))
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    const struct character *found = NULL;
    traveller_gather(traveller, bounds_around(xz_of(at), spare_mm), FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct reservation *stand = traveller->near.items[i];
        int64_t reach_mm =
            traveller->agent.radius_mm + stand->stride.radius_mm + clearance.gap_mm + spare_mm;
        if (distance_squared(xz_of(at), xz_of(stand->stride.from)) < reach_mm * reach_mm &&
            abs(at.y - stand->stride.from.y) < clearance.height_mm && counts(stand->holder) &&
            (!found || stand->holder->id < found->id)) {
            found = stand->holder;
        }
    }
    return found;
}

bool spots_is_taken(struct traveller *traveller, struct point3 at)
{
    return spots_find_standing(traveller, at, 0, spots_is_staying) != NULL;
}

bool spots_is_held(struct traveller *traveller, struct point3 at, struct asking asking)
{
    struct clearance clearance = traveller_clearance(traveller, GAP_PLANNED);
    clearance.is_strict = true;
    struct stride own = stride_standing(at, 0, FOREVER_US, traveller->agent.radius_mm);
    bool is_held = false;
    traveller_gather(traveller, bounds_around(xz_of(at), 0), FOREVER_US, FOREVER_US);
    for (size_t i = 0; i < traveller->near.count && !is_held; i++) {
        const struct reservation *stand = traveller->near.items[i];
        is_held = stride_contact_us(&own, &stand->stride, clearance) != FOREVER_US &&
                  !asking_allows(traveller, asking, stand);
    }
    return is_held;
}

bool spots_is_firm(const struct character *holder)
{
    return character_is_rooted(holder) || (spots_is_staying(holder) && holder->replicated.is_firm &&
                                           (holder->is_ghost || holder->intent == INTENT_STAND));
}
