// A spatial hash of pieces, which finds those that are near a segment or a convex polygon.
//
// Tiles of 8.192 m wrap round a square of buckets, so places that are far apart may share one.
#pragma once

#include "nav/obstacles/piece.h"

enum {
    // A square of this many buckets a side repeats every kilometre.
    PIECE_HASH_SIDE_LIMIT = 128
};

struct hash_entry {
    struct bounds bounds;
    struct obstacle_piece *piece;
};

typedef ARRAY(struct hash_entry) hash_bucket;

// A zeroed struct is empty, and has no buckets until it is resized.
struct piece_hash {
    // The number of buckets along a side of the square, which is a power of two.
    int64_t side;
    hash_bucket *buckets;
    // A bit for each bucket that is not empty.
    uint64_t *filled;
    // Pieces that would fill too many buckets.
    hash_bucket large;
    size_t piece_count;
};

// Changes the number of buckets along a side, and keeps the pieces.
void piece_hash_resize(struct piece_hash *hash, int64_t side);
void piece_hash_clear(struct piece_hash *hash);
void piece_hash_finish(struct piece_hash *hash);

// The pieces must stay at their addresses until they are dropped.
void piece_hash_add(struct piece_hash *hash, struct body *body);
void piece_hash_drop(struct piece_hash *hash, struct body *body);

// Starts to load the bucket that holds a point.
void piece_hash_prefetch(const struct piece_hash *hash, struct point2 point);

// This is false only if no piece meets the rectangle. It reads no bucket.
bool piece_hash_may_meet(const struct piece_hash *hash, struct bounds bounds);

// Appends to `pieces`, perhaps more than once, at least those that meet a segment or a convex
// polygon, and only those whose bounds meet its bounds. Returns how many entries it read.
size_t piece_hash_gather(const struct piece_hash *hash, const struct point2 *points, size_t count,
                         piece_list *pieces);
