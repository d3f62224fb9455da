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
    index_array near;
    ARRAY(struct stretch) joined;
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

static void stitch_edge(const struct import *import, struct stitch_batch *batch,
                        const struct piece_edge *edge, int64_t *work)
{
    double hairline_mm = import->is_navmesh ? NAVMESH_HAIRLINE_MM : HAIRLINE_MM;
    const struct fine_point ends[] = {edge->from, edge->to};
    struct volume near =
        volume_grown(plane_volume(&edge->plane, (struct convex){ends, 2}),
                     round_up(2 * hairline_mm), import->climb_mm, import->climb_mm);
    struct volume_search search = volume_search_begin(&import->stitching.piece_tree, near, work);
    batch->near.count = 0;
    batch->joined.count = 0;
    for (uint32_t other = 0; volume_search_next(&search, &other);) {
        if (other != edge->piece) {
            ARRAY_PUSH(batch->near, other);
        }
    }
    *work += WORK_TEST * (int64_t)batch->near.count;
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

static struct point3 stitch_piece(const void *context, void *batch_data, uint32_t piece,
                                  int64_t *work)
{
    const struct import *import = context;
    struct stitch_batch *batch = batch_data;
    struct convex plan = piece_plan(import, piece);
    struct piece_edge edge = {piece, .plane = piece_plane(import, piece)};
    for (size_t i = 0; i < plan.count; i++) {
        edge.from = plan.points[i];
        edge.to = convex_after(plan, i);
        edge.length_mm = fine_distance(edge.from, edge.to);
        uint32_t neighbour = whole_neighbour(import, piece, i);
        if (neighbour == MESH_NONE) {
            stitch_edge(import, batch, &edge, work);
        } else if (neighbour > piece) {
            add_seam(batch, &edge, STRETCH_WHOLE, neighbour);
        }
    }
    ARRAY_PUSH(batch->found.first_seam, (uint32_t)batch->found.seams.count);
    ARRAY_PUSH(batch->found.first_rim, (uint32_t)batch->found.rims.count);
    return plane_point(&edge.plane, plan.points[0]);
}

static void collect_stitches(void *context, void *batch_data)
{
    struct stitching *all = &((struct import *)context)->stitching;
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

void stitch_pieces(struct import *import)
{
    struct stitching *stitching = &import->stitching;
    stitching_finish(stitching);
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
    stage_run(&(struct stage){"joining floors", piece_count(import), import,
                              sizeof(struct stitch_batch), stitch_piece, collect_stitches,
                              finish_batch},
              import->effort);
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
