// The characters: what is known of each, and finding them by id and by place.
#pragma once

#include "sim/core/path.h"
#include "sim/core/spatial_hash.h"
#include "sim/core/timers.h"

// What the owner last asked for.
enum intent {
    INTENT_STAND,
    INTENT_GO,
    INTENT_STEER,
    INTENT_FOLLOW,
};

// Something that the owner's client ran into. It stands in this character's way alone.
struct mark {
    int64_t expires_ms;
    // It is a small obstacle at `at`, and closes this link unless that is NAV_NO_LINK.
    uint32_t link;
    struct point3 at;
};

// How a character has fared with the patrols on the way to its goal. All zeros has met none.
struct crossing {
    // The number of the route that it is trying, or 0 unless it is stuck.
    int32_t attempt;
    // How often it has met a patrol without having got nearer to its goal than `nearest_mm`.
    int32_t setbacks;
    int64_t nearest_mm;
    // How far from the goal the plain route ends, or 0 if that gets there.
    int64_t shortfall_mm;
};

struct character {
    uint32_t id;
    // A peer, or SIM_NOBODY for one that is about to be removed or is perhaps only shown.
    uint32_t owner;
    int32_t radius_mm;
    int32_t speed_mm_s;
    // The game's own, for whoever sees it.
    byte_array data;
    // Never empty once the character has been announced.
    itinerary walks;
    uint32_t next_seq;

    enum intent intent;
    // INTENT_GO's goal, or where INTENT_FOLLOW expects its target at `goal_ms`.
    struct point3 goal;
    int64_t goal_ms;
    struct point2 heading;
    uint32_t target;
    int32_t distance_mm;
    // Oldest first.
    ARRAY(struct mark) marks;

    // Another simulation holds it. It has no intent, no timer and no place on the tiles.
    bool shown;
    // It is inside something, and has no way out or is still searching for one.
    bool pinned;
    // Its last walk ends short of the goal, and it waits for a way to open.
    bool cut_off;
    // The patrol that last got in its way, or 0. It looks farther ahead for that one.
    uint32_t wary_of;
    struct crossing crossing;
    // When it last planned, and how many plans since have found nothing better.
    int64_t planned_ms;
    int32_t fruitless_plans;
    // When to look for contacts again, and when to plan again. Either may be NEVER_MS.
    int64_t alarm_ms;
    int64_t retry_ms;
    // A busy simulation may be late for those, but acts by this time to avoid a contact.
    int64_t deadline_ms;
    // An edge or cells on its way have closed, and it plans again by this time. Or NEVER_MS.
    int64_t closure_ms;
    // The plan that is being searched for, or 0, and the reason that its walk will have.
    uint64_t search;
    enum path_reason search_reason;
    // The number of the last repaint before that search began.
    uint64_t search_paint;
    // The search for a way out of what pins it, or 0.
    uint64_t exit_search;
    // Holds the ground that objects have left since either search began.
    struct bounds opened;
    // It is among the simulation's waiters, for an object to leave `blockers`.
    bool awaits_opening;
    struct bounds blockers;
    // The request whose answer waits for that search, or 0.
    uint32_t owed_request;

    // The rest can be rebuilt from the above, and decides nothing.
    uint32_t slot;
    uint32_t waiter_index;
    index_array followers;
};

typedef ARRAY(struct character *) character_list;

struct roster_entry {
    uint32_t id;
    // NULL once it has left.
    struct character *character;
};

// All zeros is an empty roster.
struct roster {
    size_t count;
    // Ascending.
    ARRAY(struct roster_entry) by_id;
    // A slot is a character's item in `places`, `timers` and `deadlines`. Free ones hold NULL.
    character_list by_slot;
    index_array free_slots;
    // Each character lies on every tile that it covers or has yet to walk over.
    struct tile_index places;
    struct timers timers;
    struct timers deadlines;
    struct tile_set tiles;
    index_array found;
};

// No character may have that id. It is quickest with one that is higher than any before it.
struct character *roster_add(struct roster *roster, uint32_t id);
void roster_remove(struct roster *roster, struct character *character);
void roster_finish(struct roster *roster);
// Frees what a character owns.
void character_finish(struct character *character);

// Returns NULL if there is none.
struct character *roster_find(const struct roster *roster, uint32_t id);
// The same for ascending ids, in less time. `rank` starts at 0, and is kept between the calls.
struct character *roster_find_next(const struct roster *roster, uint32_t id, size_t *rank);

// Files the character under the ground that it covers from `time_ms` on.
void roster_place(struct roster *roster, const struct character *character, int64_t time_ms);

// Replaces `near` with the characters that are filed under the tiles, in no useful order.
void roster_near(struct roster *roster, const struct tile_set *tiles, character_list *near);

// Sets the character's timer to the earlier of its alarm and its retry, and its deadline.
void roster_schedule(struct roster *roster, const struct character *character);

// Adds the ground that a character of that radius covers on a walk, from one time to another.
void tile_set_add_walk(struct tile_set *set, const struct walk *walk, int32_t radius_mm,
                       int64_t from_ms, int64_t until_ms);
// The same for all that it has yet to cover from a time on.
void tile_set_add_itinerary(struct tile_set *set, const itinerary *walks, int32_t radius_mm,
                            int64_t from_ms);
