// `wend path --drive`: parses its options, and prints a path as a robot's turns and advances.
#pragma once

#include "nav/zones/drive.h"
#include "shared/base/error.h"

#include <jansson.h>

struct drive_options {
    bool wanted;
    // The options as they were typed, or NULL.
    const char *heading_text;
    const char *wheel_base_text;
    const char *wheel_radius_text;
    // The values that drive_options_read parses from those texts.
    int64_t heading_udeg;
    struct drive_wheels wheels;
};

// Fails if an option is invalid, or the options conflict.
bool drive_options_read(struct drive_options *drive, struct error *error);

json_t *drive_output_json(const struct drive_options *drive, const point3_array *points);
void drive_output_print(const struct drive_options *drive, const point3_array *points);
