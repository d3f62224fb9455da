#include "proto/message.h"

#include "proto/schema.h"

#include <stdalign.h>
#include <string.h>

// The memory behind a copied message, which takes its texts and points. While `memory` is NULL,
// only the size is counted.
struct message_block {
    char *memory;
    size_t size;
};

static const void *copy_to_block(struct message_block *block, const void *items, size_t size)
{
    if (size == 0) {
        return NULL;
    }
    size_t offset = block->size;
    size_t alignment = alignof(struct point3);
    block->size += (size + alignment - 1) / alignment * alignment;
    return block->memory ? memcpy(block->memory + offset, items, size) : items;
}

static void copy_field(struct message_block *block, enum wire_type type, void *member)
{
    if (type == WIRE_NAME || type == WIRE_TEXT) {
        const char **text = member;
        *text = copy_to_block(block, *text, *text ? strlen(*text) + 1 : 0);
    } else if (type == WIRE_DATA) {
        struct bytes *bytes = member;
        bytes->data = copy_to_block(block, bytes->data, bytes->size);
    } else if (type == WIRE_SHAPE) {
        struct shape_spec *form = member;
        size_t count = form->kind == SHAPE_SPEC_OUTLINE ? form->outline_count : 0;
        form->outline = copy_to_block(block, form->outline, count * sizeof *form->outline);
    } else if (type == WIRE_PLACES || type == WIRE_WAYPOINTS) {
        struct point_list *list = member;
        list->items = copy_to_block(block, list->items, list->count * sizeof *list->items);
    } else if (type == WIRE_MOTION) {
        struct motion_spec *motion = member;
        motion->points =
            copy_to_block(block, motion->points, motion->count * sizeof *motion->points);
    }
}

static size_t copy_borrowed(struct message *message, void *memory)
{
    struct message_block block = {memory, sizeof *message};
    const struct schema *schema = schema_of(message->type);
    for (size_t i = 0; schema && i < schema->count; i++) {
        copy_field(&block, schema->fields[i].type,
                   message_member(message, schema->fields[i].offset));
    }
    return block.size;
}

size_t message_copy_size(const struct message *message)
{
    struct message measured = *message;
    return copy_borrowed(&measured, NULL);
}

struct message *message_copy(const struct message *message)
{
    struct message *copy = memory_resize(NULL, message_copy_size(message), 1);
    *copy = *message;
    copy_borrowed(copy, copy);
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

enum command_effect message_effect_of(enum message_type type)
{
    const struct schema *schema = schema_of(type);
    return schema ? schema->effect : EFFECT_NONE;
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
    return (size_t)reason < SCHEMA_REASONS.count ? SCHEMA_REASONS.names[reason] : "unknown";
}

const char *path_status_name(enum path_status status)
{
    return (size_t)status < SCHEMA_STATUSES.count ? SCHEMA_STATUSES.names[status] : "unknown";
}

const char *leg_kind_name(enum leg_kind kind)
{
    return (size_t)kind < SCHEMA_LEG_KINDS.count ? SCHEMA_LEG_KINDS.names[kind] : "unknown";
}
