#include "shared/cli/field.h"

#include "shared/cli/suggest.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define DECIMAL_COMMA_HINT "; write decimals with a point, as in 1.5"

// Returns the likely cause of a syntax error, since Jansson says only what it expected.
static const char *syntax_hint(const char *message)
{
    static const char *const hints[][2] = {
        {"near '/'", "; JSON has no comments"},
        {"near '#'", "; JSON has no comments"},
        {"near '''", "; JSON strings take double quotes"},
        {"expected near '}'", "; JSON allows no comma after the last item"},
        {"unexpected token near ']'", "; JSON allows no comma after the last item"},
        {"unable to decode", "; save the file as UTF-8"},
        {"near '\xE2\x80\x9C'", "; JSON strings take straight double quotes"},
        {"invalid escape", "; write a path with forward slashes"},
        {"near end of file", "; the text stops short, or a bracket is not closed"},
    };
    static const char after_comma[] = "string or '}' expected near '";
    const char *found = strstr(message, after_comma);
    if (found && isdigit((unsigned char)found[strlen(after_comma)])) {
        return DECIMAL_COMMA_HINT;
    }
    for (size_t i = 0; i < COUNT_OF(hints); i++) {
        if (strstr(message, hints[i][0])) {
            return hints[i][1];
        }
    }
    return "";
}

json_t *field_parse(const char *text, size_t length, size_t first_line, struct error *error)
{
    json_error_t fault;
    size_t flags = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
    json_t *value = json_loadb(text, length, flags, &fault);
    // Jansson gives no cause for most failed allocations.
    if (!value && (fault.text[0] == '\0' || json_error_code(&fault) == json_error_out_of_memory)) {
        error_set(error, "there is not enough memory to parse it");
    } else if (!value) {
        size_t line = first_line + (size_t)max_i64(fault.line - 1, 0);
        bool has_nul = json_error_code(&fault) == json_error_null_character ||
                       json_error_code(&fault) == json_error_null_byte_in_key;
        const char *cause = has_nul ? "text may not hold the character \\u0000" : fault.text;
        error_set(error, "line %zu, column %d: %s%s", line, fault.column, cause,
                  syntax_hint(cause));
    }
    return value;
}

struct field field_root(json_t *value, struct error *error)
{
    return (struct field){.value = value, .error = error};
}

struct field field_key(const struct field *object, const char *key)
{
    return (struct field){json_object_get(object->value, key), object->error, object, key, 0};
}

struct field field_item(const struct field *array, size_t index)
{
    return (struct field){json_array_get(array->value, index), array->error, array, NULL, index};
}

bool field_blame(struct field field)
{
    struct error path = {""};
    for (const struct field *at = &field; at->parent; at = at->parent) {
        struct error rest = path;
        if (at->key) {
            error_set(&path, "%s%.300s%s", at->parent->parent ? "." : "", at->key, rest.text);
        } else {
            error_set(&path, "[%zu]%s", at->index, rest.text);
        }
    }
    return field.parent && error_prefix(field.error, "%s", path.text);
}

bool field_fail(struct field field, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(field.error->text, sizeof field.error->text, format, arguments);
    va_end(arguments);
    return field_blame(field);
}

bool field_mismatch(struct field field, const char *expected)
{
    static const char *const type_names[] = {
        [JSON_OBJECT] = "an object", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",       [JSON_FALSE] = "false",
        [JSON_NULL] = "null",
    };
    if (!field.value) {
        return field_fail(field, "missing; expected %s", expected);
    }
    if (json_is_array(field.value)) {
        return field_fail(field, "expected %s, not a list of %zu", expected,
                          json_array_size(field.value));
    }
    return field_fail(field, "expected %s, not %s", expected, type_names[json_typeof(field.value)]);
}

bool field_object(struct field field, const char *const *known)
{
    if (!json_is_object(field.value)) {
        return field_mismatch(field, "an object");
    }
    for (void *at = json_object_iter(field.value); at;
         at = json_object_iter_next(field.value, at)) {
        int index = 0;
        if (!suggest_find("key", json_object_iter_key(at), known, &index, field.error)) {
            return field_blame(field);
        }
    }
    return true;
}

bool field_array(struct field field, size_t fewest, size_t most)
{
    if (!json_is_array(field.value)) {
        return field_mismatch(field, "a list");
    }
    size_t count = json_array_size(field.value);
    if (count < fewest) {
        return field_fail(field, "must list at least %zu, not %zu", fewest, count);
    }
    return count <= most || field_fail(field, "may list at most %zu, not %zu", most, count);
}

bool field_bool(struct field field, bool *value)
{
    *value = json_is_true(field.value);
    return json_is_boolean(field.value) || field_mismatch(field, "true or false");
}

bool field_integer(struct field field, int32_t min, int32_t max, int32_t *value)
{
    if (!json_is_number(field.value)) {
        return field_mismatch(field, "a whole number");
    }
    double number = json_number_value(field.value);
    return integer_from_number(number, min, max, value, field.error) || field_blame(field);
}

bool field_milli(struct field field, int32_t min_milli, int32_t max_milli, int32_t *milli)
{
    if (!json_is_number(field.value)) {
        return field_mismatch(field, "a number");
    }
    double number = json_number_value(field.value);
    return milli_from_number(number, min_milli, max_milli, milli, field.error) ||
           field_blame(field);
}

bool field_yaw(struct field field, int32_t *yaw_mdeg)
{
    *yaw_mdeg = yaw_from_degrees(json_number_value(field.value));
    return json_is_number(field.value) || field_mismatch(field, "an angle in degrees");
}

bool field_text(struct field field, const char **text)
{
    bool is_text = json_is_string(field.value);
    *text = is_text ? json_string_value(field.value) : "";
    return is_text || field_mismatch(field, "a string");
}

bool field_name(struct field field, const char **name)
{
    if (!field_text(field, name)) {
        return false;
    }
    size_t length = strlen(*name);
    return (length > 0 && length <= NAME_LIMIT_BYTES) ||
           field_fail(field, "must be 1 to %d bytes long, not %zu", NAME_LIMIT_BYTES, length);
}

bool field_data(struct field field, const char **text)
{
    return field_text(field, text) && (strlen(*text) <= DATA_LIMIT_BYTES ||
                                       field_fail(field, "may have %d bytes", DATA_LIMIT_BYTES));
}

bool field_choice(struct field field, const char *const *choices, int *index)
{
    const char *text = NULL;
    return field_text(field, &text) &&
           (suggest_find("value", text, choices, index, field.error) || field_blame(field));
}

bool field_coordinates(struct field field, const char *form, size_t count, int32_t *mm)
{
    size_t given = json_array_size(field.value);
    if (given > count && given <= 2 * count && json_is_number(json_array_get(field.value, 0))) {
        return field_fail(field, "expected %s, not a list of %zu%s", form, given,
                          count > 2 ? DECIMAL_COMMA_HINT : "");
    }
    if (given != count) {
        return field_mismatch(field, form);
    }
    for (size_t i = 0; i < count; i++) {
        if (!field_milli(field_item(&field, i), -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM,
                         &mm[i])) {
            return false;
        }
    }
    return true;
}

bool field_rect(struct field field, struct bounds *bounds)
{
    static const char form[] = "[min x, min z, max x, max z]";
    int32_t mm[4] = {0};
    if (!field_coordinates(field, form, COUNT_OF(mm), mm)) {
        return false;
    }
    *bounds = (struct bounds){{mm[0], mm[1]}, {mm[2], mm[3]}};
    const char *axis = mm[0] >= mm[2] ? "x" : "z";
    return (mm[0] < mm[2] && mm[1] < mm[3]) ||
           field_fail(field, "max %s must be greater than min %s in %s", axis, axis, form);
}

bool field_cost(struct field field, int32_t *cost)
{
    if (!json_is_number(field.value)) {
        return field_mismatch(field, "a number");
    }
    return cost_from_number(json_number_value(field.value), cost, field.error) ||
           field_blame(field);
}

bool field_point(struct field field, struct point3 *point)
{
    size_t count = json_array_size(field.value) == 2 ? 2 : 3;
    int32_t mm[3] = {0};
    bool read = field_coordinates(field, "a point [x, y, z] or [x, z]", count, mm);
    *point = (struct point3){mm[0], count == 3 ? mm[1] : POINT_TOPMOST, mm[count - 1]};
    return read;
}

bool field_points(struct field field, size_t fewest, size_t most, point3_array *points)
{
    if (!field_array(field, fewest, most)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(field.value); i++) {
        struct point3 point;
        if (!field_point(field_item(&field, i), &point)) {
            return false;
        }
        ARRAY_PUSH(*points, point);
    }
    return true;
}

bool field_ring(struct field field, size_t most, point2_array *points)
{
    // A ring may end by repeating its first point, which does not count.
    size_t count = json_array_size(field.value);
    bool closed = count > 1 && json_equal(json_array_get(field.value, 0),
                                          json_array_get(field.value, count - 1));
    if (!field_array(field, 3, closed && count == most + 1 ? count : most)) {
        return false;
    }
    for (size_t i = 0; i < count - closed; i++) {
        int32_t mm[2] = {0};
        if (!field_coordinates(field_item(&field, i), "a point [x, z]", 2, mm)) {
            return false;
        }
        ARRAY_PUSH(*points, (struct point2){mm[0], mm[1]});
    }
    return true;
}
