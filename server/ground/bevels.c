// A bevel is a steep face that one steps over, such as a kerb's chamfer or the side of a cobble.
// From some points of each steep face, the fall line is followed both ways. The face is a bevel if
// every such walk soon comes to a floor, within the height of one step.
#include "ground/steps.h"

enum {
    STRIDE_MM = 20,
    WALK_LIMIT_MM = 800,
};

// The points lie in the middle of a face, and this share of the way from there to each corner.
static const double CORNER_SHARE = 0.7;

// Returns the highest upward face at a point that lies within a step of `*y`, and moves `*y` onto
// it. Returns NULL if there is none.
static const struct face *step_onto(const struct import *import, struct fine_point point,
                                    int32_t climb_mm, double *y, int64_t *work)
{
    struct volume column = volume_grown(volume_around(point, *y), 0, climb_mm, climb_mm);
    struct volume_search search = volume_search_begin(&import->face_tree, column, work);
    const struct face *highest = NULL;
    struct stretch heights = {*y - climb_mm, *y + climb_mm};
    for (uint32_t index = 0; volume_search_next(&search, &index);) {
        const struct face *face = &import->faces.items[index];
        struct fine_point corners[3];
        *work += WORK_TEST;
        if (face->kind == FACE_BLOCKER || !convex_holds(face_plan(face, corners), point)) {
            continue;
        }
        struct plane plane = face_plane(face);
        double here = plane_height(&plane, point);
        if (here >= heights.from && here <= heights.to) {
            highest = face;
            heights.from = here;
            *y = here;
        }
    }
    return highest;
}

// `heights` grows to hold those of the walk.
static bool reaches_floor(const struct import *import, const struct face *start,
                          struct fine_point from, double sense, struct stretch *heights,
                          int64_t *work)
{
    struct plane plane = face_plane(start);
    struct fine_point heading = fine_scale(fine_unit(plane.gradient), sense);
    double y = plane_height(&plane, from);
    int32_t gap_mm = 0;
    for (int32_t walked_mm = STRIDE_MM; walked_mm <= WALK_LIMIT_MM; walked_mm += STRIDE_MM) {
        const struct face *face =
            step_onto(import, fine_moved(from, heading, walked_mm), start->climb_mm, &y, work);
        *heights = (struct stretch){lesser(heights->from, y), greater(heights->to, y)};
        gap_mm += face ? 0 : STRIDE_MM;
        if (gap_mm > CRACK_MM || heights->to - heights->from > start->climb_mm) {
            return false;
        }
        if (face && face->kind == FACE_FLOOR) {
            return true;
        }
    }
    return false;
}

static bool is_on_low_bump(const struct import *import, const struct face *face,
                           struct fine_point point, int64_t *work)
{
    struct plane plane = face_plane(face);
    struct stretch heights = {plane_height(&plane, point), plane_height(&plane, point)};
    return reaches_floor(import, face, point, 1, &heights, work) &&
           reaches_floor(import, face, point, -1, &heights, work);
}

static bool try_face(const void *context, uint32_t index, struct point3 *place, int64_t *work)
{
    const struct import *import = context;
    const struct face *face = &import->faces.items[index];
    struct fine_point corners[3];
    struct fine_point middle = convex_middle(face_plan(face, corners));
    bool is_bevel = face->kind == FACE_STEEP && is_on_low_bump(import, face, middle, work);
    for (size_t i = 0; i < 3 && is_bevel; i++) {
        is_bevel =
            is_on_low_bump(import, face, fine_between(middle, corners[i], CORNER_SHARE), work);
    }
    *place = face->corners[0];
    return is_bevel;
}

void find_bevels(struct import *import)
{
    index_array bevels =
        stage_select("finding bevels", import->faces.count, import, try_face, import->effort);
    for (size_t i = 0; i < bevels.count; i++) {
        import->faces.items[bevels.items[i]].kind = FACE_BEVEL;
    }
    ARRAY_FREE(bevels);
}
