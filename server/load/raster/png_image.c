#include "load/raster/image.h"
#include "load/raster/png_samples.h"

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

static void read_rows(png_structp png, png_infop info, png_bytep into, size_t row_bytes)
{
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    assert(png_get_rowbytes(png, info) == row_bytes);
    for (int pass = 0; pass < passes; pass++) {
        for (size_t row = 0; row < png_get_image_height(png, info); row++) {
            png_read_row(png, into + row * row_bytes, NULL);
        }
    }
}

// A decoder runs once the image's header has been read.
typedef bool png_decoder(png_structp png, png_infop info, void *request);

// libpng reports an error only by a jump, which ends here.
static bool decode_guarded(png_structp png, png_infop info, png_decoder *decode, void *request)
{
    if (setjmp(png_jmpbuf(png))) {
        return false;
    }
    // Text and colour profiles may be compressed too, and are of no use here.
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    return decode(png, info, request);
}

static bool decode_bytes(const file_text *bytes, png_decoder *decode, void *request,
                         struct error *error)
{
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, error, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    if (!info) {
        memory_exhausted();
    }
    struct png_source source = {.bytes = bytes};
    png_set_read_fn(png, &source, take_bytes);
    bool read = decode_guarded(png, info, decode, request);
    png_destroy_read_struct(&png, &info, NULL);
    return read;
}

struct image_request {
    const struct level_file *level;
    struct image *image;
};

static bool decode_image(png_structp png, png_infop info, void *data)
{
    const struct image_request *request = data;
    struct image *image = request->image;
    if (!image_allocate(request->level, png_get_image_width(png, info),
                        png_get_image_height(png, info), image)) {
        return false;
    }
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, PIXEL_FULL, PNG_FILLER_AFTER);
    read_rows(png, info, (png_bytep)image->pixels, (size_t)image->width * sizeof(struct pixel));
    return true;
}

bool png_image_read(const struct level_file *level, const file_text *bytes, struct image *image)
{
    return decode_bytes(bytes, decode_image, &(struct image_request){level, image}, level->error);
}

struct samples_request {
    uint32_t side_limit;
    struct png_samples *samples;
};

static bool decode_samples(png_structp png, png_infop info, void *data)
{
    const struct samples_request *request = data;
    struct png_samples *samples = request->samples;
    uint32_t width = png_get_image_width(png, info);
    uint32_t height = png_get_image_height(png, info);
    if (width > request->side_limit || height > request->side_limit) {
        return error_set(png_get_error_ptr(png),
                         "it may have at most %u pixels along a side, not %u by %u",
                         request->side_limit, width, height);
    }
    int32_t channels = png_get_color_type(png, info) & PNG_COLOR_MASK_COLOR ? 3 : 1;
    size_t row_bytes = (size_t)width * (size_t)channels * sizeof(uint16_t);
    *samples = (struct png_samples){(int32_t)width, (int32_t)height, channels,
                                    memory_alloc(height, row_bytes)};
    png_set_expand_16(png);
    png_set_strip_alpha(png);
    read_rows(png, info, samples->bytes, row_bytes);
    return true;
}

bool png_samples_read(const file_text *bytes, int32_t side_limit, struct png_samples *samples,
                      struct error *error)
{
    return decode_bytes(bytes, decode_samples,
                        &(struct samples_request){(uint32_t)side_limit, samples}, error);
}
