#include "fields.h"

#include "angles.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

void fields_init(struct fields *fields, const struct variant *dictionary)
{
    struct variant original = *dictionary;
    *fields = (struct fields){.dictionary = variant_call(&original, "duplicate", NULL)};
}

void fields_finish(struct fields *fields)
{
    for (size_t i = 0; i < fields->kept_count; i++) {
        variant_finish(&fields->kept[i]);
    }
    variant_finish(&fields->dictionary);
}

void fields_fail(struct fields *fields, const char *name, const char *complaint)
{
    if (fields->error[0] == '\0') {
        snprintf(fields->error, sizeof fields->error, "\"%.40s\" %s", name, complaint);
    }
}

static struct variant *keep(struct fields *fields, struct variant value)
{
    assert(fields->kept_count < FIELDS_KEPT_LIMIT);
    fields->kept[fields->kept_count] = value;
    return &fields->kept[fields->kept_count++];
}

// Returns `size` zeroed bytes. There is one more, so that the result is never NULL.
static void *keep_zeros(struct fields *fields, size_t size)
{
    struct variant *bytes = keep(fields, variant_array(TYPE_OF(PACKED_BYTE_ARRAY), size + 1));
    return memset(variant_items(bytes), 0, size + 1);
}

static void *keep_copy(struct fields *fields, const void *value, size_t size)
{
    void *copy = keep_zeros(fields, size);
    return size > 0 ? memcpy(copy, value, size) : copy;
}

// The copy ends with a zero byte, which its size leaves out.
static struct wend_data keep_utf8(struct fields *fields, struct variant *text)
{
    struct variant bytes = variant_call(text, "to_utf8_buffer", NULL);
    size_t size = variant_count(&bytes);
    struct wend_data copy = {keep_copy(fields, variant_items(&bytes), size), size};
    variant_finish(&bytes);
    return copy;
}

const char *fields_keep_text(struct fields *fields, struct variant *text)
{
    return keep_utf8(fields, text).bytes;
}

static bool is_text(const struct variant *value)
{
    GDExtensionVariantType type = godot.variant_get_type(value);
    return type == TYPE_OF(STRING) || type == TYPE_OF(STRING_NAME);
}

bool fields_are_valid(struct fields *fields)
{
    if (variant_count(&fields->dictionary) > 0) {
        struct variant *keys = keep(fields, variant_call(&fields->dictionary, "keys", NULL));
        struct variant *key = keep(fields, variant_call(keys, "front", NULL));
        fields_fail(fields, is_text(key) ? fields_keep_text(fields, key) : "?", "is not an option");
    }
    return fields->error[0] == '\0';
}

static struct variant *take(struct fields *fields, const char *name)
{
    struct variant key = variant_text(name);
    struct variant value = variant_call(&fields->dictionary, "get", &key);
    variant_call(&fields->dictionary, "erase", &key);
    variant_finish(&key);
    return godot.variant_get_type(&value) == TYPE_OF(NIL) ? NULL : keep(fields, value);
}

// Returns the content of a value of that type.
static const void *take_typed(struct fields *fields, const char *name, GDExtensionVariantType type,
                              const char *complaint)
{
    const struct variant *value = take(fields, name);
    if (value && godot.variant_get_type(value) != type) {
        fields_fail(fields, name, complaint);
        return NULL;
    }
    return value ? variant_content(value) : NULL;
}

const bool *fields_bool(struct fields *fields, const char *name)
{
    return take_typed(fields, name, TYPE_OF(BOOL), "must be true or false");
}

static double *take_number(struct fields *fields, const char *name)
{
    struct variant *value = take(fields, name);
    if (!value) {
        return NULL;
    }
    if (godot.variant_get_type(value) == TYPE_OF(INT)) {
        *value = variant_convert(value, TYPE_OF(FLOAT));
    }
    if (godot.variant_get_type(value) != TYPE_OF(FLOAT)) {
        fields_fail(fields, name, "must be a number");
        return NULL;
    }
    return variant_content(value);
}

const double *fields_number(struct fields *fields, const char *name)
{
    return take_number(fields, name);
}

// A float with a whole value counts, since Godot reads every number in JSON as a float.
static const double *take_whole(struct fields *fields, const char *name, double min, double max)
{
    const double *number = take_number(fields, name);
    if (number && !(*number >= min && *number <= max && *number == floor(*number))) {
        char complaint[FIELDS_ERROR_SIZE / 2];
        snprintf(complaint, sizeof complaint, "must be a whole number from %.0f to %.0f", min, max);
        fields_fail(fields, name, complaint);
        return NULL;
    }
    return number;
}

const int32_t *fields_int32(struct fields *fields, const char *name)
{
    const double *number = take_whole(fields, name, INT32_MIN, INT32_MAX);
    return number ? keep_copy(fields, &(int32_t){(int32_t)*number}, sizeof(int32_t)) : NULL;
}

const uint32_t *fields_uint32(struct fields *fields, const char *name)
{
    const double *number = take_whole(fields, name, 0, UINT32_MAX);
    return number ? keep_copy(fields, &(uint32_t){(uint32_t)*number}, sizeof(uint32_t)) : NULL;
}

const struct wend_point *fields_point(struct fields *fields, const char *name)
{
    const struct vector3 *vector = take_typed(fields, name, TYPE_OF(VECTOR3), "must be a Vector3");
    if (!vector) {
        return NULL;
    }
    struct wend_point point = point_of(*vector);
    return keep_copy(fields, &point, sizeof point);
}

// Godot would turn any other item of an Array into a zero vector.
static bool holds_only_vectors(struct variant *array)
{
    bool only_vectors = true;
    size_t count = variant_count(array);
    for (size_t i = 0; only_vectors && i < count; i++) {
        struct variant index = variant_int((int64_t)i);
        struct variant item = variant_call(array, "get", &index);
        only_vectors = godot.variant_get_type(&item) == TYPE_OF(VECTOR3);
        variant_finish(&item);
    }
    return only_vectors;
}

const struct wend_point *fields_points(struct fields *fields, const char *name, size_t *count)
{
    *count = 0;
    struct variant *value = take(fields, name);
    if (!value) {
        return NULL;
    }
    if (godot.variant_get_type(value) == TYPE_OF(ARRAY) && holds_only_vectors(value)) {
        value = keep(fields, variant_convert(value, TYPE_OF(PACKED_VECTOR3_ARRAY)));
    }
    if (godot.variant_get_type(value) != TYPE_OF(PACKED_VECTOR3_ARRAY)) {
        fields_fail(fields, name, "must be an array of Vector3");
        return NULL;
    }
    *count = variant_count(value);
    const struct vector3 *vectors = variant_items(value);
    struct wend_point *points = keep_zeros(fields, *count * sizeof *points);
    for (size_t i = 0; i < *count; i++) {
        points[i] = point_of(vectors[i]);
    }
    return points;
}

const char *fields_text(struct fields *fields, const char *name)
{
    struct variant *value = take(fields, name);
    if (value && !is_text(value)) {
        fields_fail(fields, name, "must be a String");
        return NULL;
    }
    return value ? fields_keep_text(fields, value) : NULL;
}

const struct wend_data *fields_data(struct fields *fields, const char *name)
{
    struct variant *value = take(fields, name);
    if (!value) {
        return NULL;
    }
    struct wend_data data;
    if (is_text(value)) {
        data = keep_utf8(fields, value);
    } else if (godot.variant_get_type(value) == TYPE_OF(PACKED_BYTE_ARRAY)) {
        data = (struct wend_data){variant_items(value), variant_count(value)};
    } else {
        fields_fail(fields, name, "must be a PackedByteArray or a String");
        return NULL;
    }
    return keep_copy(fields, &data, sizeof data);
}

const double *fields_object_yaw(struct fields *fields, const char *name)
{
    double *angle = take_number(fields, name);
    if (angle) {
        *angle = yaw_of_object(*angle);
    }
    return angle;
}

const double *fields_character_yaw(struct fields *fields, const char *name)
{
    double *angle = take_number(fields, name);
    if (angle) {
        *angle = yaw_of_character(*angle);
    }
    return angle;
}

bool fields_bool_value(struct fields *fields, const char *name)
{
    const bool *value = fields_bool(fields, name);
    return value && *value;
}

double fields_number_value(struct fields *fields, const char *name)
{
    const double *value = fields_number(fields, name);
    return value ? *value : 0;
}

int32_t fields_int32_value(struct fields *fields, const char *name)
{
    const int32_t *value = fields_int32(fields, name);
    return value ? *value : 0;
}

int64_t fields_int64_value(struct fields *fields, const char *name)
{
    const int64_t *value = take_typed(fields, name, TYPE_OF(INT), "must be an int");
    return value ? *value : 0;
}

uint32_t fields_uint32_value(struct fields *fields, const char *name)
{
    const uint32_t *value = fields_uint32(fields, name);
    return value ? *value : 0;
}

struct wend_point fields_point_value(struct fields *fields, const char *name)
{
    const struct wend_point *value = fields_point(fields, name);
    return value ? *value : (struct wend_point){0};
}

struct wend_data fields_data_value(struct fields *fields, const char *name)
{
    const struct wend_data *value = fields_data(fields, name);
    return value ? *value : (struct wend_data){0};
}
