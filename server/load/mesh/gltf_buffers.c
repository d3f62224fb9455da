#include "load/mesh/gltf_buffers.h"

#include "load/load_limits.h"

#include <assert.h>
#include <ctype.h>
#include <sodium.h>
#include <string.h>

enum {
    GLB_HEADER_BYTES = 12,
    GLB_CHUNK_HEADER_BYTES = 8,
    GLB_VERSION = 2,
};

static const char DATA_PREFIX[] = "data:application/octet-stream;base64,";

static uint32_t word_at(const file_text *text, size_t offset)
{
    assert(offset + 4 <= text->count);
    const uint8_t *bytes = (const uint8_t *)text->items + offset;
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}

static bool read_chunks(struct gltf_file *file, const file_text *text, size_t end,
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
        if (memcmp(kind, "JSON", 4) == 0 && !file->json.items) {
            file->json = chunk;
        } else if (memcmp(kind, "BIN", 4) == 0 && !file->binary.items) {
            file->binary = chunk;
        }
        at += length;
    }
    // Some exporters pad with zeros where spaces are due.
    while (file->json.count > 0 && file->json.items[file->json.count - 1] == '\0') {
        file->json.count--;
    }
    return file->json.count > 0 || error_set(error, "the file is damaged: it has no JSON chunk");
}

bool gltf_file_open(struct gltf_file *file, const char *path, const file_text *text,
                    struct error *error)
{
    *file = (struct gltf_file){.path = path};
    if (file_text_opens_with(text, "{")) {
        file->json = *text;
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
    return read_chunks(file, text, word_at(text, 8), error);
}

static bool check_length(struct field buffer, size_t found, size_t length)
{
    return found >= length ||
           field_fail(buffer, "its data is cut short: it has %zu of its %zu bytes", found, length);
}

static bool embed(struct field buffer, const file_text *bytes, size_t length)
{
    if (!check_length(buffer, bytes->count, length)) {
        return false;
    }
    size_t size = sodium_base64_encoded_len(length, sodium_base64_VARIANT_ORIGINAL);
    char *uri = memory_alloc(strlen(DATA_PREFIX) + size, 1);
    sodium_bin2base64(stpcpy(uri, DATA_PREFIX), size, (const uint8_t *)bytes->items, length,
                      sodium_base64_VARIANT_ORIGINAL);
    json_object_set_new(buffer.value, "uri", json_string_nocheck(uri));
    free(uri);
    return true;
}

static bool check_data_uri(struct field buffer, const char *uri, size_t length)
{
    const char *marker = strstr(uri, ";base64,");
    const char *data = marker ? marker + strlen(";base64,") : uri;
    size_t digits = strspn(data, BASE64_DIGITS);
    size_t padding = strspn(data + digits, "=");
    if (!marker || data[digits + padding] != '\0' || padding > 2 || (digits + padding) % 4 != 0) {
        return field_fail(field_key(&buffer, "uri"), "the data is not sound base64");
    }
    // Assimp wants the length exact, though the format lets the data be longer.
    size_t found = digits * 3 / 4;
    json_object_set_new(buffer.value, "byteLength", json_integer((json_int_t)found));
    return check_length(buffer, found, length);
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

static bool embed_file(const struct gltf_file *file, struct field buffer, const char *uri,
                       size_t length)
{
    if (strstr(uri, "://")) {
        return field_fail(field_key(&buffer, "uri"),
                          "Wend fetches nothing; put the buffer beside the file, or export a .glb");
    }
    char *name = unescape(uri);
    char *path = file_resolve(file->path, name);
    file_text bytes = {0};
    bool ok = file_read_linked(path, &bytes, buffer.error);
    if (!ok) {
        error_prefix(buffer.error, "%s", path);
        field_blame(buffer);
    }
    ok = ok && embed(buffer, &bytes, length);
    ARRAY_FREE(bytes);
    free(path);
    free(name);
    return ok;
}

bool gltf_embed_buffer(struct gltf_file *file, struct field buffer)
{
    struct field uri = field_key(&buffer, "uri");
    int32_t length = 0;
    const char *text = NULL;
    if (!field_integer(field_key(&buffer, "byteLength"), 1, INT32_MAX, &length) ||
        (uri.value && !field_text(uri, &text))) {
        return false;
    }
    file->buffer_bytes += (size_t)length;
    if (file->buffer_bytes > LOAD_FILE_LIMIT_BYTES) {
        return field_fail(buffer, "a file's buffers may have at most %d MiB in all",
                          LOAD_FILE_LIMIT_BYTES >> 20);
    }
    if (!text) {
        return embed(buffer, &file->binary, (size_t)length);
    }
    return strncmp(text, "data:", strlen("data:")) == 0
               ? check_data_uri(buffer, text, (size_t)length)
               : embed_file(file, buffer, text, (size_t)length);
}
