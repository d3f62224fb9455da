#include "proto/batch.h"

#include "proto/schema.h"
#include "proto/waypoints.h"
#include "shared/base/text.h"

#include <assert.h>
#include <msgpack.h>
#include <string.h>

enum {
    // The longest header that an array can have.
    HEADER_ROOM = 5
};

struct batch_header {
    uint8_t data[HEADER_ROOM];
    size_t size;
};

static int append(void *context, const char *data, size_t size)
{
    byte_array *buffer = context;
    ARRAY_APPEND(*buffer, data, size);
    return 0;
}

static void pack_point2(msgpack_packer *packer, struct point2 point)
{
    msgpack_pack_array(packer, 2);
    msgpack_pack_int32(packer, point.x);
    msgpack_pack_int32(packer, point.z);
}

static void pack_point3(msgpack_packer *packer, struct point3 point)
{
    if (point.y == POINT_TOPMOST) {
        pack_point2(packer, xz_of(point));
        return;
    }
    msgpack_pack_array(packer, 3);
    msgpack_pack_int32(packer, point.x);
    msgpack_pack_int32(packer, point.y);
    msgpack_pack_int32(packer, point.z);
}

static void pack_places(msgpack_packer *packer, const struct point_list *places)
{
    msgpack_pack_array(packer, places->count);
    for (size_t i = 0; i < places->count; i++) {
        pack_point3(packer, places->items[i]);
    }
}

static void pack_form(msgpack_packer *packer, const struct shape_spec *form)
{
    msgpack_pack_array(packer, form->kind == SHAPE_SPEC_BOX ? 4 : 3);
    msgpack_pack_uint32(packer, form->kind);
    if (form->kind == SHAPE_SPEC_OUTLINE) {
        msgpack_pack_array(packer, form->outline_count);
        for (size_t i = 0; i < form->outline_count; i++) {
            pack_point2(packer, form->outline[i]);
        }
    } else {
        msgpack_pack_int32(packer, form->size_mm.x);
    }
    msgpack_pack_int32(packer, form->size_mm.y);
    if (form->kind == SHAPE_SPEC_BOX) {
        msgpack_pack_int32(packer, form->size_mm.z);
    }
}

static void pack_string(msgpack_packer *packer, enum wire_type type, const char *text)
{
    size_t length = text ? strlen(text) : 0;
    if (type == WIRE_TEXT) {
        // A cause that was cut to fit a buffer may end in half a character.
        length = text_valid_length(text, length);
    }
    msgpack_pack_str(packer, length);
    msgpack_pack_str_body(packer, text, length);
}

static void pack_bytes(msgpack_packer *packer, struct bytes bytes)
{
    msgpack_pack_bin(packer, bytes.size);
    msgpack_pack_bin_body(packer, bytes.data, bytes.size);
}

static void pack_scratch(msgpack_packer *packer, byte_array *scratch)
{
    pack_bytes(packer, bytes_of(scratch));
    scratch->count = 0;
}

static uint32_t path_flags(const struct message_path *path)
{
    return (path->status & PATH_FLAGS_STATUS) | (path->teleport ? PATH_FLAG_TELEPORT : 0) |
           (path->interim ? PATH_FLAG_INTERIM : 0) | (path->keeps_yaw ? PATH_FLAG_KEEPS_YAW : 0) |
           (uint32_t)path->kind << PATH_FLAGS_KIND_SHIFT;
}

static bool is_nil(const struct message *message, const struct schema_field *field)
{
    const void *value = message_const_member(message, field->offset);
    if (field->given_offset) {
        return !*(const bool *)message_const_member(message, field->given_offset);
    }
    switch (field->type) {
    case WIRE_BOOL:
        return field->trailing && !*(const bool *)value;
    case WIRE_INT32:
    case WIRE_UINT32:
        return field->trailing && *(const uint32_t *)value == 0;
    case WIRE_INT64:
        return field->trailing && *(const int64_t *)value == 0;
    case WIRE_DATA:
        return field->trailing && ((const struct bytes *)value)->size == 0;
    case WIRE_PLACES:
        return field->trailing && ((const struct point_list *)value)->count == 0;
    case WIRE_NAME:
        return *(const char *const *)value == NULL;
    case WIRE_TEXT:
        return field->optional && *(const char *const *)value == NULL;
    case WIRE_SHAPE:
        return ((const struct shape_spec *)value)->kind == SHAPE_SPEC_NONE;
    case WIRE_MOTION:
        return ((const struct motion_spec *)value)->count == 0;
    default:
        return false;
    }
}

static void pack_field(msgpack_packer *packer, enum wire_type type, const void *value,
                       byte_array *scratch)
{
    switch (type) {
    case WIRE_BOOL:
        (*(const bool *)value ? msgpack_pack_true : msgpack_pack_false)(packer);
        break;
    case WIRE_INT32:
        msgpack_pack_int32(packer, *(const int32_t *)value);
        break;
    case WIRE_UINT32:
        msgpack_pack_uint32(packer, *(const uint32_t *)value);
        break;
    case WIRE_INT64:
        msgpack_pack_int64(packer, *(const int64_t *)value);
        break;
    case WIRE_NAME:
    case WIRE_TEXT:
        pack_string(packer, type, *(const char *const *)value);
        break;
    case WIRE_DATA:
        pack_bytes(packer, *(const struct bytes *)value);
        break;
    case WIRE_POINT:
    case WIRE_PLACE:
        pack_point3(packer, *(const struct point3 *)value);
        break;
    case WIRE_DIRECTION:
        pack_point2(packer, *(const struct point2 *)value);
        break;
    case WIRE_SHAPE:
        pack_form(packer, value);
        break;
    case WIRE_PLACES:
        pack_places(packer, value);
        break;
    case WIRE_WAYPOINTS:
        waypoints_pack(scratch, *(const struct point_list *)value);
        pack_scratch(packer, scratch);
        break;
    case WIRE_MOTION:
        waypoints_pack_motion(scratch, *(const struct motion_spec *)value);
        pack_scratch(packer, scratch);
        break;
    case WIRE_PATH_FLAGS:
        msgpack_pack_uint32(packer, path_flags(value));
        break;
    }
}

static void keep_header_room(struct batch *batch)
{
    if (batch->buffer.count == 0) {
        ARRAY_RESERVE(batch->buffer, HEADER_ROOM);
        batch->buffer.count = HEADER_ROOM;
    }
}

void batch_add(struct batch *batch, const struct message *message)
{
    const struct schema *schema = schema_of(message->type);
    assert(schema);
    keep_header_room(batch);
    msgpack_packer packer = {&batch->buffer, append};
    size_t count = schema->count;
    while (count > 0 && schema->fields[count - 1].trailing &&
           is_nil(message, &schema->fields[count - 1])) {
        count--;
    }
    msgpack_pack_array(&packer, 1 + count);
    msgpack_pack_uint32(&packer, message->type);
    for (size_t i = 0; i < count; i++) {
        const struct schema_field *field = &schema->fields[i];
        if (is_nil(message, field)) {
            msgpack_pack_nil(&packer);
        } else {
            pack_field(&packer, field->type, message_const_member(message, field->offset),
                       &batch->scratch);
        }
    }
    batch->count++;
}

static size_t body_size(const struct batch *batch)
{
    return batch->count > 0 ? batch->buffer.count - HEADER_ROOM : 0;
}

void batch_append(struct batch *batch, const struct batch *other)
{
    if (other->count > 0) {
        keep_header_room(batch);
        append(&batch->buffer, (const char *)other->buffer.items + HEADER_ROOM, body_size(other));
        batch->count += other->count;
    }
}

static int keep_header(void *context, const char *data, size_t size)
{
    struct batch_header *header = context;
    memcpy(header->data + header->size, data, size);
    header->size += size;
    return 0;
}

static struct batch_header header_of(const struct batch *batch)
{
    struct batch_header header = {0};
    msgpack_packer packer = {&header, keep_header};
    msgpack_pack_array(&packer, batch->count);
    return header;
}

size_t batch_size(const struct batch *batch)
{
    return header_of(batch).size + body_size(batch);
}

struct bytes batch_bytes(struct batch *batch)
{
    keep_header_room(batch);
    struct batch_header header = header_of(batch);
    uint8_t *start = batch->buffer.items + HEADER_ROOM - header.size;
    memcpy(start, header.data, header.size);
    return (struct bytes){start, header.size + body_size(batch)};
}

void batch_clear(struct batch *batch)
{
    batch->buffer.count = 0;
    batch->count = 0;
}

void batch_finish(struct batch *batch)
{
    ARRAY_FREE(batch->buffer);
    ARRAY_FREE(batch->scratch);
    batch->count = 0;
}
