// Reads a ROS occupancy map, which is a YAML description that names an image.
//
// ROS has z up. Its map point (x, y) is Wend's (x, -z), which keeps the map's handedness and its
// sense of yaw, and shows the image upright from above.
#include "load/cell_rings.h"
#include "load/raster/image.h"
#include "load/raster/yaml_mapping.h"
#include "shared/cli/field.h"
#include "shared/cli/files.h"
#include "shared/cli/suggest.h"

#include <string.h>
#include <strings.h>

// Resolutions are in metres a pixel. At a finer one, rounding could make outlines cross.
static const double FINEST_RESOLUTION = 0.002;
static const double COARSEST_RESOLUTION = 100;
static const double COARSEST_USUAL_RESOLUTION = 1;
static const double FULL_TURN_RADIANS = 6.2832;

enum {
    // map_saver paints unexplored cells in this grey.
    UNEXPLORED_GREY = 205,
};

enum ros_mode {
    MODE_TRINARY,
    MODE_SCALE,
    MODE_RAW,
};

struct ros_description {
    const char *image;
    double resolution;
    // These three give the pose of the image's lower left corner.
    double x;
    double y;
    double yaw;
    double occupied_threshold;
    double free_threshold;
    bool negate;
    enum ros_mode mode;
};

static bool read_number(struct field field, double min, double max, double *number)
{
    if (!json_is_string(field.value)) {
        return field_mismatch(field, "a number");
    }
    if (!number_parse(json_string_value(field.value), number, field.error)) {
        return field_blame(field);
    }
    return (*number >= min && *number <= max) ||
           field_fail(field, "must be from %.15g to %.15g, not %.15g", min, max, *number);
}

static bool read_origin(const struct level_file *level, struct field origin,
                        struct ros_description *map)
{
    const double limit = COORDINATE_LIMIT_MM / 1000.0;
    size_t count = json_array_size(origin.value);
    if (count > 3) {
        return field_fail(origin,
                          "expected [x, y, yaw], not a list of %zu; write decimals with a "
                          "point",
                          count);
    }
    if (count != 3) {
        return field_mismatch(origin, "[x, y, yaw]");
    }
    if (!read_number(field_item(&origin, 0), -limit, limit, &map->x) ||
        !read_number(field_item(&origin, 1), -limit, limit, &map->y)) {
        return false;
    }
    // map_saver writes this for a map whose orientation was never set.
    const char *yaw = json_string_value(json_array_get(origin.value, 2));
    if (yaw && strcasecmp(yaw + strspn(yaw, "-."), "nan") == 0) {
        level_warn(level, "the origin's yaw is not a number, so it is taken as 0");
        return true;
    }
    if (!read_number(field_item(&origin, 2), -INFINITY, INFINITY, &map->yaw)) {
        return false;
    }
    return fabs(map->yaw) <= FULL_TURN_RADIANS ||
           field_fail(origin, "a yaw of %.15g is over a full turn; give it in radians", map->yaw);
}

static bool read_word(struct field field, const char *const *words, int *index)
{
    const char *text = NULL;
    if (!field_text(field, &text)) {
        return false;
    }
    for (*index = 0; words[*index]; ++*index) {
        if (strcasecmp(text, words[*index]) == 0) {
            return true;
        }
    }
    return field_choice(field, words, index);
}

static bool read_occupancy_rules(struct field root, struct ros_description *map)
{
    static const char *const modes[] = {"trinary", "scale", "raw", NULL};
    static const char *const truths[] = {"0", "1", "false", "true", "no", "yes", NULL};
    struct field mode = field_key(&root, "mode");
    struct field negate = field_key(&root, "negate");
    struct field high = field_key(&root, "occupied_thresh");
    struct field low = field_key(&root, "free_thresh");
    int mode_index = MODE_TRINARY;
    int truth_index = 0;
    if ((mode.value && !read_word(mode, modes, &mode_index)) ||
        (negate.value && !read_word(negate, truths, &truth_index)) ||
        (high.value && !read_number(high, 0, 1, &map->occupied_threshold)) ||
        (low.value && !read_number(low, 0, 1, &map->free_threshold))) {
        return false;
    }
    map->mode = (enum ros_mode)mode_index;
    map->negate = truth_index % 2 == 1;
    return map->free_threshold <= map->occupied_threshold ||
           field_fail(low, "%.15g is above occupied_thresh, %.15g; are they swapped?",
                      map->free_threshold, map->occupied_threshold);
}

// Other tools add keys of their own, so only a key that looks like a typo gets a warning.
static void warn_of_typos(const struct level_file *level, json_t *root)
{
    static const char *const optional[] = {"mode", "negate", "occupied_thresh", "free_thresh",
                                           NULL};
    for (void *at = json_object_iter(root); at; at = json_object_iter_next(root, at)) {
        const char *key = json_object_iter_key(at);
        const char *meant = suggest_nearest(key, optional);
        if (meant && !json_object_get(root, meant)) {
            level_warn(level, "\"%.100s\" is ignored; did you mean \"%s\"?", key, meant);
        }
    }
}

static bool read_description(const struct level_file *level, json_t *document,
                             struct ros_description *map)
{
    struct field root = field_root(document, level->error);
    if (!json_object_get(document, "image")) {
        return error_set(level->error, "there is no \"image\", so this YAML is not a ROS map");
    }
    if (!field_text(field_key(&root, "image"), &map->image) ||
        !read_number(field_key(&root, "resolution"), FINEST_RESOLUTION, COARSEST_RESOLUTION,
                     &map->resolution) ||
        !read_origin(level, field_key(&root, "origin"), map) || !read_occupancy_rules(root, map)) {
        return false;
    }
    if (map->resolution > COARSEST_USUAL_RESOLUTION) {
        level_warn(level, "each pixel is %.15g m wide; \"resolution\" is in metres, as in 0.05",
                   map->resolution);
    }
    warn_of_typos(level, document);
    return true;
}

// map_saver records the path that it was given, which is wrong once the map has moved.
static char *find_image(const struct level_file *level, const char *written)
{
    char *path = file_resolve(level->path, written);
    char *beside = file_resolve(level->path, file_base_name(path));
    if (!file_exists(path) && file_exists(beside)) {
        level_warn(level, "there is no %s, so %s is read instead", path, beside);
        free(path);
        return beside;
    }
    free(beside);
    return path;
}

static bool read_image(const struct level_file *level, const char *written, struct image *image)
{
    char *path = find_image(level, written);
    file_text bytes = {0};
    bool read =
        (file_read_linked(path, &bytes, level->error) && image_read(level, &bytes, image)) ||
        error_prefix(level->error, "image: %s", path);
    ARRAY_FREE(bytes);
    free(path);
    return read;
}

static bool is_walkable(const struct ros_description *map, int lightness, bool unknown_is_free)
{
    if (map->mode == MODE_RAW) {
        double percent = round(lightness / 3.0);
        return percent > 100 ? unknown_is_free : percent / 100 < map->occupied_threshold;
    }
    int darkness = map->negate ? lightness : PIXEL_LIGHTNESS_LIMIT - lightness;
    double occupancy = (double)darkness / PIXEL_LIGHTNESS_LIMIT;
    if (occupancy >= map->occupied_threshold) {
        return false;
    }
    return occupancy <= map->free_threshold || map->mode == MODE_SCALE || unknown_is_free;
}

// ROS 2 Humble saves a free_thresh of 0.25, under which its own grey for unexplored cells is free.
static void warn_of_free_grey(const struct level_file *level, const struct ros_description *map,
                              const struct image *image)
{
    if (map->mode != MODE_TRINARY || map->negate || level->unknown_is_free ||
        !is_walkable(map, 3 * UNEXPLORED_GREY, false)) {
        return;
    }
    const struct pixel grey = {UNEXPLORED_GREY, UNEXPLORED_GREY, UNEXPLORED_GREY, PIXEL_FULL};
    size_t count = 0;
    for (size_t i = 0; i < (size_t)image->width * (size_t)image->height; i++) {
        count += memcmp(&image->pixels[i], &grey, sizeof grey) == 0;
    }
    if (count > 0) {
        level_warn(
            level,
            "free_thresh is %.15g, so the grey of unexplored cells (%zu here) is free, as it "
            "is in Nav2. Set \"free_thresh: 0.196\" to keep paths out of them",
            map->free_threshold, count);
    }
}

static bool fill_cells(const struct level_file *level, const struct ros_description *map,
                       const struct image *image, const struct world_grid *grid)
{
    uint8_t walkable[PIXEL_LIGHTNESS_LIMIT + 1];
    for (int i = 0; i <= PIXEL_LIGHTNESS_LIMIT; i++) {
        walkable[i] = is_walkable(map, i, level->unknown_is_free);
    }
    warn_of_free_grey(level, map, image);
    image_to_cells(image, walkable, level->unknown_is_free, grid->cells);
    return level_has_walkable_cell(grid) ||
           error_set(level->error,
                     "no cell is free; check \"negate\", \"mode\" and the thresholds");
}

static struct cell_frame frame_of(const struct level_file *level, const struct ros_description *map,
                                  int32_t rows)
{
    double sine = sin(map->yaw) * map->resolution * 1000;
    double cosine = cos(map->yaw) * map->resolution * 1000;
    return (struct cell_frame){
        .origin = {level->origin.x + map->x * 1000 - rows * sine,
                   level->origin.z - map->y * 1000 - rows * cosine},
        .across = {cosine, -sine},
        .down = {sine, cosine},
        .y = level->origin.y,
    };
}

static bool lies_within_limits(const struct cell_frame *frame, const struct image *image)
{
    for (size_t i = 0; i < 2; i++) {
        double across = frame->across[i] * image->width;
        double down = frame->down[i] * image->height;
        double middle = frame->origin[i] + (across + down) / 2;
        if (fabs(middle) + (fabs(across) + fabs(down)) / 2 > COORDINATE_LIMIT_MM) {
            return false;
        }
    }
    return true;
}

static bool add_ground(const struct level_file *level, const struct ros_description *map,
                       const struct image *image)
{
    struct cell_frame frame = frame_of(level, map, image->height);
    if (!lies_within_limits(&frame, image)) {
        return error_set(level->error,
                         "the map reaches over %d m from the world's origin; check \"origin\" and "
                         "\"resolution\"",
                         COORDINATE_LIMIT_MM / 1000);
    }
    // The map becomes a grid if that moves its far corner by no more than a millimetre.
    int32_t cell_mm = (int32_t)lround(map->resolution * 1000);
    double drift_mm = hypot(frame.across[0] - cell_mm, frame.across[1]);
    if (drift_mm * hypot(image->width, image->height) <= 1) {
        struct point2 offset = {(int32_t)lround(frame.origin[0] - level->origin.x),
                                (int32_t)lround(frame.origin[1] - level->origin.z)};
        const struct world_grid *grid =
            level_add_grid(level, image->width, image->height, cell_mm, offset);
        return grid && fill_cells(level, map, image, grid);
    }
    const struct world_grid grid = {
        .columns = image->width,
        .rows = image->height,
        .cells = memory_alloc((size_t)image->width, (size_t)image->height),
    };
    bool added = fill_cells(level, map, image, &grid) &&
                 cell_rings_add(&grid, &frame, level->world, level->error);
    free(grid.cells);
    return added;
}

bool ros_map_read(const struct level_file *level)
{
    // Under the default thresholds, map_saver's grey is unknown.
    struct ros_description map = {.occupied_threshold = 0.65, .free_threshold = 0.196};
    struct image image = {0};
    json_t *document = yaml_mapping_read(level->text, level->error);
    bool read = document && read_description(level, document, &map) &&
                read_image(level, map.image, &image) && add_ground(level, &map, &image);
    free(image.pixels);
    json_decref(document);
    return read;
}
