#include "load/tiled/gids.h"
#include "load/tiled/layers.h"
#include "load/tiled/solids.h"

#include <string.h>

enum {
    // Leaves room in an id for the numbers that make it unique.
    OWN_NAME_LIMIT_BYTES = NAME_LIMIT_BYTES - 40,
};

// An object with what its template and its tile give it.
struct object {
    json_t *node;
    struct marks marks;
    // NULL unless it shows a tile.
    const struct tile *tile;
    const struct tileset *tileset;
    uint32_t gid;
};

static void drop_template_shape(json_t *merged, const json_t *instance)
{
    static const char *const shapes[] = {"polygon", "polyline", "ellipse", "capsule", "point"};
    bool has_own = false;
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        has_own = has_own || json_object_get(instance, shapes[i]);
    }
    for (size_t i = 0; has_own && i < COUNT_OF(shapes); i++) {
        if (!json_object_get(instance, shapes[i])) {
            json_object_del(merged, shapes[i]);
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

static bool resolve(struct library *library, const struct layer *layer, json_t *instance,
                    struct object *object)
{
    struct error *error = library->marker->level->error;
    const char *source = node_text(instance, "template");
    const struct template *template = source[0] ? library_template(library, source) : NULL;
    if (source[0] && !template) {
        return false;
    }
    object->node = template ? merge_template(instance, template->object) : json_incref(instance);
    const json_t *gid = json_object_get(object->node, "gid");
    struct marks own;
    if ((gid && !(gid_from_value(gid, &object->gid, error) || error_prefix(error, "gid"))) ||
        !marks_read(library->marker, object->node, MARKED_OBJECT, &own)) {
        return false;
    }
    object->marks = layer->marks;
    if ((object->gid & GID_TILE_MASK) != 0) {
        bool is_inherited = template && !json_object_get(instance, "gid");
        const tileset_uses *uses = is_inherited ? &template->uses : &library->uses;
        object->tile = tile_find(uses, object->gid, &object->tileset);
        object->marks = marks_inherit(object->marks, object->tile->marks);
    }
    if (layer->marks.solid == VERDICT_NO) {
        object->marks.solid = VERDICT_NO;
    }
    object->marks = marks_inherit(object->marks, own);
    // Text is a note on the map, unless it says otherwise itself.
    if (json_object_get(object->node, "text")) {
        object->marks = own;
    }
    return true;
}

// A tile object stretches its tile to its own size, and hangs from its tileset's anchor.
static bool read_tile_figures(const struct object *object, figure_array *figures,
                              struct error *error)
{
    const struct tile *tile = object->tile;
    struct spot natural = tile->size;
    struct transform placed = tile_flip(object->gid, &natural);
    struct spot size = {0};
    if (!node_number(object->node, "width", &size.x, error) ||
        !node_number(object->node, "height", &size.y, error)) {
        return false;
    }
    size = (struct spot){size.x != 0 ? size.x : natural.x, size.y != 0 ? size.y : natural.y};
    struct spot scale = {natural.x >= 1 ? size.x / natural.x : 1,
                         natural.y >= 1 ? size.y / natural.y : 1};
    if (tile->figures.count > 0) {
        figures_copy(figures, &tile->figures,
                     transform_then(placed, transform_scale(scale.x, scale.y)));
    } else {
        figure_add_box(figures, size);
    }
    const struct tileset *tileset = object->tileset;
    figures_move(figures,
                 transform_shift(tileset->offset.x * scale.x - tileset->anchor.x * size.x,
                                 tileset->offset.y * scale.y - tileset->anchor.y * size.y));
    return true;
}

static bool read_figures(const struct library *library, const struct layer *layer,
                         const struct object *object, figure_array *figures)
{
    struct error *error = library->marker->level->error;
    struct transform pose;
    if (!figure_read_pose(object->node, &pose, error) ||
        !(object->tile ? read_tile_figures(object, figures, error)
                       : figure_read(object->node, library->mm_per_pixel, figures, error))) {
        return false;
    }
    figures_move(figures, transform_then(pose, transform_shift(layer->offset.x, layer->offset.y)));
    return true;
}

static bool add_dynamic(struct builder *builder, const struct object *object,
                        const figure_array *figures, const struct hash_map *name_counts)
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
    return solids_add_dynamic(builder, figures, rotation, is_unique ? name : id);
}

static bool add_figures(struct builder *builder, const struct object *object,
                        const figure_array *figures, const struct hash_map *name_counts)
{
    // A point blocks nothing, so a spawn may share a layer with the walls or the crates.
    bool is_point = figures->items[0].kind == FIGURE_POINT;
    if (object->marks.dynamic == VERDICT_YES && !(is_point && object->marks.spawn)) {
        return builder->skips_dynamic || add_dynamic(builder, object, figures, name_counts);
    }
    if (object->marks.solid == VERDICT_YES && !is_point) {
        return builder_add_solid(builder, figures);
    }
    return (!object->marks.spawn || builder_add_spawn(builder, figures)) &&
           (object->marks.cost == COST_UNSET ||
            builder_add_cost(builder, figures, object->marks.cost));
}

static bool add_object(struct builder *builder, const struct library *library,
                       const struct layer *layer, const struct object *object,
                       const struct hash_map *name_counts)
{
    struct marks marks = object->marks;
    if (marks.solid != VERDICT_YES && marks.dynamic != VERDICT_YES && !marks.spawn &&
        marks.cost == COST_UNSET) {
        return true;
    }
    figure_array figures = {0};
    bool added = read_figures(library, layer, object, &figures) &&
                 add_figures(builder, object, &figures, name_counts);
    figures_finish(&figures);
    return added;
}

bool object_layer_build(struct builder *builder, struct library *library, const struct layer *layer,
                        struct hash_map *name_counts)
{
    struct error *error = library->marker->level->error;
    const json_t *instances = json_object_get(layer->node, "objects");
    bool read = node_check_list(layer->node, "objects", error);
    for (size_t i = 0; read && i < json_array_size(instances); i++) {
        json_t *instance = json_array_get(instances, i);
        struct object object = {0};
        read = resolve(library, layer, instance, &object);
        if (read && builder) {
            read = add_object(builder, library, layer, &object, name_counts);
        } else if (read && object.marks.dynamic == VERDICT_YES) {
            hash_map_insert(name_counts, text_key(node_text(object.node, "name")))->index++;
        }
        read = read || node_blame(instance, "object", error);
        json_decref(object.node);
    }
    return read;
}
