// Each triangle above takes a convex part away, and what is left is kept as convex shreds.
#include "load/mesh/cover.h"

#include "load/mesh/soup.h"

enum {
    CROWD_LIMIT = 200,
    SHRED_LIMIT = 16,
    SHRED_POINT_LIMIT = 16,
    // A triangle's three sides, and the least and the most that it may lie above.
    BORDER_COUNT = 5,
};

// Heights this near count as one, and anything thinner than this is no ground.
static const double FLUSH_MM = 10;
static const double HAIR_MM = 2;

// In millimetres from the first corner of the triangle in question.
struct spot {
    double x;
    double z;
};

// A height, or a distance from a line, as a function of the place in plan.
struct linear {
    double x;
    double z;
    double constant;
};

struct shred {
    int count;
    struct spot points[SHRED_POINT_LIMIT + BORDER_COUNT];
};

struct shreds {
    int count;
    struct shred items[SHRED_LIMIT + BORDER_COUNT];
};

static double value_at(struct linear function, struct spot spot)
{
    return function.x * spot.x + function.z * spot.z + function.constant;
}

static struct spot spot_of(struct point3 point, struct point3 origin)
{
    return (struct spot){point.x - origin.x, point.z - origin.z};
}

static struct linear through(double x, double z, struct spot spot, double value)
{
    return (struct linear){x, z, value - x * spot.x - z * spot.z};
}

static struct linear plane_of(const struct point3 corners[3], struct point3 origin)
{
    double normal[3];
    soup_normal(corners, normal);
    return through(-normal[0] / normal[1], -normal[2] / normal[1], spot_of(*corners, origin),
                   corners->y - origin.y);
}

// The part where the function has the sign.
static struct shred clip(const struct shred *shred, struct linear function, double sign)
{
    struct shred part = {0};
    for (int i = 0; i < shred->count && part.count + 2 <= (int)COUNT_OF(part.points); i++) {
        struct spot a = shred->points[i];
        struct spot b = shred->points[(i + 1) % shred->count];
        double a_value = sign * value_at(function, a);
        double b_value = sign * value_at(function, b);
        if (a_value >= 0) {
            part.points[part.count++] = a;
        }
        if (a_value * b_value < 0) {
            double share = a_value / (a_value - b_value);
            part.points[part.count++] =
                (struct spot){a.x + (b.x - a.x) * share, a.z + (b.z - a.z) * share};
        }
    }
    return part;
}

static bool has_width(const struct shred *shred)
{
    double twice_area = 0;
    double perimeter = 0;
    for (int i = 0; i < shred->count; i++) {
        struct spot a = shred->points[i];
        struct spot b = shred->points[(i + 1) % shred->count];
        twice_area += a.z * b.x - a.x * b.z;
        perimeter += fabs(b.x - a.x) + fabs(b.z - a.z);
    }
    return twice_area > HAIR_MM * perimeter;
}

// Takes away the part where all the borders are positive. Returns false, having done nothing, if
// there is none.
static bool cut_shred(const struct shred *shred, const struct linear borders[BORDER_COUNT],
                      struct shreds *rest)
{
    struct shred inside = *shred;
    int count = rest->count;
    for (int i = 0; i < BORDER_COUNT; i++) {
        rest->items[count] = clip(&inside, borders[i], -1);
        count += has_width(&rest->items[count]);
        inside = clip(&inside, borders[i], 1);
    }
    if (!has_width(&inside)) {
        return false;
    }
    rest->count = count;
    return true;
}

static void find_borders(const struct point3 own[3], const struct point3 other[3], double reach_mm,
                         struct linear borders[BORDER_COUNT])
{
    for (int i = 0; i < 3; i++) {
        struct spot from = spot_of(other[i], *own);
        struct spot to = spot_of(other[(i + 1) % 3], *own);
        borders[i] = through(to.z - from.z, from.x - to.x, from, 0);
    }
    struct linear below = plane_of(own, *own);
    struct linear above = plane_of(other, *own);
    struct linear gap = {above.x - below.x, above.z - below.z, above.constant - below.constant};
    borders[3] = (struct linear){gap.x, gap.z, gap.constant + FLUSH_MM};
    borders[4] = (struct linear){-gap.x, -gap.z, reach_mm - gap.constant};
}

static bool lies_outside(const struct point3 own[3], const struct point3 other[3])
{
    for (int i = 0; i < 3; i++) {
        struct point2 from = plan_of(own[i]);
        struct point2 to = plan_of(own[(i + 1) % 3]);
        if (turn(from, to, plan_of(other[0])) <= 0 && turn(from, to, plan_of(other[1])) <= 0 &&
            turn(from, to, plan_of(other[2])) <= 0) {
            return true;
        }
    }
    return false;
}

// Returns false if the shreds grow too many.
static bool cut_shreds(struct shreds *shreds, const struct linear borders[BORDER_COUNT],
                       bool *has_cut)
{
    struct shreds rest = {0};
    for (int i = 0; i < shreds->count; i++) {
        if (rest.count >= SHRED_LIMIT || shreds->items[i].count > SHRED_POINT_LIMIT - 2) {
            return false;
        }
        if (cut_shred(&shreds->items[i], borders, &rest)) {
            *has_cut = true;
        } else {
            rest.items[rest.count++] = shreds->items[i];
        }
    }
    *shreds = rest;
    return true;
}

enum cover cover_of(const struct world_mesh *mesh, const struct box_entry *entry,
                    const bool *is_gone, int32_t reach_mm)
{
    const struct point3 *own = mesh->triangles.items[entry->item].corners;
    struct shreds shreds;
    shreds.count = 1;
    shreds.items[0] = (struct shred){3, {{0, 0}, spot_of(own[1], *own), spot_of(own[2], *own)}};
    struct box_search search;
    box_search_begin(&search, box_tree_of(&mesh->triangle_tree), entry->bounds);
    bool has_cut = false;
    int seen = 0;
    for (const struct box_entry *near; shreds.count > 0 && (near = box_search_next(&search));) {
        const struct point3 *other = mesh->triangles.items[near->item].corners;
        if (++seen > CROWD_LIMIT) {
            return COVER_SOME;
        }
        if (near == entry || is_gone[near->item] || lies_outside(own, other) ||
            lies_outside(other, own)) {
            continue;
        }
        struct linear borders[BORDER_COUNT];
        find_borders(own, other, reach_mm, borders);
        if (!cut_shreds(&shreds, borders, &has_cut)) {
            return COVER_SOME;
        }
    }
    return shreds.count == 0 ? COVER_ALL : has_cut ? COVER_SOME : COVER_NONE;
}
