#include "nav/planners/common_legs.h"

#include "nav/corners/cache.h"
#include "nav/corners/router.h"
#include "nav/drape/drape.h"
#include "shared/base/random.h"

enum {
    ROUTES_PER_CORNER = 8,
    ROUTE_LIMIT = 16 * 1024,
    // A route needs two points of one island, and this many pairs are drawn for each at most.
    DRAWS_PER_ROUTE = 4,
    // These two keep the table within 4 MB.
    LEG_LIMIT = 40 * 1000,
    POINT_LIMIT = 160 * 1000,
    // This many samples of the ground's height take about a quarter of a second.
    SAMPLE_LIMIT = 10 * 1000 * 1000,
};

struct sampler {
    const struct corner_bake *bake;
    struct draped_legs *table;
    struct navmesh_terrain terrain;
    struct budget budget;
    struct router router;
    struct drape drape;
    waypoint_array route;
    // For each cell, twice the area of the cells up to it, in units of 1,024 mm².
    ARRAY(int64_t) area_sums;
    uint64_t random;
    size_t sample_count;
};

static void sum_areas(struct sampler *sampler)
{
    const struct navmesh *navmesh = &sampler->bake->navmesh;
    int64_t sum = 0;
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        sum += navmesh_twice_area_mm2(navmesh, cell) / 1024 + 1;
        ARRAY_PUSH(sampler->area_sums, sum);
    }
}

// Half of the draws go by area, and half by cell so that small rooms are not missed.
static uint32_t draw_cell(struct sampler *sampler)
{
    if (random_next(&sampler->random) % 2 == 0) {
        return (uint32_t)(random_next(&sampler->random) % sampler->area_sums.count);
    }
    int64_t area = random_between(&sampler->random, 1, ARRAY_LAST(sampler->area_sums));
    size_t cell = 0;
    ARRAY_BISECT(sampler->area_sums, cell, sampler->area_sums.items[cell] < area);
    return (uint32_t)cell;
}

static struct waypoint draw_spot(struct sampler *sampler, uint32_t cell)
{
    const int64_t whole = 1000;
    const struct navmesh *navmesh = &sampler->bake->navmesh;
    const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
    struct point2 base = point2_between(edges[1].from, edges[2].from,
                                        random_between(&sampler->random, 0, whole), whole);
    int64_t share = fixed_sqrt(random_between(&sampler->random, 0, whole * whole));
    struct point2 point = point2_between(edges[0].from, base, share, whole);
    point = navmesh_cell_holds(navmesh, cell, point) ? point : edges[0].from;
    return waypoint_on_ground(
        (struct place){at_height(point, navmesh_height(navmesh, cell, point)), cell});
}

static bool has_room(const struct sampler *sampler)
{
    return sampler->table->count < LEG_LIMIT && sampler->table->points.count < POINT_LIMIT &&
           sampler->sample_count < SAMPLE_LIMIT;
}

static void add_leg(struct sampler *sampler, struct place from, struct point3 to)
{
    if (has_room(sampler) && !point3_equal(from.at, to) &&
        !draped_legs_find(sampler->table, from.at, to)) {
        drape_leg(&sampler->drape, &sampler->terrain.terrain, from, to);
        draped_legs_add(sampler->table, from.at, to, &sampler->drape.points);
        sampler->sample_count += sampler->drape.profile.samples.count;
    }
}

// Returns false if the two cells that it drew are on different islands.
static bool add_route(struct sampler *sampler)
{
    const struct corner_bake *bake = sampler->bake;
    uint32_t first = draw_cell(sampler);
    uint32_t last = draw_cell(sampler);
    if (corner_bake_cell_island(bake, first) != corner_bake_cell_island(bake, last)) {
        return false;
    }
    struct waypoint from = draw_spot(sampler, first);
    struct waypoint to = draw_spot(sampler, last);
    bool is_found = router_find(&sampler->router, &from, &to, &sampler->route);
    const struct waypoint *route = sampler->route.items;
    for (size_t i = 2; is_found && i + 1 < sampler->route.count; i++) {
        if (route[i].link == NAV_NO_LINK) {
            add_leg(sampler, route[i - 1].place, route[i].place.at);
            add_leg(sampler, route[i].place, route[i - 1].place.at);
        }
    }
    return true;
}

static void sample_routes(const struct corner_bake *bake, struct draped_legs *table)
{
    struct sampler sampler = {bake, table, navmesh_terrain_of(&bake->navmesh),
                              .budget = BUDGET_UNLIMITED};
    router_init(&sampler.router, bake, &sampler.terrain.terrain, &sampler.budget);
    sum_areas(&sampler);
    int64_t left = min_i64(ROUTE_LIMIT, ROUTES_PER_CORNER * (int64_t)bake->graph.node_count);
    for (int64_t draws = DRAWS_PER_ROUTE * left; draws > 0 && left > 0 && has_room(&sampler);
         draws--) {
        left -= add_route(&sampler);
    }
    router_finish(&sampler.router);
    navmesh_terrain_finish(&sampler.terrain);
    drape_finish(&sampler.drape);
    ARRAY_FREE(sampler.route);
    ARRAY_FREE(sampler.area_sums);
}

static void code_table(struct cache_stream *stream, void *subject)
{
    struct draped_legs *table = subject;
    CACHE_ARRAY(stream, table->slots);
    CACHE_ARRAY(stream, table->points);
    CACHE_VALUE(stream, table->count);
}

void common_legs_init(struct common_legs *legs, const struct corner_bake *bake,
                      const char *cache_directory)
{
    *legs = (struct common_legs){0};
    if (bake->navmesh.is_flat || !corner_bake_is_labelled(bake)) {
        return;
    }
    struct cache_key key = corner_cache_key(bake->world, bake->radius_mm, "common legs 1");
    if (!cache_map(cache_directory, key, code_table, &legs->table, &legs->mapping)) {
        *legs = (struct common_legs){0};
        sample_routes(bake, &legs->table);
        cache_share(cache_directory, key, code_table, &legs->table, &legs->mapping);
    }
}

void common_legs_finish(struct common_legs *legs)
{
    if (!legs->mapping.bytes) {
        draped_legs_finish(&legs->table);
    }
    file_mapping_finish(&legs->mapping);
}

size_t common_legs_memory_bytes(const struct common_legs *legs)
{
    return BYTES_OF(legs->table.slots) + BYTES_OF(legs->table.points);
}
