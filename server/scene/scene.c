#include "scene/scene.h"

#include "shared/cli/suggest.h"
#include "world/edits.h"

enum {
    // A batch may name any number of radii. Past this many, the bakes are dropped and made anew.
    HELD_RADIUS_LIMIT = 32,
};

struct scene *scene_create(struct world *world, const struct scene_options *options)
{
    struct scene *scene = memory_alloc(1, sizeof *scene);
    scene->world = world;
    scene->choice = options->choice;
    bake_init_quiet(&scene->bake, options->cache_directory);
    scene->bake.options.planner = options->choice.planner;
    scene->bake.options.four_moves = options->four_moves;
    scene->bake.options.baking.threads = options->threads;
    int64_t started_ns = clock_now_ns();
    scene->nav = nav_create(world, &scene->bake.options);
    scene->bake_ns = clock_now_ns() - started_ns;
    scene->bake_ns += world->mesh_ground ? world->mesh_ground->import_ns : 0;
    objects_init(&scene->objects, world);
    for (uint32_t id = 1; id < scene->objects.by_id.count; id++) {
        const struct object *object = objects_get_dynamic(&scene->objects, id);
        if (object) {
            nav_put(scene->nav, id, &object->obstacle);
        }
    }
    return scene;
}

void scene_destroy(struct scene *scene)
{
    if (!scene) {
        return;
    }
    nav_destroy(scene->nav);
    objects_finish(&scene->objects);
    ARRAY_FREE(scene->radii_mm);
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

// Passes an edit's error on. For an unknown name it suggests the one that may have been meant.
static bool explain(const struct scene *scene, const struct edit_line *edit,
                    const struct edit_error *fault, struct error *error)
{
    ARRAY(const char *) known = {0};
    for (size_t i = 0; fault->fault == EDIT_UNKNOWN_MODEL && i < scene->world->models.count; i++) {
        if (scene->world->models.items[i].name) {
            ARRAY_PUSH(known, scene->world->models.items[i].name);
        }
    }
    for (uint32_t id = 1; fault->fault == EDIT_UNKNOWN_OBJECT && id < scene->objects.by_id.count;
         id++) {
        const struct object *object = objects_get(&scene->objects, id);
        if (object && object->dynamic == (edit->kind == EDIT_LINE_REMOVE)) {
            ARRAY_PUSH(known, object->name);
        }
    }
    ARRAY_PUSH(known, NULL);
    if (fault->fault == EDIT_UNKNOWN_MODEL) {
        suggest_unknown(error, "model", edit->model, known.items);
    } else if (fault->fault == EDIT_UNKNOWN_OBJECT) {
        suggest_unknown(error, "object", edit->id, known.items);
    } else {
        *error = fault->cause;
    }
    ARRAY_FREE(known);
    return false;
}

static bool put(struct scene *scene, const struct edit_line *line, struct error *error)
{
    struct put_edit edit = {
        .name = line->id,
        .model = line->model,
        .shape = line->shape,
        .has_at = line->has_at,
        .at = line->at,
        .has_yaw = line->has_yaw,
        .yaw_mdeg = line->yaw_mdeg,
        .has_patrol = line->has_patrol,
        .patrol = {0, line->patrol_speed_mm_s, line->patrol.items, line->patrol.count},
        .sets_sensor = line->has_sensor,
        .sets_lock = line->has_lock,
        .sets_layer = line->has_layer,
        .filter = {line->sensor, line->lock != EDIT_LINE_NONE, line->layer != EDIT_LINE_NONE,
                   (uint32_t)line->lock, (uint32_t)line->layer},
    };
    // Time does not pass here, so an object stands at its new patrol's start, or stays where it is.
    const struct object *old = objects_find(&scene->objects, line->id);
    if (!edit.has_at && (old || line->patrol.count > 0)) {
        edit.has_at = true;
        edit.at = line->patrol.count > 0 ? line->patrol.items[0] : old->obstacle.at;
    }
    struct object_state state;
    struct edit_error fault;
    point3_array patrol_points = {0};
    bool is_valid =
        edit_check_put(scene->world, &scene->objects, &edit, &state, &patrol_points, &fault);
    if (is_valid) {
        nav_put(scene->nav, objects_put(&scene->objects, 0, &state), &state.obstacle);
    }
    ARRAY_FREE(patrol_points);
    return is_valid || explain(scene, line, &fault, error);
}

static bool remove_object(struct scene *scene, const struct edit_line *edit, struct error *error)
{
    struct edit_error fault;
    uint32_t id = edit_check_remove(&scene->objects, edit->id, &fault);
    if (id == 0) {
        return explain(scene, edit, &fault, error);
    }
    nav_remove(scene->nav, id);
    objects_remove(&scene->objects, id);
    return true;
}

static bool set_edge(struct scene *scene, const struct edit_line *edit, struct error *error)
{
    struct edit_error fault;
    uint32_t edge = (uint32_t)edit->edge_index;
    uint32_t id = edit_check_edge(&scene->objects, edit->id, edge, &fault);
    if (id == 0) {
        return explain(scene, edit, &fault, error);
    }
    objects_get(&scene->objects, id)->edges.items[edge] = edit->passable;
    nav_set_passable(scene->nav, nav_link(scene->nav, id - 1, edge), edit->passable);
    return true;
}

bool scene_edit(struct scene *scene, const struct edit_line *edit, struct error *error)
{
    if (edit->kind == EDIT_LINE_PUT) {
        return put(scene, edit, error) || error_prefix(error, "put");
    }
    if (edit->kind == EDIT_LINE_REMOVE) {
        return remove_object(scene, edit, error) || error_prefix(error, "remove");
    }
    if (edit->kind == EDIT_LINE_CELLS) {
        return nav_paint(scene->nav, edit->area, edit->cost, error) || error_prefix(error, "cells");
    }
    return set_edge(scene, edit, error) || error_prefix(error, "edge");
}

int64_t scene_length_mm(const struct point3 *points, size_t count)
{
    double length = 0;
    for (size_t i = 1; i < count; i++) {
        length += sqrt((double)distance3_squared(points[i - 1], points[i]));
    }
    return llround(length);
}
