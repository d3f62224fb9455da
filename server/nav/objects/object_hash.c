#include "nav/objects/object_hash.h"

#include "nav/span.h"

// Tiles of 8.192 m wrap round a square of buckets, so places a kilometre apart may share one.
enum {
    TILE_SHIFT = 13,
    SIDE_BUCKETS = 128,
    BUCKET_COUNT = SIDE_BUCKETS * SIDE_BUCKETS,
    PIECE_TILE_LIMIT = 256,
};

struct gathering {
    struct object_hash *hash;
    uint64_t version;
    struct bounds bounds;
    // A segment's, or zero.
    struct point2 from;
    struct point2 heading;
    piece_list *pieces;
};

static int64_t tile_of(int64_t coordinate)
{
    return coordinate >> TILE_SHIFT;
}

static hash_bucket *bucket_at(const struct object_hash *hash, int64_t column, int64_t row)
{
    return &hash->buckets[(row & (SIDE_BUCKETS - 1)) * SIDE_BUCKETS +
                          (column & (SIDE_BUCKETS - 1))];
}

static void add_entry(hash_bucket *bucket, struct piece *piece)
{
    ARRAY_PUSH(*bucket, (struct hash_entry){piece->bounds, piece});
}

static void drop_entry(hash_bucket *bucket, struct piece *piece)
{
    struct hash_entry *entry = bucket->items;
    while (entry->piece != piece) {
        entry++;
    }
    *entry = bucket->items[--bucket->count];
}

static void for_each_bucket(struct object_hash *hash, struct body *body,
                            void (*change)(hash_bucket *, struct piece *))
{
    for (size_t i = 0; i < body->pieces.count; i++) {
        struct piece *piece = &body->pieces.items[i];
        struct span columns = {tile_of(piece->bounds.min.x), tile_of(piece->bounds.max.x)};
        struct span rows = {tile_of(piece->bounds.min.z), tile_of(piece->bounds.max.z)};
        if ((columns.high - columns.low + 1) * (rows.high - rows.low + 1) > PIECE_TILE_LIMIT) {
            change(&hash->large, piece);
            continue;
        }
        for (int64_t row = rows.low; row <= rows.high; row++) {
            for (int64_t column = columns.low; column <= columns.high; column++) {
                change(bucket_at(hash, column, row), piece);
            }
        }
    }
}

static bool is_held(const struct object_hash *hash, const struct body *body)
{
    const struct piece *piece = body->pieces.items;
    for (size_t i = 0; i < hash->holds.count; i++) {
        if (piece->born <= hash->holds.items[i] && hash->holds.items[i] < piece->died) {
            return true;
        }
    }
    return false;
}

void object_hash_remove(struct object_hash *hash, uint32_t id)
{
    hash->version++;
    if (id >= hash->bodies.count || hash->bodies.items[id].pieces.count == 0) {
        return;
    }
    struct body *body = &hash->bodies.items[id];
    hash->piece_count -= body->pieces.count;
    if (!is_held(hash, body)) {
        for_each_bucket(hash, body, drop_entry);
        body->pieces.count = 0;
        return;
    }
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].died = hash->version;
    }
    ARRAY_PUSH(hash->retired, *body);
    *body = (struct body){0};
}

void object_hash_put(struct object_hash *hash, uint32_t id, const struct obstacle *obstacle)
{
    if (!hash->buckets) {
        hash->buckets = memory_alloc(BUCKET_COUNT, sizeof *hash->buckets);
    }
    // In a large world a move mostly waits for memory. An object seldom goes far, so this is the
    // bucket that it leaves as well.
    __builtin_prefetch(bucket_at(hash, tile_of(obstacle->at.x), tile_of(obstacle->at.z))->items);
    object_hash_remove(hash, id);
    while (hash->bodies.count <= id) {
        ARRAY_PUSH(hash->bodies, (struct body){0});
    }
    struct body *body = &hash->bodies.items[id];
    body_build(body, id, obstacle, hash->radius_mm);
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].born = hash->version;
    }
    hash->piece_count += body->pieces.count;
    for_each_bucket(hash, body, add_entry);
}

uint64_t object_hash_hold(struct object_hash *hash)
{
    ARRAY_PUSH(hash->holds, hash->version);
    return hash->version;
}

void object_hash_release(struct object_hash *hash, uint64_t version)
{
    uint64_t *hold = hash->holds.items;
    while (*hold != version) {
        hold++;
    }
    *hold = hash->holds.items[--hash->holds.count];
    for (size_t i = hash->retired.count; i-- > 0;) {
        struct body *body = &hash->retired.items[i];
        if (!is_held(hash, body)) {
            for_each_bucket(hash, body, drop_entry);
            body_finish(body);
            *body = hash->retired.items[--hash->retired.count];
        }
    }
}

void object_hash_finish(struct object_hash *hash)
{
    for (size_t i = 0; i < hash->bodies.count; i++) {
        body_finish(&hash->bodies.items[i]);
    }
    for (size_t i = 0; hash->buckets && i < BUCKET_COUNT; i++) {
        free(hash->buckets[i].items);
    }
    free(hash->buckets);
    ARRAY_FREE(hash->bodies);
    ARRAY_FREE(hash->retired);
    ARRAY_FREE(hash->holds);
    ARRAY_FREE(hash->large);
}

// Does the line pass to one side of the rectangle? Both sides of the test are doubled.
static bool line_misses(const struct gathering *gathering, struct bounds bounds)
{
    struct point2 heading = gathering->heading;
    struct point2 size = point2_sub(bounds.max, bounds.min);
    int64_t offset = cross(heading, point2_sub(bounds.min, gathering->from)) +
                     cross(heading, point2_sub(bounds.max, gathering->from));
    return llabs(offset) > llabs(heading.x) * size.z + llabs(heading.z) * size.x;
}

static void gather_bucket(struct gathering *gathering, const hash_bucket *bucket)
{
    for (size_t i = 0; i < bucket->count; i++) {
        const struct hash_entry *entry = &bucket->items[i];
        if (!bounds_meet(entry->bounds, gathering->bounds) ||
            line_misses(gathering, entry->bounds)) {
            continue;
        }
        struct piece *piece = entry->piece;
        if (piece->visit != gathering->hash->visit && piece->born <= gathering->version &&
            gathering->version < piece->died) {
            piece->visit = gathering->hash->visit;
            ARRAY_PUSH(*gathering->pieces, piece);
        }
    }
}

static void gather_row(struct gathering *gathering, int64_t row, struct span span)
{
    int64_t last = min_i64(tile_of(span.high), tile_of(span.low) + SIDE_BUCKETS - 1);
    for (int64_t column = tile_of(span.low); column <= last; column++) {
        gather_bucket(gathering, bucket_at(gathering->hash, column, row));
    }
}

void object_hash_gather(struct object_hash *hash, uint64_t version, const struct point2 *points,
                        size_t count, piece_list *pieces)
{
    if (!hash->buckets) {
        return;
    }
    struct bounds bounds = bounds_of_points(points, count);
    struct gathering gathering = {hash, version, bounds, points[0], {0, 0}, pieces};
    if (count == 2) {
        gathering.heading = point2_sub(points[1], points[0]);
    }
    hash->visit++;
    gather_bucket(&gathering, &hash->large);
    int64_t first = tile_of(bounds.min.z);
    int64_t last = tile_of(bounds.max.z);
    // Working out a row's span does not pay for a small figure, nor for one that wraps round.
    bool whole_rows = last - first >= SIDE_BUCKETS || last == first ||
                      tile_of(bounds.max.x) - tile_of(bounds.min.x) < 2;
    for (int64_t row = first; row <= min_i64(last, first + SIDE_BUCKETS - 1); row++) {
        int64_t min_z = row * (1 << TILE_SHIFT);
        gather_row(&gathering, row,
                   whole_rows ? (struct span){bounds.min.x, bounds.max.x}
                              : span_of(points, count, min_z, min_z + (1 << TILE_SHIFT)));
    }
}
