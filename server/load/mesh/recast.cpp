#include "load/mesh/recast.h"

#include <recastnavigation/Recast.h>

#include <algorithm>
#include <memory>
#include <vector>

struct recast {
    rcContext context{false};
    rcCompactHeightfield field;
    // Which spans were walkable before any erosion.
    std::vector<unsigned char> areas;
    std::unique_ptr<rcPolyMesh> polygons;
};

namespace
{

enum {
    MERGED_REGION_AREA = 20 * 20
};

// Recast puts each new pool of spans at the head of its list.
size_t count_pools_before(const rcHeightfield &solid, const rcSpanPool *older)
{
    size_t count = 0;
    for (const rcSpanPool *pool = solid.pools; pool != older; pool = pool->next) {
        count++;
    }
    return count;
}

bool rasterise(rcContext *context, const recast_request &request, rcHeightfield &solid)
{
    const int corners[] = {0, 1, 2};
    size_t pools = 0;
    for (size_t i = 0; i < request.triangle_count; i++) {
        const float *points = request.corners + 9 * i;
        const rcSpanPool *newest = solid.pools;
        unsigned char area = RC_NULL_AREA;
        rcMarkWalkableTriangles(context, request.slope_degrees, points, 3, corners, 1, &area);
        bool is_added = rcRasterizeTriangle(context, points, points + 3, points + 6, area, solid,
                                            request.climb);
        pools += count_pools_before(solid, newest);
        if (!is_added || pools * RC_SPANS_PER_POOL > RECAST_SPAN_LIMIT) {
            return false;
        }
    }
    rcFilterLowHangingWalkableObstacles(context, request.climb, solid);
    rcFilterLedgeSpans(context, request.headroom, request.climb, solid);
    rcFilterWalkableLowHeightSpans(context, request.headroom, solid);
    return rcGetHeightFieldSpanCount(context, solid) <= RECAST_FLOOR_SPAN_LIMIT;
}

} // namespace

recast *recast_create(const recast_request *request)
{
    auto level = std::make_unique<recast>();
    const float low[] = {0, 0, 0};
    const float high[] = {float(request->columns) * request->cell_m,
                          float(request->layers) * request->cell_height_m,
                          float(request->rows) * request->cell_m};
    rcHeightfield solid;
    if (!rcCreateHeightfield(&level->context, solid, request->columns, request->rows, low, high,
                             request->cell_m, request->cell_height_m)) {
        return nullptr;
    }
    rcCompactHeightfield &field = level->field;
    if (!rasterise(&level->context, *request, solid) ||
        !rcBuildCompactHeightfield(&level->context, request->headroom, request->climb, solid,
                                   field)) {
        return nullptr;
    }
    level->areas.assign(field.areas, field.areas + field.spanCount);
    return level.release();
}

void recast_destroy(recast *recast)
{
    delete recast;
}

bool recast_find_polygons(recast *recast, const recast_outline *outline, recast_polygons *polygons)
{
    rcContext *context = &recast->context;
    rcCompactHeightfield &field = recast->field;
    *polygons = {};
    if (field.spanCount == 0) {
        return true;
    }
    std::copy(recast->areas.begin(), recast->areas.end(), field.areas);
    rcContourSet contours;
    if ((outline->erosion > 0 && !rcErodeWalkableArea(context, outline->erosion, field)) ||
        !rcBuildDistanceField(context, field) ||
        !rcBuildRegions(context, field, 0, outline->least_area, MERGED_REGION_AREA) ||
        !rcBuildContours(context, field, outline->error, outline->longest_wall, contours)) {
        return false;
    }
    if (contours.nconts == 0) {
        return true;
    }
    recast->polygons = std::make_unique<rcPolyMesh>();
    rcPolyMesh &mesh = *recast->polygons;
    if (!rcBuildPolyMesh(context, contours, RECAST_POLYGON_SIDES, mesh)) {
        return false;
    }
    *polygons = {mesh.verts, mesh.polys, mesh.regs, size_t(mesh.npolys)};
    return true;
}

size_t recast_span_count(const recast *recast, int column, int row)
{
    const rcCompactHeightfield &field = recast->field;
    bool is_inside = column >= 0 && row >= 0 && column < field.width && row < field.height;
    return is_inside ? field.cells[column + row * field.width].count : 0;
}

struct recast_span recast_span_at(const recast *recast, int column, int row, size_t index)
{
    const rcCompactHeightfield &field = recast->field;
    const rcCompactSpan &span = field.spans[field.cells[column + row * field.width].index + index];
    return {span.y, span.reg};
}
