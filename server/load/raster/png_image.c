#include "load/raster/image.h"

#include <assert.h>
#include <png.h>
#include <string.h>

static_assert(sizeof(struct pixel) == 4, "libpng writes rows of RGBA");

struct png_source {
    const file_text *bytes;
    size_t next;
};

static void take_bytes(png_structp png, png_bytep into, size_t count)
{
    struct png_source *source = png_get_io_ptr(png);
    if (count > source->bytes->count - source->next) {
        png_error(png, "the file stops short");
    }
    memcpy(into, source->bytes->items + source->next, count);
    source->next += count;
}

static void on_error(png_structp png, png_const_charp message)
{
    error_set(png_get_error_ptr(png), "the PNG image is damaged: %s", message);
    png_longjmp(png, 1);
}

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png;
    (void)message;
}

static bool decode(png_structp png, png_infop info, const struct level_file *level,
                   struct image *image)
{
    // Text and colour profiles may be compressed too, and are of no use here.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    if (!image_allocate(level, png_get_image_width(png, info), png_get_image_height(png, info),
                        image)) {
        return false;
    }
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, PIXEL_FULL, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    assert(png_get_rowbytes(png, info) == (size_t)image->width * sizeof(struct pixel));
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < (size_t)image->height; row++) {
            png_read_row(png, (png_bytep)(image->pixels + row * (size_t)image->width), NULL);
        }
    }
    return true;
}

// libpng reports an error only by a jump, which ends here.
static bool decode_guarded(png_structp png, png_infop info, const struct level_file *level,
                           struct image *image)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    return decode(png, info, level, image);
}

bool png_image_read(const struct level_file *level, const file_text *bytes, struct image *image)
{
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, level->error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        memory_exhausted();
    }
    struct png_source source = {.bytes = bytes};
    png_set_read_fn(png, &source, take_bytes);
    bool read = decode_guarded(png, info, level, image);
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}
