#include "nav/floors/sheet_objects.h"

enum {
    // A piece of an outline with more points is clipped a slice at a time.
    SLICE_POINT_LIMIT = CONVEX_CAPACITY / 2
};

// The parts over neighbouring facets overlap by this much.
static const double OVERLAP_MM = 2;

// One convex piece of an object's outline, on one sheet.
struct footprint {
    const struct mesh_ground *ground;
    struct convex plan;
    struct bounds bounds;
    // Ground strictly between these heights is blocked.
    struct stretch heights;
    // These are the parts of the plan that lie over blocked ground, a facet at a time.
    struct convex_list parts;
    bool spares_some;
};

// Keeps the part of a polygon over which a facet's plane lies above a height, or with a `sense` of
// -1 below it. Returns false if that is not all of it.
static bool keep_beyond(struct convex_buffer *polygon, const struct point3 corners[3],
                        double level_mm, double sense)
{
    struct fine_point origin = fine_of(xz_of(corners[0]));
    struct fine_point first = fine_sub(fine_of(xz_of(corners[1])), origin);
    struct fine_point second = fine_sub(fine_of(xz_of(corners[2])), origin);
    struct fine_point gradient =
        fine_scale(fine_sub(fine_scale(fine_left(first), corners[2].y - corners[0].y),
                            fine_scale(fine_left(second), corners[1].y - corners[0].y)),
                   sense / fine_cross(first, second));
    double excess_mm = sense * (corners[0].y - level_mm);
    double steepness = fine_length(gradient);
    double area = convex_area(convex_of(polygon));
    if (steepness > 0) {
        struct fine_point uphill = fine_scale(gradient, 1 / steepness);
        convex_keep(polygon, fine_moved(origin, uphill, -excess_mm / steepness), uphill);
    } else if (excess_mm <= 0) {
        polygon->count = 0;
    }
    return convex_area(convex_of(polygon)) == area;
}

static void add_part(struct footprint *footprint, struct convex slice,
                     const struct point3 corners[3])
{
    struct convex_buffer facet = {
        3, {fine_of(xz_of(corners[0])), fine_of(xz_of(corners[1])), fine_of(xz_of(corners[2]))}};
    if (!convex_overlap(slice, convex_of(&facet), 0)) {
        return;
    }
    struct convex_buffer part;
    convex_grow(&facet, OVERLAP_MM);
    convex_copy(&part, slice);
    convex_keep_in(&part, convex_of(&facet), 0);
    footprint->spares_some |= !keep_beyond(&part, corners, footprint->heights.from, 1);
    footprint->spares_some |= !keep_beyond(&part, corners, footprint->heights.to, -1);
    if (convex_tidy(&part)) {
        convex_list_add(&footprint->parts, convex_of(&part));
    }
}

// The slices fan out from the first point, and each overlaps the one before.
static void add_parts(struct footprint *footprint, const struct point3 corners[3])
{
    struct convex plan = footprint->plan;
    for (size_t first = 1; first + 1 < plan.count; first += SLICE_POINT_LIMIT - 3) {
        struct convex_buffer slice;
        slice.count = 0;
        slice.points[slice.count++] = plan.points[0];
        for (size_t i = first; i < plan.count && slice.count < SLICE_POINT_LIMIT; i++) {
            slice.points[slice.count++] = plan.points[i];
        }
        add_part(footprint, convex_of(&slice), corners);
    }
}

// The whole plan is one cut, unless some of the sheet under it lies too high or too low.
static void cut_sheet(struct footprint *footprint, const struct mesh_sheet *sheet,
                      struct convex_list *cuts)
{
    convex_list_truncate(&footprint->parts, 0);
    footprint->spares_some = false;
    struct box_search search;
    box_search_begin(&search, mesh_sheet_facets(footprint->ground, sheet), footprint->bounds);
    for (const struct box_entry *facet; (facet = box_search_next(&search));) {
        add_parts(footprint, footprint->ground->facets.items[facet->item].corners);
    }
    if (footprint->parts.ends.count > 0 && !footprint->spares_some) {
        convex_list_add(cuts, footprint->plan);
        return;
    }
    for (size_t i = 0; i < footprint->parts.ends.count; i++) {
        convex_list_add(cuts, convex_list_get(&footprint->parts, i));
    }
}

static void cut_sheets(struct footprint *footprint, struct convex_list *cuts)
{
    const struct mesh_ground *ground = footprint->ground;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&ground->sheet_tree), footprint->bounds);
    for (const struct box_entry *sheet; (sheet = box_search_next(&search));) {
        cut_sheet(footprint, &ground->sheets.items[sheet->item], &cuts[sheet->item]);
    }
}

void sheet_objects_add(const struct world *world, int32_t margin_mm, struct convex_list *cuts)
{
    struct footprint footprint = {.ground = world->mesh_ground};
    struct outline outline = {0};
    fine_array points = {0};
    for (size_t i = 0; i < world->objects.count; i++) {
        struct obstacle obstacle = world_obstacle(world, &world->objects.items[i]);
        if (world->objects.items[i].dynamic || !obstacle.shape) {
            continue;
        }
        outline_build(&outline, &obstacle, margin_mm);
        footprint.heights = (struct stretch){obstacle.at.y - world->height_mm,
                                             obstacle.at.y + obstacle.shape->size_mm.y};
        points.count = 0;
        for (size_t j = 0; j < outline.points.count; j++) {
            ARRAY_PUSH(points, fine_of(outline.points.items[j]));
        }
        for (size_t j = 0; j < outline.pieces.count; j++) {
            struct outline_piece piece = outline.pieces.items[j];
            footprint.plan = (struct convex){points.items + piece.first, piece.count};
            footprint.bounds = piece.bounds;
            cut_sheets(&footprint, cuts);
        }
    }
    outline_finish(&outline);
    ARRAY_FREE(points);
    convex_list_finish(&footprint.parts);
}
