#include "nav/obstacles/obstacle_set.h"

enum {
    // A layer's hash grows when it has more pieces than this for each bucket.
    PIECES_PER_BUCKET = 2,
    // An edit retires one body at most, so this many keep up with it.
    SWEPT_PER_EDIT = 2,
    SWEPT_PER_RELEASE = 512,
};

// Finds where a layer is in the list, or where it belongs. Returns NULL if it is not there.
static struct obstacle_layer *find_layer(const struct obstacle_set *set, uint32_t number,
                                         size_t *index)
{
    size_t found = 0;
    ARRAY_BISECT(set->layers, found, set->layers.items[found]->number < number);
    *index = found;
    bool exists = found < set->layers.count && set->layers.items[found]->number == number;
    return exists ? set->layers.items[found] : NULL;
}

// Returns the layer of a body, and creates it if need be.
static struct obstacle_layer *layer_of(struct obstacle_set *set, const struct body *body)
{
    struct object_filter filter = body->obstacle.filter;
    if (!filter.has_layer) {
        return &set->common;
    }
    size_t index = 0;
    struct obstacle_layer *layer = find_layer(set, filter.layer, &index);
    if (!layer) {
        layer = memory_alloc(1, sizeof *layer);
        layer->number = filter.layer;
        piece_hash_resize(&layer->hash, 1);
        ARRAY_INSERT(set->layers, index, layer);
    }
    return layer;
}

static void free_layer_if_empty(struct obstacle_set *set, struct object_filter filter)
{
    size_t index = 0;
    struct obstacle_layer *layer = filter.has_layer ? find_layer(set, filter.layer, &index) : NULL;
    if (layer && layer->hash.piece_count == 0) {
        piece_hash_finish(&layer->hash);
        free(layer);
        ARRAY_REMOVE(set->layers, index);
    }
}

static void add_body(struct obstacle_set *set, struct obstacle_layer *layer, struct body *body)
{
    struct piece_hash *hash = &layer->hash;
    if (hash->side == 0) {
        piece_hash_resize(hash, PIECE_HASH_SIDE_LIMIT);
    } else if (hash->side < PIECE_HASH_SIDE_LIMIT &&
               (int64_t)hash->piece_count >= PIECES_PER_BUCKET * hash->side * hash->side) {
        piece_hash_resize(hash, 2 * hash->side);
    }
    layer->current_piece_count += body->pieces.count;
    for (size_t i = 0; i < body->pieces.count; i++) {
        index_array *spare = &set->free_slots;
        body->pieces.items[i].slot =
            spare->count > 0 ? spare->items[--spare->count] : set->slot_count++;
    }
    piece_hash_add(hash, body);
}

static void drop_body(struct obstacle_set *set, struct body *body)
{
    piece_hash_drop(&layer_of(set, body)->hash, body);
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
            free_layer_if_empty(set, body->obstacle.filter);
            body_finish(body);
            *body = set->retired.items[--set->retired.count];
        }
    }
}

// Starts a version that lacks an object. Returns the filter that the object had.
static struct object_filter take_out(struct obstacle_set *set, uint32_t id)
{
    set->version++;
    sweep_retired(set, SWEPT_PER_EDIT);
    if (id >= set->bodies.count || set->bodies.items[id].pieces.count == 0) {
        return (struct object_filter){0};
    }
    struct body *body = &set->bodies.items[id];
    struct object_filter filter = body->obstacle.filter;
    layer_of(set, body)->current_piece_count -= body->pieces.count;
    if (!is_retained(set, body)) {
        drop_body(set, body);
        body->pieces.count = 0;
        return filter;
    }
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].died = set->version;
    }
    ARRAY_PUSH(set->retired, *body);
    *body = (struct body){0};
    return filter;
}

void obstacle_set_remove(struct obstacle_set *set, uint32_t id)
{
    free_layer_if_empty(set, take_out(set, id));
}

void obstacle_set_insert(struct obstacle_set *set, struct body *body)
{
    add_body(set, &set->common, body);
}

void obstacle_set_clear(struct obstacle_set *set)
{
    piece_hash_clear(&set->common.hash);
    set->common.current_piece_count = 0;
    set->slot_count = 0;
}

void obstacle_set_put(struct obstacle_set *set, uint32_t id, const struct obstacle *obstacle)
{
    // In a large world a move mostly waits for memory. An object seldom moves far, so its new
    // bucket is usually its old one too.
    piece_hash_prefetch(&set->common.hash, xz_of(obstacle->at));
    struct object_filter old_filter = take_out(set, id);
    while (set->bodies.count <= id) {
        ARRAY_PUSH(set->bodies, (struct body){0});
    }
    struct body *body = &set->bodies.items[id];
    body_set_obstacle(body, obstacle);
    body_build(body, id, set->radius_mm);
    for (size_t i = 0; i < body->pieces.count; i++) {
        body->pieces.items[i].born = set->version;
    }
    add_body(set, layer_of(set, body), body);
    // The old layer is freed last, since an object that moves mostly stays in it.
    free_layer_if_empty(set, old_filter);
    free_layer_if_empty(set, obstacle->filter);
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
    for (size_t i = 0; i < set->layers.count; i++) {
        piece_hash_finish(&set->layers.items[i]->hash);
        free(set->layers.items[i]);
    }
    piece_hash_finish(&set->common.hash);
    ARRAY_FREE(set->bodies);
    ARRAY_FREE(set->retired);
    ARRAY_FREE(set->retained);
    ARRAY_FREE(set->layers);
    ARRAY_FREE(set->free_slots);
}

struct obstacle_selection obstacle_set_select(const struct obstacle_set *set,
                                              struct character_filter filter)
{
    size_t index = 0;
    const struct obstacle_layer *layer = find_layer(set, filter.layer, &index);
    // A layer that has only retired bodies may be freed while this version is still retained.
    bool is_current = layer && layer->current_piece_count > 0;
    return (struct obstacle_selection){set->version, is_current ? layer : NULL, filter.keys};
}

// Removes from `first` on the duplicates, and the pieces that are not selected. It has no branch on
// a piece, since that could not be predicted.
static void keep_unique(const struct obstacle_set *set, struct obstacle_selection selection,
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
        kept += (by_slot[piece->slot] != visit) & (piece->born <= selection.version) &
                (selection.version < piece->died) & ((piece->key_bit & selection.keys) == 0);
        by_slot[piece->slot] = visit;
    }
    pieces->count = kept;
}

size_t obstacle_set_gather(const struct obstacle_set *set,
                           const struct obstacle_selection *selection, struct piece_visits *visits,
                           const struct point2 *points, size_t count, piece_list *pieces)
{
    size_t first_new = pieces->count;
    size_t entry_count = piece_hash_gather(&set->common.hash, points, count, pieces);
    if (selection->layer) {
        entry_count += piece_hash_gather(&selection->layer->hash, points, count, pieces);
    }
    if (pieces->count > first_new) {
        keep_unique(set, *selection, visits, first_new, pieces);
    }
    return entry_count;
}
