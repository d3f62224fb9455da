// Draws the navmesh from the lowest cells up, in bands of height. Within a band, the edges that two
// cells share cancel, and the rest join into outlines. That keeps the file small and free of seams.
#include "cli/svg/diagram_layers.h"

#include "world/topmost.h"

enum {
    BAND_COUNT = 16,
    // Ground whose heights span less than this is drawn as one band.
    FLAT_RISE_MM = 100,
};

struct drawn_edge {
    struct point2 from;
    struct point2 to;
    bool is_wall;
    bool is_drawn;
};

typedef ARRAY(struct drawn_edge) edge_array;

// `edges[0]` belongs to the largest island, and `edges[1]` to all the others.
struct height_band {
    edge_array edges[2];
};

struct ground_extent {
    int32_t lowest_mm;
    int32_t highest_mm;
    uint32_t largest_island;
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

// A facet that lies across a border is drawn for each of its sheets.
static void draw_mesh_ground(struct svg *svg, const struct mesh_ground *ground)
{
    for (size_t i = 0; i < ground->sheet_facets.count; i++) {
        const struct point3 *corners =
            ground->facets.items[ground->sheet_facets.items[i].item].corners;
        svg_move(svg, xz_of(corners[0]));
        svg_line(svg, xz_of(corners[1]));
        svg_line(svg, xz_of(corners[2]));
        svg_close(svg);
    }
}

// The walkable area is drawn over this, so only the margin along the walls stays visible.
static void draw_source_ground(struct svg *svg, const struct world *world)
{
    svg_begin(svg, STYLE_MARGIN);
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_ground *ground = &world->ground.items[i];
        if (!ground->is_joined && ground->kind == GROUND_GRID) {
            draw_source_grid(svg, &ground->grid);
        } else if (!ground->is_joined) {
            draw_source_polygon(svg, ground);
        }
    }
    if (world->mesh_ground) {
        draw_mesh_ground(svg, world->mesh_ground);
    }
    svg_end(svg);
}

static int32_t cell_height(const struct nav_cell *cell)
{
    return (int32_t)(((int64_t)cell->corners[0].y + cell->corners[1].y + cell->corners[2].y) / 3);
}

static struct ground_extent measure_ground(const struct nav *nav, int32_t radius_mm, size_t count)
{
    struct ground_extent extent = {.lowest_mm = INT32_MAX, .highest_mm = INT32_MIN};
    double *areas = memory_alloc(nav_report(nav, radius_mm).islands, sizeof *areas);
    for (size_t i = 0; i < count; i++) {
        struct nav_cell cell = nav_cell(nav, radius_mm, i);
        extent.lowest_mm = (int32_t)min_i64(extent.lowest_mm, cell_height(&cell));
        extent.highest_mm = (int32_t)max_i64(extent.highest_mm, cell_height(&cell));
        areas[cell.island] +=
            (double)turn(xz_of(cell.corners[0]), xz_of(cell.corners[1]), xz_of(cell.corners[2]));
        if (areas[cell.island] > areas[extent.largest_island]) {
            extent.largest_island = cell.island;
        }
    }
    free(areas);
    return extent;
}

static void add_cell(struct height_band *bands, const struct ground_extent *extent,
                     const struct nav_cell *cell)
{
    int64_t rise_mm = (int64_t)extent->highest_mm - extent->lowest_mm;
    int64_t above_mm = (int64_t)cell_height(cell) - extent->lowest_mm;
    struct height_band *band =
        &bands[rise_mm < FLAT_RISE_MM ? 0 : above_mm * BAND_COUNT / (rise_mm + 1)];
    edge_array *edges = &band->edges[cell->island != extent->largest_island];
    for (size_t i = 0; i < 3; i++) {
        ARRAY_PUSH(*edges, (struct drawn_edge){
                               .from = xz_of(cell->corners[i]),
                               .to = xz_of(cell->corners[(i + 1) % 3]),
                               .is_wall = cell->is_wall[i],
                           });
    }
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

void diagram_draw_ground(struct svg *svg, const struct scene *scene, int32_t radius_mm)
{
    size_t count = nav_report(scene->nav, radius_mm).cells;
    bool margin_shows = radius_mm * svg->pixels_per_mm >= 1;
    if (margin_shows || count == 0) {
        draw_source_ground(svg, scene->world);
    }
    struct ground_extent extent = measure_ground(scene->nav, radius_mm, count);
    struct height_band bands[BAND_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        struct nav_cell cell = nav_cell(scene->nav, radius_mm, i);
        struct bounds bounds = bounds_of(xz_of(cell.corners[0]), xz_of(cell.corners[1]));
        if (bounds_meet(svg->view, bounds_include(bounds, xz_of(cell.corners[2])))) {
            add_cell(bands, &extent, &cell);
        }
    }
    for (int i = 0; i < BAND_COUNT; i++) {
        for (size_t minor = 0; minor < COUNT_OF(bands[i].edges); minor++) {
            draw_band(svg, &bands[i].edges[minor], i, minor);
            ARRAY_FREE(bands[i].edges[minor]);
        }
    }
}
