// The table of characters: what the simulation knows of each, and how to find them by id and by
// place.
#pragma once

#include "sim/core/path.h"
#include "sim/core/replicated.h"
#include "sim/core/reservations.h"
#include "sim/core/spatial_hash.h"
#include "sim/core/timers.h"

// What the owner last asked for.
enum intent {
    INTENT_STAND,
    INTENT_GO,
    INTENT_STEER,
    INTENT_FOLLOW,
};

// A bump marker stands for something that the owner's client ran into. It is in the way of that one
// character alone.
struct marker {
    int64_t expires_ms;
    // The marker is a small obstacle at `at`, and closes this link unless that is NAV_NO_LINK.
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

// How a solid character stands with the others.
struct crowding {
    // Its paths are reserved up to this time, and the place where it is then for ever.
    int64_t reserved_ms;
    // Someone may be in its way after this time, or else this is NEVER_MS.
    int64_t conflict_ms;
    // When to look at the reservation next, for that or for its renewal, and when to renew it.
    int64_t review_ms;
    int64_t renewal_ms;
    // When to look whether it stands in someone, or NEVER_MS.
    int64_t overlap_ms;
    // When it had its last command.
    int64_t ordered_ms;
    // Since when it has stood with a goal that it can get no nearer to, or NEVER_MS.
    int64_t stalled_ms;
    // How many plans in a row have not got through.
    int32_t failures;
    // Its last command cut the one before short, so this one may not last either.
    bool is_restless;
    // It waits for those in front to plan first.
    bool defers;
    // It is among the simulation's waiters for the sake of other characters, and not of objects.
    bool awaits_others;
    // It is idle, and has stepped aside from `home`.
    bool is_aside;
    // Others sleep until it leaves `home`.
    bool is_plug;
    // For one that is on its way to settle beside its goal, this is the place that was taken.
    struct point3 home;
    // It is asking others aside just now. This is never set between two pieces of work.
    bool is_asking;
};

// The places of a `move` that has several. All zeros is a move with none.
struct via {
    // The last is the move's `to`, unless it only loops between that and its start.
    point3_array places;
    bool loops;
    // The character's goal is place `next` from `passed_ms` on, and the place before until then.
    uint32_t next;
    int64_t passed_ms;
    // Its paths lead as near to that place as it can get.
    bool leads_to_place;
    // How many places in a row it has passed without a step.
    uint32_t idle_legs;
};

struct sensing {
    // The ids of the sensors that the character is inside, ascending.
    index_array inside;
    // That does not change before this time, which may be NEVER_MS.
    int64_t due_ms;
};

struct character {
    uint32_t id;
    // The owning peer. It is SIM_NOBODY for a character that is about to be removed, and for a
    // ghost whose owner has no session here.
    uint32_t owner;
    struct replicated_state replicated;
    // The speed that it was given. pace.h has the one at which it goes.
    int32_t speed_mm_s;
    // Never empty once the character has been announced.
    path_queue paths;
    uint32_t next_seq;

    enum intent intent;
    // INTENT_GO's goal, or where INTENT_FOLLOW expects its target at `goal_ms`.
    struct point3 goal;
    int64_t goal_ms;
    struct point2 heading;
    uint32_t target;
    int32_t distance_mm;
    // When a follower comes into range, or came. It is NEVER_MS while its paths do not get there.
    int64_t in_range_ms;
    // A follower in range stands until `goal_ms`, and its goal is then where its target is now.
    bool waits_for_target;
    struct via via;
    // The yaw that its last `move` asked it to end with.
    bool has_final_yaw;
    int32_t final_yaw_mdeg;
    // When one that faces another next renews its yaw, or NEVER_MS.
    int64_t facing_ms;
    struct sensing sensing;
    // The bump markers, oldest first.
    ARRAY(struct marker) markers;

    // Another simulation has authority over the character. A ghost has no intent, and is not in the
    // spatial hash.
    bool is_ghost;
    // The character is inside something, and has no way out or is still searching for one.
    bool pinned;
    // The character's last path ends short of its goal, and it waits for a way to open.
    bool cut_off;
    // The patrol that last got in the character's way, or 0. Plans look farther ahead for that
    // patrol.
    uint32_t last_patrol;
    struct crossing crossing;
    // When the character last planned, and how many plans since have found nothing better.
    int64_t planned_ms;
    int32_t failed_retries;
    // When to look for contacts again, and when to plan again. Either may be NEVER_MS.
    int64_t check_ms;
    int64_t retry_ms;
    // A busy simulation may be late for those two, but acts by this time to avoid a contact.
    int64_t deadline_ms;
    // If an edge or cells on the character's way have closed, it plans again by this time.
    // Otherwise this is NEVER_MS.
    int64_t closure_ms;
    // The plan that is being searched for, or 0, and the reason that its path will have.
    uint64_t search;
    enum path_reason search_reason;
    // The number of the last repaint before that search began.
    uint64_t search_paint;
    // The plan number of the search for a way out of what pins the character, or 0.
    uint64_t exit_search;
    // Holds the ground that objects have left since either search began.
    struct bounds opened;
    // The character is among the simulation's waiters, until an object leaves `blockers`.
    bool awaits_opening;
    struct bounds blockers;
    // The number of the command that will be answered when `search` ends, or 0, and who sent it.
    uint32_t pending_request;
    uint32_t pending_peer;
    // The ids of the characters that follow this one.
    index_array followers;
    struct crowding crowding;
    // The cells under the character have been blocked, and it has yet to be pushed to `exit`.
    bool is_evicted;
    struct point3 exit;

    // The fields from here on can be rebuilt from those above, and decide nothing.
    uint32_t slot;
    uint32_t waiter_index;
};

typedef ARRAY(struct character *) character_list;

// The character as the planner sees it, without its bump markers.
static inline struct nav_agent character_agent(const struct character *character)
{
    return (struct nav_agent){.radius_mm = character->replicated.radius_mm,
                              .filter = character->replicated.filter};
}

static inline bool character_is_at_rest(const struct character *character, int64_t time_ms)
{
    return character->paths.count == 0 || path_queue_end_ms(&character->paths) <= time_ms;
}

static inline bool character_is_rooted(const struct character *character)
{
    return character->replicated.limit.until_ms != 0 && character->replicated.limit.speed_mm_s == 0;
}

// When this simulation must lift the character's limit, or NEVER_MS.
static inline int64_t character_limit_end_ms(const struct character *character)
{
    int64_t until_ms = character->replicated.limit.until_ms;
    return until_ms != 0 && !character->is_ghost ? until_ms : NEVER_MS;
}

// The crowding of a character that holds nothing and waits for nothing.
#define CROWDING_NONE                           \
    ((struct crowding){.conflict_ms = NEVER_MS, \
                       .review_ms = NEVER_MS,   \
                       .renewal_ms = NEVER_MS,  \
                       .overlap_ms = NEVER_MS,  \
                       .stalled_ms = NEVER_MS})

struct characters_entry {
    uint32_t id;
    // This is NULL once the character has left.
    struct character *character;
};

// All zeros is an empty table.
struct characters {
    size_t count;
    // The entries are in ascending order of id.
    ARRAY(struct characters_entry) by_id;
    // A slot is a character's item in `by_place`, `timers` and `deadlines`. A free slot holds NULL.
    character_list by_slot;
    index_array free_slots;
    // Each character lies on every tile that it covers or has yet to walk over.
    struct spatial_hash by_place;
    struct reservations reservations;
    struct timers timers;
    struct timers deadlines;
    struct tile_set tiles;
    index_array found;
};

// No character may have that id. It is quickest with one that is higher than any before it.
struct character *characters_add(struct characters *characters, uint32_t id);
void characters_remove(struct characters *characters, struct character *character);
void characters_finish(struct characters *characters);
// Frees what a character owns.
void character_finish(struct character *character);

// Returns NULL if there is none.
struct character *characters_find(const struct characters *characters, uint32_t id);
// The same for ascending ids, in less time. `rank` starts at 0, and is kept between the calls.
struct character *characters_find_next(const struct characters *characters, uint32_t id,
                                       size_t *rank);

// Indexes the character under the ground that it covers from `time_ms` on.
void characters_place(struct characters *characters, const struct character *character,
                      int64_t time_ms);

// Replaces `near` with the characters that are indexed under the tiles, in no useful order.
void characters_near(struct characters *characters, const struct tile_set *tiles,
                     character_list *near);

// Sets the character's timer to the first of the times at which it is due, and its deadline.
void characters_schedule(struct characters *characters, const struct character *character);

// Adds the ground that a character of that radius covers on a path, from one time to another.
void tile_set_add_path(struct tile_set *set, const struct path *path, int32_t radius_mm,
                       int64_t from_ms, int64_t until_ms);
// The same for all that it has yet to cover from a time on.
void tile_set_add_path_queue(struct tile_set *set, const path_queue *paths, int32_t radius_mm,
                             int64_t from_ms);
