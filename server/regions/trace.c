// The shrunk grid is a stack of strips, each a row of rectangles called runs. A strip ends
// wherever the square's top or bottom passes into another row of cells.
//
// A ring goes up a run's low-x side (towards +Z) and down its high-x side. On the line between two
// strips, the sides that end there pair off in order of x, and each pair is one step of a ring.
#include "regions/trace.h"

struct trace_span {
    int32_t low;
    int32_t high;
};

typedef ARRAY(struct trace_span) span_array;

// Side 2i is the low-x side of run i, and side 2i + 1 its high-x side.
struct trace_run {
    struct trace_span x;
    struct trace_span z;
    // Following parents leads to the first run of this run's polygon.
    uint32_t parent;
    // The side that follows each of this run's two sides, or TRACED.
    uint32_t next[2];
};

static const uint32_t TRACED = UINT32_MAX;

struct grid_tracer {
    // The walkable stretches of each row, shrunk in x, and where each row's begin.
    span_array spans;
    index_array row_starts;
    ARRAY(struct trace_run) runs;
    // Where each strip's runs begin. The first and the last strip are empty.
    index_array strip_starts;
};

static void shrink_rows(struct grid_tracer *tracer, const struct world_grid *grid,
                        int32_t radius_mm)
{
    for (int32_t row = 0; row < grid->rows; row++) {
        ARRAY_PUSH(tracer->row_starts, (uint32_t)tracer->spans.count);
        const uint8_t *cells = grid->cells + (size_t)row * (size_t)grid->columns;
        int32_t start = 0;
        for (int32_t column = 0; column <= grid->columns; column++) {
            if (column < grid->columns && cells[column]) {
                continue;
            }
            struct trace_span span = {start * grid->cell_mm + radius_mm,
                                      column * grid->cell_mm - radius_mm};
            if (span.low < span.high) {
                ARRAY_PUSH(tracer->spans, span);
            }
            start = column + 1;
        }
    }
    ARRAY_PUSH(tracer->row_starts, (uint32_t)tracer->spans.count);
}

// Writes to `common` what `spans` shares with a row.
static void intersect_row(const struct grid_tracer *tracer, int32_t row, const span_array *spans,
                          span_array *common)
{
    common->count = 0;
    size_t i = 0;
    size_t j = tracer->row_starts.items[row];
    while (i < spans->count && j < tracer->row_starts.items[row + 1]) {
        struct trace_span a = spans->items[i];
        struct trace_span b = tracer->spans.items[j];
        struct trace_span both = {(int32_t)max_i64(a.low, b.low), (int32_t)min_i64(a.high, b.high)};
        if (both.low < both.high) {
            ARRAY_PUSH(*common, both);
        }
        if (a.high < b.high) {
            i++;
        } else {
            j++;
        }
    }
}

static void cut_strips(struct grid_tracer *tracer, const struct world_grid *grid, int32_t radius_mm)
{
    span_array spans = {0};
    span_array spare = {0};
    ARRAY_PUSH(tracer->strip_starts, 0);
    for (int32_t z = radius_mm; z < grid->rows * grid->cell_mm - radius_mm;) {
        int32_t first = (z - radius_mm) / grid->cell_mm;
        int32_t last = (z + radius_mm) / grid->cell_mm;
        int32_t end = (int32_t)min_i64((first + 1) * grid->cell_mm + radius_mm,
                                       (last + 1) * grid->cell_mm - radius_mm);
        spans.count = 0;
        ARRAY_PUSH(spans, (struct trace_span){INT32_MIN, INT32_MAX});
        for (int32_t row = first; row <= last && spans.count > 0; row++) {
            intersect_row(tracer, row, &spans, &spare);
            span_array swapped = spans;
            spans = spare;
            spare = swapped;
        }
        ARRAY_PUSH(tracer->strip_starts, (uint32_t)tracer->runs.count);
        for (size_t i = 0; i < spans.count; i++) {
            struct trace_run run = {spans.items[i], {z, end}, (uint32_t)tracer->runs.count, {0, 0}};
            ARRAY_PUSH(tracer->runs, run);
        }
        z = end;
    }
    ARRAY_PUSH(tracer->strip_starts, (uint32_t)tracer->runs.count);
    ARRAY_PUSH(tracer->strip_starts, (uint32_t)tracer->runs.count);
    ARRAY_FREE(spans);
    ARRAY_FREE(spare);
}

static uint32_t polygon_of(struct trace_run *runs, uint32_t run)
{
    while (runs[run].parent != run) {
        runs[run].parent = runs[runs[run].parent].parent;
        run = runs[run].parent;
    }
    return run;
}

// `starts` holds the start of a strip and of the next two.
static void join_runs(struct trace_run *runs, const uint32_t *starts)
{
    uint32_t i = starts[0];
    uint32_t j = starts[1];
    while (i < starts[1] && j < starts[2]) {
        if (runs[i].x.low < runs[j].x.high && runs[j].x.low < runs[i].x.high) {
            uint32_t a = polygon_of(runs, i);
            uint32_t b = polygon_of(runs, j);
            runs[max_i64(a, b)].parent = (uint32_t)min_i64(a, b);
        }
        if (runs[i].x.high < runs[j].x.high) {
            i++;
        } else {
            j++;
        }
    }
}

static bool is_low_side(uint32_t side)
{
    return side % 2 == 0;
}

static int32_t side_x(const struct trace_run *runs, uint32_t side)
{
    return is_low_side(side) ? runs[side / 2].x.low : runs[side / 2].x.high;
}

// Two runs that meet at a corner count as overlapping if they are of one polygon, and as apart if
// not. Either way, no ring passes that corner twice.
static bool side_comes_first(struct trace_run *runs, uint32_t a, uint32_t b)
{
    if (side_x(runs, a) != side_x(runs, b)) {
        return side_x(runs, a) < side_x(runs, b);
    }
    return is_low_side(a) == (polygon_of(runs, a / 2) == polygon_of(runs, b / 2));
}

static void link_sides(struct trace_run *runs, const uint32_t *starts)
{
    uint32_t middle = 2 * starts[1];
    uint32_t end = 2 * starts[2];
    uint32_t i = 2 * starts[0];
    uint32_t j = middle;
    while (i < middle || j < end) {
        uint32_t arriving = 0;
        uint32_t leaving = 0;
        for (int taken = 0; taken < 2; taken++) {
            bool earlier_strip = j == end || (i < middle && side_comes_first(runs, i, j));
            uint32_t side = earlier_strip ? i++ : j++;
            if (is_low_side(side) == earlier_strip) {
                arriving = side;
            } else {
                leaving = side;
            }
        }
        runs[arriving / 2].next[arriving % 2] = leaving;
    }
}

static void trace_ring(struct trace_run *runs, uint32_t start, struct point2 origin,
                       struct region *region)
{
    uint32_t side = start;
    do {
        struct trace_run *run = &runs[side / 2];
        uint32_t next = run->next[side % 2];
        run->next[side % 2] = TRACED;
        int32_t z = is_low_side(side) ? run->z.high : run->z.low;
        if (side_x(runs, side) != side_x(runs, next)) {
            ARRAY_PUSH(region->points, point2_add(origin, (struct point2){side_x(runs, side), z}));
            ARRAY_PUSH(region->points, point2_add(origin, (struct point2){side_x(runs, next), z}));
        }
        side = next;
    } while (side != start);
    region_close_ring(region, polygon_of(runs, start / 2));
}

static int compare_rings(const void *left, const void *right)
{
    const struct region_ring *a = left;
    const struct region_ring *b = right;
    if (a->polygon != b->polygon) {
        return sign_of((int64_t)a->polygon - b->polygon);
    }
    return sign_of((int64_t)a->first - b->first);
}

void trace_grid(const struct world_grid *grid, int32_t radius_mm, struct region *region)
{
    struct grid_tracer tracer = {0};
    shrink_rows(&tracer, grid, radius_mm);
    cut_strips(&tracer, grid, radius_mm);
    struct trace_run *runs = tracer.runs.items;
    if (runs) {
        for (size_t i = 0; i + 2 < tracer.strip_starts.count; i++) {
            join_runs(runs, tracer.strip_starts.items + i);
        }
        for (size_t i = 0; i + 2 < tracer.strip_starts.count; i++) {
            link_sides(runs, tracer.strip_starts.items + i);
        }
        // A polygon's first side is on its boundary, so that ring is traced before its holes.
        for (uint32_t side = 0; side < 2 * tracer.runs.count; side++) {
            if (runs[side / 2].next[side % 2] != TRACED) {
                trace_ring(runs, side, grid->origin, region);
            }
        }
        qsort(region->rings.items, region->rings.count, sizeof *region->rings.items, compare_rings);
    }
    ARRAY_FREE(tracer.spans);
    ARRAY_FREE(tracer.row_starts);
    ARRAY_FREE(tracer.runs);
    ARRAY_FREE(tracer.strip_starts);
}
