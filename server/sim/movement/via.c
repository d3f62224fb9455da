#include "sim/movement/via.h"

enum {
    LEAD_MS = 1000,
    // A character that gets nowhere in a whole lap waits this long at each place.
    IDLE_PAUSE_MS = 1000,
    // A leg that is over sooner than this gets nowhere, and the next is not sent before then.
    SHORTEST_LEG_MS = 50,
    // This is the pause after a place that the character stands on already.
    PASSING_MS = 2,
};

void via_begin(struct character *character, const struct message_command *move, struct point3 from)
{
    struct via *via = &character->via;
    via_end(character);
    character->goal = move->to;
    if (move->via.count > 0) {
        ARRAY_APPEND(via->places, move->via.items, move->via.count);
        ARRAY_PUSH(via->places, move->to);
    } else if (move->loop) {
        ARRAY_PUSH(via->places, move->to);
        ARRAY_PUSH(via->places, from);
    }
    via->loops = move->loop;
}

void via_end(struct character *character)
{
    ARRAY_FREE(character->via.places);
    character->via = (struct via){0};
}

static uint32_t place_at(const struct via *via, int64_t time_ms)
{
    uint32_t count = (uint32_t)via->places.count;
    return time_ms < via->passed_ms ? (via->next + count - 1) % count : via->next;
}

static bool is_under_way(const struct character *character)
{
    return character->intent == INTENT_GO && character->via.places.count > 0;
}

void via_aim(struct character *character, int64_t start_ms)
{
    if (is_under_way(character)) {
        character->goal = character->via.places.items[place_at(&character->via, start_ms)];
    }
}

bool via_goes_on(const struct character *character, int64_t start_ms)
{
    const struct via *via = &character->via;
    return is_under_way(character) &&
           (via->loops || place_at(via, start_ms) + 1 < via->places.count);
}

void via_note_path(struct character *character, int64_t start_ms)
{
    struct via *via = &character->via;
    via->leads_to_place = false;
    if (start_ms < via->passed_ms) {
        via->next = place_at(via, start_ms);
        via->passed_ms = 0;
    }
}

int64_t via_note_route(const struct sim *sim, struct character *character, const struct path *route)
{
    struct via *via = &character->via;
    via_note_path(character, route->motion.start_ms);
    via->leads_to_place = true;
    int64_t duration_ms = path_queue_end_ms(&character->paths) - route->motion.start_ms;
    bool is_idle = duration_ms < SHORTEST_LEG_MS;
    via->idle_legs = is_idle ? via->idle_legs + (via->idle_legs < via->places.count) : 0;
    int64_t pause_ms = path_is_stationary(route) ? PASSING_MS : SHORTEST_LEG_MS;
    pause_ms = via->loops && via->idle_legs == via->places.count ? IDLE_PAUSE_MS : pause_ms;
    return max_i64(path_queue_end_ms(&character->paths) - LEAD_MS,
                   max_i64(via->passed_ms, sim->now_ms + pause_ms));
}

bool via_advance(const struct sim *sim, struct character *character)
{
    struct via *via = &character->via;
    int64_t end_ms = path_queue_end_ms(&character->paths);
    if (!via->leads_to_place || sim->now_ms < max_i64(via->passed_ms, end_ms - LEAD_MS) ||
        character->crowding.reserved_ms < end_ms || character->crowding.conflict_ms != NEVER_MS) {
        return false;
    }
    via->leads_to_place = false;
    via->next = (uint32_t)((via->next + 1) % via->places.count);
    via->passed_ms = end_ms;
    character->crossing = (struct crossing){0};
    return true;
}
