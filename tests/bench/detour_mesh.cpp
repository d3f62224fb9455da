#include "detour_mesh.h"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace
{

enum {
    // Heights are in voxels. The floor's top is at y = 0.
    HEADROOM = 8,
    CLIMB = 2,
    TILE_BORDER = 3,
    MERGED_REGION_AREA = 400,
    // The cache scans every obstacle slot at each rebuild, so it gets no more than a batch needs.
    SPARE_OBSTACLES = 32,
    ARENA_BYTES = 16 << 20,
};

const float voxel_height_m = 0.25F;
const float ceiling_m = 4;

// Is the square of `reach` voxels each way round a voxel all on walkable cells? `reach` is at most
// half a cell, so the square's corners meet every cell that it covers.
bool is_clear(const detour_mesh &baked, int x, int z, int reach)
{
    const engine_map &map = baked.map;
    int voxels = baked.options.voxels;
    if (std::min(x, z) < reach || x + reach >= map.columns * voxels ||
        z + reach >= map.rows * voxels) {
        return false;
    }
    const uint8_t *near_row = map.cells + ptrdiff_t((z - reach) / voxels) * map.columns;
    const uint8_t *far_row = map.cells + ptrdiff_t((z + reach) / voxels) * map.columns;
    int left = (x - reach) / voxels;
    int right = (x + reach) / voxels;
    return near_row[left] && near_row[right] && far_row[left] && far_row[right];
}

// Spans go in directly, eroded by a square, which gives the mitred corners that Wend has. Recast's
// own erosion would cut each corner into steps, and Detour would have more polygons to search.
void voxelise(detour_mesh &baked, int tile_x, int tile_z, rcCompactHeightfield &compact)
{
    int left = tile_x * baked.tile_width - baked.border;
    int top = tile_z * baked.tile_depth - baked.border;
    int width = baked.tile_width + 2 * baked.border;
    int depth = baked.tile_depth + 2 * baked.border;
    float size = baked.voxel_m;
    const float low[] = {float(left) * size, -voxel_height_m, float(top) * size};
    const float high[] = {float(left + width) * size, ceiling_m, float(top + depth) * size};
    rcHeightfield field;
    require(
        rcCreateHeightfield(&baked.context, field, width, depth, low, high, size, voxel_height_m),
        "no memory for a heightfield");
    int reach = baked.options.radius_mm * baked.options.voxels / 1000;
    for (int z = top; z < top + depth; z++) {
        for (int x = left; x < left + width; x++) {
            if (is_clear(baked, x, z, reach)) {
                rcAddSpan(&baked.context, field, x - left, z - top, 0, 1, RC_WALKABLE_AREA, 1);
            }
        }
    }
    require(rcBuildCompactHeightfield(&baked.context, HEADROOM, CLIMB, field, compact),
            "Recast could not compact a heightfield");
}

bool partition(detour_mesh &baked, rcCompactHeightfield &field)
{
    if (baked.options.monotone) {
        return rcBuildRegionsMonotone(&baked.context, field, baked.border, 0, MERGED_REGION_AREA);
    }
    return rcBuildDistanceField(&baked.context, field) &&
           rcBuildRegions(&baked.context, field, baked.border, 0, MERGED_REGION_AREA);
}

void add_mesh_tile(detour_mesh &baked, int tile_x, int tile_z, rcCompactHeightfield &field)
{
    rcContourSet contours;
    rcPolyMesh polygons;
    require(
        partition(baked, field) &&
            rcBuildContours(&baked.context, field, float(baked.options.contour_error), 0, contours),
        "Recast could not outline a tile");
    if (contours.nconts == 0) {
        return;
    }
    require(rcBuildPolyMesh(&baked.context, contours, DT_VERTS_PER_POLYGON, polygons),
            "Recast could not make a tile's polygons");
    dtNavMeshCreateParams params = tile_settings(polygons, HEADROOM, CLIMB);
    add_tile(baked.mesh, params, tile_x, tile_z);
}

void add_cache_tile(detour_mesh &baked, int tile_x, int tile_z, rcCompactHeightfield &field)
{
    rcHeightfieldLayerSet layers;
    require(rcBuildHeightfieldLayers(&baked.context, field, baked.border, HEADROOM, layers) &&
                layers.nlayers <= 1,
            "Recast could not make one layer of a tile");
    if (layers.nlayers == 0) {
        return;
    }
    const rcHeightfieldLayer &layer = layers.layers[0];
    dtTileCacheLayerHeader header{};
    header.magic = DT_TILECACHE_MAGIC;
    header.version = DT_TILECACHE_VERSION;
    header.tx = tile_x;
    header.ty = tile_z;
    header.hmin = uint16_t(layer.hmin);
    header.hmax = uint16_t(layer.hmax);
    header.width = uint8_t(layer.width);
    header.height = uint8_t(layer.height);
    header.minx = uint8_t(layer.minx);
    header.maxx = uint8_t(layer.maxx);
    header.miny = uint8_t(layer.miny);
    header.maxy = uint8_t(layer.maxy);
    dtVcopy(header.bmin, layer.bmin);
    dtVcopy(header.bmax, layer.bmax);
    unsigned char *data = nullptr;
    int size = 0;
    require(dtStatusSucceed(dtBuildTileCacheLayer(&baked.hooks, &header, layer.heights, layer.areas,
                                                  layer.cons, &data, &size)) &&
                dtStatusSucceed(
                    baked.cache.addTile(data, size, DT_COMPRESSEDTILE_FREE_DATA, nullptr)) &&
                dtStatusSucceed(baked.cache.buildNavMeshTilesAt(tile_x, tile_z, &baked.mesh)),
            "the tile cache refused a tile");
    baked.cache_bytes += size_t(size);
}

void start_cache(detour_mesh &baked)
{
    require(baked.options.tile >= 3 * baked.options.voxels &&
                baked.options.tile + 2 * TILE_BORDER <= UINT8_MAX,
            "a tile of the cache must cover 3 m and be under 250 voxels");
    dtTileCacheParams params{};
    params.orig[1] = -voxel_height_m;
    params.cs = baked.voxel_m;
    params.ch = voxel_height_m;
    params.width = baked.tile_width;
    params.height = baked.tile_depth;
    params.walkableHeight = HEADROOM * voxel_height_m;
    params.walkableClimb = CLIMB * voxel_height_m;
    params.maxSimplificationError = float(baked.options.contour_error);
    params.maxTiles = baked.tile_columns * baked.tile_rows;
    params.maxObstacles = baked.options.boxes + SPARE_OBSTACLES;
    baked.hooks.arena.resize(ARENA_BYTES);
    require(dtStatusSucceed(baked.cache.init(&params, &baked.hooks, &baked.hooks, &baked.hooks)),
            "Detour refused the tile cache");
}

void build(detour_mesh &baked)
{
    const float origin[] = {0, -voxel_height_m, 0};
    start_tiles(baked.mesh, origin, float(baked.tile_width) * baked.voxel_m,
                float(baked.tile_depth) * baked.voxel_m, baked.tile_columns * baked.tile_rows);
    if (baked.options.boxes > 0) {
        start_cache(baked);
    }
    for (int tile_z = 0; tile_z < baked.tile_rows; tile_z++) {
        for (int tile_x = 0; tile_x < baked.tile_columns; tile_x++) {
            rcCompactHeightfield field;
            voxelise(baked, tile_x, tile_z, field);
            if (field.spanCount > 0 && baked.options.boxes > 0) {
                add_cache_tile(baked, tile_x, tile_z, field);
            } else if (field.spanCount > 0) {
                add_mesh_tile(baked, tile_x, tile_z, field);
            }
        }
    }
}

} // namespace

detour_mesh::detour_mesh(const engine_map &grid, const engine_options &settings)
    : map(grid), options(settings), voxel_m(1 / float(settings.voxels)),
      tile_width(settings.tile ? settings.tile : grid.columns * settings.voxels),
      tile_depth(settings.tile ? settings.tile : grid.rows * settings.voxels),
      tile_columns((grid.columns * settings.voxels + tile_width - 1) / tile_width),
      tile_rows((grid.rows * settings.voxels + tile_depth - 1) / tile_depth),
      border(settings.tile ? TILE_BORDER : 0)
{
    require(options.radius_mm <= 500 && options.radius_mm * options.voxels % 1000 == 0,
            "the radius must be a whole number of voxels, and at most half a cell");
    build_ms = keep_mesh(mesh, options.boxes > 0 ? nullptr : options.cache, [&] { build(*this); });
}

void counting_context::doLog(rcLogCategory category, const char *, int)
{
    warnings += category != RC_LOG_PROGRESS;
}

void cache_hooks::reset()
{
    used = 0;
}

void *cache_hooks::alloc(size_t size)
{
    size_t start = used;
    used += (size + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    return used <= arena.size() ? &arena[start] : nullptr;
}

void cache_hooks::free(void *)
{
}

int cache_hooks::maxCompressedSize(int size)
{
    return size;
}

dtStatus cache_hooks::compress(const unsigned char *in, int size, unsigned char *out, int room,
                               int *written)
{
    *written = std::min(size, room);
    std::memcpy(out, in, size_t(*written));
    return DT_SUCCESS;
}

dtStatus cache_hooks::decompress(const unsigned char *in, int size, unsigned char *out, int room,
                                 int *written)
{
    return compress(in, size, out, room, written);
}

void cache_hooks::process(dtNavMeshCreateParams *params, unsigned char *, unsigned short *flags)
{
    std::fill_n(flags, params->polyCount, 1);
}
