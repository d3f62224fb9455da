#include "nav/query/tile_cutting.h"

#include "nav/navmesh/locate.h"
#include "nav/query/steering_ground.h"
#include "shared/geometry/heading.h"

enum {
    // These bound the work. A tile that is near any of them is too large to send anyway.
    WALL_LIMIT = 3000,
    FACET_LIMIT = 2000,
    LINK_LIMIT = 1000,
    // Ground with more facets is sampled on a grid of this spacing.
    RESAMPLED_MM = 500,
    // A tile has all that comes this near to it, so that rounding never steps over its rim.
    RIM_MM = 16,
    // A longer wall is cut down to the part that lies round the tile.
    LONGEST_WALL_MM = 6 * GROUND_TILE_MM,
    // The ground's height is sampled this often along a wall. The wall is split where that strays
    // from a straight line by this share of a character's height.
    WALL_SAMPLE_MM = 500,
    WALL_STRAY_DIVISOR = 4,
    ONWARD_LIMIT_MM = 8000,
    // Beyond its radius, a character may turn off this far for an entrance.
    LINK_REACH_MM = 1000,
};

struct tile_cutter {
    struct query_context *context;
    struct terrain *terrain;
    struct ground_tile *tile;
    struct bounds area;
};

static bool is_within_reach(const struct tile_cutter *cutter, struct point3 point)
{
    return bounds_hold(bounds_grown(cutter->area, GROUND_TILE_REACH_MM - RIM_MM), xz_of(point));
}

static struct point3 on_ground(const struct tile_cutter *cutter, uint32_t cell, struct point2 point)
{
    return at_height(point, cutter->terrain->height(cutter->terrain, cell, point));
}

static struct point2 onward_of(struct point2 from, struct point2 to)
{
    struct point2 run = point2_sub(to, from);
    bool is_long = max_i64(llabs(run.x), llabs(run.z)) > ONWARD_LIMIT_MM;
    return is_long ? heading_scale(run, ONWARD_LIMIT_MM) : run;
}

// Finds the sample of the ground along a wall that strays too far from the wall's line.
static bool find_stray(const struct tile_cutter *cutter, uint32_t cell,
                       const struct ground_wall *wall, struct point3 *stray)
{
    int64_t worst_mm = cutter->context->level->world->height_mm / WALL_STRAY_DIVISOR;
    int64_t count = xz_distance_mm(wall->from, wall->to) / WALL_SAMPLE_MM + 1;
    bool strays = false;
    for (int64_t i = 1; i < count && !cutter->terrain->is_flat; i++) {
        struct point3 line = point3_between(wall->from, wall->to, i, count);
        struct point3 ground = on_ground(cutter, cell, xz_of(line));
        if (llabs((int64_t)ground.y - line.y) > worst_mm) {
            worst_mm = llabs((int64_t)ground.y - line.y);
            *stray = ground;
            strays = true;
        }
    }
    return strays;
}

static void add_wall_in_parts(struct tile_cutter *cutter, uint32_t cell, struct ground_wall rest)
{
    while (!point2_equal(xz_of(rest.from), xz_of(rest.to))) {
        struct ground_wall part = rest;
        while (find_stray(cutter, cell, &part, &part.to)) {
            part.onward = onward_of(xz_of(part.to), xz_of(rest.to));
        }
        if (bounds_meet(cutter->area, bounds_of(xz_of(part.from), xz_of(part.to)))) {
            ARRAY_PUSH(cutter->tile->walls, part);
        }
        rest.from = part.to;
    }
}

static void add_wall(struct tile_cutter *cutter, const struct wall *wall, struct point2 onward)
{
    struct point2 from = wall->from;
    struct point2 to = wall->to;
    int64_t length_mm = fixed_sqrt(distance_squared(from, to));
    if (length_mm > LONGEST_WALL_MM) {
        struct point2 middle = point2_between(cutter->area.min, cutter->area.max, 1, 2);
        int64_t along_mm = dot(point2_sub(to, from), point2_sub(middle, from)) / length_mm;
        int64_t first_mm = clamp_i64(along_mm - LONGEST_WALL_MM / 2, 0, length_mm);
        int64_t last_mm = clamp_i64(along_mm + LONGEST_WALL_MM / 2, 0, length_mm);
        onward = last_mm < length_mm ? onward_of(from, to) : onward;
        from = point2_between(wall->from, wall->to, first_mm, length_mm);
        to = point2_between(wall->from, wall->to, last_mm, length_mm);
    }
    if (bounds_meet(cutter->area, bounds_of(from, to))) {
        add_wall_in_parts(cutter, wall->cell,
                          (struct ground_wall){on_ground(cutter, wall->cell, from),
                                               on_ground(cutter, wall->cell, to), onward});
    }
}

static bool meets_area(const struct tile_cutter *cutter, const struct wall *wall)
{
    return bounds_meet(cutter->area, bounds_of(wall->from, wall->to));
}

// A grid has a wall for each side of each cell, so on level ground those in a line are joined.
static bool are_joined(const struct tile_cutter *cutter, const struct wall *first,
                       const struct wall *second)
{
    return cutter->terrain->is_flat && turn(first->from, first->to, second->to) == 0 &&
           dot(point2_sub(first->to, first->from), point2_sub(second->to, second->from)) > 0 &&
           meets_area(cutter, first) && meets_area(cutter, second);
}

static bool cut_walls(struct tile_cutter *cutter)
{
    struct terrain *terrain = cutter->terrain;
    wall_array walls = {0};
    terrain->walls_near(terrain, cutter->area, &walls);
    for (size_t i = 0; i < walls.count && cutter->tile->walls.count <= WALL_LIMIT; i++) {
        struct wall whole = walls.items[i];
        struct wall before = terrain->wall_beside(terrain, &whole, true);
        if (!meets_area(cutter, &whole) || are_joined(cutter, &before, &whole)) {
            continue;
        }
        struct wall last = whole;
        struct wall next = terrain->wall_beside(terrain, &last, false);
        while (are_joined(cutter, &last, &next)) {
            last = next;
            next = terrain->wall_beside(terrain, &last, false);
        }
        whole.to = last.to;
        add_wall(cutter, &whole, onward_of(next.from, next.to));
    }
    ARRAY_FREE(walls);
    return cutter->tile->walls.count <= WALL_LIMIT;
}

static bool cut_links(struct tile_cutter *cutter)
{
    struct query_context *context = cutter->context;
    const struct links *links = context->level->links;
    struct point2 middle = point2_between(cutter->area.min, cutter->area.max, 1, 2);
    index_array *near = &context->line_links;
    links_near(links, middle, middle,
               GROUND_TILE_MM * 3 / 4 + LINK_REACH_MM + (int64_t)context->filter.radius_mm, near);
    for (size_t i = 0; i < near->count && i <= LINK_LIMIT; i++) {
        struct ground_link cut = ground_link_of(context, near->items[i]);
        cut.ascent = onward_of((struct point2){0, 0}, cut.ascent);
        if (!is_within_reach(cutter, cut.ends[0].at) || !is_within_reach(cutter, cut.ends[1].at)) {
            return false;
        }
        ARRAY_PUSH(cutter->tile->links, cut);
    }
    return near->count <= LINK_LIMIT;
}

static void add_facet(struct tile_cutter *cutter, struct point3 a, struct point3 b, struct point3 c)
{
    if (is_within_reach(cutter, a) && is_within_reach(cutter, b) && is_within_reach(cutter, c) &&
        bounds_meet(cutter->area, bounds_include(bounds_of(xz_of(a), xz_of(b)), xz_of(c)))) {
        ARRAY_PUSH(cutter->tile->facets, (struct ground_facet){{a, b, c}});
    }
}

static void add_relief(struct tile_cutter *cutter, const struct relief *relief)
{
    struct box_search search;
    box_search_begin(&search, relief->facets, cutter->area);
    for (const struct box_entry *entry;
         cutter->tile->facets.count <= FACET_LIMIT && (entry = box_search_next(&search));) {
        const struct point3 *corners = relief->ground->facets.items[entry->item].corners;
        add_facet(cutter, corners[0], corners[1], corners[2]);
    }
}

static void add_relief_resampled(struct tile_cutter *cutter, const struct relief *relief)
{
    static const struct point2 STEPS[] = {{0, 0}, {0, 1}, {1, 1}, {1, 0}};
    const int32_t side = GROUND_TILE_MM / RESAMPLED_MM;
    struct point2 origin = ground_tile_bounds(cutter->tile->column, cutter->tile->row).min;
    for (int32_t i = 0; i < side * side && cutter->tile->facets.count <= FACET_LIMIT; i++) {
        struct point3 corners[COUNT_OF(STEPS)];
        bool is_ground = true;
        for (size_t j = 0; j < COUNT_OF(STEPS) && is_ground; j++) {
            corners[j] = (struct point3){origin.x + (i % side + STEPS[j].x) * RESAMPLED_MM, 0,
                                         origin.z + (i / side + STEPS[j].z) * RESAMPLED_MM};
            is_ground = relief_facet(relief, xz_of(corners[j]), &corners[j].y) != MESH_NONE;
        }
        if (is_ground) {
            add_facet(cutter, corners[0], corners[1], corners[2]);
            add_facet(cutter, corners[0], corners[2], corners[3]);
        }
    }
}

static void add_level_cell(struct tile_cutter *cutter, uint32_t cell)
{
    const struct navmesh_edge *edges = navmesh_cell(navmesh_of(cutter->terrain), cell);
    add_facet(cutter, on_ground(cutter, cell, edges[0].from),
              on_ground(cutter, cell, edges[1].from), on_ground(cutter, cell, edges[2].from));
}

// A sloping sheet gives its facets, once for all its cells. A level cell is a facet itself.
static bool cut_cells(struct tile_cutter *cutter, const index_array *cells,
                      void (*add_sloping)(struct tile_cutter *cutter, const struct relief *relief))
{
    index_array seen = {0};
    cutter->tile->facets.count = 0;
    for (size_t i = 0; i < cells->count && cutter->tile->facets.count <= FACET_LIMIT; i++) {
        struct relief relief = navmesh_relief(navmesh_of(cutter->terrain), cells->items[i]);
        if (relief.facets.count == 0) {
            add_level_cell(cutter, cells->items[i]);
        } else if (!index_array_contains(&seen, relief.facets.entries->item)) {
            ARRAY_PUSH(seen, relief.facets.entries->item);
            add_sloping(cutter, &relief);
        }
    }
    ARRAY_FREE(seen);
    return cutter->tile->facets.count <= FACET_LIMIT;
}

// Only a navmesh has slopes or links.
static bool cut_facets(struct tile_cutter *cutter)
{
    if (cutter->terrain->is_flat && cutter->tile->links.count == 0) {
        return true;
    }
    index_array cells = {0};
    navmesh_cells_near(cutter->terrain, cutter->area, &cells);
    bool fits =
        cut_cells(cutter, &cells, add_relief) || cut_cells(cutter, &cells, add_relief_resampled);
    ARRAY_FREE(cells);
    return fits;
}

bool tile_cut(struct query_context *context, struct ground_tile *tile)
{
    struct tile_cutter cutter = {context, context->terrain, tile,
                                 bounds_grown(ground_tile_bounds(tile->column, tile->row), RIM_MM)};
    return cut_walls(&cutter) && cut_links(&cutter) && cut_facets(&cutter);
}
