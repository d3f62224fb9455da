#include "load/tiled/gids.h"
#include "load/tiled/layers.h"
#include "load/tiled/solids.h"
#include "shared/cli/units.h"
#include "world/costs.h"

#include <string.h>

// An object, merged with its template and with the tags of its tile.
struct tiled_object {
    json_t *node;
    struct tiled_tags tags;
    // The tile and its tileset are NULL unless this is a tile object.
    const struct tile *tile;
    const struct tileset *tileset;
    uint32_t gid;
    // These are the shapes of the tile that the object takes.
    const tiled_shape_array *tile_shapes;
};

static void drop_template_shape(json_t *merged, const json_t *instance)
{
    static const char *const shape_keys[] = {"polygon", "polyline", "ellipse", "capsule", "point"};
    bool has_own = false;
    for (size_t i = 0; i < COUNT_OF(shape_keys); i++) {
        has_own = has_own || json_object_get(instance, shape_keys[i]);
    }
    for (size_t i = 0; has_own && i < COUNT_OF(shape_keys); i++) {
        if (!json_object_get(instance, shape_keys[i])) {
            json_object_del(merged, shape_keys[i]);
        }
    }
}

// As in Tiled, an empty name or class does not replace the template's.
static json_t *merge_template(json_t *instance, json_t *template)
{
    json_t *merged = json_copy(instance);
    if (node_text(instance, "name")[0] == '\0') {
        json_object_del(merged, "name");
    }
    json_object_update_missing(merged, template);
    drop_template_shape(merged, instance);
    const char *class = node_class(instance);
    json_object_set_new(merged, "class", json_string(class[0] ? class : node_class(template)));
    return merged;
}

// An object's properties come from itself, its template, its tile and its class, in that order.
static bool read_tags(struct tag_reader *tag_reader, const struct tiled_layer *layer,
                      struct tiled_marks marks, struct tiled_object *object)
{
    struct tag_source source = tag_source_of(object->node, USE_OBJECT);
    const struct tile *tile = object->tile;
    struct tiled_marks defaults;
    if (!marks_of_class(&tag_reader->project, source.class, USE_OBJECT, &defaults)) {
        return false;
    }
    struct tiled_tags outer = layer->tags;
    if (tile) {
        outer = tags_inherit(outer, source.class[0] ? tile->tags_without_defaults : tile->tags);
        defaults = marks_without(defaults, tile->marks);
    }
    outer.solid = layer->tags.solid == TAG_NO ? TAG_NO : outer.solid;
    source.marks = marks_inherit(defaults, marks);
    source.is_item = outer.is_item;
    struct tiled_tags own;
    if (!tags_from(tag_reader, &source, &own)) {
        return false;
    }
    if (own.is_item) {
        outer.cost = layer->tags.cost;
    }
    // A text object is only a note on the map, so it inherits no tags.
    object->tags = json_object_get(object->node, "text") ? own : tags_inherit(outer, own);
    return true;
}

static bool resolve(struct tiled_assets *assets, const struct tiled_layer *layer, json_t *instance,
                    struct tiled_object *object)
{
    struct error *error = assets->tag_reader->level->error;
    const char *source = node_text(instance, "template");
    const struct tiled_template *template = source[0] ? assets_template(assets, source) : NULL;
    if (source[0] && !template) {
        return false;
    }
    object->node = template ? merge_template(instance, template->object) : json_incref(instance);
    const json_t *gid = json_object_get(object->node, "gid");
    struct tiled_marks marks;
    if ((gid && !(gid_from_value(gid, &object->gid, error) || error_prefix(error, "gid"))) ||
        !marks_read(&assets->tag_reader->project, instance, &marks)) {
        return false;
    }
    if ((object->gid & GID_TILE_MASK) != 0) {
        bool is_inherited = template && !json_object_get(instance, "gid");
        const tileset_refs *refs = is_inherited ? &template->refs : &assets->refs;
        object->tile = tile_find(refs, object->gid, &object->tileset);
        object->tile_shapes = &object->tile->shapes;
    }
    marks = template ? marks_inherit(template->marks, marks) : marks;
    if (!read_tags(assets->tag_reader, layer, marks, object)) {
        return false;
    }
    if (object->tile && object->tags.solid == TAG_UNSET &&
        object->tile->selected_shapes.count > 0) {
        object->tags.solid = TAG_YES;
        object->tile_shapes = &object->tile->selected_shapes;
    }
    return true;
}

// A tile object fits its tile to its own size, and is placed by its tileset's anchor.
static bool read_tile_shapes(const struct tiled_object *object, tiled_shape_array *shapes,
                             struct error *error)
{
    struct tiled_point natural = tile_turn_size(object->gid, object->tile->size);
    struct tiled_point size = {0};
    if (!node_number(object->node, "width", &size.x, error) ||
        !node_number(object->node, "height", &size.y, error)) {
        return false;
    }
    size = (struct tiled_point){size.x != 0 ? size.x : natural.x, size.y != 0 ? size.y : natural.y};
    struct tile_fit fit = tile_fit_box(object->tileset, object->tile, object->gid, size);
    if (object->tile_shapes->count > 0) {
        tiled_shapes_copy(shapes, object->tile_shapes, fit.transform);
    } else {
        tiled_shapes_add_box(shapes, fit.size);
    }
    const struct tileset *tileset = object->tileset;
    struct tiled_point shift = {fit.margin.x + tileset->offset.x * fit.scale.x,
                                fit.margin.y + tileset->offset.y * fit.scale.y};
    tiled_shapes_transform(shapes, transform_shift(shift.x - tileset->anchor.x * size.x,
                                                   shift.y - tileset->anchor.y * size.y));
    return true;
}

static bool read_shapes(const struct tiled_assets *assets, const struct tiled_layer *layer,
                        const struct tiled_object *object, tiled_shape_array *shapes)
{
    struct error *error = assets->tag_reader->level->error;
    const struct tiled_layout *layout = assets->layout;
    struct tiled_transform pose;
    if (!tiled_pose_read(object->node, layout->object_to_screen, &pose, error) ||
        !(object->tile ? read_tile_shapes(object, shapes, error)
                       : tiled_shape_read(object->node, assets->mm_per_pixel, shapes, error))) {
        return false;
    }
    // A tile is drawn as it is, and any other shape lies on the ground.
    pose = object->tile ? pose : transform_then(layout->object_to_screen, pose);
    pose = transform_then(pose, transform_shift(layer->offset.x, layer->offset.y));
    tiled_shapes_transform(shapes, transform_then(pose, layout->screen_to_plan));
    return true;
}

static struct object_filter filter_of(struct tiled_tags tags)
{
    bool has_lock = tags.lock.state == TAG_YES && tags.sensor != TAG_YES && tags.solid != TAG_NO;
    return (struct object_filter){
        .is_sensor = tags.sensor == TAG_YES,
        .has_lock = has_lock,
        .lock = has_lock ? tags.lock.number : 0,
        .has_layer = tags.layer.state == TAG_YES,
        .layer = tags.layer.number,
    };
}

static bool is_dynamic(struct tiled_tags tags)
{
    return tags.dynamic == TAG_YES || tags.sensor == TAG_YES || filter_of(tags).has_lock;
}

// What an object that gets an id has besides its shapes.
struct named_object {
    struct world_object object;
    // This is the map's prefix and the object's own name.
    char name[NAME_LIMIT_BYTES + 1];
    uint32_t number;
};

static bool read_named(const struct tiled_builder *builder, const struct tiled_object *object,
                       struct named_object *named)
{
    struct error *error = builder->level->error;
    const char *name = node_text(object->node, "name");
    double rotation = 0;
    int64_t number = 0;
    if (!node_number(object->node, "rotation", &rotation, error) ||
        !node_integer(object->node, "id", 0, UINT32_MAX, &number, error)) {
        return false;
    }
    // On any other map, a turn on the screen is not that turn on the ground.
    bool keeps_yaw = builder->layout->orientation == ORIENTATION_ORTHOGONAL;
    named->object = (struct world_object){.yaw_mdeg = keeps_yaw ? yaw_from_degrees(-rotation) : 0,
                                          .dynamic = true,
                                          .filter = filter_of(object->tags)};
    named->number = (uint32_t)number;
    return snprintf(named->name, sizeof named->name, "%s%s", builder->id_prefix,
                    name[0] ? name : "object") <= OWN_NAME_LIMIT_BYTES ||
           error_set(error, "a dynamic object's name may have at most %d bytes",
                     OWN_NAME_LIMIT_BYTES);
}

static bool add_dynamic(struct tiled_builder *builder, const struct tiled_object *object,
                        const tiled_shape_array *shapes, const struct hash_map *name_counts)
{
    const char *name = node_text(object->node, "name");
    const struct hash_map_entry *count = hash_map_find(name_counts, text_key(name));
    struct named_object named;
    if (!read_named(builder, object, &named)) {
        return false;
    }
    if (name[0] == '\0' || !count || count->index != 1) {
        size_t length = strlen(named.name);
        snprintf(named.name + length, sizeof named.name - length, "-%u", named.number);
    }
    return solids_add_dynamic(builder, shapes, named.object, named.name);
}

// Returns true for a tile object, and for one that has a name or a class and fits in one cell.
static bool looks_like_item(const struct tiled_builder *builder, const struct tiled_object *object,
                            const tiled_shape_array *shapes)
{
    struct tiled_point min;
    struct tiled_point max;
    tiled_shapes_extent(shapes, &min, &max);
    bool is_small = lround(max.x - min.x) <= lround(builder->layout->cell.x) &&
                    lround(max.y - min.y) <= lround(builder->layout->cell.y);
    return object->tile ||
           (is_small && (node_text(object->node, "name")[0] || node_class(object->node)[0]));
}

// `*warned` keeps each kind of warning to one a map.
static void warn_once(const struct tiled_builder *builder, const struct tiled_object *object,
                      bool *warned, struct error *warning)
{
    if (!*warned) {
        *warned = true;
        node_blame(object->node, "object", warning);
        level_warn(builder->level, "%s", warning->text);
    }
}

static bool add_cost(struct tiled_builder *builder, const struct tiled_layer *layer,
                     const struct tiled_object *object, const tiled_shape_array *shapes)
{
    int32_t cost = object->tags.cost;
    bool is_doubtful = cost != layer->tags.cost && !object->tags.is_terrain &&
                       looks_like_item(builder, object, shapes);
    struct error warning;
    if (cost == COST_TOO_LARGE) {
        error_set(&warning,
                  "its cost is over %d, so it is taken as a price; a cost of 0 blocks, and the "
                  "class \"item\" marks a price",
                  COST_LIMIT / COST_PLAIN);
        warn_once(builder, object, &builder->has_large_cost, &warning);
        cost = layer->tags.cost;
    } else if (is_doubtful && object->tags.cost_is_default) {
        cost = layer->tags.cost;
    } else if (is_doubtful) {
        error_set(&warning, "its cost is taken as terrain, but may be a price; put \"item\" or "
                            "\"terrain\" into its class or its layer's name");
        warn_once(builder, object, &builder->has_doubtful_cost, &warning);
    }
    return cost == COST_UNSET || builder_add_cost(builder, shapes, cost);
}

static bool add_shapes(struct tiled_builder *builder, const struct tiled_layer *layer,
                       const struct tiled_object *object, const tiled_shape_array *shapes,
                       const struct hash_map *name_counts)
{
    // A point blocks nothing, so a spawn may share a layer with the walls or the crates.
    bool is_point = shapes->items[0].kind == TILED_POINT;
    bool is_sensor = object->tags.sensor == TAG_YES;
    if (is_point ? object->tags.dynamic == TAG_YES && !object->tags.spawn
                 : is_dynamic(object->tags)) {
        bool added = builder->skips_dynamic || add_dynamic(builder, object, shapes, name_counts);
        if (!added || !is_sensor) {
            return added;
        }
    } else if (object->tags.solid == TAG_YES && !is_point) {
        return builder_add_solid(builder, shapes);
    }
    return (!object->tags.spawn || builder_add_spawn(builder, shapes)) &&
           (object->tags.cost == COST_UNSET || is_point ||
            add_cost(builder, layer, object, shapes));
}

static bool is_named_area(const struct tiled_object *object)
{
    return node_text(object->node, "name")[0] != '\0' && !object->tile &&
           !json_object_get(object->node, "text") && object->tags.solid != TAG_YES &&
           object->tags.sensor == TAG_UNSET && !is_dynamic(object->tags);
}

// An area that cannot be a sensor may be a mere note on the map, so it is no error.
static void add_named_area(struct tiled_builder *builder, const struct tiled_assets *assets,
                           const struct tiled_layer *layer, const struct tiled_object *object)
{
    tiled_shape_array shapes = {0};
    struct named_object named = {0};
    bool added = read_shapes(assets, layer, object, &shapes);
    if (added && shapes.items[0].kind == TILED_AREA) {
        added = read_named(builder, object, &named);
        named.object.filter.is_sensor = true;
        added = added && solids_add_named_area(
                             builder, &shapes.items[0],
                             (struct named_area){named.object, NULL, named.number}, named.name);
    }
    tiled_shapes_finish(&shapes);
    if (!added) {
        error_prefix(builder->level->error, "it is no sensor");
        warn_once(builder, object, &builder->has_faulty_area, builder->level->error);
    }
}

static void warn_of_idle_marks(struct tiled_builder *builder, const struct tiled_object *object)
{
    struct tiled_tags tags = object->tags;
    struct error warning;
    if (tags.lock.state == TAG_NO && (tags.solid == TAG_YES || is_dynamic(tags))) {
        error_set(&warning, "its \"lock\" is no number from 0 to %d, so no key opens it",
                  KEY_COUNT - 1);
    } else if (tags.layer.state == TAG_YES && tags.solid == TAG_YES && !is_dynamic(tags)) {
        error_set(&warning, "it is not dynamic, so it is solid in every \"layer\"");
    } else {
        return;
    }
    warn_once(builder, object, &builder->has_idle_mark, &warning);
}

static bool add_object(struct tiled_builder *builder, const struct tiled_assets *assets,
                       const struct tiled_layer *layer, const struct tiled_object *object,
                       const struct hash_map *name_counts)
{
    struct tiled_tags tags = object->tags;
    warn_of_idle_marks(builder, object);
    if (is_named_area(object)) {
        add_named_area(builder, assets, layer, object);
    }
    if (tags.solid != TAG_YES && !is_dynamic(tags) && !tags.spawn && tags.cost == COST_UNSET) {
        return true;
    }
    tiled_shape_array shapes = {0};
    bool added = read_shapes(assets, layer, object, &shapes) &&
                 add_shapes(builder, layer, object, &shapes, name_counts);
    tiled_shapes_finish(&shapes);
    return added;
}

bool object_layer_build(struct tiled_builder *builder, struct tiled_assets *assets,
                        const struct tiled_layer *layer, struct hash_map *name_counts)
{
    struct error *error = assets->tag_reader->level->error;
    const json_t *instances = json_object_get(layer->node, "objects");
    bool read = node_check_list(layer->node, "objects", error);
    for (size_t i = 0; read && i < json_array_size(instances); i++) {
        json_t *instance = json_array_get(instances, i);
        struct tiled_object object = {0};
        read = resolve(assets, layer, instance, &object);
        if (read && builder) {
            read = add_object(builder, assets, layer, &object, name_counts);
        } else if (read && is_dynamic(object.tags)) {
            hash_map_insert(name_counts, text_key(node_text(object.node, "name")))->index++;
        }
        read = read || node_blame(instance, "object", error);
        json_decref(object.node);
    }
    return read;
}
