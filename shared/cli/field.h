// Reads JSON that people wrote. A field is a value together with the way to it, so that every error
// begins with its key path: `objects[2].at: expected a point`.
//
// Each reader fails on a field that is absent: test `value` first for an optional one.
#pragma once

#include "shared/base/text_limits.h"
#include "shared/cli/units.h"

#include <jansson.h>

struct field {
    // NULL if absent.
    json_t *value;
    struct error *error;
    // NULL at the root. It must outlive this field.
    const struct field *parent;
    // NULL for an array's item.
    const char *key;
    size_t index;
};

// Parses a document, refusing duplicate keys. Returns NULL on an error, which gives the line and
// column, counting the text's first line as `first_line`.
json_t *field_parse(const char *text, size_t length, size_t first_line, struct error *error);

struct field field_root(json_t *value, struct error *error);
struct field field_key(const struct field *object, const char *key);
struct field field_item(const struct field *array, size_t index);

// Both return false. One puts the key path in front of the error that is already set.
bool field_fail(struct field field, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool field_blame(struct field field);

// Fails with "expected WHAT, not a string", or the like.
bool field_mismatch(struct field field, const char *expected);

// An object with none but the `known` keys, which end with NULL.
bool field_object(struct field field, const char *const *known);
// An array of `fewest` to `most` items.
bool field_array(struct field field, size_t fewest, size_t most);

bool field_bool(struct field field, bool *value);
bool field_integer(struct field field, int32_t min, int32_t max, int32_t *value);
// Thousandths of the number: millimetres from metres.
bool field_milli(struct field field, int32_t min_milli, int32_t max_milli, int32_t *milli);
bool field_yaw(struct field field, int32_t *yaw_mdeg);
// The text is borrowed from the document. A name is not empty, and within NAME_LIMIT_BYTES.
bool field_text(struct field field, const char **text);
bool field_name(struct field field, const char **name);
bool field_choice(struct field field, const char *const *choices, int *index);

// An array of exactly `count` coordinates. `form` shows them to the reader: "[x, z]".
bool field_coordinates(struct field field, const char *form, size_t count, int32_t *mm);
// [min x, min z, max x, max z], with some area.
bool field_rect(struct field field, struct bounds *bounds);
// A terrain cost in thousandths, where 0 blocks.
bool field_cost(struct field field, int32_t *cost);
// [x, y, z], or [x, z], whose y is POINT_TOPMOST.
bool field_point(struct field field, struct point3 *point);
// Each appends to the array, even if it then fails.
bool field_points(struct field field, size_t fewest, size_t most, point3_array *points);
bool field_ring(struct field field, size_t most, point2_array *points);
