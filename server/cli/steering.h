// `wend path --drive`: its options, and how the steps are put.
#pragma once

#include "nav/zones/drive.h"
#include "shared/base/error.h"

#include <jansson.h>

struct steering {
    bool wanted;
    // As they were typed, or NULL.
    const char *heading_text;
    const char *wheel_base_text;
    const char *wheel_radius_text;
    // What steering_read makes of them.
    int64_t heading_udeg;
    struct drive_wheels wheels;
};

// Fails if the options are wrong, alone or together.
bool steering_read(struct steering *steering, struct error *error);

json_t *steering_json(const struct steering *steering, const point3_array *points);
void steering_print(const struct steering *steering, const point3_array *points);
