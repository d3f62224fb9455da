#include "load/tiled/gids.h"
#include "load/tiled/layers.h"
#include "load/tiled/solids.h"

#include <string.h>

enum {
    // This leaves room in an id for the numbers that make it unique.
    OWN_NAME_LIMIT_BYTES = NAME_LIMIT_BYTES - 40,
};

// An object, merged with its template and with the tags of its tile.
struct tiled_object {
    json_t *node;
    struct tiled_tags tags;
    // The tile and its tileset are NULL unless this is a tile object.
    const struct tile *tile;
    const struct tileset *tileset;
    uint32_t gid;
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

// The instance's properties come first, so they are the ones that are found.
static json_t *merge_template(json_t *instance, json_t *template)
{
    json_t *merged = json_copy(instance);
    json_object_update_missing(merged, template);
    drop_template_shape(merged, instance);
    json_t *own = json_object_get(instance, "properties");
    json_t *inherited = json_object_get(template, "properties");
    if (own) {
        json_t *all = json_copy(own);
        if (json_is_array(all)) {
            json_array_extend(all, inherited);
        } else {
            json_object_update_missing(all, inherited);
        }
        json_object_set_new(merged, "properties", all);
    }
    return merged;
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
    struct tiled_tags own;
    if ((gid && !(gid_from_value(gid, &object->gid, error) || error_prefix(error, "gid"))) ||
        !tags_read(assets->tag_reader, object->node, TAGGED_OBJECT, &own)) {
        return false;
    }
    object->tags = layer->tags;
    if ((object->gid & GID_TILE_MASK) != 0) {
        bool is_inherited = template && !json_object_get(instance, "gid");
        const tileset_refs *refs = is_inherited ? &template->refs : &assets->refs;
        object->tile = tile_find(refs, object->gid, &object->tileset);
        object->tags = tags_inherit(object->tags, object->tile->tags);
    }
    if (layer->tags.solid == TAG_NO) {
        object->tags.solid = TAG_NO;
    }
    object->tags = tags_inherit(object->tags, own);
    // A text object is only a note on the map, so it inherits no tags.
    if (json_object_get(object->node, "text")) {
        object->tags = own;
    }
    return true;
}

// A tile object stretches its tile to its own size, and is placed by its tileset's anchor.
static bool read_tile_shapes(const struct tiled_object *object, tiled_shape_array *shapes,
                             struct error *error)
{
    const struct tile *tile = object->tile;
    struct tiled_point natural = tile->size;
    struct tiled_transform placed = tile_flip(object->gid, &natural);
    struct tiled_point size = {0};
    if (!node_number(object->node, "width", &size.x, error) ||
        !node_number(object->node, "height", &size.y, error)) {
        return false;
    }
    size = (struct tiled_point){size.x != 0 ? size.x : natural.x, size.y != 0 ? size.y : natural.y};
    struct tiled_point scale = {natural.x >= 1 ? size.x / natural.x : 1,
                                natural.y >= 1 ? size.y / natural.y : 1};
    if (tile->shapes.count > 0) {
        tiled_shapes_copy(shapes, &tile->shapes,
                          transform_then(placed, transform_scale(scale.x, scale.y)));
    } else {
        tiled_shapes_add_box(shapes, size);
    }
    const struct tileset *tileset = object->tileset;
    tiled_shapes_transform(
        shapes, transform_shift(tileset->offset.x * scale.x - tileset->anchor.x * size.x,
                                tileset->offset.y * scale.y - tileset->anchor.y * size.y));
    return true;
}

static bool read_shapes(const struct tiled_assets *assets, const struct tiled_layer *layer,
                        const struct tiled_object *object, tiled_shape_array *shapes)
{
    struct error *error = assets->tag_reader->level->error;
    struct tiled_transform pose;
    if (!tiled_pose_read(object->node, &pose, error) ||
        !(object->tile ? read_tile_shapes(object, shapes, error)
                       : tiled_shape_read(object->node, assets->mm_per_pixel, shapes, error))) {
        return false;
    }
    tiled_shapes_transform(shapes,
                           transform_then(pose, transform_shift(layer->offset.x, layer->offset.y)));
    return true;
}

static bool add_dynamic(struct tiled_builder *builder, const struct tiled_object *object,
                        const tiled_shape_array *shapes, const struct hash_map *name_counts)
{
    struct error *error = builder->level->error;
    const char *name = node_text(object->node, "name");
    double rotation = 0;
    int64_t number = 0;
    if (!node_number(object->node, "rotation", &rotation, error) ||
        !node_integer(object->node, "id", 0, UINT32_MAX, &number, error)) {
        return false;
    }
    if (strlen(name) > OWN_NAME_LIMIT_BYTES) {
        return error_set(error, "a dynamic object's name may have at most %d bytes",
                         OWN_NAME_LIMIT_BYTES);
    }
    char id[NAME_LIMIT_BYTES + 1];
    snprintf(id, sizeof id, "%s-%lld", name[0] ? name : "object", (long long)number);
    const struct hash_map_entry *count = hash_map_find(name_counts, text_key(name));
    bool is_unique = name[0] && count && count->index == 1;
    return solids_add_dynamic(builder, shapes, rotation, is_unique ? name : id);
}

static bool add_shapes(struct tiled_builder *builder, const struct tiled_object *object,
                       const tiled_shape_array *shapes, const struct hash_map *name_counts)
{
    // A point blocks nothing, so a spawn may share a layer with the walls or the crates.
    bool is_point = shapes->items[0].kind == TILED_POINT;
    if (object->tags.dynamic == TAG_YES && !(is_point && object->tags.spawn)) {
        return builder->skips_dynamic || add_dynamic(builder, object, shapes, name_counts);
    }
    if (object->tags.solid == TAG_YES && !is_point) {
        return builder_add_solid(builder, shapes);
    }
    return (!object->tags.spawn || builder_add_spawn(builder, shapes)) &&
           (object->tags.cost == COST_UNSET ||
            builder_add_cost(builder, shapes, object->tags.cost));
}

static bool add_object(struct tiled_builder *builder, const struct tiled_assets *assets,
                       const struct tiled_layer *layer, const struct tiled_object *object,
                       const struct hash_map *name_counts)
{
    struct tiled_tags tags = object->tags;
    if (tags.solid != TAG_YES && tags.dynamic != TAG_YES && !tags.spawn &&
        tags.cost == COST_UNSET) {
        return true;
    }
    tiled_shape_array shapes = {0};
    bool added = read_shapes(assets, layer, object, &shapes) &&
                 add_shapes(builder, object, &shapes, name_counts);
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
        } else if (read && object.tags.dynamic == TAG_YES) {
            hash_map_insert(name_counts, text_key(node_text(object.node, "name")))->index++;
        }
        read = read || node_blame(instance, "object", error);
        json_decref(object.node);
    }
    return read;
}
