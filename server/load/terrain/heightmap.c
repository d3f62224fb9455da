#include "load/terrain/heightmap.h"

#include "load/load_limits.h"
#include "load/raster/png_samples.h"
#include "shared/base/fixed.h"

#include <string.h>

enum {
    // A pixel is grey if its colours differ by no more than this.
    GREY_SPREAD = 8 * HEIGHTMAP_BYTE_STEP,
    // A raw file has its high bytes first if that makes its ground this many times smoother.
    SMOOTHER_FACTOR = 4,
    // Ground with fewer heights than this is flat or stepped, and may be smoother in either order.
    SLOPE_HEIGHT_COUNT = 16,
};

static size_t sample_count(const struct heightmap *map)
{
    return (size_t)map->columns * (size_t)map->rows;
}

static bool allocate(struct heightmap *map, int64_t columns, int64_t rows, struct error *error)
{
    if (min_i64(columns, rows) < 2 || max_i64(columns, rows) > LOAD_HEIGHTMAP_SIDE_LIMIT) {
        return error_set(error, "a heightmap has 2 to %d samples along a side, not %lld by %lld",
                         LOAD_HEIGHTMAP_SIDE_LIMIT, (long long)columns, (long long)rows);
    }
    if (map->columns > 0 && (map->columns != columns || map->rows != rows)) {
        return error_set(error, "it has %lld by %lld samples; remove \"samples\"",
                         (long long)columns, (long long)rows);
    }
    map->columns = (int32_t)columns;
    map->rows = (int32_t)rows;
    map->samples = memory_alloc(sample_count(map), sizeof *map->samples);
    return true;
}

static uint16_t high_byte_first(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static uint16_t low_byte_first(const uint8_t *bytes)
{
    return (uint16_t)(bytes[1] << 8 | bytes[0]);
}

#ifdef WEND_HAS_IMAGES
// An engine that saves a texture of one channel as a colour image leaves green and blue at 0.
static bool take_red(const struct png_samples *image, struct heightmap *map, struct error *error)
{
    bool is_grey = true;
    bool is_red = true;
    for (size_t i = 0; i < sample_count(map); i++) {
        const uint8_t *pixel = image->bytes + 2 * i * (size_t)image->channels;
        map->samples[i] = high_byte_first(pixel);
        for (size_t channel = 1; channel < (size_t)image->channels; channel++) {
            int32_t value = high_byte_first(pixel + 2 * channel);
            is_grey = is_grey && abs(value - map->samples[i]) <= GREY_SPREAD;
            is_red = is_red && value == 0;
        }
    }
    return is_grey || is_red ||
           error_set(error, "it is in colour; export the heights as a 16-bit grey PNG, or as raw");
}

static bool read_png(const file_text *bytes, struct heightmap *map, struct error *error)
{
    struct png_samples image = {0};
    bool read = png_samples_read(bytes, LOAD_HEIGHTMAP_SIDE_LIMIT, &image, error) &&
                allocate(map, image.width, image.height, error) && take_red(&image, map, error);
    free(image.bytes);
    return read;
}
#else
static bool read_png(const file_text *bytes, struct heightmap *map, struct error *error)
{
    (void)bytes;
    (void)map;
    return error_set(error, "this build of Wend cannot read PNG; build it with -Dimages=enabled");
}
#endif

static bool has_slopes(const uint8_t *bytes, size_t count)
{
    bool *is_seen = memory_alloc(HEIGHTMAP_FULL + 1, sizeof *is_seen);
    size_t heights = 0;
    for (size_t i = 0; i < count && heights < SLOPE_HEIGHT_COUNT; i++) {
        heights += !is_seen[low_byte_first(bytes + 2 * i)];
        is_seen[low_byte_first(bytes + 2 * i)] = true;
    }
    free(is_seen);
    return heights == SLOPE_HEIGHT_COUNT;
}

// A raw file does not say which byte comes first, but the wrong order turns slopes into noise. A
// byte that is always 0 is the low one, or else the ground would use under 0.4% of its range.
static void guess_byte_order(const uint8_t *bytes, size_t count, struct heightmap *map)
{
    int64_t little_rise = 0;
    int64_t big_rise = 0;
    bool uses_first = false;
    bool uses_second = false;
    bool order_matters = false;
    for (const uint8_t *at = bytes; at < bytes + 2 * count; at += 2) {
        const uint8_t *before = at > bytes ? at - 2 : at;
        little_rise += abs(low_byte_first(at) - low_byte_first(before));
        big_rise += abs(high_byte_first(at) - high_byte_first(before));
        uses_first |= at[0] != 0;
        uses_second |= at[1] != 0;
        order_matters |= at[0] != at[1];
    }
    map->byte_order = BYTES_LITTLE_ENDIAN;
    if (!uses_first || !order_matters) {
        return;
    }
    bool is_clear =
        uses_second && has_slopes(bytes, count) &&
        min_i64(little_rise, big_rise) * SMOOTHER_FACTOR < max_i64(little_rise, big_rise);
    if (!uses_second || (is_clear && big_rise < little_rise)) {
        map->byte_order = BYTES_BIG_ENDIAN;
    }
    map->is_order_in_doubt = !is_clear;
}

// Returns the side of a square of this many samples, or 0 if there is none.
static int64_t square_side(int64_t count)
{
    int64_t side = fixed_sqrt(count);
    return side * side == count ? side : 0;
}

// Floats would fill a square of 8-bit samples too, but one with an even side.
static bool measure_raw(int64_t size, struct heightmap *map, struct error *error)
{
    int64_t count = (int64_t)sample_count(map);
    if (count > 0) {
        return size == count || size == 2 * count
                   ? allocate(map, map->columns, map->rows, error)
                   : error_set(error,
                               "it has %lld bytes, but %d by %d samples of 16 bits take %lld",
                               (long long)size, map->columns, map->rows, 2 * (long long)count);
    }
    int64_t side = size % 2 == 0 ? square_side(size / 2) : square_side(size);
    return side > 0 ? allocate(map, side, side, error)
                    : error_set(error,
                                "its %lld bytes are no square of 16-bit samples; export it with 16 "
                                "bits, and give \"samples\": [columns, rows] if it is not square",
                                (long long)size);
}

static bool read_raw(const file_text *file, struct heightmap *map, struct error *error)
{
    const uint8_t *bytes = (const uint8_t *)file->items;
    if (!measure_raw((int64_t)file->count, map, error)) {
        return false;
    }
    size_t count = sample_count(map);
    bool is_8_bit = file->count == count;
    if (is_8_bit) {
        map->byte_order = BYTES_UNORDERED;
    } else if (map->byte_order == BYTES_UNORDERED) {
        guess_byte_order(bytes, count, map);
    }
    bool is_high_first = map->byte_order == BYTES_BIG_ENDIAN;
    for (size_t i = 0; i < count; i++) {
        if (is_8_bit) {
            map->samples[i] = (uint16_t)(bytes[i] * HEIGHTMAP_BYTE_STEP);
        } else {
            map->samples[i] = (is_high_first ? high_byte_first : low_byte_first)(bytes + 2 * i);
        }
    }
    return true;
}

static bool read_bytes(const char *path, const file_text *bytes, struct heightmap *map,
                       struct error *error)
{
    static const char png_opening[] = "\x89PNG\r\n";
    if (bytes->count >= strlen(png_opening) &&
        memcmp(bytes->items, png_opening, strlen(png_opening)) == 0) {
        return map->byte_order == BYTES_UNORDERED
                   ? read_png(bytes, map, error)
                   : error_set(error, "a PNG has its own byte order; remove \"byte_order\"");
    }
    return file_is_raw_heightmap(path)
               ? read_raw(bytes, map, error)
               : error_set(error, "a heightmap is a PNG image, or a raw file whose name ends in "
                                  ".raw or .r16; export it as one of those, with 16 bits");
}

bool heightmap_read(const char *path, struct heightmap *map, struct error *error)
{
    file_text bytes = {0};
    bool read = file_read_linked_within(path, LOAD_HEIGHTMAP_FILE_LIMIT_BYTES, &bytes, error) &&
                read_bytes(path, &bytes, map, error);
    ARRAY_FREE(bytes);
    return read;
}
