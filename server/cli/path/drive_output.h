// `wend path --drive`: its options, and how the steps are put.
#pragma once

#include "nav/zones/drive.h"
#include "shared/base/error.h"

#include <jansson.h>

struct drive_options {
    bool wanted;
    // As they were typed, or NULL.
    const char *heading_text;
    const char *wheel_base_text;
    const char *wheel_radius_text;
    // What drive_options_read makes of them.
    int64_t heading_udeg;
    struct drive_wheels wheels;
};

// Fails if the options are wrong, alone or together.
bool drive_options_read(struct drive_options *drive, struct error *error);

json_t *drive_output_json(const struct drive_options *drive, const point3_array *points);
void drive_output_print(const struct drive_options *drive, const point3_array *points);
