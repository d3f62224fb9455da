#include "sim/traffic/precedence.h"

enum {
    // Idle characters this near ahead may be about to get the same order, within the time.
    FRONT_MM = 5000,
    FRONT_MS = 300,
    // For this long, a character also waits for those ahead who wait like that, and does not turn
    // back to walk this much farther round them.
    FRONT_LIMIT_MS = 1000,
    LONG_WAY_ROUND_MM = 5000,
};

bool precedence_lets_front_go(struct traveller *traveller, const trajectory *route)
{
    const struct character *character = traveller->character;
    int64_t now_ms = traveller->sim->now_ms;
    int64_t waited_ms = now_ms - character->crowding.ordered_ms;
    if (character->intent != INTENT_GO || waited_ms >= FRONT_LIMIT_MS || route->count < 2 ||
        !character_is_at_rest(character, now_ms)) {
        return false;
    }
    struct timed_point from = route->items[0];
    struct timed_point to =
        trajectory_at(route, min_i64(route->items[1].time_us,
                                     from.time_us + traveller_scaled_us(traveller, FRONT_MM) + 1));
    struct stride stride =
        stride_of_leg(from, to, from.time_us, to.time_us, traveller->agent.radius_mm);
    struct point2 heading = point2_sub(xz_of(character->goal), xz_of(from.at));
    traveller_gather(traveller, bounds_of(xz_of(from.at), xz_of(to.at)), FOREVER_US, FOREVER_US);
    int idle = 0;
    for (size_t i = 0; i < traveller->near.count; i++) {
        const struct stride *stand = &traveller->near.items[i]->stride;
        const struct character *other = traveller->near.items[i]->holder;
        if (!character_is_at_rest(other, now_ms) ||
            stride_contact_us(&stride, stand, traveller_clearance(traveller, GAP_PLANNED)) ==
                FOREVER_US) {
            continue;
        }
        if (other->crowding.defers &&
            dot(point2_sub(xz_of(other->goal), xz_of(stand->from)), heading) > 0) {
            return true;
        }
        // Only the character's own host can be giving them the same order.
        idle += other->intent == INTENT_STAND && other->owner == character->owner;
    }
    return idle >= 2 && waited_ms < FRONT_MS;
}

bool precedence_goes_round_too_soon(const struct traveller *traveller, const trajectory *route,
                                    const struct finding *finding)
{
    const struct timed_point *points = finding->way.items;
    int64_t now_ms = traveller->sim->now_ms;
    if (now_ms - traveller->character->crowding.ordered_ms >= FRONT_LIMIT_MS ||
        !character_is_at_rest(traveller->character, now_ms) || route->count < 2) {
        return false;
    }
    struct point2 heading = point2_sub(xz_of(route->items[1].at), xz_of(points[0].at));
    int64_t extra_us = finding->left_us - (trajectory_end_us(route) - route->items[0].time_us);
    bool turns_back = false;
    for (size_t i = 1; i < finding->way.count; i++) {
        extra_us +=
            motion_leg_duration_us(points[i - 1].at, points[i].at, traveller->pace.speed_mm_s);
        turns_back =
            turns_back ||
            (i <= 2 && dot(point2_sub(xz_of(points[i].at), xz_of(points[0].at)), heading) < 0);
    }
    return turns_back && extra_us > traveller_scaled_us(traveller, LONG_WAY_ROUND_MM);
}

static bool follows(const struct character *character, uint32_t target)
{
    return character->intent == INTENT_FOLLOW && character->target == target;
}

bool precedence_outranks(const struct traveller *traveller, const struct stride *stride,
                         const struct reservation *other)
{
    const struct character *character = traveller->character;
    const struct character *holder = other->holder;
    // A target does not dodge the plans that its followers made for its old way.
    if (traveller->is_redirected && follows(holder, character->id) &&
        other->stride.start_us > traveller->sim->now_ms * US_PER_MS) {
        return true;
    }
    if (stride->end_us != FOREVER_US) {
        return false;
    }
    // A follower may stop where its target, or another follower of that, has yet to walk.
    if (character->intent == INTENT_FOLLOW) {
        return !reservation_is_stand(other) &&
               (holder->id == character->target || follows(holder, character->target));
    }
    // Of two that only pass through a place, the one who gets there first goes first.
    return traveller->passes_through && holder->via.leads_to_place &&
           (!reservation_is_stand(other) || other->stride.start_us > stride->start_us);
}
