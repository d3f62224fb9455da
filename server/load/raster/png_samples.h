// Decodes a PNG image to 16 bits for each colour, as a heightmap needs.
#pragma once

#include "load/file.h"

#include <stdint.h>

struct png_samples {
    int32_t width;
    int32_t height;
    // There is one channel for a grey image, and there are three otherwise. Alpha is dropped.
    int32_t channels;
    // The pixels run row by row from the top, and each value has its high byte first.
    uint8_t *bytes;
};

// Refuses a side of over `side_limit`. The caller frees the bytes whether or not this succeeds.
bool png_samples_read(const file_text *bytes, int32_t side_limit, struct png_samples *samples,
                      struct error *error);
