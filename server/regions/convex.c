#include "regions/convex.h"

// A point this near to a clipping line counts as on it.
static const double ON_LINE_MM = 1e-5;
static const double SAME_POINT_MM = 1e-3;
static const double SLIVER_MM = 0.01;
// The direction of a shorter edge is too uncertain to move that edge outwards.
static const double SHORT_EDGE_MM = 0.1;
// This is what rounding can add to a cross product, in square millimetres.
static const double CROSS_ERROR = 1e-6;

double convex_area(struct convex polygon)
{
    double twice = 0;
    for (size_t i = 2; i < polygon.count; i++) {
        twice += fine_cross(fine_sub(polygon.points[i - 1], polygon.points[0]),
                            fine_sub(polygon.points[i], polygon.points[0]));
    }
    return twice / 2;
}

struct fine_point convex_middle(struct convex polygon)
{
    struct fine_point sum = {0, 0};
    for (size_t i = 0; i < polygon.count; i++) {
        sum = fine_add(sum, polygon.points[i]);
    }
    return fine_scale(sum, 1 / (double)polygon.count);
}

struct fine_bounds convex_bounds(struct convex polygon)
{
    struct fine_bounds bounds = {polygon.points[0], polygon.points[0]};
    for (size_t i = 1; i < polygon.count; i++) {
        struct fine_point at = polygon.points[i];
        bounds.min = (struct fine_point){lesser(bounds.min.x, at.x), lesser(bounds.min.z, at.z)};
        bounds.max = (struct fine_point){greater(bounds.max.x, at.x), greater(bounds.max.z, at.z)};
    }
    return bounds;
}

static void append(struct convex_buffer *polygon, struct fine_point point)
{
    if (polygon->count < CONVEX_CAPACITY) {
        polygon->points[polygon->count++] = point;
    }
}

void convex_keep(struct convex_buffer *polygon, struct fine_point on_line, struct fine_point inward)
{
    double depths[CONVEX_CAPACITY];
    bool is_cut = false;
    for (size_t i = 0; i < polygon->count; i++) {
        depths[i] = fine_dot(inward, fine_sub(polygon->points[i], on_line));
        is_cut |= depths[i] < -ON_LINE_MM;
    }
    if (!is_cut) {
        return;
    }
    struct convex_buffer whole;
    convex_copy(&whole, convex_of(polygon));
    polygon->count = 0;
    for (size_t i = 0; i < whole.count; i++) {
        size_t next = i + 1 < whole.count ? i + 1 : 0;
        if (depths[i] >= -ON_LINE_MM) {
            append(polygon, whole.points[i]);
        }
        if (greater(depths[i], depths[next]) > ON_LINE_MM &&
            lesser(depths[i], depths[next]) < -ON_LINE_MM) {
            double share = depths[i] / (depths[i] - depths[next]);
            append(polygon, fine_between(whole.points[i], whole.points[next], share));
        }
    }
}

void convex_keep_in(struct convex_buffer *polygon, struct convex other, double margin_mm)
{
    for (size_t i = 0; i < other.count; i++) {
        struct fine_point edge = fine_sub(convex_after(other, i), other.points[i]);
        double length = fine_length(edge);
        if (length >= SHORT_EDGE_MM) {
            struct fine_point inward = fine_left(fine_scale(edge, 1 / length));
            convex_keep(polygon, fine_moved(other.points[i], inward, -margin_mm), inward);
        }
    }
}

void convex_keep_in_bounds(struct convex_buffer *polygon, struct fine_bounds bounds)
{
    convex_keep(polygon, bounds.min, (struct fine_point){1, 0});
    convex_keep(polygon, bounds.max, (struct fine_point){-1, 0});
    convex_keep(polygon, bounds.min, (struct fine_point){0, 1});
    convex_keep(polygon, bounds.max, (struct fine_point){0, -1});
}

static bool is_same_point(struct fine_point a, struct fine_point b)
{
    return fabs(a.x - b.x) + fabs(a.z - b.z) <= SAME_POINT_MM;
}

bool convex_tidy(struct convex_buffer *polygon)
{
    struct fine_point *points = polygon->points;
    size_t kept = 0;
    for (size_t i = 0; i < polygon->count; i++) {
        if (kept == 0 || !is_same_point(points[i], points[kept - 1])) {
            points[kept++] = points[i];
        }
    }
    while (kept > 1 && is_same_point(points[0], points[kept - 1])) {
        kept--;
    }
    polygon->count = kept;
    if (kept < 3) {
        return false;
    }
    struct fine_bounds bounds = convex_bounds(convex_of(polygon));
    return 2 * convex_area(convex_of(polygon)) > SLIVER_MM * fine_distance(bounds.min, bounds.max);
}

static struct fine_point longest_heading(struct convex polygon)
{
    struct fine_point longest = {SAME_POINT_MM, 0};
    for (size_t i = 0; i < polygon.count; i++) {
        struct fine_point edge = fine_sub(convex_after(polygon, i), polygon.points[i]);
        longest = fine_dot(edge, edge) > fine_dot(longest, longest) ? edge : longest;
    }
    return fine_unit(longest);
}

static void reverse(struct fine_point *points, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        struct fine_point point = points[i];
        points[i] = points[count - 1 - i];
        points[count - 1 - i] = point;
    }
}

// It starts from a rectangle along the longest edge, so that sharp corners grow no spikes.
void convex_grow(struct convex_buffer *polygon, double margin_mm)
{
    struct convex_buffer given;
    convex_copy(&given, convex_of(polygon));
    struct fine_point origin = given.points[0];
    struct fine_point ahead = longest_heading(convex_of(&given));
    struct fine_point aside = fine_left(ahead);
    struct stretch along = {0, 0};
    struct stretch across = {0, 0};
    for (size_t i = 1; i < given.count; i++) {
        double forwards = fine_dot(fine_sub(given.points[i], origin), ahead);
        double sideways = fine_dot(fine_sub(given.points[i], origin), aside);
        along = (struct stretch){lesser(along.from, forwards), greater(along.to, forwards)};
        across = (struct stretch){lesser(across.from, sideways), greater(across.to, sideways)};
    }
    struct fine_point back = fine_moved(origin, ahead, along.from - margin_mm);
    struct fine_point front = fine_moved(origin, ahead, along.to + margin_mm);
    polygon->points[0] = fine_moved(back, aside, across.from - margin_mm);
    polygon->points[1] = fine_moved(front, aside, across.from - margin_mm);
    polygon->points[2] = fine_moved(front, aside, across.to + margin_mm);
    polygon->points[3] = fine_moved(back, aside, across.to + margin_mm);
    polygon->count = 4;
    if (across.to - across.from <= 3 * margin_mm) {
        return;
    }
    if (convex_area(convex_of(&given)) < 0) {
        reverse(given.points, given.count);
    }
    if (convex_tidy(&given)) {
        convex_keep_in(polygon, convex_of(&given), margin_mm);
        convex_tidy(polygon);
    }
}

static int compare_points(const void *left, const void *right)
{
    const struct fine_point *a = left;
    const struct fine_point *b = right;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->z > b->z) - (a->z < b->z);
}

// Appends the half of a hull that runs from the first point to just before the last, by Andrew's
// monotone chain. Returns false if the buffer overflows.
static bool add_half_hull(const struct fine_point *points, size_t count, struct convex_buffer *hull)
{
    size_t first = hull->count;
    for (size_t i = 0; i < count; i++) {
        for (; hull->count >= first + 2; hull->count--) {
            const struct fine_point *last = &hull->points[hull->count - 1];
            if (fine_cross(fine_sub(*last, last[-1]), fine_sub(points[i], *last)) > CROSS_ERROR) {
                break;
            }
        }
        if (hull->count == CONVEX_CAPACITY) {
            return false;
        }
        hull->points[hull->count++] = points[i];
    }
    hull->count--;
    return true;
}

void convex_hull(struct fine_point *points, size_t count, struct convex_buffer *hull)
{
    hull->count = 0;
    if (count == 0) {
        return;
    }
    qsort(points, count, sizeof *points, compare_points);
    bool fits = add_half_hull(points, count, hull);
    reverse(points, count);
    if (fits && add_half_hull(points, count, hull) && hull->count <= CONVEX_CAPACITY / 2) {
        return;
    }
    struct fine_bounds box = convex_bounds((struct convex){points, count});
    const struct fine_point corners[] = {
        box.min, {box.min.x, box.max.z}, box.max, {box.max.x, box.min.z}};
    convex_copy(hull, (struct convex){corners, COUNT_OF(corners)});
}

bool convex_excludes(struct convex polygon, struct convex other, double depth_mm)
{
    for (size_t i = 0; i < polygon.count; i++) {
        struct fine_point from = polygon.points[i];
        struct fine_point edge = fine_sub(convex_after(polygon, i), from);
        double deepest = -INFINITY;
        for (size_t j = 0; j < other.count; j++) {
            deepest = greater(deepest, fine_cross(edge, fine_sub(other.points[j], from)));
        }
        // Signed squares are compared, which saves the root of the edge's length.
        if (deepest * fabs(deepest) <= depth_mm * fabs(depth_mm) * fine_dot(edge, edge)) {
            return true;
        }
    }
    return false;
}

bool convex_holds(struct convex polygon, struct fine_point point)
{
    for (size_t i = 0; i < polygon.count; i++) {
        struct fine_point edge = fine_sub(convex_after(polygon, i), polygon.points[i]);
        if (fine_cross(edge, fine_sub(point, polygon.points[i])) < -CROSS_ERROR) {
            return false;
        }
    }
    return true;
}

bool convex_covers(struct convex outer, struct convex inner)
{
    for (size_t i = 0; i < inner.count; i++) {
        if (!convex_holds(outer, inner.points[i])) {
            return false;
        }
    }
    return true;
}

bool convex_keep_stretch(struct convex polygon, struct fine_point a, struct fine_point b,
                         double margin_mm, struct stretch *stretch)
{
    for (size_t i = 0; i < polygon.count; i++) {
        struct fine_point from = polygon.points[i];
        struct fine_point edge = fine_sub(convex_after(polygon, i), from);
        double margin = margin_mm * fine_length(edge);
        if (!stretch_keep(stretch, fine_cross(edge, fine_sub(a, from)) + margin,
                          fine_cross(edge, fine_sub(b, from)) + margin)) {
            return false;
        }
    }
    return true;
}

void convex_list_add(struct convex_list *list, struct convex polygon)
{
    ARRAY_APPEND(list->points, polygon.points, polygon.count);
    ARRAY_PUSH(list->ends, (uint32_t)list->points.count);
}

void convex_list_truncate(struct convex_list *list, size_t count)
{
    list->ends.count = count;
    list->points.count = count > 0 ? list->ends.items[count - 1] : 0;
}

void convex_list_finish(struct convex_list *list)
{
    ARRAY_FREE(list->points);
    ARRAY_FREE(list->ends);
}
