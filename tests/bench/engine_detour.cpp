// Detour's side of the benchmark, set up to be as quick as it can be. A query is findNearestPoly
// for both ends, findPath and findStraightPath.
#include "detour_mesh.h"

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <cmath>
#include <set>
#include <utility>

enum {
    // The most that Detour allows. The buffers are as large, so that they never cut a path short.
    SEARCH_NODES = 65535,
    // The tile cache queues 64 requests, two for each move, and silently drops dirty tiles past 64.
    BATCH_MOVES = 32,
    BATCH_TILES = 64,
    // A box can touch four tiles before it moves and four after.
    TILES_OF_A_MOVE = 8,
};

struct placed_box {
    float at[3];
    dtObstacleRef obstacle;
};

struct engine {
    detour_mesh baked;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    std::vector<dtPolyRef> corridor = std::vector<dtPolyRef>(SEARCH_NODES);
    std::vector<float> waypoints = std::vector<float>(3 * SEARCH_NODES);
    int waypoint_count = 0;
    std::vector<placed_box> boxes;

    engine(const engine_map &map, const engine_options &options)
        : baked(map, options), boxes(size_t(options.boxes))
    {
    }
};

using tile_set = std::set<std::pair<int, int>>;

engine *engine_create(const engine_map *map, const engine_options *options)
{
    auto *created = new engine(*map, *options);
    require(dtStatusSucceed(created->query.init(&created->baked.mesh, SEARCH_NODES)),
            "no memory for the search");
    // Detour's estimate has a fixed weight. Cheaper ground has the same effect as a larger one.
    created->filter.setAreaCost(RC_WALKABLE_AREA, float(1 / options->weight));
    return created;
}

void engine_destroy(engine *engine)
{
    delete engine;
}

engine_facts engine_describe(const engine *engine)
{
    engine_facts facts{};
    facts.memory_bytes = engine->baked.cache_bytes;
    facts.warnings = engine->baked.context.warnings;
    for (int i = 0; i < engine->baked.mesh.getMaxTiles(); i++) {
        const dtMeshTile *tile = engine->baked.mesh.getTile(i);
        facts.memory_bytes += size_t(tile->dataSize);
        for (int j = 0; tile->header && j < tile->header->polyCount; j++) {
            const unsigned short *corners = tile->polys[j].verts;
            for (int k = 2; k < tile->polys[j].vertCount; k++) {
                facts.area_m2 += std::fabs(dtTriArea2D(tile->verts + 3 * corners[0],
                                                       tile->verts + 3 * corners[k - 1],
                                                       tile->verts + 3 * corners[k])) /
                                 2;
            }
            facts.nodes++;
        }
    }
    return facts;
}

static void note_tiles(const detour_mesh &baked, const float *at, tile_set &dirty)
{
    const float reach_m = 0.71F * BOX_SIDE_MM / 1000;
    float side_m = float(baked.tile_width) * baked.voxel_m;
    for (float x : {at[0] - reach_m, at[0] + reach_m}) {
        for (float z : {at[2] - reach_m, at[2] + reach_m}) {
            dirty.emplace(int(std::floor(x / side_m)), int(std::floor(z / side_m)));
        }
    }
}

// Moves go in the largest batches that are safe, so that a tile is rebuilt as seldom as it can be.
void engine_put(engine *engine, const engine_box *boxes, size_t count)
{
    const float half_m = BOX_SIDE_MM / 2000.0F;
    const float half_sizes[] = {half_m, half_m, half_m};
    detour_mesh &baked = engine->baked;
    tile_set dirty;
    size_t batched = 0;
    for (size_t i = 0; i < count; i++) {
        placed_box &box = engine->boxes[boxes[i].id];
        if (box.obstacle) {
            note_tiles(baked, box.at, dirty);
            require(dtStatusSucceed(baked.cache.removeObstacle(box.obstacle)),
                    "the cache kept a box");
        }
        dtVset(box.at, float(boxes[i].x_mm) / 1000, 0, float(boxes[i].z_mm) / 1000);
        note_tiles(baked, box.at, dirty);
        float yaw = float(boxes[i].yaw_mdeg * M_PI / 180000);
        require(dtStatusSucceed(baked.cache.addBoxObstacle(box.at, half_sizes, yaw, &box.obstacle)),
                "the cache refused a box");
        if (++batched < BATCH_MOVES && dirty.size() + TILES_OF_A_MOVE <= BATCH_TILES &&
            i + 1 < count) {
            continue;
        }
        for (bool done = false; !done;) {
            baked.context.warnings += dtStatusFailed(baked.cache.update(0, &baked.mesh, &done));
        }
        dirty.clear();
        batched = 0;
    }
}

// A tight search is the quickest, so it is widened only after a miss.
static dtPolyRef locate(const engine *engine, engine_point point, float *on_mesh)
{
    const float at[] = {float(point.x), 0, float(point.z)};
    const float tight[] = {0.01F, 1, 0.01F};
    const float wide[] = {3, 4, 3};
    dtPolyRef polygon = 0;
    engine->query.findNearestPoly(at, tight, &engine->filter, &polygon, on_mesh);
    if (!polygon) {
        engine->query.findNearestPoly(at, wide, &engine->filter, &polygon, on_mesh);
    }
    return polygon;
}

bool engine_query(engine *engine, engine_point from, engine_point to)
{
    float start[3];
    float goal[3];
    dtPolyRef first = locate(engine, from, start);
    dtPolyRef last = locate(engine, to, goal);
    dtPolyRef *corridor = engine->corridor.data();
    int count = 0;
    engine->waypoint_count = 0;
    if (!first || !last) {
        return false;
    }
    engine->query.findPath(first, last, start, goal, &engine->filter, corridor, &count,
                           SEARCH_NODES);
    if (count == 0) {
        return false;
    }
    engine->query.findStraightPath(start, goal, corridor, count, engine->waypoints.data(), nullptr,
                                   nullptr, &engine->waypoint_count, SEARCH_NODES);
    if (engine->waypoint_count == 0) {
        return false;
    }
    engine_point end = engine_waypoint(engine, size_t(engine->waypoint_count) - 1);
    return std::hypot(end.x - to.x, end.z - to.z) < 0.01;
}

size_t engine_waypoint_count(const engine *engine)
{
    return size_t(engine->waypoint_count);
}

engine_point engine_waypoint(const engine *engine, size_t index)
{
    return {engine->waypoints[3 * index], engine->waypoints[3 * index + 2]};
}
