// Each triangle above cuts a convex part away. What is left is kept as convex fragments.
#include "load/mesh/cover.h"

#include "load/mesh/soup.h"

enum {
    NEIGHBOUR_LIMIT = 200,
    FRAGMENT_LIMIT = 16,
    FRAGMENT_POINT_LIMIT = 16,
    // A triangle's three sides, and the least and the most that it may lie above.
    BORDER_COUNT = 5,
};

// Heights within FLUSH_MM count as equal, and a fragment thinner than SLIVER_MM is not ground.
static const double FLUSH_MM = 10;
static const double SLIVER_MM = 2;

// A point in millimetres from the first corner of the triangle that is being tested.
struct cover_point {
    double x;
    double z;
};

// A linear function of x and z, which gives a height or a distance from a line.
struct linear_function {
    double x;
    double z;
    double constant;
};

struct fragment {
    int count;
    struct cover_point points[FRAGMENT_POINT_LIMIT + BORDER_COUNT];
};

struct fragments {
    int count;
    struct fragment items[FRAGMENT_LIMIT + BORDER_COUNT];
};

static double value_at(struct linear_function function, struct cover_point local_point)
{
    return function.x * local_point.x + function.z * local_point.z + function.constant;
}

static struct cover_point local_point_of(struct point3 point, struct point3 origin)
{
    return (struct cover_point){point.x - origin.x, point.z - origin.z};
}

static struct linear_function through(double x, double z, struct cover_point local_point,
                                      double value)
{
    return (struct linear_function){x, z, value - x * local_point.x - z * local_point.z};
}

static struct linear_function plane_of(const struct point3 corners[3], struct point3 origin)
{
    double normal[3];
    soup_normal(corners, normal);
    return through(-normal[0] / normal[1], -normal[2] / normal[1], local_point_of(*corners, origin),
                   corners->y - origin.y);
}

// Returns the part of the fragment where the function has the given sign.
static struct fragment clip(const struct fragment *fragment, struct linear_function function,
                            double sign)
{
    struct fragment part = {0};
    for (int i = 0; i < fragment->count && part.count + 2 <= (int)COUNT_OF(part.points); i++) {
        struct cover_point a = fragment->points[i];
        struct cover_point b = fragment->points[(i + 1) % fragment->count];
        double a_value = sign * value_at(function, a);
        double b_value = sign * value_at(function, b);
        if (a_value >= 0) {
            part.points[part.count++] = a;
        }
        if (a_value * b_value < 0) {
            double share = a_value / (a_value - b_value);
            part.points[part.count++] =
                (struct cover_point){a.x + (b.x - a.x) * share, a.z + (b.z - a.z) * share};
        }
    }
    return part;
}

static bool has_width(const struct fragment *fragment)
{
    double twice_area = 0;
    double perimeter = 0;
    for (int i = 0; i < fragment->count; i++) {
        struct cover_point a = fragment->points[i];
        struct cover_point b = fragment->points[(i + 1) % fragment->count];
        twice_area += a.z * b.x - a.x * b.z;
        perimeter += fabs(b.x - a.x) + fabs(b.z - a.z);
    }
    return twice_area > SLIVER_MM * perimeter;
}

// Takes away the part where all the borders are positive. Returns false, having done nothing, if
// there is none.
static bool cut_fragment(const struct fragment *fragment,
                         const struct linear_function borders[BORDER_COUNT], struct fragments *rest)
{
    struct fragment inside = *fragment;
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
                         struct linear_function borders[BORDER_COUNT])
{
    for (int i = 0; i < 3; i++) {
        struct cover_point from = local_point_of(other[i], *own);
        struct cover_point to = local_point_of(other[(i + 1) % 3], *own);
        borders[i] = through(to.z - from.z, from.x - to.x, from, 0);
    }
    struct linear_function below = plane_of(own, *own);
    struct linear_function above = plane_of(other, *own);
    struct linear_function gap = {above.x - below.x, above.z - below.z,
                                  above.constant - below.constant};
    borders[3] = (struct linear_function){gap.x, gap.z, gap.constant + FLUSH_MM};
    borders[4] = (struct linear_function){-gap.x, -gap.z, reach_mm - gap.constant};
}

static bool lies_outside(const struct point3 own[3], const struct point3 other[3])
{
    for (int i = 0; i < 3; i++) {
        struct point2 from = xz_of(own[i]);
        struct point2 to = xz_of(own[(i + 1) % 3]);
        if (turn(from, to, xz_of(other[0])) <= 0 && turn(from, to, xz_of(other[1])) <= 0 &&
            turn(from, to, xz_of(other[2])) <= 0) {
            return true;
        }
    }
    return false;
}

// Returns false if there are too many fragments.
static bool cut_fragments(struct fragments *fragments,
                          const struct linear_function borders[BORDER_COUNT], bool *has_cut)
{
    struct fragments rest = {0};
    for (int i = 0; i < fragments->count; i++) {
        if (rest.count >= FRAGMENT_LIMIT || fragments->items[i].count > FRAGMENT_POINT_LIMIT - 2) {
            return false;
        }
        if (cut_fragment(&fragments->items[i], borders, &rest)) {
            *has_cut = true;
        } else {
            rest.items[rest.count++] = fragments->items[i];
        }
    }
    *fragments = rest;
    return true;
}

enum cover cover_of(const struct world_mesh *mesh, const struct box_entry *entry,
                    const bool *is_gone, int32_t reach_mm)
{
    const struct point3 *own = mesh->triangles.items[entry->item].corners;
    struct fragments fragments;
    fragments.count = 1;
    fragments.items[0] =
        (struct fragment){3, {{0, 0}, local_point_of(own[1], *own), local_point_of(own[2], *own)}};
    struct box_search search;
    box_search_begin(&search, box_tree_of(&mesh->triangle_tree), entry->bounds);
    bool has_cut = false;
    int seen = 0;
    for (const struct box_entry *near; fragments.count > 0 && (near = box_search_next(&search));) {
        const struct point3 *other = mesh->triangles.items[near->item].corners;
        if (++seen > NEIGHBOUR_LIMIT) {
            return COVER_SOME;
        }
        if (near == entry || is_gone[near->item] || lies_outside(own, other) ||
            lies_outside(other, own)) {
            continue;
        }
        struct linear_function borders[BORDER_COUNT];
        find_borders(own, other, reach_mm, borders);
        if (!cut_fragments(&fragments, borders, &has_cut)) {
            return COVER_SOME;
        }
    }
    return fragments.count == 0 ? COVER_ALL : has_cut ? COVER_SOME : COVER_NONE;
}
