#include "scene.h"

#include "shared/geometry/polygon.h"

#include <stdio.h>

enum {
    FAR_AWAY_MM = 400 * 1000 * 1000,
    GRID_SIDE = 12,
    // How many points to try before giving up on a graph's entrance.
    ENTRANCE_TRIES = 100,
};

const char *scene_kind_name(enum scene_kind kind)
{
    static const char *const names[] = {"open",    "oblique", "grid", "lattice",
                                        "stacked", "bridges", "costs"};
    return names[kind];
}

static struct point2 in_scene(const struct scene *scene, int32_t x, int32_t z)
{
    return point2_add(xz_of(scene->origin), (struct point2){x, z});
}

static void add_piece(struct scene *scene, int32_t storey, point2_array boundary)
{
    struct world_ground piece = {.y = scene->origin.y + storey * SCENE_STOREY_MM};
    ARRAY_PUSH(piece.rings, boundary);
    ARRAY_PUSH(scene->world->ground, piece);
}

static void add_hole(struct scene *scene, point2_array ring)
{
    ARRAY_PUSH(ARRAY_LAST(scene->world->ground).rings, ring);
}

static point2_array rectangle(const struct scene *scene, int32_t x, int32_t z, int32_t width_mm,
                              int32_t depth_mm)
{
    point2_array ring = {0};
    ARRAY_PUSH(ring, in_scene(scene, x, z));
    ARRAY_PUSH(ring, in_scene(scene, x, z + depth_mm));
    ARRAY_PUSH(ring, in_scene(scene, x + width_mm, z + depth_mm));
    ARRAY_PUSH(ring, in_scene(scene, x + width_mm, z));
    return ring;
}

static point2_array draw_rectangle(struct scene *scene, int32_t least_m, int32_t most_m)
{
    int32_t width_m = scene_draw(scene, least_m, most_m);
    int32_t depth_m = scene_draw(scene, least_m, most_m);
    int32_t x = scene_draw(scene, 0, SCENE_SIDE_MM / 1000 - width_m) * 1000;
    int32_t z = scene_draw(scene, 0, SCENE_SIDE_MM / 1000 - depth_m) * 1000;
    return rectangle(scene, x, z, width_m * 1000, depth_m * 1000);
}

static void add_oblique_floor(struct scene *scene, int32_t storey)
{
    struct point2 middle = in_scene(scene, SCENE_SIDE_MM / 2, SCENE_SIDE_MM / 2);
    add_piece(scene, storey, scene_draw_star(scene, middle, 9000, 15000));
    for (int32_t holes = scene_draw(scene, 0, 4); holes > 0; holes--) {
        add_hole(scene, scene_draw_star(scene, xz_of(scene_draw_point(scene)), 300, 3000));
    }
    for (int32_t wings = scene_draw(scene, 0, 2); wings > 0; wings--) {
        struct point2 centre = xz_of(scene_draw_point(scene));
        add_piece(scene, storey, scene_draw_star(scene, centre, 2000, 7000));
    }
}

static void add_grid(struct scene *scene)
{
    struct world_grid grid = {
        .columns = GRID_SIDE, .rows = GRID_SIDE, .origin = xz_of(scene->origin)};
    grid.cell_mm = SCENE_SIDE_MM / GRID_SIDE;
    grid.cells = memory_alloc(GRID_SIDE, GRID_SIDE);
    int32_t rarity = scene_draw(scene, 3, 10);
    for (size_t i = 0; i < GRID_SIDE * GRID_SIDE; i++) {
        grid.cells[i] = !scene_chance(scene, rarity);
    }
    struct world_ground piece = {.kind = GROUND_GRID, .y = scene->origin.y, .grid = grid};
    ARRAY_PUSH(scene->world->ground, piece);
    if (scene_chance(scene, 4)) {
        add_piece(scene, 0, draw_rectangle(scene, 2, 8));
    }
}

// Some use only the first of their costs, and some have more than one zone.
static void add_costed_grid(struct scene *scene)
{
    bool is_fine = scene_chance(scene, 2);
    int32_t side = is_fine ? 2 * GRID_SIDE : GRID_SIDE;
    struct world_grid grid = {side, side, SCENE_SIDE_MM / side, xz_of(scene->origin), NULL, {0}};
    grid.cells = memory_alloc((size_t)side, (size_t)side);
    ARRAY_PUSH(grid.costs, 1000);
    ARRAY_PUSH(grid.costs, 500);
    ARRAY_PUSH(grid.costs, 4000);
    int32_t kinds = scene_draw(scene, 1, 3);
    int32_t rarity = is_fine ? scene_draw(scene, 12, 30) : scene_draw(scene, 3, 10);
    for (int32_t i = 0; i < side * side; i++) {
        grid.cells[i] = scene_chance(scene, rarity) ? 0 : (uint8_t)scene_draw(scene, 1, kinds);
    }
    struct world_ground piece = {.kind = GROUND_GRID, .y = scene->origin.y, .grid = grid};
    ARRAY_PUSH(scene->world->ground, piece);
}

static void add_lattice_floor(struct scene *scene)
{
    for (int32_t pieces = scene_draw(scene, 2, 5); pieces > 0; pieces--) {
        add_piece(scene, 0, draw_rectangle(scene, 6, 20));
        for (int32_t holes = scene_draw(scene, 0, 5); holes > 0; holes--) {
            add_hole(scene, draw_rectangle(scene, 1, 5));
        }
    }
}

static void add_ground(struct scene *scene)
{
    switch (scene->kind) {
    case SCENE_OPEN:
        add_piece(scene, 0, rectangle(scene, 0, 0, SCENE_SIDE_MM, SCENE_SIDE_MM));
        break;
    case SCENE_GRID:
        add_grid(scene);
        break;
    case SCENE_COSTS:
        add_costed_grid(scene);
        break;
    case SCENE_LATTICE:
        add_lattice_floor(scene);
        break;
    case SCENE_BRIDGES:
        add_piece(scene, 0, rectangle(scene, 0, 0, 8000, SCENE_SIDE_MM));
        add_piece(scene, 0, rectangle(scene, 16000, 0, 8000, 10000));
        add_piece(scene, 0, rectangle(scene, 16000, 14000, 8000, 10000));
        break;
    default:
        for (int32_t storey = 0; storey < scene->storey_count; storey++) {
            add_oblique_floor(scene, storey);
        }
    }
}

static void add_object(struct world *world, struct world_model model, struct point3 at,
                       int32_t yaw_mdeg)
{
    char id[32];
    snprintf(id, sizeof id, "fixed-%zu", world->objects.count);
    struct world_object object = {
        .id = memory_copy_text(id), .model = world->models.count, .at = at, .yaw_mdeg = yaw_mdeg};
    ARRAY_PUSH(world->models, model);
    ARRAY_PUSH(world->objects, object);
}

static void add_static_objects(struct scene *scene)
{
    obstacle_array placed = {0};
    for (int32_t count = scene_draw(scene, 0, 4); count > 0; count--) {
        struct obstacle obstacle = scene_draw_obstacle(scene, &placed);
        ARRAY_PUSH(placed, obstacle);
        add_object(scene->world, (struct world_model){.shape = obstacle.shape}, obstacle.at,
                   obstacle.yaw_mdeg);
    }
    ARRAY_FREE(placed);
}

// An entrance has room for the largest character, so that it is one for every size.
static bool draw_entrance(struct scene *scene, const storey_array *storeys, struct point3 *point)
{
    for (int tries = 0; tries < ENTRANCE_TRIES; tries++) {
        *point = scene_draw_point(scene);
        const struct storey *storey =
            &storeys->items[(point->y - scene->origin.y) / SCENE_STOREY_MM];
        if (storey_is_open(storey, spot(vec_of(*point)))) {
            point->y += scene_chance(scene, 4) ? scene_draw(scene, -300, 300) : 0;
            return true;
        }
    }
    return false;
}

static struct world_edge draw_edge(struct scene *scene, uint32_t from, uint32_t to)
{
    bool backwards = scene_chance(scene, 2);
    struct world_edge edge = {.from = backwards ? to : from, .to = backwards ? from : to};
    edge.passable = !scene_chance(scene, 12);
    edge.one_way = scene_chance(scene, 8);
    edge.bypass = (enum bypass)scene_draw(scene, BYPASS_NONE, BYPASS_BOTH);
    edge.bypass_width_mm = scene_draw(scene, 1, 6) * 500;
    edge.max_radius_mm = scene_chance(scene, 8) ? scene->world->radii_mm.items[1] : INT32_MAX;
    return edge;
}

// Two or three entrances, each with an edge to a node that hangs between the floors.
static void add_graph(struct scene *scene, const storey_array *storeys)
{
    struct world_model model = {0};
    struct point3 node = scene_draw_point(scene);
    node.y += SCENE_STOREY_MM / 2;
    ARRAY_PUSH(model.nodes, node);
    for (int32_t count = scene_draw(scene, 2, 3); count > 0; count--) {
        if (draw_entrance(scene, storeys, &node) &&
            vec_distance(vec_of(node), vec_of(model.nodes.items[0])) > 1000) {
            ARRAY_PUSH(model.edges, draw_edge(scene, 0, (uint32_t)model.nodes.count));
            ARRAY_PUSH(model.nodes, node);
        }
    }
    for (size_t i = 0; i < model.nodes.count; i++) {
        struct point3 *local = &model.nodes.items[i];
        *local =
            at_height(point2_sub(xz_of(*local), xz_of(scene->origin)), local->y - scene->origin.y);
    }
    if (model.edges.count > 0) {
        add_object(scene->world, model, scene->origin, 0);
    } else {
        ARRAY_FREE(model.nodes);
    }
}

static void add_graphs(struct scene *scene)
{
    obstacle_array none = {0};
    storey_array storeys = storeys_create(scene->world, &none, ARRAY_LAST(scene->world->radii_mm));
    for (int32_t count = scene_draw(scene, 2, 4); count > 0; count--) {
        add_graph(scene, &storeys);
    }
    storeys_finish(&storeys);
}

struct scene scene_create(enum scene_kind kind, uint64_t seed)
{
    struct scene scene = {.kind = kind, .seed = seed, .random = seed * SCENE_COSTS + kind};
    scene.world = world_create();
    if (scene_chance(&scene, 4)) {
        scene.origin = (struct point3){FAR_AWAY_MM, -7000, -FAR_AWAY_MM};
    }
    scene.storey_count = kind == SCENE_STACKED ? scene_draw(&scene, 2, 3) : 1;
    bool round = kind == SCENE_LATTICE || scene_chance(&scene, 2);
    scene.world->radii_mm.items[0] = 0;
    scene.world->default_radius_mm = 0;
    ARRAY_PUSH(scene.world->radii_mm, round ? 250 : scene_draw(&scene, 1, 450));
    ARRAY_PUSH(scene.world->radii_mm, round ? 500 : scene_draw(&scene, 451, 1000));
    add_ground(&scene);
    if (kind != SCENE_OPEN) {
        add_static_objects(&scene);
    }
    if (kind == SCENE_STACKED || kind == SCENE_BRIDGES) {
        add_graphs(&scene);
    }
    return scene;
}

void scene_finish(struct scene *scene)
{
    world_destroy(scene->world);
}
