// Tells whether ground lies inside a solid, as a yard does where a block stands on it. Levels are
// seldom watertight, so this is a vote of rays.
//
// Rooms are often made of double-sided faces that look outwards, so those do not vote. They make a
// solid only as an empty block: a closed shell that stands on other ground and has nothing in it.
#include "ground/steps.h"

enum {
    LEVEL_RAYS = 8,
    LEAST_BACKS = 6,
    // The level rays are turned by this much, so that they seldom run along a wall.
    FIRST_RAY_MDEG = 5730,
    FIRST_LENGTH_MM = 2000,
    LENGTH_LIMIT_MM = 128 * 1000,
    // Solids overlap, so a level ray looks for a back this far beyond a front.
    OVERLAP_LIMIT_MM = 3000,
    // A block's wall is looked for this far beyond a rim, and the ground outside it a little
    // farther.
    WALL_REACH_MM = 100,
    OUTSIDE_MM = 150,
};

// A front and a back that are this near touch, as those of a cupboard and its wall do. A ray takes
// the front first, and goes on through both.
static const double TOUCH_MM = 3;

// This share of a block's rims may have no wall, as where a rim is a sliver in a corner.
static const double BARE_SHARE = 0.01;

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

struct hit {
    double distance_mm;
    bool is_back;
    // The face is hit from behind, even if it is double-sided.
    bool is_from_behind;
};

typedef ARRAY(struct hit) hit_array;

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
static double distance_to(const struct ray *ray, const struct face *face, struct hit *hit)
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
    hit->is_from_behind = sum > 0;
    hit->is_back = sum > 0 && !face->is_double_sided;
    return distance_mm > 0 ? distance_mm + (hit->is_back ? TOUCH_MM : 0) : INFINITY;
}

static struct volume volume_along(const struct ray *ray, double distance_mm)
{
    struct fine_point at = {ray->origin.x + ray->heading.x * distance_mm,
                            ray->origin.z + ray->heading.z * distance_mm};
    return volume_around(at, ray->origin.y + ray->heading.y * distance_mm);
}

static int compare_hits(const void *left, const void *right)
{
    const struct hit *a = left;
    const struct hit *b = right;
    int order = (a->distance_mm > b->distance_mm) - (a->distance_mm < b->distance_mm);
    return order != 0 ? order : a->is_back - b->is_back;
}

// Replaces `hits` with those from `from_mm` up to `to_mm` along a ray, nearest first.
static void list_hits(const struct import *import, const struct ray *ray, double from_mm,
                      double to_mm, hit_array *hits, int64_t *work)
{
    struct volume part =
        volume_union(volume_along(ray, from_mm - TOUCH_MM - 1), volume_along(ray, to_mm));
    struct volume_search search = volume_search_begin(&import->face_tree, part, work);
    hits->count = 0;
    for (uint32_t face = 0; volume_search_next(&search, &face); *work += WORK_TEST) {
        struct hit hit = {0};
        hit.distance_mm = distance_to(ray, &import->faces.items[face], &hit);
        if (hit.distance_mm >= from_mm && hit.distance_mm < to_mm) {
            ARRAY_PUSH(*hits, hit);
        }
    }
    if (hits->count > 1) {
        qsort(hits->items, hits->count, sizeof *hits->items, compare_hits);
    }
}

// Does a ray come to more backs than fronts? It gives up `patience_mm` after the first face
// that touches no other. It is searched in doubling lengths, since most rays end early.
static bool leaves_solid(const struct import *import, struct ray ray, double patience_mm,
                         int64_t *work)
{
    hit_array hits = {0};
    int depth = 0;
    double first_mm = INFINITY;
    double end_mm = LENGTH_LIMIT_MM;
    for (int32_t from_mm = 0, to_mm = FIRST_LENGTH_MM; from_mm < end_mm && depth >= 0;
         from_mm = to_mm, to_mm *= 2) {
        list_hits(import, &ray, from_mm, to_mm, &hits, work);
        for (size_t i = 0; i < hits.count && hits.items[i].distance_mm < end_mm && depth >= 0;
             i++) {
            double at_mm = hits.items[i].distance_mm;
            depth += hits.items[i].is_back ? -1 : 1;
            first_mm = lesser(first_mm, at_mm);
            if (depth == 0 && at_mm - first_mm <= 2 * TOUCH_MM) {
                first_mm = INFINITY;
            }
            end_mm = lesser(LENGTH_LIMIT_MM, first_mm + patience_mm);
        }
    }
    ARRAY_FREE(hits);
    return depth < 0;
}

bool piece_is_in_solid(const struct import *import, uint32_t piece, int64_t *work)
{
    struct plane plane = piece_plane(import, piece);
    struct fine_point middle = convex_middle(piece_plan(import, piece));
    double rise_mm = (import->headroom_mm + piece_face(import, piece)->climb_mm) / 2.0;
    struct vector eye = {middle.x, plane_height(&plane, middle) + rise_mm, middle.z};
    // A pillar's top may lie anywhere in the slab that it carries.
    if (!leaves_solid(import, (struct ray){eye, {0, 1, 0}}, INFINITY, work)) {
        return false;
    }
    int backs = 0;
    for (int i = 0; i < LEVEL_RAYS; i++) {
        int32_t angle_mdeg = FIRST_RAY_MDEG + i * FULL_TURN_MDEG / LEVEL_RAYS;
        struct vector heading = {(double)fixed_cos(angle_mdeg) / TRIG_ONE, 0,
                                 (double)fixed_sin(angle_mdeg) / TRIG_ONE};
        backs += leaves_solid(import, (struct ray){eye, heading}, OVERLAP_LIMIT_MM, work);
    }
    return backs >= LEAST_BACKS;
}

static bool hits_from_behind(const struct import *import, struct ray ray, double length_mm,
                             int64_t *work)
{
    hit_array hits = {0};
    bool is_hit = false;
    list_hits(import, &ray, 0, length_mm, &hits, work);
    for (size_t i = 0; i < hits.count; i++) {
        is_hit |= hits.items[i].is_from_behind;
    }
    ARRAY_FREE(hits);
    return is_hit;
}

static bool has_other_island_at(const struct import *import, uint32_t piece,
                                struct fine_point point, double y, int64_t *work)
{
    const uint32_t *islands = import->piece_islands.items;
    struct volume near =
        volume_grown(volume_around(point, y), 0, import->climb_mm, import->climb_mm);
    struct volume_search search = volume_search_begin(&import->stitching.piece_tree, near, work);
    for (uint32_t other = 0; volume_search_next(&search, &other);) {
        if (islands[other] != islands[piece] && convex_holds(piece_plan(import, other), point)) {
            return true;
        }
    }
    return false;
}

// What lies beyond the rims of an island.
struct surroundings {
    double bare_mm;
    bool has_ground_outside;
};

static void look_beyond(const struct import *import, const struct rim *rim,
                        struct surroundings *surroundings, int64_t *work)
{
    struct plane plane = piece_plane(import, rim->piece);
    struct fine_point middle = fine_between(rim->from, rim->to, 0.5);
    struct fine_point out = fine_left(fine_heading(rim->to, rim->from));
    double y = plane_height(&plane, middle);
    struct vector eye = {middle.x, y + piece_face(import, rim->piece)->climb_mm + SLACK_MM,
                         middle.z};
    if (!hits_from_behind(import, (struct ray){eye, {out.x, 0, out.z}}, WALL_REACH_MM, work)) {
        surroundings->bare_mm += fine_distance(rim->from, rim->to);
    } else if (!surroundings->has_ground_outside) {
        surroundings->has_ground_outside =
            has_other_island_at(import, rim->piece, fine_moved(middle, out, OUTSIDE_MM), y, work);
    }
}

bool island_is_in_block(const struct import *import, const struct island *island, int64_t *work)
{
    const uint32_t *first_rim = import->stitching.first_rim.items;
    const struct rim *rims = import->stitching.rims.items;
    double allowed_mm = 0;
    for (size_t i = 0; i < island->pieces.count; i++) {
        uint32_t piece = island->pieces.items[i];
        for (uint32_t rim = first_rim[piece]; rim < first_rim[piece + 1]; rim++) {
            allowed_mm += BARE_SHARE * fine_distance(rims[rim].from, rims[rim].to);
        }
    }
    struct surroundings surroundings = {0};
    for (size_t i = 0; i < island->pieces.count && surroundings.bare_mm <= allowed_mm; i++) {
        uint32_t piece = island->pieces.items[i];
        for (uint32_t rim = first_rim[piece]; rim < first_rim[piece + 1]; rim++) {
            look_beyond(import, &rims[rim], &surroundings, work);
        }
    }
    struct plane plane = piece_plane(import, island->pieces.items[0]);
    struct fine_point middle = convex_middle(piece_plan(import, island->pieces.items[0]));
    struct vector eye = {middle.x, plane_height(&plane, middle) + import->climb_mm, middle.z};
    return surroundings.bare_mm <= allowed_mm && surroundings.has_ground_outside &&
           hits_from_behind(import, (struct ray){eye, {0, 1, 0}}, LENGTH_LIMIT_MM, work);
}
