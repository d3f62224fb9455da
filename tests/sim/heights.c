#include "tests/sim/heights.h"

#include "tests/nav/oracle/plane.h"

// An edge's node is an entrance if it is this near to the ground in height.
static const double ENTRANCE_MM = 500;
static const double ROUNDING_MM = 50;

// Infinite unless the triangle lies over or under the point.
static double distance_to_triangle(const struct point3 corners[3], struct point3 point)
{
    double height = 0;
    for (int i = 0; i < 3; i++) {
        struct line side = {vec_of(corners[(i + 1) % 3]), vec_of(corners[(i + 2) % 3])};
        double whole = line_offset(side, vec_of(corners[i]));
        double share = line_offset(side, vec_of(point)) / whole;
        if (!(share * fabs(whole) > -TOLERANCE_MM)) {
            return INFINITY;
        }
        height += share * corners[i].y;
    }
    return fabs(height - point.y);
}

static double distance_to_ground(const struct world_ground *ground, struct point3 point)
{
    if (ground->kind != GROUND_MESH) {
        return fabs((double)ground->y - point.y);
    }
    double distance = INFINITY;
    for (size_t i = 0; i < mesh_triangle_count(ground->mesh); i++) {
        const struct point3 *corners = &ground->mesh->corners.items[3 * i];
        struct bounds bounds =
            bounds_include(bounds_of(xz_of(corners[0]), xz_of(corners[1])), xz_of(corners[2]));
        if (bounds_hold(bounds, xz_of(point)) &&
            turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) > 0) {
            distance = fmin(distance, distance_to_triangle(corners, point));
        }
    }
    return distance - MESH_TOLERANCE_MM;
}

static double distance_to_edge(struct point3 from, struct point3 to, double width_mm,
                               struct point3 point)
{
    struct line line = {vec_of(from), vec_of(to)};
    if (line_distance(line, vec_of(point)) > width_mm) {
        return INFINITY;
    }
    if (line_length(line) == 0) {
        return fmax(fmin(from.y, to.y) - point.y, point.y - fmax(from.y, to.y));
    }
    double share = line_nearest(line, vec_of(point));
    double distance = fabs(from.y + share * ((double)to.y - from.y) - point.y);
    return share == 0 || share == 1 ? distance - ENTRANCE_MM : distance;
}

double height_error_mm(const struct world *world, struct point3 point, int32_t radius_mm)
{
    double error = INFINITY;
    for (size_t i = 0; i < world->ground.count; i++) {
        error = fmin(error, distance_to_ground(&world->ground.items[i], point));
    }
    for (size_t i = 0; i < world->objects.count && error > ROUNDING_MM; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct world_model *model = &world->models.items[object->model];
        for (size_t j = 0; j < model->edges.count; j++) {
            const struct world_edge *edge = &model->edges.items[j];
            double width_mm = 2 * radius_mm + (edge->bypass ? edge->bypass_width_mm : 0);
            error =
                fmin(error, distance_to_edge(world_node(world, object, edge->from),
                                             world_node(world, object, edge->to), width_mm, point));
        }
    }
    return fmax(error - ROUNDING_MM, 0);
}
