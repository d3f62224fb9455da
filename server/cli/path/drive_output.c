#include "cli/path/drive_output.h"

#include "shared/cli/units.h"

#include <stdio.h>

#define MILLION 1000000
#define SMALLEST_WHEEL_M 0.001
#define LARGEST_WHEEL_M 100.0

static bool read_size(const char *option, const char *text, int64_t *size_um, struct error *error)
{
    double metres = 0;
    if (!number_parse(text, &metres, error)) {
        return error_prefix(error, "%s", option);
    }
    if (metres < SMALLEST_WHEEL_M || metres > LARGEST_WHEEL_M) {
        return error_set(error, "%s: must be from %g to %g metres", option, SMALLEST_WHEEL_M,
                         LARGEST_WHEEL_M);
    }
    *size_um = llround(metres * MILLION);
    return true;
}

bool drive_options_read(struct drive_options *drive, struct error *error)
{
    const char *base = drive->wheel_base_text;
    const char *radius = drive->wheel_radius_text;
    double degrees = 0;
    if (!drive->wanted && (drive->heading_text || base || radius)) {
        return error_set(error, "--heading, --wheel-base and --wheel-radius go with --drive");
    }
    if (!base != !radius) {
        return error_set(error, "give both --wheel-base and --wheel-radius, or neither");
    }
    if (drive->heading_text && !number_parse(drive->heading_text, &degrees, error)) {
        return error_prefix(error, "--heading");
    }
    drive->heading_udeg = llround(fmod(degrees, 360) * MILLION);
    return !base || (read_size("--wheel-base", base, &drive->wheels.base_um, error) &&
                     read_size("--wheel-radius", radius, &drive->wheels.radius_um, error));
}

static drive_steps make_steps(const struct drive_options *drive, const point3_array *points)
{
    drive_steps steps = {0};
    drive_plan(points->items, points->count, drive->heading_udeg, drive->wheels, &steps);
    return steps;
}

static double from_micro(int64_t micro)
{
    return (double)micro / MILLION;
}

static void set_micro(json_t *object, const char *key, int64_t micro)
{
    json_object_set_new(object, key,
                        micro % MILLION == 0 ? json_integer(micro / MILLION)
                                             : json_real(from_micro(micro)));
}

json_t *drive_output_json(const struct drive_options *drive, const point3_array *points)
{
    drive_steps steps = make_steps(drive, points);
    json_t *array = json_array();
    for (size_t i = 0; i < steps.count; i++) {
        const struct drive_step *step = &steps.items[i];
        json_t *object = json_object();
        if (step->turn_udeg != 0) {
            set_micro(object, "turn", step->turn_udeg);
        } else {
            set_micro(object, "advance", step->advance_um);
        }
        if (drive->wheels.radius_um > 0) {
            set_micro(object, "left_wheel", step->left_wheel_udeg);
            set_micro(object, "right_wheel", step->right_wheel_udeg);
        }
        json_array_append_new(array, object);
    }
    ARRAY_FREE(steps);
    return array;
}

void drive_output_print(const struct drive_options *drive, const point3_array *points)
{
    drive_steps steps = make_steps(drive, points);
    for (size_t i = 0; i < steps.count; i++) {
        const struct drive_step *step = &steps.items[i];
        if (step->turn_udeg != 0) {
            printf("turn %s %.3f degrees", step->turn_udeg > 0 ? "left" : "right",
                   fabs(from_micro(step->turn_udeg)));
        } else {
            printf("advance %.3f m", from_micro(step->advance_um));
        }
        if (drive->wheels.radius_um > 0) {
            printf(": left wheel %+.3f degrees, right wheel %+.3f degrees",
                   from_micro(step->left_wheel_udeg), from_micro(step->right_wheel_udeg));
        }
        putchar('\n');
    }
    ARRAY_FREE(steps);
}
