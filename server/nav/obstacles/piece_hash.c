#include "nav/obstacles/piece_hash.h"

#include "world/box_tree.h"
#include "world/span.h"

enum {
    TILE_SHIFT = 13,
    WORD_BITS = 64,
    PIECE_TILE_LIMIT = 256,
};

// The region that a gather looks in. For a polygon `line` is zeroed, and then meets everything.
struct gather_region {
    struct bounds bounds;
    struct box_line line;
    // The number of entries that have been tested against the region.
    size_t entry_count;
};

static int64_t tile_of(int64_t coordinate)
{
    return coordinate >> TILE_SHIFT;
}

static size_t bucket_index(const struct piece_hash *hash, int64_t column, int64_t row)
{
    return (size_t)((row & (hash->side - 1)) * hash->side + (column & (hash->side - 1)));
}

static size_t bucket_count(const struct piece_hash *hash)
{
    return (size_t)(hash->side * hash->side);
}

static size_t word_count(const struct piece_hash *hash)
{
    return (bucket_count(hash) + WORD_BITS - 1) / WORD_BITS;
}

static void add_entry(hash_bucket *bucket, struct obstacle_piece *piece)
{
    ARRAY_PUSH(*bucket, (struct hash_entry){piece->bounds, piece});
}

static void drop_entry(hash_bucket *bucket, struct obstacle_piece *piece)
{
    struct hash_entry *entry = bucket->items;
    while (entry->piece != piece) {
        entry++;
    }
    *entry = bucket->items[--bucket->count];
}

static void for_each_bucket(struct piece_hash *hash, struct obstacle_piece *piece,
                            void (*change)(hash_bucket *, struct obstacle_piece *))
{
    struct span columns = {tile_of(piece->bounds.min.x), tile_of(piece->bounds.max.x)};
    struct span rows = {tile_of(piece->bounds.min.z), tile_of(piece->bounds.max.z)};
    if ((columns.high - columns.low + 1) * (rows.high - rows.low + 1) > PIECE_TILE_LIMIT) {
        change(&hash->large, piece);
        return;
    }
    // A piece that wraps round the square is listed only once in each bucket.
    columns.high = min_i64(columns.high, columns.low + hash->side - 1);
    rows.high = min_i64(rows.high, rows.low + hash->side - 1);
    for (int64_t row = rows.low; row <= rows.high; row++) {
        for (int64_t column = columns.low; column <= columns.high; column++) {
            size_t index = bucket_index(hash, column, row);
            change(&hash->buckets[index], piece);
            uint64_t *word = &hash->filled[index / WORD_BITS];
            *word &= ~(UINT64_C(1) << index % WORD_BITS);
            *word |= (uint64_t)(hash->buckets[index].count > 0) << index % WORD_BITS;
        }
    }
}

void piece_hash_add(struct piece_hash *hash, struct body *body)
{
    hash->piece_count += body->pieces.count;
    for (size_t i = 0; i < body->pieces.count; i++) {
        for_each_bucket(hash, &body->pieces.items[i], add_entry);
    }
}

void piece_hash_drop(struct piece_hash *hash, struct body *body)
{
    hash->piece_count -= body->pieces.count;
    for (size_t i = 0; i < body->pieces.count; i++) {
        for_each_bucket(hash, &body->pieces.items[i], drop_entry);
    }
}

void piece_hash_prefetch(const struct piece_hash *hash, struct point2 point)
{
    if (hash->buckets) {
        __builtin_prefetch(
            hash->buckets[bucket_index(hash, tile_of(point.x), tile_of(point.z))].items);
    }
}

void piece_hash_resize(struct piece_hash *hash, int64_t side)
{
    struct piece_hash old = *hash;
    hash->side = side;
    hash->buckets = memory_alloc(bucket_count(hash), sizeof *hash->buckets);
    hash->filled = memory_alloc(word_count(hash), sizeof *hash->filled);
    for (size_t index = 0; index < bucket_count(&old); index++) {
        for (size_t i = 0; i < old.buckets[index].count; i++) {
            // The bucket of a piece's first tile moves it, and the others leave it.
            struct hash_entry entry = old.buckets[index].items[i];
            struct point2 first = entry.bounds.min;
            if (bucket_index(&old, tile_of(first.x), tile_of(first.z)) == index) {
                for_each_bucket(hash, entry.piece, add_entry);
            }
        }
    }
    old.large = (hash_bucket){0};
    piece_hash_finish(&old);
}

void piece_hash_clear(struct piece_hash *hash)
{
    for (size_t word = 0; word < word_count(hash); word++) {
        for (uint64_t *bits = &hash->filled[word]; *bits != 0; *bits &= *bits - 1) {
            hash->buckets[word * WORD_BITS + (size_t)__builtin_ctzll(*bits)].count = 0;
        }
    }
    hash->large.count = 0;
    hash->piece_count = 0;
}

void piece_hash_finish(struct piece_hash *hash)
{
    for (size_t i = 0; i < bucket_count(hash); i++) {
        free(hash->buckets[i].items);
    }
    free(hash->buckets);
    free(hash->filled);
    ARRAY_FREE(hash->large);
}

// This has no branch on an entry, since it could not be predicted.
static inline void gather_bucket(const hash_bucket *bucket, struct gather_region *figure,
                                 piece_list *pieces)
{
    size_t count = pieces->count;
    ARRAY_RESERVE(*pieces, count + bucket->count);
    const struct obstacle_piece **items = pieces->items;
    for (size_t i = 0, end = bucket->count; i < end; i++) {
        const struct hash_entry *entry = &bucket->items[i];
        items[count] = entry->piece;
        count += box_meets(figure->bounds, &figure->line, entry->bounds);
    }
    pieces->count = count;
    figure->entry_count += bucket->count;
}

static inline void gather_row(const struct piece_hash *hash, int64_t row, struct span span,
                              struct gather_region *figure, piece_list *pieces)
{
    int64_t column = tile_of(span.low);
    int64_t end = min_i64(tile_of(span.high) + 1, column + hash->side);
    // A run of columns stays within one word of bits, and within one row of buckets.
    int64_t run = min_i64(hash->side, WORD_BITS);
    while (column < end) {
        size_t first = bucket_index(hash, column, row);
        int64_t width = min_i64(end - column, run - (column & (run - 1)));
        uint64_t bits = hash->filled[first / WORD_BITS] >> first % WORD_BITS;
        for (bits &= UINT64_MAX >> (WORD_BITS - width); bits != 0; bits &= bits - 1) {
            gather_bucket(&hash->buckets[first + (size_t)__builtin_ctzll(bits)], figure, pieces);
        }
        column += width;
    }
}

size_t piece_hash_gather(const struct piece_hash *hash, const struct point2 *points, size_t count,
                         piece_list *pieces)
{
    if (hash->piece_count == 0) {
        return 0;
    }
    struct bounds bounds = bounds_of_points(points, count);
    struct gather_region figure = {.bounds = bounds};
    if (count == 2) {
        figure.line = box_line_of(points[0], point2_sub(points[1], points[0]));
    }
    gather_bucket(&hash->large, &figure, pieces);
    int64_t first = tile_of(bounds.min.z);
    int64_t last = tile_of(bounds.max.z);
    // Computing each row's span is not worth it for a small region, or for one that wraps round the
    // buckets.
    bool whole_rows = last - first >= hash->side || last == first ||
                      tile_of(bounds.max.x) - tile_of(bounds.min.x) < 2;
    for (int64_t row = first; row <= min_i64(last, first + hash->side - 1); row++) {
        int64_t min_z = row * (1 << TILE_SHIFT);
        struct span span = whole_rows ? (struct span){bounds.min.x, bounds.max.x}
                                      : span_of(points, count, min_z, min_z + (1 << TILE_SHIFT));
        gather_row(hash, row, span, &figure, pieces);
    }
    return figure.entry_count;
}
