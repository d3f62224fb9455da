#include "scene/scene.h"

#include "shared/cli/suggest.h"
#include "world/topmost.h"

enum {
    // A batch may name any number of radii. Past this many, the bakes are dropped and made anew.
    HELD_RADIUS_LIMIT = 32,
};

static void set_index(json_t *indices, const char *name, size_t index)
{
    json_object_set_new_nocheck(indices, name, json_integer((json_int_t)index));
}

static bool find_index(json_t *indices, const char *name, size_t *index)
{
    json_t *found = json_object_get(indices, name);
    *index = (size_t)json_integer_value(found);
    return found != NULL;
}

static size_t add_slot(struct scene *scene, const char *id)
{
    size_t slot = scene->objects.count;
    if (scene->free_slots.count > 0) {
        slot = scene->free_slots.items[--scene->free_slots.count];
    } else {
        ARRAY_PUSH(scene->objects, (struct scene_object){0});
    }
    scene->objects.items[slot].id = memory_copy_text(id);
    set_index(scene->dynamic_indices, id, slot);
    return slot;
}

static void clear_slot(struct scene_object *object)
{
    free(object->id);
    shape_release(object->obstacle.shape);
    ARRAY_FREE(object->patrol);
    *object = (struct scene_object){0};
}

static void place(struct scene *scene, size_t slot, struct obstacle obstacle)
{
    struct scene_object *object = &scene->objects.items[slot];
    shape_retain(obstacle.shape);
    shape_release(object->obstacle.shape);
    object->obstacle = obstacle;
    nav_put(scene->nav, (uint32_t)slot, &obstacle);
}

static void set_patrol(struct scene_object *object, const point3_array *patrol)
{
    object->patrol.count = 0;
    ARRAY_APPEND(object->patrol, patrol->items, patrol->count);
}

static void index_world(struct scene *scene)
{
    const struct world *world = scene->world;
    for (size_t i = 0; i < world->models.count; i++) {
        if (world->models.items[i].name) {
            set_index(scene->model_indices, world->models.items[i].name, i);
        }
    }
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        if (object->dynamic) {
            size_t slot = add_slot(scene, object->id);
            place(scene, slot, world_obstacle(world, object));
            set_patrol(&scene->objects.items[slot], &object->patrol);
        } else {
            set_index(scene->static_indices, object->id, i);
        }
    }
}

struct scene *scene_create(struct world *world, const struct scene_options *options)
{
    struct scene *scene = memory_alloc(1, sizeof *scene);
    scene->world = world;
    scene->choice = options->choice;
    bake_init_quiet(&scene->bake, options->cache_directory);
    scene->bake.options.planner = options->choice.planner;
    scene->bake.options.four_moves = options->four_moves;
    scene->bake.options.threads = options->threads;
    int64_t started_ns = clock_now_ns();
    scene->nav = nav_create(world, &scene->bake.options);
    scene->bake_ns = clock_now_ns() - started_ns;
    scene->dynamic_indices = json_object();
    scene->static_indices = json_object();
    scene->model_indices = json_object();
    index_world(scene);
    return scene;
}

void scene_destroy(struct scene *scene)
{
    if (!scene) {
        return;
    }
    nav_destroy(scene->nav);
    for (size_t i = 0; i < scene->objects.count; i++) {
        clear_slot(&scene->objects.items[i]);
    }
    ARRAY_FREE(scene->radii_mm);
    ARRAY_FREE(scene->objects);
    ARRAY_FREE(scene->free_slots);
    ARRAY_FREE(scene->link_changes);
    json_decref(scene->dynamic_indices);
    json_decref(scene->static_indices);
    json_decref(scene->model_indices);
    bake_finish(&scene->bake);
    world_destroy(scene->world);
    free(scene);
}

bool scene_prepare(struct scene *scene, int32_t radius_mm, struct error *error)
{
    for (size_t i = 0; i < scene->radii_mm.count; i++) {
        if (scene->radii_mm.items[i] == radius_mm) {
            return true;
        }
    }
    if (scene->radii_mm.count == HELD_RADIUS_LIMIT) {
        nav_forget_radii(scene->nav);
        scene->radii_mm.count = 0;
    }
    int64_t started_ns = clock_now_ns();
    scene->bake.quiet_since_ns = started_ns;
    if (!nav_prepare(scene->nav, radius_mm, error)) {
        return false;
    }
    scene->bake_ns += clock_now_ns() - started_ns;
    ARRAY_PUSH(scene->radii_mm, radius_mm);
    return true;
}

static bool check_not_static(const struct scene *scene, const char *id, struct error *error)
{
    return !json_object_get(scene->static_indices, id) ||
           error_set(error, "\"%s\" is static; only an object that is \"dynamic\" can change", id);
}

static bool choose_shape(const struct scene *scene, const struct edit_line *edit,
                         struct shape **shape, struct error *error)
{
    if (edit->shape) {
        *shape = edit->shape;
    }
    if (!edit->model) {
        return *shape ||
               error_set(error, "\"%s\" is new, so it needs a \"model\" or a shape", edit->id);
    }
    size_t index = 0;
    if (!find_index(scene->model_indices, edit->model, &index)) {
        return suggest_unknown_key(error, "model", edit->model, scene->model_indices);
    }
    const struct world_model *model = &scene->world->models.items[index];
    *shape = model->shape;
    return model->nodes.count == 0 ||
           error_set(error, "model \"%s\" has a graph, so it is for static objects", edit->model);
}

static bool choose_place(const struct scene *scene, const struct edit_line *edit, bool is_new,
                         struct point3 *at, struct error *error)
{
    if (!edit->has_at && edit->patrol.count == 0) {
        return !is_new || error_set(error, "\"%s\" is new, so it needs an \"at\"", edit->id);
    }
    *at = edit->has_at ? edit->at : edit->patrol.items[0];
    return at->y != POINT_TOPMOST || world_topmost(scene->world, plan_of(*at), &at->y) ||
           error_set(error, "there is no ground at this [x, z] to give it a height; write "
                            "[x, y, z]");
}

static bool put(struct scene *scene, const struct edit_line *edit, struct error *error)
{
    size_t slot = 0;
    bool is_new = !find_index(scene->dynamic_indices, edit->id, &slot);
    struct obstacle obstacle = is_new ? (struct obstacle){0} : scene->objects.items[slot].obstacle;
    if ((is_new && !check_not_static(scene, edit->id, error)) ||
        !choose_shape(scene, edit, &obstacle.shape, error) ||
        !choose_place(scene, edit, is_new, &obstacle.at, error)) {
        return false;
    }
    if (edit->has_yaw) {
        obstacle.yaw_mdeg = edit->yaw_mdeg;
    }
    if (is_new) {
        slot = add_slot(scene, edit->id);
    }
    place(scene, slot, obstacle);
    if (edit->has_patrol) {
        set_patrol(&scene->objects.items[slot], &edit->patrol);
    }
    return true;
}

static bool take_away(struct scene *scene, const char *id, struct error *error)
{
    size_t slot = 0;
    if (!find_index(scene->dynamic_indices, id, &slot)) {
        return check_not_static(scene, id, error) &&
               suggest_unknown_key(error, "object", id, scene->dynamic_indices);
    }
    nav_remove(scene->nav, (uint32_t)slot);
    json_object_del(scene->dynamic_indices, id);
    clear_slot(&scene->objects.items[slot]);
    ARRAY_PUSH(scene->free_slots, (uint32_t)slot);
    return true;
}

static const struct world_model *model_of(const struct scene *scene, size_t object)
{
    return &scene->world->models.items[scene->world->objects.items[object].model];
}

static bool set_edge(struct scene *scene, const struct edit_line *edit, struct error *error)
{
    size_t object = 0;
    bool is_static = find_index(scene->static_indices, edit->id, &object);
    if (!is_static && !json_object_get(scene->dynamic_indices, edit->id)) {
        return suggest_unknown_key(error, "object", edit->id, scene->static_indices);
    }
    size_t count = is_static ? model_of(scene, object)->edges.count : 0;
    if (count == 0) {
        return error_set(error, "\"%s\" has no graph", edit->id);
    }
    if ((size_t)edit->edge_index >= count) {
        return error_set(error, "\"%s\" has edges 0 to %zu, and no edge %d", edit->id, count - 1,
                         edit->edge_index);
    }
    uint32_t link = nav_link(scene->nav, object, (size_t)edit->edge_index);
    while (scene->link_changes.count <= link) {
        ARRAY_PUSH(scene->link_changes, LINK_UNCHANGED);
    }
    scene->link_changes.items[link] = edit->passable ? LINK_OPENED : LINK_CLOSED;
    nav_set_passable(scene->nav, link, edit->passable);
    return true;
}

bool scene_edit(struct scene *scene, const struct edit_line *edit, struct error *error)
{
    if (edit->kind == EDIT_LINE_PUT) {
        return put(scene, edit, error) || error_prefix(error, "put");
    }
    if (edit->kind == EDIT_LINE_REMOVE) {
        return take_away(scene, edit->id, error) || error_prefix(error, "remove");
    }
    if (edit->kind == EDIT_LINE_CELLS) {
        return nav_paint(scene->nav, edit->area, edit->cost, error) || error_prefix(error, "cells");
    }
    return set_edge(scene, edit, error) || error_prefix(error, "edge");
}

bool scene_edge_passable(const struct scene *scene, size_t object, size_t edge)
{
    uint32_t link = nav_link(scene->nav, object, edge);
    if (link < scene->link_changes.count && scene->link_changes.items[link] != LINK_UNCHANGED) {
        return scene->link_changes.items[link] == LINK_OPENED;
    }
    return model_of(scene, object)->edges.items[edge].passable;
}

int64_t scene_length_mm(const struct point3 *points, size_t count)
{
    double length = 0;
    for (size_t i = 1; i < count; i++) {
        length += sqrt((double)distance3_squared(points[i - 1], points[i]));
    }
    return llround(length);
}
