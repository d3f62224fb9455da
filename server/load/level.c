#include "load/level.h"

#include "load/load_limits.h"
#include "shared/cli/suggest.h"

#include <stdarg.h>
#include <stdio.h>

enum format_index {
    FORMAT_MOVING_AI,
    FORMAT_TILED,
    FORMAT_TILED_WORLD,
    FORMAT_LDTK,
    FORMAT_ROS,
    FORMAT_IMAGE,
};

static const struct level_format formats[] = {
    [FORMAT_MOVING_AI] = {"a Moving AI map", WORDS(".map"),
                          WORDS("grid", "origin", "cell", "costs"), .read = grid_map_read},
    [FORMAT_TILED] = {"a Tiled map", WORDS(".tmx", ".tmj", ".tsx", ".tsj", ".tx", ".tj"),
                      WORDS("grid", "origin", "cell", "collision", "project"), .feature = "tiled",
#ifdef WEND_HAS_TILED
                      .read = tiled_read
#endif
    },
    [FORMAT_TILED_WORLD] = {"a Tiled world", WORDS(".world"),
                            WORDS("grid", "origin", "cell", "collision", "project"),
                            .feature = "tiled",
#ifdef WEND_HAS_TILED
                            .read = tiled_world_read
#endif
    },
    [FORMAT_LDTK] = {"an LDtk project", WORDS(".ldtk", ".ldtkl"),
                     WORDS("grid", "origin", "cell", "collision", "world"), .feature = "tiled",
#ifdef WEND_HAS_TILED
                     .read = ldtk_read
#endif
    },
    [FORMAT_ROS] = {"a ROS map", WORDS(".yaml", ".yml"), WORDS("grid", "origin", "unknown"),
                    .feature = "ros",
#ifdef WEND_HAS_ROS
                    .read = ros_map_read
#endif
    },
    [FORMAT_IMAGE] = {"an image",
                      WORDS(".png", ".pbm", ".pgm", ".ppm", ".pnm", ".bmp", ".gif", ".jpg", ".jpeg",
                            ".tif", ".tiff", ".webp"),
                      WORDS("grid", "origin", "cell", "unknown"), .feature = "images",
#ifdef WEND_HAS_IMAGES
                      .read = picture_map_read
#endif
    },
};

static bool is_named_as(const char *path, const struct level_format *format)
{
    for (const char *const *extension = format->extensions; *extension; extension++) {
        if (file_has_extension(path, *extension)) {
            return true;
        }
    }
    return false;
}

bool level_is_ros_map(const char *path)
{
    return is_named_as(path, &formats[FORMAT_ROS]);
}

const struct level_format *level_format_of(const char *path, const file_text *text)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (is_named_as(path, &formats[i])) {
            return &formats[i];
        }
    }
    if (file_text_opens_with(text, "type ")) {
        return &formats[FORMAT_MOVING_AI];
    }
    if (file_text_opens_with(text, "<?xml") || file_text_opens_with(text, "<map")) {
        return &formats[FORMAT_TILED];
    }
    return NULL;
}

const struct level_format *level_format_of_json(const json_t *document)
{
    if (json_object_get(document, "tilewidth") || json_object_get(document, "tiledversion")) {
        return &formats[FORMAT_TILED];
    }
    if (json_object_get(document, "maps") || json_object_get(document, "patterns")) {
        return &formats[FORMAT_TILED_WORLD];
    }
    return json_object_get(document, "jsonVersion") ? &formats[FORMAT_LDTK] : NULL;
}

const struct level_format *level_format_tiled(void)
{
    return &formats[FORMAT_TILED];
}

bool level_read(const struct level_file *level, const struct level_format *format)
{
    if (!format->read) {
        return error_set(level->error,
                         "this is %s, which this build of Wend cannot read; build it with "
                         "-D%s=enabled",
                         format->name, format->feature);
    }
    return format->read(level);
}

bool level_check_grid(int64_t columns, int64_t rows, struct error *error)
{
    if (columns > LOAD_GRID_SIDE_LIMIT || rows > LOAD_GRID_SIDE_LIMIT ||
        columns * rows > LOAD_GRID_CELL_LIMIT) {
        return error_set(
            error, "a grid may have at most %d cells, and %d along a side, not %lld by %lld",
            LOAD_GRID_CELL_LIMIT, LOAD_GRID_SIDE_LIMIT, (long long)columns, (long long)rows);
    }
    return true;
}

bool level_check_size(const struct level_file *level, int64_t columns, int64_t rows)
{
    if (!level_check_grid(columns, rows, level->error)) {
        return false;
    }
    int64_t cells = columns * rows;
    for (size_t i = 0; i < level->world->ground.count; i++) {
        const struct world_grid *grid = &level->world->ground.items[i].grid;
        cells += (int64_t)grid->columns * grid->rows;
    }
    return cells <= LOAD_GRID_CELL_LIMIT ||
           error_set(level->error, "a world's grids may have at most %d cells in all",
                     LOAD_GRID_CELL_LIMIT);
}

static bool spans_within_limits(int64_t start_mm, int64_t length_mm)
{
    return start_mm >= -COORDINATE_LIMIT_MM && start_mm + length_mm <= COORDINATE_LIMIT_MM;
}

struct world_grid *level_add_grid(const struct level_file *level, int64_t columns, int64_t rows,
                                  int32_t cell_mm, struct point2 offset)
{
    if (!level_check_size(level, columns, rows)) {
        return NULL;
    }
    if (!spans_within_limits((int64_t)level->origin.x + offset.x, columns * cell_mm) ||
        !spans_within_limits((int64_t)level->origin.z + offset.z, rows * cell_mm)) {
        error_set(level->error, "the grid reaches over %d m from the world's origin",
                  COORDINATE_LIMIT_MM / 1000);
        return NULL;
    }
    struct world_ground ground = {.kind = GROUND_GRID, .y = level->origin.y};
    ground.grid = (struct world_grid){
        .columns = (int32_t)columns,
        .rows = (int32_t)rows,
        .cell_mm = cell_mm,
        .origin = point2_add(xz_of(level->origin), offset),
        .cells = memory_alloc((size_t)rows, (size_t)columns),
    };
    ARRAY_PUSH(level->world->ground, ground);
    return &ARRAY_LAST(level->world->ground).grid;
}

bool level_has_walkable_cell(const struct world_grid *grid)
{
    size_t count = (size_t)grid->columns * (size_t)grid->rows;
    for (size_t i = 0; i < count; i++) {
        if (grid->cells[i] != 0) {
            return true;
        }
    }
    return false;
}

void level_warn(const struct level_file *level, const char *format, ...)
{
    struct error warning;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(warning.text, sizeof warning.text, format, arguments);
    va_end(arguments);
    error_prefix(&warning, "%s", level->path);
    ARRAY_PUSH(level->world->warnings, memory_copy_text(warning.text));
}
