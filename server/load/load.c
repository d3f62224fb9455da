#include "load/load.h"

#include "load/grid_map.h"
#include "load/load_limits.h"
#include "load/sections.h"
#include "shared/cli/lines.h"

enum {
    WORLD_FILE_VERSION = 1,
};

static bool read_version(struct field version)
{
    int32_t number = WORLD_FILE_VERSION;
    if (version.value && !field_integer(version, 1, INT32_MAX, &number)) {
        return false;
    }
    return number == WORLD_FILE_VERSION ||
           field_fail(version, "the file is in format %d, but this Wend reads format %d", number,
                      WORLD_FILE_VERSION);
}

// Keeps the radii ascending and distinct.
static void add_radius(struct world *world, int32_t radius_mm)
{
    for (size_t i = 0; i < world->radii_mm.count; i++) {
        int32_t listed_mm = world->radii_mm.items[i];
        if (listed_mm == radius_mm) {
            return;
        }
        if (listed_mm > radius_mm) {
            world->radii_mm.items[i] = radius_mm;
            radius_mm = listed_mm;
        }
    }
    ARRAY_PUSH(world->radii_mm, radius_mm);
}

static bool read_radii(struct field list, struct world *world)
{
    if (!field_array(list, 1, LOAD_RADIUS_COUNT_LIMIT)) {
        return false;
    }
    world->radii_mm.count = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        int32_t radius_mm = 0;
        if (!field_milli(field_item(&list, i), 0, RADIUS_LIMIT_MM, &radius_mm)) {
            return false;
        }
        if (i == 0) {
            world->default_radius_mm = radius_mm;
        }
        add_radius(world, radius_mm);
    }
    return true;
}

static bool read_root(struct field root, const char *path, struct world *world)
{
    static const char *const keys[] = {"wend",   "radii",   "height", "ground",
                                       "models", "objects", "spawns", NULL};
    struct field radii = field_key(&root, "radii");
    struct field height = field_key(&root, "height");
    struct field spawns = field_key(&root, "spawns");
    if (field_key(&root, "tilewidth").value) {
        return field_fail(root, "Tiled levels are not supported");
    }
    // The version comes first: a later format has keys that this one does not know.
    return read_version(field_key(&root, "wend")) && field_object(root, keys) &&
           (!radii.value || read_radii(radii, world)) &&
           (!height.value || field_milli(height, 1, LOAD_HEIGHT_LIMIT_MM, &world->height_mm)) &&
           load_ground(field_key(&root, "ground"), path, world) && load_objects(root, world) &&
           (!spawns.value || (field_points(spawns, 0, LOAD_LIST_LIMIT, &world->spawns) &&
                              load_settle_points(spawns, world, &world->spawns)));
}

static bool read_json(const char *text, size_t length, const char *path, struct world *world,
                      struct error *error)
{
    size_t mark = text_mark_length(text, length);
    json_t *document = field_parse(text + mark, length - mark, 1, error);
    bool read = document && read_root(field_root(document, error), path, world);
    json_decref(document);
    return read;
}

static bool read_level(const file_text *text, const char *path, struct world *world,
                       struct error *error)
{
    if (!file_has_extension(path, ".map") && !grid_map_recognise(text)) {
        return read_json(text->items, text->count, path, world, error);
    }
    struct world_ground ground = {.kind = GROUND_GRID, .grid.cell_mm = LOAD_DEFAULT_CELL_MM};
    ARRAY_PUSH(world->ground, ground);
    return grid_map_read(text, &ARRAY_LAST(world->ground).grid, error);
}

static struct world *abandon(struct world *world, const char *path, struct error *error)
{
    world_destroy(world);
    error_prefix(error, "%s", path);
    return NULL;
}

struct world *load_world(const char *path, struct error *error)
{
    struct world *world = world_create();
    file_text text = {0};
    bool read = file_read(path, &text, error) && read_level(&text, path, world, error);
    ARRAY_FREE(text);
    return read ? world : abandon(world, path, error);
}

struct world *load_world_text(const char *text, size_t length, const char *path,
                              struct error *error)
{
    struct world *world = world_create();
    return read_json(text, length, path, world, error) ? world : abandon(world, path, error);
}
