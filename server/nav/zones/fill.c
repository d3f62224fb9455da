// A leg is the route's way through one zone. Where its ends see each other and the line between
// them is as cheap as any way, it is that line. Other legs are searched several at a time, in a
// window that holds their zones, so that the way need not keep to the portals between them.
#include "nav/zones/fill.h"

#include "nav/zones/line_cost.h"
#include "nav/zones/sight.h"

enum {
    // A window's way is bent to end on a portal. So this many cells of it are left for the next
    // window to find again.
    OVERLAP_CELLS = ZONE_SIDE,
    // A straight run keeps a node this often, as a place for the smoothed path to bend.
    RUN_LIMIT = 4,
    // A straight leg may cost this much of its stored weight, which is rounded.
    STRAIGHT_PERCENT = 101,
};

void way_append_trace(cell_array *way, const struct cell *trace, size_t count)
{
    int32_t run = 0;
    for (size_t i = count; i-- > 0;) {
        bool straight =
            i > 0 && i + 1 < count &&
            cell_equal(cell_sub(trace[i - 1], trace[i]), cell_sub(trace[i], trace[i + 1]));
        run++;
        if ((!straight || run >= RUN_LIMIT) &&
            (way->count == 0 || !cell_equal(ARRAY_LAST(*way), trace[i]))) {
            ARRAY_PUSH(*way, trace[i]);
            run = 0;
        }
    }
}

static struct cell leg_start(const struct zone_router *router, size_t leg)
{
    if (leg == 0) {
        return router->start.cell;
    }
    return portal_beyond(router->exits[0].items[leg - 1].portal);
}

static struct cell leg_end(const struct zone_router *router, size_t leg)
{
    const exit_array *exits = &router->exits[0];
    return leg < exits->count ? portal_cell(exits->items[leg].portal) : router->goal.cell;
}

static struct cell leg_place(const struct zone_router *router, size_t leg)
{
    return cell_coarsen(leg_end(router, leg), ZONE_SIDE_BITS);
}

static const struct zone *leg_zone(const struct zone_router *router, size_t leg)
{
    return level_zone(&router->hierarchy->levels[0], leg_place(router, leg));
}

// Returns a leg's weight between its two cells, without the half steps to the borders.
static int64_t leg_weight(const struct zone_router *router, size_t leg)
{
    const struct route_exit *exits = router->exits[0].items;
    return exits[leg].weight - exits[leg - 1].weight -
           half_step(router->hierarchy, leg_start(router, leg)) -
           half_step(router->hierarchy, leg_end(router, leg));
}

static bool leg_is_straight(const struct zone_router *router, const struct lattice *lattice,
                            size_t leg)
{
    if (cell_map_plain(lattice->nodes, leg_place(router, leg)) != 0) {
        return true;
    }
    const struct zone *zone = leg_zone(router, leg);
    struct point2 from = lattice_point(lattice, leg_start(router, leg));
    struct point2 to = lattice_point(lattice, leg_end(router, leg));
    if (!lattice_sees(lattice, from, to)) {
        return false;
    }
    if (zone->cheapest == zone->costliest) {
        return true;
    }
    int64_t cell_cost = (int64_t)lattice->cell_mm << LINE_COST_BITS;
    return leg > 0 && leg < router->exits[0].count &&
           (int128)line_cost(lattice, from, to) * (2 * STEP_STRAIGHT * COST_PLAIN) * 100 <=
               (int128)leg_weight(router, leg) * cell_cost * STRAIGHT_PERCENT;
}

// Takes as many of the legs from `first` up to `end` as fit a frame. Returns where they end.
static size_t frame_legs(const struct zone_router *router, size_t first, size_t end,
                         int32_t side_limit, struct cell_rect *frame)
{
    struct cell place = leg_place(router, first);
    *frame = cell_rect_include((struct cell_rect){place, place}, place);
    size_t leg = first + 1;
    for (; leg < end; leg++) {
        struct cell_rect wider = cell_rect_include(*frame, leg_place(router, leg));
        struct cell size = cell_sub(wider.end, wider.min);
        if (size.column > side_limit || size.row > side_limit) {
            break;
        }
        *frame = wider;
    }
    return leg;
}

static void open_zone(struct zone_router *router, struct cell place, int32_t *cheapest)
{
    const struct zone *zone = level_zone(&router->hierarchy->levels[0], place);
    window_open(&router->window, place);
    *cheapest = (int32_t)min_i64(*cheapest, zone->cheapest);
}

static void trace_in_window(struct zone_router *router, struct cell from, struct cell to,
                            int32_t cheapest)
{
    window_seek(&router->window, from, to, cheapest);
    budget_spend(router->budget, router->window.wave.cells_spread);
    window_backtrace(&router->window, to, &router->trace);
}

// How many cells to leave off the end of a traced way: only ones in its last zone, where the next
// window begins.
static size_t overlap_of(const cell_array *trace)
{
    struct cell place = cell_coarsen(trace->items[0], ZONE_SIDE_BITS);
    size_t count = 0;
    while (count < OVERLAP_CELLS && count + 1 < trace->count &&
           cell_equal(cell_coarsen(trace->items[count + 1], ZONE_SIDE_BITS), place)) {
        count++;
    }
    return count;
}

static void search_legs(struct zone_router *router, size_t first, size_t end, cell_array *way)
{
    if (first == end) {
        return;
    }
    struct cell from = leg_start(router, first);
    for (size_t framed = first; framed < end; first = framed - 1) {
        struct cell_rect frame;
        framed = frame_legs(router, first, end, WINDOW_ZONES, &frame);
        window_move(&router->window, frame.min);
        int32_t cheapest = COST_LIMIT;
        for (size_t leg = first; leg < framed; leg++) {
            open_zone(router, leg_place(router, leg), &cheapest);
        }
        trace_in_window(router, from, leg_end(router, framed - 1), cheapest);
        size_t overlap = framed < end ? overlap_of(&router->trace) : 0;
        way_append_trace(way, router->trace.items + overlap, router->trace.count - overlap);
        from = router->trace.items[overlap];
    }
}

// On a short trip one badly placed portal is a large share of the way. So such a trip is searched
// whole, in its zones and all those round them.
static bool search_short_trip(struct zone_router *router, size_t leg_count, cell_array *way)
{
    const struct zone_level *leaves = &router->hierarchy->levels[0];
    struct cell_rect frame;
    if (frame_legs(router, 0, leg_count, WINDOW_ZONES - 2, &frame) < leg_count) {
        return false;
    }
    frame = cell_rect_clip(cell_rect_widen(frame), leaves->columns, leaves->rows);
    window_move(&router->window, frame.min);
    int32_t cheapest = COST_LIMIT;
    for (struct cell place = frame.min; place.row < frame.end.row; place.row++) {
        for (place.column = frame.min.column; place.column < frame.end.column; place.column++) {
            open_zone(router, place, &cheapest);
        }
    }
    trace_in_window(router, router->start.cell, router->goal.cell, cheapest);
    way_append_trace(way, router->trace.items, router->trace.count);
    return true;
}

void fill_way(struct zone_router *router, const struct lattice *lattice, cell_array *way)
{
    size_t leg_count = router->exits[0].count + 1;
    size_t unfilled = 0;
    way->count = 0;
    if (search_short_trip(router, leg_count, way)) {
        return;
    }
    for (size_t leg = 0; leg < leg_count; leg++) {
        budget_spend(router->budget, 2);
        if (leg_is_straight(router, lattice, leg)) {
            search_legs(router, unfilled, leg, way);
            ARRAY_PUSH(*way, leg_start(router, leg));
            ARRAY_PUSH(*way, leg_end(router, leg));
            unfilled = leg + 1;
        }
    }
    search_legs(router, unfilled, leg_count, way);
}
