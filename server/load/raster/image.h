// Decodes PNG and Netpbm images to the values that they store. No gamma or profile is applied.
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
    // A pixel's lightness is the sum of its three colours, so this is white.
    PIXEL_LIGHTNESS_LIMIT = 3 * PIXEL_FULL,
};

struct image {
    int32_t width;
    int32_t height;
    // The pixels run row by row from the top.
    struct pixel *pixels;
};

// Decodes an image in whichever format its content shows. `level` receives any error, and limits
// the size. The caller frees the pixels whether or not this succeeds.
bool image_read(const struct level_file *level, const file_text *bytes, struct image *image);

// Gives each cell the entry of `by_lightness` for the sum of its pixel's colours, or `see_through`
// if the pixel is not opaque.
void image_to_cells(const struct image *image, const uint8_t *by_lightness, uint8_t see_through,
                    uint8_t *cells);

// The decoders call this to check an image's size and then allocate its pixels.
bool image_allocate(const struct level_file *level, int64_t width, int64_t height,
                    struct image *image);

bool netpbm_read(const struct level_file *level, const file_text *bytes, struct image *image);
bool png_image_read(const struct level_file *level, const file_text *bytes, struct image *image);
