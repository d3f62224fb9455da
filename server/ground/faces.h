// A face is one of the level's triangles, with what an import has learnt of it.
#pragma once

#include "ground/volume_tree.h"
#include "regions/convex.h"
#include "world/mesh.h"

enum {
    // Levels are built exactly to the limits, and then rounded. So a step may be this much higher
    // than the climb, and a ceiling this much lower than the height.
    SLACK_MM = 5,
    // A crack up to this wide is walked over.
    CRACK_MM = 100,
};

// Every face blocks. The kinds from FACE_FLOOR on can be ground too.
enum face_kind {
    FACE_BLOCKER,
    // The face looks upwards, but is steeper than the slope.
    FACE_STEEP,
    FACE_FLOOR,
    // The face is steep, but is the side of a bump that is no higher than a step.
    FACE_BEVEL,
    // The face was added to close a crack.
    FACE_FILLER,
};

struct face {
    struct point3 corners[3];
    // This is the highest step up from this face, with its slack.
    int32_t climb_mm;
    // This is the highest drop from this face, or 0 for none.
    int32_t drop_mm;
    // Other ground that lies up to this far beneath the face still takes its place. So a road is
    // not buried by the error of a heightmap's triangles.
    int32_t yield_mm;
    enum face_kind kind;
    // A face that costs 0 takes the place of the ground beneath it, but has none of its own.
    int32_t cost;
    bool is_double_sided;
    // The face comes from a polygon or a grid, and not from a mesh.
    bool is_flat_piece;
};

typedef ARRAY(struct face) face_array;

static inline bool face_is_ground(const struct face *face)
{
    return face->kind >= FACE_FLOOR;
}

// Appends those of a mesh's triangles that have some area, and either a cost of their own or none.
void faces_add_mesh(face_array *faces, const struct world_mesh *mesh, int32_t headroom_mm,
                    bool wants_costs);

// Drops each face that repeats an earlier one. Returns a number for each corner of the rest, which
// is the same for equal points, and sets `*vertex_count`. Release the result with free().
uint32_t *faces_number_vertices(face_array *faces, size_t *vertex_count);

// Side 3i + j runs from corner j of face i to its next corner. Returns, for each side of a ground
// face, a side of another ground face that runs the opposite way between the same points, or else
// MESH_NONE.
index_array faces_find_twins(const face_array *faces, const uint32_t *vertices,
                             size_t vertex_count);

// Returns a tree of the faces from `first` on.
volume_tree faces_index(const face_array *faces, size_t first);

static inline struct volume face_volume(const struct face *face)
{
    return volume_union(volume_at(face->corners[0]),
                        volume_union(volume_at(face->corners[1]), volume_at(face->corners[2])));
}

static inline struct fine_point face_corner(const struct face *face, size_t index)
{
    return fine_of(xz_of(face->corners[index % 3]));
}

// Returns the face as seen from above, in `points`. It is anticlockwise if the face looks upwards.
static inline struct convex face_plan(const struct face *face, struct fine_point points[3])
{
    for (size_t i = 0; i < 3; i++) {
        points[i] = face_corner(face, i);
    }
    return (struct convex){points, 3};
}

// The area is negative if the face looks downwards.
static inline double face_plan_area(const struct face *face)
{
    const struct point3 *corners = face->corners;
    return (double)turn(xz_of(corners[0]), xz_of(corners[1]), xz_of(corners[2])) / 2;
}

struct plane {
    struct fine_point origin;
    double y;
    // This is the rise in a millimetre along each axis.
    struct fine_point gradient;
};

// The face must have some area in plan.
static inline struct plane face_plane(const struct face *face)
{
    struct fine_point origin = face_corner(face, 0);
    struct fine_point first = fine_sub(face_corner(face, 1), origin);
    struct fine_point second = fine_sub(face_corner(face, 2), origin);
    double first_rise = face->corners[1].y - face->corners[0].y;
    double second_rise = face->corners[2].y - face->corners[0].y;
    struct fine_point sum = fine_sub(fine_scale(fine_left(first), second_rise),
                                     fine_scale(fine_left(second), first_rise));
    return (struct plane){origin, face->corners[0].y,
                          fine_scale(sum, 1 / fine_cross(first, second))};
}

static inline double plane_height(const struct plane *plane, struct fine_point point)
{
    return plane->y + fine_dot(plane->gradient, fine_sub(point, plane->origin));
}

// Returns the box round a polygon that lies in a plane.
static inline struct volume plane_volume(const struct plane *plane, struct convex plan)
{
    struct volume volume = VOLUME_EMPTY;
    for (size_t i = 0; i < plan.count; i++) {
        volume = volume_union(volume,
                              volume_around(plan.points[i], plane_height(plane, plan.points[i])));
    }
    return volume;
}

static inline struct point3 plane_point(const struct plane *plane, struct fine_point point)
{
    return at_height(fine_round(point), round_down(plane_height(plane, point) + 0.5));
}
