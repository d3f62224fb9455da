#include "proto/decode.h"

#include "proto/waypoints.h"
#include "shared/base/text.h"

#include <inttypes.h>
#include <string.h>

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

bool decode_integer(const msgpack_object *value, int64_t min, int64_t max, int64_t *integer,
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

static bool decode_places(struct decode_space *space, const msgpack_object *value,
                          struct point_list *places, struct error *error)
{
    if (!is_array(value, 0, PROTO_PATROL_LIMIT)) {
        return error_set(error, "expected an array of at most %d points", PROTO_PATROL_LIMIT);
    }
    size_t count = value->via.array.size;
    ARRAY_RESERVE(space->points, count);
    *places = (struct point_list){space->points.items, count};
    for (size_t i = 0; i < count; i++) {
        if (!decode_point3(&value->via.array.ptr[i], WIRE_PLACE, &space->points.items[i], error)) {
            return error_prefix(error, "point %zu", i);
        }
    }
    return true;
}

static bool decode_outline(struct decode_space *space, const msgpack_object *value,
                           struct form *form, struct error *error)
{
    if (!is_array(value, 3, SHAPE_POINT_LIMIT)) {
        return error_set(error, "an outline has 3 to %d points", SHAPE_POINT_LIMIT);
    }
    form->outline_count = value->via.array.size;
    ARRAY_RESERVE(space->outline, form->outline_count);
    form->outline = space->outline.items;
    for (size_t i = 0; i < form->outline_count; i++) {
        if (!decode_point2(&value->via.array.ptr[i], SHAPE_EXTENT_LIMIT_MM,
                           &space->outline.items[i], error)) {
            return error_prefix(error, "point %zu", i);
        }
    }
    return true;
}

static bool decode_size(const msgpack_object *value, int32_t *size_mm, struct error *error)
{
    return decode_int32(value, 1, SHAPE_EXTENT_LIMIT_MM, size_mm, error);
}

static bool decode_form(struct decode_space *space, const msgpack_object *value, struct form *form,
                        struct error *error)
{
    int64_t kind = 0;
    if (!is_array(value, 3, SIZE_MAX) ||
        !decode_integer(value->via.array.ptr, FORM_BOX, FORM_OUTLINE, &kind, error) ||
        (kind == FORM_BOX && value->via.array.size < 4)) {
        return error_set(error, "expected a box, a cylinder or an outline");
    }
    const msgpack_object *items = value->via.array.ptr;
    form->kind = (enum form_kind)kind;
    if (!decode_size(&items[2], &form->size_mm.y, error)) {
        return false;
    }
    if (kind == FORM_OUTLINE) {
        return decode_outline(space, &items[1], form, error);
    }
    return decode_size(&items[1], &form->size_mm.x, error) &&
           decode_size(&items[kind == FORM_BOX ? 3 : 1], &form->size_mm.z, error);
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

static bool decode_data(const msgpack_object *value, struct bytes *data, struct error *error)
{
    return decode_bytes(value, data, error) &&
           (data->size <= PROTO_DATA_LIMIT ||
            error_set(error, "may have %d bytes, not %zu", PROTO_DATA_LIMIT, data->size));
}

static bool decode_string(struct decode_space *space, const msgpack_object *value,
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
    char *copy = msgpack_zone_malloc_no_align(space->zone, bytes.size + 1);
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

static bool decode_packed(struct decode_space *space, const msgpack_object *value,
                          enum wire_type type, void *member, struct error *error)
{
    struct bytes bytes = {0};
    if (!decode_bytes(value, &bytes, error)) {
        return false;
    }
    if (type == WIRE_MOTION) {
        return waypoints_unpack_motion(bytes, &space->points, member, error);
    }
    bool ok = waypoints_unpack(bytes, &space->points, error);
    *(struct point_list *)member = (struct point_list){space->points.items, space->points.count};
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
    }
    return true;
}

bool decode_field(struct decode_space *space, const struct schema_field *field,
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
        return decode_string(space, value, field->type, member, error);
    case WIRE_DATA:
        return decode_data(value, member, error);
    case WIRE_POINT:
    case WIRE_PLACE:
        return decode_point3(value, field->type, member, error);
    case WIRE_DIRECTION:
        return decode_direction(value, field, member, error);
    case WIRE_SHAPE:
        return decode_form(space, value, member, error);
    case WIRE_PLACES:
        return decode_places(space, value, member, error);
    case WIRE_WAYPOINTS:
    case WIRE_MOTION:
        return decode_packed(space, value, field->type, member, error);
    default:
        return decode_number(value, field, member, error);
    }
}
