// The zone planner and the wave, which take a path on a grid through these stages:
//
//     route -> detour -> smooth -> done, if within 5% of the route's cost
//                 |         '----> search the corners, and then the cells, for a cheaper path
//                 '-- cut off ---> the nearest reachable point becomes the target; route again
//
// With costs, a short path is then searched for again on a finer lattice.
//
// The detour works on the obstacles' true outlines. So it finds gaps that no row of cells runs
// through, and it alone decides what can be reached. Static objects are not baked into the zones.
#include "nav/obstacles/boundary.h"
#include "nav/planners/planners.h"
#include "nav/query/result.h"
#include "nav/zones/closest.h"
#include "nav/zones/explain.h"
#include "nav/zones/fine_search.h"
#include "nav/zones/gap_search.h"
#include "nav/zones/grid_terrain.h"
#include "nav/zones/repair_walk.h"
#include "nav/zones/stamped_search.h"
#include "nav/zones/tiles.h"

#include <assert.h>

enum {
    // How far a wave spreads before the budget is looked at.
    WAVE_SLICE_CELLS = 512,
    // A search that is only to improve on a detour gives up after this many cells.
    IMPROVING_CELL_LIMIT = 1 << 18,
    // A goal farther from its island than this is not worth listing all the walls round it for.
    NEAR_GOAL_CELLS = 64,
    // On a map with more cells than this, a wave's labels are freed after each use.
    KEPT_WAVE_CELL_LIMIT = 2100 * 2100,
    RELEASE_SLICE_CELLS = 1 << 19,
    // On such a map a cell costs this many ticks, since the wave also waits for fresh pages of
    // labels.
    LARGE_WAVE_TICKS_PER_CELL = 2,
};

struct grid_level {
    struct baked_level level;
    struct zone_grid *grid;
};

struct grid_query {
    struct grid_terrain terrain;
    struct zone_layer *layer;
    struct zone_maker maker;
    struct zone_router router;
    struct gap_search gap_search;
    struct fine_search fine_search;
    bool by_wave;
    struct grid_route route;
    struct stamped_search search;
    // The route's wave is under way.
    bool is_spreading;
};

static struct grid_query *grid_of(const struct path_query *query)
{
    return query->context.planner_state;
}

static const struct lattice *lattice_of(const struct path_query *query)
{
    return &grid_of(query)->terrain.lattice;
}

static struct island island_at(const struct grid_query *grid_query, uint32_t cell)
{
    const struct lattice *lattice = &grid_query->terrain.lattice;
    struct cell node = cell_coarsen(tile_numbered(lattice, cell), tile_bits(lattice));
    return island_of(&grid_query->layer->hierarchy, node);
}

static uint32_t island_number_at(const void *user_data, uint32_t cell)
{
    const struct grid_query *grid_query = user_data;
    return island_number(&grid_query->layer->hierarchy, island_at(grid_query, cell));
}

static void attach(struct path_query *query, struct zone_grid *grid, int32_t radius_mm, int32_t y)
{
    struct grid_query *grid_query = grid_of(query);
    struct budget *budget = &query->context.budget;
    struct lattice lattice = zone_grid_lattice(grid, radius_mm);
    grid_query->terrain = grid_terrain_of(&lattice, y, budget);
    grid_query->layer = zone_grid_layer(grid, radius_mm);
    grid_query->route.smoother.budget = budget;
    zone_maker_init(&grid_query->maker, &grid_query->layer->hierarchy);
    zone_router_init(&grid_query->router, &grid_query->layer->hierarchy, budget);
}

static void detach(struct grid_query *grid_query)
{
    zone_maker_finish(&grid_query->maker);
    zone_router_finish(&grid_query->router);
}

static struct baked_level *bake_level(const struct bake_request *request, struct error *error)
{
    (void)error;
    static const struct links no_links;
    const struct nav_options *options = request->options;
    zone_grid_prepare(request->grid, request->radius_mm,
                      (struct bake_progress){options->baking.progress, options->baking.context});
    struct grid_level *own = memory_alloc(1, sizeof *own);
    own->grid = request->grid;
    own->level = (struct baked_level){
        .planner = options->planner == NAV_PLANNER_WAVE ? &WAVE_PLANNER : &ZONE_PLANNER,
        .world = request->world,
        .radius_mm = request->radius_mm,
        .links = &no_links,
        .single_floor = true,
    };
    return &own->level;
}

// The zones belong to the grid, since several radii may share them.
static void destroy_level(struct baked_level *level)
{
    free(level);
}

static struct nav_report report_level(const struct baked_level *level)
{
    const struct zone_grid *grid = ((const struct grid_level *)level)->grid;
    struct hierarchy *hierarchy = &zone_grid_layer(grid, level->radius_mm)->hierarchy;
    hierarchy_refresh_now(hierarchy);
    struct hierarchy_totals totals = hierarchy_totals(hierarchy);
    struct lattice lattice = zone_grid_lattice(grid, level->radius_mm);
    return (struct nav_report){
        .area_mm2 = lattice_area_mm2(&lattice),
        .islands = totals.islands,
        .zones = totals.zones,
        .levels = (size_t)hierarchy->level_count,
        .portals = totals.portals,
        .memory_bytes = zone_grid_bytes(grid),
    };
}

static struct terrain *init_query(struct path_query *query, const struct baked_level *level)
{
    struct grid_query *grid_query = memory_alloc(1, sizeof *grid_query);
    grid_query->by_wave = level->planner == &WAVE_PLANNER;
    query->context.planner_state = grid_query;
    attach(query, ((const struct grid_level *)level)->grid, level->radius_mm,
           level->world->ground.items[0].y);
    return &grid_query->terrain.terrain;
}

static void finish_query(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    detach(grid_query);
    fine_search_finish(&grid_query->fine_search);
    gap_search_finish(&grid_query->gap_search);
    grid_route_finish(&grid_query->route);
    free(grid_query);
}

void grid_planner_move(struct path_query *query, struct zone_grid *grid)
{
    assert(query->planner->paints_cells);
    detach(grid_of(query));
    attach(query, grid, query->context.filter.radius_mm, grid_of(query)->terrain.y);
}

static void refresh(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    hierarchy_refresh(&grid_query->layer->hierarchy, &grid_query->maker, &query->context.budget);
}

// Returns the waypoint at a point. Its cell is NO_CELL if the point is not on the ground.
static struct waypoint waypoint_at(const struct path_query *query, struct point2 point)
{
    struct cell tile;
    bool is_free = tile_locate(lattice_of(query), point, &tile);
    return waypoint_on_ground((struct place){
        at_height(point, grid_of(query)->terrain.y),
        is_free ? tile_number(lattice_of(query), tile) : NO_CELL,
    });
}

// A target that is left under an object makes the detour find the nearest point.
static struct waypoint find_target(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    assert(hierarchy_stale_count(&grid_query->layer->hierarchy) == 0);
    struct point2 goal = xz_of(query->to.point);
    struct island island = island_at(grid_query, query->start.place.cell);
    struct point2 closest = goal;
    grid_query->is_spreading = false;
    if (!query->to.is_placed ||
        !island_equal(island_at(grid_query, query->to.spot.place.cell), island)) {
        closest_free_point(&grid_query->layer->hierarchy, lattice_of(query), &island, goal,
                           INT64_MAX, &closest);
    }
    struct waypoint target = waypoint_at(query, closest);
    int64_t near_mm = (int64_t)NEAR_GOAL_CELLS * lattice_of(query)->cell_mm;
    if (view_cover(&query->context.view, target.place.at) &&
        distance_squared(closest, goal) <= near_mm * near_mm) {
        return snap_target(&query->context, &query->to, &query->start);
    }
    return target;
}

static void read_points(const struct path_query *query, waypoint_array *path)
{
    const point2_array *points = &grid_of(query)->route.points;
    path->count = 0;
    for (size_t i = 0; i < points->count; i++) {
        ARRAY_PUSH(*path, waypoint_at(query, points->items[i]));
    }
}

static int64_t cost_of(const struct path_query *query, const waypoint_array *path)
{
    struct terrain *terrain = query->context.terrain;
    int64_t cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        cost +=
            terrain->cost(terrain, waypoint_xz(&path->items[i - 1]), waypoint_xz(&path->items[i]));
    }
    return cost;
}

static struct smoother *smoother_among_objects(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    grid_query->search =
        (struct stamped_search){.view = &query->context.view, .y = grid_query->terrain.y};
    grid_query->route.smoother.is_clear = stamped_line_is_clear;
    grid_query->route.smoother.user_data = &grid_query->search;
    return &grid_query->route.smoother;
}

static bool smooth_walk(struct path_query *query, waypoint_array *path)
{
    struct grid_query *grid_query = grid_of(query);
    struct world_view *view = &query->context.view;
    point2_array *points = &grid_query->route.points;
    if (!repair_walk(view, &query->context.walk, points)) {
        return false;
    }
    smooth_path(smoother_among_objects(query), points);
    read_points(query, path);
    return true;
}

static bool has_costs(const struct path_query *query)
{
    const struct cost_table *prices = lattice_of(query)->prices;
    return prices->cheapest != prices->costliest;
}

// Keeps the finished detour, and returns true if it is good enough to be the answer.
static bool take_detour(struct path_query *query)
{
    struct query_context *context = &query->context;
    if (!(has_costs(query) && smooth_walk(query, &query->other)) &&
        !tighten(&query->tightener, &context->view, &context->walk, &query->other) &&
        !smooth_walk(query, &query->other)) {
        return false;
    }
    query_keep(query, &query->other);
    query->best_cost = cost_of(query, &query->best);
    int64_t route_cost = cost_of(query, &context->route);
    return !query->request.exact &&
           query->best_cost - route_cost <= route_cost / DETOUR_SLACK_DIVISOR;
}

// Keeps a cheaper way than the detour if the corners give one. Returns true if the cells need not
// be searched, because ground of one cost has no cheaper way than that.
static bool search_gaps(struct path_query *query)
{
    struct query_context *context = &query->context;
    if (query->request.exact || query->best.count == 0) {
        return false;
    }
    enum gap_result result =
        gap_search_run(&grid_of(query)->gap_search, &context->view, lattice_of(query),
                       &context->route, query->best_cost, &context->walk);
    if (result == GAP_FOUND) {
        bool is_smoothed = has_costs(query) && smooth_walk(query, &query->other);
        query_keep(query, is_smoothed ? &query->other : &context->walk);
        query->best_cost = cost_of(query, &query->best);
        query->stage = NAV_STAGE_SEARCH;
    }
    return result != GAP_GAVE_UP && !has_costs(query);
}

static void begin_route(struct path_query *query)
{
    grid_route_begin(&grid_of(query)->route, lattice_of(query), waypoint_xz(&query->start),
                     waypoint_xz(&query->target));
}

static void begin_search(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    begin_route(query);
    if (stamped_search_begin(&grid_query->search, &grid_query->route, &query->context.view,
                             grid_query->terrain.y, grid_query->layer->hierarchy.diagonals)) {
        query->phase = QUERY_SEARCH;
    } else if (query->best.count == 0) {
        query_cut_off(query, BOUNDS_EVERYWHERE);
        query_aim_at(query, query->start);
    }
}

static void follow_route(struct path_query *query)
{
    struct query_context *context = &query->context;
    struct nav_explanation *explanation = query->request.explanation;
    query->best.count = 0;
    query->phase = QUERY_DONE;
    read_points(query, &context->route);
    context->detour.explanation = explanation;
    enum detour_result result = context_detour(context);
    context->detour.explanation = NULL;
    if (explanation) {
        explanation_set_ways(explanation, &context->route, &context->walk);
    }
    if (result == DETOUR_CLEAR) {
        query_keep(query, &context->route);
        return;
    }
    query->stage = NAV_STAGE_DETOUR;
    struct place nearest;
    if (result == DETOUR_CUT_OFF && !query->is_proven &&
        boundary_nearest(&context->detour, &context->view, xz_of(query->to.point), &nearest) &&
        context_island(context, &query->start) == island_number_at(grid_of(query), nearest.cell)) {
        query_aim_at_boundary(query, nearest);
    } else if (result != DETOUR_FOUND || !(take_detour(query) || search_gaps(query))) {
        begin_search(query);
    }
}

// Returns true once the wave is over. A cell takes about a tick.
static bool spread(struct path_query *query)
{
    struct wave *wave = &grid_of(query)->route.wave;
    int64_t before = wave->cells_spread;
    bool is_over = wave_spread(wave, WAVE_SLICE_CELLS);
    int64_t cell_count = wave->cells_spread - before;
    bool is_large = cell_index_limit(wave->request.map) > KEPT_WAVE_CELL_LIMIT;
    budget_spend(&query->context.budget, cell_count * (is_large ? LARGE_WAVE_TICKS_PER_CELL : 1));
    return is_over;
}

static void release_wave(struct path_query *query)
{
    struct wave *wave = &grid_of(query)->route.wave;
    grid_of(query)->is_spreading = false;
    if (wave->capacity <= KEPT_WAVE_CELL_LIMIT) {
        return;
    }
    // Labels that the wave never reached take no memory, and so no time.
    int64_t slice_ticks = min_i64(wave->cells_spread, RELEASE_SLICE_CELLS) / 32;
    while (!wave_release(wave, RELEASE_SLICE_CELLS)) {
        budget_spend_overhead(&query->context.budget, slice_ticks);
    }
}

// An explanation shows the first route: the one to the goal, not to a later target.
static struct nav_explanation *fresh_explanation(const struct path_query *query)
{
    struct nav_explanation *explanation = query->request.explanation;
    return explanation && explanation->route.count == 0 ? explanation : NULL;
}

static void route_by_zones(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    struct zone_router *router = &grid_query->router;
    begin_route(query);
    grid_route_by_zones(&grid_query->route, router);
    if (fresh_explanation(query)) {
        grid_route_find_way(&grid_query->route, router);
        explain_zones(fresh_explanation(query), &grid_query->route, router, grid_query->terrain.y);
    }
    follow_route(query);
}

static void route_by_wave(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    struct grid_route *route = &grid_query->route;
    if (!grid_query->is_spreading) {
        begin_route(query);
        struct wave_request plan = grid_route_wave_request(
            route, grid_query->layer->hierarchy.diagonals, !grid_query->by_wave);
        wave_start(&route->wave, &plan);
        grid_query->is_spreading = true;
    }
    if (!spread(query)) {
        return;
    }
    if (fresh_explanation(query) && grid_query->by_wave) {
        explain_wave(fresh_explanation(query), route, grid_query->terrain.y);
    } else if (fresh_explanation(query)) {
        grid_route_find_way(route, &grid_query->router);
        explain_zones(fresh_explanation(query), route, &grid_query->router, grid_query->terrain.y);
    }
    grid_route_read_wave(route, route->wave.request.target, !query->request.exact);
    release_wave(query);
    follow_route(query);
}

static void take_search(struct path_query *query)
{
    bool arrived = stamped_search_read(&grid_of(query)->search, !query->request.exact);
    read_points(query, &query->other);
    if (query->best.count == 0 ||
        (arrived && (query->request.exact || cost_of(query, &query->other) < query->best_cost))) {
        query_keep(query, &query->other);
        query->target = ARRAY_LAST(query->best);
        query->stage = NAV_STAGE_SEARCH;
        if (!arrived) {
            query_cut_off(query, BOUNDS_EVERYWHERE);
        }
    }
}

static void run_search(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    bool is_over = spread(query);
    bool is_optional = query->best.count > 0 && !query->request.exact;
    if (is_over) {
        take_search(query);
    }
    if (is_over || (is_optional && grid_query->route.wave.cells_spread >= IMPROVING_CELL_LIMIT)) {
        release_wave(query);
        query->phase = QUERY_DONE;
    }
}

static void search_finely(struct path_query *query)
{
    struct grid_query *grid_query = grid_of(query);
    point2_array *points = &grid_query->route.points;
    points->count = 0;
    for (size_t i = 0; i < query->best.count; i++) {
        ARRAY_PUSH(*points, waypoint_xz(&query->best.items[i]));
    }
    if (fine_search_improve(&grid_query->fine_search, smoother_among_objects(query), points)) {
        read_points(query, &query->best);
    }
}

static void step(struct path_query *query)
{
    if (query->phase == QUERY_SEARCH) {
        run_search(query);
    } else if (grid_of(query)->by_wave || query->request.exact) {
        route_by_wave(query);
    } else {
        route_by_zones(query);
    }
    if (query->phase == QUERY_DONE && query->best.count > 1 && has_costs(query) &&
        query->request.kind == NAV_FIND_PATH && !query->request.exact) {
        search_finely(query);
    }
}

#define GRID_PLANNER                                                                    \
    {                                                                                   \
        .paints_cells = true, .bake = bake_level, .destroy = destroy_level,             \
        .report = report_level, .init_query = init_query, .finish_query = finish_query, \
        .island_of = island_number_at, .find_target = find_target, .step = step,        \
        .refresh = refresh,                                                             \
    }

const struct planner ZONE_PLANNER = GRID_PLANNER;
const struct planner WAVE_PLANNER = GRID_PLANNER;
