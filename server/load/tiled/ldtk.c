// Reads an LDtk project: chooses its world, and places each of that world's levels.
#include "load/load_limits.h"
#include "load/tiled/group.h"
#include "load/tiled/ldtk_level.h"
#include "shared/cli/suggest.h"

enum {
    // Storeys lie this much farther apart than the world's height.
    STOREY_GAP_MM = 2000,
    DEPTH_LIMIT = 100,
};

#define LDTK_SOLID_ADVICE                                                                       \
    "Call an IntGrid layer or value \"walls\", or name the solid ones with \"collision\" in a " \
    "world file"

struct project_reader {
    struct ldtk_project project;
    struct map_group group;
    // In a linear layout, each level goes here, and moves this along an axis.
    struct tiled_point next_pixel;
    bool is_horizontal;
    bool is_vertical;
};

static int32_t common_divisor(int32_t a, int32_t b)
{
    return b == 0 ? a : common_divisor(b, a % b);
}

static void note_value_names(const json_t *definition, struct hash_map *names)
{
    const json_t *values = json_object_get(definition, "intGridValues");
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *name = node_text(json_array_get(values, i), "identifier");
        if (name[0] != '\0') {
            hash_map_insert(names, text_key(name));
        }
    }
}

static bool read_definitions(struct project_reader *reader, struct field root)
{
    struct ldtk_project *project = &reader->project;
    struct field definitions = field_key(&root, "defs");
    struct field layers = field_key(&definitions, "layers");
    if (!field_array(layers, 0, LOAD_LIST_LIMIT)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(layers.value); i++) {
        struct field layer = field_item(&layers, i);
        int32_t uid = 0;
        int32_t size = 0;
        if (strcmp(node_text(layer.value, "__type"), "IntGrid") != 0) {
            continue;
        }
        if (!field_integer(field_key(&layer, "uid"), 0, INT32_MAX, &uid) ||
            !field_integer(field_key(&layer, "gridSize"), 1, LDTK_GRID_LIMIT, &size)) {
            return false;
        }
        hash_map_put(&project->definitions, number_key((uint64_t)uid), layer.value);
        note_value_names(layer.value, &reader->group.known_names);
        project->cell = common_divisor(project->cell, size);
    }
    return project->cell > 0 ||
           field_integer(field_key(&root, "defaultGridSize"), 1, LDTK_GRID_LIMIT, &project->cell);
}

// Finds the one of several worlds that the level's options name.
static bool choose_world(const struct level_file *level, const struct field *worlds,
                         struct field *chosen)
{
    size_t count = json_array_size(worlds->value);
    const char **names = memory_alloc(count + 1, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = node_text(json_array_get(worlds->value, i), "identifier");
    }
    int index = 0;
    bool is_chosen = level->world_name
                         ? suggest_find("world", level->world_name, names, &index, level->error)
                         : count <= 1 || error_set(level->error,
                                                   "it has %zu worlds; choose one in a world file, "
                                                   "as with \"world\": \"%.100s\"",
                                                   count, names[0]);
    if (count > 0) {
        *chosen = field_item(worlds, (size_t)index);
    }
    free(names);
    return is_chosen;
}

// The levels of a linear layout have no place, and are laid in a row with a cell between them.
static bool place_level(struct project_reader *reader, struct field level, const json_t *map,
                        struct tiled_point *pixel)
{
    if (reader->is_horizontal || reader->is_vertical) {
        json_int_t cells =
            json_integer_value(json_object_get(map, reader->is_horizontal ? "width" : "height"));
        *pixel = reader->next_pixel;
        *(reader->is_horizontal ? &reader->next_pixel.x : &reader->next_pixel.y) +=
            (double)(cells + 1) * reader->project.cell;
        return true;
    }
    int32_t x = 0;
    int32_t y = 0;
    bool read =
        field_integer(field_key(&level, "worldX"), -LDTK_PIXEL_LIMIT, LDTK_PIXEL_LIMIT, &x) &&
        field_integer(field_key(&level, "worldY"), -LDTK_PIXEL_LIMIT, LDTK_PIXEL_LIMIT, &y);
    *pixel = (struct tiled_point){x, y};
    return read;
}

static bool raise_level(struct field level, struct level_file *file)
{
    struct field depth = field_key(&level, "worldDepth");
    int32_t storeys = 0;
    if (depth.value && !field_integer(depth, -DEPTH_LIMIT, DEPTH_LIMIT, &storeys)) {
        return false;
    }
    file->origin.y += storeys * (file->world->height_mm + STOREY_GAP_MM);
    return point_in_limits(file->origin) ||
           field_fail(depth, "puts the level too far from the world's origin");
}

// Returns NULL on an error.
static json_t *convert_external(const struct ldtk_project *project, const char *relative,
                                struct json_budget *budget)
{
    struct error *error = project->level->error;
    char *path = file_resolve(project->level->path, relative);
    file_text text = {0};
    json_t *document =
        file_read_linked(path, &text, error) ? file_parse_json_within(&text, budget, error) : NULL;
    json_t *map = document ? ldtk_level_to_map(project, field_root(document, error)) : NULL;
    if (!map) {
        error_prefix(error, "%s", path);
    }
    json_decref(document);
    ARRAY_FREE(text);
    free(path);
    return map;
}

static bool add_level(struct project_reader *reader, struct field level)
{
    struct level_file file = *reader->project.level;
    struct map_place place = {0};
    if (!field_name(field_key(&level, "identifier"), &place.name)) {
        return false;
    }
    const char *external = node_text(level.value, "externalRelPath");
    bool is_external =
        external[0] != '\0' && !json_is_array(field_key(&level, "layerInstances").value);
    file.has_project = true;
    file.budget = (struct json_budget){0};
    file.document = is_external ? convert_external(&reader->project, external, &file.budget)
                                : ldtk_level_to_map(&reader->project, level);
    bool added = file.document && place_level(reader, level, file.document, &place.pixel) &&
                 raise_level(level, &file) && map_group_add(&reader->group, &file, &place);
    json_decref(file.document);
    return added || error_prefix(level.error, "level \"%.100s\"", place.name);
}

static bool read_project(struct project_reader *reader, struct field root)
{
    const struct level_file *level = reader->project.level;
    struct field worlds = field_key(&root, "worlds");
    struct field world = root;
    if (json_object_get(root.value, "layerInstances")) {
        return error_set(root.error,
                         "this is one level of an LDtk project; give the project's .ldtk file");
    }
    if (!read_definitions(reader, root) || !choose_world(level, &worlds, &world)) {
        return false;
    }
    struct field levels = field_key(&world, "levels");
    const char *layout = node_text(world.value, "worldLayout");
    reader->is_horizontal = strcmp(layout, "LinearHorizontal") == 0;
    reader->is_vertical = strcmp(layout, "LinearVertical") == 0;
    bool read = field_array(levels, 1, LOAD_GROUP_MAP_LIMIT);
    for (size_t i = 0; read && i < json_array_size(levels.value); i++) {
        read = add_level(reader, field_item(&levels, i));
    }
    return read && map_group_complete(&reader->group, level, LDTK_SOLID_ADVICE);
}

bool ldtk_read(const struct level_file *level)
{
    json_t *document =
        level->document ? json_incref(level->document) : file_parse_json(level->text, level->error);
    struct project_reader reader = {.project.level = level};
    bool read = document && read_project(&reader, field_root(document, level->error));
    hash_map_finish(&reader.project.definitions, NULL);
    map_group_finish(&reader.group);
    json_decref(document);
    return read;
}
