#include "load/mesh/gltf_geometry.h"

#include "load/mesh/soup.h"
#include "shared/cli/suggest.h"

#include <string.h>

enum {
    COMPONENT_BYTE = 5121,
    COMPONENT_SHORT = 5123,
    COMPONENT_INT = 5125,
    COMPONENT_FLOAT = 5126,
    POSITION_BYTES = 12,
    STRIDE_LIMIT = 252,
    MODE_TRIANGLES = 4,
    MODE_LAST = 6,
};

bool gltf_follow(struct field number, const struct field *list, struct field *item)
{
    int32_t index = 0;
    if (!field_integer(number, 0, INT32_MAX, &index)) {
        return false;
    }
    *item = field_item(list, (size_t)index);
    if (!item->value) {
        return field_fail(number, "there is no %s[%d]", list->key, index);
    }
    return json_is_object(item->value) || field_mismatch(*item, "an object");
}

void gltf_keep_only(json_t *object, const char *const *kept)
{
    json_t *rest = json_object();
    for (; *kept; kept++) {
        json_object_set(rest, *kept, json_object_get(object, *kept));
    }
    json_object_clear(object);
    json_object_update(object, rest);
    json_decref(rest);
}

// Leaves `*value` alone if the key is absent.
static bool read_optional(struct field owner, const char *key, int32_t max, int32_t *value)
{
    struct field field = field_key(&owner, key);
    return !field.value || field_integer(field, 0, max, value);
}

// Checks that the buffer view which `owner` names holds `count` items of `item_bytes` each.
static bool check_view(struct gltf_document *document, struct field owner, int64_t count,
                       int32_t item_bytes)
{
    struct field view;
    struct field buffer;
    int32_t start = 0;
    int32_t offset = 0;
    int32_t length = 0;
    int32_t stride = 0;
    if (!gltf_follow(field_key(&owner, "bufferView"), &document->views, &view) ||
        !gltf_follow(field_key(&view, "buffer"), &document->buffers, &buffer) ||
        !read_optional(owner, "byteOffset", INT32_MAX, &start) ||
        !read_optional(view, "byteOffset", INT32_MAX, &offset) ||
        !read_optional(view, "byteLength", INT32_MAX, &length) ||
        !read_optional(view, "byteStride", STRIDE_LIMIT, &stride) ||
        (!document->is_embedded[buffer.index] && !gltf_embed_buffer(&document->file, buffer))) {
        return false;
    }
    document->is_embedded[buffer.index] = true;
    if ((double)offset + length > json_number_value(field_key(&buffer, "byteLength").value)) {
        return field_fail(view, "runs past the end of its buffer");
    }
    if (stride != 0 && stride < item_bytes) {
        return field_fail(view, "its items overlap");
    }
    return start + (count - 1) * max_i64(stride, item_bytes) + item_bytes <= length ||
           field_fail(owner, "runs past the end of its buffer view");
}

static int32_t item_bytes_of(struct field accessor, bool is_position)
{
    const char *type = json_string_value(field_key(&accessor, "type").value);
    if (!type || strcmp(type, is_position ? "VEC3" : "SCALAR") != 0) {
        return 0;
    }
    json_int_t component = json_integer_value(field_key(&accessor, "componentType").value);
    if (is_position) {
        return component == COMPONENT_FLOAT ? POSITION_BYTES : 0;
    }
    switch (component) {
    case COMPONENT_BYTE:
        return 1;
    case COMPONENT_SHORT:
        return 2;
    case COMPONENT_INT:
        return 4;
    default:
        return 0;
    }
}

// A compressed primitive's accessors have no bytes of their own.
static bool check_accessor(struct gltf_document *document, struct field number, bool is_position,
                           bool is_compressed, int32_t *count)
{
    struct field accessor;
    if (!gltf_follow(number, &document->accessors, &accessor) ||
        !field_integer(field_key(&accessor, "count"), 1, 3 * SOUP_TRIANGLE_LIMIT, count)) {
        return false;
    }
    int32_t item_bytes = item_bytes_of(accessor, is_position);
    if (item_bytes == 0) {
        return field_fail(accessor, is_position ? "positions must be a VEC3 of floats"
                                                : "indices must be unsigned SCALAR integers");
    }
    if (field_key(&accessor, "sparse").value) {
        return field_fail(accessor, "Wend does not read sparse geometry; export it again without");
    }
    if (is_compressed && !field_key(&accessor, "bufferView").value) {
        return true;
    }
    return check_view(document, accessor, *count, item_bytes);
}

static bool check_primitive(struct gltf_document *document, struct field primitive,
                            int64_t *triangle_count)
{
    struct field attributes = field_key(&primitive, "attributes");
    struct field indices = field_key(&primitive, "indices");
    struct field extensions = field_key(&primitive, "extensions");
    struct field draco = field_key(&extensions, GLTF_DRACO);
    struct field number = field_key(&primitive, "material");
    struct field material = {0};
    bool is_compressed = draco.value != NULL;
    int32_t mode = MODE_TRIANGLES;
    int32_t count = 0;
    if (!read_optional(primitive, "mode", MODE_LAST, &mode) ||
        !check_accessor(document, field_key(&attributes, "POSITION"), true, is_compressed,
                        &count) ||
        (indices.value && !check_accessor(document, indices, false, is_compressed, &count)) ||
        (is_compressed && !check_view(document, draco, 1, 1)) ||
        (number.value && !gltf_follow(number, &document->materials, &material))) {
        return false;
    }
    if (mode == MODE_TRIANGLES ? count % 3 != 0 : count < 3) {
        return field_fail(primitive, "%d corners do not make whole triangles", count);
    }
    gltf_keep_only(primitive.value,
                   WORDS("attributes", "indices", "mode", "material", "extensions"));
    gltf_keep_only(material.value, WORDS("doubleSided"));
    gltf_keep_only(attributes.value, WORDS("POSITION"));
    gltf_keep_only(extensions.value, WORDS(GLTF_DRACO));
    gltf_keep_only(json_object_get(draco.value, "attributes"), WORDS("POSITION"));
    *triangle_count += mode == MODE_TRIANGLES ? count / 3 : count - 2;
    return soup_check_size(*triangle_count, primitive.error);
}

// Points and lines are not solid, and glTF says to skip a primitive that has no positions.
static bool is_solid(json_t *primitive)
{
    json_t *mode = json_object_get(primitive, "mode");
    json_t *attributes = json_object_get(primitive, "attributes");
    return (!json_is_integer(mode) || json_integer_value(mode) >= MODE_TRIANGLES) &&
           (!json_is_object(attributes) || json_object_get(attributes, "POSITION"));
}

// Adds a primitive that check_primitive has accepted to the document's totals.
static bool count_primitive(struct gltf_document *document, struct field primitive)
{
    json_t *number = json_object_get(json_object_get(primitive.value, "attributes"), "POSITION");
    json_t *accessor = json_array_get(document->accessors.value, (size_t)json_number_value(number));
    document->vertex_count += (int64_t)json_number_value(json_object_get(accessor, "count"));
    document->primitive_count++;
    return (document->primitive_count <= GLTF_PART_LIMIT &&
            document->vertex_count <= GLTF_VERTEX_LIMIT) ||
           field_fail(primitive, "a scene may have at most %d primitives, with %d vertices in all",
                      GLTF_PART_LIMIT, GLTF_VERTEX_LIMIT);
}

bool gltf_check_mesh(struct gltf_document *document, struct field mesh, int64_t *triangle_count)
{
    struct field primitives = field_key(&mesh, "primitives");
    if (!field_array(primitives, 0, SOUP_TRIANGLE_LIMIT)) {
        return false;
    }
    json_t *solid = json_array();
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(primitives.value); i++) {
        struct field primitive = field_item(&primitives, i);
        if (is_solid(primitive.value)) {
            ok = check_primitive(document, primitive, triangle_count) &&
                 (document->is_counted[mesh.index] || count_primitive(document, primitive));
            json_array_append(solid, primitive.value);
        }
    }
    document->is_counted[mesh.index] = true;
    json_object_clear(mesh.value);
    json_object_set_new(mesh.value, "primitives", solid);
    return ok;
}
