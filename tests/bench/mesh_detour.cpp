#include "mesh_detour.h"

#include "detour_tiles.h"

#include <algorithm>
#include <numeric>
#include <random>
#include <vector>

enum {
    // These are in voxels. The first three are exactly Wend's 1.8 m, 0.4 m and 0.4 m.
    HEADROOM = 18,
    CLIMB = 4,
    RADIUS = 2,
    LONGEST_WALL = 60,
    LEAST_REGION = 8 * 8,
    MERGED_REGION = 20 * 20,
    DETAIL_SPACING = 6,
    // A level of up to this side is one tile, and a larger one has tiles of the next side.
    SINGLE_TILE_LIMIT = 2048,
    TILE_SIDE = 256,
    TILE_BORDER = RADIUS + 3,
    RANDOM_TRY_LIMIT = 100,
};

static const float cell_m = 0.2F;
static const float cell_height_m = 0.1F;
static const float slope_degrees = 45;
static const float contour_error = 1.3F;

struct peer {
    rcContext context{false};
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    // Areas of one cost share an id, which is their index here plus one.
    std::vector<float> costs;
    double build_ms = 0;
    dtPolyRef corridor[SEARCH_NODE_LIMIT];
    peer_point waypoints[SEARCH_NODE_LIMIT];
};

// A tile's place in the tiling, and its voxels with the border.
struct tile {
    int x;
    int z;
    int width;
    int depth;
    int border;
    float low[3];
    float high[3];
};

static std::vector<float> triangles_of(const peer_request &request, const tile &tile)
{
    std::vector<float> points;
    for (size_t i = 0; i < request.corner_count; i += 3) {
        const peer_point *corners = request.corners + i;
        auto [left, right] = std::minmax({corners[0].at[0], corners[1].at[0], corners[2].at[0]});
        auto [top, bottom] = std::minmax({corners[0].at[2], corners[1].at[2], corners[2].at[2]});
        bool meets = right >= tile.low[0] && left <= tile.high[0] && bottom >= tile.low[2] &&
                     top <= tile.high[2];
        for (size_t j = 0; meets && j < 3; j++) {
            points.insert(points.end(), corners[j].at, corners[j].at + 3);
        }
    }
    return points;
}

static void voxelise(rcContext *context, const peer_request &request, const tile &tile,
                     rcCompactHeightfield &field)
{
    std::vector<float> triangles = triangles_of(request, tile);
    const float *points = triangles.data();
    int count = int(triangles.size() / 3);
    std::vector<int> corners(size_t(count), 0);
    std::iota(corners.begin(), corners.end(), 0);
    std::vector<unsigned char> areas(size_t(count / 3), RC_NULL_AREA);
    rcMarkWalkableTriangles(context, slope_degrees, points, count, corners.data(), count / 3,
                            areas.data());
    rcHeightfield solid;
    require(rcCreateHeightfield(context, solid, tile.width, tile.depth, tile.low, tile.high, cell_m,
                                cell_height_m) &&
                rcRasterizeTriangles(context, points, areas.data(), count / 3, solid, CLIMB),
            "Recast could not voxelise the level");
    rcFilterLowHangingWalkableObstacles(context, CLIMB, solid);
    rcFilterLedgeSpans(context, HEADROOM, CLIMB, solid);
    rcFilterWalkableLowHeightSpans(context, HEADROOM, solid);
    require(rcBuildCompactHeightfield(context, HEADROOM, CLIMB, solid, field) &&
                rcErodeWalkableArea(context, RADIUS, field),
            "Recast could not erode the level");
}

// Detour's search needs every cost to be at least 1, so they are all divided by the lowest.
static void set_costs(peer *peer, const peer_request &request)
{
    std::vector<float> &costs = peer->costs;
    float least = 1;
    for (size_t i = 0; i < request.area_count; i++) {
        if (std::count(costs.begin(), costs.end(), request.areas[i].cost) == 0) {
            costs.push_back(request.areas[i].cost);
        }
        least = std::min(least, request.areas[i].cost);
    }
    peer->filter.setAreaCost(RC_WALKABLE_AREA, 1 / least);
    for (size_t i = 0; i < costs.size(); i++) {
        peer->filter.setAreaCost(int(i + 1), costs[i] / least);
    }
}

static void mark_areas(peer *peer, const peer_request &request, rcCompactHeightfield &field)
{
    const std::vector<float> &costs = peer->costs;
    for (size_t i = 0; i < request.area_count; i++) {
        const peer_area &area = request.areas[i];
        auto index = std::find(costs.begin(), costs.end(), area.cost) - costs.begin();
        rcMarkConvexPolyArea(&peer->context, area.corners->at, area.corner_count, field.bmin[1] - 1,
                             field.bmax[1], (unsigned char)(index + 1), field);
    }
}

static void build_tile(peer *peer, const peer_request &request, const tile &tile)
{
    rcContext *context = &peer->context;
    rcCompactHeightfield field;
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
    voxelise(context, request, tile, field);
    mark_areas(peer, request, field);
    require(rcBuildDistanceField(context, field) &&
                rcBuildRegions(context, field, tile.border, LEAST_REGION, MERGED_REGION) &&
                rcBuildContours(context, field, contour_error, LONGEST_WALL, contours) &&
                rcBuildPolyMesh(context, contours, DT_VERTS_PER_POLYGON, polygons) &&
                rcBuildPolyMeshDetail(context, polygons, field, DETAIL_SPACING * cell_m,
                                      cell_height_m, *detail),
            "Recast could not outline the level");
    dtNavMeshCreateParams params = tile_settings(polygons, HEADROOM, CLIMB);
    params.detailMeshes = detail->meshes;
    params.detailVerts = detail->verts;
    params.detailVertsCount = detail->nverts;
    params.detailTris = detail->tris;
    params.detailTriCount = detail->ntris;
    add_tile(peer->mesh, params, tile.x, tile.z);
    rcFreePolyMeshDetail(detail);
}

static void build(peer *peer, const peer_request &request)
{
    require(request.corner_count > 0, "there is neither a level nor a file of Detour's mesh");
    tile whole{};
    rcCalcBounds(request.corners->at, int(request.corner_count), whole.low, whole.high);
    rcCalcGridSize(whole.low, whole.high, cell_m, &whole.width, &whole.depth);
    if (std::max(whole.width, whole.depth) <= SINGLE_TILE_LIMIT) {
        start_tiles(peer->mesh, whole.low, whole.high[0] - whole.low[0],
                    whole.high[2] - whole.low[2], 1);
        build_tile(peer, request, whole);
        return;
    }
    int columns = (whole.width + TILE_SIDE - 1) / TILE_SIDE;
    int rows = (whole.depth + TILE_SIDE - 1) / TILE_SIDE;
    start_tiles(peer->mesh, whole.low, TILE_SIDE * cell_m, TILE_SIDE * cell_m, columns * rows);
    for (int i = 0; i < columns * rows; i++) {
        const int side = TILE_SIDE + 2 * TILE_BORDER;
        tile part{i % columns, i / columns, side, side, TILE_BORDER, {}, {}};
        dtVset(part.low, whole.low[0] + float(part.x * TILE_SIDE - TILE_BORDER) * cell_m,
               whole.low[1], whole.low[2] + float(part.z * TILE_SIDE - TILE_BORDER) * cell_m);
        dtVset(part.high, part.low[0] + side * cell_m, whole.high[1], part.low[2] + side * cell_m);
        build_tile(peer, request, part);
    }
}

peer *peer_create(const peer_request *request)
{
    use_huge_pages();
    auto *created = new peer;
    set_costs(created, *request);
    created->build_ms = keep_mesh(created->mesh, request->file, [&] { build(created, *request); });
    start_search(created->query, created->mesh, count_polygons(created->mesh));
    return created;
}

engine_facts peer_describe(const peer *peer)
{
    engine_facts facts{};
    facts.memory_bytes = count_bytes(peer->mesh);
    facts.nodes = count_polygons(peer->mesh);
    facts.build_ms = peer->build_ms;
    return facts;
}

void peer_destroy(peer *peer)
{
    delete peer;
}

static float draw()
{
    static std::minstd_rand generator; // NOLINT(cert-msc32-c,cert-msc51-cpp): runs must repeat
    const unsigned steps = 1 << 20;
    return float(generator() % steps) / steps;
}

peer_point peer_random_point(peer *peer)
{
    peer_point point{};
    dtPolyRef polygon = 0;
    // Detour now and then finds no height at the point that it has drawn.
    for (int tries = 1;
         dtStatusFailed(peer->query.findRandomPoint(&peer->filter, draw, &polygon, point.at));
         tries++) {
        require(tries < RANDOM_TRY_LIMIT, "Detour found no random point");
    }
    return point;
}

size_t peer_query(peer *peer, peer_point from, peer_point to, const peer_point **waypoints)
{
    // A tight search is the quickest, and the points lie on the mesh.
    const float reach[] = {0.01F, 1, 0.01F};
    dtPolyRef first = 0;
    dtPolyRef last = 0;
    peer_point start{};
    peer_point goal{};
    int polygon_count = 0;
    int count = 0;
    peer->query.findNearestPoly(from.at, reach, &peer->filter, &first, start.at);
    peer->query.findNearestPoly(to.at, reach, &peer->filter, &last, goal.at);
    peer->query.findPath(first, last, start.at, goal.at, &peer->filter, peer->corridor,
                         &polygon_count, SEARCH_NODE_LIMIT);
    if (polygon_count > 0 && peer->corridor[polygon_count - 1] == last) {
        peer->query.findStraightPath(start.at, goal.at, peer->corridor, polygon_count,
                                     peer->waypoints->at, nullptr, nullptr, &count,
                                     SEARCH_NODE_LIMIT);
    }
    *waypoints = peer->waypoints;
    return size_t(count);
}
