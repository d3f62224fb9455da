#include "load/terrain/terrain.h"

#include "load/load_limits.h"
#include "load/terrain/simplify.h"

enum {
    DEFAULT_TOLERANCE_MM = 100,
    TOLERANCE_LIMIT_MM = 100 * 1000,
    // Unless a tolerance is given, this bounds the time and the memory that a terrain takes.
    DEFAULT_TRIANGLE_LIMIT = 400 * 1000,
    LEAST_SPACING_MM = 10,
};

struct terrain_options {
    struct point3 origin;
    struct point3 size;
    // This is 0 if the piece gives none.
    int32_t tolerance_mm;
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

static bool read_options(struct field piece, struct terrain_options *options, struct heightmap *map)
{
    struct field origin = field_key(&piece, "origin");
    struct field tolerance = field_key(&piece, "tolerance");
    struct field samples = field_key(&piece, "samples");
    if (origin.value && !field_point(origin, &options->origin)) {
        return false;
    }
    if (options->origin.y == POINT_TOPMOST) {
        options->origin.y = 0;
    }
    return read_size(field_key(&piece, "size"), options) &&
           (!tolerance.value ||
            field_milli(tolerance, 1, TOLERANCE_LIMIT_MM, &options->tolerance_mm)) &&
           (!samples.value ||
            (field_array(samples, 2, 2) &&
             field_integer(field_item(&samples, 0), 2, LOAD_HEIGHTMAP_SIDE_LIMIT, &map->columns) &&
             field_integer(field_item(&samples, 1), 2, LOAD_HEIGHTMAP_SIDE_LIMIT, &map->rows)));
}

// Returns the step between the heights of a map that has only 8 bits, however it was saved, or 0.
static int32_t coarse_step(const struct heightmap *map)
{
    bool is_repeated = true;
    bool is_shifted = true;
    for (size_t i = 0; i < (size_t)map->columns * (size_t)map->rows && (is_repeated || is_shifted);
         i++) {
        is_repeated = is_repeated && map->samples[i] % HEIGHTMAP_BYTE_STEP == 0;
        is_shifted = is_shifted && (map->samples[i] & UINT8_MAX) == 0;
    }
    return is_repeated || is_shifted ? HEIGHTMAP_BYTE_STEP : 0;
}

// By default the triangles smooth the terraces of an 8-bit map, which were a slope before rounding.
static int32_t choose_tolerance(const struct terrain_options *options, const struct heightmap *map)
{
    int64_t tolerance_mm = options->tolerance_mm > 0 ? options->tolerance_mm : DEFAULT_TOLERANCE_MM;
    int64_t units = min_i64(HEIGHTMAP_FULL, tolerance_mm * HEIGHTMAP_FULL / options->size.y);
    return (int32_t)(options->tolerance_mm > 0 ? units : max_i64(units, coarse_step(map)));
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
                        const struct heightmap *map, struct soup *soup)
{
    if (options->size.x < LEAST_SPACING_MM * (map->columns - 1) ||
        options->size.z < LEAST_SPACING_MM * (map->rows - 1)) {
        return error_set(
            level->error,
            "its %d by %d samples lie under %g m apart; \"size\" is that of the whole terrain",
            map->columns, map->rows, LEAST_SPACING_MM / 1e3);
    }
    bool is_strict = options->tolerance_mm > 0;
    int32_t limit = is_strict ? SOUP_TRIANGLE_LIMIT : DEFAULT_TRIANGLE_LIMIT;
    int32_t tolerance = choose_tolerance(options, map);
    struct terrain_triangles triangles = terrain_simplify(map, tolerance, (size_t)limit);
    double error_m = ceil((double)triangles.error * options->size.y / HEIGHTMAP_FULL) / 1e3;
    bool fits = triangles.error <= tolerance;
    if (fits || !is_strict) {
        fill_soup(options, map, &triangles.corners, soup);
    }
    ARRAY_FREE(triangles.corners);
    if (!fits && !is_strict) {
        level_warn(
            level,
            "it is so rough that its ground is only within %g m of its heights. A "
            "smaller \"tolerance\" takes more time and memory, and one of %g ends this warning",
            error_m, error_m);
    }
    return fits || !is_strict ||
           error_set(level->error,
                     "%d triangles, the most for a piece, come only within %g m of its heights; "
                     "raise \"tolerance\"",
                     limit, error_m);
}

bool terrain_read(struct field piece, const struct level_file *level, struct soup *soup)
{
    struct terrain_options options = {0};
    struct heightmap map = {0};
    if (!read_options(piece, &options, &map)) {
        return false;
    }
    bool read =
        heightmap_read(level->path, &map, level->error) && triangulate(level, &options, &map, soup);
    free(map.samples);
    if (!read) {
        error_prefix(level->error, "%s", level->path);
    }
    return read || field_blame(field_key(&piece, "heightmap"));
}
