// Godot's interface, and its Variant, which holds a value of any type.
//
// A function that returns a struct variant hands it over. The caller ends it with variant_finish,
// or passes it to a function that takes one by value, which ends it.
#pragma once

#include <gdextension_interface.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wend/types.h>

// These have the sizes of a 64-bit Godot with single precision, which wend.gdextension asks for.
struct variant {
    uint64_t words[3];
};

// A String or a StringName.
struct godot_text {
    void *data;
};

struct vector3 {
    float x;
    float y;
    float z;
};

// Each row has a function's name, and its type without the prefix.
#define GODOT_FUNCTIONS(ROW)                                                          \
    ROW(classdb_construct_object2, ClassdbConstructObject2)                           \
    ROW(classdb_get_method_bind, ClassdbGetMethodBind)                                \
    ROW(classdb_register_extension_class5, ClassdbRegisterExtensionClass5)            \
    ROW(classdb_register_extension_class_method, ClassdbRegisterExtensionClassMethod) \
    ROW(classdb_unregister_extension_class, ClassdbUnregisterExtensionClass)          \
    ROW(get_variant_from_type_constructor, GetVariantFromTypeConstructor)             \
    ROW(get_variant_to_type_constructor, GetVariantToTypeConstructor)                 \
    ROW(object_method_bind_ptrcall, ObjectMethodBindPtrcall)                          \
    ROW(object_set_instance, ObjectSetInstance)                                       \
    ROW(packed_byte_array_operator_index, PackedByteArrayOperatorIndex)               \
    ROW(packed_float32_array_operator_index, PackedFloat32ArrayOperatorIndex)         \
    ROW(packed_int64_array_operator_index, PackedInt64ArrayOperatorIndex)             \
    ROW(packed_vector3_array_operator_index, PackedVector3ArrayOperatorIndex)         \
    ROW(string_name_new_with_latin1_chars, StringNameNewWithLatin1Chars)              \
    ROW(string_new_with_utf8_chars, StringNewWithUtf8Chars)                           \
    ROW(variant_call, VariantCall)                                                    \
    ROW(variant_construct, VariantConstruct)                                          \
    ROW(variant_destroy, VariantDestroy)                                              \
    ROW(variant_get_ptr_destructor, VariantGetPtrDestructor)                          \
    ROW(variant_get_ptr_internal_getter, GetVariantGetInternalPtrFunc)                \
    ROW(variant_get_type, VariantGetType)                                             \
    ROW(variant_new_nil, VariantNewNil)                                               \
    ROW(variant_set_named, VariantSetNamed)

struct godot_interface {
#define GODOT_MEMBER(name, type) GDExtensionInterface##type name;
    GODOT_FUNCTIONS(GODOT_MEMBER)
#undef GODOT_MEMBER
};

extern struct godot_interface godot;

// Fills `godot`. It returns false if this Godot lacks a function.
bool godot_load(GDExtensionInterfaceGetProcAddress get_function);

#define TYPE_OF(name) GDEXTENSION_VARIANT_TYPE_##name

// The text must be ASCII.
struct godot_text godot_name(const char *text);
void godot_name_finish(struct godot_text *name);
struct godot_text godot_string(const char *text);
void godot_string_finish(struct godot_text *string);

// Copies a value that has Godot's own layout for that type.
struct variant variant_of(GDExtensionVariantType type, const void *value);
// The zero or empty value of a type.
struct variant variant_empty(GDExtensionVariantType type);
struct variant variant_nil(void);
struct variant variant_bool(bool value);
struct variant variant_int(int64_t value);
struct variant variant_float(double value);
// NULL gives an empty String.
struct variant variant_text(const char *text);
struct variant variant_point(struct wend_point point);
struct variant variant_bytes(const void *bytes, size_t size);
struct variant variant_points(const struct wend_point *points, size_t count);
// A packed array of bytes, 32-bit floats, 64-bit integers or Vector3, with `count` items.
struct variant variant_array(GDExtensionVariantType type, size_t count);
// Converts a value as GDScript's constructor of that type does. It gives null if there is none.
struct variant variant_convert(const struct variant *value, GDExtensionVariantType type);
void variant_finish(struct variant *variant);

// The value itself, in Godot's own layout. The variant must not be null.
void *variant_content(const struct variant *variant);
size_t variant_count(struct variant *collection);
// The items of a packed array of one of variant_array's types, or NULL if it is empty.
void *variant_items(struct variant *array);

// Calls a method with one argument, or with none if that is NULL.
struct variant variant_call(struct variant *self, const char *method,
                            const struct variant *argument);
// Sets a key of a Dictionary, or a property of an Object.
void variant_set(struct variant *self, const char *name, struct variant value);

struct vector3 vector3_of(struct wend_point point);
struct wend_point point_of(struct vector3 vector);
