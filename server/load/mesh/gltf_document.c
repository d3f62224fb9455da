#include "load/mesh/gltf_document.h"

#include "load/load_limits.h"

#include <assert.h>
#include <string.h>

enum {
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEADER_BYTES = 8,
    GLB_VERSION = 2,
};

static uint32_t word_at(const file_text *text, size_t offset)
{
    assert(offset + 4 <= text->count);
    const uint8_t *bytes = (const uint8_t *)text->items + offset;
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool read_chunks(const file_text *text, size_t end, file_text *json, file_text *binary,
                        struct error *error)
{
    for (size_t at = GLB_HEADER_BYTES; at + GLB_CHUNK_HEADER_BYTES <= end;) {
        size_t length = word_at(text, at);
        const char *kind = text->items + at + 4;
        at += GLB_CHUNK_HEADER_BYTES;
        if (length > end - at) {
            return error_set(error, "the file is damaged: a chunk runs past its end");
        }
        file_text chunk = {.items = text->items + at, .count = length};
        if (memcmp(kind, "JSON", 4) == 0 && !json->items) {
            *json = chunk;
        } else if (memcmp(kind, "BIN", 4) == 0 && !binary->items) {
            *binary = chunk;
        }
        at += length;
    }
    // Some exporters pad with zeros where spaces are due.
    while (json->count > 0 && json->items[json->count - 1] == '\0') {
        json->count--;
    }
    return json->count > 0 || error_set(error, "the file is damaged: it has no JSON chunk");
}

// Finds the JSON and any binary chunk. Both point into the text.
static bool split_file(const file_text *text, file_text *json, file_text *binary,
                       struct error *error)
{
    if (file_text_opens_with(text, "{")) {
        *json = *text;
        return true;
    }
    if (text->count < GLB_HEADER_BYTES || memcmp(text->items, "glTF", 4) != 0) {
        return error_set(error, "this is not glTF, which begins with \"{\" and is UTF-8, nor GLB, "
                                "which begins with \"glTF\"");
    }
    if (word_at(text, 4) != GLB_VERSION) {
        return error_set(error, "this is GLB version %u; export it as glTF 2.0", word_at(text, 4));
    }
    if (word_at(text, 8) > text->count) {
        return error_set(error, "the file is cut short: it has %zu of its %u bytes", text->count,
                         word_at(text, 8));
    }
    return read_chunks(text, word_at(text, 8), json, binary, error);
}

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static bool check_extensions(struct field required)
{
    static const char *const known[] = {GLTF_DRACO, GLTF_MESHOPT, GLTF_KHRONOS_MESHOPT,
                                        GLTF_INSTANCING, GLTF_VISIBILITY, "KHR_mesh_quantization",
                                        // These change nothing that is solid.
                                        "KHR_materials_", "KHR_texture_", "EXT_texture_",
                                        "MSFT_texture_", "KHR_lights_", "EXT_lights_",
                                        "KHR_animation_pointer"};
    struct error names = {""};
    for (size_t i = 0; i < json_array_size(required.value); i++) {
        const char *name = NULL;
        if (!field_text(field_item(&required, i), &name)) {
            return false;
        }
        size_t match = 0;
        while (match < COUNT_OF(known) && !starts_with(name, known[match])) {
            match++;
        }
        size_t used = strlen(names.text);
        if (match == COUNT_OF(known)) {
            snprintf(names.text + used, sizeof names.text - used, "%s%.60s", used ? " and " : "",
                     name);
        }
    }
    return names.text[0] == '\0' ||
           error_set(required.error,
                     "it needs the glTF extension %.400s, which Wend cannot read; export it again "
                     "as plain glTF",
                     names.text);
}

static bool check_version(struct field root)
{
    struct field asset = field_key(&root, "asset");
    const char *version = NULL;
    return field_text(field_key(&asset, "version"), &version) &&
           (starts_with(version, "2.") ||
            error_set(root.error, "this is glTF %.20s; export it as glTF 2.0", version));
}

static file_text *create_cache(struct field list)
{
    return memory_alloc(json_array_size(list.value) + 1, sizeof(file_text));
}

static void destroy_cache(file_text *cache, struct field list)
{
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        ARRAY_FREE(cache[i]);
    }
    free(cache);
}

bool gltf_document_init(struct gltf_document *document, const char *path, const file_text *text,
                        struct error *error)
{
    *document = (struct gltf_document){.path = path};
    file_text json = {0};
    if (!split_file(text, &json, &document->binary, error)) {
        return false;
    }
    document->root = field_root(file_parse_json(&json, error), error);
    const struct field *root = &document->root;
    document->nodes = field_key(root, "nodes");
    document->meshes = field_key(root, "meshes");
    document->materials = field_key(root, "materials");
    document->skins = field_key(root, "skins");
    document->accessors = field_key(root, "accessors");
    document->views = field_key(root, "bufferViews");
    document->buffers = field_key(root, "buffers");
    document->buffer_bytes = create_cache(document->buffers);
    document->view_bytes = create_cache(document->views);
    document->accessor_bytes = create_cache(document->accessors);
    return root->value && check_version(*root) &&
           check_extensions(field_key(root, "extensionsRequired"));
}

void gltf_document_finish(struct gltf_document *document)
{
    destroy_cache(document->buffer_bytes, document->buffers);
    destroy_cache(document->view_bytes, document->views);
    destroy_cache(document->accessor_bytes, document->accessors);
    json_decref(document->root.value);
}

bool gltf_spend_bytes(struct gltf_document *document, struct field owner, int64_t count)
{
    document->byte_count += count;
    return document->byte_count <= LOAD_MESH_FILE_LIMIT_BYTES ||
           field_fail(owner, "a file's buffers may have at most %d MiB in all, once decoded",
                      LOAD_MESH_FILE_LIMIT_BYTES >> 20);
}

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

bool gltf_optional_integer(struct field owner, const char *key, int32_t max, int32_t *value)
{
    struct field field = field_key(&owner, key);
    return !field.value || field_integer(field, 0, max, value);
}

bool gltf_optional_floats(struct field owner, const char *key, size_t count, float *values)
{
    struct field list = field_key(&owner, key);
    bool ok = !list.value || field_array(list, count, count);
    for (size_t i = 0; ok && i < json_array_size(list.value); i++) {
        struct field item = field_item(&list, i);
        ok = json_is_number(item.value) || field_mismatch(item, "a number");
        values[i] = (float)json_number_value(item.value);
    }
    return ok;
}
