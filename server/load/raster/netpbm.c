// PBM, PGM and PPM: "P" and a digit, the width, the height, the value of white unless it is a
// bitmap, and then the samples, as text (P1 to P3) or as bytes (P4 to P6).
#include "load/raster/image.h"

#include <ctype.h>

enum {
    WHITE_LIMIT = 65535,
    BITS_PER_BYTE = 8,
};

struct netpbm_reader {
    const unsigned char *next;
    const unsigned char *end;
    bool is_text;
    bool is_bitmap;
    int channels;
    int64_t white;
};

static void skip_comment(struct netpbm_reader *reader)
{
    while (reader->next < reader->end && *reader->next != '\n' && *reader->next != '\r') {
        reader->next++;
    }
}

// Returns -1 if no number comes next.
static int64_t take_number(struct netpbm_reader *reader, bool one_digit)
{
    while (reader->next < reader->end && (isspace(*reader->next) || *reader->next == '#')) {
        if (*reader->next++ == '#') {
            skip_comment(reader);
        }
    }
    int64_t number = -1;
    while (reader->next < reader->end && isdigit(*reader->next) && !(one_digit && number >= 0)) {
        number = min_i64(max_i64(number, 0) * 10 + (*reader->next++ - '0'), INT32_MAX);
    }
    return number;
}

static int64_t row_bytes(const struct netpbm_reader *reader, int64_t width)
{
    if (reader->is_bitmap) {
        return (width + BITS_PER_BYTE - 1) / BITS_PER_BYTE;
    }
    return width * reader->channels * (reader->white > UINT8_MAX ? 2 : 1);
}

// Skips the one white-space byte that ends the header, and checks the length of the rest. Programs
// on Windows end the header with CRLF, which shows as one byte too many.
static bool find_bytes(struct netpbm_reader *reader, int64_t wanted, struct error *error)
{
    if (reader->next < reader->end && *reader->next == '#') {
        skip_comment(reader);
    }
    int64_t left = reader->end - reader->next;
    bool has_crlf = left >= wanted + 2 && reader->next[0] == '\r' && reader->next[1] == '\n';
    int64_t gap = has_crlf ? 2 : 1;
    if (left - gap < wanted) {
        return error_set(error, "the image stops short: it has %lld of its %lld bytes of pixels",
                         (long long)max_i64(left - gap, 0), (long long)wanted);
    }
    reader->next += gap;
    for (const unsigned char *extra = reader->next + wanted; extra < reader->end; extra++) {
        if (!isspace(*extra)) {
            return error_set(error, "the image has more bytes than its width and height account "
                                    "for; was it copied as text?");
        }
    }
    return true;
}

static int64_t take_sample(struct netpbm_reader *reader, int32_t column, int32_t width)
{
    if (reader->is_text) {
        return take_number(reader, reader->is_bitmap);
    }
    if (reader->is_bitmap) {
        int bit = column % BITS_PER_BYTE;
        int64_t sample = *reader->next >> (BITS_PER_BYTE - 1 - bit) & 1;
        reader->next += bit == BITS_PER_BYTE - 1 || column == width - 1;
        return sample;
    }
    int64_t sample = *reader->next++;
    return reader->white > UINT8_MAX ? sample << BITS_PER_BYTE | *reader->next++ : sample;
}

static bool take_pixel(struct netpbm_reader *reader, int32_t column, int32_t width,
                       struct pixel *pixel)
{
    uint8_t colours[3] = {0};
    for (int i = 0; i < reader->channels; i++) {
        int64_t sample = take_sample(reader, column, width);
        if (sample < 0 || sample > reader->white) {
            return false;
        }
        // In a bitmap, 1 is black.
        sample = reader->is_bitmap ? 1 - sample : sample;
        colours[i] = (uint8_t)((sample * PIXEL_FULL + reader->white / 2) / reader->white);
    }
    bool is_grey = reader->channels == 1;
    *pixel =
        (struct pixel){colours[0], colours[is_grey ? 0 : 1], colours[is_grey ? 0 : 2], PIXEL_FULL};
    return true;
}

static bool take_pixels(struct netpbm_reader *reader, const struct image *image,
                        struct error *error)
{
    struct pixel *pixel = image->pixels;
    for (int32_t row = 0; row < image->height; row++) {
        for (int32_t column = 0; column < image->width; column++) {
            if (!take_pixel(reader, column, image->width, pixel++)) {
                return error_set(error, "row %d, pixel %d: expected a value from 0 to %lld",
                                 row + 1, column + 1, (long long)reader->white);
            }
        }
    }
    return !reader->is_text || take_number(reader, false) < 0 ||
           error_set(error, "the image has more values than its width and height account for");
}

bool netpbm_read(const struct level_file *level, const file_text *bytes, struct image *image)
{
    const unsigned char *start = (const unsigned char *)bytes->items + file_text_start(bytes);
    int kind = start[1] - '1';
    struct netpbm_reader reader = {
        .next = start + 2,
        .end = (const unsigned char *)bytes->items + bytes->count,
        .is_text = kind < 3,
        .is_bitmap = kind % 3 == 0,
        .channels = kind % 3 == 2 ? 3 : 1,
    };
    int64_t width = take_number(&reader, false);
    int64_t height = take_number(&reader, false);
    reader.white = reader.is_bitmap ? 1 : take_number(&reader, false);
    if (width < 0 || height < 0 || reader.white < 1 || reader.white > WHITE_LIMIT) {
        return error_set(level->error,
                         "the image's header needs a width, a height and, unless it is a bitmap, a "
                         "greatest value from 1 to %d",
                         WHITE_LIMIT);
    }
    return level_check_size(level, width, height) &&
           (reader.is_text ||
            find_bytes(&reader, row_bytes(&reader, width) * height, level->error)) &&
           image_allocate(level, width, height, image) && take_pixels(&reader, image, level->error);
}
