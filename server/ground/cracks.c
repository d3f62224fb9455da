// Closes the cracks between planks, tiles and separate files. Where two open sides face each other
// across a crack, a filler is laid over it at the height of the lower one.
//
// Only sides that still carry a rim after cutting count. Furniture is full of sides that face each
// other, and pairing all of those would take most of an import.
#include "ground/steps.h"

static const double ON_SIDE_MM = 0.01;
// The two sides may be this far from parallel.
static const double FACING_COSINE = 0.7;
// Of two sides that are this nearly level, the earlier one makes the filler.
static const double LEVEL_MM = 8;
static const double LEAST_CRACK_MM = 0.1;
// A filler reaches this far under the floors on each side, which outweighs its rounding.
static const double OVERLAP_MM = 3;

// A part of a face's side that no other ground face shares. The face lies on its left.
struct open_side {
    uint32_t face;
    struct fine_point from;
    struct fine_point to;
    double from_y;
    double to_y;
};

typedef ARRAY(struct open_side) open_sides;

// Widens `carried` to the rims of a piece that lie along a side.
static void find_carried(const struct import *import, uint32_t piece, struct fine_point from,
                         struct fine_point to, struct stretch *carried)
{
    const struct stitching *stitching = &import->stitching;
    struct fine_point heading = fine_heading(from, to);
    for (size_t i = stitching->first_rim.items[piece]; i < stitching->first_rim.items[piece + 1];
         i++) {
        struct fine_point start = fine_sub(stitching->rims.items[i].from, from);
        struct fine_point end = fine_sub(stitching->rims.items[i].to, from);
        if (fabs(fine_cross(heading, start)) < ON_SIDE_MM &&
            fabs(fine_cross(heading, end)) < ON_SIDE_MM) {
            carried->from = lesser(carried->from, fine_dot(heading, start));
            carried->to = greater(carried->to, fine_dot(heading, end));
        }
    }
}

// The pieces from `first` up to `end` are those of one face.
static void add_open_side(const struct import *import, uint32_t first, uint32_t end, size_t side,
                          open_sides *sides)
{
    const struct face *face = piece_face(import, first);
    struct fine_point from = face_corner(face, side);
    struct fine_point to = face_corner(face, side + 1);
    struct stretch carried = {INFINITY, -INFINITY};
    for (uint32_t piece = first; piece < end; piece++) {
        find_carried(import, piece, from, to, &carried);
    }
    if (carried.from >= carried.to) {
        return;
    }
    double length_mm = fine_distance(from, to);
    struct plane plane = face_plane(face);
    struct open_side open = {
        .face = import->pieces.faces.items[first],
        .from = fine_between(from, to, greater(0, (carried.from - CRACK_MM) / length_mm)),
        .to = fine_between(from, to, lesser(1, (carried.to + CRACK_MM) / length_mm)),
    };
    open.from_y = plane_height(&plane, open.from);
    open.to_y = plane_height(&plane, open.to);
    ARRAY_PUSH(*sides, open);
}

static open_sides find_open_sides(const struct import *import)
{
    const uint32_t *faces = import->pieces.faces.items;
    const uint32_t *first_rim = import->stitching.first_rim.items;
    open_sides sides = {0};
    for (uint32_t first = 0, end = 0; first < piece_count(import); first = end) {
        while (end < piece_count(import) && faces[end] == faces[first]) {
            end++;
        }
        for (size_t side = 0; side < 3 && first_rim[end] > first_rim[first]; side++) {
            if (import->twins.items[3 * (size_t)faces[first] + side] == MESH_NONE) {
                add_open_side(import, first, end, side, &sides);
            }
        }
    }
    return sides;
}

static struct volume side_volume(const struct open_side *side)
{
    return volume_union(volume_around(side->from, side->from_y),
                        volume_around(side->to, side->to_y));
}

// A point, by how far it lies along a side from its start, outwards from it, and above it.
struct side_offset {
    double along;
    double out;
    double rise;
};

static struct side_offset offset_from(const struct open_side *side, struct fine_point point,
                                      double y)
{
    struct fine_point heading = fine_heading(side->from, side->to);
    struct fine_point way = fine_sub(point, side->from);
    double along = fine_dot(heading, way);
    double share = along / fine_distance(side->from, side->to);
    return (struct side_offset){along, -fine_cross(heading, way),
                                y - (side->from_y + share * (side->to_y - side->from_y))};
}

static struct point3 point_off(const struct open_side *side, double along_mm, double out_mm)
{
    struct fine_point heading = fine_heading(side->from, side->to);
    struct fine_point at =
        fine_moved(fine_moved(side->from, heading, along_mm), fine_left(heading), -out_mm);
    double share = along_mm / fine_distance(side->from, side->to);
    return at_height(fine_round(at),
                     round_down(side->from_y + share * (side->to_y - side->from_y) + 0.5));
}

// Lengthens an end by half of the gap, so that the fillers of cracks that cross will meet. Where
// the crack widens, the filler widens with it, but not beyond a crack's width.
static struct side_offset lengthened(struct side_offset end, struct side_offset other_end)
{
    double length_mm = end.along - other_end.along;
    double widening = greater(0, end.out - other_end.out) / fabs(length_mm);
    double extra_mm = end.out / 2 + OVERLAP_MM / 2;
    if (widening > 0) {
        extra_mm = lesser(extra_mm, (CRACK_MM + OVERLAP_MM - end.out) / widening);
    }
    return (struct side_offset){end.along + copysign(extra_mm, length_mm),
                                .out = end.out + widening * extra_mm};
}

static void add_filler(struct import *import, const struct open_side *side,
                       struct side_offset start, struct side_offset end)
{
    const struct point3 corners[] = {
        point_off(side, start.along, -OVERLAP_MM),
        point_off(side, start.along, start.out + OVERLAP_MM),
        point_off(side, end.along, end.out + OVERLAP_MM),
        point_off(side, end.along, -OVERLAP_MM),
    };
    for (size_t i = 1; i < 3; i++) {
        const struct face *face = &import->faces.items[side->face];
        struct face filler = {{corners[0], corners[i], corners[i + 1]},
                              face->climb_mm,
                              face->drop_mm,
                              .kind = FACE_FILLER,
                              .cost = face->cost};
        if (face_plan_area(&filler) > 0) {
            ARRAY_PUSH(import->faces, filler);
        }
    }
}

static void fill_between(struct import *import, const struct open_side *side,
                         const struct open_side *other)
{
    const struct face *face = &import->faces.items[side->face];
    // A narrow gap between flat pieces is a wall that someone drew.
    if ((face->is_flat_piece && import->faces.items[other->face].is_flat_piece) ||
        fine_dot(fine_heading(side->from, side->to), fine_heading(other->to, other->from)) <
            FACING_COSINE) {
        return;
    }
    double length_mm = fine_distance(side->from, side->to);
    double widest_mm = CRACK_MM + 1;
    // The two ranges overlap, so that rounding leaves no part of the crack to neither side.
    double least_rise_mm = side < other ? -LEVEL_MM : LEVEL_MM / 2;
    struct side_offset a = offset_from(side, other->to, other->to_y);
    struct side_offset b = offset_from(side, other->from, other->from_y);
    struct stretch facing = STRETCH_WHOLE;
    if (!stretch_keep(&facing, a.along, b.along) ||
        !stretch_keep(&facing, length_mm - a.along, length_mm - b.along) ||
        !stretch_keep(&facing, a.out, b.out) ||
        !stretch_keep(&facing, widest_mm - a.out, widest_mm - b.out) ||
        !stretch_keep(&facing, a.rise - least_rise_mm, b.rise - least_rise_mm) ||
        !stretch_keep(&facing, face->climb_mm - a.rise, face->climb_mm - b.rise)) {
        return;
    }
    struct side_offset start = {a.along + (b.along - a.along) * facing.from,
                                .out = a.out + (b.out - a.out) * facing.from};
    struct side_offset end = {a.along + (b.along - a.along) * facing.to,
                              .out = a.out + (b.out - a.out) * facing.to};
    if (greater(start.out, end.out) >= LEAST_CRACK_MM && end.along - start.along >= 1) {
        add_filler(import, side, lengthened(start, end), lengthened(end, start));
    }
}

void fill_cracks(struct import *import)
{
    open_sides sides = find_open_sides(import);
    volume_tree tree = {0};
    for (uint32_t i = 0; i < sides.count; i++) {
        volume_tree_add(&tree, side_volume(&sides.items[i]), i);
    }
    volume_tree_build(&tree);
    int64_t work = 0;
    for (size_t i = 0; i < sides.count && !effort_is_exhausted(import->effort); i++) {
        const struct open_side *side = &sides.items[i];
        struct volume near =
            volume_grown(side_volume(side), CRACK_MM + 1, import->climb_mm, import->climb_mm);
        struct volume_search search = volume_search_begin(&tree, near, &work);
        for (uint32_t other = 0; volume_search_next(&search, &other); work += WORK_TEST) {
            fill_between(import, side, &sides.items[other]);
        }
        effort_spend(import->effort, &work, point_off(side, 0, 0));
    }
    ARRAY_FREE(tree);
    ARRAY_FREE(sides);
}
