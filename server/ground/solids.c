// Tells whether ground lies inside a solid, as a yard does where a block stands on it. Levels are
// seldom watertight, so this is a vote of rays.
#include "ground/steps.h"

enum {
    LEVEL_RAYS = 8,
    LEAST_BACKS = 6,
    // The level rays are turned by this much, so that they seldom run along a wall.
    FIRST_RAY_MDEG = 5730,
    FIRST_LENGTH_MM = 2000,
    LENGTH_LIMIT_MM = 128 * 1000,
};

// Of a front and a back that coincide, the front is hit.
static const double BACK_HANDICAP_MM = 0.01;

struct vector {
    double x;
    double y;
    double z;
};

struct ray {
    struct vector origin;
    // This is a unit vector.
    struct vector heading;
};

static struct vector towards(struct vector from, struct point3 to)
{
    return (struct vector){to.x - from.x, to.y - from.y, to.z - from.z};
}

static double triple_product(struct vector a, struct vector b, struct vector c)
{
    return a.x * (b.y * c.z - b.z * c.y) + a.y * (b.z * c.x - b.x * c.z) +
           a.z * (b.x * c.y - b.y * c.x);
}

// Returns the distance at which a ray hits a face, or infinity.
static double distance_to(const struct ray *ray, const struct face *face, bool *is_back)
{
    struct vector a = towards(ray->origin, face->corners[0]);
    struct vector b = towards(ray->origin, face->corners[1]);
    struct vector c = towards(ray->origin, face->corners[2]);
    // The ray's line passes through the face if it passes all three sides in the same sense.
    const double senses[] = {triple_product(ray->heading, a, b), triple_product(ray->heading, b, c),
                             triple_product(ray->heading, c, a)};
    double sum = senses[0] + senses[1] + senses[2];
    if (sum == 0 || senses[0] * sum < 0 || senses[1] * sum < 0 || senses[2] * sum < 0) {
        return INFINITY;
    }
    double distance_mm = triple_product(a, b, c) / sum;
    *is_back = sum > 0 && !face->is_double_sided;
    return distance_mm > 0 ? distance_mm + (*is_back ? BACK_HANDICAP_MM : 0) : INFINITY;
}

static struct volume volume_along(const struct ray *ray, double distance_mm)
{
    struct fine_point at = {ray->origin.x + ray->heading.x * distance_mm,
                            ray->origin.z + ray->heading.z * distance_mm};
    return volume_around(at, ray->origin.y + ray->heading.y * distance_mm);
}

// The ray is searched in doubling lengths, since most rays end early.
static bool hits_back(const struct import *import, struct ray ray, int64_t *work)
{
    for (int32_t from_mm = 0, to_mm = FIRST_LENGTH_MM; to_mm <= LENGTH_LIMIT_MM;
         from_mm = to_mm, to_mm *= 2) {
        struct volume part =
            volume_union(volume_along(&ray, from_mm - 1), volume_along(&ray, to_mm));
        struct volume_search search = volume_search_begin(&import->face_tree, part, work);
        double nearest_mm = to_mm;
        bool is_nearest_back = false;
        for (uint32_t face = 0; volume_search_next(&search, &face); *work += WORK_TEST) {
            bool is_back = false;
            double distance_mm = distance_to(&ray, &import->faces.items[face], &is_back);
            if (distance_mm < nearest_mm) {
                nearest_mm = distance_mm;
                is_nearest_back = is_back;
            }
        }
        if (nearest_mm < to_mm) {
            return is_nearest_back;
        }
    }
    return false;
}

bool piece_is_in_solid(const struct import *import, uint32_t piece, int64_t *work)
{
    struct plane plane = piece_plane(import, piece);
    struct fine_point middle = convex_middle(piece_plan(import, piece));
    double rise_mm = (import->headroom_mm + piece_face(import, piece)->climb_mm) / 2.0;
    struct vector eye = {middle.x, plane_height(&plane, middle) + rise_mm, middle.z};
    if (!hits_back(import, (struct ray){eye, {0, 1, 0}}, work)) {
        return false;
    }
    int backs = 0;
    for (int i = 0; i < LEVEL_RAYS; i++) {
        int32_t angle_mdeg = FIRST_RAY_MDEG + i * FULL_TURN_MDEG / LEVEL_RAYS;
        struct vector heading = {(double)fixed_cos(angle_mdeg) / TRIG_ONE, 0,
                                 (double)fixed_sin(angle_mdeg) / TRIG_ONE};
        backs += hits_back(import, (struct ray){eye, heading}, work);
    }
    return backs >= LEAST_BACKS;
}
