#include "shared/geometry/polygon.h"

#include <assert.h>
#include <string.h>

// Does `b` add nothing on the way from `a` to `c`?
static bool is_redundant(struct point2 a, struct point2 b, struct point2 c)
{
    return turn(a, b, c) == 0 && dot(point2_sub(b, a), point2_sub(c, b)) >= 0;
}

static size_t drop_redundant(struct point2 *points, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        while (kept >= 2 && is_redundant(points[kept - 2], points[kept - 1], points[i])) {
            kept--;
        }
        points[kept++] = points[i];
    }
    size_t first = 0;
    while (kept - first >= 3) {
        if (is_redundant(points[kept - 2], points[kept - 1], points[first])) {
            kept--;
        } else if (is_redundant(points[kept - 1], points[first], points[first + 1])) {
            first++;
        } else {
            break;
        }
    }
    if (first > 0) {
        memmove(points, points + first, (kept - first) * sizeof *points);
    }
    return kept - first;
}

static bool check_simple(const struct point2 *points, size_t count, struct error *error)
{
    for (size_t i = 0; i < count; i++) {
        struct point2 a = points[i];
        struct point2 b = points[(i + 1) % count];
        bool meets = turn(a, b, points[(i + 2) % count]) == 0;
        size_t end = i == 0 ? count - 1 : count;
        for (size_t j = i + 2; j < end && !meets; j++) {
            meets = segments_meet(a, b, points[j], points[j + 1 == count ? 0 : j + 1]);
        }
        if (meets) {
            return error_set(error,
                             "the outline crosses or touches itself on the edge from [%.10g, %.10g]"
                             " to [%.10g, %.10g]; list its points in order round the shape",
                             a.x / 1e3, a.z / 1e3, b.x / 1e3, b.z / 1e3);
        }
    }
    return true;
}

bool polygon_normalise(struct point2 *points, size_t *count, struct error *error)
{
    size_t kept = drop_redundant(points, *count);
    *count = kept;
    if (kept < 3) {
        return error_set(error, "the outline has no area; it needs three points not on one line");
    }
    if (!check_simple(points, kept, error)) {
        return false;
    }
    int128 area = 0;
    for (size_t i = 2; i < kept; i++) {
        area += turn(points[0], points[i - 1], points[i]);
    }
    for (size_t i = 0; area < 0 && i < kept / 2; i++) {
        struct point2 swapped = points[i];
        points[i] = points[kept - 1 - i];
        points[kept - 1 - i] = swapped;
    }
    return true;
}

// Can ring[first..last] be cut off as a convex piece, given that it could without its last point?
static bool run_is_piece(const struct point2 *points, const index_array *ring, size_t first,
                         size_t last)
{
    size_t count = ring->count;
    struct point2 start = points[ring->items[first % count]];
    struct point2 second = points[ring->items[(first + 1) % count]];
    struct point2 before = points[ring->items[(last - 2) % count]];
    struct point2 previous = points[ring->items[(last - 1) % count]];
    struct point2 end = points[ring->items[last % count]];
    if (turn(before, previous, end) <= 0 || turn(previous, end, start) <= 0 ||
        turn(end, start, second) <= 0) {
        return false;
    }
    for (size_t i = last + 1; i < first + count; i++) {
        struct point2 other = points[ring->items[i % count]];
        if (turn(start, previous, other) >= 0 && turn(previous, end, other) >= 0 &&
            turn(end, start, other) >= 0) {
            return false;
        }
    }
    return true;
}

// Moves ring[first..last] to a new piece. The run's two ends stay in the ring as well.
static void cut_run(index_array *ring, size_t first, size_t last, index_arrays *pieces)
{
    index_array piece = {0};
    index_array rest = {0};
    for (size_t i = first; i <= last; i++) {
        ARRAY_PUSH(piece, ring->items[i % ring->count]);
    }
    for (size_t i = last; i <= first + ring->count; i++) {
        ARRAY_PUSH(rest, ring->items[i % ring->count]);
    }
    ARRAY_PUSH(*pieces, piece);
    ARRAY_FREE(*ring);
    *ring = rest;
}

// Ear clipping, with each ear grown for as long as it stays convex and empty.
void polygon_split_convex(const struct point2 *points, size_t count, index_arrays *pieces)
{
    index_array ring = {0};
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_PUSH(ring, i);
    }
    size_t first = 0;
    while (ring.count >= 3) {
        assert(first < ring.count && "a simple polygon always has an ear");
        size_t last = first + 1;
        while (last + 1 < first + ring.count && run_is_piece(points, &ring, first, last + 1)) {
            last++;
        }
        if (last == first + 1) {
            first++;
        } else {
            cut_run(&ring, first, last, pieces);
            first = 0;
        }
    }
    ARRAY_FREE(ring);
}

static bool comes_before(struct point2 a, struct point2 b)
{
    return a.x != b.x ? a.x < b.x : a.z < b.z;
}

// Shell's sort, because qsort may allocate.
static void sort_points(struct point2 *points, size_t count)
{
    size_t gap = 1;
    while (gap < count / 3) {
        gap = 3 * gap + 1;
    }
    for (; gap > 0; gap /= 3) {
        for (size_t i = gap; i < count; i++) {
            struct point2 moved = points[i];
            size_t j = i;
            for (; j >= gap && comes_before(moved, points[j - gap]); j -= gap) {
                points[j] = points[j - gap];
            }
            points[j] = moved;
        }
    }
}

// Andrew's monotone chain: out along one side of the sorted points, and back along the other.
size_t polygon_hull(struct point2 *points, size_t count, struct point2 *hull)
{
    sort_points(points, count);
    if (count < 2) {
        memcpy(hull, points, count * sizeof *points);
        return count;
    }
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        while (size >= 2 && turn(hull[size - 2], hull[size - 1], points[i]) <= 0) {
            size--;
        }
        hull[size++] = points[i];
    }
    size_t outward = size;
    for (size_t i = count - 1; i-- > 0;) {
        if (i > 0 && turn(points[0], points[count - 1], points[i]) <= 0) {
            continue;
        }
        while (size > outward && turn(hull[size - 2], hull[size - 1], points[i]) <= 0) {
            size--;
        }
        hull[size++] = points[i];
    }
    return size - 1;
}

bool convex_contains(const struct point2 *points, size_t count, struct point2 point)
{
    struct point2 from = points[count - 1];
    for (size_t i = 0; i < count; i++) {
        if (turn(from, points[i], point) <= 0) {
            return false;
        }
        from = points[i];
    }
    return true;
}
