#include "load/mesh/soup_builder.h"

#include <math.h>

void soup_builder_init(struct soup_builder *builder, const struct soup_request *request,
                       struct soup *soup, struct error *error)
{
    double unit = 1000 * request->scale;
    double y_up = request->is_z_up ? 0 : unit;
    double z_up = request->is_z_up ? unit : 0;
    struct transform root = {{
        {unit, 0, 0, request->origin.x},
        {0, y_up, z_up, request->origin.y},
        {0, -z_up, y_up, request->origin.z},
    }};
    *builder = (struct soup_builder){.request = request,
                                     .soup = soup,
                                     .error = error,
                                     .root = root,
                                     .names.costs = request->costs,
                                     .cost = COST_PLAIN};
}

void soup_builder_finish(struct soup_builder *builder)
{
    face_cutter_finish(&builder->cutter);
    hash_map_finish(&builder->names.names_met, NULL);
}

bool soup_check_room(const struct soup_builder *builder, int64_t triangle_count)
{
    return (int64_t)builder->soup->double_sided.count + triangle_count <= SOUP_TRIANGLE_LIMIT ||
           error_set(builder->error,
                     "a mesh may have at most %d triangles; export only what one walks on or "
                     "bumps into",
                     SOUP_TRIANGLE_LIMIT);
}

bool soup_place(const struct soup_builder *builder, const struct transform *transform,
                const double vertex[3], struct point3 *corner)
{
    int32_t mm[3];
    for (int i = 0; i < 3; i++) {
        const double *row = transform->rows[i];
        double value = row[0] * vertex[0] + row[1] * vertex[1] + row[2] * vertex[2] + row[3];
        if (!isfinite(value)) {
            return error_set(builder->error, "a vertex's position is not a number");
        }
        if (fabs(value) > COORDINATE_LIMIT_MM) {
            return error_set(builder->error,
                             "a vertex lies %.6g m from the world's origin, and %d m is the most; "
                             "check \"scale\" and \"origin\"",
                             fabs(value) / 1000, COORDINATE_LIMIT_MM / 1000);
        }
        mm[i] = (int32_t)floor(value + 0.5);
    }
    *corner = (struct point3){mm[0], mm[1], mm[2]};
    return true;
}

static void add_triangle(struct soup *soup, const struct point3 corners[3], struct face_sides sides)
{
    int64_t twice_area = turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2]));
    bool is_reversed =
        sides.is_double_sided && twice_area != 0 ? twice_area < 0 : sides.is_mirrored;
    ARRAY_PUSH(soup->corners, corners[0]);
    ARRAY_PUSH(soup->corners, corners[is_reversed ? 2 : 1]);
    ARRAY_PUSH(soup->corners, corners[is_reversed ? 1 : 2]);
    ARRAY_PUSH(soup->double_sided, sides.is_double_sided);
}

bool soup_add_face(struct soup_builder *builder, const struct point3 *corners, size_t count,
                   struct face_sides sides)
{
    if (count > 3) {
        if (!face_cut(&builder->cutter, corners, count, builder->error)) {
            return false;
        }
        corners = builder->cutter.triangles.items;
        count = builder->cutter.triangles.count;
    }
    for (size_t i = 0; i < count; i += 3) {
        add_triangle(builder->soup, &corners[i], sides);
        if (builder->request->costs) {
            ARRAY_PUSH(builder->soup->costs, builder->cost);
        }
    }
    return true;
}
