// The obstacle set holds the objects, grown for one radius, in a spatial hash. Queries only read
// it.
//
// Each change makes a new version. A job retains the version that it started on. Until the job
// releases it, a body that was replaced is kept beside its replacement, so nothing is copied.
#pragma once

#include "nav/obstacles/piece.h"
#include "shared/base/indices.h"

struct hash_entry {
    struct bounds bounds;
    struct obstacle_piece *piece;
};

typedef ARRAY(struct hash_entry) hash_bucket;

// A struct that is zeroed, apart from its radius, is an empty set.
struct obstacle_set {
    int32_t radius_mm;
    uint64_t version;
    // The current body of each object, by id.
    ARRAY(struct body) bodies;
    // Bodies that have been replaced while a retained version had them. They are freed a few at a
    // time, from the one before `sweep_end` down.
    ARRAY(struct body) retired;
    size_t sweep_end;
    ARRAY(uint64_t) retained;
    hash_bucket *buckets;
    // A bit for each bucket that is not empty.
    uint64_t *filled;
    // Pieces that would fill too many buckets.
    hash_bucket large;
    size_t piece_count;
    // Every piece's slot is below this, and those that no piece has are listed.
    uint32_t slot_count;
    index_array free_slots;
};

// One query's record of the pieces that a gather has already listed. A zeroed struct is empty.
struct piece_visits {
    // By slot, the number of the last gather that listed the piece.
    ARRAY(uint64_t) by_slot;
    uint64_t number;
};

void obstacle_set_finish(struct obstacle_set *set);

void obstacle_set_put(struct obstacle_set *set, uint32_t id, const struct obstacle *obstacle);
void obstacle_set_remove(struct obstacle_set *set, uint32_t id);

// These two are for a set that has no versions, and whose bodies belong to the caller.
void obstacle_set_insert(struct obstacle_set *set, struct body *body);
void obstacle_set_clear(struct obstacle_set *set);

// Returns the current version, which stays readable until it is released.
uint64_t obstacle_set_retain(struct obstacle_set *set);
void obstacle_set_release(struct obstacle_set *set, uint64_t version);

// Returns the body that has a piece of the current version or of a retained one.
const struct body *obstacle_set_body(const struct obstacle_set *set,
                                     const struct obstacle_piece *piece);

// Appends to `pieces`, once each and in no set order, at least those that meet a segment or a
// convex polygon, and only those whose bounds meet its bounds. Returns how many entries it read.
size_t obstacle_set_gather(const struct obstacle_set *set, uint64_t version,
                           struct piece_visits *visits, const struct point2 *points, size_t count,
                           piece_list *pieces);
