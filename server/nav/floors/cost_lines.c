#include "nav/floors/cost_lines.h"

enum {
    // The ground beyond a facet's side is looked at from this far away, in this many places.
    PROBE_MM = 4,
    PROBE_COUNT = 3,
};

struct line_list {
    const struct cost_field *field;
    struct bounds bounds;
    point2_array *ends;
};

// A line is cut at the same points whichever way it runs, and whichever sheet asks.
static void add_line(const struct line_list *list, struct point2 a, struct point2 b)
{
    bool is_reversed = a.x != b.x ? a.x > b.x : a.z > b.z;
    struct point2 from = is_reversed ? b : a;
    struct point2 to = is_reversed ? a : b;
    struct stretch within = STRETCH_WHOLE;
    if (point2_equal(from, to) || !stretch_keep_in_bounds(&within, fine_of(from), fine_of(to),
                                                          fine_bounds_grown(list->bounds, 1))) {
        return;
    }
    int32_t count =
        (int32_t)((fixed_sqrt(distance_squared(from, to)) - 1) / list->field->spacing_mm) + 1;
    for (int32_t i = round_down(within.from * count); i < round_up(within.to * count); i++) {
        ARRAY_PUSH(*list->ends, point2_between(from, to, i, count));
        ARRAY_PUSH(*list->ends, point2_between(from, to, i + 1, count));
    }
}

static void add_outline(const struct line_list *list, const struct ring_index *outline)
{
    struct box_search search;
    box_search_begin(&search, box_tree_of(&outline->tree), list->bounds);
    for (const struct box_entry *edge; (edge = box_search_next(&search));) {
        add_line(list, outline->ends.items[edge->item], outline->ends.items[edge->item + 1]);
    }
}

// Raster coordinates run along a line and across it, so that one function serves both axes.
static struct point2 raster_square(enum axis axis, int32_t along, int32_t across)
{
    return axis == AXIS_X ? (struct point2){along, across} : (struct point2){across, along};
}

static struct point2 raster_point(const struct cost_raster *raster, struct point2 square)
{
    const struct world_grid *grid = &raster->ground->grid;
    int64_t column = min_i64((int64_t)square.x * raster->span, grid->columns);
    int64_t row = min_i64((int64_t)square.z * raster->span, grid->rows);
    return point2_add(grid->origin, (struct point2){(int32_t)(column * grid->cell_mm),
                                                    (int32_t)(row * grid->cell_mm)});
}

static bool changes_across(const struct cost_raster *raster, enum axis axis, int32_t along,
                           int32_t across)
{
    struct point2 before = raster_square(axis, along, across - 1);
    struct point2 after = raster_square(axis, along, across);
    return cost_raster_at(raster, before.x, before.z) != cost_raster_at(raster, after.x, after.z);
}

static void add_raster_lines(const struct line_list *list, const struct cost_raster *raster,
                             enum axis axis)
{
    struct point2 size = {raster->columns, raster->rows};
    for (int32_t across = 0; across <= coordinate(size, other_axis(axis)); across++) {
        for (int32_t first = 0, end = 0; first < coordinate(size, axis); first = ++end) {
            while (changes_across(raster, axis, end, across)) {
                end++;
            }
            if (end > first) {
                add_line(list, raster_point(raster, raster_square(axis, first, across)),
                         raster_point(raster, raster_square(axis, end, across)));
            }
        }
    }
}

void cost_lines_on_floor(const struct cost_field *field, int32_t y, struct bounds bounds,
                         point2_array *ends)
{
    const struct line_list list = {field, bounds, ends};
    struct box_search search;
    box_search_begin(&search, box_tree_of(&field->area_tree), bounds);
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        const struct world_area *area = &field->world->areas.items[entry->item];
        if (y >= area->low_y && y <= area->high_y) {
            add_outline(&list, &field->outlines[entry->item]);
        }
    }
    for (size_t i = 0; i < field->rasters.count; i++) {
        const struct cost_raster *raster = &field->rasters.items[i];
        struct point2 size = {raster->columns, raster->rows};
        struct bounds extent = {raster->ground->grid.origin, raster_point(raster, size)};
        if (raster->ground->y == y && bounds_meet(bounds, extent)) {
            add_raster_lines(&list, raster, AXIS_X);
            add_raster_lines(&list, raster, AXIS_Z);
        }
    }
}

// Finds a point on a facet's side, and the ground just beyond it. Returns the facet there.
static uint32_t probe_side(const struct cost_field *field, const struct mesh_triangle *facet,
                           int side, int number, struct point3 points[2])
{
    struct point3 from = facet->corners[side];
    struct point3 to = facet->corners[(side + 1) % 3];
    struct point2 outward = {from.z - to.z, to.x - from.x};
    points[0] = point3_between(from, to, 2 * (int64_t)number + 1, 2 * (int64_t)PROBE_COUNT);
    struct point2 at = xz_of(points[0]);
    points[1] = at_height(
        point2_between(at, point2_add(at, outward), PROBE_MM, max_i64(1, xz_distance_mm(from, to))),
        points[0].y);
    return cost_field_facet_at(field, &points[1]);
}

// Says whether a facet is part of a triangle whose neighbours all have its cost.
static bool is_amid_its_cost(const struct mesh_ground *ground, uint32_t facet)
{
    uint32_t walked = ground->walked_facets.items[facet];
    bool is_amid = walked != MESH_NONE;
    for (size_t side = 0; side < 3 && is_amid; side++) {
        uint32_t twin = ground->twins.items[3 * (size_t)walked + side];
        is_amid = twin < MESH_NEIGHBOURS &&
                  mesh_facet_cost(ground, mesh_entry_facet(twin)) == mesh_facet_cost(ground, facet);
    }
    return is_amid;
}

// Of two facets with different costs, only one lists the side between them.
static void add_material_sides(const struct line_list *list, uint32_t index)
{
    const struct mesh_ground *ground = list->field->world->mesh_ground;
    const struct mesh_triangle *facet = &ground->facets.items[index];
    int32_t cost = mesh_facet_cost(ground, index);
    if (cost == COST_PLAIN || is_amid_its_cost(ground, index)) {
        return;
    }
    for (int side = 0; side < 3; side++) {
        bool is_listed = false;
        for (int i = 0; i < PROBE_COUNT && !is_listed; i++) {
            struct point3 points[2];
            uint32_t other = probe_side(list->field, facet, side, i, points);
            int32_t beyond = other == MESH_NONE ? cost : mesh_facet_cost(ground, other);
            is_listed = beyond == COST_PLAIN || beyond < cost;
        }
        if (is_listed) {
            add_line(list, xz_of(facet->corners[side]), xz_of(facet->corners[(side + 1) % 3]));
        }
    }
}

// Adds the lines where the ground on and beside a facet passes a height, up a slope or a step.
// Ground that is level at that height counts as below it for the top of a range, or else as above.
static void add_contour(const struct line_list *list, const struct mesh_triangle *facet,
                        int32_t limit_y, bool is_top)
{
    int32_t y = is_top ? limit_y : limit_y - 1;
    int64_t reach_mm = (int64_t)list->field->world->mesh_ground->climb_mm + PROBE_MM;
    struct point2 crossings[2];
    size_t count = 0;
    for (int side = 0; side < 3; side++) {
        struct point3 from = facet->corners[side];
        struct point3 to = facet->corners[(side + 1) % 3];
        if ((from.y > y) != (to.y > y)) {
            crossings[count++] =
                point2_between(xz_of(from), xz_of(to), llabs((int64_t)limit_y - from.y),
                               llabs((int64_t)to.y - from.y));
        }
        bool may_step_up = min_i64(from.y, to.y) <= y && max_i64(from.y, to.y) + reach_mm > y;
        for (int i = 0; i < PROBE_COUNT && may_step_up; i++) {
            struct point3 points[2];
            probe_side(list->field, facet, side, i, points);
            if (points[0].y <= y && points[1].y > y) {
                add_line(list, xz_of(from), xz_of(to));
                break;
            }
        }
    }
    if (count == 2) {
        add_line(list, crossings[0], crossings[1]);
    }
}

static void add_area_on_sheet(const struct line_list *list, struct box_run facets,
                              const struct box_entry *entry)
{
    const struct world_area *area = &list->field->world->areas.items[entry->item];
    bool is_covered = area->low_y <= -COORDINATE_LIMIT_MM && area->high_y >= COORDINATE_LIMIT_MM;
    struct box_search search;
    box_search_begin(&search, is_covered ? (struct box_run){0} : facets, entry->bounds);
    for (const struct box_entry *found; (found = box_search_next(&search));) {
        const struct mesh_triangle *facet =
            &list->field->world->mesh_ground->facets.items[found->item];
        const struct point3 *corners = facet->corners;
        if (min_i64(corners[0].y, min_i64(corners[1].y, corners[2].y)) <= area->high_y) {
            is_covered |= max_i64(corners[0].y, max_i64(corners[1].y, corners[2].y)) >= area->low_y;
            add_contour(list, facet, area->low_y, false);
            add_contour(list, facet, area->high_y, true);
        }
    }
    if (is_covered) {
        add_outline(list, &list->field->outlines[entry->item]);
    }
}

void cost_lines_on_sheet(const struct cost_field *field, const struct mesh_sheet *sheet,
                         point2_array *ends)
{
    const struct mesh_ground *ground = field->world->mesh_ground;
    const struct line_list list = {field, sheet->bounds, ends};
    struct box_run facets = mesh_sheet_facets(ground, sheet);
    struct box_search search;
    box_search_begin(&search, box_tree_of(&field->area_tree), sheet->bounds);
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        add_area_on_sheet(&list, facets, entry);
    }
    for (size_t i = 0; i < facets.count && ground->facet_costs.count > 0; i++) {
        add_material_sides(&list, facets.entries[i].item);
    }
}
