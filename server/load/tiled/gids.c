#include "load/tiled/gids.h"

#include <math.h>
#include <sodium.h>
#include <string.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#define BASE64_IGNORED "= \t\n\v\f\r"

enum {
    // Added to zlib's window size, this takes both a zlib and a gzip header.
    ZLIB_EITHER_HEADER = 32,
};

typedef ARRAY(uint8_t) byte_array;

static bool fail_tile_count(size_t found, size_t count, struct error *error)
{
    return error_set(error, "the data holds %zu tiles, but the width and height call for %zu",
                     found, count);
}

bool gid_from_value(const json_t *value, uint32_t *gid, struct error *error)
{
    double number = 0;
    if (!json_is_null(value) && !value_number(value, &number, error)) {
        return false;
    }
    if (number != floor(number) || number < INT32_MIN || number > UINT32_MAX) {
        return error_set(error, "%.15g is no tile's id", number);
    }
    *gid = (uint32_t)(int64_t)number;
    return true;
}

static bool decode_list(const json_t *list, uint32_t *gids, size_t count, struct error *error)
{
    if (json_array_size(list) != count) {
        return fail_tile_count(json_array_size(list), count, error);
    }
    for (size_t i = 0; i < count; i++) {
        if (!gid_from_value(json_array_get(list, i), &gids[i], error)) {
            return error_prefix(error, "tile %zu", i + 1);
        }
    }
    return true;
}

static bool decode_csv(const char *text, uint32_t *gids, size_t count, struct error *error)
{
    static const char spaces[] = " \t\r\n";
    size_t found = 0;
    for (text += strspn(text, spaces); *text; found++) {
        char *end = NULL;
        long long gid = strtoll(text, &end, 10);
        if (end == text || gid < INT32_MIN || gid > UINT32_MAX) {
            return error_set(error, "tile %zu: expected a tile's id, not \"%.*s\"", found + 1,
                             (int)strcspn(text, ",\r\n"), text);
        }
        if (found < count) {
            gids[found] = (uint32_t)gid;
        }
        text = end + strspn(end, spaces);
        text += *text == ',';
        text += strspn(text, spaces);
    }
    return found == count || fail_tile_count(found, count, error);
}

static bool decode_base64(const char *text, byte_array *bytes, struct error *error)
{
    size_t length = strspn(text, BASE64_DIGITS BASE64_IGNORED);
    bytes->items = memory_alloc(length + 3, 1);
    if (text[length] != '\0') {
        return error_set(error, "character %zu of the data is not base64", length + 1);
    }
    // libsodium refuses stray bits at the end. Zero digits complete the last group of four, and
    // the bytes that they add are not counted.
    size_t digits = 0;
    for (const char *at = text; *at; at++) {
        digits += *at > ' ' && *at != '=';
    }
    char *whole = memset(memory_alloc(length + 3, 1), 'A', length + 3);
    int status = sodium_base642bin(bytes->items, digits + 3, memcpy(whole, text, length),
                                   length + (4 - digits % 4) % 4, BASE64_IGNORED, NULL, NULL,
                                   sodium_base64_VARIANT_ORIGINAL_NO_PADDING);
    free(whole);
    bytes->count = digits * 3 / 4;
    return status == 0 || error_set(error, "the data is not base64");
}

// Each returns how many bytes it wrote, or SIZE_MAX if the data is damaged or does not fit.
static size_t expand_zlib(const byte_array *bytes, uint8_t *into, size_t size)
{
    z_stream stream = {.next_in = bytes->items, .avail_in = (uInt)bytes->count};
    stream.next_out = into;
    stream.avail_out = (uInt)size;
    if (inflateInit2(&stream, MAX_WBITS + ZLIB_EITHER_HEADER) != Z_OK) {
        memory_exhausted();
    }
    bool ended = inflate(&stream, Z_FINISH) == Z_STREAM_END;
    inflateEnd(&stream);
    return ended ? size - stream.avail_out : SIZE_MAX;
}

static size_t expand_zstd(const byte_array *bytes, uint8_t *into, size_t size)
{
    size_t written = ZSTD_decompress(into, size, bytes->items, bytes->count);
    return ZSTD_isError(written) ? SIZE_MAX : written;
}

static bool expand(const char *compression, const byte_array *bytes, uint32_t *gids, size_t count,
                   struct error *error)
{
    uint8_t *into = (uint8_t *)gids;
    size_t size = count * sizeof *gids;
    size_t written = bytes->count;
    if (strcmp(compression, "zlib") == 0 || strcmp(compression, "gzip") == 0) {
        written = expand_zlib(bytes, into, size);
    } else if (strcmp(compression, "zstd") == 0) {
        written = expand_zstd(bytes, into, size);
    } else if (compression[0]) {
        return error_set(error, "unknown compression \"%.40s\"; choose zlib, gzip, zstd or none",
                         compression);
    } else if (written == size) {
        memcpy(into, bytes->items, size);
    }
    if (written == SIZE_MAX) {
        return error_set(error,
                         "the %s data is damaged, or holds more than the %zu tiles that the "
                         "width and height call for",
                         compression, count);
    }
    if (written != size) {
        return fail_tile_count(written / sizeof *gids, count, error);
    }
    for (size_t i = 0; i < count; i++, into += sizeof *gids) {
        gids[i] =
            into[0] | (uint32_t)into[1] << 8 | (uint32_t)into[2] << 16 | (uint32_t)into[3] << 24;
    }
    return true;
}

bool gids_decode(const json_t *layer, const json_t *data, uint32_t *gids, size_t count,
                 struct error *error)
{
    const char *encoding = node_text(layer, "encoding");
    const char *text = json_string_value(data);
    if (!text) {
        return decode_list(data, gids, count, error);
    }
    if (strcmp(encoding, "csv") == 0) {
        return decode_csv(text, gids, count, error);
    }
    if (strcmp(encoding, "base64") != 0) {
        return error_set(error, "unknown encoding \"%.40s\"; choose CSV or base64", encoding);
    }
    byte_array bytes = {0};
    bool decoded = decode_base64(text, &bytes, error) &&
                   expand(node_text(layer, "compression"), &bytes, gids, count, error);
    ARRAY_FREE(bytes);
    return decoded;
}
