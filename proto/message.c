#include "proto/message.h"

#include "proto/schema.h"

#include <stdalign.h>
#include <string.h>

// Lays borrowed data out behind a message. With no memory yet, it only measures.
struct block {
    char *memory;
    size_t size;
};

static const void *keep(struct block *block, const void *items, size_t size)
{
    if (size == 0) {
        return NULL;
    }
    size_t offset = block->size;
    size_t alignment = alignof(struct point3);
    block->size += (size + alignment - 1) / alignment * alignment;
    return block->memory ? memcpy(block->memory + offset, items, size) : items;
}

static void keep_slot(struct block *block, enum slot_kind kind, void *field)
{
    if (kind == SLOT_NAME || kind == SLOT_TEXT) {
        const char **text = field;
        *text = keep(block, *text, *text ? strlen(*text) + 1 : 0);
    } else if (kind == SLOT_DATA) {
        struct bytes *bytes = field;
        bytes->data = keep(block, bytes->data, bytes->size);
    } else if (kind == SLOT_FORM) {
        struct form *form = field;
        size_t count = form->kind == FORM_OUTLINE ? form->outline_count : 0;
        form->outline = keep(block, form->outline, count * sizeof *form->outline);
    } else if (kind == SLOT_PLACES || kind == SLOT_WAYPOINTS) {
        struct point_list *list = field;
        list->items = keep(block, list->items, list->count * sizeof *list->items);
    } else if (kind == SLOT_MOTION) {
        struct motion_plan *motion = field;
        motion->points = keep(block, motion->points, motion->count * sizeof *motion->points);
    }
}

static size_t keep_borrowed(struct message *message, void *memory)
{
    struct block block = {memory, sizeof *message};
    const struct schema *schema = schema_of(message->type);
    for (size_t i = 0; schema && i < schema->count; i++) {
        keep_slot(&block, schema->slots[i].kind, slot_in(message, schema->slots[i].offset));
    }
    return block.size;
}

size_t message_copy_size(const struct message *message)
{
    struct message measured = *message;
    return keep_borrowed(&measured, NULL);
}

struct message *message_copy(const struct message *message)
{
    struct message *copy = memory_resize(NULL, message_copy_size(message), 1);
    *copy = *message;
    keep_borrowed(copy, copy);
    return copy;
}

void message_list_finish(message_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    ARRAY_FREE(*list);
}

enum message_class message_class_of(enum message_type type)
{
    const struct schema *schema = schema_of(type);
    return schema ? schema->message_class : CLASS_FROM_SERVER;
}

uint32_t message_commanded_character(const struct message *message)
{
    enum message_class class = message_class_of(message->type);
    if (class == CLASS_REPORT) {
        return message->report.character;
    }
    return class == CLASS_COMMAND ? message->command.character : 0;
}

const char *message_type_name(enum message_type type)
{
    const struct schema *schema = schema_of(type);
    return schema ? schema->name : "unknown";
}

const char *path_reason_name(enum path_reason reason)
{
    static const char *const names[] = {
        "spawn",   "move",  "steer",  "collision", "blocked",  "pushed",
        "resumed", "speed", "follow", "stop",      "teleport",
    };
    return (size_t)reason < COUNT_OF(names) ? names[reason] : "unknown";
}

const char *path_status_name(enum path_status status)
{
    static const char *const names[] = {"reached", "partial", "no_start"};
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown";
}
