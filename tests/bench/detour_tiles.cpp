#include "detour_tiles.h"

#include "measure.h"

#include <recastnavigation/DetourAlloc.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <string>
#include <sys/mman.h>
#include <unistd.h>
#include <unordered_map>

namespace
{

// A 32-bit reference has this many bits for the tile and the polygon.
const unsigned reference_bits = 22;
const size_t huge_page_bytes = size_t(2) << 20;
const size_t arena_bytes = size_t(4) << 30;
const size_t block_step_bytes = 64;
const size_t least_search_nodes = 64;

// This header precedes each allocation. A freed block waits for another of its size.
struct block {
    size_t size;
    block *next_free;
};

struct arena {
    char *next = nullptr;
    char *end = nullptr;
    std::unordered_map<size_t, block *> free_blocks;
};

struct file_header {
    dtNavMeshParams params;
    int tile_count;
    double build_ms;
};

arena &the_arena()
{
    static arena memory;
    return memory;
}

void *allocate(size_t wanted, dtAllocHint)
{
    arena &memory = the_arena();
    size_t size = (sizeof(block) + wanted + block_step_bytes - 1) & ~(block_step_bytes - 1);
    block *&first_free = memory.free_blocks[size];
    block *taken = first_free;
    if (taken) {
        first_free = taken->next_free;
        return taken + 1;
    }
    require(size <= size_t(memory.end - memory.next), "Detour's memory is used up");
    taken = new (memory.next) block{size, nullptr};
    memory.next += size;
    return taken + 1;
}

void release(void *memory)
{
    block *freed = static_cast<block *>(memory) - 1;
    block *&first_free = the_arena().free_blocks[freed->size];
    freed->next_free = first_free;
    first_free = freed;
}

void adopt_tile(dtNavMesh &mesh, unsigned char *data, int size)
{
    require(dtStatusSucceed(mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr)),
            "Detour refused a tile");
}

double read_mesh(dtNavMesh &mesh, std::ifstream &file)
{
    const char *damaged = "the file of Detour's mesh is damaged";
    file_header header{};
    file.read(reinterpret_cast<char *>(&header), sizeof header);
    require(file && dtStatusSucceed(mesh.init(&header.params)), damaged);
    for (int i = 0; i < header.tile_count; i++) {
        int size = 0;
        file.read(reinterpret_cast<char *>(&size), sizeof size);
        require(file && size >= int(sizeof(dtMeshHeader)), damaged);
        void *data = dtAlloc(size_t(size), DT_ALLOC_PERM);
        require(bool(file.read(static_cast<char *>(data), size)), damaged);
        adopt_tile(mesh, static_cast<unsigned char *>(data), size);
    }
    return header.build_ms;
}

void write_mesh(const dtNavMesh &mesh, const char *path, double build_ms)
{
    file_header header{*mesh.getParams(), 0, build_ms};
    for (int i = 0; i < mesh.getMaxTiles(); i++) {
        header.tile_count += mesh.getTile(i)->header != nullptr;
    }
    // A run that is stopped must not leave half a file under the real name.
    std::string draft = std::string(path) + ".partial-" + std::to_string(getpid());
    std::ofstream file(draft, std::ios::binary);
    file.write(reinterpret_cast<const char *>(&header), sizeof header);
    for (int i = 0; i < mesh.getMaxTiles(); i++) {
        const dtMeshTile *tile = mesh.getTile(i);
        if (tile->header) {
            file.write(reinterpret_cast<const char *>(&tile->dataSize), sizeof tile->dataSize);
            file.write(reinterpret_cast<const char *>(tile->data), tile->dataSize);
        }
    }
    file.close();
    require(file && std::rename(draft.c_str(), path) == 0, "cannot write Detour's mesh");
}

} // namespace

void use_huge_pages()
{
    arena &memory = the_arena();
    if (memory.next) {
        return;
    }
    void *start = mmap(nullptr, arena_bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    require(start != MAP_FAILED, "no address space for Detour");
#ifdef MADV_HUGEPAGE
    madvise(start, arena_bytes, MADV_HUGEPAGE);
#endif
    memory.next = static_cast<char *>(start) + -uintptr_t(start) % huge_page_bytes;
    memory.end = static_cast<char *>(start) + arena_bytes;
    dtAllocSetCustom(allocate, release);
}

void start_tiles(dtNavMesh &mesh, const float *origin, float width, float depth, int tile_count)
{
    dtNavMeshParams params{};
    dtVcopy(params.orig, origin);
    params.tileWidth = width;
    params.tileHeight = depth;
    params.maxTiles = tile_count;
    unsigned tile_bits = dtIlog2(dtNextPow2(unsigned(tile_count)));
    require(tile_bits < reference_bits, "the map has too many tiles");
    params.maxPolys = 1 << (reference_bits - tile_bits);
    require(dtStatusSucceed(mesh.init(&params)), "Detour refused the tiling");
}

dtNavMeshCreateParams tile_settings(const rcPolyMesh &polygons, int headroom, int climb)
{
    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams params{};
    params.verts = polygons.verts;
    params.vertCount = polygons.nverts;
    params.polys = polygons.polys;
    params.polyCount = polygons.npolys;
    params.nvp = polygons.nvp;
    params.polyFlags = polygons.flags;
    params.polyAreas = polygons.areas;
    params.cs = polygons.cs;
    params.ch = polygons.ch;
    params.walkableHeight = float(headroom) * polygons.ch;
    params.walkableClimb = float(climb) * polygons.ch;
    params.buildBvTree = true;
    dtVcopy(params.bmin, polygons.bmin);
    dtVcopy(params.bmax, polygons.bmax);
    return params;
}

void add_tile(dtNavMesh &mesh, dtNavMeshCreateParams &params, int tile_x, int tile_z)
{
    if (params.polyCount == 0) {
        return;
    }
    require(params.polyCount <= mesh.getParams()->maxPolys, "a tile has too many polygons");
    params.tileX = tile_x;
    params.tileY = tile_z;
    unsigned char *data = nullptr;
    int size = 0;
    require(dtCreateNavMeshData(&params, &data, &size), "Detour could not make a tile");
    adopt_tile(mesh, data, size);
}

double keep_mesh(dtNavMesh &mesh, const char *path, const std::function<void()> &build)
{
    if (std::ifstream file(path ? path : "", std::ios::binary); file) {
        return read_mesh(mesh, file);
    }
    double start_us = measure_thread_us();
    build();
    double build_ms = (measure_thread_us() - start_us) / 1e3;
    if (path) {
        write_mesh(mesh, path, build_ms);
    }
    return build_ms;
}

size_t count_polygons(const dtNavMesh &mesh)
{
    size_t count = 0;
    for (int i = 0; i < mesh.getMaxTiles(); i++) {
        const dtMeshHeader *header = mesh.getTile(i)->header;
        count += header ? size_t(header->polyCount) : 0;
    }
    return count;
}

size_t count_bytes(const dtNavMesh &mesh)
{
    size_t bytes = 0;
    for (int i = 0; i < mesh.getMaxTiles(); i++) {
        bytes += sizeof(dtMeshTile) + size_t(mesh.getTile(i)->dataSize);
    }
    return bytes;
}

void start_search(dtNavMeshQuery &query, const dtNavMesh &mesh, size_t polygon_count)
{
    // A polygon at the side of a tile can take a second node, for a search that enters from there.
    size_t nodes = std::clamp<size_t>(2 * polygon_count, least_search_nodes, SEARCH_NODE_LIMIT);
    require(dtStatusSucceed(query.init(&mesh, int(nodes))), "no memory for the search");
}
