// The books that interest.c keeps: where each character and object is, and who has been told of it.
//
// Both are subjects, numbered together. That a peer knows a subject is a sight, which is listed
// under the peer and under the subject. Each entry holds the other's index, so that a sight ends in
// constant time however dense the crowd is.
#pragma once

#include "sim/core/context.h"
#include "sim/interest/interest.h"

struct watcher {
    uint32_t peer;
    uint32_t sight_index;
};

struct sight {
    uint32_t subject;
    uint32_t watcher_index;
    // Until then it lasts at any distance.
    int64_t held_until_ms;
};

struct subject {
    ARRAY(struct watcher) watchers;
    // The messages that bring it into view, encoded once. Empty until needed after each change.
    struct batch introduction;
    // The leg that a character is on, which holds before that time. It saves reading its paths.
    struct motion_leg leg;
    int64_t leg_until_us;
};

// A circle round what a subject covers in the next moments. It is kept apart from the subject,
// since a review reads hundreds of these.
struct spot {
    struct point2 at;
    // -1 for a subject that is not filed.
    int32_t reach_mm;
    // The last pass that has dealt with it.
    uint64_t pass;
};

struct viewer {
    // It has been shown a view that is not everything.
    bool ranging;
    // Holds all that was in range at the last review.
    struct bounds horizon;
    uint64_t pass;

    bool shown;
    bool everything;
    struct interest_rights rights;
    int32_t range_mm;
    bool has_at;
    struct point2 at;
    int64_t review_ms;
    ARRAY(struct sight) sights;
};

struct interest {
    const struct sim *sim;
    struct interest_options options;
    ARRAY(struct viewer) viewers;
    // The peers that have been shown everything.
    index_array overseers;

    // Nothing is filed until the first peer has a range.
    bool filed;
    ARRAY(struct subject) subjects;
    ARRAY(struct spot) spots;
    struct tile_index places;
    size_t sight_count;
    int64_t tracked_ms;
    uint64_t pass;

    struct batch news;
    struct batch draft;
    struct tile_set tiles;
    struct outline outline;
};

// Starts to bring memory into the processor's cache.
static inline void fetch_ahead(const void *memory, size_t size)
{
    const size_t line_bytes = 64;
    for (size_t offset = 0; offset < size; offset += line_bytes) {
        __builtin_prefetch((const char *)memory + offset);
    }
}

static inline uint32_t subject_of_slot(uint32_t slot)
{
    return 2 * slot;
}

static inline uint32_t subject_of_character(const struct character *character)
{
    return subject_of_slot(character->slot);
}

static inline uint32_t subject_of_object(uint32_t id)
{
    return 2 * id + 1;
}

static inline bool viewer_is_ranging(const struct interest *interest, uint32_t peer)
{
    return peer < interest->viewers.count && interest->viewers.items[peer].ranging;
}

// NULL if the subject is an object.
const struct character *subject_character(const struct interest *interest, uint32_t subject);

// Where a character is, now or later.
struct point3 subject_position(const struct interest *interest, uint32_t subject, int64_t time_ms);

// Notes where a new or changed subject is now. Returns true if it was not filed before.
bool subject_file(struct interest *interest, uint32_t subject);
// The same for one that has only gone on its way.
void subject_follow(struct interest *interest, uint32_t subject);
// Ends all sights of it without a word, for one that is gone.
void subject_drop(struct interest *interest, uint32_t subject);

// Sends a peer a message of its own.
void viewer_tell(struct interest *interest, uint32_t peer, struct message message);
// Ends all of its sights without a word.
void viewer_forget(struct interest *interest, uint32_t peer);

// Introduces a subject that the peer does not know.
struct sight *sight_begin(struct interest *interest, uint32_t peer, uint32_t subject);
// Makes sure that the peer knows a subject, until a time at least.
void sight_hold(struct interest *interest, uint32_t peer, uint32_t subject, int64_t until_ms);
// Tells the peer that a subject is out of view. Its last sight takes that index.
void sight_end(struct interest *interest, uint32_t peer, size_t index);
