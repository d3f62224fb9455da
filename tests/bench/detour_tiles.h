// What Detour needs on grids and on 3D levels alike: memory in huge pages, a tiling, a search of
// the right size, and a file that keeps a built mesh between runs.
#pragma once

#include "engine.h"

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <functional>

enum {
    // This is the most that Detour allows.
    SEARCH_NODE_LIMIT = 65535
};

inline void require(bool ok, const char *cause)
{
    if (!ok) {
        bench_fail(cause);
    }
}

// Makes all of Detour's allocations come from huge pages. Call it before any other use of Detour.
void use_huge_pages();

// Sets a mesh up for `tile_count` tiles, whose sides are in metres.
void start_tiles(dtNavMesh &mesh, const float *origin, float width, float depth, int tile_count);
// Returns the settings of a tile in which every polygon is walkable. Headroom and climb are in
// voxels.
dtNavMeshCreateParams tile_settings(const rcPolyMesh &polygons, int headroom, int climb);
void add_tile(dtNavMesh &mesh, dtNavMeshCreateParams &params, int tile_x, int tile_z);

// Reads the mesh from `path`. If there is no such file, it calls `build` and writes one, unless
// `path` is null. Returns the CPU milliseconds that `build` took when it ran.
double keep_mesh(dtNavMesh &mesh, const char *path, const std::function<void()> &build);

size_t count_polygons(const dtNavMesh &mesh);
// Returns the size of the tiles and of their table.
size_t count_bytes(const dtNavMesh &mesh);

// Detour clears a table in proportion to its node pool for each search, so the pool is no larger
// than the mesh can fill.
void start_search(dtNavMeshQuery &query, const dtNavMesh &mesh, size_t polygon_count);
