#include "sim/interest/visibility.h"

enum {
    // An object lies along a path that passes it within this.
    WAYSIDE_MM = 500,
    // It stays in view for this long after the path has ended.
    LINGER_MS = 1000,
    PATROL_HORIZON_MS = 15 * 1000,
};

struct eyes {
    struct point2 at[INTEREST_EYE_LIMIT + 1];
    size_t count;
};

static void find_eyes(const struct interest *interest, uint32_t peer, struct eyes *eyes)
{
    const struct sim *sim = interest->sim;
    const struct viewer *viewer = &interest->viewers.items[peer];
    const index_array *ids = &sim->peers.items[peer].characters;
    eyes->count = 0;
    for (size_t i = 0; i < ids->count && i < INTEREST_EYE_LIMIT; i++) {
        const struct character *character = roster_find(&sim->roster, ids->items[i]);
        if (character && character->walks.count > 0) {
            eyes->at[eyes->count++] =
                plan_of(subject_position(interest, subject_of_character(character), sim->now_ms));
        }
    }
    if (viewer->has_at) {
        eyes->at[eyes->count++] = viewer->at;
    }
}

bool vision_is_eye(const struct interest *interest, const struct character *character)
{
    const index_array *ids = &interest->sim->peers.items[character->owner].characters;
    return ids->count <= INTEREST_EYE_LIMIT || character->id < ids->items[INTEREST_EYE_LIMIT];
}

// Negative if the spot is out of range.
static int64_t leeway(struct point2 eye, const struct spot *spot, int64_t range_mm)
{
    int64_t limit_mm = range_mm + spot->reach_mm;
    return limit_mm * limit_mm - distance_squared(eye, spot->at);
}

static bool is_within(const struct eyes *eyes, const struct spot *spot, int64_t range_mm)
{
    for (size_t i = 0; i < eyes->count; i++) {
        if (leeway(eyes->at[i], spot, range_mm) >= 0) {
            return true;
        }
    }
    return false;
}

// Does the peer own the subject, or a character that follows it?
static bool is_bound(const struct interest *interest, uint32_t peer, uint32_t subject)
{
    const struct character *character = subject_character(interest, subject);
    if (!character) {
        return false;
    }
    bool bound = character->owner == peer;
    for (size_t i = 0; i < character->followers.count && !bound; i++) {
        bound = roster_find(&interest->sim->roster, character->followers.items[i])->owner == peer;
    }
    return bound;
}

static bool is_confined(const struct viewer *viewer)
{
    return !viewer->rights.sees_all && !viewer->rights.roams;
}

static int64_t with_hysteresis_mm(int64_t range_mm)
{
    return range_mm + range_mm / INTEREST_HYSTERESIS_DIVISOR;
}

// Does the subject stay in view because it lay along a path?
static bool is_held(const struct interest *interest, const struct viewer *viewer,
                    const struct eyes *eyes, const struct sight *sight)
{
    return sight->held_until_ms > interest->sim->now_ms &&
           (!is_confined(viewer) || is_within(eyes, &interest->spots.items[sight->subject],
                                              with_hysteresis_mm(interest->options.range_mm)));
}

// Marks those that stay with the pass.
static void end_far_sights(struct interest *interest, uint32_t peer, const struct eyes *eyes)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    int64_t outer_mm = with_hysteresis_mm(viewer->range_mm);
    for (size_t i = viewer->sights.count; i-- > 0;) {
        const struct sight *sight = &viewer->sights.items[i];
        struct spot *spot = &interest->spots.items[sight->subject];
        if (is_within(eyes, spot, outer_mm) || is_held(interest, viewer, eyes, sight) ||
            is_bound(interest, peer, sight->subject)) {
            spot->pass = interest->pass;
        } else {
            sight_end(interest, peer, i);
        }
    }
}

// Begins a sight of all that is in range of one eye and not marked with the pass.
static void look_round(struct interest *interest, uint32_t peer, struct point2 eye)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    int32_t range_mm = viewer->range_mm;
    struct bounds seen = bounds_around(eye, range_mm);
    viewer->horizon = bounds_union(viewer->horizon, seen);
    tile_set_clear(&interest->tiles);
    tile_set_add_bounds(&interest->tiles, seen);
    const index_array *tiles = &interest->tiles.tiles;
    for (size_t i = 0; i < tiles->count; i++) {
        __builtin_prefetch(interest->places.items_on_tile[tiles->items[i]].items);
    }
    uint64_t pass = interest->pass;
    struct spot *spots = interest->spots.items;
    for (size_t i = 0; i < tiles->count; i++) {
        index_array here = interest->places.items_on_tile[tiles->items[i]];
        for (size_t j = 0; j < here.count; j++) {
            struct spot *spot = &spots[here.items[j]];
            // Each test alone is a toss-up, and both together nearly always fail. So they share a
            // branch, which the processor then foresees.
            if ((leeway(eye, spot, range_mm) | -(int64_t)(spot->pass == pass)) >= 0) {
                spot->pass = pass;
                sight_begin(interest, peer, here.items[j]);
            }
        }
    }
}

void vision_review(struct interest *interest, uint32_t peer)
{
    struct viewer *viewer = &interest->viewers.items[peer];
    // They have left the cache since the last review, and can come while the eyes are found.
    fetch_ahead(viewer->sights.items, viewer->sights.count * sizeof(struct sight));
    struct eyes eyes;
    find_eyes(interest, peer, &eyes);
    interest->pass++;
    end_far_sights(interest, peer, &eyes);
    viewer->horizon = BOUNDS_EMPTY;
    for (size_t i = 0; i < eyes.count; i++) {
        look_round(interest, peer, eyes.at[i]);
    }
    // An object along a path comes within the server's range before it comes within a shorter one.
    if (is_confined(viewer) && viewer->range_mm < interest->options.range_mm) {
        const index_array *ids = &interest->sim->peers.items[peer].characters;
        for (size_t i = 0; i < ids->count && i < INTEREST_EYE_LIMIT; i++) {
            const struct character *character = roster_find(&interest->sim->roster, ids->items[i]);
            if (character && character->walks.count > 0) {
                vision_show_way(interest, character);
            }
        }
    }
}

void vision_spread(struct interest *interest, uint32_t subject)
{
    uint64_t pass = ++interest->pass;
    const struct subject *seen = &interest->subjects.items[subject];
    for (size_t i = 0; i < seen->watchers.count; i++) {
        interest->viewers.items[seen->watchers.items[i].peer].pass = pass;
    }
    const struct spot *spot = &interest->spots.items[subject];
    struct bounds covered = bounds_around(spot->at, spot->reach_mm);
    for (uint32_t peer = 0; peer < interest->viewers.count; peer++) {
        const struct viewer *viewer = &interest->viewers.items[peer];
        if (viewer->ranging && bounds_meet(viewer->horizon, covered) && viewer->pass != pass) {
            struct eyes eyes;
            find_eyes(interest, peer, &eyes);
            if (is_within(&eyes, spot, viewer->range_mm)) {
                sight_begin(interest, peer, subject);
            }
        }
    }
}

static int32_t wide_radius_mm(const struct character *character)
{
    return (int32_t)min_i64(character->radius_mm + WAYSIDE_MM, RADIUS_LIMIT_MM);
}

static bool lies_along(struct interest *interest, const struct character *character, uint32_t id)
{
    const struct sim *sim = interest->sim;
    const struct object *object = objects_get(&sim->objects, id);
    const itinerary *walks = &character->walks;
    struct contact_body body = object_body(object);
    int64_t end_ms = max_i64(itinerary_end_ms(walks), sim->now_ms) + LINGER_MS;
    if (object_patrols(object)) {
        end_ms = min_i64(end_ms, sim->now_ms + PATROL_HORIZON_MS);
    }
    for (size_t i = 0; i < walks->count; i++) {
        struct contact_agent agent = {
            .path = &walks->items[i].motion,
            .radius_mm = wide_radius_mm(character),
            .headroom_mm = sim->world->height_mm,
        };
        int64_t from_ms = max_i64(sim->now_ms, agent.path->start_ms);
        int64_t until_ms = min_i64(end_ms, itinerary_until_ms(walks, i));
        if (from_ms <= until_ms && contact_first_ms(&interest->outline, &agent, &body, from_ms,
                                                    until_ms) != CONTACT_NEVER) {
            return true;
        }
    }
    return false;
}

// A peer that is confined to its range could otherwise survey the world by starting long walks.
static bool may_learn_of(const struct interest *interest, const struct character *character,
                         uint32_t subject)
{
    if (!is_confined(&interest->viewers.items[character->owner])) {
        return true;
    }
    struct point3 eye =
        subject_position(interest, subject_of_character(character), interest->sim->now_ms);
    return leeway(plan_of(eye), &interest->spots.items[subject], interest->options.range_mm) >= 0;
}

static void hold_object(struct interest *interest, const struct character *character, uint32_t id)
{
    if (!may_learn_of(interest, character, subject_of_object(id))) {
        return;
    }
    int64_t end_ms = max_i64(itinerary_end_ms(&character->walks), interest->sim->now_ms);
    sight_hold(interest, character->owner, subject_of_object(id), end_ms + LINGER_MS);
}

// Returns true the first time that a subject is met in this pass.
static bool meet(struct interest *interest, uint32_t subject)
{
    struct spot *spot = &interest->spots.items[subject];
    bool is_first = spot->pass != interest->pass;
    spot->pass = interest->pass;
    return is_first;
}

void vision_show_way(struct interest *interest, const struct character *character)
{
    const struct sim *sim = interest->sim;
    const struct character *target =
        character->intent == INTENT_FOLLOW ? roster_find(&sim->roster, character->target) : NULL;
    if (target) {
        sight_hold(interest, character->owner, subject_of_character(target), 0);
    }
    if (objects_get(&sim->objects, character->wary_of)) {
        hold_object(interest, character, character->wary_of);
    }
    tile_set_clear(&interest->tiles);
    tile_set_add_itinerary(&interest->tiles, &character->walks, wide_radius_mm(character),
                           sim->now_ms);
    interest->pass++;
    for (size_t i = 0; i < interest->tiles.tiles.count; i++) {
        const index_array *here =
            &sim->objects.places.items_on_tile[interest->tiles.tiles.items[i]];
        for (size_t j = 0; j < here->count; j++) {
            uint32_t id = here->items[j];
            if (meet(interest, subject_of_object(id)) && lies_along(interest, character, id)) {
                hold_object(interest, character, id);
            }
        }
    }
}

void vision_warn(struct interest *interest, uint32_t object)
{
    const struct roster *roster = &interest->sim->roster;
    tile_set_clear(&interest->tiles);
    tile_set_add_object(&interest->tiles, objects_get(&interest->sim->objects, object));
    interest->pass++;
    for (size_t i = 0; i < interest->tiles.tiles.count; i++) {
        const index_array *here = &roster->places.items_on_tile[interest->tiles.tiles.items[i]];
        for (size_t j = 0; j < here->count; j++) {
            const struct character *character = roster->by_slot.items[here->items[j]];
            if (viewer_is_ranging(interest, character->owner) &&
                meet(interest, subject_of_character(character)) &&
                lies_along(interest, character, object)) {
                hold_object(interest, character, object);
            }
        }
    }
}
