#include "load/mesh/gltf_accessor.h"

#include "load/mesh/gltf_buffers.h"

#include <assert.h>
#include <math.h>
#include <string.h>

static int32_t component_bytes(enum gltf_component component)
{
    return component <= GLTF_UINT8 ? 1 : component <= GLTF_UINT16 ? 2 : 4;
}

static int32_t item_bytes(const struct gltf_accessor *accessor)
{
    return (int32_t)accessor->type * component_bytes(accessor->component);
}

static uint32_t unsigned_at(const uint8_t *bytes, enum gltf_component component)
{
    uint32_t value = 0;
    for (int32_t i = component_bytes(component) - 1; i >= 0; i--) {
        value = value << 8 | bytes[i];
    }
    return value;
}

static float float_at(const uint8_t *bytes, enum gltf_component component, bool is_normalised)
{
    uint32_t bits = unsigned_at(bytes, component);
    float value = 0;
    if (component == GLTF_FLOAT) {
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    int64_t range = (int64_t)1 << (8 * component_bytes(component));
    int64_t most = component == GLTF_INT8 || component == GLTF_INT16 ? range / 2 - 1 : range - 1;
    value = (float)(bits > most ? bits - range : bits);
    return is_normalised ? fmaxf(value / (float)most, -1) : value;
}

uint32_t gltf_index_at(const struct gltf_accessor *accessor, size_t index)
{
    assert(index < (size_t)accessor->count);
    return unsigned_at(accessor->bytes + index * (size_t)accessor->stride, accessor->component);
}

void gltf_floats_at(const struct gltf_accessor *accessor, size_t index, float *values)
{
    assert(index < (size_t)accessor->count);
    const uint8_t *bytes = accessor->bytes + index * (size_t)accessor->stride;
    for (size_t i = 0; i < accessor->type; i++) {
        values[i] = float_at(bytes, accessor->component, accessor->is_normalised);
        bytes += component_bytes(accessor->component);
    }
}

static bool read_component(struct field owner, struct gltf_accessor *accessor)
{
    int32_t number = 0;
    if (!field_integer(field_key(&owner, "componentType"), 0, INT32_MAX, &number)) {
        return false;
    }
    accessor->component = (enum gltf_component)number;
    if (accessor->type == GLTF_INDEX) {
        return number == GLTF_UINT8 || number == GLTF_UINT16 || number == GLTF_UINT32 ||
               field_fail(owner, "indices must be unsigned integers");
    }
    return number == GLTF_FLOAT || (number >= GLTF_INT8 && number <= GLTF_UINT16) ||
           field_fail(owner, "must hold floats, or integers of 8 or 16 bits");
}

static bool check_type(struct field owner, enum gltf_type type)
{
    static const char *const names[] = {
        [GLTF_INDEX] = "SCALAR", [GLTF_VEC3] = "VEC3", [GLTF_VEC4] = "VEC4", [GLTF_MAT4] = "MAT4"};
    const char *name = json_string_value(field_key(&owner, "type").value);
    return (name && strcmp(name, names[type]) == 0) ||
           field_fail(owner, "its type must be %s", names[type]);
}

// Finds the accessor's items in the buffer view that `owner` names.
static bool find_items(struct gltf_document *document, struct field owner,
                       struct gltf_accessor *accessor)
{
    struct gltf_view view;
    int32_t start = 0;
    if (!gltf_read_view(document, field_key(&owner, "bufferView"), &view) ||
        !gltf_optional_integer(owner, "byteOffset", INT32_MAX, &start)) {
        return false;
    }
    int32_t size = item_bytes(accessor);
    accessor->stride = view.stride > 0 ? view.stride : size;
    if (accessor->stride < size) {
        return field_fail(field_item(&document->views, view.index), "its items overlap");
    }
    // The last item needs no padding after it.
    if (start + (int64_t)(accessor->count - 1) * accessor->stride + size > view.length) {
        return field_fail(owner, "runs past the end of its buffer view");
    }
    accessor->bytes = view.bytes + start;
    return true;
}

// Makes a packed copy of the items of `base`, with those replaced that `sparse` lists.
static bool apply_sparse(struct gltf_document *document, struct field sparse,
                         const struct gltf_accessor *base, file_text *copy)
{
    struct field index_field = field_key(&sparse, "indices");
    struct gltf_accessor indices = {.type = GLTF_INDEX};
    struct gltf_accessor values = *base;
    size_t size = (size_t)item_bytes(base);
    if (!field_integer(field_key(&sparse, "count"), 1, base->count, &indices.count)) {
        return false;
    }
    values.count = indices.count;
    if (!read_component(index_field, &indices) || !find_items(document, index_field, &indices) ||
        !find_items(document, field_key(&sparse, "values"), &values) ||
        !gltf_spend_bytes(document, sparse, base->count * (int64_t)size)) {
        return false;
    }
    copy->items = memory_alloc((size_t)base->count, size);
    for (size_t i = 0; base->stride > 0 && i < (size_t)base->count; i++) {
        memcpy(copy->items + i * size, base->bytes + i * (size_t)base->stride, size);
    }
    for (size_t i = 0; i < (size_t)indices.count; i++) {
        uint32_t index = gltf_index_at(&indices, i);
        if (index >= (uint32_t)base->count) {
            return field_fail(index_field, "names item %u, but there are %d", index, base->count);
        }
        memcpy(copy->items + index * size, values.bytes + i * (size_t)values.stride, size);
    }
    return true;
}

bool gltf_read_accessor(struct gltf_document *document, struct field number, enum gltf_type type,
                        struct gltf_accessor *accessor)
{
    static const uint8_t zeros[GLTF_MAT4 * sizeof(float)] = {0};
    *accessor = (struct gltf_accessor){.bytes = zeros, .type = type};
    struct field field;
    if (!gltf_follow(number, &document->accessors, &field) || !check_type(field, type) ||
        !read_component(field, accessor) ||
        !field_integer(field_key(&field, "count"), 1, INT32_MAX, &accessor->count) ||
        (field_key(&field, "bufferView").value && !find_items(document, field, accessor))) {
        return false;
    }
    accessor->is_normalised = json_is_true(field_key(&field, "normalized").value);
    struct field sparse = field_key(&field, "sparse");
    if (sparse.value) {
        file_text *copy = &document->accessor_bytes[field.index];
        if (!copy->items && !apply_sparse(document, sparse, accessor, copy)) {
            return false;
        }
        accessor->bytes = (const uint8_t *)copy->items;
        accessor->stride = item_bytes(accessor);
    }
    return true;
}
