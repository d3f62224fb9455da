#include "load/tiled/ldtk_level.h"

#include "load/load_limits.h"
#include "load/tiled/shapes.h"
#include "load/tiled/tags.h"
#include "shared/cli/suggest.h"

#include <strings.h>

#define SOLID_WORDS                                                                     \
    WORDS(COLLISION_WORDS, "colliders", "wall", "walls", "solid", "solids", "obstacle", \
          "obstacles", "blocked")
#define OPEN_WORDS WORDS("floor", "floors", "walkable", "path", "ladder", "ladders", "stairs")

enum {
    LAYER_COUNT_LIMIT = 256,
    VALUE_LIMIT = 4096,
};

struct converter {
    const struct ldtk_project *project;
    // This is the level's size in cells.
    int32_t columns;
    int32_t rows;
    json_t *tilesets;
    json_t *layers;
    json_int_t next_gid;
    json_int_t entity_count;
    int64_t cell_count;
};

static void add_property(json_t *node, const char *name, json_t *value)
{
    if (!json_object_get(node, "properties")) {
        json_object_set_new(node, "properties", json_array());
    }
    json_array_append_new(json_object_get(node, "properties"),
                          json_pack("{ssso}", "name", name, "value", value));
}

static const char *group_name(const json_t *definition, const json_t *value)
{
    const json_t *groups = json_object_get(definition, "intGridValuesGroups");
    for (size_t i = 0; i < json_array_size(groups) && i < VALUE_LIMIT; i++) {
        const json_t *group = json_array_get(groups, i);
        if (json_equal(json_object_get(group, "uid"), json_object_get(value, "groupUid"))) {
            return node_text(group, "identifier");
        }
    }
    return "";
}

// The value's name becomes the tile's class, and its group's name a property.
static json_t *tile_of(const json_t *definition, const json_t *value, size_t id)
{
    const char *names[] = {node_text(value, "identifier"), group_name(definition, value)};
    json_t *tile = json_pack("{sIss}", "id", (json_int_t)id, "class", names[0]);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        bool is_solid = name_has_word(names[i], SOLID_WORDS);
        if (is_solid || name_has_word(names[i], OPEN_WORDS)) {
            add_property(tile, "solid", json_boolean(is_solid));
            break;
        }
    }
    if (names[1][0] != '\0') {
        add_property(tile, names[1], json_true());
    }
    return tile;
}

// Anything but a number from 0 to INT32_MAX gives a key that no such number has.
static struct hash_key key_of(const json_t *value)
{
    double number = json_is_number(value) ? json_number_value(value) : -1;
    return number_key(number >= 0 && number <= INT32_MAX ? (uint64_t)number : UINT64_MAX);
}

// Adds a layer's tileset. `gids` gets a JSON number for each value, which its cells will share.
static bool add_tileset(struct converter *converter, struct field layer, struct hash_map *gids)
{
    struct field uid = field_key(&layer, "layerDefUid");
    const json_t *definition = hash_map_get(&converter->project->definitions, key_of(uid.value));
    const json_t *values = json_object_get(definition, "intGridValues");
    if (!definition || json_array_size(values) > VALUE_LIMIT) {
        return field_fail(uid, "names no layer of the project, or one with over %d values",
                          VALUE_LIMIT);
    }
    json_t *tiles = json_array();
    json_array_append_new(converter->tilesets,
                          json_pack("{sIso}", "firstgid", converter->next_gid, "tiles", tiles));
    hash_map_put(gids, number_key(0), json_integer(0));
    for (size_t i = 0; i < json_array_size(values); i++) {
        const json_t *value = json_array_get(values, i);
        struct hash_key key = key_of(json_object_get(value, "value"));
        if (!hash_map_find(gids, key)) {
            hash_map_put(gids, key, json_integer(converter->next_gid + (json_int_t)i));
        }
        json_array_append_new(tiles, tile_of(definition, value, i));
    }
    converter->next_gid += (json_int_t)json_array_size(values) + 1;
    return true;
}

static void release_json(void *value)
{
    json_decref(value);
}

// A layer with a coarser grid fills several cells with each value.
static bool add_cells(struct converter *converter, struct field layer, const struct hash_map *gids,
                      json_t *node)
{
    struct field list = field_key(&layer, "intGridCsv");
    int32_t size = 0;
    int32_t columns = 0;
    int32_t rows = 0;
    if (!field_integer(field_key(&layer, "__gridSize"), converter->project->cell, LDTK_GRID_LIMIT,
                       &size) ||
        !field_integer(field_key(&layer, "__cWid"), 1, LOAD_GRID_SIDE_LIMIT, &columns) ||
        !field_integer(field_key(&layer, "__cHei"), 1, LOAD_GRID_SIDE_LIMIT, &rows) ||
        !field_array(list, (size_t)columns * (size_t)rows, (size_t)columns * (size_t)rows)) {
        return false;
    }
    converter->cell_count += (int64_t)converter->columns * converter->rows;
    if (converter->cell_count > LOAD_GRID_CELL_LIMIT) {
        return field_fail(layer, "a level's IntGrid layers may have at most %d cells in all",
                          LOAD_GRID_CELL_LIMIT);
    }
    json_t *data = json_array();
    json_object_update_new(node,
                           json_pack("{sssisiso}", "type", "tilelayer", "width", converter->columns,
                                     "height", converter->rows, "data", data));
    for (int32_t i = 0; i < converter->columns * converter->rows; i++) {
        int64_t column = (int64_t)(i % converter->columns) * converter->project->cell / size;
        int64_t row = (int64_t)(i / converter->columns) * converter->project->cell / size;
        struct field item = field_item(&list, (size_t)(row * columns + column));
        int32_t value = 0;
        if (column < columns && row < rows && !field_integer(item, 0, INT32_MAX, &value)) {
            return false;
        }
        json_t *gid = hash_map_get(gids, number_key((uint64_t)value));
        if (!gid) {
            return field_fail(item, "the layer has no value %d", value);
        }
        json_array_append(data, gid);
    }
    return true;
}

static bool add_int_grid(struct converter *converter, struct field layer, json_t *node)
{
    struct hash_map gids = {0};
    bool added = add_tileset(converter, layer, &gids) && add_cells(converter, layer, &gids, node);
    hash_map_finish(&gids, release_json);
    return added;
}

// A text field called "name" or "id" names the entity.
static void add_marks(const json_t *entity, json_t *object)
{
    const json_t *fields = json_object_get(entity, "fieldInstances");
    const json_t *tags = json_object_get(entity, "__tags");
    for (size_t i = 0; i < json_array_size(fields); i++) {
        const char *name = node_text(json_array_get(fields, i), "__identifier");
        json_t *value = json_object_get(json_array_get(fields, i), "__value");
        if (json_string_length(value) > 0 &&
            (strcasecmp(name, "name") == 0 || strcasecmp(name, "id") == 0)) {
            json_object_set(object, "name", value);
        } else if (json_is_string(value) || json_is_number(value) || json_is_boolean(value)) {
            add_property(object, name, json_incref(value));
        }
    }
    for (size_t i = 0; i < json_array_size(tags); i++) {
        const char *tag = json_string_value(json_array_get(tags, i));
        add_property(object, tag ? tag : "", json_true());
    }
    if (strcasecmp(node_text(entity, "__identifier"), "player") == 0) {
        add_property(object, "spawn", json_true());
    }
}

static bool read_two_numbers(struct field list, struct tiled_point *pair)
{
    const json_t *x = json_array_get(list.value, 0);
    const json_t *y = json_array_get(list.value, 1);
    *pair = (struct tiled_point){json_number_value(x), json_number_value(y)};
    return (json_is_number(x) && json_is_number(y) &&
            fmax(fabs(pair->x), fabs(pair->y)) <= LDTK_PIXEL_LIMIT) ||
           field_fail(list, "expected two numbers of at most %d", LDTK_PIXEL_LIMIT);
}

// An entity's `px` is the place of its pivot, which is a share of its size.
static bool add_entity(struct converter *converter, struct field entity, json_t *objects)
{
    const char *name = NULL;
    struct tiled_point at;
    struct tiled_point pivot;
    int32_t width = 0;
    int32_t height = 0;
    if (!field_name(field_key(&entity, "__identifier"), &name) ||
        !read_two_numbers(field_key(&entity, "px"), &at) ||
        !read_two_numbers(field_key(&entity, "__pivot"), &pivot) ||
        !field_integer(field_key(&entity, "width"), 0, LDTK_PIXEL_LIMIT, &width) ||
        !field_integer(field_key(&entity, "height"), 0, LDTK_PIXEL_LIMIT, &height)) {
        return false;
    }
    json_t *object = json_pack("{sIsssssfsfsisi}", "id", ++converter->entity_count, "name", name,
                               "class", name, "x", at.x - pivot.x * width, "y",
                               at.y - pivot.y * height, "width", width, "height", height);
    add_marks(entity.value, object);
    json_array_append_new(objects, object);
    return true;
}

static bool add_entities(struct converter *converter, struct field layer, json_t *node)
{
    struct field entities = field_key(&layer, "entityInstances");
    json_t *objects = json_array();
    json_object_update_new(node, json_pack("{ssso}", "type", "objectgroup", "objects", objects));
    bool added = field_array(entities, 0, LOAD_LIST_LIMIT);
    for (size_t i = 0; added && i < json_array_size(entities.value); i++) {
        added = add_entity(converter, field_item(&entities, i), objects);
    }
    return added;
}

static bool add_layer(struct converter *converter, struct field layer)
{
    const char *type = NULL;
    const char *name = node_text(layer.value, "__identifier");
    if (!field_text(field_key(&layer, "__type"), &type)) {
        return false;
    }
    bool is_int_grid = strcmp(type, "IntGrid") == 0;
    if (!is_int_grid && strcmp(type, "Entities") != 0) {
        return true;
    }
    json_t *node = json_pack("{sssO*sO*}", "name", name, "offsetx",
                             json_object_get(layer.value, "__pxTotalOffsetX"), "offsety",
                             json_object_get(layer.value, "__pxTotalOffsetY"));
    json_array_append_new(converter->layers, node);
    if (name_has_word(name, SOLID_WORDS)) {
        add_property(node, "solid", json_true());
    }
    return is_int_grid ? add_int_grid(converter, layer, node)
                       : add_entities(converter, layer, node);
}

json_t *ldtk_level_to_map(const struct ldtk_project *project, struct field level)
{
    struct field layers = field_key(&level, "layerInstances");
    int32_t cell = project->cell;
    int32_t width = 0;
    int32_t height = 0;
    if (!field_integer(field_key(&level, "pxWid"), 1, LDTK_PIXEL_LIMIT, &width) ||
        !field_integer(field_key(&level, "pxHei"), 1, LDTK_PIXEL_LIMIT, &height) ||
        !field_array(layers, 0, LAYER_COUNT_LIMIT)) {
        return NULL;
    }
    struct converter converter = {project,
                                  (width + cell - 1) / cell,
                                  (height + cell - 1) / cell,
                                  json_array(),
                                  json_array(),
                                  .next_gid = 1};
    json_t *map =
        json_pack("{sssisisisisoso}", "orientation", "orthogonal", "width", converter.columns,
                  "height", converter.rows, "tilewidth", cell, "tileheight", cell, "tilesets",
                  converter.tilesets, "layers", converter.layers);
    bool added = level_check_size(project->level, converter.columns, converter.rows);
    // LDtk lists the topmost layer first, and Tiled last.
    for (size_t i = json_array_size(layers.value); added && i-- > 0;) {
        added = add_layer(&converter, field_item(&layers, i));
    }
    if (!added) {
        json_decref(map);
    }
    return added ? map : NULL;
}
