// Reads a map from the Tiled editor, in XML or JSON. docs/levels.md says what counts as solid.
#include "load/tiled/layers.h"

#include <string.h>

enum {
    TILE_PIXEL_LIMIT = 1 << 16,
    // From this size up, a "cell" that equals a tile's width was surely given in pixels.
    SMALLEST_USUAL_TILE = 8,
};

struct tiled_map {
    const struct level_file *level;
    const json_t *root;
    // This is a tile's size in pixels.
    struct tiled_point cell;
    struct tag_reader tag_reader;
    struct tiled_assets assets;
    layer_array layers;
    struct hash_map layer_names;
    // Maps a name to the number of dynamic objects that have it.
    struct hash_map name_counts;
};

static bool read_header(struct tiled_map *map)
{
    struct error *error = map->level->error;
    const char *type = node_text(map->root, "type");
    const char *orientation = node_text(map->root, "orientation");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0) {
        return error_set(error, "this is a Tiled %s; give the map that uses it", type);
    }
    if (orientation[0] == '\0') {
        return error_set(error, "this is not a Tiled map: it has no \"orientation\"");
    }
    if (strcmp(orientation, "orthogonal") != 0) {
        return error_set(error,
                         "the map's orientation is %.40s, and Wend reads only orthogonal "
                         "maps; draw the walkable plan in an orthogonal one",
                         orientation);
    }
    int64_t width = 0;
    int64_t height = 0;
    if (!node_integer(map->root, "tilewidth", 1, TILE_PIXEL_LIMIT, &width, error) ||
        !node_integer(map->root, "tileheight", 1, TILE_PIXEL_LIMIT, &height, error)) {
        return false;
    }
    map->cell = (struct tiled_point){(double)width, (double)height};
    if (width >= SMALLEST_USUAL_TILE && width * 1000 == map->level->cell_mm) {
        level_warn(map->level, "each tile is %lld m wide; \"cell\" is in metres, not pixels",
                   (long long)width);
    }
    return width * height > 0 || error_set(error, "the map needs a tilewidth and a tileheight");
}

static bool is_of_type(const struct tiled_layer *layer, const char *type)
{
    return strcmp(node_text(layer->node, "type"), type) == 0;
}

static bool gather_layers(struct tiled_map *map, const struct tiled_layer *group, int depth);

static bool gather_layer(struct tiled_map *map, const struct tiled_layer *group, const json_t *node,
                         int depth)
{
    struct error *error = map->level->error;
    struct tiled_layer layer = {.node = node, .is_infinite = group->is_infinite};
    if (is_of_type(&layer, "imagelayer")) {
        return true;
    }
    if (!tags_read(&map->tag_reader, node, USE_LAYER, &layer.tags) ||
        !node_number(node, "offsetx", &layer.offset.x, error) ||
        !node_number(node, "offsety", &layer.offset.y, error)) {
        return false;
    }
    struct tiled_tags outer = group->tags;
    // A layer's own cost is terrain even in a group of items.
    outer.is_item = outer.is_item && layer.tags.cost == COST_UNSET;
    layer.tags = tags_inherit(outer, layer.tags);
    layer.offset.x += group->offset.x;
    layer.offset.y += group->offset.y;
    hash_map_insert(&map->layer_names, text_key(node_text(node, "name")));
    if (is_of_type(&layer, "group")) {
        return gather_layers(map, &layer, depth + 1);
    }
    if (is_of_type(&layer, "tilelayer") || is_of_type(&layer, "objectgroup")) {
        ARRAY_PUSH(map->layers, layer);
        return true;
    }
    return node_text(node, "type")[0] != '\0' || error_set(error, "it has no \"type\"");
}

static bool gather_layers(struct tiled_map *map, const struct tiled_layer *group, int depth)
{
    struct error *error = map->level->error;
    const json_t *nodes = json_object_get(group->node, "layers");
    if (depth > TILED_DEPTH_LIMIT) {
        return error_set(error, "groups may nest at most %d deep", TILED_DEPTH_LIMIT);
    }
    bool read = node_check_list(group->node, "layers", error);
    for (size_t i = 0; read && i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i);
        // Only the innermost layer is named, or the groups would crowd out the cause.
        read = gather_layer(map, group, node, depth) ||
               (!json_object_get(node, "layers") && node_blame(node, "layer", error));
    }
    return read;
}

static bool list_layers(struct tiled_map *map)
{
    const struct tiled_layer all = {
        .node = map->root,
        .tags.cost = COST_UNSET,
        .is_infinite = node_flag(map->root, "infinite"),
    };
    map->layers.count = 0;
    return gather_layers(map, &all, 0);
}

// An infinite map reaches as far as its tiles do.
static bool measure(const struct tiled_map *map, struct bounds *cells)
{
    struct error *error = map->level->error;
    int64_t columns = 0;
    int64_t rows = 0;
    bool read = node_integer(map->root, "width", 0, INT32_MAX, &columns, error) &&
                node_integer(map->root, "height", 0, INT32_MAX, &rows, error);
    *cells = (struct bounds){{0, 0}, {(int32_t)columns - 1, (int32_t)rows - 1}};
    point2_array painted = {0};
    int64_t tile_count = 0;
    for (size_t i = 0; read && i < map->layers.count; i++) {
        const struct tiled_layer *layer = &map->layers.items[i];
        if (layer->is_infinite && is_of_type(layer, "tilelayer")) {
            read = tile_layer_measure(map->level, layer, map->cell, &painted, &tile_count) ||
                   node_blame(layer->node, "layer", error);
        }
    }
    if (painted.count > 0) {
        *cells = bounds_of_points(painted.items, painted.count);
    }
    ARRAY_FREE(painted);
    return read && ((cells->max.x >= cells->min.x && cells->max.z >= cells->min.z) ||
                    error_set(error, "the map needs a width and a height"));
}

// If `builder` is NULL, this only counts the names of dynamic objects.
static bool build_layers(struct tiled_map *map, struct tiled_builder *builder)
{
    int64_t tile_count = 0;
    bool built = true;
    for (size_t i = 0; built && i < map->layers.count; i++) {
        const struct tiled_layer *layer = &map->layers.items[i];
        if (is_of_type(layer, "objectgroup")) {
            built = object_layer_build(builder, &map->assets, layer, &map->name_counts);
        } else if (builder) {
            built = tile_layer_build(builder, &map->assets, layer, &tile_count);
        }
        built = built || node_blame(layer->node, "layer", map->level->error);
    }
    return built;
}

// If nothing is tagged as solid, this builds again with layers named like "walls" as solid.
static bool guess_solids(struct tiled_map *map, struct tiled_builder *builder, size_t spawn_count)
{
    static const char advice[] = "Call a layer \"collision\", or name the solid ones with "
                                 "\"collision\" in a world file";
    if (!map->tag_reader.guessed_layer) {
        level_warn(map->level, "nothing is marked as solid, so the map has no walls. %s", advice);
        return true;
    }
    level_warn(map->level,
               "nothing is marked as solid, so layers named like \"%.100s\" are taken "
               "to be. %s",
               map->tag_reader.guessed_layer, advice);
    // The second pass adds the spawns again.
    map->level->world->spawns.count = spawn_count;
    builder->spawn_areas.count = 0;
    map->tag_reader.guesses = true;
    builder->skips_dynamic = true;
    return list_layers(map) && build_layers(map, builder);
}

static bool build(struct tiled_map *map, struct bounds cells)
{
    const struct level_file *level = map->level;
    size_t spawn_count = level->world->spawns.count;
    struct point2 count = {cells.max.x - cells.min.x + 1, cells.max.z - cells.min.z + 1};
    struct tiled_builder builder;
    bool built = builder_init(&builder, level, map->cell, cells.min, count) &&
                 build_layers(map, &builder) &&
                 (builder.has_solid || level->has_collision_names ||
                  guess_solids(map, &builder, spawn_count)) &&
                 builder_complete(&builder);
    if (built && map->tag_reader.guessed_layer && !map->tag_reader.guesses) {
        level_warn(level,
                   "layer \"%.100s\" is not marked as solid, so only its marked tiles and objects "
                   "are. Give it a property \"collides\" if all of it is",
                   map->tag_reader.guessed_layer);
    }
    builder_finish(&builder);
    return built;
}

static bool read_map(struct tiled_map *map)
{
    if (!read_header(map)) {
        return false;
    }
    map->tag_reader = (struct tag_reader){
        .level = map->level,
        .project = {.level = map->level, .budget = &map->assets.budget},
    };
    map->assets.tag_reader = &map->tag_reader;
    map->assets.mm_per_pixel = map->level->cell_mm / fmin(map->cell.x, map->cell.y);
    struct bounds cells;
    return assets_read(&map->assets, map->root) && list_layers(map) && measure(map, &cells) &&
           build_layers(map, NULL) && tags_check_names(&map->tag_reader, &map->layer_names) &&
           build(map, cells);
}

bool tiled_read(const struct level_file *level)
{
    struct json_budget budget = level->budget;
    json_t *document = level->document ? json_incref(level->document)
                                       : document_parse(level->text, &budget, level->error);
    struct tiled_map map = {.level = level, .root = document, .assets.budget = budget};
    bool read = document && read_map(&map);
    assets_finish(&map.assets);
    project_finish(&map.tag_reader.project);
    ARRAY_FREE(map.layers);
    hash_map_finish(&map.layer_names, NULL);
    hash_map_finish(&map.name_counts, NULL);
    json_decref(document);
    return read;
}
