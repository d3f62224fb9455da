// Reads JSON that people wrote. A field is a value together with its key path, so that every error
// can begin with that path: `objects[2].at: expected a point`.
//
// Each reader fails on a field that is absent: test `value` first for an optional one.
#pragma once

#include "shared/base/text_limits.h"
#include "shared/cli/units.h"

#include <jansson.h>

struct field {
    // The value is NULL if the document does not have it.
    json_t *value;
    struct error *error;
    // The parent must outlive this field. The root has none.
    const struct field *parent;
    // An item of an array has an index, and its key is NULL.
    const char *key;
    size_t index;
};

// Parses a document, refusing duplicate keys. Returns NULL on an error, which gives the line and
// column, counting the text's first line as `first_line`.
json_t *field_parse(const char *text, size_t length, size_t first_line, struct error *error);

struct field field_root(json_t *value, struct error *error);
struct field field_key(const struct field *object, const char *key);
struct field field_item(const struct field *array, size_t index);

// Both return false. field_fail sets a new error, and field_blame keeps the one that is set. Each
// puts the key path in front of it.
bool field_fail(struct field field, const char *format, ...) __attribute__((format(printf, 2, 3)));
bool field_blame(struct field field);

// Fails with "expected WHAT, not a string", or the like.
bool field_mismatch(struct field field, const char *expected);

// Checks that the value is an object with only `known` keys. That list ends with NULL.
bool field_object(struct field field, const char *const *known);
// Checks that the value is an array of `fewest` to `most` items.
bool field_array(struct field field, size_t fewest, size_t most);

bool field_bool(struct field field, bool *value);
bool field_integer(struct field field, int32_t min, int32_t max, int32_t *value);
// Reads a number in thousandths, which turns metres into millimetres.
bool field_milli(struct field field, int32_t min_milli, int32_t max_milli, int32_t *milli);
bool field_yaw(struct field field, int32_t *yaw_mdeg);
// The text is borrowed from the document. A name must have 1 to NAME_LIMIT_BYTES bytes.
bool field_text(struct field field, const char **text);
bool field_name(struct field field, const char **name);
// Reads a game's own text, of up to DATA_LIMIT_BYTES.
bool field_data(struct field field, const char **text);
bool field_choice(struct field field, const char *const *choices, int *index);

// Reads exactly `count` coordinates. `form`, such as "[x, z]", describes them in an error.
bool field_coordinates(struct field field, const char *form, size_t count, int32_t *mm);
// Reads [min x, min z, max x, max z], which must have some area.
bool field_rect(struct field field, struct bounds *bounds);
// Reads a terrain cost in thousandths. A cost of 0 means blocked.
bool field_cost(struct field field, int32_t *cost);
// Reads [x, y, z] or [x, z]. The second form sets y to POINT_TOPMOST.
bool field_point(struct field field, struct point3 *point);
// Each appends to the array, even if it then fails.
bool field_points(struct field field, size_t fewest, size_t most, point3_array *points);
bool field_ring(struct field field, size_t most, point2_array *points);
