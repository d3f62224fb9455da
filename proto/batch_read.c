// Decodes untrusted packets into messages, holding each field to the limits in the schema.
#include "proto/batch.h"

#include "proto/scan.h"
#include "proto/schema.h"
#include "proto/waypoints.h"
#include "shared/base/text.h"

#include <inttypes.h>
#include <msgpack.h>
#include <string.h>

enum {
    // Enough for a usual message. A larger one takes more, until the next is read.
    ZONE_CHUNK_BYTES = 1024
};

struct batch_reader {
    // The messages still to be read.
    struct bytes rest;
    // The memory that a decoded message borrows. Texts go in the zone, with the unpacked values. No
    // message has two fields that use the same array.
    msgpack_zone zone;
    point3_array points;
    point2_array outline;
};

struct batch_reader *batch_reader_create(void)
{
    struct batch_reader *reader = memory_alloc(1, sizeof *reader);
    if (!msgpack_zone_init(&reader->zone, ZONE_CHUNK_BYTES)) {
        abort();
    }
    return reader;
}

void batch_reader_destroy(struct batch_reader *reader)
{
    if (reader) {
        msgpack_zone_destroy(&reader->zone);
        ARRAY_FREE(reader->points);
        ARRAY_FREE(reader->outline);
        free(reader);
    }
}

static struct bytes after(struct bytes bytes, size_t count)
{
    return (struct bytes){bytes.data + count, bytes.size - count};
}

bool batch_reader_open(struct batch_reader *reader, struct bytes packet, struct error *error)
{
    reader->rest = (struct bytes){0};
    size_t size = scan_value(packet);
    if (size == 0) {
        return error_set(error, "the packet is not MessagePack, or is cut short");
    }
    size_t header_size = scan_array_header(packet);
    if (header_size == 0) {
        return error_set(error, "the packet is not an array of messages");
    }
    if (size < packet.size) {
        return error_set(error, "the packet has %zu bytes after its array", packet.size - size);
    }
    reader->rest = after(packet, header_size);
    return true;
}

static bool whole_number(const msgpack_object *value, int64_t *integer)
{
    switch (value->type) {
    case MSGPACK_OBJECT_POSITIVE_INTEGER:
        *integer = (int64_t)value->via.u64;
        return value->via.u64 <= INT64_MAX;
    case MSGPACK_OBJECT_NEGATIVE_INTEGER:
        *integer = value->via.i64;
        return true;
    case MSGPACK_OBJECT_FLOAT32:
    case MSGPACK_OBJECT_FLOAT64:
        // NaN and the infinities fail this test too.
        if (!(fabs(value->via.f64) < 0x1p63)) {
            return false;
        }
        *integer = (int64_t)value->via.f64;
        return (double)*integer == value->via.f64;
    default:
        return false;
    }
}

// Accepts any encoding of a whole number, floats included, since languages differ in their choice.
static bool decode_integer(const msgpack_object *value, int64_t min, int64_t max, int64_t *integer,
                           struct error *error)
{
    if (!whole_number(value, integer) || *integer < min || *integer > max) {
        *integer = 0;
        return error_set(error, "expected a whole number from %" PRId64 " to %" PRId64, min, max);
    }
    return true;
}

static bool decode_int32(const msgpack_object *value, int32_t min, int32_t max, int32_t *integer,
                         struct error *error)
{
    int64_t wide = 0;
    bool ok = decode_integer(value, min, max, &wide, error);
    *integer = (int32_t)wide;
    return ok;
}

static bool is_array(const msgpack_object *value, size_t fewest, size_t most)
{
    return value->type == MSGPACK_OBJECT_ARRAY && value->via.array.size >= fewest &&
           value->via.array.size <= most;
}

static bool decode_point2(const msgpack_object *value, int32_t limit, struct point2 *point,
                          struct error *error)
{
    if (!is_array(value, 2, 2)) {
        return error_set(error, "expected [x, z]");
    }
    const msgpack_object *items = value->via.array.ptr;
    return decode_int32(&items[0], -limit, limit, &point->x, error) &&
           decode_int32(&items[1], -limit, limit, &point->z, error);
}

static bool decode_point3(const msgpack_object *value, enum wire_type type, struct point3 *point,
                          struct error *error)
{
    const int32_t limit = COORDINATE_LIMIT_MM;
    if (!is_array(value, type == WIRE_PLACE ? 2 : 3, 3)) {
        return error_set(error, "expected [x, y, z]%s", type == WIRE_PLACE ? " or [x, z]" : "");
    }
    const msgpack_object *items = value->via.array.ptr;
    size_t count = value->via.array.size;
    point->y = POINT_TOPMOST;
    return decode_int32(&items[0], -limit, limit, &point->x, error) &&
           (count == 2 || decode_int32(&items[1], -limit, limit, &point->y, error)) &&
           decode_int32(&items[count - 1], -limit, limit, &point->z, error);
}

static bool decode_direction(const msgpack_object *value, const struct schema_field *field,
                             struct point2 *direction, struct error *error)
{
    if (!decode_point2(value, INT32_MAX, direction, error)) {
        return false;
    }
    if (field->min > 0 && direction->x == 0 && direction->z == 0) {
        return error_set(error, "must not be zero");
    }
    return true;
}

static bool decode_places(struct batch_reader *reader, const msgpack_object *value,
                          struct point_list *places, struct error *error)
{
    if (!is_array(value, 0, PROTO_PATROL_LIMIT)) {
        return error_set(error, "expected an array of at most %d points", PROTO_PATROL_LIMIT);
    }
    size_t count = value->via.array.size;
    ARRAY_RESERVE(reader->points, count);
    *places = (struct point_list){reader->points.items, count};
    for (size_t i = 0; i < count; i++) {
        if (!decode_point3(&value->via.array.ptr[i], WIRE_PLACE, &reader->points.items[i], error)) {
            return error_prefix(error, "point %zu", i);
        }
    }
    return true;
}

static bool decode_outline(struct batch_reader *reader, const msgpack_object *value,
                           struct shape_spec *form, struct error *error)
{
    if (!is_array(value, 3, SHAPE_POINT_LIMIT)) {
        return error_set(error, "an outline has 3 to %d points", SHAPE_POINT_LIMIT);
    }
    form->outline_count = value->via.array.size;
    ARRAY_RESERVE(reader->outline, form->outline_count);
    form->outline = reader->outline.items;
    for (size_t i = 0; i < form->outline_count; i++) {
        if (!decode_point2(&value->via.array.ptr[i], SHAPE_EXTENT_LIMIT_MM,
                           &reader->outline.items[i], error)) {
            return error_prefix(error, "point %zu", i);
        }
    }
    return true;
}

static bool decode_size(const msgpack_object *value, int32_t *size_mm, struct error *error)
{
    return decode_int32(value, 1, SHAPE_EXTENT_LIMIT_MM, size_mm, error);
}

static bool decode_form(struct batch_reader *reader, const msgpack_object *value,
                        struct shape_spec *form, struct error *error)
{
    int64_t kind = 0;
    if (!is_array(value, 3, SIZE_MAX) ||
        !decode_integer(value->via.array.ptr, SHAPE_SPEC_BOX, SHAPE_SPEC_OUTLINE, &kind, error) ||
        (kind == SHAPE_SPEC_BOX && value->via.array.size < 4)) {
        return error_set(error, "expected a box, a cylinder or an outline");
    }
    const msgpack_object *items = value->via.array.ptr;
    form->kind = (enum shape_spec_kind)kind;
    if (!decode_size(&items[2], &form->size_mm.y, error)) {
        return false;
    }
    if (kind == SHAPE_SPEC_OUTLINE) {
        return decode_outline(reader, &items[1], form, error);
    }
    return decode_size(&items[1], &form->size_mm.x, error) &&
           decode_size(&items[kind == SHAPE_SPEC_BOX ? 3 : 1], &form->size_mm.z, error);
}

// Some languages have one type for text and bytes, so either stands for the other.
static bool decode_bytes(const msgpack_object *value, struct bytes *bytes, struct error *error)
{
    if (value->type == MSGPACK_OBJECT_STR) {
        *bytes = (struct bytes){(const uint8_t *)value->via.str.ptr, value->via.str.size};
    } else if (value->type == MSGPACK_OBJECT_BIN) {
        *bytes = (struct bytes){(const uint8_t *)value->via.bin.ptr, value->via.bin.size};
    } else {
        return error_set(error, "expected a str or a bin");
    }
    return true;
}

static bool decode_data(const msgpack_object *value, const struct schema_field *field,
                        struct bytes *data, struct error *error)
{
    size_t limit = field->max > 0 ? (size_t)field->max : PROTO_DATA_LIMIT;
    return decode_bytes(value, data, error) &&
           (data->size <= limit ||
            error_set(error, "may have %zu bytes, not %zu", limit, data->size));
}

static bool decode_string(struct batch_reader *reader, const msgpack_object *value,
                          enum wire_type type, const char **text, struct error *error)
{
    struct bytes bytes = {0};
    if (!decode_bytes(value, &bytes, error)) {
        return false;
    }
    if (type == WIRE_NAME && (bytes.size == 0 || bytes.size > PROTO_NAME_LIMIT)) {
        return error_set(error, "must be 1 to %d bytes long", PROTO_NAME_LIMIT);
    }
    if (text_valid_length((const char *)bytes.data, bytes.size) != bytes.size) {
        return error_set(error, "must be UTF-8 with no NUL");
    }
    char *copy = msgpack_zone_malloc_no_align(&reader->zone, bytes.size + 1);
    if (!copy) {
        return error_set(error, "out of memory");
    }
    if (bytes.size > 0) {
        memcpy(copy, bytes.data, bytes.size);
    }
    copy[bytes.size] = '\0';
    *text = copy;
    return true;
}

static bool decode_packed(struct batch_reader *reader, const msgpack_object *value,
                          enum wire_type type, void *member, struct error *error)
{
    struct bytes bytes = {0};
    if (!decode_bytes(value, &bytes, error)) {
        return false;
    }
    if (type == WIRE_MOTION) {
        return waypoints_unpack_motion(bytes, &reader->points, member, error);
    }
    bool ok = waypoints_unpack(bytes, &reader->points, error);
    *(struct point_list *)member = (struct point_list){reader->points.items, reader->points.count};
    return ok;
}

static bool decode_number(const msgpack_object *value, const struct schema_field *field,
                          void *member, struct error *error)
{
    int64_t integer = 0;
    if (!decode_integer(value, field->min, field->max, &integer, error)) {
        return false;
    }
    if (field->type == WIRE_INT32) {
        *(int32_t *)member = (int32_t)integer;
    } else if (field->type == WIRE_UINT32) {
        *(uint32_t *)member = (uint32_t)integer;
    } else if (field->type == WIRE_INT64) {
        *(int64_t *)member = integer;
    } else {
        struct message_path *path = member;
        path->status = (enum path_status)(integer & PATH_FLAGS_STATUS);
        path->teleport = integer & PATH_FLAG_TELEPORT;
        path->interim = integer & PATH_FLAG_INTERIM;
        path->keeps_yaw = integer & PATH_FLAG_KEEPS_YAW;
        path->kind = (enum leg_kind)(integer >> PATH_FLAGS_KIND_SHIFT & PATH_FLAGS_KIND_MASK);
    }
    return true;
}

// `value` is NULL for a field that is missing.
static bool decode_field(struct batch_reader *reader, const struct schema_field *field,
                         const msgpack_object *value, struct message *message, struct error *error)
{
    if (!value || value->type == MSGPACK_OBJECT_NIL) {
        return field->optional || error_set(error, "is missing");
    }
    if (field->given_offset) {
        *(bool *)message_member(message, field->given_offset) = true;
    }
    void *member = message_member(message, field->offset);
    switch (field->type) {
    case WIRE_BOOL:
        if (value->type != MSGPACK_OBJECT_BOOLEAN) {
            return error_set(error, "expected true or false");
        }
        *(bool *)member = value->via.boolean;
        return true;
    case WIRE_NAME:
    case WIRE_TEXT:
        return decode_string(reader, value, field->type, member, error);
    case WIRE_DATA:
        return decode_data(value, field, member, error);
    case WIRE_POINT:
    case WIRE_PLACE:
        return decode_point3(value, field->type, member, error);
    case WIRE_DIRECTION:
        return decode_direction(value, field, member, error);
    case WIRE_SHAPE:
        return decode_form(reader, value, member, error);
    case WIRE_PLACES:
        return decode_places(reader, value, member, error);
    case WIRE_WAYPOINTS:
    case WIRE_MOTION:
        return decode_packed(reader, value, field->type, member, error);
    default:
        return decode_number(value, field, member, error);
    }
}

// Unpacks the value at the front of `rest`, which has been scanned, and steps over it.
static bool take_value(struct batch_reader *reader, struct bytes *rest, msgpack_object *value,
                       struct error *error)
{
    size_t offset = 0;
    msgpack_unpack_return result =
        msgpack_unpack((const char *)rest->data, rest->size, &offset, &reader->zone, value);
    if (result != MSGPACK_UNPACK_SUCCESS && result != MSGPACK_UNPACK_EXTRA_BYTES) {
        return error_set(error, "nests too deeply");
    }
    *rest = after(*rest, offset);
    return true;
}

// Fields are unpacked one by one, so whatever is skipped costs no memory and may hold anything.
static bool read_fields(struct batch_reader *reader, const struct schema *schema, struct bytes rest,
                        struct message *message, struct error *error)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct schema_field *field = &schema->fields[i];
        msgpack_object value;
        bool is_there = rest.size > 0;
        if ((is_there && !take_value(reader, &rest, &value, error)) ||
            !decode_field(reader, field, is_there ? &value : NULL, message, error)) {
            *message = (struct message){.type = message->type, .request = message->request};
            return error_prefix(error, "%s.%s", schema->name, field->name);
        }
    }
    return true;
}

// Leaves `rest` at the first field.
static bool read_type(struct batch_reader *reader, struct bytes *rest, int64_t *type,
                      struct error *error)
{
    size_t header_size = scan_array_header(*rest);
    *rest = after(*rest, header_size);
    msgpack_object value;
    if (header_size == 0 || rest->size == 0 || !take_value(reader, rest, &value, error) ||
        !decode_integer(&value, 0, INT64_MAX, type, error)) {
        return error_set(error, "a message must be an array that begins with its type's number");
    }
    return true;
}

enum batch_result batch_reader_next(struct batch_reader *reader, struct message *message,
                                    struct error *error)
{
    // The union's largest member is not its first, which is all that an initialiser would clear.
    memset(message, 0, sizeof *message);
    while (reader->rest.size > 0) {
        msgpack_zone_clear(&reader->zone);
        struct bytes fields = {reader->rest.data, scan_value(reader->rest)};
        reader->rest = after(reader->rest, fields.size);
        int64_t type = 0;
        if (!read_type(reader, &fields, &type, error)) {
            return BATCH_INVALID;
        }
        const struct schema *schema = schema_of((uint64_t)type);
        if (schema) {
            message->type = (enum message_type)type;
            bool ok = read_fields(reader, schema, fields, message, error);
            return ok ? BATCH_MESSAGE : BATCH_INVALID;
        }
    }
    return BATCH_END;
}

bool message_check(const struct message *message, struct error *error)
{
    if (!schema_of(message->type)) {
        return error_set(error, "there is no message of type %u", (unsigned)message->type);
    }
    struct batch batch = {0};
    batch_add(&batch, message);
    struct batch_reader *reader = batch_reader_create();
    struct message decoded;
    bool ok = batch_reader_open(reader, batch_bytes(&batch), error) &&
              batch_reader_next(reader, &decoded, error) == BATCH_MESSAGE;
    batch_reader_destroy(reader);
    batch_finish(&batch);
    return ok;
}
