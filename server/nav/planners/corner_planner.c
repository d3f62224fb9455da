// The corner planner's bake and working space, and the choice of its stages. A path goes through
// shortest_stages.c, and in a world with costs through cost_stages.h first.
#include "nav/planners/corner_query.h"
#include "nav/planners/cost_stages.h"
#include "nav/planners/planners.h"

#include <assert.h>

static struct baked_level *bake_level(const struct bake_request *request, struct error *error)
{
    struct corner_bake *bake =
        corner_bake_create(request->world, request->radius_mm, request->options, error);
    if (!bake) {
        return NULL;
    }
    struct cost_graph *costs =
        bake->navmesh.prices ? cost_graph_create(bake, request->options, error) : NULL;
    if (bake->navmesh.prices && !costs) {
        corner_bake_destroy(bake);
        return NULL;
    }
    struct corner_level *own = memory_alloc(1, sizeof *own);
    own->bake = bake;
    own->costs = costs;
    common_legs_init(&own->legs, bake, request->options->baking.cache_directory);
    own->level = (struct baked_level){
        .planner = &CORNER_PLANNER,
        .world = request->world,
        .radius_mm = request->radius_mm,
        .links = &bake->links,
        .link_node_islands = bake->islands + bake->navmesh.part_count,
        .draped_legs = &own->legs.table,
        .single_floor = bake->navmesh.single_floor,
        .memory_bytes = corner_bake_memory_bytes(bake) +
                        (costs ? cost_graph_memory_bytes(costs) : 0) +
                        common_legs_memory_bytes(&own->legs),
    };
    return &own->level;
}

static void destroy_level(struct baked_level *level)
{
    common_legs_finish(&((struct corner_level *)level)->legs);
    cost_graph_destroy(((struct corner_level *)level)->costs);
    corner_bake_destroy(((struct corner_level *)level)->bake);
    free(level);
}

static struct nav_report report_level(const struct baked_level *level)
{
    const struct corner_bake *bake = corner_bake_of(level);
    const struct cost_graph *costs = ((const struct corner_level *)level)->costs;
    return (struct nav_report){
        .area_mm2 = navmesh_area_mm2(&bake->navmesh),
        .islands = bake->reported_island_count,
        .corners = bake->graph.corner_count,
        .cells = bake->navmesh.cell_count,
        .memory_bytes = level->memory_bytes,
        .labelled = costs ? costs->labels.nodes.count > 0 : corner_bake_is_labelled(bake),
        .from_cache = bake->from_cache && (!costs || costs->from_cache),
    };
}

struct nav_cell corner_planner_cell(const struct baked_level *level, size_t index)
{
    assert(level->planner == &CORNER_PLANNER);
    const struct corner_bake *bake = corner_bake_of(level);
    const struct navmesh *navmesh = &bake->navmesh;
    struct nav_cell cell = {.island = bake->reported_islands[navmesh->parts[index]]};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t edge = 3 * (uint32_t)index + i;
        cell.corners[i] = at_height(navmesh->edges[edge].from, navmesh_origin(navmesh, edge)->y);
        cell.is_wall[i] = navmesh->edges[edge].twin == NO_EDGE;
        cell.vertices[i] = navmesh->edges[edge].vertex;
    }
    cell.relief = navmesh_relief(navmesh, (uint32_t)index);
    return cell;
}

void corner_planner_floors_at(const struct baked_level *level, struct point2 point,
                              nav_floors *floors)
{
    assert(level->planner == &CORNER_PLANNER);
    const struct corner_bake *bake = corner_bake_of(level);
    struct navmesh_terrain ground = navmesh_terrain_of(&bake->navmesh);
    place_array places = {0};
    ground.terrain.locate(&ground.terrain, point, &places);
    for (size_t i = 0; i < places.count; i++) {
        uint32_t part = bake->navmesh.parts[places.items[i].cell];
        ARRAY_PUSH(*floors, (struct nav_floor){places.items[i].at, bake->reported_islands[part]});
    }
    ARRAY_FREE(places);
    navmesh_terrain_finish(&ground);
}

static struct terrain *init_query(struct path_query *query, const struct baked_level *level)
{
    struct corner_query *corners = memory_alloc(1, sizeof *corners);
    struct query_context *context = &query->context;
    const struct corner_bake *bake = corner_bake_of(level);
    const struct cost_graph *costs = ((const struct corner_level *)level)->costs;
    corners->bake = bake;
    corners->terrain = navmesh_terrain_of(&corners->bake->navmesh);
    router_init(&corners->router, bake, &corners->terrain.terrain, &context->budget);
    if (costs) {
        cost_router_init(&corners->cost_router, costs, &context->bare, &context->budget);
        corners->cost_search = (struct cost_search){&corners->cost_router, &context->view,
                                                    .link_graph = &corners->link_graph};
    }
    context->planner_state = corners;
    return &corners->terrain.terrain;
}

static void finish_query(struct path_query *query)
{
    struct corner_query *corners = corners_of(&query->context);
    navmesh_terrain_finish(&corners->terrain);
    router_finish(&corners->router);
    link_graph_finish(&corners->link_graph);
    search_finish(&corners->search);
    reach_finish(&corners->reach);
    pocket_finish(&corners->pocket);
    cost_router_finish(&corners->cost_router);
    cost_search_finish(&corners->cost_search);
    free(corners);
}

static uint32_t island_of_cell(const void *state, uint32_t cell)
{
    const struct corner_bake *bake = ((const struct corner_query *)state)->bake;
    return corner_bake_cell_island(bake, cell);
}

static struct waypoint find_target(struct path_query *query)
{
    corners_of(&query->context)->has_fallback = false;
    corners_of(&query->context)->has_flooded = false;
    pocket_clear(&corners_of(&query->context)->pocket);
    return snap_target(&query->context, &query->to, &query->start);
}

// A random point only has to be within reach, so costs play no part in it.
static void step(struct path_query *query)
{
    corners_of(&query->context)->router.is_exact = query->request.exact;
    if (corners_of(&query->context)->cost_router.costs && query->request.kind == NAV_FIND_PATH) {
        cost_stages_run(query);
    } else {
        corner_planner_shorten(query);
    }
}

bool corner_planner_has_costs(const struct baked_level *level)
{
    return ((const struct corner_level *)level)->costs != NULL;
}

int32_t corner_planner_mean_price(struct query_context *context, struct point3 from,
                                  struct point3 to)
{
    struct cost_router *router = &corners_of(context)->cost_router;
    return measure_mean_price(&context->bare, from, to, &router->refiner.exits);
}

const struct planner CORNER_PLANNER = {
    .bakes_static_objects = true,
    .bake = bake_level,
    .destroy = destroy_level,
    .report = report_level,
    .init_query = init_query,
    .finish_query = finish_query,
    .island_of = island_of_cell,
    .find_target = find_target,
    .step = step,
};
