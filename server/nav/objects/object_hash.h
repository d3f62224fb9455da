// The objects, grown for one radius, in a spatial hash.
//
// Each change makes a new version. A slow query holds the version that it started on, and until it
// lets go, whatever it can see is kept beside its replacement. So nothing is ever copied for it.
#pragma once

#include "nav/objects/piece.h"

struct hash_entry {
    struct bounds bounds;
    struct piece *piece;
};

typedef ARRAY(struct hash_entry) hash_bucket;

// All zeros, but for the radius, is an empty hash.
struct object_hash {
    int32_t radius_mm;
    uint64_t version;
    // By object id.
    ARRAY(struct body) bodies;
    // Bodies that only held versions have, or had. They are freed a few at a time, from the one
    // before `sweep_end` down.
    ARRAY(struct body) retired;
    size_t sweep_end;
    ARRAY(uint64_t) holds;
    hash_bucket *buckets;
    // A bit for each bucket that is not empty.
    uint64_t *filled;
    // Pieces that would fill too many buckets.
    hash_bucket large;
    size_t piece_count;
    uint64_t visit;
};

void object_hash_finish(struct object_hash *hash);

void object_hash_put(struct object_hash *hash, uint32_t id, const struct obstacle *obstacle);
void object_hash_remove(struct object_hash *hash, uint32_t id);

// These two are for a hash whose bodies belong to the caller, and that has no versions.
void object_hash_insert(struct object_hash *hash, struct body *body);
void object_hash_clear(struct object_hash *hash);

// Returns the current version, which stays readable until it is released.
uint64_t object_hash_hold(struct object_hash *hash);
void object_hash_release(struct object_hash *hash, uint64_t version);

// The body that has a piece of the current version or of a held one.
const struct body *object_hash_body(const struct object_hash *hash, const struct piece *piece);

// Appends to `pieces`, once each and in no set order, at least those that meet a segment or a
// convex polygon, and only those whose bounds meet its bounds. Returns how many entries it read.
size_t object_hash_gather(struct object_hash *hash, uint64_t version, const struct point2 *points,
                          size_t count, piece_list *pieces);
