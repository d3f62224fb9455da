#include "variant.h"

#include <string.h>

struct godot_interface godot;

bool godot_load(GDExtensionInterfaceGetProcAddress get_function)
{
    bool complete = true;
#define GODOT_LOAD(name, type)                                                    \
    godot.name = (GDExtensionInterface##type)(void (*)(void))get_function(#name); \
    complete = complete && godot.name;
    GODOT_FUNCTIONS(GODOT_LOAD)
#undef GODOT_LOAD
    return complete;
}

struct godot_text godot_name(const char *text)
{
    struct godot_text name;
    godot.string_name_new_with_latin1_chars(&name, text, false);
    return name;
}

void godot_name_finish(struct godot_text *name)
{
    godot.variant_get_ptr_destructor(TYPE_OF(STRING_NAME))(name);
}

struct godot_text godot_string(const char *text)
{
    struct godot_text string;
    godot.string_new_with_utf8_chars(&string, text);
    return string;
}

void godot_string_finish(struct godot_text *string)
{
    godot.variant_get_ptr_destructor(TYPE_OF(STRING))(string);
}

struct variant variant_of(GDExtensionVariantType type, const void *value)
{
    struct variant variant;
    godot.get_variant_from_type_constructor(type)(&variant, (void *)value);
    return variant;
}

struct variant variant_nil(void)
{
    struct variant variant;
    godot.variant_new_nil(&variant);
    return variant;
}

struct variant variant_bool(bool value)
{
    return variant_of(TYPE_OF(BOOL), &value);
}

struct variant variant_int(int64_t value)
{
    return variant_of(TYPE_OF(INT), &value);
}

struct variant variant_float(double value)
{
    return variant_of(TYPE_OF(FLOAT), &value);
}

struct variant variant_text(const char *text)
{
    struct godot_text string = godot_string(text ? text : "");
    struct variant variant = variant_of(TYPE_OF(STRING), &string);
    godot_string_finish(&string);
    return variant;
}

struct variant variant_point(struct wend_point point)
{
    struct vector3 vector = vector3_of(point);
    return variant_of(TYPE_OF(VECTOR3), &vector);
}

struct variant variant_bytes(const void *bytes, size_t size)
{
    struct variant array = variant_array(TYPE_OF(PACKED_BYTE_ARRAY), size);
    if (size > 0) {
        memcpy(variant_items(&array), bytes, size);
    }
    return array;
}

struct variant variant_points(const struct wend_point *points, size_t count)
{
    struct variant array = variant_array(TYPE_OF(PACKED_VECTOR3_ARRAY), count);
    struct vector3 *vectors = variant_items(&array);
    for (size_t i = 0; i < count; i++) {
        vectors[i] = vector3_of(points[i]);
    }
    return array;
}

struct variant variant_empty(GDExtensionVariantType type)
{
    struct variant variant;
    GDExtensionCallError error;
    godot.variant_construct(type, &variant, NULL, 0, &error);
    return variant;
}

struct variant variant_array(GDExtensionVariantType type, size_t count)
{
    struct variant array = variant_empty(type);
    struct variant size = variant_int((int64_t)count);
    variant_call(&array, "resize", &size);
    return array;
}

struct variant variant_convert(const struct variant *value, GDExtensionVariantType type)
{
    struct variant converted;
    GDExtensionCallError error;
    godot.variant_construct(type, &converted, (GDExtensionConstVariantPtr[]){value}, 1, &error);
    return converted;
}

void variant_finish(struct variant *variant)
{
    godot.variant_destroy(variant);
}

void *variant_content(const struct variant *variant)
{
    return godot.variant_get_ptr_internal_getter(godot.variant_get_type(variant))((void *)variant);
}

size_t variant_count(struct variant *collection)
{
    struct variant size = variant_call(collection, "size", NULL);
    const int64_t *count = variant_content(&size);
    return (size_t)*count;
}

void *variant_items(struct variant *array)
{
    if (variant_count(array) == 0) {
        return NULL;
    }
    void *content = variant_content(array);
    switch (godot.variant_get_type(array)) {
    case TYPE_OF(PACKED_FLOAT32_ARRAY):
        return godot.packed_float32_array_operator_index(content, 0);
    case TYPE_OF(PACKED_INT64_ARRAY):
        return godot.packed_int64_array_operator_index(content, 0);
    case TYPE_OF(PACKED_VECTOR3_ARRAY):
        return godot.packed_vector3_array_operator_index(content, 0);
    default:
        return godot.packed_byte_array_operator_index(content, 0);
    }
}

struct variant variant_call(struct variant *self, const char *method,
                            const struct variant *argument)
{
    struct godot_text name = godot_name(method);
    struct variant result;
    GDExtensionCallError error;
    godot.variant_call(self, &name, (GDExtensionConstVariantPtr[]){argument}, argument ? 1 : 0,
                       &result, &error);
    godot_name_finish(&name);
    return result;
}

void variant_set(struct variant *self, const char *name, struct variant value)
{
    struct godot_text key = godot_name(name);
    GDExtensionBool valid;
    godot.variant_set_named(self, &key, &value, &valid);
    godot_name_finish(&key);
    variant_finish(&value);
}

struct vector3 vector3_of(struct wend_point point)
{
    return (struct vector3){(float)point.x, (float)point.y, (float)point.z};
}

struct wend_point point_of(struct vector3 vector)
{
    return (struct wend_point){vector.x, vector.y, vector.z};
}
