#include "client/src/arguments.h"

#include "proto/batch.h"
#include "proto/schema.h"
#include "shared/geometry/shape.h"

#include <inttypes.h>
#include <string.h>

// The public name and the unit of the parameter that fills a field of the protocol.
struct public_parameter {
    const char *field;
    const char *name;
    const char *unit;
};

static const struct public_parameter PARAMETERS[] = {
    {"radius", "radius", " m"}, {"range", "range", " m"},    {"distance", "distance", " m"},
    {"speed", "speed", " m/s"}, {"yaw", "yaw", " degrees"},  {"min_x", "min.x", " m"},
    {"min_z", "min.z", " m"},   {"max_x", "max.x", " m"},    {"max_z", "max.z", " m"},
    {"time", "time_ms", ""},    {"duration", "seconds", ""},
};

static struct public_parameter parameter_of(enum message_type type, const char *field)
{
    if (type == MESSAGE_PUT && strcmp(field, "speed") == 0) {
        return (struct public_parameter){field, "patrol_speed", " m/s"};
    }
    for (size_t i = 0; i < COUNT_OF(PARAMETERS); i++) {
        if (strcmp(PARAMETERS[i].field, field) == 0) {
            return PARAMETERS[i];
        }
    }
    return (struct public_parameter){field, field, ""};
}

// Every other signed field is in thousandths of its parameter.
static bool is_whole(const struct schema_field *field)
{
    return field->min == PROTO_NONE;
}

static bool check_milli(struct public_parameter parameter, int32_t value, int64_t min, int64_t max,
                        struct error *error)
{
    return (value >= min && value <= max) ||
           error_set(error, "%s must be from %.15g to %.15g%s", parameter.name, (double)min / 1000,
                     (double)max / 1000, parameter.unit);
}

static bool check_whole(struct public_parameter parameter, int64_t value,
                        const struct schema_field *field, struct error *error)
{
    return (value >= field->min && value <= field->max) ||
           error_set(error, "%s must be from %" PRId64 " to %" PRId64, parameter.name, field->min,
                     field->max);
}

static bool is_within(struct point3 point, int32_t limit_mm)
{
    return llabs(point.x) <= limit_mm && llabs(point.z) <= limit_mm &&
           (llabs(point.y) <= limit_mm || point.y == POINT_TOPMOST);
}

static bool check_point(const char *name, struct point3 point, struct error *error)
{
    return is_within(point, COORDINATE_LIMIT_MM) ||
           error_set(error, "each coordinate of %s must be from -%d to %d m", name,
                     COORDINATE_LIMIT_MM / 1000, COORDINATE_LIMIT_MM / 1000);
}

static bool check_places(const char *name, const struct point_list *places, struct error *error)
{
    if (places->count > PROTO_PATROL_LIMIT) {
        return error_set(error, "%s may have at most %d places", name, PROTO_PATROL_LIMIT);
    }
    for (size_t i = 0; i < places->count; i++) {
        if (!check_point("the point", places->items[i], error)) {
            return error_prefix(error, "%s[%zu]", name, i);
        }
    }
    return true;
}

static bool check_size(const char *name, int32_t size_mm, struct error *error)
{
    struct public_parameter parameter = {.name = name, .unit = " m"};
    return check_milli(parameter, size_mm, 1, SHAPE_EXTENT_LIMIT_MM, error);
}

static bool check_outline(const struct shape_spec *form, struct error *error)
{
    if (form->outline_count < 3 || form->outline_count > SHAPE_POINT_LIMIT) {
        return error_set(error, "shape.outline must have 3 to %d points", SHAPE_POINT_LIMIT);
    }
    for (size_t i = 0; i < form->outline_count; i++) {
        if (!is_within(at_height(form->outline[i], 0), SHAPE_EXTENT_LIMIT_MM)) {
            return error_set(error,
                             "each coordinate of shape.outline[%zu] must be from -%d to %d m", i,
                             SHAPE_EXTENT_LIMIT_MM / 1000, SHAPE_EXTENT_LIMIT_MM / 1000);
        }
    }
    return true;
}

static bool check_shape(const struct shape_spec *form, struct error *error)
{
    switch (form->kind) {
    case SHAPE_SPEC_NONE:
        return true;
    case SHAPE_SPEC_BOX:
    case SHAPE_SPEC_CYLINDER:
        return check_size("shape.size.x", form->size_mm.x, error) &&
               check_size("shape.size.y", form->size_mm.y, error) &&
               (form->kind == SHAPE_SPEC_CYLINDER ||
                check_size("shape.size.z", form->size_mm.z, error));
    case SHAPE_SPEC_OUTLINE:
        return check_size("shape.size.y", form->size_mm.y, error) && check_outline(form, error);
    default:
        return error_set(error, "shape.kind must be a box, a cylinder or an outline");
    }
}

static bool check_field(const struct message *message, const struct schema_field *field,
                        struct error *error)
{
    const void *value = message_const_member(message, field->offset);
    struct public_parameter parameter = parameter_of(message->type, field->name);
    switch (field->type) {
    case WIRE_INT32:
        return is_whole(field)
                   ? check_whole(parameter, *(const int32_t *)value, field, error)
                   : check_milli(parameter, *(const int32_t *)value, field->min, field->max, error);
    case WIRE_UINT32:
        return check_whole(parameter, *(const uint32_t *)value, field, error);
    case WIRE_INT64:
        return check_whole(parameter, *(const int64_t *)value, field, error);
    case WIRE_POINT:
    case WIRE_PLACE:
        return check_point(parameter.name, *(const struct point3 *)value, error);
    case WIRE_DIRECTION:
        return is_within(at_height(*(const struct point2 *)value, 0), INT32_MAX) ||
               error_set(error, "x and z must be finite");
    case WIRE_SHAPE:
        return check_shape(value, error);
    case WIRE_PLACES:
        return check_places(parameter.name, value, error);
    default:
        return true;
    }
}

// Checks the remaining fields, such as names and data. They have no unit and are named as on the
// wire, so the decoder's own error serves.
static bool check_rest(const struct message *message, struct error *error)
{
    struct error cause;
    if (message_check(message, &cause)) {
        return true;
    }
    const char *type = message_type_name(message->type);
    size_t length = strlen(type);
    bool names_type = strncmp(cause.text, type, length) == 0 && cause.text[length] == '.';
    return error_set(error, "%s", cause.text + (names_type ? length + 1 : 0));
}

bool arguments_check(const struct message *message, struct error *error)
{
    const struct schema *schema = schema_of(message->type);
    bool ok = true;
    for (size_t i = 0; ok && i < schema->count; i++) {
        ok = check_field(message, &schema->fields[i], error);
    }
    return (ok && check_rest(message, error)) ||
           error_prefix(error, "wend_client_%s",
                        message->type == MESSAGE_SPEED ? "set_speed" : schema->name);
}
