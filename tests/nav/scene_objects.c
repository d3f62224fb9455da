// The random points and objects of a scene.
#include "scene.h"

#include "shared/base/random.h"
#include "shared/geometry/polygon.h"

enum {
    LATTICE_MM = 500
};

int32_t scene_draw(struct scene *scene, int32_t low, int32_t high)
{
    return (int32_t)random_between(&scene->random, low, high);
}

bool scene_chance(struct scene *scene, int32_t times)
{
    return scene_draw(scene, 1, times) == 1;
}

static int32_t draw_steps(struct scene *scene, int32_t low, int32_t high, int32_t step)
{
    return scene_draw(scene, low / step, high / step) * step;
}

// Round numbers put points on one line with corners and on the edges of cells.
struct point3 scene_draw_point(struct scene *scene)
{
    int32_t step = scene->kind == SCENE_LATTICE || scene_chance(scene, 3) ? LATTICE_MM / 2 : 1;
    struct point3 point = scene->origin;
    point.x += draw_steps(scene, 0, SCENE_SIDE_MM, step);
    point.y += scene_draw(scene, 0, scene->storey_count - 1) * SCENE_STOREY_MM;
    point.z += draw_steps(scene, 0, SCENE_SIDE_MM, step);
    return point;
}

point2_array scene_draw_star(struct scene *scene, struct point2 centre, int32_t near_mm,
                             int32_t far_mm)
{
    point2_array ring = {0};
    struct error error;
    do {
        ring.count = 0;
        int32_t count = scene_draw(scene, 3, 9);
        int32_t sector = FULL_TURN_MDEG / count;
        for (int32_t i = 0; i < count; i++) {
            struct point2 spoke = {scene_draw(scene, near_mm, far_mm), 0};
            int32_t angle = i * sector + scene_draw(scene, 0, sector * 2 / 3);
            ARRAY_PUSH(ring, point2_add(centre, point2_rotate(spoke, angle)));
        }
    } while (!polygon_normalise(ring.items, &ring.count, &error));
    return ring;
}

// A U, whose mouth another object may plug, or an L.
static struct shape *draw_bracket(struct scene *scene, int32_t height_mm, int32_t step)
{
    int32_t x = draw_steps(scene, 1500, 3500, step);
    int32_t z = draw_steps(scene, 1500, 3500, step);
    int32_t wall = draw_steps(scene, step, 1000, step);
    struct point2 points[] = {
        {x, -z},       {-x, -z}, {-x, z}, {wall - x, z}, {wall - x, wall - z}, {x - wall, wall - z},
        {x - wall, z}, {x, z}};
    size_t count = COUNT_OF(points);
    if (scene_chance(scene, 3)) {
        points[5].x = x;
        count = 6;
    }
    struct error error;
    return shape_create_outline(points, count, height_mm, &error);
}

static struct shape *draw_shape(struct scene *scene)
{
    bool lattice = scene->kind == SCENE_LATTICE;
    int32_t step = lattice ? LATTICE_MM : 2;
    struct point3 size = {0, scene_chance(scene, 4) ? 4000 : 1000, 0};
    struct error error;
    switch (scene_draw(scene, 0, lattice ? 5 : 7)) {
    case 0:
        return draw_bracket(scene, size.y, step);
    case 1:
    case 2:
        size.x = draw_steps(scene, 4000, 16000, step);
        size.z = lattice ? step : draw_steps(scene, step, 200, step);
        return shape_create_box(size, &error);
    case 6:
        return shape_create_cylinder(scene_draw(scene, 50, 700), size.y, &error);
    case 7: {
        point2_array ring = scene_draw_star(scene, (struct point2){0, 0}, 300, 3500);
        struct shape *shape = shape_create_outline(ring.items, ring.count, size.y, &error);
        ARRAY_FREE(ring);
        return shape;
    }
    default:
        size.x = draw_steps(scene, LATTICE_MM, 4000, step);
        size.z = draw_steps(scene, LATTICE_MM, 4000, step);
        return shape_create_box(size, &error);
    }
}

// Puts the obstacle on top of another, or beside it so that bodies or margins just touch.
static void place_by(struct scene *scene, struct obstacle *obstacle, const struct obstacle *other)
{
    obstacle->at = other->at;
    if (scene_chance(scene, 4)) {
        return;
    }
    const struct world *world = scene->world;
    int32_t radius_mm =
        world->radii_mm.items[scene_draw(scene, 0, (int32_t)world->radii_mm.count - 1)];
    int32_t apart_mm = (other->shape->size_mm.z + obstacle->shape->size_mm.z) / 2 + 2 * radius_mm;
    struct point2 offset = point2_rotate((struct point2){0, apart_mm}, other->yaw_mdeg);
    obstacle->at = at_height(point2_add(xz_of(other->at), offset), other->at.y);
    obstacle->yaw_mdeg = other->yaw_mdeg;
}

struct obstacle scene_draw_obstacle(struct scene *scene, const obstacle_array *others)
{
    struct obstacle obstacle = {.shape = draw_shape(scene)};
    obstacle.at = scene_draw_point(scene);
    bool square = scene->kind == SCENE_LATTICE || scene_chance(scene, 4);
    obstacle.yaw_mdeg = draw_steps(scene, 0, FULL_TURN_MDEG - 1, square ? FULL_TURN_MDEG / 4 : 1);
    if (scene_chance(scene, 10)) {
        // Just overhead, just underfoot, or a millimetre into the way.
        int32_t lift_mm =
            scene_chance(scene, 2) ? scene->world->height_mm : -obstacle.shape->size_mm.y;
        obstacle.at.y += lift_mm - sign_of(lift_mm) * scene_draw(scene, 0, 1);
    } else if (others->count > 0 && scene_chance(scene, 4)) {
        const struct obstacle *other =
            &others->items[scene_draw(scene, 0, (int32_t)others->count - 1)];
        if (other->shape) {
            place_by(scene, &obstacle, other);
        }
    }
    return obstacle;
}
