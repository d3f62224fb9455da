#include "nav/objects/object_hash.h"

#include "nav/span.h"
#include "world/box_tree.h"

// Tiles of 8.192 m wrap round a square of buckets, so places a kilometre apart may share one.
enum {
    TILE_SHIFT = 13,
    SIDE_BUCKETS = 128,
    BUCKET_COUNT = SIDE_BUCKETS * SIDE_BUCKETS,
    WORD_BITS = 64,
    PIECE_TILE_LIMIT = 256,
    // An edit retires one body at most, so this many keep up with it.
    SWEPT_PER_EDIT = 2,
    SWEPT_PER_RELEASE = 512,
};

// What is looked for. `line` is a segment's, or all zeros, which meets everything.
struct figure {
    struct bounds bounds;
    struct box_line line;
    // How many entries have been held against it.
    size_t entry_count;
};

static int64_t tile_of(int64_t coordinate)
{
    return coordinate >> TILE_SHIFT;
}

static size_t bucket_index(int64_t column, int64_t row)
{
    return (size_t)((row & (SIDE_BUCKETS - 1)) * SIDE_BUCKETS + (column & (SIDE_BUCKETS - 1)));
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
                size_t index = bucket_index(column, row);
                change(&hash->buckets[index], piece);
                uint64_t *word = &hash->filled[index / WORD_BITS];
                *word &= ~(UINT64_C(1) << index % WORD_BITS);
                *word |= (uint64_t)(hash->buckets[index].count > 0) << index % WORD_BITS;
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

// Looks at up to `count` retired bodies, going on from the last, and frees those that nobody holds.
// No version has such a body, so one that waits its turn does no harm.
static void sweep_retired(struct object_hash *hash, size_t count)
{
    for (count = count < hash->retired.count ? count : hash->retired.count; count > 0; count--) {
        if (hash->sweep_end == 0) {
            hash->sweep_end = hash->retired.count;
        }
        struct body *body = &hash->retired.items[--hash->sweep_end];
        if (!is_held(hash, body)) {
            for_each_bucket(hash, body, drop_entry);
            body_finish(body);
            *body = hash->retired.items[--hash->retired.count];
        }
    }
}

void object_hash_remove(struct object_hash *hash, uint32_t id)
{
    hash->version++;
    sweep_retired(hash, SWEPT_PER_EDIT);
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

static void make_buckets(struct object_hash *hash)
{
    if (!hash->buckets) {
        hash->buckets = memory_alloc(BUCKET_COUNT, sizeof *hash->buckets);
        hash->filled = memory_alloc(BUCKET_COUNT / WORD_BITS, sizeof *hash->filled);
    }
}

void object_hash_insert(struct object_hash *hash, struct body *body)
{
    make_buckets(hash);
    hash->piece_count += body->pieces.count;
    for_each_bucket(hash, body, add_entry);
}

void object_hash_clear(struct object_hash *hash)
{
    for (size_t word = 0; word < BUCKET_COUNT / WORD_BITS; word++) {
        for (uint64_t *bits = &hash->filled[word]; *bits != 0; *bits &= *bits - 1) {
            hash->buckets[word * WORD_BITS + (size_t)__builtin_ctzll(*bits)].count = 0;
        }
    }
    hash->large.count = 0;
    hash->piece_count = 0;
}

void object_hash_put(struct object_hash *hash, uint32_t id, const struct obstacle *obstacle)
{
    make_buckets(hash);
    // In a large world a move mostly waits for memory. An object seldom goes far, so this is the
    // bucket that it leaves as well.
    __builtin_prefetch(
        hash->buckets[bucket_index(tile_of(obstacle->at.x), tile_of(obstacle->at.z))].items);
    object_hash_remove(hash, id);
    while (hash->bodies.count <= id) {
        ARRAY_PUSH(hash->bodies, (struct body){0});
    }
    struct body *body = &hash->bodies.items[id];
    body_set_obstacle(body, obstacle);
    body_build(body, id, hash->radius_mm);
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].born = hash->version;
    }
    object_hash_insert(hash, body);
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
    sweep_retired(hash, SWEPT_PER_RELEASE);
}

const struct body *object_hash_body(const struct object_hash *hash, const struct piece *piece)
{
    if (piece->died == UINT64_MAX) {
        return &hash->bodies.items[piece->object];
    }
    const struct body *body = hash->retired.items;
    while (body->pieces.items->died != piece->died) {
        body++;
    }
    return body;
}

void object_hash_finish(struct object_hash *hash)
{
    for (size_t i = 0; i < hash->bodies.count; i++) {
        body_finish(&hash->bodies.items[i]);
    }
    for (size_t i = 0; i < hash->retired.count; i++) {
        body_finish(&hash->retired.items[i]);
    }
    for (size_t i = 0; hash->buckets && i < BUCKET_COUNT; i++) {
        free(hash->buckets[i].items);
    }
    free(hash->buckets);
    free(hash->filled);
    ARRAY_FREE(hash->bodies);
    ARRAY_FREE(hash->retired);
    ARRAY_FREE(hash->holds);
    ARRAY_FREE(hash->large);
}

// Here and below there is no branch on an entry, since it could not be predicted.
static inline void gather_bucket(const hash_bucket *bucket, struct figure *figure,
                                 piece_list *pieces)
{
    size_t count = pieces->count;
    ARRAY_RESERVE(*pieces, count + bucket->count);
    const struct piece **items = pieces->items;
    for (size_t i = 0, end = bucket->count; i < end; i++) {
        const struct hash_entry *entry = &bucket->items[i];
        items[count] = entry->piece;
        count += box_meets(figure->bounds, &figure->line, entry->bounds);
    }
    pieces->count = count;
    figure->entry_count += bucket->count;
}

static inline void gather_row(const struct object_hash *hash, int64_t row, struct span span,
                              struct figure *figure, piece_list *pieces)
{
    int64_t column = tile_of(span.low);
    int64_t end = min_i64(tile_of(span.high) + 1, column + SIDE_BUCKETS);
    while (column < end) {
        size_t first = bucket_index(column, row);
        int64_t width = min_i64(end - column, WORD_BITS - (int64_t)(first % WORD_BITS));
        uint64_t bits = hash->filled[first / WORD_BITS] >> first % WORD_BITS;
        for (bits &= UINT64_MAX >> (WORD_BITS - width); bits != 0; bits &= bits - 1) {
            gather_bucket(&hash->buckets[first + (size_t)__builtin_ctzll(bits)], figure, pieces);
        }
        column += width;
    }
}

// Keeps each piece from `first` on once, if the version has it.
static void sift(struct object_hash *hash, uint64_t version, size_t first, piece_list *pieces)
{
    uint64_t visit = ++hash->visit;
    size_t kept = first;
    for (size_t i = first, end = pieces->count; i < end; i++) {
        // The hash owns its pieces.
        struct piece *piece = (struct piece *)pieces->items[i];
        pieces->items[kept] = piece;
        kept += (piece->visit != visit) & (piece->born <= version) & (version < piece->died);
        piece->visit = visit;
    }
    pieces->count = kept;
}

size_t object_hash_gather(struct object_hash *hash, uint64_t version, const struct point2 *points,
                          size_t count, piece_list *pieces)
{
    size_t first_new = pieces->count;
    if (!hash->buckets) {
        return 0;
    }
    struct bounds bounds = bounds_of_points(points, count);
    struct figure figure = {.bounds = bounds};
    if (count == 2) {
        figure.line = box_line_of(points[0], point2_sub(points[1], points[0]));
    }
    gather_bucket(&hash->large, &figure, pieces);
    int64_t first = tile_of(bounds.min.z);
    int64_t last = tile_of(bounds.max.z);
    // Working out a row's span does not pay for a small figure, nor for one that wraps round.
    bool whole_rows = last - first >= SIDE_BUCKETS || last == first ||
                      tile_of(bounds.max.x) - tile_of(bounds.min.x) < 2;
    for (int64_t row = first; row <= min_i64(last, first + SIDE_BUCKETS - 1); row++) {
        int64_t min_z = row * (1 << TILE_SHIFT);
        struct span span = whole_rows ? (struct span){bounds.min.x, bounds.max.x}
                                      : span_of(points, count, min_z, min_z + (1 << TILE_SHIFT));
        gather_row(hash, row, span, &figure, pieces);
    }
    sift(hash, version, first_new, pieces);
    return figure.entry_count;
}
