// Cuts out of each piece what has no room to stand on it. Another face cuts in two ways:
//
//          |    |  headroom
//          |    |      A blocker is whatever lies between a step and the headroom above the piece.
//        __|____|  climb
//       |              A cover is other ground within a step above it, which takes its place.
//   ====+========  the piece
#include "ground/slices.h"
#include "ground/steps.h"
#include "ground/subtract.h"

// An upright wall has no area in plan until it is grown. GRAZE_MM in subtract.c depends on this.
static const double BLOCKER_MARGIN_MM = 1;
// Each face ranks this much lower than the one before, so one of any that coincide covers the rest.
static const double RANK_STEP_MM = 1e-7;
static const double LARGE_SHARE = 0.25;

enum {
    // Under more faces than this, a piece first loses the largest one over its middle. Most pieces
    // of a crowded level end there.
    CROWD_FACES = 16,
    CARVE_DEPTH_LIMIT = 8,
};

struct cut_stage {
    struct import *import;
    const struct pieces *given;
    const volume_tree *cutters;
    struct pieces result;
};

struct cut_batch {
    struct pieces pieces;
    struct subtraction subtraction;
    struct point3 crowded_at;
};

// The cutting of the pieces of one face.
struct cutting {
    const struct cut_stage *stage;
    struct subtraction *subtraction;
    uint32_t index;
    const struct face *face;
    struct plane plane;
};

// The piece whose cutters are being gathered.
struct target {
    struct convex plan;
    double area;
};

// A filler ranks a step lower, so it gives way to all real ground.
static double cover_threshold_mm(const struct cutting *cutting, uint32_t other)
{
    const struct face *other_face = &cutting->stage->import->faces.items[other];
    int fillers = (other_face->kind == FACE_FILLER) - (cutting->face->kind == FACE_FILLER);
    return ((double)other - cutting->index) * RANK_STEP_MM + fillers * cutting->face->climb_mm +
           (fillers == 0 ? other_face->yield_mm - cutting->face->yield_mm : 0);
}

// Adds the part of a face between two heights as a cutter. Returns false if the target is all gone.
static bool add_slice(const struct cutting *cutting, const struct target *target,
                      const struct relative_polygon *other, struct stretch heights, bool is_blocker)
{
    struct relative_polygon slice;
    slice_between(other, heights, &slice);
    cutting->subtraction->work += WORK_CLIP;
    if (is_blocker && slice.plan.count > 0) {
        convex_grow(&slice.plan, BLOCKER_MARGIN_MM);
    }
    if (!convex_tidy(&slice.plan) ||
        !convex_overlap(convex_of(&slice.plan), target->plan, TOUCH_DEPTH_MM)) {
        return true;
    }
    subtraction_add(cutting->subtraction, convex_of(&slice.plan), is_blocker);
    // One of the level's faces is cut as one piece, so only one thread writes this.
    if (!is_blocker && cutting->face->kind != FACE_FILLER) {
        cutting->stage->import->is_covered[cutting->index] = true;
    }
    double area = ARRAY_LAST(cutting->subtraction->cutters).area;
    return area < target->area || !convex_covers(convex_of(&slice.plan), target->plan);
}

// Adds the cutters that another face makes. Returns false if the target is all gone.
static bool add_cutters(const struct cutting *cutting, const struct target *target, uint32_t index)
{
    const struct import *import = cutting->stage->import;
    const struct face *face = &import->faces.items[index];
    struct relative_polygon other;
    struct stretch range = face_relative_to(face, &cutting->plane, &other);
    cutting->subtraction->work += WORK_TEST;
    struct stretch blocking = {cutting->face->climb_mm, import->headroom_mm};
    struct stretch covering = {cover_threshold_mm(cutting, index), blocking.from + 1};
    // A filler is no solid, and juts out past the ends of its crack.
    bool blocks = face->kind != FACE_FILLER && range.to > blocking.from &&
                  range.from < blocking.to &&
                  !convex_excludes(target->plan, convex_of(&other.plan), -2 * BLOCKER_MARGIN_MM);
    bool covers = face_is_ground(face) && range.to > covering.from && range.from < covering.to &&
                  convex_overlap(target->plan, convex_of(&other.plan), TOUCH_DEPTH_MM);
    return index == cutting->index ||
           ((!blocks || add_slice(cutting, target, &other, blocking, true)) &&
            (!covers || add_slice(cutting, target, &other, covering, false)));
}

static struct volume_search search_over(const struct cutting *cutting, struct volume piece)
{
    int32_t down_mm =
        cutting->face->kind == FACE_FILLER ? cutting->face->climb_mm : 1 + cutting->face->yield_mm;
    struct volume column = volume_grown(piece, round_up(2 * BLOCKER_MARGIN_MM), down_mm,
                                        cutting->stage->import->headroom_mm);
    return volume_search_begin(cutting->stage->cutters, column, &cutting->subtraction->work);
}

// Returns the largest face that cuts a point of the piece, if that is large enough to be worth
// subtracting first. Otherwise returns MESH_NONE.
static uint32_t find_largest_cutter(const struct cutting *cutting, const struct target *target)
{
    const struct import *import = cutting->stage->import;
    struct fine_point middle = convex_middle(target->plan);
    double y = plane_height(&cutting->plane, middle);
    struct volume_search search = search_over(cutting, volume_around(middle, y));
    uint32_t largest = MESH_NONE;
    double most_worth = 0;
    int tried = 0;
    for (uint32_t i = 0; tried < 2 * CROWD_FACES && volume_search_next(&search, &i);) {
        const struct face *face = &import->faces.items[i];
        double area = face_plan_area(face);
        if (i == cutting->index || fabs(area) < LARGE_SHARE * target->area) {
            continue;
        }
        tried++;
        const struct fine_point corners[] = {face_corner(face, 0),
                                             face_corner(face, area > 0 ? 1 : 2),
                                             face_corner(face, area > 0 ? 2 : 1)};
        struct plane plane = face_plane(face);
        double height = plane_height(&plane, middle) - y;
        bool covers = face_is_ground(face) && height > cover_threshold_mm(cutting, i);
        // A blocker is worth more, since it leaves no sliver along a shared edge.
        double worth = fabs(area) * (height > cutting->face->climb_mm ? 2 : covers);
        if (worth > most_worth && height < import->headroom_mm &&
            convex_holds((struct convex){corners, 3}, middle)) {
            most_worth = worth;
            largest = i;
        }
    }
    return largest;
}

static void cut(const struct cutting *cutting, struct convex plan, int depth,
                struct convex_list *parts);

static void carve(const struct cutting *cutting, const struct target *target, uint32_t largest,
                  int depth, struct convex_list *parts)
{
    struct convex_list rest = {0};
    if (add_cutters(cutting, target, largest)) {
        subtraction_run(cutting->subtraction, target->plan, &rest);
    }
    for (size_t i = 0; i < rest.ends.count; i++) {
        cut(cutting, convex_list_get(&rest, i), depth + 1, parts);
    }
    convex_list_finish(&rest);
}

static void cut(const struct cutting *cutting, struct convex plan, int depth,
                struct convex_list *parts)
{
    const struct target target = {plan, convex_area(plan)};
    struct volume_search search = search_over(cutting, plane_volume(&cutting->plane, plan));
    uint32_t near[CROWD_FACES + 1];
    size_t count = 0;
    while (count < COUNT_OF(near) && volume_search_next(&search, &near[count])) {
        count++;
    }
    subtraction_clear(cutting->subtraction);
    bool is_crowded = count > CROWD_FACES && depth < CARVE_DEPTH_LIMIT;
    uint32_t largest = is_crowded ? find_largest_cutter(cutting, &target) : MESH_NONE;
    if (largest != MESH_NONE) {
        carve(cutting, &target, largest, depth, parts);
        return;
    }
    bool is_left = true;
    for (size_t i = 0; i < count && is_left; i++) {
        is_left = add_cutters(cutting, &target, near[i]);
    }
    for (uint32_t other = 0; is_left && volume_search_next(&search, &other);) {
        is_left = add_cutters(cutting, &target, other);
    }
    if (is_left) {
        subtraction_run(cutting->subtraction, plan, parts);
    }
}

static struct point3 cut_piece(const void *context, void *batch_data, uint32_t piece, int64_t *work)
{
    const struct cut_stage *stage = context;
    struct cut_batch *batch = batch_data;
    uint32_t index = stage->given->faces.items[piece];
    const struct face *face = &stage->import->faces.items[index];
    const struct cutting cutting = {stage, &batch->subtraction, index, face, face_plane(face)};
    struct convex plan = convex_list_get(&stage->given->plans, piece);
    struct point3 place = plane_point(&cutting.plane, convex_middle(plan));
    uint32_t crowded_count = batch->subtraction.crowded_count;
    cut(&cutting, plan, 0, &batch->pieces.plans);
    if (batch->subtraction.crowded_count > crowded_count) {
        batch->crowded_at = plane_point(&cutting.plane, batch->subtraction.crowded_at);
    }
    while (batch->pieces.faces.count < batch->pieces.plans.ends.count) {
        ARRAY_PUSH(batch->pieces.faces, index);
    }
    *work += batch->subtraction.work;
    batch->subtraction.work = 0;
    return place;
}

static void collect_pieces(void *context, void *batch_data)
{
    struct cut_stage *stage = context;
    struct cut_batch *batch = batch_data;
    pieces_append(&stage->result, &batch->pieces);
    note_crowded(stage->import->ground, batch->crowded_at, batch->subtraction.crowded_count);
    batch->subtraction.crowded_count = 0;
    convex_list_truncate(&batch->pieces.plans, 0);
    batch->pieces.faces.count = 0;
}

static void finish_batch(void *batch_data)
{
    struct cut_batch *batch = batch_data;
    pieces_finish(&batch->pieces);
    subtraction_finish(&batch->subtraction);
}

void pieces_cut(struct import *import, struct pieces *pieces, const volume_tree *cutters)
{
    struct cut_stage stage = {import, pieces, .cutters = cutters};
    stage_run(&(struct stage){"cutting floors", pieces->faces.count, &stage,
                              sizeof(struct cut_batch), cut_piece, collect_pieces, finish_batch},
              import->effort);
    pieces_finish(pieces);
    *pieces = stage.result;
}

void pieces_add_faces(struct pieces *pieces, const face_array *faces, size_t first_face)
{
    for (size_t i = first_face; i < faces->count; i++) {
        struct fine_point corners[3];
        if (face_is_ground(&faces->items[i]) && faces->items[i].cost != 0) {
            convex_list_add(&pieces->plans, face_plan(&faces->items[i], corners));
            ARRAY_PUSH(pieces->faces, (uint32_t)i);
        }
    }
}

void pieces_append(struct pieces *pieces, const struct pieces *more)
{
    for (size_t i = 0; i < more->faces.count; i++) {
        convex_list_add(&pieces->plans, convex_list_get(&more->plans, i));
    }
    ARRAY_APPEND(pieces->faces, more->faces.items, more->faces.count);
}

void pieces_finish(struct pieces *pieces)
{
    convex_list_finish(&pieces->plans);
    ARRAY_FREE(pieces->faces);
}
