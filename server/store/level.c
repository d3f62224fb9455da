#include "store/level.h"

#include "store/voxel_mesh.h"
#include "world/costs.h"

#include <string.h>

// Fields that were added to a record are written only where they are used. So a level that uses
// none keeps its bytes, and with them its fingerprint.
static bool codes_addition(const struct codec *codec, bool is_used)
{
    return codec_reads(codec) || is_used;
}

static void code_grid(struct codec *codec, struct world_grid *grid)
{
    codec_i32(codec, &grid->columns, 1, INT32_MAX);
    codec_i32(codec, &grid->rows, 1, INT32_MAX);
    codec_i32(codec, &grid->cell_mm, 1, COORDINATE_LIMIT_MM);
    codec_point2(codec, &grid->origin);
    size_t count = (size_t)grid->columns * (size_t)grid->rows;
    struct bytes cells = codec_bytes(codec, (struct bytes){grid->cells, count});
    int64_t side_mm = max_i64(grid->columns, grid->rows) * grid->cell_mm;
    if (codec_require(codec, cells.size == count && side_mm <= CODEC_COORDINATE_LIMIT_MM) &&
        codec_reads(codec)) {
        grid->cells = memory_copy(cells.data, count, 1);
    }
    CODEC_ARRAY(codec, grid->costs);
    for (size_t i = 0; i < grid->costs.count; i++) {
        codec_i32(codec, &grid->costs.items[i], 0, COST_LIMIT);
    }
    codec_require(codec, grid->costs.count <= COST_KIND_LIMIT);
    for (size_t i = 0; i < cells.size && grid->costs.count > 0; i++) {
        codec_require(codec, cells.data[i] <= grid->costs.count);
    }
}

static void code_difference(struct codec *codec, int32_t *value, int32_t last)
{
    int64_t limit = CODEC_COORDINATE_LIMIT_MM;
    *value =
        (int32_t)(last + codec_number(codec, (int64_t)*value - last, -limit - last, limit - last));
}

// Each corner is stored as its difference from the one before, which is small and compresses well.
static void code_mesh(struct codec *codec, struct world_mesh *mesh)
{
    codec_i32(codec, &mesh->slope_mdeg, 1, FULL_TURN_MDEG / 4 - 1);
    codec_i32(codec, &mesh->climb_mm, 0, MESH_EXTENT_LIMIT_MM);
    codec_bool(codec, &mesh->is_navmesh);
    codec_i32(codec, &mesh->inset_mm, 0, RADIUS_LIMIT_MM);
    CODEC_ARRAY(codec, mesh->corners);
    struct point3 last = {0};
    for (size_t i = 0; i < mesh->corners.count; i++) {
        struct point3 *corner = &mesh->corners.items[i];
        code_difference(codec, &corner->x, last.x);
        code_difference(codec, &corner->y, last.y);
        code_difference(codec, &corner->z, last.z);
        last = *corner;
    }
    CODEC_ARRAY(codec, mesh->double_sided);
    for (size_t i = 0; i < mesh->double_sided.count; i++) {
        codec_bool(codec, &mesh->double_sided.items[i]);
    }
    if (codes_addition(codec,
                       mesh->costs.count > 0 || mesh->drop_mm > 0 || mesh->tolerance_mm > 0)) {
        codec_i32(codec, &mesh->drop_mm, 0, MESH_EXTENT_LIMIT_MM);
        CODEC_ARRAY(codec, mesh->costs);
    }
    codec_require(codec, mesh->costs.count == 0 || mesh->costs.count == mesh->double_sided.count);
    for (size_t i = 0; i < mesh->costs.count; i++) {
        codec_i32(codec, &mesh->costs.items[i], 0, COST_LIMIT);
    }
    if (codes_addition(codec, mesh->tolerance_mm > 0)) {
        codec_i32(codec, &mesh->tolerance_mm, 0, INT32_MAX);
    }
}

static void code_mesh_ground(struct codec *codec, struct world_ground *ground, bool has_voxels)
{
    ground->mesh = ground->mesh ? ground->mesh : memory_alloc(1, sizeof *ground->mesh);
    struct world_mesh *mesh = ground->mesh;
    (has_voxels ? voxel_mesh_read : code_mesh)(codec, mesh);
    size_t count = mesh->double_sided.count;
    if (codec_require(codec, count > 0 && mesh->corners.count == 3 * count) && codec_reads(codec)) {
        mesh_measure(mesh);
    }
}

static void code_ground(struct codec *codec, struct world *world, size_t index)
{
    static const enum level_ground_kind stored_kinds[] = {
        [GROUND_POLYGON] = LEVEL_POLYGON, [GROUND_GRID] = LEVEL_GRID, [GROUND_MESH] = LEVEL_MESH};
    struct world_ground *ground = &world->ground.items[index];
    size_t opened = codec_open(codec);
    int64_t kind = codec_number(codec, stored_kinds[ground->kind], LEVEL_POLYGON, LEVEL_MESH);
    codec_coordinate(codec, &ground->y);
    if (kind == LEVEL_POLYGON) {
        CODEC_ARRAY(codec, ground->rings);
        codec_require(codec, ground->rings.count > 0);
        for (size_t i = 0; i < ground->rings.count; i++) {
            codec_points2(codec, &ground->rings.items[i]);
            codec_require(codec, ground->rings.items[i].count >= 3);
        }
    } else if (kind == LEVEL_GRID) {
        ground->kind = GROUND_GRID;
        code_grid(codec, &ground->grid);
    } else {
        ground->kind = GROUND_MESH;
        world->had_voxel_ground |= kind == LEVEL_VOXEL_MESH;
        code_mesh_ground(codec, ground, kind == LEVEL_VOXEL_MESH);
    }
    codec_close(codec, opened);
}

static void code_edge(struct codec *codec, struct world_edge *edge, size_t node_count)
{
    size_t opened = codec_open(codec);
    codec_index(codec, &edge->from, node_count);
    codec_index(codec, &edge->to, node_count);
    codec_bool(codec, &edge->passable);
    codec_bool(codec, &edge->one_way);
    edge->bypass = (enum bypass)codec_number(codec, edge->bypass, BYPASS_NONE, BYPASS_BOTH);
    codec_i32(codec, &edge->bypass_width_mm, 0, COORDINATE_LIMIT_MM);
    codec_i32(codec, &edge->max_radius_mm, 0, INT32_MAX);
    if (codes_addition(codec, edge->kind != LEG_WALK || edge->speed_mm_s != 0 || edge->has_lock ||
                                  edge->cost != 0)) {
        edge->kind = (enum leg_kind)codec_number(codec, edge->kind, LEG_WALK, LEG_CLIMB);
        codec_i32(codec, &edge->speed_mm_s, 0, MOTION_SPEED_LIMIT_MM_S);
        codec_bool(codec, &edge->has_lock);
        codec_index(codec, &edge->lock, KEY_COUNT);
        codec_i32(codec, &edge->cost, 0, COST_LIMIT);
    }
    codec_close(codec, opened);
}

static void code_model(struct codec *codec, struct world_model *model)
{
    size_t opened = codec_open(codec);
    codec_text(codec, &model->name);
    codec_shape(codec, &model->shape);
    codec_points3(codec, &model->nodes);
    CODEC_ARRAY(codec, model->edges);
    for (size_t i = 0; i < model->edges.count; i++) {
        code_edge(codec, &model->edges.items[i], model->nodes.count);
    }
    codec_close(codec, opened);
}

static void code_object(struct codec *codec, const struct world *world, struct world_object *object)
{
    size_t opened = codec_open(codec);
    codec_text(codec, &object->id);
    object->model =
        (size_t)codec_number(codec, (int64_t)object->model, 0, (int64_t)world->models.count - 1);
    codec_coordinate(codec, &object->at.x);
    codec_coordinate(codec, &object->at.y);
    codec_coordinate(codec, &object->at.z);
    codec_i32(codec, &object->yaw_mdeg, -FULL_TURN_MDEG, FULL_TURN_MDEG);
    codec_bool(codec, &object->dynamic);
    codec_points3(codec, &object->patrol);
    codec_i32(codec, &object->patrol_speed_mm_s, object->patrol.count > 1, MOTION_SPEED_LIMIT_MM_S);
    if (codes_addition(codec, !object_filter_equal(object->filter, (struct object_filter){0}))) {
        codec_object_filter(codec, &object->filter);
    }
    codec_close(codec, opened);
    if (codec_require(codec, object->id != NULL) && object->dynamic) {
        const struct world_model *model = &world->models.items[object->model];
        codec_require(codec, model->shape && model->edges.count == 0);
    }
}

static void code_area(struct codec *codec, struct world *world, size_t index)
{
    struct world_area *area = &world->areas.items[index];
    size_t opened = codec_open(codec);
    codec_points2(codec, &area->ring);
    codec_coordinate(codec, &area->low_y);
    codec_coordinate(codec, &area->high_y);
    codec_i32(codec, &area->cost, 1, COST_LIMIT);
    codec_require(codec, area->ring.count >= 3 && area->low_y <= area->high_y);
    codec_close(codec, opened);
}

static void code_world(struct codec *codec, struct world *world)
{
    CODEC_ARRAY(codec, world->radii_mm);
    codec_require(codec, world->radii_mm.count > 0);
    for (size_t i = 0; i < world->radii_mm.count; i++) {
        codec_i32(codec, &world->radii_mm.items[i], 0, RADIUS_LIMIT_MM);
    }
    codec_i32(codec, &world->default_radius_mm, 0, RADIUS_LIMIT_MM);
    codec_i32(codec, &world->height_mm, 0, COORDINATE_LIMIT_MM);
    CODEC_ARRAY(codec, world->ground);
    for (size_t i = 0; i < world->ground.count; i++) {
        code_ground(codec, world, i);
    }
    CODEC_ARRAY(codec, world->models);
    for (size_t i = 0; i < world->models.count; i++) {
        code_model(codec, &world->models.items[i]);
    }
    CODEC_ARRAY(codec, world->objects);
    for (size_t i = 0; i < world->objects.count; i++) {
        code_object(codec, world, &world->objects.items[i]);
    }
    CODEC_ARRAY(codec, world->spawns);
    for (size_t i = 0; i < world->spawns.count; i++) {
        codec_point3(codec, &world->spawns.items[i]);
    }
    bool has_areas = world->areas.count > 0;
    if (codes_addition(codec, world->is_passable || has_areas)) {
        codec_bool(codec, &world->is_passable);
    }
    if (codes_addition(codec, has_areas)) {
        CODEC_ARRAY(codec, world->areas);
    }
    for (size_t i = 0; i < world->areas.count; i++) {
        code_area(codec, world, i);
    }
}

bool level_encode(const struct world *world, byte_array *out)
{
    struct codec codec = codec_writer(out);
    // The cast is safe, because a codec that writes does not change the fields.
    code_world(&codec, (struct world *)world);
    return !codec.failed;
}

struct world *level_decode(struct bytes bytes)
{
    struct codec codec = codec_reader(bytes);
    struct world *world = memory_alloc(1, sizeof *world);
    code_world(&codec, world);
    if (codec.failed) {
        world_destroy(world);
        return NULL;
    }
    return world;
}

// Encodes the piece of ground, the area or the object at `index`, for comparison.
typedef void code_part(struct codec *codec, struct world *world, size_t index);

// Encodes the model in place of its index, so that reordering the models changes no object.
static void object_part(struct codec *codec, struct world *world, size_t index)
{
    struct world_object object = world->objects.items[index];
    code_model(codec, &world->models.items[object.model]);
    object.model = 0;
    object.dynamic = false;
    code_object(codec, world, &object);
    codec_bool(codec, &world->objects.items[index].dynamic);
}

static bool part_differs(code_part *code, const struct world *before, const struct world *after,
                         size_t index)
{
    byte_array old_bytes = {0};
    byte_array new_bytes = {0};
    struct codec old_writer = codec_writer(&old_bytes);
    struct codec new_writer = codec_writer(&new_bytes);
    code(&old_writer, (struct world *)before, index);
    code(&new_writer, (struct world *)after, index);
    bool differs = !bytes_equal(bytes_of(&old_bytes), bytes_of(&new_bytes));
    ARRAY_FREE(old_bytes);
    ARRAY_FREE(new_bytes);
    return differs;
}

// Each match_ function returns false if the levels differ, and describes how in `change`.

static bool match_ground(const struct world *before, const struct world *after,
                         struct error *change)
{
    if (before->ground.count != after->ground.count) {
        return error_set(change, "the number of pieces of ground was %zu and is %zu",
                         before->ground.count, after->ground.count);
    }
    for (size_t i = 0; i < after->ground.count; i++) {
        if (part_differs(code_ground, before, after, i)) {
            return error_set(change, "piece %zu of the ground differs", i + 1);
        }
    }
    return true;
}

static bool match_areas(const struct world *before, const struct world *after, struct error *change)
{
    if (before->areas.count != after->areas.count) {
        return error_set(change, "the number of areas was %zu and is %zu", before->areas.count,
                         after->areas.count);
    }
    for (size_t i = 0; i < after->areas.count; i++) {
        if (part_differs(code_area, before, after, i)) {
            return error_set(change, "area %zu differs", i + 1);
        }
    }
    return true;
}

static bool has_object(const struct world *world, const char *id)
{
    for (size_t i = 0; i < world->objects.count; i++) {
        if (strcmp(world->objects.items[i].id, id) == 0) {
            return true;
        }
    }
    return false;
}

static bool match_objects(const struct world *before, const struct world *after,
                          struct error *change)
{
    size_t i = 0;
    for (; i < before->objects.count && i < after->objects.count; i++) {
        const char *id = after->objects.items[i].id;
        if (strcmp(before->objects.items[i].id, id) != 0) {
            break;
        }
        if (!object_filter_equal(before->objects.items[i].filter, after->objects.items[i].filter)) {
            return error_set(change,
                             "\"sensor\", \"lock\" or \"layer\" differs on the object \"%s\"", id);
        }
        if (part_differs(object_part, before, after, i)) {
            return error_set(change, "the object \"%s\" or its model differs", id);
        }
    }
    if (i < after->objects.count && !has_object(before, after->objects.items[i].id)) {
        return error_set(change, "the object \"%s\" is new", after->objects.items[i].id);
    }
    if (i < before->objects.count && !has_object(after, before->objects.items[i].id)) {
        return error_set(change, "the object \"%s\" is gone", before->objects.items[i].id);
    }
    return i == after->objects.count || error_set(change, "the objects are in another order");
}

#define ITEMS_DIFFER(a, b)     \
    ((a).count != (b).count || \
     ((a).count > 0 && memcmp((a).items, (b).items, (a).count * sizeof *(a).items) != 0))

static bool match_settings(const struct world *before, const struct world *after,
                           struct error *change)
{
    if (ITEMS_DIFFER(before->radii_mm, after->radii_mm) ||
        before->default_radius_mm != after->default_radius_mm) {
        return error_set(change, "the radii differ");
    }
    if (before->height_mm != after->height_mm) {
        return error_set(change, "the height differs");
    }
    if (before->is_passable != after->is_passable) {
        return error_set(change, "\"solid\" differs");
    }
    return !ITEMS_DIFFER(before->spawns, after->spawns) || error_set(change, "the spawns differ");
}

void level_describe_change(const struct world *before, const struct world *after,
                           struct error *change)
{
    if (match_ground(before, after, change) && match_areas(before, after, change) &&
        match_objects(before, after, change) && match_settings(before, after, change)) {
        error_set(change, "the list of models differs");
    }
}
