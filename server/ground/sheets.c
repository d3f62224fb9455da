// Divides the ground into sheets. An island's rectangle is halved until no connected part within it
// lies over itself. A piece that lies across a dividing line belongs to the sheets on both sides.
#include "ground/borders.h"
#include "ground/steps.h"
#include "world/disjoint_sets.h"

enum {
    // A piece or a seam this near to a rectangle counts as within it.
    NEAR_MM = 4,
    // A rectangle keeps this far from its ground, except along a dividing line.
    MARGIN_MM = 32,
    // A smaller rectangle is not halved. Only the middle of a spiral stair is still over itself.
    LEAST_SIDE_MM = 50,
    // A part with more rims than this is halved too, so that sheets can be shared among threads.
    RIM_LIMIT = 16384,
};

// Pieces that overlap by less than this in plan only touch, as a ledge and the floor beneath it do.
static const double OVERLAP_MM = 1;

struct division {
    struct import *import;
    // For each piece, whether another piece of its island lies above it.
    bool *has_above;
    // For each piece, the number of the last part that held it, and its place in that part.
    uint32_t *marks;
    uint32_t *places;
    uint32_t mark;
    crossing_array crossings;
    int64_t work;
};

// Does a piece of the same group lie above the given part of a piece? `groups` has each piece's,
// and no piece of this group is above `top_y`.
static bool is_under_own_group(const struct import *import, uint32_t piece, struct convex part,
                               const uint32_t *groups, int32_t top_y, int64_t *work)
{
    struct plane plane = piece_plane(import, piece);
    int32_t climb_mm = piece_face(import, piece)->climb_mm;
    struct volume above = plane_volume(&plane, part);
    above.min[1] += climb_mm + 1;
    above.max[1] = top_y;
    struct volume_search search = volume_search_begin(&import->stitching.piece_tree, above, work);
    for (uint32_t other = 0; volume_search_next(&search, &other); *work += 1) {
        if (groups[other] != groups[piece] || other == piece ||
            !convex_overlap(part, piece_plan(import, other), OVERLAP_MM)) {
            continue;
        }
        struct convex_buffer both;
        convex_copy(&both, part);
        convex_keep_in(&both, piece_plan(import, other), 0);
        struct plane other_plane = piece_plane(import, other);
        struct fine_point middle =
            both.count > 0 ? convex_middle(convex_of(&both)) : part.points[0];
        if (plane_height(&other_plane, middle) - plane_height(&plane, middle) > climb_mm) {
            return true;
        }
    }
    return false;
}

static bool look_above(const void *context, uint32_t piece, struct point3 *place, int64_t *work)
{
    const struct import *import = context;
    *place = piece_face(import, piece)->corners[0];
    return piece_is_ground(import, piece) &&
           is_under_own_group(import, piece, piece_plan(import, piece), import->piece_islands.items,
                              COORDINATE_LIMIT_MM, work);
}

static void mark_part(struct division *division, const index_array *pieces)
{
    division->mark++;
    for (uint32_t i = 0; i < pieces->count; i++) {
        division->marks[pieces->items[i]] = division->mark;
        division->places[pieces->items[i]] = i;
    }
}

static bool lies_over_itself(struct division *division, const index_array *pieces,
                             struct bounds bounds)
{
    int64_t top_y = INT32_MIN;
    mark_part(division, pieces);
    for (size_t i = 0; i < pieces->count; i++) {
        top_y = max_i64(top_y, face_volume(piece_face(division->import, pieces->items[i])).max[1]);
    }
    for (size_t i = 0; i < pieces->count; i++) {
        uint32_t piece = pieces->items[i];
        struct convex_buffer part;
        if (!division->has_above[piece]) {
            continue;
        }
        convex_copy(&part, piece_plan(division->import, piece));
        convex_keep_in_bounds(&part, fine_bounds_grown(bounds, 0));
        if (convex_tidy(&part) &&
            is_under_own_group(division->import, piece, convex_of(&part), division->marks,
                               (int32_t)top_y, &division->work)) {
            return true;
        }
    }
    return false;
}

static int compare_parts(const void *left, const void *right)
{
    return sign_of((int64_t)((const struct wall_part *)left)->wall -
                   ((const struct wall_part *)right)->wall);
}

static void add_wall_part(struct mesh_ground *ground, const struct rim *rim, struct bounds bounds)
{
    struct stretch within = STRETCH_WHOLE;
    if (rim->wall == MESH_NONE ||
        !stretch_keep_in_bounds(&within, rim->from, rim->to, fine_bounds_grown(bounds, NEAR_MM))) {
        return;
    }
    const struct mesh_wall *wall = &ground->walls.items[rim->wall];
    struct fine_point start = fine_of(wall->from);
    struct fine_point way = fine_sub(fine_of(wall->to), start);
    struct fine_point heading = fine_scale(way, 1 / greater(fine_length(way), 1));
    double a = fine_dot(heading, fine_sub(fine_between(rim->from, rim->to, within.from), start));
    double b = fine_dot(heading, fine_sub(fine_between(rim->from, rim->to, within.to), start));
    struct wall_part part = {rim->wall, round_down(lesser(a, b)), round_up(greater(a, b))};
    ARRAY_PUSH(ground->wall_parts, part);
}

// Leaves the sheet, whose parts are the ground's last, with one part for each wall.
static void merge_wall_parts(struct mesh_ground *ground, struct mesh_sheet *sheet)
{
    size_t count = ground->wall_parts.count - sheet->first_wall_part;
    if (count == 0) {
        return;
    }
    struct wall_part *parts = &ground->wall_parts.items[sheet->first_wall_part];
    struct wall_part *last = parts;
    qsort(parts, count, sizeof *parts, compare_parts);
    for (size_t i = 1; i < count; i++) {
        if (parts[i].wall == last->wall) {
            last->from_mm = (int32_t)min_i64(last->from_mm, parts[i].from_mm);
            last->to_mm = (int32_t)max_i64(last->to_mm, parts[i].to_mm);
        } else {
            *++last = parts[i];
        }
    }
    sheet->wall_part_count = (uint32_t)(last - parts) + 1;
    ground->wall_parts.count = sheet->first_wall_part + sheet->wall_part_count;
}

static void add_sheet_facet(struct mesh_ground *ground, struct mesh_sheet *sheet, uint32_t facet)
{
    const struct point3 *corners = ground->facets.items[facet].corners;
    struct bounds bounds =
        bounds_include(bounds_of(xz_of(corners[0]), xz_of(corners[1])), xz_of(corners[2]));
    struct bounds near = bounds_grown(sheet->bounds, NEAR_MM);
    if (!bounds_meet(bounds, near)) {
        return;
    }
    // A facet is not this sheet's ground beyond the rectangle.
    bounds =
        (struct bounds){bounds_of(bounds.min, near.min).max, bounds_of(bounds.max, near.max).min};
    ARRAY_PUSH(ground->sheet_facets, (struct box_entry){bounds, .item = facet});
    sheet->y = sheet->facet_count++ == 0 ? corners[0].y : sheet->y;
    for (size_t i = 0; i < 3; i++) {
        sheet->is_level = sheet->is_level && corners[i].y == sheet->y;
    }
}

static void add_sheet(struct division *division, const index_array *pieces, struct bounds bounds)
{
    const struct import *import = division->import;
    const uint32_t *first_rim = import->stitching.first_rim.items;
    const uint32_t *first_facet = import->first_facets.items;
    struct mesh_ground *ground = import->ground;
    ARRAY_PUSH(
        ground->sheets,
        (struct mesh_sheet){
            .bounds = bounds,
            .first_facet = (uint32_t)ground->sheet_facets.count,
            .first_wall_part = (uint32_t)ground->wall_parts.count,
            .y = piece_face(import, pieces->items[0])->corners[0].y,
            .is_level = true,
            .is_ledge =
                import->islands.items[import->piece_islands.items[pieces->items[0]]].is_ledge,
            .is_navmesh = import->is_navmesh,
            .inset_mm = import->inset_mm,
        });
    struct mesh_sheet *sheet = &ARRAY_LAST(ground->sheets);
    for (size_t i = 0; i < pieces->count; i++) {
        uint32_t piece = pieces->items[i];
        for (uint32_t facet = first_facet[piece]; facet < first_facet[piece + 1]; facet++) {
            add_sheet_facet(ground, sheet, facet);
        }
        for (uint32_t rim = first_rim[piece]; rim < first_rim[piece + 1]; rim++) {
            add_wall_part(ground, &import->stitching.rims.items[rim], bounds);
        }
        crossings_add(&division->crossings, ground, piece, piece_plan(import, piece));
    }
    merge_wall_parts(ground, sheet);
}

static bool piece_is_near(const struct import *import, uint32_t piece, struct bounds bounds)
{
    struct fine_bounds near = fine_bounds_grown(bounds, NEAR_MM);
    const struct fine_point corners[] = {
        near.min, {near.min.x, near.max.z}, near.max, {near.max.x, near.min.z}};
    struct convex plan = piece_plan(import, piece);
    return fine_bounds_meet(near, convex_bounds(plan)) &&
           !convex_excludes(plan, (struct convex){corners, 4}, 0);
}

static bool seam_is_near(const struct seam *seam, struct bounds bounds)
{
    struct stretch within = STRETCH_WHOLE;
    return stretch_keep_in_bounds(&within, fine_of(seam->from), fine_of(seam->to),
                                  fine_bounds_grown(bounds, NEAR_MM + 1));
}

// Groups some pieces by the seams that join them within a rectangle.
static index_arrays find_parts(struct division *division, const index_array *pieces,
                               struct bounds bounds)
{
    const struct stitching *stitching = &division->import->stitching;
    uint32_t *parents = sets_create(pieces->count);
    mark_part(division, pieces);
    for (uint32_t i = 0; i < pieces->count; i++) {
        const uint32_t *first = &stitching->first_seam.items[pieces->items[i]];
        division->work += WORK_TEST + first[1] - first[0];
        for (const struct seam *seam = &stitching->seams.items[first[0]];
             first[0] < first[1] && seam < &stitching->seams.items[first[1]]; seam++) {
            if (division->marks[seam->other_piece] == division->mark &&
                seam_is_near(seam, bounds)) {
                sets_unite(parents, i, division->places[seam->other_piece]);
            }
        }
    }
    index_arrays parts = {0};
    uint32_t *numbers = memory_alloc(pieces->count + 1, sizeof *numbers);
    for (uint32_t i = 0; i < pieces->count; i++) {
        uint32_t root = sets_find(parents, i);
        if (root == i) {
            numbers[i] = (uint32_t)parts.count;
            ARRAY_PUSH(parts, (index_array){0});
        }
        ARRAY_PUSH(parts.items[numbers[root]], pieces->items[i]);
    }
    free(numbers);
    free(parents);
    return parts;
}

static void divide(struct division *division, const index_array *pieces, struct bounds bounds);

static void divide_half(struct division *division, const index_array *pieces, struct bounds bounds)
{
    index_array near = {0};
    for (size_t i = 0; i < pieces->count; i++) {
        if (piece_is_near(division->import, pieces->items[i], bounds)) {
            ARRAY_PUSH(near, pieces->items[i]);
        }
    }
    index_arrays parts = find_parts(division, &near, bounds);
    ARRAY_FREE(near);
    for (size_t i = 0; i < parts.count; i++) {
        divide(division, &parts.items[i], bounds);
        ARRAY_FREE(parts.items[i]);
    }
    ARRAY_FREE(parts);
}

// The pieces are connected within the rectangle.
static void divide(struct division *division, const index_array *pieces, struct bounds bounds)
{
    const struct import *import = division->import;
    const uint32_t *first_rim = import->stitching.first_rim.items;
    if (!effort_spend(import->effort, &division->work,
                      piece_face(import, pieces->items[0])->corners[0])) {
        return;
    }
    struct bounds reach = BOUNDS_EMPTY;
    size_t rim_count = 0;
    for (size_t i = 0; i < pieces->count; i++) {
        uint32_t piece = pieces->items[i];
        reach = bounds_union(reach, fine_bounds_round(convex_bounds(piece_plan(import, piece))));
        rim_count += first_rim[piece + 1] - first_rim[piece];
    }
    reach = bounds_grown(reach, MARGIN_MM);
    bounds =
        (struct bounds){bounds_of(bounds.min, reach.min).max, bounds_of(bounds.max, reach.max).min};
    struct point2 size = point2_sub(bounds.max, bounds.min);
    enum axis axis = size.x >= size.z ? AXIS_X : AXIS_Z;
    if (coordinate(size, axis) < LEAST_SIDE_MM ||
        (rim_count <= RIM_LIMIT && !lies_over_itself(division, pieces, bounds))) {
        add_sheet(division, pieces, bounds);
        return;
    }
    struct bounds low = bounds;
    struct bounds high = bounds;
    int32_t middle = coordinate(bounds.min, axis) + coordinate(size, axis) / 2;
    *coordinate_of(&low.max, axis) = middle;
    *coordinate_of(&high.min, axis) = middle;
    divide_half(division, pieces, low);
    divide_half(division, pieces, high);
}

void make_sheets(struct import *import)
{
    size_t count = piece_count(import);
    struct division division = {
        .import = import,
        .has_above = memory_alloc(count + 1, sizeof *division.has_above),
        .marks = memory_alloc(count + 1, sizeof *division.marks),
        .places = memory_alloc(count + 1, sizeof *division.places),
    };
    index_array covered =
        stage_select("separating storeys", count, import, look_above, import->effort);
    for (size_t i = 0; i < covered.count; i++) {
        division.has_above[covered.items[i]] = true;
    }
    ARRAY_FREE(covered);
    for (size_t i = 0; i < import->islands.count; i++) {
        if (import->islands.items[i].pieces.count > 0) {
            divide(&division, &import->islands.items[i].pieces, BOUNDS_EVERYWHERE);
        }
    }
    borders_add(import->ground, &division.crossings);
    free(division.has_above);
    free(division.marks);
    free(division.places);
    ARRAY_FREE(division.crossings);
}
