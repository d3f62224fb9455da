#include "nav/query/on_grid.h"

#include "nav/objects/boundary.h"
#include "nav/query/outcome.h"
#include "nav/zones/closest.h"
#include "nav/zones/explain.h"
#include "nav/zones/gap_search.h"
#include "nav/zones/grid_terrain.h"
#include "nav/zones/mend.h"
#include "nav/zones/stamped_search.h"
#include "nav/zones/tiles.h"

enum {
    // How far a wave spreads before the budget is looked at.
    WAVE_SLICE_CELLS = 512,
    // A search that is only to improve on a detour gives up after this many cells.
    IMPROVING_CELL_LIMIT = 1 << 18,
    // A goal farther from its island than this is not worth listing all the walls round it for.
    NEAR_GOAL_CELLS = 64,
    // On a larger map, a wave's labels are given back after each use.
    KEPT_WAVE_CELL_LIMIT = 2100 * 2100,
    RELEASE_SLICE_CELLS = 1 << 19,
    // On a larger map, a wave also waits for fresh pages of labels.
    LARGE_WAVE_TICKS_PER_CELL = 2,
};

struct on_grid {
    struct grid_terrain terrain;
    struct zone_layer *layer;
    struct zone_maker maker;
    struct zone_router router;
    struct gap_search gap_search;
    bool by_wave;
    struct grid_route route;
    struct stamped_search search;
    // The route's wave is under way.
    bool is_spreading;
};

static const struct lattice *lattice_of(const struct query *query)
{
    return &query->on_grid->terrain.lattice;
}

static struct island island_at(const struct on_grid *on_grid, uint32_t cell)
{
    const struct lattice *lattice = &on_grid->terrain.lattice;
    struct cell node = cell_coarsen(tile_numbered(lattice, cell), tile_bits(lattice));
    return island_of(&on_grid->layer->hierarchy, node);
}

static uint32_t island_number_at(const void *context, uint32_t cell)
{
    const struct on_grid *on_grid = context;
    return island_number(&on_grid->layer->hierarchy, island_at(on_grid, cell));
}

static void attach(struct query *query, struct zone_grid *grid, int32_t radius_mm, int32_t y)
{
    struct on_grid *on_grid = query->on_grid;
    struct budget *budget = &query->setting.budget;
    struct lattice lattice = zone_grid_lattice(grid, radius_mm);
    on_grid->terrain = grid_terrain_of(&lattice, y, budget);
    on_grid->layer = zone_grid_layer(grid, radius_mm);
    on_grid->route.smoother.budget = budget;
    zone_maker_init(&on_grid->maker, &on_grid->layer->hierarchy);
    zone_router_init(&on_grid->router, &on_grid->layer->hierarchy, budget);
}

static void detach(struct on_grid *on_grid)
{
    zone_maker_finish(&on_grid->maker);
    zone_router_finish(&on_grid->router);
}

void on_grid_init(struct query *query, const struct world *world, struct zone_grid *grid,
                  enum nav_planner planner, struct object_hash *objects,
                  struct object_hash *statics)
{
    static const struct links no_links;
    struct on_grid *on_grid = memory_alloc(1, sizeof *on_grid);
    on_grid->by_wave = planner == NAV_PLANNER_WAVE;
    struct land land = {
        .world = world,
        .terrain = &on_grid->terrain.terrain,
        .links = &no_links,
        .single_floor = true,
        .island_of = island_number_at,
        .context = on_grid,
    };
    *query = (struct query){.on_grid = on_grid};
    setting_init_land(&query->setting, &land, objects, statics);
    attach(query, grid, objects->radius_mm, world->ground.items[0].y);
}

void on_grid_move(struct query *query, struct zone_grid *grid)
{
    detach(query->on_grid);
    attach(query, grid, query->request.agent.radius_mm, query->on_grid->terrain.y);
}

void on_grid_refresh(struct query *query)
{
    struct on_grid *on_grid = query->on_grid;
    hierarchy_refresh(&on_grid->layer->hierarchy, &on_grid->maker, &query->setting.budget);
}

void on_grid_destroy(struct on_grid *on_grid)
{
    if (on_grid) {
        detach(on_grid);
        gap_search_finish(&on_grid->gap_search);
        grid_route_finish(&on_grid->route);
        free(on_grid);
    }
}

// Its cell is NO_CELL if the point is not on the ground.
static struct waypoint waypoint_at(const struct query *query, struct point2 point)
{
    struct cell tile;
    bool is_free = tile_locate(lattice_of(query), point, &tile);
    return waypoint_on_ground((struct place){
        at_height(point, query->on_grid->terrain.y),
        is_free ? tile_number(lattice_of(query), tile) : NO_CELL,
    });
}

// A target that is left under an object makes the detour find the nearest point.
struct waypoint on_grid_target(struct query *query)
{
    struct on_grid *on_grid = query->on_grid;
    struct point2 goal = plan_of(query->to.point);
    struct island island = island_at(on_grid, query->start.place.cell);
    struct point2 closest = goal;
    on_grid->is_spreading = false;
    if (!query->to.is_placed ||
        !island_equal(island_at(on_grid, query->to.spot.place.cell), island)) {
        closest_free_point(&on_grid->layer->hierarchy, lattice_of(query), &island, goal, INT64_MAX,
                           &closest);
    }
    struct waypoint target = waypoint_at(query, closest);
    int64_t near_mm = (int64_t)NEAR_GOAL_CELLS * lattice_of(query)->cell_mm;
    if (view_cover(&query->setting.view, target.place.at) &&
        distance_squared(closest, goal) <= near_mm * near_mm) {
        return footing_target(&query->setting, &query->to, &query->start);
    }
    return target;
}

static void read_points(const struct query *query, waypoint_array *path)
{
    const point2_array *points = &query->on_grid->route.points;
    path->count = 0;
    for (size_t i = 0; i < points->count; i++) {
        ARRAY_PUSH(*path, waypoint_at(query, points->items[i]));
    }
}

static int64_t cost_of(const struct query *query, const waypoint_array *path)
{
    struct terrain *terrain = query->setting.land.terrain;
    int64_t cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        cost += terrain->cost(terrain, waypoint_plan(&path->items[i - 1]),
                              waypoint_plan(&path->items[i]));
    }
    return cost;
}

static bool smooth_walk(struct query *query, waypoint_array *path)
{
    struct on_grid *on_grid = query->on_grid;
    struct view *view = &query->setting.view;
    point2_array *points = &on_grid->route.points;
    if (!mend_walk(view, &query->setting.walk, points)) {
        return false;
    }
    on_grid->search = (struct stamped_search){.view = view, .y = on_grid->terrain.y};
    on_grid->route.smoother.is_clear = stamped_line_is_clear;
    on_grid->route.smoother.context = &on_grid->search;
    smooth_path(&on_grid->route.smoother, points);
    read_points(query, path);
    return true;
}

static bool has_costs(const struct query *query)
{
    const struct prices *prices = lattice_of(query)->prices;
    return prices->cheapest != prices->dearest;
}

// Keeps the finished detour, and returns true if it is good enough to be the answer.
static bool take_detour(struct query *query)
{
    struct setting *setting = &query->setting;
    if (!(has_costs(query) && smooth_walk(query, &query->other)) &&
        !tighten(&query->tightener, &setting->view, &setting->walk, &query->other) &&
        !smooth_walk(query, &query->other)) {
        return false;
    }
    query_keep(query, &query->other);
    query->best_cost = cost_of(query, &query->best);
    int64_t route_cost = cost_of(query, &setting->route);
    return !query->request.exact &&
           query->best_cost - route_cost <= route_cost / DETOUR_SLACK_DIVISOR;
}

// Keeps a cheaper way than the detour if the corners give one. Returns true if the cells need not
// be searched, because ground of one cost has no cheaper way than that.
static bool search_gaps(struct query *query)
{
    struct setting *setting = &query->setting;
    if (query->request.exact || query->best.count == 0) {
        return false;
    }
    enum gap_result result =
        gap_search_run(&query->on_grid->gap_search, &setting->view, lattice_of(query),
                       &setting->route, query->best_cost, &setting->walk);
    if (result == GAP_FOUND) {
        bool is_smoothed = has_costs(query) && smooth_walk(query, &query->other);
        query_keep(query, is_smoothed ? &query->other : &setting->walk);
        query->best_cost = cost_of(query, &query->best);
        query->stage = NAV_STAGE_SEARCH;
    }
    return result != GAP_GAVE_UP && !has_costs(query);
}

static void begin_route(struct query *query)
{
    grid_route_begin(&query->on_grid->route, lattice_of(query), waypoint_plan(&query->start),
                     waypoint_plan(&query->target));
}

static void begin_search(struct query *query)
{
    struct on_grid *on_grid = query->on_grid;
    begin_route(query);
    if (stamped_search_begin(&on_grid->search, &on_grid->route, &query->setting.view,
                             on_grid->terrain.y, on_grid->layer->hierarchy.diagonals)) {
        query->phase = QUERY_SEARCH;
    } else if (query->best.count == 0) {
        query_cut_off(query, BOUNDS_EVERYWHERE);
        query_aim_at(query, query->start);
    }
}

static void follow_route(struct query *query)
{
    struct setting *setting = &query->setting;
    struct nav_explanation *explanation = query->request.explanation;
    query->best.count = 0;
    query->phase = QUERY_DONE;
    read_points(query, &setting->route);
    setting->detour.explanation = explanation;
    enum detour_result result = setting_detour(setting);
    setting->detour.explanation = NULL;
    if (explanation) {
        explanation_set_ways(explanation, &setting->route, &setting->walk);
    }
    if (result == DETOUR_CLEAR) {
        query_keep(query, &setting->route);
        return;
    }
    query->stage = NAV_STAGE_DETOUR;
    struct place nearest;
    if (result == DETOUR_CUT_OFF && !query->is_proven &&
        boundary_nearest(&setting->detour, &setting->view, plan_of(query->to.point), &nearest) &&
        setting_island(setting, &query->start) == island_number_at(query->on_grid, nearest.cell)) {
        query_aim_at_boundary(query, nearest);
    } else if (result != DETOUR_FOUND || !(take_detour(query) || search_gaps(query))) {
        begin_search(query);
    }
}

// Returns true once the wave is over. A cell takes about a tick.
static bool spread(struct query *query)
{
    struct wave *wave = &query->on_grid->route.wave;
    int64_t before = wave->cells_spread;
    bool is_over = wave_spread(wave, WAVE_SLICE_CELLS);
    int64_t cell_count = wave->cells_spread - before;
    bool is_large = cell_index_limit(wave->plan.map) > KEPT_WAVE_CELL_LIMIT;
    budget_spend(&query->setting.budget, cell_count * (is_large ? LARGE_WAVE_TICKS_PER_CELL : 1));
    return is_over;
}

static void release_wave(struct query *query)
{
    struct wave *wave = &query->on_grid->route.wave;
    query->on_grid->is_spreading = false;
    if (wave->capacity <= KEPT_WAVE_CELL_LIMIT) {
        return;
    }
    // Labels that the wave never reached take no memory, and so no time.
    int64_t slice_ticks = min_i64(wave->cells_spread, RELEASE_SLICE_CELLS) / 32;
    while (!wave_release(wave, RELEASE_SLICE_CELLS)) {
        budget_spend_overhead(&query->setting.budget, slice_ticks);
    }
}

// An explanation shows the first route: the one to the goal, not to a later target.
static struct nav_explanation *fresh_explanation(const struct query *query)
{
    struct nav_explanation *explanation = query->request.explanation;
    return explanation && explanation->route.count == 0 ? explanation : NULL;
}

static void route_by_zones(struct query *query)
{
    struct on_grid *on_grid = query->on_grid;
    struct zone_router *router = &on_grid->router;
    begin_route(query);
    grid_route_by_zones(&on_grid->route, router);
    if (fresh_explanation(query)) {
        grid_route_find_way(&on_grid->route, router);
        explain_zones(fresh_explanation(query), &on_grid->route, router, on_grid->terrain.y);
    }
    follow_route(query);
}

static void route_by_wave(struct query *query)
{
    struct on_grid *on_grid = query->on_grid;
    struct grid_route *route = &on_grid->route;
    if (!on_grid->is_spreading) {
        begin_route(query);
        struct wave_plan plan =
            grid_route_plan(route, on_grid->layer->hierarchy.diagonals, !on_grid->by_wave);
        wave_start(&route->wave, &plan);
        on_grid->is_spreading = true;
    }
    if (!spread(query)) {
        return;
    }
    if (fresh_explanation(query) && on_grid->by_wave) {
        explain_wave(fresh_explanation(query), route, on_grid->terrain.y);
    } else if (fresh_explanation(query)) {
        grid_route_find_way(route, &on_grid->router);
        explain_zones(fresh_explanation(query), route, &on_grid->router, on_grid->terrain.y);
    }
    grid_route_read_wave(route, route->wave.plan.target, !query->request.exact);
    release_wave(query);
    follow_route(query);
}

static void take_search(struct query *query)
{
    bool arrived = stamped_search_read(&query->on_grid->search, !query->request.exact);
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

static void run_search(struct query *query)
{
    struct on_grid *on_grid = query->on_grid;
    bool is_over = spread(query);
    bool is_optional = query->best.count > 0 && !query->request.exact;
    if (is_over) {
        take_search(query);
    }
    if (is_over || (is_optional && on_grid->route.wave.cells_spread >= IMPROVING_CELL_LIMIT)) {
        release_wave(query);
        query->phase = QUERY_DONE;
    }
}

void on_grid_step(struct query *query)
{
    if (query->phase == QUERY_SEARCH) {
        run_search(query);
    } else if (query->on_grid->by_wave || query->request.exact) {
        route_by_wave(query);
    } else {
        route_by_zones(query);
    }
}
