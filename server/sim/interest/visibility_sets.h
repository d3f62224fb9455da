// The visibility sets: where each character and object is, and which peers have it in view.
//
// Characters and objects are both entities, and are numbered together. An entity in a peer's view
// is listed twice: as a view entry under the peer, and as an observer under the entity. Each holds
// the other's index, so that removing them takes constant time however dense the crowd is.
#pragma once

#include "sim/core/context.h"
#include "sim/interest/interest.h"

// The layer of an object that has none, and of a host's viewpoints.
#define EVERY_LAYER UINT32_MAX

struct observer {
    uint32_t peer;
    uint32_t entry_index;
};

struct view_entry {
    uint32_t entity;
    uint32_t observer_index;
    // Until this time the entity stays in view at any distance.
    int64_t kept_until_ms;
};

struct entity {
    ARRAY(struct observer) observers;
    // The messages that bring the entity into view, as anyone may have them, encoded once. A change
    // of the entity empties this.
    struct batch introduction;
    // The introduction leaves out keys, which the character's owner must be told of.
    bool hides_keys;
    // The leg that a character is on, which holds before that time. It saves reading its paths.
    struct motion_leg leg;
    int64_t leg_until_us;
};

// A circle round what an entity covers in the next moments. It is kept apart from the entity,
// since a review reads hundreds of these.
struct extent {
    struct point2 at;
    // The circle's radius, or -1 for an entity that is not indexed.
    int32_t reach_mm;
    uint32_t layer;
    // The number of the last pass over the entities that has dealt with this one.
    uint64_t pass;
};

struct viewer {
    // The peer has been sent a view that is limited to a range.
    bool is_ranged;
    // Holds all that was in range at the last review.
    struct bounds horizon;
    uint64_t pass;

    bool shown;
    bool is_host;
    bool is_paused;
    bool everything;
    struct interest_rights rights;
    int32_t range_mm;
    bool has_at;
    struct point2 at;
    int64_t review_ms;
    ARRAY(struct view_entry) entries;
};

struct interest {
    const struct sim *sim;
    struct interest_options options;
    ARRAY(struct viewer) viewers;
    // The peers that have been shown everything.
    index_array unlimited_viewers;
    // The hosts that have been shown their view.
    index_array hosts;
    // When a peer was last shown its view.
    int64_t shown_ms;
    // The ghost that has just appeared and awaits its first path, or 0.
    uint32_t new_ghost;

    // Nothing is indexed until the first peer has a range.
    bool is_indexed;
    ARRAY(struct entity) entities;
    ARRAY(struct extent) extents;
    // Each layer but 0 is shifted apart, so that layers on the same ground cost each other little.
    // An object with no layer is listed twice: with layer 0, and under the shift of EVERY_LAYER.
    struct spatial_hash by_place;
    // Some entity has been in a layer other than 0.
    bool has_layers;
    size_t entry_count;
    int64_t tracked_ms;
    uint64_t pass;

    // The broadcast that is being routed, as anyone may have it.
    struct batch encoded;
    // The whole of it if hosts and the peer `owner` may have more, and otherwise NULL.
    const struct message *confidential;
    uint32_t owner;
    struct batch draft;
    struct tile_set tiles;
    struct tile_set shifted;
    struct outline outline;
};

// Starts to bring memory into the processor's cache.
static inline void prefetch(const void *memory, size_t size)
{
    const size_t line_bytes = 64;
    for (size_t offset = 0; offset < size; offset += line_bytes) {
        __builtin_prefetch((const char *)memory + offset);
    }
}

static inline uint32_t entity_of_slot(uint32_t slot)
{
    return 2 * slot;
}

static inline uint32_t entity_of_character(const struct character *character)
{
    return entity_of_slot(character->slot);
}

static inline uint32_t entity_of_object(uint32_t id)
{
    return 2 * id + 1;
}

static inline bool layers_meet(uint32_t one, uint32_t other)
{
    return one == other || one == EVERY_LAYER || other == EVERY_LAYER;
}

static inline bool viewer_is_ranged(const struct interest *interest, uint32_t peer)
{
    return peer < interest->viewers.count && interest->viewers.items[peer].is_ranged;
}

// NULL if the entity is an object.
const struct character *entity_character(const struct interest *interest, uint32_t entity);

// Where a character is, now or later.
struct point3 entity_position(const struct interest *interest, uint32_t entity, int64_t time_ms);

// Notes where a new or changed entity is now. Returns true if it was not indexed before, or was
// in another layer.
bool entity_index(struct interest *interest, uint32_t entity);
// Does the same for an entity that has only moved along its path.
void entity_update(struct interest *interest, uint32_t entity);
// Removes an entity that is gone from every view, and sends nothing.
void entity_drop(struct interest *interest, uint32_t entity);

// Sends a peer a message of its own.
void viewer_send(struct interest *interest, uint32_t peer, struct message message);
// Empties the peer's view, and sends nothing.
void viewer_forget(struct interest *interest, uint32_t peer);

// Adds an entity that is not in the peer's view, and sends the peer its description.
struct view_entry *view_add(struct interest *interest, uint32_t peer, uint32_t entity);
// Makes sure that an entity is in the peer's view, and stays until a time at least.
void view_keep(struct interest *interest, uint32_t peer, uint32_t entity, int64_t until_ms);
// Removes the entry at `index` and tells the peer. The view's last entry takes that index.
// The peer has been sent all of a character's paths up to `sent_until_ms`.
void view_remove(struct interest *interest, uint32_t peer, size_t index, int64_t sent_until_ms);
