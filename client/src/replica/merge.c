#include "client/src/replica/merge.h"

#include "proto/batch.h"

#include <string.h>

enum {
    // Paints beyond this count are not remembered, so their events are raised again after a
    // hand-off, which does no harm.
    PAINT_LIMIT = 4096
};

// Spare ids start here, since no node has this many objects.
static const uint32_t FIRST_SPARE_ID = UINT32_C(1) << 30;

void merge_begin(struct view_merge *merge, struct replica_view *view)
{
    hash_map_finish(&merge->ids_by_name, NULL);
    hash_map_finish(&merge->ids_by_wire_id, NULL);
    merge->active = true;
    merge->renumbers = true;
    merge->paints_passed = 0;
    for (size_t i = 0; i < view->characters.count; i++) {
        struct view_character *character = view->characters.items[i].item;
        character->stale = true;
        // The previous node may not have acted on the last report, so it must be made again.
        character->reported_revision = 0;
    }
    for (size_t i = 0; i < view->objects.count; i++) {
        struct view_object *object = view->objects.items[i].item;
        const struct message_object *about = &object->message->object;
        object->stale = true;
        hash_map_insert(&merge->ids_by_name, text_key(about->name))->index = about->id;
    }
    for (size_t i = 0; i < merge->edges.count; i++) {
        merge->edges.items[i].stale = true;
    }
}

static bool messages_equal(const struct message *a, const struct message *b)
{
    struct batch first = {0};
    struct batch second = {0};
    batch_add(&first, a);
    batch_add(&second, b);
    bool same = bytes_equal(batch_bytes(&first), batch_bytes(&second));
    batch_finish(&first);
    batch_finish(&second);
    return same;
}

static bool filter_character(struct replica_view *view, const struct message_character *fresh)
{
    struct view_character *known = id_table_find(&view->characters, fresh->id);
    if (!known || !known->stale) {
        return true;
    }
    known->stale = false;
    return !messages_equal(&(struct message){MESSAGE_CHARACTER, .character = known->about},
                           &(struct message){MESSAGE_CHARACTER, .character = *fresh});
}

// Returns the game's id for one of the node's objects. An unknown object gets an id that nothing in
// view has.
static uint32_t game_id_of(struct view_merge *merge, const struct replica_view *view,
                           uint32_t wire_id)
{
    const struct hash_map_entry *known = hash_map_find(&merge->ids_by_wire_id, number_key(wire_id));
    uint32_t id = known ? (uint32_t)known->index : wire_id;
    while (!known && id_table_find(&view->objects, id)) {
        id = FIRST_SPARE_ID + merge->spares_used++ % FIRST_SPARE_ID;
    }
    return id;
}

static struct view_object *find_stale(const struct view_merge *merge,
                                      const struct replica_view *view, const char *name)
{
    const struct hash_map_entry *found = hash_map_find(&merge->ids_by_name, text_key(name));
    struct view_object *object =
        found ? id_table_find(&view->objects, (uint32_t)found->index) : NULL;
    return object && object->stale ? object : NULL;
}

static bool filter_object(struct view_merge *merge, const struct replica_view *view,
                          struct message *message)
{
    uint32_t wire_id = message->object.id;
    bool is_known = hash_map_find(&merge->ids_by_wire_id, number_key(wire_id)) != NULL;
    struct view_object *previous = is_known ? NULL : find_stale(merge, view, message->object.name);
    message->object.id = previous ? previous->message->object.id : game_id_of(merge, view, wire_id);
    hash_map_insert(&merge->ids_by_wire_id, number_key(wire_id))->index = message->object.id;
    if (previous) {
        previous->stale = false;
    }
    return !previous || !messages_equal(previous->message, message);
}

static void forget_edge(struct view_merge *merge, size_t index)
{
    free(merge->edges.items[index].name);
    merge->edges.items[index] = merge->edges.items[--merge->edges.count];
}

static void forget_edges_of(struct view_merge *merge, const struct view_object *object)
{
    for (size_t i = merge->edges.count; object && i-- > 0;) {
        if (strcmp(merge->edges.items[i].name, object->message->object.name) == 0) {
            forget_edge(merge, i);
        }
    }
}

static void filter_removal(struct view_merge *merge, const struct replica_view *view,
                           uint32_t *number)
{
    if (merge->renumbers) {
        uint32_t wire_id = *number;
        *number = game_id_of(merge, view, wire_id);
        hash_map_remove(&merge->ids_by_wire_id, number_key(wire_id));
    }
    forget_edges_of(merge, id_table_find(&view->objects, *number));
}

// A node sends an edge only when it changes or differs from the world file, so a second change
// restores it.
static bool filter_edge(struct view_merge *merge, const struct message_edge *edge)
{
    for (size_t i = 0; i < merge->edges.count; i++) {
        struct merge_edge *known = &merge->edges.items[i];
        if (known->index != edge->index || strcmp(known->name, edge->name) != 0) {
            continue;
        }
        bool is_new = known->passable != edge->passable;
        known->stale = false;
        if (is_new) {
            forget_edge(merge, i);
        }
        return is_new;
    }
    ARRAY_PUSH(merge->edges, (struct merge_edge){memory_copy_text(edge->name), edge->index,
                                                 edge->passable, false});
    return true;
}

// A fresh view lists the paints in order, without those that a later one covers.
static bool filter_paint(struct view_merge *merge, struct message_cells cells)
{
    while (merge->active && merge->paints_passed < merge->paints.count) {
        struct message_cells known = merge->paints.items[merge->paints_passed++];
        if (known.cost == cells.cost && point2_equal(known.area.min, cells.area.min) &&
            point2_equal(known.area.max, cells.area.max)) {
            return false;
        }
    }
    if (merge->paints.count < PAINT_LIMIT) {
        ARRAY_PUSH(merge->paints, cells);
    }
    merge->paints_passed = merge->paints.count;
    return true;
}

// In a cluster, a fresh view may repeat an entry, or be ahead of an exit that is still on its way.
static bool filter_crossing(struct view_merge *merge, const struct message *message)
{
    const struct message_crossing *crossing = &message->crossing;
    byte_array pair = {0};
    ARRAY_APPEND(pair, (const uint8_t *)&crossing->character, sizeof crossing->character);
    ARRAY_APPEND(pair, (const uint8_t *)crossing->name, strlen(crossing->name));
    struct hash_key key = bytes_key(pair.items, pair.count);
    size_t old_count = merge->entries.count;
    if (message->type == MESSAGE_ENTERED) {
        hash_map_insert(&merge->entries, key);
    } else {
        hash_map_remove(&merge->entries, key);
    }
    ARRAY_FREE(pair);
    return merge->entries.count != old_count;
}

bool merge_filter(struct view_merge *merge, struct replica_view *view, struct message *message)
{
    switch (message->type) {
    case MESSAGE_CHARACTER:
        return !merge->active || filter_character(view, &message->character);
    case MESSAGE_OBJECT:
        return !merge->renumbers || filter_object(merge, view, message);
    case MESSAGE_OBJECT_GONE:
        filter_removal(merge, view, &message->object.id);
        return true;
    case MESSAGE_HIT:
        if (merge->renumbers && message->hit.kind == HIT_OBJECT) {
            message->hit.object = game_id_of(merge, view, message->hit.object);
        }
        return true;
    case MESSAGE_ENTERED:
    case MESSAGE_EXITED:
        if (merge->renumbers) {
            message->crossing.object = game_id_of(merge, view, message->crossing.object);
        }
        return filter_crossing(merge, message);
    case MESSAGE_EDGE:
        return filter_edge(merge, &message->edge);
    case MESSAGE_CELLS:
        return filter_paint(merge, message->cells);
    default:
        return true;
    }
}

// The loops run backwards, because `take` removes each item from the view.
void merge_end(struct view_merge *merge, const struct replica_view *view, int64_t time_ms,
               void (*take)(void *context, const struct message *message), void *context)
{
    merge->active = false;
    hash_map_finish(&merge->ids_by_name, NULL);
    for (size_t i = view->characters.count; i-- > 0;) {
        const struct view_character *character = view->characters.items[i].item;
        if (character->stale) {
            struct message_character gone = {character->id, .out_of_view = true,
                                             .time_ms = time_ms};
            take(context, &(struct message){MESSAGE_CHARACTER_GONE, .character = gone});
        }
    }
    for (size_t i = view->objects.count; i-- > 0;) {
        const struct view_object *object = view->objects.items[i].item;
        if (object->stale) {
            struct message_object gone = {view->objects.items[i].id, .out_of_view = true};
            forget_edges_of(merge, object);
            take(context, &(struct message){MESSAGE_OBJECT_GONE, .object = gone});
        }
    }
    for (size_t i = merge->edges.count; i-- > 0;) {
        struct merge_edge edge = merge->edges.items[i];
        if (edge.stale) {
            take(context,
                 &(struct message){MESSAGE_EDGE, .edge = {edge.name, edge.index, !edge.passable}});
            forget_edge(merge, i);
        }
    }
}

uint32_t merge_wire_id(const struct view_merge *merge, uint32_t id)
{
    for (size_t i = 0; i < merge->ids_by_wire_id.count; i++) {
        const struct hash_map_entry *entry = &merge->ids_by_wire_id.entries[i];
        if (entry->index == id) {
            return (uint32_t)entry->key.number;
        }
    }
    return id;
}

void merge_clear(struct view_merge *merge)
{
    hash_map_finish(&merge->ids_by_name, NULL);
    hash_map_finish(&merge->ids_by_wire_id, NULL);
    hash_map_finish(&merge->entries, NULL);
    while (merge->edges.count > 0) {
        forget_edge(merge, merge->edges.count - 1);
    }
    ARRAY_FREE(merge->edges);
    ARRAY_FREE(merge->paints);
    *merge = (struct view_merge){0};
}
