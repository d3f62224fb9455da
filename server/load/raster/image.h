// PNG and Netpbm images, as the values that the file stores: no gamma or profile is applied.
#pragma once

#include "load/level.h"

struct pixel {
    uint8_t red;
    uint8_t green;
    uint8_t blue;
    uint8_t alpha;
};

enum {
    PIXEL_FULL = 255,
    // The lightness of white.
    PIXEL_LIGHTNESS_LIMIT = 3 * PIXEL_FULL,
};

struct image {
    int32_t width;
    int32_t height;
    // Row by row, from the top.
    struct pixel *pixels;
};

// Tells the format by the content. `level` takes the error, and limits the size. The caller frees
// the pixels whether or not it succeeds.
bool image_read(const struct level *level, const file_text *bytes, struct image *image);

// Gives each cell the entry of `by_lightness` for the sum of its pixel's colours, or `see_through`
// if the pixel is not opaque.
void image_to_cells(const struct image *image, const uint8_t *by_lightness, uint8_t see_through,
                    uint8_t *cells);

// For the decoders: checks the size, and only then allocates.
bool image_allocate(const struct level *level, int64_t width, int64_t height, struct image *image);

bool netpbm_read(const struct level *level, const file_text *bytes, struct image *image);
bool png_image_read(const struct level *level, const file_text *bytes, struct image *image);
