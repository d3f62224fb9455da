#include "nav/survey/mesh_clues.h"

#include "shared/base/hash_map.h"
#include "world/topmost.h"

enum {
    // The rays go up, and both ways along X and Z.
    RAY_UP = 0,
    RAY_COUNT = 5,
    LEAST_BACKS = 3,
    // Smaller triangles are no part of a sea.
    SEA_LEAST_TWICE_AREA_MM2 = 100 * 1000,
    // The land may be this many times as large as the sea's bed.
    LAND_PER_BED = 8,
};

struct ray_hit {
    int64_t distance_mm;
    bool is_back;
    bool is_double_sided;
};

// A solid's walls look outwards, even where they are double-sided.
struct eye {
    struct point3 at;
    struct ray_hit hits[RAY_COUNT];
};

static const struct world_mesh *solid_mesh(const struct world *world, size_t piece)
{
    const struct world_mesh *mesh = world->ground.items[piece].mesh;
    return mesh && !mesh->is_navmesh ? mesh : NULL;
}

static struct bounds plan_bounds(const struct point3 *corners)
{
    return bounds_include(bounds_of(xz_of(corners[0]), xz_of(corners[1])), xz_of(corners[2]));
}

static int64_t twice_plan_area(const struct point3 *corners)
{
    return turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2]));
}

bool mesh_has_double_sides(const struct world *world)
{
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = solid_mesh(world, i);
        if (mesh && memchr(mesh->double_sided.items, true, mesh->double_sided.count)) {
            return true;
        }
    }
    return false;
}

// Each turn brings the next axis upright, X first and then Z. It keeps every face's front.
static struct point3 turned(struct point3 point, int turns)
{
    for (int i = 0; i < turns; i++) {
        point = (struct point3){point.z, point.x, point.y};
    }
    return point;
}

// Records where a triangle meets the line through an eye along one axis.
static void cast_along(struct eye *eye, const struct point3 *triangle, bool is_double_sided,
                       int turns)
{
    struct point3 from = turned(eye->at, turns);
    const struct point3 corners[] = {turned(triangle[0], turns), turned(triangle[1], turns),
                                     turned(triangle[2], turns)};
    int64_t whole = twice_plan_area(corners);
    int128 rise = 0;
    for (int i = 0; i < 3; i++) {
        int64_t weight =
            turn(xz_of(corners[(i + 1) % 3]), xz_of(corners[(i + 2) % 3]), xz_of(from));
        if (whole == 0 || sign_of(weight) == -sign_of(whole)) {
            return;
        }
        rise += (int128)weight * (corners[i].y - from.y);
    }
    int64_t ahead_mm = (int64_t)(rise / whole);
    if (turns == 0 && ahead_mm <= 0) {
        return;
    }
    struct ray_hit *nearest = &eye->hits[turns == 0 ? RAY_UP : 2 * turns - (ahead_mm > 0)];
    struct ray_hit hit = {llabs(ahead_mm), (whole > 0) == (ahead_mm > 0), is_double_sided};
    // Where two solids touch, the back of one coincides with the front of the other.
    if (hit.distance_mm < nearest->distance_mm ||
        (hit.distance_mm == nearest->distance_mm && hit.is_back)) {
        *nearest = hit;
    }
}

static void cast_at_mesh(const struct world_mesh *mesh, struct bounds area, struct eye *eyes,
                         size_t count)
{
    int32_t lowest_y = INT32_MAX;
    for (size_t i = 0; i < count; i++) {
        lowest_y = (int32_t)min_i64(lowest_y, eyes[i].at.y);
    }
    for (size_t i = 0; i < mesh_triangle_count(mesh); i++) {
        const struct point3 *corners = &mesh->corners.items[3 * i];
        struct bounds plan = plan_bounds(corners);
        if (!bounds_meet(area, plan) ||
            max_i64(corners[0].y, max_i64(corners[1].y, corners[2].y)) < lowest_y) {
            continue;
        }
        for (struct eye *eye = eyes; eye < eyes + count; eye++) {
            bool spans_x = plan.min.x <= eye->at.x && eye->at.x <= plan.max.x;
            bool spans_z = plan.min.z <= eye->at.z && eye->at.z <= plan.max.z;
            for (int turns = 0; turns < 3 && (spans_x || spans_z); turns++) {
                cast_along(eye, corners, mesh->double_sided.items[i], turns);
            }
        }
    }
}

size_t mesh_vote_on_enclosure(const struct world *world, struct bounds area,
                              const struct point3 *points, size_t count,
                              struct enclosure_votes *votes)
{
    struct eye eyes[ENCLOSURE_POINT_LIMIT];
    for (size_t i = 0; i < count; i++) {
        eyes[i].at = at_height(xz_of(points[i]), points[i].y + world->height_mm / 2);
        for (size_t ray = 0; ray < RAY_COUNT; ray++) {
            eyes[i].hits[ray] = (struct ray_hit){.distance_mm = INT64_MAX};
        }
    }
    size_t read = 0;
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = solid_mesh(world, i);
        if (mesh) {
            cast_at_mesh(mesh, area, eyes, count);
            read += mesh_triangle_count(mesh);
        }
    }
    *votes = (struct enclosure_votes){0};
    for (size_t i = 0; i < count; i++) {
        int backs = 0;
        for (size_t ray = RAY_UP + 1; ray < RAY_COUNT; ray++) {
            backs += eyes[i].hits[ray].is_back;
        }
        votes->sheltered += eyes[i].hits[RAY_UP].distance_mm < SKY_HEIGHT_MM;
        votes->covered += eyes[i].hits[RAY_UP].is_double_sided;
        votes->enclosed += eyes[i].hits[RAY_UP].is_double_sided && backs >= LEAST_BACKS;
    }
    return read;
}

static bool is_level(const struct point3 *corners)
{
    return corners[0].y == corners[1].y && corners[0].y == corners[2].y;
}

// Finds the height at which level triangles cover the most, and returns twice that area.
static int64_t find_largest_plane(const struct world *world, int32_t *y)
{
    struct hash_map heights = {0};
    ARRAY(int64_t) areas = {0};
    int64_t largest = 0;
    for (size_t piece = 0; piece < world->ground.count; piece++) {
        const struct world_mesh *mesh = solid_mesh(world, piece);
        for (size_t i = 0; mesh && i < mesh->corners.count; i += 3) {
            const struct point3 *corners = &mesh->corners.items[i];
            if (!is_level(corners) || twice_plan_area(corners) < SEA_LEAST_TWICE_AREA_MM2) {
                continue;
            }
            const struct hash_map_entry *entry =
                hash_map_insert(&heights, number_key((uint32_t)corners[0].y));
            size_t index = (size_t)(entry - heights.entries);
            while (areas.count <= index) {
                ARRAY_PUSH(areas, 0);
            }
            int64_t *area = &areas.items[index];
            *area = min_i64(INT64_MAX / 2, *area + twice_plan_area(corners));
            *y = *area > largest ? corners[0].y : *y;
            largest = max_i64(largest, *area);
        }
    }
    hash_map_finish(&heights, NULL);
    ARRAY_FREE(areas);
    return largest;
}

bool mesh_find_sea(const struct world *world, struct sea *sea)
{
    *sea = (struct sea){.land = BOUNDS_EMPTY};
    struct bounds all = world_bounds(world);
    struct point2 size = point2_sub(all.max, all.min);
    if (find_largest_plane(world, &sea->y) < (int64_t)size.x * size.z) {
        return false;
    }
    int128 bed = 0;
    int128 land = 0;
    bool has_shore = false;
    for (size_t piece = 0; piece < world->ground.count; piece++) {
        const struct world_mesh *mesh = solid_mesh(world, piece);
        for (size_t i = 0; mesh && i < mesh->corners.count; i += 3) {
            const struct point3 *corners = &mesh->corners.items[i];
            int64_t area = twice_plan_area(corners);
            if (is_level(corners) || area <= 0) {
                continue;
            }
            bool is_wet = min_i64(corners[0].y, min_i64(corners[1].y, corners[2].y)) < sea->y;
            bool is_dry = max_i64(corners[0].y, max_i64(corners[1].y, corners[2].y)) > sea->y;
            has_shore = has_shore || (is_wet && is_dry);
            bed += is_dry ? 0 : area;
            land += is_dry ? area : 0;
            sea->land = is_dry ? bounds_union(sea->land, plan_bounds(corners)) : sea->land;
        }
    }
    return has_shore && bed * LAND_PER_BED >= land;
}
