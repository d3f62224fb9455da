#include "load/raster/image.h"

#include <string.h>

bool image_read(const struct level_file *level, const file_text *bytes, struct image *image)
{
    static const char png_opening[] = "\x89PNG";
    if (bytes->count >= strlen(png_opening) &&
        memcmp(bytes->items, png_opening, strlen(png_opening)) == 0) {
        return png_image_read(level, bytes, image);
    }
    size_t start = file_text_start(bytes);
    const char *text = bytes->items + start;
    if (bytes->count - start >= 2 && text[0] == 'P' && text[1] >= '1' && text[1] <= '6') {
        return netpbm_read(level, bytes, image);
    }
    return error_set(level->error, "the image is not PNG, PGM, PBM or PPM; save it as PNG");
}

bool image_allocate(const struct level_file *level, int64_t width, int64_t height,
                    struct image *image)
{
    if (width == 0 || height == 0) {
        return error_set(level->error, "the image has no pixels");
    }
    if (!level_check_size(level, width, height)) {
        return false;
    }
    image->width = (int32_t)width;
    image->height = (int32_t)height;
    image->pixels = memory_alloc((size_t)(width * height), sizeof *image->pixels);
    return true;
}

void image_to_cells(const struct image *image, const uint8_t *by_lightness, uint8_t see_through,
                    uint8_t *cells)
{
    size_t count = (size_t)image->width * (size_t)image->height;
    for (size_t i = 0; i < count; i++) {
        struct pixel pixel = image->pixels[i];
        cells[i] = pixel.alpha == PIXEL_FULL ? by_lightness[pixel.red + pixel.green + pixel.blue]
                                             : see_through;
    }
}
