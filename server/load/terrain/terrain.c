#include "load/terrain/terrain.h"

#include "load/load_limits.h"
#include "load/terrain/simplify.h"
#include "shared/cli/suggest.h"

enum {
    DEFAULT_TOLERANCE_MM = 100,
    TOLERANCE_LIMIT_MM = 100 * 1000,
    // Unless a tolerance is given, this bounds the time and the memory that a terrain takes.
    DEFAULT_TRIANGLE_LIMIT = 400 * 1000,
    LEAST_SPACING_MM = 10,
    // A slope that was rounded to 8 bits passes through this many greys in a row. Multiples of 256
    // need more, since they are also the round heights that people give to terraces.
    REPEATED_GREY_RUN = 4,
    SHIFTED_GREY_RUN = 48,
    // A terrain gets a warning if more of it is too steep, or if its cells are more oblong.
    USUAL_STEEP_PERCENT = 40,
    USUAL_SPACING_RATIO = 3,
};

struct terrain_options {
    struct point3 origin;
    struct point3 size;
    // This is 0 if the piece gives none.
    int32_t tolerance_mm;
    bool has_slope;
};

static bool read_size(struct field size, struct terrain_options *options)
{
    int32_t mm[3] = {0};
    if (!field_coordinates(size, "[x, y, z], where y is the height of white", 3, mm)) {
        return false;
    }
    options->size = (struct point3){mm[0], mm[1], mm[2]};
    for (size_t i = 0; i < 3; i++) {
        if (mm[i] <= 0 || mm[i] > MESH_EXTENT_LIMIT_MM) {
            return field_fail(field_item(&size, i), "must be over 0, and at most %d",
                              MESH_EXTENT_LIMIT_MM / 1000);
        }
    }
    struct point3 origin = options->origin;
    return point_in_limits((struct point3){origin.x + mm[0], origin.y + mm[1], origin.z + mm[2]}) ||
           field_fail(size, "the terrain reaches over %d m from the world's origin",
                      COORDINATE_LIMIT_MM / 1000);
}

static bool read_byte_order(struct field order, struct heightmap *map)
{
    int choice = 0;
    bool read = field_choice(order, WORDS("little", "big"), &choice);
    map->byte_order = choice == 0 ? BYTES_LITTLE_ENDIAN : BYTES_BIG_ENDIAN;
    return read;
}

static bool read_options(struct field piece, struct terrain_options *options, struct heightmap *map)
{
    struct field origin = field_key(&piece, "origin");
    struct field tolerance = field_key(&piece, "tolerance");
    struct field samples = field_key(&piece, "samples");
    struct field order = field_key(&piece, "byte_order");
    options->has_slope = field_key(&piece, "slope").value != NULL;
    if (origin.value && !field_point(origin, &options->origin)) {
        return false;
    }
    if (options->origin.y == POINT_TOPMOST) {
        options->origin.y = 0;
    }
    return read_size(field_key(&piece, "size"), options) &&
           (!order.value || read_byte_order(order, map)) &&
           (!tolerance.value ||
            field_milli(tolerance, 1, TOLERANCE_LIMIT_MM, &options->tolerance_mm)) &&
           (!samples.value ||
            (field_array(samples, 2, 2) &&
             field_integer(field_item(&samples, 0), 2, LOAD_HEIGHTMAP_SIDE_LIMIT, &map->columns) &&
             field_integer(field_item(&samples, 1), 2, LOAD_HEIGHTMAP_SIDE_LIMIT, &map->rows)));
}

// Returns the step between the heights of slopes that were rounded to 8 bits, however they were
// then saved, or 0.
static int32_t coarse_step(const struct heightmap *map)
{
    bool is_repeated = true;
    bool is_shifted = true;
    bool is_used[UINT8_MAX + 1] = {false};
    for (size_t i = 0; i < (size_t)map->columns * (size_t)map->rows && (is_repeated || is_shifted);
         i++) {
        is_repeated = is_repeated && map->samples[i] % HEIGHTMAP_BYTE_STEP == 0;
        is_shifted = is_shifted && (map->samples[i] & UINT8_MAX) == 0;
        is_used[map->samples[i] >> 8] = true;
    }
    int32_t run = 0;
    for (size_t grey = 0; grey < COUNT_OF(is_used); grey++) {
        run = is_used[grey] ? run + 1 : 0;
        if ((is_repeated && run >= REPEATED_GREY_RUN) || (is_shifted && run >= SHIFTED_GREY_RUN)) {
            return HEIGHTMAP_BYTE_STEP;
        }
    }
    return 0;
}

static int32_t to_units(const struct terrain_options *options, int64_t height_mm)
{
    return (int32_t)min_i64(HEIGHTMAP_FULL, height_mm * HEIGHTMAP_FULL / options->size.y);
}

static int32_t to_mm(const struct terrain_options *options, int64_t units)
{
    return (int32_t)((units * options->size.y + HEIGHTMAP_FULL - 1) / HEIGHTMAP_FULL);
}

static int32_t wanted_tolerance_mm(const struct terrain_options *options)
{
    return options->tolerance_mm > 0 ? options->tolerance_mm : DEFAULT_TOLERANCE_MM;
}

// By default the triangles smooth the terraces of an 8-bit map, which were a slope before rounding.
static struct terrain_limits choose_limits(const struct terrain_options *options,
                                           const struct heightmap *map, int32_t slope_mdeg)
{
    bool is_strict = options->tolerance_mm > 0;
    int32_t tolerance = to_units(options, wanted_tolerance_mm(options));
    int32_t rounding = coarse_step(map);
    double rise =
        (double)fixed_sin(slope_mdeg) / fixed_cos(slope_mdeg) * HEIGHTMAP_FULL / options->size.y;
    return (struct terrain_limits){
        .tolerance = is_strict ? tolerance : (int32_t)max_i64(tolerance, rounding),
        .harmless_error = to_units(options, DEFAULT_TOLERANCE_MM),
        .rounding = rounding,
        .column_rise = rise * options->size.x / (map->columns - 1),
        .row_rise = rise * options->size.z / (map->rows - 1),
        .triangle_count = is_strict ? SOUP_TRIANGLE_LIMIT : DEFAULT_TRIANGLE_LIMIT,
    };
}

// These are the signs of a file that was read otherwise than its author meant.
static void warn_of_misreading(const struct level_file *level,
                               const struct terrain_options *options, const struct heightmap *map,
                               const struct world_mesh *settings)
{
    if (map->is_order_in_doubt) {
        level_warn(level,
                   "its heights do not show which byte comes first, and it was read as %s-endian; "
                   "give \"byte_order\": \"little\" or \"big\"",
                   map->byte_order == BYTES_BIG_ENDIAN ? "big" : "little");
    }
    double across_m = options->size.x / 1e3 / (map->columns - 1);
    double down_m = options->size.z / 1e3 / (map->rows - 1);
    bool is_steep = settings->steep_percent > USUAL_STEEP_PERCENT && !options->has_slope;
    if (is_steep || fmax(across_m, down_m) > USUAL_SPACING_RATIO * fmin(across_m, down_m)) {
        level_warn(level,
                   "%d%% of it is steeper than slope %g, read as %d by %d samples that lie %.3g by "
                   "%.3g m apart; check that \"size\" is [width, height of white, depth], and that "
                   "a raw file has the right \"samples\": [columns, rows]",
                   settings->steep_percent, settings->slope_mdeg / 1e3, map->columns, map->rows,
                   across_m, down_m);
    }
}

static void warn_of_tolerance(const struct level_file *level, const struct terrain_options *options,
                              const struct terrain_limits *limits,
                              const struct world_mesh *settings)
{
    int32_t grey_mm = to_mm(options, limits->rounding);
    if (grey_mm > settings->climb_mm && grey_mm > DEFAULT_TOLERANCE_MM) {
        level_warn(level,
                   "its heights have only 8 bits, so steps of %g m were smoothed into slopes. A "
                   "\"tolerance\" of 0.1 keeps them as cliffs, and one of %g ends this warning",
                   grey_mm / 1e3, grey_mm / 1e3);
    }
    if (settings->tolerance_mm > max_i64(grey_mm, DEFAULT_TOLERANCE_MM)) {
        level_warn(
            level,
            "it is so rough that its ground is only within %g m of its heights, or %.2g m "
            "where that decides what is a cliff. A smaller \"tolerance\" takes more time "
            "and memory, and one of %g ends this warning",
            settings->tolerance_mm / 1e3,
            fmax(DEFAULT_TOLERANCE_MM, (double)settings->tolerance_mm / TERRAIN_CLIFF_WEIGHT) / 1e3,
            settings->tolerance_mm / 1e3);
    }
}

static void fill_soup(const struct terrain_options *options, const struct heightmap *map,
                      const point2_array *corners, struct soup *soup)
{
    struct point3 origin = options->origin;
    struct point3 size = options->size;
    for (size_t i = 0; i < corners->count; i++) {
        struct point2 at = corners->items[i];
        int64_t sample = map->samples[(size_t)at.z * (size_t)map->columns + (size_t)at.x];
        ARRAY_PUSH(soup->corners,
                   (struct point3){
                       origin.x + (int32_t)fixed_divide((int128)at.x * size.x, map->columns - 1),
                       origin.y + (int32_t)fixed_divide((int128)sample * size.y, HEIGHTMAP_FULL),
                       origin.z + (int32_t)fixed_divide((int128)at.z * size.z, map->rows - 1)});
        if (i % 3 == 0) {
            ARRAY_PUSH(soup->double_sided, false);
        }
    }
}

static bool triangulate(const struct level_file *level, const struct terrain_options *options,
                        const struct heightmap *map, struct world_mesh *settings, struct soup *soup)
{
    if (options->size.x < LEAST_SPACING_MM * (map->columns - 1) ||
        options->size.z < LEAST_SPACING_MM * (map->rows - 1)) {
        return error_set(
            level->error,
            "its %d by %d samples lie under %g m apart; \"size\" is that of the whole terrain",
            map->columns, map->rows, LEAST_SPACING_MM / 1e3);
    }
    bool is_strict = options->tolerance_mm > 0;
    struct terrain_limits limits = choose_limits(options, map, settings->slope_mdeg);
    struct terrain_triangles triangles = terrain_simplify(map, &limits);
    settings->tolerance_mm =
        (int32_t)max_i64(wanted_tolerance_mm(options), to_mm(options, triangles.error));
    settings->steep_percent = triangles.steep_percent;
    settings->byte_order = map->byte_order;
    bool is_usable = !is_strict || triangles.error <= limits.tolerance;
    if (is_usable) {
        fill_soup(options, map, &triangles.corners, soup);
        warn_of_misreading(level, options, map, settings);
    }
    if (!is_strict) {
        warn_of_tolerance(level, options, &limits, settings);
    }
    ARRAY_FREE(triangles.corners);
    return is_usable ||
           error_set(level->error,
                     "%zu triangles, the most for a piece, come only within %g m of its heights; "
                     "raise \"tolerance\"",
                     limits.triangle_count, settings->tolerance_mm / 1e3);
}

bool terrain_read(struct field piece, const struct level_file *level, struct world_mesh *settings,
                  struct soup *soup)
{
    struct terrain_options options = {0};
    struct heightmap map = {0};
    if (!read_options(piece, &options, &map)) {
        return false;
    }
    bool read = heightmap_read(level->path, &map, level->error) &&
                triangulate(level, &options, &map, settings, soup);
    free(map.samples);
    if (!read) {
        error_prefix(level->error, "%s", level->path);
    }
    return read || field_blame(field_key(&piece, "heightmap"));
}
