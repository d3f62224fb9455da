// A crumb is a surface too small for a foot, such as a leaf, a door handle or the top of a rail. It
// blocks as any face does, but is never a step. Dropping crumbs first also spares the later steps
// most of a furnished level.
#include "ground/steps.h"
#include "world/disjoint_sets.h"

// A surface is a crumb if its plan's diagonal is under the first, or its mean width under the
// second.
static const double FOOT_LENGTH_MM = 250;
static const double FOOT_WIDTH_MM = 30;
// A surface of a smaller area is loose.
static const double LOOSE_MM2 = 4e6;
// Two floors touch if a corner of one is this near to the other's plane and edge.
static const double TOUCH_MM = 12;
// Across a crack, their gradients must be this alike, and their edges this nearly opposite.
static const double GRADIENT_GAP = 0.1;
static const double OPPOSITE_COSINE = -0.98;

enum {
    // A corner among more faces than this is in a heap, and is compared with only this many.
    NEIGHBOUR_LIMIT = 256
};

struct surface {
    struct bounds bounds;
    double area;
};

// The upward faces in sets. The root of each set has its surface.
struct surfaces {
    const struct import *import;
    uint32_t *parents;
    struct surface *items;
    int64_t work;
};

static void join(struct surfaces *surfaces, uint32_t a, uint32_t b)
{
    a = sets_find(surfaces->parents, a);
    b = sets_find(surfaces->parents, b);
    if (a != b) {
        struct surface both = {bounds_union(surfaces->items[a].bounds, surfaces->items[b].bounds),
                               surfaces->items[a].area + surfaces->items[b].area};
        sets_unite(surfaces->parents, a, b);
        surfaces->items[sets_find(surfaces->parents, a)] = both;
    }
}

static bool is_crumb(struct surfaces *surfaces, uint32_t face)
{
    const struct surface *surface = &surfaces->items[sets_find(surfaces->parents, face)];
    double diagonal_mm = fine_distance(fine_of(surface->bounds.min), fine_of(surface->bounds.max));
    return diagonal_mm < FOOT_LENGTH_MM || surface->area < FOOT_WIDTH_MM * diagonal_mm;
}

static void join_at_vertices(struct surfaces *surfaces, const uint32_t *vertices,
                             size_t vertex_count)
{
    const face_array *faces = &surfaces->import->faces;
    // For each vertex, one more than the last upward face that has it.
    uint32_t *latest = memory_alloc(vertex_count + 1, sizeof *latest);
    for (uint32_t i = 0; i < faces->count; i++) {
        const struct face *face = &faces->items[i];
        surfaces->items[i] = (struct surface){volume_plan(face_volume(face)), face_plan_area(face)};
        for (size_t j = 0; j < 3 && face->kind != FACE_BLOCKER; j++) {
            uint32_t *other = &latest[vertices[3 * (size_t)i + j]];
            if (*other > 0) {
                join(surfaces, i, *other - 1);
            }
            *other = i + 1;
        }
    }
    free(latest);
}

static bool corner_touches(const struct face *face, size_t corner, const struct face *other)
{
    struct fine_point at = face_corner(face, corner);
    struct plane plane = face_plane(other);
    if (fabs(plane_height(&plane, at) - face->corners[corner].y) >= TOUCH_MM) {
        return false;
    }
    struct fine_point heading = fine_heading(at, face_corner(face, corner + 1));
    bool is_in_line = fine_distance(face_plane(face).gradient, plane.gradient) < GRADIENT_GAP;
    for (size_t i = 0; i < 3; i++) {
        struct fine_point from = face_corner(other, i);
        struct fine_point to = face_corner(other, i + 1);
        double gap_mm = fine_segment_distance(from, to, at);
        if (gap_mm < TOUCH_MM || (gap_mm < CRACK_MM && is_in_line &&
                                  fine_dot(heading, fine_heading(from, to)) < OPPOSITE_COSINE)) {
            return true;
        }
    }
    return false;
}

static void join_at_corner(struct surfaces *surfaces, uint32_t index, size_t corner)
{
    const struct face *faces = surfaces->import->faces.items;
    int32_t rise_mm =
        round_up(TOUCH_MM + CRACK_MM * fine_length(face_plane(&faces[index]).gradient));
    struct volume near =
        volume_grown(volume_at(faces[index].corners[corner]), CRACK_MM, rise_mm, rise_mm);
    struct volume_search search =
        volume_search_begin(&surfaces->import->face_tree, near, &surfaces->work);
    uint32_t other = 0;
    for (int i = 0; i < NEIGHBOUR_LIMIT && volume_search_next(&search, &other); i++) {
        if (faces[other].kind == FACE_FLOOR &&
            sets_find(surfaces->parents, other) != sets_find(surfaces->parents, index) &&
            corner_touches(&faces[index], corner, &faces[other])) {
            join(surfaces, index, other);
        }
    }
}

bool *demote_crumbs(struct import *import, const uint32_t *vertices, size_t vertex_count)
{
    struct face *faces = import->faces.items;
    size_t count = import->faces.count;
    struct surfaces surfaces = {import, sets_create(count),
                                memory_alloc(count + 1, sizeof *surfaces.items), 0};
    join_at_vertices(&surfaces, vertices, vertex_count);
    for (uint32_t i = 0; i < count && !effort_is_exhausted(import->effort); i++) {
        for (size_t j = 0; j < 3 && faces[i].kind == FACE_FLOOR && is_crumb(&surfaces, i); j++) {
            join_at_corner(&surfaces, i, j);
            effort_spend(import->effort, &surfaces.work, faces[i].corners[j]);
        }
    }
    bool *is_loose = memory_alloc(count + 1, sizeof *is_loose);
    for (uint32_t i = 0; i < count; i++) {
        if (faces[i].kind != FACE_BLOCKER && !faces[i].is_flat_piece && is_crumb(&surfaces, i)) {
            faces[i].kind = FACE_BLOCKER;
        }
        is_loose[i] = faces[i].kind != FACE_BLOCKER &&
                      surfaces.items[sets_find(surfaces.parents, i)].area < LOOSE_MM2;
    }
    free(surfaces.parents);
    free(surfaces.items);
    return is_loose;
}
