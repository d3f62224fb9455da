// Divides the edges of the pieces into seams and rims. Each edge is pushed out a little. Whatever
// of it then lies in another piece, within a step in height, is a seam.
#include "ground/steps.h"

// The first push finds the pieces that abut, and the second those across a dropped sliver.
static const double ABUTTING_MM = 0.003;
static const double HAIRLINE_MM = 0.4;
// A ready-made navmesh has T-junctions, which rounding has opened.
static const double NAVMESH_HAIRLINE_MM = 4;
static const double LEAST_SEAM_MM = 0.02;
static const double LEAST_RIM_MM = 0.2;

struct stitch_batch {
    // The `first_seam` and `first_rim` of this hold the ends of each piece's lists.
    struct stitching found;
    // The leaves of the pieces that are near the current one, and those near its current edge.
    volume_tree around;
    index_array near;
    ARRAY(struct stretch) joined;
};

struct stitch_stage {
    struct import *import;
    // The stitching from before more pieces were added, and for each piece whether that still
    // holds.
    struct stitching earlier;
    bool *is_settled;
};

struct piece_edge {
    uint32_t piece;
    struct plane plane;
    struct fine_point from;
    struct fine_point to;
    double length_mm;
};

static void add_seam(struct stitch_batch *batch, const struct piece_edge *edge,
                     struct stretch stretch, uint32_t other)
{
    struct seam seam = {fine_round(fine_between(edge->from, edge->to, stretch.from)),
                        fine_round(fine_between(edge->from, edge->to, stretch.to)), other};
    ARRAY_PUSH(batch->found.seams, seam);
}

// Keeps the part of an edge that leads to another piece once it is pushed out. A step may be as
// high as the lower of the two allows.
static bool leads_to(const struct import *import, const struct piece_edge *edge,
                     struct fine_point push, uint32_t other, struct stretch *stretch)
{
    struct convex plan = piece_plan(import, other);
    struct fine_point from = fine_add(edge->from, push);
    struct fine_point to = fine_add(edge->to, push);
    double margin_mm = fine_length(push) / 2;
    // The bounds cut off the spikes that the margin would add to sharp corners.
    struct fine_bounds bounds = convex_bounds(plan);
    struct fine_point margin = {margin_mm, margin_mm};
    bounds = (struct fine_bounds){fine_sub(bounds.min, margin), fine_add(bounds.max, margin)};
    if (!stretch_keep_in_bounds(stretch, from, to, bounds) ||
        !convex_keep_stretch(plan, from, to, margin_mm, stretch)) {
        return false;
    }
    struct plane plane = piece_plane(import, other);
    double first_rise = plane_height(&plane, edge->from) - plane_height(&edge->plane, edge->from);
    double last_rise = plane_height(&plane, edge->to) - plane_height(&edge->plane, edge->to);
    double up_mm = piece_face(import, edge->piece)->climb_mm;
    double down_mm = piece_face(import, other)->climb_mm;
    return stretch_keep(stretch, up_mm - first_rise, up_mm - last_rise) &&
           stretch_keep(stretch, down_mm + first_rise, down_mm + last_rise);
}

static int compare_stretches(const void *left, const void *right)
{
    const struct stretch *a = left;
    const struct stretch *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

static void join_near(const struct import *import, struct stitch_batch *batch,
                      const struct piece_edge *edge, double push_mm)
{
    struct fine_point push =
        fine_scale(fine_left(fine_sub(edge->from, edge->to)), push_mm / edge->length_mm);
    for (size_t i = 0; i < batch->near.count; i++) {
        struct stretch stretch = STRETCH_WHOLE;
        if (leads_to(import, edge, push, batch->near.items[i], &stretch)) {
            ARRAY_PUSH(batch->joined, stretch);
            if ((stretch.to - stretch.from) * edge->length_mm > LEAST_SEAM_MM) {
                add_seam(batch, edge, stretch, batch->near.items[i]);
            }
        }
    }
    if (batch->joined.count > 1) {
        qsort(batch->joined.items, batch->joined.count, sizeof(struct stretch), compare_stretches);
    }
}

// Makes a rim of each stretch of the edge that is not joined.
static void add_rims(struct stitch_batch *batch, const struct piece_edge *edge)
{
    double reached = 0;
    for (size_t i = 0; i <= batch->joined.count; i++) {
        struct stretch next =
            i < batch->joined.count ? batch->joined.items[i] : (struct stretch){1, 1};
        if ((next.from - reached) * edge->length_mm > LEAST_RIM_MM) {
            struct rim rim = {fine_between(edge->from, edge->to, reached),
                              fine_between(edge->from, edge->to, next.from), edge->piece,
                              MESH_NONE};
            ARRAY_PUSH(batch->found.rims, rim);
        }
        reached = greater(reached, next.to);
    }
}

static double hairline_of(const struct import *import)
{
    return import->is_navmesh ? NAVMESH_HAIRLINE_MM : HAIRLINE_MM;
}

static struct volume reach_of(const struct import *import, const struct plane *plane,
                              struct convex plan)
{
    return volume_grown(plane_volume(plane, plan), round_up(2 * hairline_of(import)),
                        import->climb_mm, import->climb_mm);
}

// Says whether a piece lies wholly on one side of an edge's line, and farther off than `gap_mm`.
static bool is_clear_of(const struct piece_edge *edge, struct convex plan, double gap_mm)
{
    struct fine_point way = fine_sub(edge->to, edge->from);
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < plan.count; i++) {
        double side = fine_cross(way, fine_sub(plan.points[i], edge->from));
        least = lesser(least, side);
        most = greater(most, side);
    }
    return greater(least, -most) > gap_mm * edge->length_mm;
}

static void stitch_edge(const struct import *import, struct stitch_batch *batch,
                        const struct piece_edge *edge, int64_t *work)
{
    double hairline_mm = hairline_of(import);
    const struct fine_point ends[] = {edge->from, edge->to};
    struct volume near = reach_of(import, &edge->plane, (struct convex){ends, 2});
    batch->near.count = 0;
    batch->joined.count = 0;
    for (size_t i = 0; i < batch->around.count; i++) {
        const struct volume_node *other = &batch->around.items[i];
        if (volumes_meet(&other->volume, &near) &&
            !is_clear_of(edge, piece_plan(import, other->item), 2 * hairline_mm)) {
            ARRAY_PUSH(batch->near, other->item);
        }
    }
    *work += (int64_t)batch->around.count + WORK_TEST * (int64_t)batch->near.count;
    size_t rim_count = batch->found.rims.count;
    join_near(import, batch, edge, ABUTTING_MM);
    add_rims(batch, edge);
    if (batch->found.rims.count > rim_count) {
        batch->found.rims.count = rim_count;
        join_near(import, batch, edge, hairline_mm);
        add_rims(batch, edge);
    }
}

// Most of a terrain is whole faces that share their sides, and those need no search.
static uint32_t whole_neighbour(const struct import *import, uint32_t piece, size_t edge)
{
    const uint32_t *whole_pieces = import->stitching.whole_pieces.items;
    size_t face = import->pieces.faces.items[piece];
    bool has_twin = whole_pieces[face] == piece && 3 * face < import->twins.count &&
                    import->twins.items[3 * face + edge] != MESH_NONE;
    return has_twin ? whole_pieces[import->twins.items[3 * face + edge] / 3] : MESH_NONE;
}

static void gather_around(const struct import *import, struct stitch_batch *batch,
                          const struct piece_edge *edge, int64_t *work)
{
    const volume_tree *tree = &import->stitching.piece_tree;
    struct volume reach = reach_of(import, &edge->plane, piece_plan(import, edge->piece));
    struct volume_search search = volume_search_begin(tree, reach, work);
    batch->around.count = 0;
    for (uint32_t other = 0; volume_search_next(&search, &other);) {
        if (other != edge->piece) {
            ARRAY_PUSH(batch->around, tree->items[search.next - 1]);
        }
    }
}

static void stitch_edges(const struct import *import, struct stitch_batch *batch, uint32_t piece,
                         int64_t *work)
{
    struct convex plan = piece_plan(import, piece);
    struct piece_edge edge = {piece, .plane = piece_plane(import, piece)};
    bool has_gathered = false;
    for (size_t i = 0; i < plan.count; i++) {
        edge.from = plan.points[i];
        edge.to = convex_after(plan, i);
        edge.length_mm = fine_distance(edge.from, edge.to);
        uint32_t neighbour = whole_neighbour(import, piece, i);
        if (neighbour == MESH_NONE && !has_gathered) {
            gather_around(import, batch, &edge, work);
            has_gathered = true;
        }
        if (neighbour == MESH_NONE) {
            stitch_edge(import, batch, &edge, work);
        } else if (neighbour > piece) {
            add_seam(batch, &edge, STRETCH_WHOLE, neighbour);
        }
    }
}

static void copy_stitches(const struct stitching *from, uint32_t piece, struct stitching *to)
{
    for (size_t i = from->first_seam.items[piece]; i < from->first_seam.items[piece + 1]; i++) {
        ARRAY_PUSH(to->seams, from->seams.items[i]);
    }
    for (size_t i = from->first_rim.items[piece]; i < from->first_rim.items[piece + 1]; i++) {
        ARRAY_PUSH(to->rims, from->rims.items[i]);
    }
}

static struct point3 stitch_piece(const void *context, void *batch_data, uint32_t piece,
                                  int64_t *work)
{
    const struct stitch_stage *stage = context;
    struct stitch_batch *batch = batch_data;
    if (stage->is_settled[piece]) {
        copy_stitches(&stage->earlier, piece, &batch->found);
    } else {
        stitch_edges(stage->import, batch, piece, work);
    }
    ARRAY_PUSH(batch->found.first_seam, (uint32_t)batch->found.seams.count);
    ARRAY_PUSH(batch->found.first_rim, (uint32_t)batch->found.rims.count);
    struct plane plane = piece_plane(stage->import, piece);
    return plane_point(&plane, piece_plan(stage->import, piece).points[0]);
}

static void collect_stitches(void *context, void *batch_data)
{
    struct stitching *all = &((struct stitch_stage *)context)->import->stitching;
    struct stitching *found = &((struct stitch_batch *)batch_data)->found;
    for (size_t i = 0; i < found->first_seam.count; i++) {
        ARRAY_PUSH(all->first_seam, (uint32_t)all->seams.count + found->first_seam.items[i]);
        ARRAY_PUSH(all->first_rim, (uint32_t)all->rims.count + found->first_rim.items[i]);
    }
    ARRAY_APPEND(all->seams, found->seams.items, found->seams.count);
    ARRAY_APPEND(all->rims, found->rims.items, found->rims.count);
    found->seams.count = 0;
    found->rims.count = 0;
    found->first_seam.count = 0;
    found->first_rim.count = 0;
}

static void finish_batch(void *batch_data)
{
    struct stitch_batch *batch = batch_data;
    stitching_finish(&batch->found);
    ARRAY_FREE(batch->around);
    ARRAY_FREE(batch->near);
    ARRAY_FREE(batch->joined);
}

static bool is_whole_face(const struct import *import, uint32_t piece)
{
    struct convex plan = piece_plan(import, piece);
    bool is_whole = plan.count == 3;
    for (size_t i = 0; i < 3 && is_whole; i++) {
        struct fine_point corner = face_corner(piece_face(import, piece), i);
        is_whole = plan.points[i].x == corner.x && plan.points[i].z == corner.z;
    }
    return is_whole;
}

// A piece that was stitched earlier is settled unless a new one is near it.
static void find_settled(struct stitch_stage *stage)
{
    const struct import *import = stage->import;
    size_t count = stage->earlier.first_rim.count > 0 ? stage->earlier.first_rim.count - 1 : 0;
    memset(stage->is_settled, true, count * sizeof *stage->is_settled);
    for (uint32_t i = (uint32_t)count; count > 0 && i < piece_count(import); i++) {
        int64_t work = 0;
        struct plane plane = piece_plane(import, i);
        struct volume_search search = volume_search_begin(
            &stage->earlier.piece_tree, reach_of(import, &plane, piece_plan(import, i)), &work);
        for (uint32_t other = 0; volume_search_next(&search, &other);) {
            stage->is_settled[other] = false;
        }
    }
    ARRAY_FREE(stage->earlier.piece_tree);
}

void stitch_pieces(struct import *import)
{
    struct stitching *stitching = &import->stitching;
    struct stitch_stage stage = {import, *stitching,
                                 memory_alloc(piece_count(import) + 1, sizeof(bool))};
    *stitching = (struct stitching){0};
    find_settled(&stage);
    while (stitching->whole_pieces.count < import->faces.count) {
        ARRAY_PUSH(stitching->whole_pieces, MESH_NONE);
    }
    for (uint32_t i = 0; i < piece_count(import); i++) {
        volume_tree_add(&stitching->piece_tree, piece_volume(import, i), i);
        if (is_whole_face(import, i)) {
            stitching->whole_pieces.items[import->pieces.faces.items[i]] = i;
        }
    }
    volume_tree_build(&stitching->piece_tree);
    ARRAY_PUSH(stitching->first_seam, 0);
    ARRAY_PUSH(stitching->first_rim, 0);
    stage_run(&(struct stage){"joining floors", piece_count(import), &stage,
                              sizeof(struct stitch_batch), stitch_piece, collect_stitches,
                              finish_batch},
              import->effort);
    stitching_finish(&stage.earlier);
    free(stage.is_settled);
}

void stitching_finish(struct stitching *stitching)
{
    ARRAY_FREE(stitching->piece_tree);
    ARRAY_FREE(stitching->whole_pieces);
    ARRAY_FREE(stitching->seams);
    ARRAY_FREE(stitching->rims);
    ARRAY_FREE(stitching->first_seam);
    ARRAY_FREE(stitching->first_rim);
}
