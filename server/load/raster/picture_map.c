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
    if (!level_has_walkable_cell(grid)) {
        return error_set(level->error, "no pixel is white, so nothing is walkable%s%s",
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
