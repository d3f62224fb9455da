#include "mesh_detour.h"

#include "detour_mesh.h"

#include <recastnavigation/DetourNavMeshQuery.h>

#include <numeric>
#include <random>

enum {
    // These are in voxels. The first three are exactly Wend's 1.8 m, 0.4 m and 0.4 m.
    HEADROOM = 18,
    CLIMB = 4,
    RADIUS = 2,
    LONGEST_WALL = 60,
    LEAST_REGION = 8 * 8,
    MERGED_REGION = 20 * 20,
    DETAIL_SPACING = 6,
    SEARCH_NODES = 4096,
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
    dtPolyRef corridor[SEARCH_NODES]{};
    peer_point waypoints[SEARCH_NODES]{};
};

static void voxelise(rcContext *context, const float *points, int count,
                     rcCompactHeightfield &field)
{
    float low[3];
    float high[3];
    int width = 0;
    int depth = 0;
    rcCalcBounds(points, count, low, high);
    rcCalcGridSize(low, high, cell_m, &width, &depth);
    std::vector<int> corners(size_t(count), 0);
    std::iota(corners.begin(), corners.end(), 0);
    std::vector<unsigned char> areas(size_t(count / 3), RC_NULL_AREA);
    rcMarkWalkableTriangles(context, slope_degrees, points, count, corners.data(), count / 3,
                            areas.data());
    rcHeightfield solid;
    require(rcCreateHeightfield(context, solid, width, depth, low, high, cell_m, cell_height_m) &&
                rcRasterizeTriangles(context, points, areas.data(), count / 3, solid, CLIMB),
            "Recast could not voxelise the level");
    rcFilterLowHangingWalkableObstacles(context, CLIMB, solid);
    rcFilterLedgeSpans(context, HEADROOM, CLIMB, solid);
    rcFilterWalkableLowHeightSpans(context, HEADROOM, solid);
    require(rcBuildCompactHeightfield(context, HEADROOM, CLIMB, solid, field) &&
                rcErodeWalkableArea(context, RADIUS, field),
            "Recast could not erode the level");
}

static void load_mesh(peer *peer, const rcPolyMesh &polygons, const rcPolyMeshDetail &detail)
{
    dtNavMeshCreateParams params = tile_settings(polygons, HEADROOM, CLIMB);
    params.detailMeshes = detail.meshes;
    params.detailVerts = detail.verts;
    params.detailVertsCount = detail.nverts;
    params.detailTris = detail.tris;
    params.detailTriCount = detail.ntris;
    unsigned char *data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&params, &data, &size) &&
                dtStatusSucceed(peer->mesh.init(data, size, DT_TILE_FREE_DATA)) &&
                dtStatusSucceed(peer->query.init(&peer->mesh, SEARCH_NODES)),
            "Detour refused the mesh");
}

// Areas of one cost share an id. Detour's search needs every cost to be at least 1, so they are all
// divided by the lowest.
static void mark_areas(peer *peer, const peer_area *areas, size_t count,
                       rcCompactHeightfield &field)
{
    std::vector<float> costs;
    float least = 1;
    for (size_t i = 0; i < count; i++) {
        auto index = size_t(std::find(costs.begin(), costs.end(), areas[i].cost) - costs.begin());
        costs.resize(std::max(costs.size(), index + 1), areas[i].cost);
        least = std::min(least, areas[i].cost);
        rcMarkConvexPolyArea(&peer->context, areas[i].corners->at, areas[i].corner_count,
                             field.bmin[1] - 1, field.bmax[1], (unsigned char)(index + 1), field);
    }
    peer->filter.setAreaCost(RC_WALKABLE_AREA, 1 / least);
    for (size_t i = 0; i < costs.size(); i++) {
        peer->filter.setAreaCost(int(i + 1), costs[i] / least);
    }
}

peer *peer_create(const peer_point *corners, size_t corner_count, const peer_area *areas,
                  size_t area_count)
{
    auto *created = new peer;
    rcContext *context = &created->context;
    rcCompactHeightfield field;
    rcContourSet contours;
    rcPolyMesh polygons;
    rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
    voxelise(context, corners->at, int(corner_count), field);
    mark_areas(created, areas, area_count, field);
    require(rcBuildDistanceField(context, field) &&
                rcBuildRegions(context, field, 0, LEAST_REGION, MERGED_REGION) &&
                rcBuildContours(context, field, contour_error, LONGEST_WALL, contours) &&
                rcBuildPolyMesh(context, contours, DT_VERTS_PER_POLYGON, polygons) &&
                rcBuildPolyMeshDetail(context, polygons, field, DETAIL_SPACING * cell_m,
                                      cell_height_m, *detail),
            "Recast could not outline the level");
    load_mesh(created, polygons, *detail);
    rcFreePolyMeshDetail(detail);
    return created;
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
    require(dtStatusSucceed(peer->query.findRandomPoint(&peer->filter, draw, &polygon, point.at)),
            "Detour found no random point");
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
                         &polygon_count, SEARCH_NODES);
    if (polygon_count > 0 && peer->corridor[polygon_count - 1] == last) {
        peer->query.findStraightPath(start.at, goal.at, peer->corridor, polygon_count,
                                     peer->waypoints->at, nullptr, nullptr, &count, SEARCH_NODES);
    }
    *waypoints = peer->waypoints;
    return size_t(count);
}
