// Detour's side of the benchmark, set up to be as quick as it can be. A query is findNearestPoly
// for both ends, findPath and findStraightPath.
#include "detour_mesh.h"

#include <cmath>
#include <memory>
#include <set>
#include <utility>

enum {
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

// The alignment keeps two threads' engines out of each other's cache lines.
struct alignas(128) engine {
    std::shared_ptr<detour_mesh> baked;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    // These never cut a path short. They are not cleared, so only what is used is resident.
    dtPolyRef corridor[SEARCH_NODE_LIMIT];
    float waypoints[3 * SEARCH_NODE_LIMIT];
    int waypoint_count = 0;
    std::vector<placed_box> boxes;

    explicit engine(std::shared_ptr<detour_mesh> mesh)
        : baked(std::move(mesh)), boxes(size_t(baked->options.boxes))
    {
        // Boxes add polygons later.
        start_search(query, baked->mesh,
                     boxes.empty() ? count_polygons(baked->mesh) : size_t(SEARCH_NODE_LIMIT));
        // Detour's estimate has a fixed weight. Cheaper ground has the same effect as a larger one.
        filter.setAreaCost(RC_WALKABLE_AREA, float(1 / baked->options.weight));
    }
};

using tile_set = std::set<std::pair<int, int>>;

engine *engine_create(const engine_map *map, const engine_options *options)
{
    use_huge_pages();
    return new engine(std::make_shared<detour_mesh>(*map, *options));
}

engine *engine_share(engine *owner)
{
    return new engine(owner->baked);
}

void engine_destroy(engine *engine)
{
    delete engine;
}

engine_facts engine_describe(const engine *engine)
{
    engine_facts facts{};
    const dtNavMesh &mesh = engine->baked->mesh;
    facts.memory_bytes = engine->baked->cache_bytes + count_bytes(mesh);
    facts.build_ms = engine->baked->build_ms;
    facts.nodes = count_polygons(mesh);
    facts.warnings = engine->baked->context.warnings;
    for (int i = 0; i < mesh.getMaxTiles(); i++) {
        const dtMeshTile *tile = mesh.getTile(i);
        for (int j = 0; tile->header && j < tile->header->polyCount; j++) {
            const unsigned short *corners = tile->polys[j].verts;
            for (int k = 2; k < tile->polys[j].vertCount; k++) {
                facts.area_m2 += std::fabs(dtTriArea2D(tile->verts + 3 * corners[0],
                                                       tile->verts + 3 * corners[k - 1],
                                                       tile->verts + 3 * corners[k])) /
                                 2;
            }
        }
    }
    return facts;
}

// The tile cache does not erode round a box, so the box is grown by the radius. The cache adds half
// a voxel on each side itself, which is taken off again.
static float half_side_m(const detour_mesh &baked)
{
    float grown_m = float(baked.options.box_side_mm + 2 * baked.options.radius_mm) / 2000;
    return baked.options.radius_mm > 0 ? grown_m - baked.voxel_m / 2 : grown_m;
}

static void note_tiles(const detour_mesh &baked, const float *at, tile_set &dirty)
{
    const float reach_m = 1.42F * half_side_m(baked);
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
    detour_mesh &baked = *engine->baked;
    const float half_m = half_side_m(baked);
    const float half_sizes[] = {half_m, half_m, half_m};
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
    dtPolyRef *corridor = engine->corridor;
    int count = 0;
    engine->waypoint_count = 0;
    if (!first || !last) {
        return false;
    }
    engine->query.findPath(first, last, start, goal, &engine->filter, corridor, &count,
                           SEARCH_NODE_LIMIT);
    if (count == 0) {
        return false;
    }
    engine->query.findStraightPath(start, goal, corridor, count, engine->waypoints, nullptr,
                                   nullptr, &engine->waypoint_count, SEARCH_NODE_LIMIT);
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
