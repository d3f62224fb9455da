#include "client/src/merge.h"

#include "proto/batch.h"

#include <string.h>

enum {
    // Later repaints are not remembered, so the game hears of them again, which does no harm.
    PAINT_LIMIT = 4096
};

// No node has this many objects.
static const uint32_t FIRST_SPARE_NUMBER = UINT32_C(1) << 30;

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const struct merge_name *)a)->name, ((const struct merge_name *)b)->name);
}

static void forget_names(struct merge *merge)
{
    for (size_t i = 0; i < merge->names.count; i++) {
        free(merge->names.items[i].name);
    }
    ARRAY_FREE(merge->names);
}

static void forget_numbers(struct merge *merge)
{
    for (size_t i = 0; i < merge->numbers.count; i++) {
        free(merge->numbers.items[i].item);
    }
    ARRAY_FREE(merge->numbers);
}

void merge_begin(struct merge *merge, struct view *view)
{
    forget_names(merge);
    forget_numbers(merge);
    merge->active = true;
    merge->renumbers = true;
    merge->paints_passed = 0;
    for (size_t i = 0; i < view->characters.count; i++) {
        struct view_character *character = view->characters.items[i].item;
        character->stale = true;
        // A report that the last node has not acted on must be made again.
        character->reported_revision = 0;
    }
    for (size_t i = 0; i < view->objects.count; i++) {
        struct view_object *object = view->objects.items[i].item;
        const struct message_object *about = &object->message->object;
        object->stale = true;
        ARRAY_PUSH(merge->names, (struct merge_name){memory_copy_text(about->name), about->id});
    }
    if (merge->names.count > 0) {
        qsort(merge->names.items, merge->names.count, sizeof *merge->names.items, compare_names);
    }
    for (size_t i = 0; i < merge->edges.count; i++) {
        merge->edges.items[i].stale = true;
    }
}

static bool says_the_same(const struct message *a, const struct message *b)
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

static bool sift_character(struct view *view, const struct message_character *fresh)
{
    struct view_character *known = id_table_find(&view->characters, fresh->id);
    if (!known || !known->stale) {
        return true;
    }
    known->stale = false;
    return known->radius_mm != fresh->radius_mm ||
           !bytes_equal(bytes_of(&known->data), fresh->data);
}

// The game's number for an object of the node's, or one that stands for nothing in view.
static uint32_t number_of(struct merge *merge, const struct view *view, uint32_t wire_number)
{
    const uint32_t *known = id_table_find(&merge->numbers, wire_number);
    uint32_t id = known ? *known : wire_number;
    while (!known && id_table_find(&view->objects, id)) {
        id = FIRST_SPARE_NUMBER + merge->spares_used++ % FIRST_SPARE_NUMBER;
    }
    return id;
}

static struct view_object *find_stale(const struct merge *merge, const struct view *view,
                                      const char *name)
{
    struct merge_name key = {.name = (char *)name};
    const struct merge_name *found =
        merge->names.count == 0
            ? NULL
            : bsearch(&key, merge->names.items, merge->names.count, sizeof key, compare_names);
    struct view_object *object = found ? id_table_find(&view->objects, found->id) : NULL;
    return object && object->stale ? object : NULL;
}

static bool sift_object(struct merge *merge, const struct view *view, struct message *message)
{
    uint32_t wire_number = message->object.id;
    bool is_known = id_table_find(&merge->numbers, wire_number) != NULL;
    struct view_object *former = is_known ? NULL : find_stale(merge, view, message->object.name);
    message->object.id = former ? former->message->object.id : number_of(merge, view, wire_number);
    if (!is_known) {
        id_table_add(&merge->numbers, wire_number,
                     memory_copy(&message->object.id, 1, sizeof message->object.id));
    }
    if (former) {
        former->stale = false;
    }
    return !former || !says_the_same(former->message, message);
}

static void forget_edge(struct merge *merge, size_t index)
{
    free(merge->edges.items[index].name);
    merge->edges.items[index] = merge->edges.items[--merge->edges.count];
}

static void forget_edges_of(struct merge *merge, const struct view_object *object)
{
    for (size_t i = merge->edges.count; object && i-- > 0;) {
        if (strcmp(merge->edges.items[i].name, object->message->object.name) == 0) {
            forget_edge(merge, i);
        }
    }
}

static void sift_removal(struct merge *merge, const struct view *view, uint32_t *number)
{
    if (merge->renumbers) {
        uint32_t wire_number = *number;
        *number = number_of(merge, view, wire_number);
        free(id_table_remove(&merge->numbers, wire_number));
    }
    forget_edges_of(merge, id_table_find(&view->objects, *number));
}

// An edge is only ever told of when it changes, or differs from the world file.
static bool sift_edge(struct merge *merge, const struct message_edge *edge)
{
    for (size_t i = 0; i < merge->edges.count; i++) {
        struct merge_edge *known = &merge->edges.items[i];
        if (known->index != edge->index || strcmp(known->name, edge->name) != 0) {
            continue;
        }
        bool is_news = known->passable != edge->passable;
        known->stale = false;
        if (is_news) {
            forget_edge(merge, i);
        }
        return is_news;
    }
    ARRAY_PUSH(merge->edges, (struct merge_edge){memory_copy_text(edge->name), edge->index,
                                                 edge->passable, false});
    return true;
}

// A fresh view has the repaints in their order, less those that a later one covers.
static bool sift_paint(struct merge *merge, struct message_cells cells)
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

bool merge_sift(struct merge *merge, struct view *view, struct message *message)
{
    switch (message->type) {
    case MESSAGE_CHARACTER:
        return !merge->active || sift_character(view, &message->character);
    case MESSAGE_OBJECT:
        return !merge->renumbers || sift_object(merge, view, message);
    case MESSAGE_OBJECT_GONE:
        sift_removal(merge, view, &message->object.id);
        return true;
    case MESSAGE_HIT:
        if (merge->renumbers && message->hit.kind == HIT_OBJECT) {
            message->hit.object = number_of(merge, view, message->hit.object);
        }
        return true;
    case MESSAGE_EDGE:
        return sift_edge(merge, &message->edge);
    case MESSAGE_CELLS:
        return sift_paint(merge, message->cells);
    default:
        return true;
    }
}

// It goes backwards, since `take` removes each from the view.
void merge_end(struct merge *merge, const struct view *view, int64_t time_ms,
               void (*take)(void *context, const struct message *message), void *context)
{
    merge->active = false;
    forget_names(merge);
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

uint32_t merge_wire_number(const struct merge *merge, uint32_t id)
{
    for (size_t i = 0; i < merge->numbers.count; i++) {
        if (*(const uint32_t *)merge->numbers.items[i].item == id) {
            return merge->numbers.items[i].id;
        }
    }
    return id;
}

void merge_clear(struct merge *merge)
{
    forget_names(merge);
    forget_numbers(merge);
    while (merge->edges.count > 0) {
        forget_edge(merge, merge->edges.count - 1);
    }
    ARRAY_FREE(merge->edges);
    ARRAY_FREE(merge->paints);
    *merge = (struct merge){0};
}
