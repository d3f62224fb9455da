#include "load/mesh/gltf_buffers.h"

#include "load/load_limits.h"
#include "shared/cli/suggest.h"

#include <ctype.h>
#include <meshoptimizer.h>
#include <sodium.h>
#include <string.h>

enum {
    STRIDE_LIMIT = 252,
    MESHOPT_STRIDE_LIMIT = 256,
};

enum meshopt_mode {
    MESHOPT_ATTRIBUTES,
    MESHOPT_TRIANGLES,
    MESHOPT_INDICES
};

enum meshopt_filter {
    FILTER_NONE,
    FILTER_OCTAHEDRAL,
    FILTER_QUATERNION,
    FILTER_EXPONENTIAL
};

struct meshopt_layout {
    int mode;
    int filter;
    int32_t count;
    int32_t stride;
};

static bool decode_data_uri(struct field uri, const char *text, file_text *bytes)
{
    const char *marker = strstr(text, ";base64,");
    if (!marker) {
        return field_fail(uri, "the data must be base64");
    }
    const char *digits = marker + strlen(";base64,");
    size_t length = strlen(digits);
    bytes->capacity = length / 4 * 3 + 3;
    bytes->items = memory_alloc(bytes->capacity, 1);
    return sodium_base642bin((uint8_t *)bytes->items, bytes->capacity, digits, length, NULL,
                             &bytes->count, NULL, sodium_base64_VARIANT_ORIGINAL) == 0 ||
           field_fail(uri, "the data is not sound base64");
}

// Undoes a URI's escapes, such as %20 for a space. The caller frees the result.
static char *unescape(const char *uri)
{
    char *name = memory_copy_text(uri);
    char *out = name;
    for (; *uri; uri++) {
        *out = *uri;
        if (*uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2])) {
            *out = (char)strtol((const char[]){uri[1], uri[2], '\0'}, NULL, 16);
            uri += 2;
        }
        out++;
    }
    *out = '\0';
    return name;
}

static bool read_buffer_file(struct gltf_document *document, struct field buffer, const char *uri,
                             file_text *bytes)
{
    if (strstr(uri, "://")) {
        return field_fail(field_key(&buffer, "uri"),
                          "Wend fetches nothing; put the buffer beside the file, or export a .glb");
    }
    char *name = unescape(uri);
    char *path = file_resolve(document->path, name);
    document->has_read_other_files = true;
    bool ok = file_read_linked_within(path, LOAD_MESH_FILE_LIMIT_BYTES, bytes, buffer.error);
    if (!ok) {
        error_prefix(buffer.error, "%s", path);
        field_blame(buffer);
    }
    free(path);
    free(name);
    return ok;
}

static bool read_uri(struct gltf_document *document, struct field buffer, file_text *bytes)
{
    struct field uri = field_key(&buffer, "uri");
    const char *text = NULL;
    return field_text(uri, &text) &&
           (strncmp(text, "data:", strlen("data:")) == 0
                ? decode_data_uri(uri, text, bytes)
                : read_buffer_file(document, buffer, text, bytes)) &&
           gltf_spend_bytes(document, buffer, (int64_t)bytes->count);
}

// Finds the bytes that `owner` names by its "buffer", "byteOffset" and "byteLength".
static bool read_range(struct gltf_document *document, struct field owner, struct gltf_view *range)
{
    struct field buffer;
    int32_t buffer_length = 0;
    int32_t offset = 0;
    if (!gltf_follow(field_key(&owner, "buffer"), &document->buffers, &buffer) ||
        !field_integer(field_key(&buffer, "byteLength"), 1, INT32_MAX, &buffer_length) ||
        !gltf_optional_integer(owner, "byteOffset", INT32_MAX, &offset) ||
        !gltf_optional_integer(owner, "byteLength", INT32_MAX, &range->length)) {
        return false;
    }
    file_text *bytes = &document->binary;
    if (field_key(&buffer, "uri").value) {
        bytes = &document->buffer_bytes[buffer.index];
        if (!bytes->items && !read_uri(document, buffer, bytes)) {
            return false;
        }
    }
    if (bytes->count < (size_t)buffer_length) {
        return field_fail(buffer, "its data is cut short: it has %zu of its %d bytes", bytes->count,
                          buffer_length);
    }
    if ((size_t)offset + (size_t)range->length > bytes->count) {
        return field_fail(owner, "runs past the end of its buffer");
    }
    range->bytes = (const uint8_t *)bytes->items + offset;
    return true;
}

// meshoptimizer asserts these conditions.
static bool is_decodable(struct meshopt_layout layout)
{
    if (layout.mode != MESHOPT_ATTRIBUTES) {
        return (layout.stride == 2 || layout.stride == 4) && layout.filter == FILTER_NONE &&
               (layout.mode == MESHOPT_INDICES || layout.count % 3 == 0);
    }
    return layout.stride % 4 == 0 && (layout.filter != FILTER_OCTAHEDRAL || layout.stride <= 8) &&
           (layout.filter != FILTER_QUATERNION || layout.stride == 8);
}

static bool read_layout(struct field meshopt, struct meshopt_layout *layout)
{
    struct field filter = field_key(&meshopt, "filter");
    return field_choice(field_key(&meshopt, "mode"), WORDS("ATTRIBUTES", "TRIANGLES", "INDICES"),
                        &layout->mode) &&
           (!filter.value ||
            field_choice(filter, WORDS("NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"),
                         &layout->filter)) &&
           field_integer(field_key(&meshopt, "count"), 1, INT32_MAX, &layout->count) &&
           field_integer(field_key(&meshopt, "byteStride"), 1, MESHOPT_STRIDE_LIMIT,
                         &layout->stride) &&
           (is_decodable(*layout) ||
            field_fail(meshopt, "its mode, filter, count and byteStride do not go together"));
}

static bool decode_meshopt(struct meshopt_layout layout, struct gltf_view source, void *out)
{
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        [MESHOPT_ATTRIBUTES] = meshopt_decodeVertexBuffer,
        [MESHOPT_TRIANGLES] = meshopt_decodeIndexBuffer,
        [MESHOPT_INDICES] = meshopt_decodeIndexSequence,
    };
    static void (*const filters[])(void *, size_t, size_t) = {
        [FILTER_OCTAHEDRAL] = meshopt_decodeFilterOct,
        [FILTER_QUATERNION] = meshopt_decodeFilterQuat,
        [FILTER_EXPONENTIAL] = meshopt_decodeFilterExp,
    };
    size_t count = (size_t)layout.count;
    size_t stride = (size_t)layout.stride;
    if (decoders[layout.mode](out, count, stride, source.bytes, (size_t)source.length) != 0) {
        return false;
    }
    if (layout.filter != FILTER_NONE) {
        filters[layout.filter](out, count, stride);
    }
    return true;
}

static bool read_meshopt(struct gltf_document *document, struct field meshopt, file_text *bytes)
{
    struct meshopt_layout layout = {0};
    struct gltf_view source = {0};
    if (!read_layout(meshopt, &layout) || !read_range(document, meshopt, &source) ||
        !gltf_spend_bytes(document, meshopt, (int64_t)layout.count * layout.stride)) {
        return false;
    }
    bytes->count = (size_t)layout.count * (size_t)layout.stride;
    bytes->items = memory_alloc(bytes->count, 1);
    return decode_meshopt(layout, source, bytes->items) ||
           field_fail(meshopt, "the data is damaged, or too new for this build's meshoptimizer; "
                               "export it again with no compression");
}

bool gltf_read_view(struct gltf_document *document, struct field number, struct gltf_view *view)
{
    *view = (struct gltf_view){0};
    struct field field;
    if (!gltf_follow(number, &document->views, &field) ||
        !gltf_optional_integer(field, "byteStride", STRIDE_LIMIT, &view->stride)) {
        return false;
    }
    view->index = field.index;
    struct field extensions = field_key(&field, "extensions");
    struct field meshopt = field_key(&extensions, GLTF_MESHOPT);
    meshopt = meshopt.value ? meshopt : field_key(&extensions, GLTF_KHRONOS_MESHOPT);
    if (!meshopt.value) {
        return read_range(document, field, view);
    }
    file_text *bytes = &document->view_bytes[field.index];
    if (!bytes->items && !read_meshopt(document, meshopt, bytes)) {
        return false;
    }
    view->bytes = (const uint8_t *)bytes->items;
    view->length = (int32_t)bytes->count;
    return true;
}
