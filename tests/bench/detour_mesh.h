// Bakes a grid into a Detour mesh: once and for all, or through a tile cache that takes boxes.
#pragma once

#include "detour_tiles.h"

#include <recastnavigation/DetourTileCache.h>
#include <recastnavigation/DetourTileCacheBuilder.h>

#include <vector>

// Recast reports a broken contour or triangulation only through its log.
struct counting_context : rcContext {
    size_t warnings = 0;
    void doLog(rcLogCategory category, const char *, int) override;
};

// The tile cache at its quickest: an arena for scratch memory, and no compression.
struct cache_hooks : dtTileCacheAlloc, dtTileCacheCompressor, dtTileCacheMeshProcess {
    std::vector<unsigned char> arena;
    size_t used = 0;

    void reset() override;
    void *alloc(size_t size) override;
    void free(void *) override;
    int maxCompressedSize(int size) override;
    dtStatus compress(const unsigned char *in, int size, unsigned char *out, int room,
                      int *written) override;
    dtStatus decompress(const unsigned char *in, int size, unsigned char *out, int room,
                        int *written) override;
    void process(dtNavMeshCreateParams *params, unsigned char *, unsigned short *flags) override;
};

struct detour_mesh {
    engine_map map;
    engine_options options;
    float voxel_m;
    // A tile's sides in voxels, and how many tiles there are each way.
    int tile_width;
    int tile_depth;
    int tile_columns;
    int tile_rows;
    int border;
    counting_context context;
    cache_hooks hooks;
    dtNavMesh mesh;
    // Used only if there are boxes.
    dtTileCache cache;
    size_t cache_bytes = 0;
    double build_ms;

    detour_mesh(const engine_map &grid, const engine_options &settings);
};
