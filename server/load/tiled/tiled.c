// Reads a map from the Tiled editor, in XML or JSON. docs/levels.md says what counts as solid.
#include "load/load_limits.h"
#include "load/tiled/layers.h"
#include "shared/cli/suggest.h"

#include <string.h>

enum {
    // From this size up, a "cell" that equals a tile's width was surely given in pixels.
    SMALLEST_USUAL_TILE = 8,
};

struct tiled_map {
    const struct level_file *level;
    const json_t *root;
    struct map_group *group;
    const char *id_prefix;
    struct tiled_layout layout;
    struct tag_reader tag_reader;
    struct tiled_assets assets;
    layer_array layers;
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
    if (json_object_get(map->root, "jsonVersion")) {
        return error_set(error, "this is an LDtk project; give its file the extension .ldtk");
    }
    if (orientation[0] == '\0') {
        return error_set(error, "this is not a Tiled map: it has no \"orientation\"");
    }
    if (!layout_read(map->root, map->level->cell_mm, map->level->has_cell, &map->layout, error)) {
        return false;
    }
    if (map->group->map_count > 0) {
        return layouts_agree(&map->layout, &map->group->first_layout) ||
               error_set(error, "its tiles differ in size or shape from those of the first map; "
                                "name it as a piece of ground of its own");
    }
    map->group->first_layout = map->layout;
    double width = map->layout.tile.x;
    if (width >= SMALLEST_USUAL_TILE && width * 1000 == map->level->cell_mm) {
        level_warn(map->level, "each tile is %.0f m wide; \"cell\" is in metres, not pixels",
                   width);
    }
    return true;
}

// Moves the level's origin to where a map of a world has its own.
static bool move_origin(const struct tiled_layout *layout, struct tiled_point pixel,
                        struct level_file *level)
{
    struct tiled_transform axes = layout->screen_to_plan;
    axes.shift = (struct tiled_point){0, 0};
    pixel = transform_point(axes, (struct tiled_point){pixel.x + layout->picture_origin.x,
                                                       pixel.y + layout->picture_origin.y});
    double x = level->origin.x + floor(pixel.x / layout->cell.x * level->cell_mm + 0.5);
    double z = level->origin.z + floor(pixel.y / layout->cell.y * level->cell_mm + 0.5);
    if (fmax(fabs(x), fabs(z)) > COORDINATE_LIMIT_MM) {
        return error_set(level->error, "it lies over %d m from the world's origin",
                         COORDINATE_LIMIT_MM / 1000);
    }
    level->origin.x = (int32_t)x;
    level->origin.z = (int32_t)z;
    return true;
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
    hash_map_insert(&map->group->known_names, text_key(node_text(node, "name")));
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
    for (size_t i = 0; read && i < map->layers.count; i++) {
        const struct tiled_layer *layer = &map->layers.items[i];
        if (layer->is_infinite && is_of_type(layer, "tilelayer")) {
            read = tile_layer_measure(map->level, layer, &map->layout, &painted,
                                      &map->group->measured_tile_count) ||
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
    bool built = true;
    for (size_t i = 0; built && i < map->layers.count; i++) {
        const struct tiled_layer *layer = &map->layers.items[i];
        if (is_of_type(layer, "objectgroup")) {
            built = object_layer_build(builder, &map->assets, layer, &map->name_counts);
        } else if (builder) {
            built = tile_layer_build(builder, &map->assets, layer, &map->group->tile_count);
        }
        built = built || node_blame(layer->node, "layer", map->level->error);
    }
    return built;
}

// If nothing is tagged as solid, this builds again with layers named like "walls" as solid. The
// two counts are those from before the first pass, since the second adds the same again.
static bool guess_solids(struct tiled_map *map, struct tiled_builder *builder, size_t spawn_count,
                         size_t named_area_count)
{
    level_warn(map->level,
               "nothing is marked as solid, so layers named like \"%.100s\" are taken "
               "to be. " TILED_SOLID_ADVICE,
               map->tag_reader.guessed_layer);
    map->level->world->spawns.count = spawn_count;
    named_areas_truncate(map->level->named_areas, named_area_count);
    builder->spawn_areas.count = 0;
    map->tag_reader.guesses = true;
    builder->skips_dynamic = true;
    return list_layers(map) && build_layers(map, builder);
}

static bool build(struct tiled_map *map, struct bounds tiles)
{
    const struct level_file *level = map->level;
    size_t spawn_count = level->world->spawns.count;
    size_t named_area_count = level->named_areas->count;
    struct tiled_builder builder = {level, &map->layout, map->group, map->id_prefix,
                                    .tiles = tiles};
    bool built = builder_init(&builder) && build_layers(map, &builder) &&
                 (builder.has_solid || !map->tag_reader.guessed_layer ||
                  guess_solids(map, &builder, spawn_count, named_area_count)) &&
                 builder_complete(&builder);
    if (built && map->tag_reader.guessed_layer && !map->tag_reader.guesses) {
        level_warn(level,
                   "layer \"%.100s\" is not marked as solid, so only its marked tiles and objects "
                   "are. Give it a property \"collides\" if all of it is",
                   map->tag_reader.guessed_layer);
    }
    map->group->has_solid |= builder.has_solid || map->tag_reader.guesses;
    builder_finish(&builder);
    return built;
}

static bool read_contents(struct tiled_map *map)
{
    map->tag_reader = (struct tag_reader){
        .level = map->level,
        .project = {.level = map->level, .budget = &map->assets.budget},
    };
    map->assets.tag_reader = &map->tag_reader;
    map->assets.layout = &map->layout;
    map->assets.mm_per_pixel = map->level->cell_mm / fmin(map->layout.cell.x, map->layout.cell.y);
    struct bounds tiles;
    return assets_read(&map->assets, map->root) && list_layers(map) && measure(map, &tiles) &&
           build_layers(map, NULL) && build(map, tiles);
}

bool map_group_add(struct map_group *group, const struct level_file *level,
                   const struct map_place *place)
{
    struct level_file placed = *level;
    char prefix[NAME_LIMIT_BYTES + 1];
    snprintf(prefix, sizeof prefix, "%s%s", place ? place->name : "", place ? "/" : "");
    struct tiled_map map = {
        .level = &placed, .group = group, .id_prefix = prefix, .assets.budget = level->budget};
    json_t *document = level->document
                           ? json_incref(level->document)
                           : document_parse(level->text, &map.assets.budget, level->error);
    map.root = document;
    bool read = document && read_header(&map) &&
                (!place || move_origin(&map.layout, place->pixel, &placed)) && read_contents(&map);
    group->map_count++;
    group->matched |= map.tag_reader.matched;
    group->parsed_bytes += map.assets.budget.spent_bytes;
    assets_finish(&map.assets);
    project_finish(&map.tag_reader.project);
    ARRAY_FREE(map.layers);
    hash_map_finish(&map.name_counts, NULL);
    json_decref(document);
    return read && (group->parsed_bytes >> 30 < LOAD_GROUP_PARSED_LIMIT_GIB ||
                    error_set(level->error, "the maps up to here take over %d GiB once parsed",
                              LOAD_GROUP_PARSED_LIMIT_GIB));
}

bool map_group_complete(const struct map_group *group, const struct level_file *level,
                        const char *advice)
{
    for (size_t i = 0; i < level->collision_names.count; i++) {
        if (!(group->matched >> i & 1)) {
            suggest_unknown_entry(level->error, "layer, object, class, property or tileset",
                                  level->collision_names.items[i], &group->known_names);
            return error_prefix(level->error, "collision");
        }
    }
    if (!group->has_solid && !level->has_collision_names) {
        level_warn(level, "nothing is marked as solid, so the map has no walls. %s", advice);
    }
    return group->has_ground ||
           error_set(level->error,
                     "every tile is solid; name what should be with \"collision\" in a world file");
}

void map_group_finish(struct map_group *group)
{
    hash_map_finish(&group->known_names, NULL);
    hash_map_finish(&group->taken_ids, NULL);
}

bool tiled_read(const struct level_file *level)
{
    struct map_group group = {0};
    bool read =
        map_group_add(&group, level, NULL) && map_group_complete(&group, level, TILED_SOLID_ADVICE);
    map_group_finish(&group);
    return read;
}
