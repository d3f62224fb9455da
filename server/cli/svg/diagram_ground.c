// Draws the navmesh from the lowest cells up, in bands of height. Within a band, the edges that two
// cells share cancel, and the rest join into outlines. That keeps the file small and free of seams.
#include "cli/svg/diagram_layers.h"

#include "world/topmost.h"

enum {
    BAND_COUNT = 16,
    // Ground whose heights span less than this is drawn as one band.
    FLAT_RISE_MM = 100,
    // A cell of uneven ground is drawn in parts of at most this size, which is larger if a part's
    // corners are level with its middle.
    PART_PIXELS = 24,
    EVEN_PART_PIXELS = 120,
    LEAST_PART_MM = 2000,
    COST_SHADE_PERCENT = 40,
};

static const double OUTLINE_TOLERANCE_PIXELS = 0.1;

struct drawn_edge {
    struct point2 from;
    struct point2 to;
    bool is_wall;
    bool is_drawn;
};

typedef ARRAY(struct drawn_edge) edge_array;

// `edges[0]` belongs to the main island, and `edges[1]` to all the others.
struct height_band {
    edge_array edges[2];
};

struct ground_extent {
    int32_t lowest_mm;
    int32_t highest_mm;
    uint32_t main_island;
};

static struct bounds open_bounds(const struct world_ground *ground)
{
    const struct world_grid *grid = &ground->grid;
    struct bounds bounds = world_ground_bounds(ground);
    bool is_first = true;
    for (int32_t i = 0; ground->kind == GROUND_GRID && i < grid->columns * grid->rows; i++) {
        if (grid->cells[i] != 0) {
            struct point2 min = {grid->origin.x + i % grid->columns * grid->cell_mm,
                                 grid->origin.z + i / grid->columns * grid->cell_mm};
            struct point2 max = {min.x + grid->cell_mm, min.z + grid->cell_mm};
            bounds =
                is_first ? bounds_of(min, max) : bounds_include(bounds_include(bounds, min), max);
            is_first = false;
        }
    }
    return bounds;
}

struct bounds diagram_ground_bounds(const struct world *world)
{
    struct bounds bounds = open_bounds(&world->ground.items[0]);
    for (size_t i = 1; i < world->ground.count; i++) {
        struct bounds piece = open_bounds(&world->ground.items[i]);
        bounds = bounds_union(bounds, piece);
    }
    return bounds;
}

static void draw_source_grid(struct svg *svg, const struct world_grid *grid)
{
    for (int32_t row = 0; row < grid->rows; row++) {
        const uint8_t *cells = grid->cells + (size_t)row * (size_t)grid->columns;
        for (int32_t column = 0; column < grid->columns; column++) {
            int32_t first = column;
            while (column < grid->columns && cells[column] != 0) {
                column++;
            }
            struct point2 min = {grid->origin.x + first * grid->cell_mm,
                                 grid->origin.z + row * grid->cell_mm};
            struct point2 max = {grid->origin.x + column * grid->cell_mm, min.z + grid->cell_mm};
            if (column > first && bounds_meet(svg->view, (struct bounds){min, max})) {
                svg_rect(svg, min, max);
            }
        }
    }
}

static void draw_source_polygon(struct svg *svg, const struct world_ground *ground)
{
    for (size_t i = 0; i < ground->rings.count; i++) {
        const point2_array *ring = &ground->rings.items[i];
        // A hole runs the other way round.
        svg_move(svg, ring->items[0]);
        for (size_t j = 1; j < ring->count; j++) {
            svg_line(svg, ring->items[i == 0 ? j : ring->count - j]);
        }
        svg_close(svg);
    }
}

// A long cell of a floor may have one corner on a stair, so its corners would give too much height.
static int32_t cell_height(const struct nav_cell *cell)
{
    return cell_middle(cell).y;
}

static bool is_in_view(const struct svg *svg, const struct point3 corners[3])
{
    struct bounds bounds = bounds_of(xz_of(corners[0]), xz_of(corners[1]));
    return bounds_meet(svg->view, bounds_include(bounds, xz_of(corners[2])));
}

typedef ARRAY(struct nav_cell) cell_array;

// One cell may span whole hills, so it is halved until each part has about one height.
static void add_parts(cell_array *parts, const struct svg *svg, const struct nav_cell *cell)
{
    int32_t middle_y = cell_height(cell);
    bool is_even = true;
    size_t longest = 0;
    int64_t longest_mm = 0;
    for (size_t i = 0; i < 3; i++) {
        int64_t side_mm = xz_distance_mm(cell->corners[i], cell->corners[(i + 1) % 3]);
        is_even = is_even && abs(cell->corners[i].y - middle_y) <= FLAT_RISE_MM;
        longest = side_mm > longest_mm ? i : longest;
        longest_mm = max_i64(longest_mm, side_mm);
    }
    if (cell->relief.facets.count == 0 || !is_in_view(svg, cell->corners) ||
        longest_mm < LEAST_PART_MM ||
        (double)longest_mm * svg->pixels_per_mm <= (is_even ? EVEN_PART_PIXELS : PART_PIXELS)) {
        ARRAY_PUSH(*parts, *cell);
        return;
    }
    size_t next = (longest + 1) % 3;
    struct point2 middle =
        point2_between(xz_of(cell->corners[longest]), xz_of(cell->corners[next]), 1, 2);
    struct nav_cell halves[] = {*cell, *cell};
    halves[0].corners[next] = halves[1].corners[longest] =
        at_height(middle, relief_height(&cell->relief, middle));
    halves[0].is_wall[next] = halves[1].is_wall[(longest + 2) % 3] = false;
    add_parts(parts, svg, &halves[0]);
    add_parts(parts, svg, &halves[1]);
}

static struct ground_extent measure_ground(const struct storey *storey, const cell_array *shown)
{
    struct ground_extent extent = {INT32_MAX, INT32_MIN, storey->main_island};
    for (size_t i = 0; i < shown->count; i++) {
        int32_t y = cell_height(&shown->items[i]);
        extent.lowest_mm = (int32_t)min_i64(extent.lowest_mm, y);
        extent.highest_mm = (int32_t)max_i64(extent.highest_mm, y);
    }
    if (storey->fades_lower_ground) {
        extent.lowest_mm =
            (int32_t)min_i64(max_i64(storey->y, extent.lowest_mm), extent.highest_mm);
    }
    return extent;
}

static void add_edges(edge_array *edges, const struct nav_cell *cell)
{
    for (size_t i = 0; i < 3; i++) {
        ARRAY_PUSH(*edges, (struct drawn_edge){
                               .from = xz_of(cell->corners[i]),
                               .to = xz_of(cell->corners[(i + 1) % 3]),
                               .is_wall = cell->is_wall[i],
                           });
    }
}

static void add_cell(struct height_band *bands, const struct ground_extent *extent,
                     const struct nav_cell *cell)
{
    int64_t rise_mm = (int64_t)extent->highest_mm - extent->lowest_mm;
    int64_t above_mm = max_i64(0, (int64_t)cell_height(cell) - extent->lowest_mm);
    struct height_band *band =
        &bands[rise_mm < FLAT_RISE_MM ? 0 : above_mm * BAND_COUNT / (rise_mm + 1)];
    add_edges(&band->edges[cell->island != extent->main_island], cell);
}

static int compare_points(struct point2 a, struct point2 b)
{
    return a.x != b.x ? sign_of((int64_t)a.x - b.x) : sign_of((int64_t)a.z - b.z);
}

static int compare_edges(const void *left, const void *right)
{
    const struct drawn_edge *a = left;
    const struct drawn_edge *b = right;
    int order = compare_points(a->from, b->from);
    return order != 0 ? order : compare_points(a->to, b->to);
}

// Returns the first undrawn edge that starts at `from` and, unless `to` is NULL, ends at `to`.
static struct drawn_edge *find_edge(const edge_array *edges, struct point2 from,
                                    const struct point2 *to)
{
    const struct drawn_edge key = {.from = from,
                                   .to = to ? *to : (struct point2){INT32_MIN, INT32_MIN}};
    size_t rank = 0;
    ARRAY_BISECT(*edges, rank, compare_edges(&edges->items[rank], &key) < 0);
    for (; rank < edges->count; rank++) {
        struct drawn_edge *edge = &edges->items[rank];
        if (!point2_equal(edge->from, from) || (to && !point2_equal(edge->to, *to))) {
            break;
        }
        if (!edge->is_drawn) {
            return edge;
        }
    }
    return NULL;
}

static void cancel_shared_edges(const edge_array *edges)
{
    for (size_t i = 0; i < edges->count; i++) {
        struct drawn_edge *edge = &edges->items[i];
        struct drawn_edge *twin = edge->is_drawn ? NULL : find_edge(edges, edge->to, &edge->from);
        if (twin) {
            edge->is_drawn = true;
            twin->is_drawn = true;
        }
    }
}

static void draw_chains(struct svg *svg, const edge_array *edges)
{
    for (size_t i = 0; i < edges->count; i++) {
        struct drawn_edge *edge = &edges->items[i];
        if (edge->is_drawn) {
            continue;
        }
        svg_move(svg, edge->from);
        for (; edge; edge = find_edge(edges, edge->to, NULL)) {
            svg_line(svg, edge->to);
            edge->is_drawn = true;
        }
    }
}

static void draw_band(struct svg *svg, edge_array *edges, int index, bool is_minor)
{
    if (edges->count == 0) {
        return;
    }
    qsort(edges->items, edges->count, sizeof *edges->items, compare_edges);
    cancel_shared_edges(edges);
    enum svg_style main_style = index == 0 ? STYLE_GROUND : STYLE_UPPER_GROUND;
    svg_begin(svg, is_minor ? STYLE_ISLAND : main_style);
    draw_chains(svg, edges);
    if (index == 0) {
        svg_end(svg);
    } else {
        svg_end_shaded(svg, index * 100 / (BAND_COUNT - 1));
    }
    for (size_t i = 0; i < edges->count; i++) {
        edges->items[i].is_drawn = !edges->items[i].is_wall;
    }
    svg_begin(svg, STYLE_WALL);
    draw_chains(svg, edges);
    svg_end(svg);
}

// Fills the area within some edges, and frees them. A point is left out if it lies within a
// fraction of a pixel of the line from the last point that was drawn to the next.
static void fill_outlines(struct svg *svg, edge_array *edges)
{
    if (edges->count > 0) {
        qsort(edges->items, edges->count, sizeof *edges->items, compare_edges);
    }
    cancel_shared_edges(edges);
    double tolerance_mm = OUTLINE_TOLERANCE_PIXELS / svg->pixels_per_mm;
    for (size_t i = 0; i < edges->count; i++) {
        struct drawn_edge *edge = edges->items[i].is_drawn ? NULL : &edges->items[i];
        struct point2 first = edges->items[i].from;
        for (struct point2 last = first; edge;) {
            edge->is_drawn = true;
            struct drawn_edge *next = find_edge(edges, edge->to, NULL);
            if (next && fabs((double)turn(last, edge->to, next->to)) >
                            tolerance_mm * sqrt((double)distance_squared(last, next->to))) {
                if (point2_equal(last, first)) {
                    svg_move(svg, first);
                }
                svg_line(svg, edge->to);
                last = edge->to;
            }
            edge = next;
        }
    }
    ARRAY_FREE(*edges);
}

// A facet that lies across a border belongs to several sheets, and is taken once.
static void add_sheet(edge_array *edges, const struct svg *svg, const struct storey *storey,
                      const struct mesh_sheet *sheet, bool *is_taken)
{
    const struct mesh_ground *ground = storey->survey.world->mesh_ground;
    struct box_search search;
    box_search_begin(&search, mesh_sheet_facets(ground, sheet), svg->view);
    for (const struct box_entry *facet; (facet = box_search_next(&search));) {
        const struct point3 *corners = ground->facets.items[facet->item].corners;
        if (!is_taken[facet->item] && storey_shows_facet(storey, corners)) {
            add_edges(edges, &(struct nav_cell){.corners = {corners[0], corners[1], corners[2]}});
        }
        is_taken[facet->item] = true;
    }
}

// Ledges, such as the tops and the insides of walls, would hide the walls. They are drawn only
// where there is nothing else to see.
static void draw_mesh_ground(struct svg *svg, const struct storey *storey)
{
    const struct mesh_ground *ground = storey->survey.world->mesh_ground;
    bool *is_taken = memory_alloc(ground->facets.count + 1, sizeof *is_taken);
    edge_array edges = {0};
    for (size_t i = 0; i < ground->sheets.count; i++) {
        if (!ground->sheets.items[i].is_ledge || storey->survey.cell_count == 0) {
            add_sheet(&edges, svg, storey, &ground->sheets.items[i], is_taken);
        }
    }
    free(is_taken);
    fill_outlines(svg, &edges);
}

// The walkable area is drawn over this, so only the margin along the walls stays visible.
static void draw_source_ground(struct svg *svg, const struct storey *storey)
{
    const struct world *world = storey->survey.world;
    svg_begin(svg, STYLE_MARGIN);
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_ground *ground = &world->ground.items[i];
        struct bounds bounds = world_ground_bounds(ground);
        struct point3 middle = at_height(point2_between(bounds.min, bounds.max, 1, 2), ground->y);
        if (ground->is_joined || !storey_shows_point(storey, middle)) {
            continue;
        }
        if (ground->kind == GROUND_GRID) {
            draw_source_grid(svg, &ground->grid);
        } else {
            draw_source_polygon(svg, ground);
        }
    }
    if (world->mesh_ground) {
        draw_mesh_ground(svg, storey);
    }
    svg_end(svg);
}

static enum svg_style style_of_cost(int32_t cost)
{
    if (cost == COST_PLAIN) {
        return STYLE_GROUND;
    }
    return cost < COST_PLAIN ? STYLE_CHEAP_GROUND : STYLE_COSTLY_GROUND;
}

static void draw_facet_costs(struct svg *svg, const struct storey *storey, enum svg_style style)
{
    const struct mesh_ground *ground = storey->survey.world->mesh_ground;
    bool *is_taken = memory_alloc(ground->facets.count + 1, sizeof *is_taken);
    for (uint32_t i = 0; i < ground->facets.count; i++) {
        is_taken[i] = style_of_cost(mesh_facet_cost(ground, i)) != style;
    }
    edge_array edges = {0};
    for (size_t i = 0; i < ground->sheets.count; i++) {
        add_sheet(&edges, svg, storey, &ground->sheets.items[i], is_taken);
    }
    free(is_taken);
    svg_begin(svg, style);
    fill_outlines(svg, &edges);
    svg_end_shaded(svg, COST_SHADE_PERCENT);
}

// An area is drawn whole, also where it has no ground.
static void draw_costs(struct svg *svg, const struct storey *storey)
{
    const struct world *world = storey->survey.world;
    if (world->mesh_ground && world->mesh_ground->facet_costs.count > 0) {
        draw_facet_costs(svg, storey, STYLE_CHEAP_GROUND);
        draw_facet_costs(svg, storey, STYLE_COSTLY_GROUND);
    }
    for (size_t i = 0; i < world->areas.count; i++) {
        const struct world_area *area = &world->areas.items[i];
        int32_t y = (int32_t)clamp_i64(storey->y, area->low_y, area->high_y);
        if (storey_shows_point(storey, at_height(area->ring.items[0], y))) {
            svg_begin(svg, style_of_cost(area->cost));
            svg_ring(svg, area->ring.items, area->ring.count);
            svg_end_shaded(svg, COST_SHADE_PERCENT);
        }
    }
}

void diagram_draw_ground(struct svg *svg, const struct storey *storey)
{
    const struct island_survey *survey = &storey->survey;
    cell_array shown = {0};
    struct height_band bands[BAND_COUNT] = {0};
    edge_array lower = {0};
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        if (storey->places[i] == STOREY_SHOWN) {
            add_parts(&shown, svg, &cell);
        } else if (storey->places[i] == STOREY_BELOW && is_in_view(svg, cell.corners)) {
            add_edges(&lower, &cell);
        }
    }
    struct ground_extent extent = measure_ground(storey, &shown);
    for (size_t i = 0; i < shown.count; i++) {
        if (is_in_view(svg, shown.items[i].corners)) {
            add_cell(bands, &extent, &shown.items[i]);
        }
    }
    ARRAY_FREE(shown);
    svg_begin(svg, STYLE_LOWER_STOREY);
    fill_outlines(svg, &lower);
    svg_end(svg);
    if (survey->radius_mm * svg->pixels_per_mm >= 1 || survey->cell_count == 0) {
        draw_source_ground(svg, storey);
    }
    for (int i = 0; i < BAND_COUNT; i++) {
        for (size_t minor = 0; minor < COUNT_OF(bands[i].edges); minor++) {
            draw_band(svg, &bands[i].edges[minor], i, minor);
            ARRAY_FREE(bands[i].edges[minor]);
        }
    }
    draw_costs(svg, storey);
}
