#include "nav/obstacles/obstacle_set.h"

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

static size_t bucket_index(int64_t column, int64_t row)
{
    return (size_t)((row & (SIDE_BUCKETS - 1)) * SIDE_BUCKETS + (column & (SIDE_BUCKETS - 1)));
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

static void for_each_bucket(struct obstacle_set *set, struct body *body,
                            void (*change)(hash_bucket *, struct obstacle_piece *))
{
    for (size_t i = 0; i < body->pieces.count; i++) {
        struct obstacle_piece *piece = &body->pieces.items[i];
        struct span columns = {tile_of(piece->bounds.min.x), tile_of(piece->bounds.max.x)};
        struct span rows = {tile_of(piece->bounds.min.z), tile_of(piece->bounds.max.z)};
        if ((columns.high - columns.low + 1) * (rows.high - rows.low + 1) > PIECE_TILE_LIMIT) {
            change(&set->large, piece);
            continue;
        }
        for (int64_t row = rows.low; row <= rows.high; row++) {
            for (int64_t column = columns.low; column <= columns.high; column++) {
                size_t index = bucket_index(column, row);
                change(&set->buckets[index], piece);
                uint64_t *word = &set->filled[index / WORD_BITS];
                *word &= ~(UINT64_C(1) << index % WORD_BITS);
                *word |= (uint64_t)(set->buckets[index].count > 0) << index % WORD_BITS;
            }
        }
    }
}

static void drop_body(struct obstacle_set *set, struct body *body)
{
    for_each_bucket(set, body, drop_entry);
    for (size_t i = 0; i < body->pieces.count; i++) {
        ARRAY_PUSH(set->free_slots, body->pieces.items[i].slot);
    }
}

static bool is_retained(const struct obstacle_set *set, const struct body *body)
{
    const struct obstacle_piece *piece = body->pieces.items;
    for (size_t i = 0; i < set->retained.count; i++) {
        if (piece->born <= set->retained.items[i] && set->retained.items[i] < piece->died) {
            return true;
        }
    }
    return false;
}

// Checks up to `count` retired bodies, continuing from the last call, and frees those that no
// retained version has. Queries ignore such a body, so freeing it late does no harm.
static void sweep_retired(struct obstacle_set *set, size_t count)
{
    for (count = count < set->retired.count ? count : set->retired.count; count > 0; count--) {
        if (set->sweep_end == 0) {
            set->sweep_end = set->retired.count;
        }
        struct body *body = &set->retired.items[--set->sweep_end];
        if (!is_retained(set, body)) {
            drop_body(set, body);
            body_finish(body);
            *body = set->retired.items[--set->retired.count];
        }
    }
}

void obstacle_set_remove(struct obstacle_set *set, uint32_t id)
{
    set->version++;
    sweep_retired(set, SWEPT_PER_EDIT);
    if (id >= set->bodies.count || set->bodies.items[id].pieces.count == 0) {
        return;
    }
    struct body *body = &set->bodies.items[id];
    set->piece_count -= body->pieces.count;
    if (!is_retained(set, body)) {
        drop_body(set, body);
        body->pieces.count = 0;
        return;
    }
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].died = set->version;
    }
    ARRAY_PUSH(set->retired, *body);
    *body = (struct body){0};
}

static void make_buckets(struct obstacle_set *set)
{
    if (!set->buckets) {
        set->buckets = memory_alloc(BUCKET_COUNT, sizeof *set->buckets);
        set->filled = memory_alloc(BUCKET_COUNT / WORD_BITS, sizeof *set->filled);
    }
}

void obstacle_set_insert(struct obstacle_set *set, struct body *body)
{
    make_buckets(set);
    set->piece_count += body->pieces.count;
    for (size_t i = 0; i < body->pieces.count; i++) {
        index_array *spare = &set->free_slots;
        body->pieces.items[i].slot =
            spare->count > 0 ? spare->items[--spare->count] : set->slot_count++;
    }
    for_each_bucket(set, body, add_entry);
}

void obstacle_set_clear(struct obstacle_set *set)
{
    for (size_t word = 0; word < BUCKET_COUNT / WORD_BITS; word++) {
        for (uint64_t *bits = &set->filled[word]; *bits != 0; *bits &= *bits - 1) {
            set->buckets[word * WORD_BITS + (size_t)__builtin_ctzll(*bits)].count = 0;
        }
    }
    set->large.count = 0;
    set->piece_count = 0;
    set->slot_count = 0;
}

void obstacle_set_put(struct obstacle_set *set, uint32_t id, const struct obstacle *obstacle)
{
    make_buckets(set);
    // In a large world a move mostly waits for memory. An object seldom moves far, so its new
    // bucket is usually its old one too.
    __builtin_prefetch(
        set->buckets[bucket_index(tile_of(obstacle->at.x), tile_of(obstacle->at.z))].items);
    obstacle_set_remove(set, id);
    while (set->bodies.count <= id) {
        ARRAY_PUSH(set->bodies, (struct body){0});
    }
    struct body *body = &set->bodies.items[id];
    body_set_obstacle(body, obstacle);
    body_build(body, id, set->radius_mm);
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].born = set->version;
    }
    obstacle_set_insert(set, body);
}

uint64_t obstacle_set_retain(struct obstacle_set *set)
{
    ARRAY_PUSH(set->retained, set->version);
    return set->version;
}

void obstacle_set_release(struct obstacle_set *set, uint64_t version)
{
    uint64_t *slot = set->retained.items;
    while (*slot != version) {
        slot++;
    }
    *slot = set->retained.items[--set->retained.count];
    sweep_retired(set, SWEPT_PER_RELEASE);
}

const struct body *obstacle_set_body(const struct obstacle_set *set,
                                     const struct obstacle_piece *piece)
{
    if (piece->died == UINT64_MAX) {
        return &set->bodies.items[piece->object];
    }
    const struct body *body = set->retired.items;
    while (body->pieces.items->died != piece->died) {
        body++;
    }
    return body;
}

void obstacle_set_finish(struct obstacle_set *set)
{
    for (size_t i = 0; i < set->bodies.count; i++) {
        body_finish(&set->bodies.items[i]);
    }
    for (size_t i = 0; i < set->retired.count; i++) {
        body_finish(&set->retired.items[i]);
    }
    for (size_t i = 0; set->buckets && i < BUCKET_COUNT; i++) {
        free(set->buckets[i].items);
    }
    free(set->buckets);
    free(set->filled);
    ARRAY_FREE(set->bodies);
    ARRAY_FREE(set->retired);
    ARRAY_FREE(set->retained);
    ARRAY_FREE(set->large);
    ARRAY_FREE(set->free_slots);
}

// Here and below there is no branch on an entry, since it could not be predicted.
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

static inline void gather_row(const struct obstacle_set *set, int64_t row, struct span span,
                              struct gather_region *figure, piece_list *pieces)
{
    int64_t column = tile_of(span.low);
    int64_t end = min_i64(tile_of(span.high) + 1, column + SIDE_BUCKETS);
    while (column < end) {
        size_t first = bucket_index(column, row);
        int64_t width = min_i64(end - column, WORD_BITS - (int64_t)(first % WORD_BITS));
        uint64_t bits = set->filled[first / WORD_BITS] >> first % WORD_BITS;
        for (bits &= UINT64_MAX >> (WORD_BITS - width); bits != 0; bits &= bits - 1) {
            gather_bucket(&set->buckets[first + (size_t)__builtin_ctzll(bits)], figure, pieces);
        }
        column += width;
    }
}

// Removes from `first` on the duplicates, and the pieces that the version does not have.
static void keep_unique(const struct obstacle_set *set, uint64_t version,
                        struct piece_visits *visits, size_t first, piece_list *pieces)
{
    while (visits->by_slot.count < set->slot_count) {
        ARRAY_PUSH(visits->by_slot, 0);
    }
    uint64_t *by_slot = visits->by_slot.items;
    uint64_t visit = ++visits->number;
    const struct obstacle_piece **items = pieces->items;
    size_t kept = first;
    for (size_t i = first, end = pieces->count; i < end; i++) {
        const struct obstacle_piece *piece = items[i];
        items[kept] = piece;
        kept +=
            (by_slot[piece->slot] != visit) & (piece->born <= version) & (version < piece->died);
        by_slot[piece->slot] = visit;
    }
    pieces->count = kept;
}

size_t obstacle_set_gather(const struct obstacle_set *set, uint64_t version,
                           struct piece_visits *visits, const struct point2 *points, size_t count,
                           piece_list *pieces)
{
    size_t first_new = pieces->count;
    if (!set->buckets) {
        return 0;
    }
    struct bounds bounds = bounds_of_points(points, count);
    struct gather_region figure = {.bounds = bounds};
    if (count == 2) {
        figure.line = box_line_of(points[0], point2_sub(points[1], points[0]));
    }
    gather_bucket(&set->large, &figure, pieces);
    int64_t first = tile_of(bounds.min.z);
    int64_t last = tile_of(bounds.max.z);
    // Computing each row's span is not worth it for a small region, or for one that wraps round the
    // buckets.
    bool whole_rows = last - first >= SIDE_BUCKETS || last == first ||
                      tile_of(bounds.max.x) - tile_of(bounds.min.x) < 2;
    for (int64_t row = first; row <= min_i64(last, first + SIDE_BUCKETS - 1); row++) {
        int64_t min_z = row * (1 << TILE_SHIFT);
        struct span span = whole_rows ? (struct span){bounds.min.x, bounds.max.x}
                                      : span_of(points, count, min_z, min_z + (1 << TILE_SHIFT));
        gather_row(set, row, span, &figure, pieces);
    }
    if (pieces->count > first_new) {
        keep_unique(set, version, visits, first_new, pieces);
    }
    return figure.entry_count;
}
