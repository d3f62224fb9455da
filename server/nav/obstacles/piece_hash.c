#include "nav/obstacles/piece_hash.h"

#include "world/box_tree.h"
#include "world/span.h"

enum {
    TILE_SHIFT = 13,
    WORD_BITS = 64,
    THIN_MM = 2500,
    PIECE_TILE_LIMIT = 256,
};

// A bit for each bucket of a row.
__extension__ typedef unsigned __int128 row_bits;
_Static_assert((int)PIECE_HASH_SIDE_LIMIT == 2 * WORD_BITS, "The longest row must fill row_bits");

// The region that a gather looks in. It has a line only if testing against that pays.
struct gather_region {
    struct bounds bounds;
    struct box_line line;
    bool has_line;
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
    const struct hash_entry *entries = bucket->items;
    const struct bounds bounds = figure->bounds;
    const struct box_line line = figure->line;
    size_t end = bucket->count;
    if (figure->has_line) {
        for (size_t i = 0; i < end; i++) {
            items[count] = entries[i].piece;
            count += box_meets(bounds, &line, entries[i].bounds);
        }
    } else {
        for (size_t i = 0; i < end; i++) {
            items[count] = entries[i].piece;
            count += box_meets(bounds, NULL, entries[i].bounds);
        }
    }
    pieces->count = count;
    figure->entry_count += bucket->count;
}

// Returns a bit for each bucket of a row that is not empty. Bits past the row's end mean nothing.
static inline row_bits filled_in_row(const struct piece_hash *hash, int64_t row)
{
    size_t first = bucket_index(hash, 0, row);
    const uint64_t *words = &hash->filled[first / WORD_BITS];
    return hash->side > WORD_BITS ? (row_bits)words[1] << WORD_BITS | words[0]
                                  : words[0] >> first % WORD_BITS;
}

// Returns a bit for each column of buckets that a span meets.
static inline row_bits columns_of(const struct piece_hash *hash, struct span span)
{
    row_bits all = ~(row_bits)0 >> (PIECE_HASH_SIDE_LIMIT - hash->side);
    int64_t first = tile_of(span.low) & (hash->side - 1);
    int64_t last = tile_of(span.high) & (hash->side - 1);
    if (span.high < span.low || tile_of(span.high) - tile_of(span.low) >= hash->side) {
        return span.high < span.low ? 0 : all;
    }
    row_bits from_first = all & all << first;
    row_bits to_last = all >> (hash->side - 1 - last);
    return first <= last ? from_first & to_last : from_first | to_last;
}

static inline void gather_row(const struct piece_hash *hash, int64_t row, row_bits columns,
                              struct gather_region *figure, piece_list *pieces)
{
    const hash_bucket *buckets = &hash->buckets[bucket_index(hash, 0, row)];
    for (; columns != 0; columns &= columns - 1) {
        uint64_t low = (uint64_t)columns;
        int column = low != 0 ? __builtin_ctzll(low)
                              : WORD_BITS + __builtin_ctzll((uint64_t)(columns >> WORD_BITS));
        gather_bucket(&buckets[column], figure, pieces);
    }
}

bool piece_hash_may_meet(const struct piece_hash *hash, struct bounds bounds)
{
    if (hash->piece_count == 0 || hash->large.count > 0) {
        return hash->piece_count > 0;
    }
    row_bits columns = columns_of(hash, (struct span){bounds.min.x, bounds.max.x});
    int64_t first = tile_of(bounds.min.z);
    int64_t last = min_i64(tile_of(bounds.max.z), first + hash->side - 1);
    for (int64_t row = first; row <= last; row++) {
        if ((filled_in_row(hash, row) & columns) != 0) {
            return true;
        }
    }
    return false;
}

// If the bounds of a segment are thin, few pieces meet them and miss its line.
static bool is_thin(struct bounds bounds)
{
    return min_i64(bounds.max.x - bounds.min.x, bounds.max.z - bounds.min.z) < THIN_MM;
}

size_t piece_hash_gather(const struct piece_hash *hash, const struct point2 *points, size_t count,
                         piece_list *pieces)
{
    if (hash->piece_count == 0) {
        return 0;
    }
    struct bounds bounds = bounds_of_points(points, count);
    struct gather_region figure = {.bounds = bounds, .has_line = count == 2 && !is_thin(bounds)};
    if (figure.has_line) {
        figure.line = box_line_of(points[0], point2_sub(points[1], points[0]));
    }
    if (hash->large.count > 0) {
        gather_bucket(&hash->large, &figure, pieces);
    }
    int64_t first = tile_of(bounds.min.z);
    int64_t last = tile_of(bounds.max.z);
    // Computing each row's span is not worth it for a small region, or for one that wraps round the
    // buckets.
    bool whole_rows = last - first >= hash->side || last == first ||
                      tile_of(bounds.max.x) - tile_of(bounds.min.x) < 2;
    row_bits columns = columns_of(hash, (struct span){bounds.min.x, bounds.max.x});
    for (int64_t row = first; row <= min_i64(last, first + hash->side - 1); row++) {
        int64_t min_z = row * (1 << TILE_SHIFT);
        row_bits filled = filled_in_row(hash, row) & columns;
        if (filled != 0 && !whole_rows) {
            filled &= columns_of(hash, span_of(points, count, min_z, min_z + (1 << TILE_SHIFT)));
        }
        gather_row(hash, row, filled, &figure, pieces);
    }
    return figure.entry_count;
}
