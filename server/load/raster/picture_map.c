// Reads a black-and-white image as a level. Each pixel is a cell, and white ones are walkable.
#include "load/raster/image.h"

#include <stdio.h>
#include <string.h>

enum {
    // The greys between these are unknown, as under the thresholds that ROS saves by default.
    DARKEST_FREE = 206,
    LIGHTEST_BLOCKED = 89,
    // Anti-aliased edges alone stay below this share of the pixels.
    UNKNOWN_WARNING_PERCENT = 5,
};

// These tell a heightmap from a floor plan. Greys run from 0 to 255.
enum {
    DARKEST_SLOPE = 32,
    GREYS_PER_BAND = 8,
    BAND_COUNT = PIXEL_FULL / GREYS_PER_BAND + 1,
    // A plan's flat greys, with a scanner's noise, fill no more bands than this.
    FLAT_BAND_COUNT = 3,
    // Neighbours on a slope differ by at most the first. Pixels two apart across the edge of a wall
    // differ by over the second.
    SLOPE_STEP = 32,
    WALL_STEP = 96,
    LEAST_SLOPE_PERCENT = 5,
    SLOPES_PER_WALL = 100,
};

enum shade {
    SHADE_BLOCKED,
    SHADE_FREE,
    SHADE_UNKNOWN,
};

static void warn_of_description(const struct level_file *level)
{
    const char *dot = strrchr(level->path, '.');
    size_t size = strlen(level->path) + sizeof ".yaml";
    char *description = memory_alloc(size, 1);
    snprintf(description, size, "%.*s.yaml", (int)(dot - level->path), level->path);
    if (file_exists(description)) {
        level_warn(level, "if this is a ROS map, give %s instead, which has its scale and origin",
                   description);
    }
    free(description);
}

static int grey_at(const struct image *image, int32_t column, int32_t row)
{
    struct pixel pixel =
        image->pixels[(size_t)min_i64(row, image->height - 1) * (size_t)image->width +
                      (size_t)min_i64(column, image->width - 1)];
    return pixel.alpha == PIXEL_FULL ? (pixel.red + pixel.green + pixel.blue) / 3 : 0;
}

// Returns the larger difference to the pixels that lie some way right and down.
static int step_at(const struct image *image, int32_t column, int32_t row, int32_t way)
{
    int grey = grey_at(image, column, row);
    return (int)max_i64(abs(grey_at(image, column + way, row) - grey),
                        abs(grey_at(image, column, row + way) - grey));
}

static int compare_counts(const void *left, const void *right)
{
    return sign_of(*(const int64_t *)left - *(const int64_t *)right);
}

// A plan is mostly white, black and a few flat greys, and has walls with sharp edges. A heightmap
// is mostly gentle slopes through many greys.
static bool looks_like_heightmap(const struct image *image)
{
    int64_t bands[BAND_COUNT] = {0};
    int64_t white = 0;
    int64_t walls = 0;
    for (int32_t row = 0; row < image->height; row++) {
        for (int32_t column = 0; column < image->width; column++) {
            int grey = grey_at(image, column, row);
            white += grey >= DARKEST_FREE;
            walls += step_at(image, column, row, 2) > WALL_STEP;
            bands[grey / GREYS_PER_BAND] += grey >= DARKEST_SLOPE && grey < DARKEST_FREE &&
                                            step_at(image, column, row, 1) <= SLOPE_STEP;
        }
    }
    qsort(bands, BAND_COUNT, sizeof *bands, compare_counts);
    int64_t slopes = 0;
    for (size_t i = 0; i < BAND_COUNT - FLAT_BAND_COUNT; i++) {
        slopes += bands[i];
    }
    return 100 * slopes >= LEAST_SLOPE_PERCENT * (int64_t)image->width * image->height &&
           4 * slopes > 3 * white && slopes > SLOPES_PER_WALL * walls;
}

static bool fill_grid(const struct level_file *level, const struct image *image,
                      struct world_grid *grid)
{
    uint8_t shades[PIXEL_LIGHTNESS_LIMIT + 1];
    for (int i = 0; i <= PIXEL_LIGHTNESS_LIMIT; i++) {
        enum shade dark = i <= 3 * LIGHTEST_BLOCKED ? SHADE_BLOCKED : SHADE_UNKNOWN;
        shades[i] = (uint8_t)(i >= 3 * DARKEST_FREE ? SHADE_FREE : dark);
    }
    image_to_cells(image, shades, SHADE_UNKNOWN, grid->cells);
    size_t count = (size_t)image->width * (size_t)image->height;
    size_t unknown = 0;
    for (size_t i = 0; i < count; i++) {
        if (grid->cells[i] == SHADE_UNKNOWN) {
            grid->cells[i] = level->unknown_is_free ? SHADE_FREE : SHADE_BLOCKED;
            unknown++;
        }
    }
    static const char advice[] =
        "to walk on them, name the image in a world file with \"unknown\": "
        "\"free\"";
    // Too few greys rule a heightmap out at no cost.
    bool may_be_heightmap = !level->has_unknown && unknown * 100 >= count;
    if (may_be_heightmap && looks_like_heightmap(image)) {
        return error_set(level->error,
                         "this looks like a heightmap, not a floor plan; " LEVEL_HEIGHTMAP_ADVICE
                         ". If it is a plan, give its piece \"unknown\": \"blocked\"");
    }
    if (!level_has_walkable_cell(grid)) {
        return error_set(level->error,
                         "no pixel is white, so nothing is walkable%s%s. If it shows "
                         "heights, " LEVEL_HEIGHTMAP_ADVICE,
                         unknown > 0 ? ". Some are grey or transparent; " : "",
                         unknown > 0 ? advice : "");
    }
    if (!level->has_unknown && unknown * 100 > count * UNKNOWN_WARNING_PERCENT) {
        level_warn(level, "%zu%% of the pixels are grey or transparent, and count as blocked; %s",
                   unknown * 100 / count, advice);
    }
    return true;
}

bool picture_map_read(const struct level_file *level)
{
    struct image image = {0};
    bool read = image_read(level, level->text, &image);
    if (read) {
        struct world_grid *grid =
            level_add_grid(level, image.width, image.height, level->cell_mm, (struct point2){0});
        read = grid && fill_grid(level, &image, grid);
    }
    if (read && level->cell_mm == LEVEL_DEFAULT_CELL_MM) {
        warn_of_description(level);
    }
    free(image.pixels);
    return read;
}
