// This is ear clipping, with exact tests on the face's projection along its main axis.
//
// An ear is a convex corner whose triangle no edge enters, and round whose centre the outline
// winds. Such a triangle lies wholly in the face, even where the outline touches itself, and
// cutting it off leaves an outline that winds round exactly the rest.
#include "load/mesh/face.h"

#include <assert.h>
#include <math.h>

struct ring_corner {
    struct point3 at;
    // The face runs anticlockwise in this projection.
    struct point2 flat;
    struct ring_corner *previous;
    struct ring_corner *next;
    // This is set once the corner is known to be no ear, until a neighbour changes.
    bool is_blocked;
};

// These are the corners that are yet to be cut off.
struct ring {
    struct face_cutter *cutter;
    struct ring_corner *current;
    size_t count;
};

static void add_triangle(struct face_cutter *cutter, struct point3 a, struct point3 b,
                         struct point3 c)
{
    const struct point3 corners[3] = {a, b, c};
    ARRAY_APPEND(cutter->triangles, corners, COUNT_OF(corners));
}

static void add_fan(struct face_cutter *cutter, const struct point3 *corners, size_t count,
                    size_t hub)
{
    for (size_t i = 1; i + 1 < count; i++) {
        add_triangle(cutter, corners[hub], corners[(hub + i) % count],
                     corners[(hub + i + 1) % count]);
    }
}

// Adds twice the triangle's area, as a vector along its normal.
static void add_area(struct point3 a, struct point3 b, struct point3 c, double area[3])
{
    const int64_t u[3] = {b.x - a.x, b.y - a.y, b.z - a.z};
    const int64_t v[3] = {c.x - a.x, c.y - a.y, c.z - a.z};
    area[0] += (double)(u[1] * v[2] - u[2] * v[1]);
    area[1] += (double)(u[2] * v[0] - u[0] * v[2]);
    area[2] += (double)(u[0] * v[1] - u[1] * v[0]);
}

// Returns a quad's reflex corner, or 0 if it has none. The quad need not be flat.
static size_t quad_hub(const struct point3 corners[4], const double normal[3])
{
    for (size_t i = 0; i < 4; i++) {
        double area[3] = {0};
        add_area(corners[(i + 3) % 4], corners[i], corners[(i + 1) % 4], area);
        if (area[0] * normal[0] + area[1] * normal[1] + area[2] * normal[2] < 0) {
            return i;
        }
    }
    return 0;
}

static struct ring make_ring(struct face_cutter *cutter, const struct point3 *corners, size_t count,
                             const double normal[3])
{
    int axis = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    axis = fabs(normal[2]) > fabs(normal[axis]) ? 2 : axis;
    int32_t sign = normal[axis] < 0 ? -1 : 1;
    ARRAY_RESERVE(cutter->ring, count);
    struct ring_corner *items = cutter->ring.items;
    for (size_t i = 0; i < count; i++) {
        const int32_t mm[3] = {corners[i].x, corners[i].y, corners[i].z};
        items[i] = (struct ring_corner){
            .at = corners[i],
            .flat = {sign * mm[(axis + 2) % 3], mm[(axis + 1) % 3]},
            .previous = &items[(i + count - 1) % count],
            .next = &items[(i + 1) % count],
        };
    }
    return (struct ring){cutter, items, count};
}

static int64_t turn_at(const struct ring_corner *corner)
{
    return turn(corner->previous->flat, corner->flat, corner->next->flat);
}

static bool is_convex(const struct ring *ring)
{
    for (size_t i = 0; i < ring->count; i++) {
        if (turn_at(&ring->cutter->ring.items[i]) <= 0) {
            return false;
        }
    }
    return true;
}

// Returns true if the corner is repeated, or the outline doubles back at it.
static bool is_spike(const struct ring_corner *corner)
{
    return turn_at(corner) == 0 && dot(point2_sub(corner->previous->flat, corner->flat),
                                       point2_sub(corner->next->flat, corner->flat)) >= 0;
}

static void remove_current(struct ring *ring)
{
    struct ring_corner *corner = ring->current;
    corner->previous->next = corner->next;
    corner->next->previous = corner->previous;
    corner->previous->is_blocked = false;
    corner->next->is_blocked = false;
    ring->current = corner->previous;
    ring->count--;
}

// Removes the spikes among `count` corners from the current one on, and any that this uncovers.
static void remove_spikes(struct ring *ring, size_t count)
{
    while (count > 0 && ring->count >= 3) {
        if (is_spike(ring->current)) {
            remove_current(ring);
            count = (size_t)max_i64((int64_t)count, 2);
        } else {
            ring->current = ring->current->next;
            count--;
        }
    }
}

static void cut_current(struct ring *ring)
{
    const struct ring_corner *corner = ring->current;
    if (turn_at(corner) > 0) {
        add_triangle(ring->cutter, corner->previous->at, corner->at, corner->next->at);
    }
    remove_current(ring);
    remove_spikes(ring, 2);
}

// Returns true if an edge meets the inside of an anticlockwise triangle, or starts within the
// triangle's last side. Cutting along that side would leave the corner in the middle of an edge.
static bool edge_blocks(struct point2 from, struct point2 to, const struct point2 ear[3])
{
    if (turn(ear[2], ear[0], from) == 0 &&
        dot(point2_sub(ear[0], from), point2_sub(ear[2], from)) < 0) {
        return true;
    }
    bool has_left = false;
    bool has_right = false;
    for (int i = 0; i < 3; i++) {
        struct point2 next = ear[(i + 1) % 3];
        if (turn(ear[i], next, from) <= 0 && turn(ear[i], next, to) <= 0) {
            return false;
        }
        int64_t side = turn(from, to, ear[i]);
        has_left |= side > 0;
        has_right |= side < 0;
    }
    return has_left && has_right;
}

// Returns what an edge adds to the outline's winding number round a triangle's centre.
static int edge_winding(struct point2 from, struct point2 to, const struct point2 ear[3])
{
    int64_t triple_x = (int64_t)ear[0].x + ear[1].x + ear[2].x;
    bool starts_before = 3 * (int64_t)from.x <= triple_x;
    if (starts_before == (3 * (int64_t)to.x <= triple_x)) {
        return 0;
    }
    int64_t side = turn(from, to, ear[0]) + turn(from, to, ear[1]) + turn(from, to, ear[2]);
    return starts_before ? side > 0 : -(side < 0);
}

static bool is_ear(const struct ring *ring, const struct ring_corner *corner)
{
    if (turn_at(corner) <= 0) {
        return false;
    }
    const struct point2 ear[3] = {corner->previous->flat, corner->flat, corner->next->flat};
    struct bounds bounds = bounds_of_points(ear, 3);
    int winding = 0;
    for (size_t i = 0; i < ring->count; i++, corner = corner->next) {
        struct point2 from = corner->flat;
        struct point2 to = corner->next->flat;
        ring->cutter->step_count++;
        if (bounds_meet(bounds, bounds_of(from, to)) && edge_blocks(from, to, ear)) {
            return false;
        }
        winding += edge_winding(from, to, ear);
    }
    return winding > 0;
}

// Moves to the next ear, if there is one.
static bool find_ear(struct ring *ring, bool skips_blocked)
{
    for (size_t i = 0; i < ring->count; i++, ring->current = ring->current->next) {
        if (!(skips_blocked && ring->current->is_blocked) && is_ear(ring, ring->current)) {
            return true;
        }
        ring->current->is_blocked = true;
    }
    return false;
}

// Moves to the straight or convex corner with the least triangle, if there is one. An outline that
// crosses itself, as rounding can make it do, may have no ear, and this does the least harm.
static bool find_least_corner(struct ring *ring)
{
    int64_t least = INT64_MAX;
    struct ring_corner *corner = ring->current;
    for (size_t i = 0; i < ring->count; i++, corner = corner->next) {
        int64_t area = turn_at(corner);
        if (area >= 0 && area < least) {
            least = area;
            ring->current = corner;
        }
    }
    return least < INT64_MAX;
}

static bool cut_ears(struct ring *ring, struct error *error)
{
    remove_spikes(ring, ring->count);
    while (ring->count >= 3 &&
           (find_ear(ring, true) || find_ear(ring, false) || find_least_corner(ring))) {
        if (ring->cutter->step_count > FACE_STEP_LIMIT) {
            return error_set(error, "it has too many concave faces with hundreds of corners; "
                                    "export it with its faces triangulated");
        }
        cut_current(ring);
    }
    return true;
}

bool face_check_size(size_t corner_count, struct error *error)
{
    return (corner_count >= 3 && corner_count <= FACE_CORNER_LIMIT) ||
           error_set(error, "a face needs 3 to %d corners, not %zu", FACE_CORNER_LIMIT,
                     corner_count);
}

bool face_cut(struct face_cutter *cutter, const struct point3 *corners, size_t count,
              struct error *error)
{
    assert(count >= 3 && count <= FACE_CORNER_LIMIT);
    cutter->triangles.count = 0;
    double normal[3] = {0};
    for (size_t i = 2; i < count; i++) {
        add_area(corners[0], corners[i - 1], corners[i], normal);
    }
    if (count <= 4) {
        add_fan(cutter, corners, count, count == 4 ? quad_hub(corners, normal) : 0);
        return true;
    }
    struct ring ring = make_ring(cutter, corners, count, normal);
    if (is_convex(&ring)) {
        add_fan(cutter, corners, count, 0);
        return true;
    }
    return cut_ears(&ring, error);
}

void face_cutter_finish(struct face_cutter *cutter)
{
    ARRAY_FREE(cutter->triangles);
    ARRAY_FREE(cutter->ring);
}
