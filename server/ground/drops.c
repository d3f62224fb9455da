// Finds where a character can step off a ledge and land on lower ground.
//
// Places are spaced along each wall. From each, the search looks straight outwards for the nearest
// landing with room. The character must fit on the way across and down, and the straight line that
// its path takes must pass through nothing.
//
//               across
//     =======o - - - - +
//            |\        :
//      ledge |  \ line : down
//            |    \    :
//            +=========o=====
#include "ground/slices.h"
#include "ground/steps.h"

enum {
    // A steered character of the default radius finds an entrance within 0.9 m.
    SPACING_MM = 1500,
    // A drop starts this far inside the rim, so that the ledge is the ground nearest to its start.
    START_INSET_MM = 20,
    // A character's centre keeps this much more than its radius from the rim, at either end.
    MARGIN_MM = 60,
    STRIDE_MM = 150,
    // Beyond this many strides, the search goes on only over a slope, and so leaps no gap.
    FREE_STRIDES = 2,
    LINE_HALF_WIDTH_MM = 10,
};

// An octagon round a circle has corners this share of the radius to either side of each axis.
static const double OCTAGON_SIDE = 0.4143;

struct ledge {
    uint32_t wall;
    // This counts the places along the wall.
    int32_t number;
    uint32_t piece;
    struct fine_point at;
    struct fine_point outward;
    double y;
    // Only the thread that tries this ledge writes its drop.
    struct mesh_drop drop;
};

typedef ARRAY(struct ledge) ledge_array;

struct drop_stage {
    const struct import *import;
    volume_tree rims;
    ledge_array ledges;
};

// The search from one ledge for one radius.
struct descent {
    const struct drop_stage *stage;
    const struct ledge *ledge;
    const struct face *face;
    int32_t radius_mm;
    int64_t *work;
};

static struct fine_point point_off(const struct ledge *ledge, double out_mm, double aside_mm)
{
    return fine_moved(fine_moved(ledge->at, ledge->outward, out_mm), fine_left(ledge->outward),
                      aside_mm);
}

// Is there no face over a polygon, between two heights above a plane?
static bool is_clear(const struct descent *descent, struct convex plan, struct plane plane,
                     struct stretch heights)
{
    const struct import *import = descent->stage->import;
    struct volume space = volume_grown(plane_volume(&plane, plan), 0, -round_down(heights.from),
                                       round_up(heights.to));
    struct volume_search search = volume_search_begin(&import->face_tree, space, descent->work);
    for (uint32_t index = 0; volume_search_next(&search, &index);) {
        struct relative_polygon whole;
        struct relative_polygon slice;
        *descent->work += WORK_CLIP;
        face_relative_to(&import->faces.items[index], &plane, &whole);
        slice_between(&whole, heights, &slice);
        if (slice.plan.count > 0) {
            convex_grow(&slice.plan, 1);
            if (convex_overlap(convex_of(&slice.plan), plan, 0)) {
                return false;
            }
        }
    }
    return true;
}

// Tests a strip that runs outwards from the ledge.
static bool strip_is_clear(const struct descent *descent, struct stretch out_mm,
                           double half_width_mm, struct plane plane, struct stretch heights)
{
    const struct ledge *ledge = descent->ledge;
    const struct fine_point corners[] = {
        point_off(ledge, out_mm.from, -half_width_mm), point_off(ledge, out_mm.to, -half_width_mm),
        point_off(ledge, out_mm.to, half_width_mm), point_off(ledge, out_mm.from, half_width_mm)};
    return is_clear(descent, (struct convex){corners, COUNT_OF(corners)}, plane, heights);
}

static bool way_is_clear(const struct descent *descent, double out_mm, double fall_mm)
{
    const struct ledge *ledge = descent->ledge;
    double climb_mm = descent->face->climb_mm;
    double headroom_mm = descent->stage->import->headroom_mm;
    double radius_mm = greater(descent->radius_mm, LINE_HALF_WIDTH_MM);
    double side_mm = radius_mm * OCTAGON_SIDE;
    const struct fine_point octagon[] = {point_off(ledge, out_mm - radius_mm, -side_mm),
                                         point_off(ledge, out_mm - side_mm, -radius_mm),
                                         point_off(ledge, out_mm + side_mm, -radius_mm),
                                         point_off(ledge, out_mm + radius_mm, -side_mm),
                                         point_off(ledge, out_mm + radius_mm, side_mm),
                                         point_off(ledge, out_mm + side_mm, radius_mm),
                                         point_off(ledge, out_mm - side_mm, radius_mm),
                                         point_off(ledge, out_mm - radius_mm, side_mm)};
    struct plane level = {ledge->at, ledge->y, {0, 0}};
    struct plane line = {ledge->at, ledge->y, fine_scale(ledge->outward, -fall_mm / out_mm)};
    // The landing is ground, so the headroom above it needs no test.
    return strip_is_clear(descent, (struct stretch){-START_INSET_MM, out_mm}, radius_mm, level,
                          (struct stretch){climb_mm, headroom_mm}) &&
           is_clear(descent, (struct convex){octagon, COUNT_OF(octagon)}, level,
                    (struct stretch){headroom_mm - fall_mm, headroom_mm}) &&
           strip_is_clear(descent, (struct stretch){START_INSET_MM, out_mm}, LINE_HALF_WIDTH_MM,
                          line, (struct stretch){climb_mm, headroom_mm});
}

// Finds the highest ground at a point within some heights. Fails if it has no room for the radius.
static bool find_standing(const struct descent *descent, struct fine_point point,
                          struct stretch heights, double *y)
{
    const struct import *import = descent->stage->import;
    struct volume column =
        volume_union(volume_around(point, heights.from), volume_around(point, heights.to));
    struct volume_search search =
        volume_search_begin(&import->stitching.piece_tree, column, descent->work);
    uint32_t highest = MESH_NONE;
    for (uint32_t piece = 0; volume_search_next(&search, &piece);) {
        struct plane plane = piece_plane(import, piece);
        double here = plane_height(&plane, point);
        *descent->work += WORK_TEST;
        if (piece_is_ground(import, piece) && here >= heights.from && here <= heights.to &&
            convex_holds(piece_plan(import, piece), point)) {
            highest = piece;
            heights.from = here;
        }
    }
    *y = heights.from;
    return highest != MESH_NONE && piece_has_room_at(import, &descent->stage->rims, highest, point,
                                                     descent->radius_mm, descent->work);
}

static bool find_landing(const struct descent *descent, struct point3 *landing)
{
    const struct ledge *ledge = descent->ledge;
    double climb_mm = descent->face->climb_mm;
    double deepest_mm = descent->face->drop_mm + SLACK_MM;
    double inset_mm = descent->radius_mm + MARGIN_MM;
    struct stretch top = {ledge->y - climb_mm - inset_mm, ledge->y + climb_mm + inset_mm};
    double y = 0;
    if (!find_standing(descent, point_off(ledge, -inset_mm, 0), top, &y)) {
        return false;
    }
    for (int strides = 0; strides <= FREE_STRIDES + deepest_mm / STRIDE_MM; strides++) {
        double out_mm = inset_mm + strides * STRIDE_MM;
        struct fine_point point = point_off(ledge, out_mm, 0);
        if (find_standing(descent, point,
                          (struct stretch){ledge->y - deepest_mm, ledge->y + climb_mm}, &y)) {
            *landing = at_height(fine_round(point), round_down(y + 0.5));
            return ledge->y - y > climb_mm && way_is_clear(descent, out_mm, ledge->y - y);
        }
        if (strides >= FREE_STRIDES &&
            strip_is_clear(descent, (struct stretch){out_mm - 1, out_mm}, 1,
                           (struct plane){ledge->at, ledge->y, {0, 0}},
                           (struct stretch){-deepest_mm, 0})) {
            return false;
        }
    }
    return false;
}

// Tries the widest radius first, since its drop serves all the others.
static bool try_ledge(const void *context, uint32_t index, struct point3 *place, int64_t *work)
{
    const struct drop_stage *stage = context;
    const struct import *import = stage->import;
    struct ledge *ledge = &stage->ledges.items[index];
    struct plane plane = piece_plane(import, ledge->piece);
    *place = ledge->drop.from = plane_point(&plane, point_off(ledge, -START_INSET_MM, 0));
    struct descent descent = {stage, ledge, .face = piece_face(import, ledge->piece)};
    descent.work = work;
    for (size_t i = import->radius_count; i-- > 0;) {
        descent.radius_mm = import->radii_mm[i];
        if (find_landing(&descent, &ledge->drop.to)) {
            ledge->drop.max_radius_mm = descent.radius_mm;
            return true;
        }
    }
    return false;
}

// A wall is divided into equal stretches. This adds the middle of each that lies on a given rim.
static void add_ledges(const struct import *import, const struct rim *rim, ledge_array *ledges)
{
    const struct mesh_wall *wall = &import->ground->walls.items[rim->wall];
    struct fine_point start = fine_of(wall->from);
    double length_mm = fine_distance(start, fine_of(wall->to));
    if (length_mm == 0) {
        return;
    }
    struct fine_point heading = fine_heading(start, fine_of(wall->to));
    double step_mm = length_mm / round_up(length_mm / SPACING_MM);
    double first_mm = fine_dot(heading, fine_sub(rim->from, start));
    double last_mm = fine_dot(heading, fine_sub(rim->to, start));
    struct plane plane = piece_plane(import, rim->piece);
    for (int32_t i = round_up(first_mm / step_mm - 0.5); (i + 0.5) * step_mm < last_mm; i++) {
        struct ledge ledge = {rim->wall, i, rim->piece,
                              .outward = fine_scale(fine_left(heading), -1)};
        ledge.at = fine_between(rim->from, rim->to,
                                ((i + 0.5) * step_mm - first_mm) / greater(last_mm - first_mm, 1));
        ledge.y = plane_height(&plane, ledge.at);
        ARRAY_PUSH(*ledges, ledge);
    }
}

static int compare_ledges(const void *left, const void *right)
{
    const struct ledge *a = left;
    const struct ledge *b = right;
    if (a->wall != b->wall) {
        return sign_of((int64_t)a->wall - b->wall);
    }
    return a->number != b->number ? sign_of((int64_t)a->number - b->number)
                                  : sign_of((int64_t)a->piece - b->piece);
}

// A curved ledge has many short walls, and needs no drop from each.
static bool adds_nothing(const struct mesh_drop *drop, const struct mesh_drop *last)
{
    int64_t near_mm = SPACING_MM / 2;
    return drop->max_radius_mm <= last->max_radius_mm &&
           distance3_squared(drop->to, last->to) < near_mm * near_mm;
}

void find_drops(struct import *import)
{
    struct mesh_ground *ground = import->ground;
    struct drop_stage stage = {import, .rims = index_rims(import)};
    for (size_t i = 0; i < import->stitching.rims.count; i++) {
        const struct rim *rim = &import->stitching.rims.items[i];
        if (rim->wall != MESH_NONE && piece_is_ground(import, rim->piece) &&
            piece_face(import, rim->piece)->drop_mm > 0) {
            add_ledges(import, rim, &stage.ledges);
        }
    }
    if (stage.ledges.count > 0) {
        qsort(stage.ledges.items, stage.ledges.count, sizeof(struct ledge), compare_ledges);
    }
    index_array found =
        stage_select("finding drops", stage.ledges.count, &stage, try_ledge, import->effort);
    for (size_t i = 0; i < found.count; i++) {
        const struct mesh_drop *drop = &stage.ledges.items[found.items[i]].drop;
        if (ground->drops.count == 0 || !adds_nothing(drop, &ARRAY_LAST(ground->drops))) {
            ARRAY_PUSH(ground->drops, *drop);
        }
    }
    ARRAY_FREE(found);
    ARRAY_FREE(stage.ledges);
    ARRAY_FREE(stage.rims);
}
