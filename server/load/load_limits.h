// How much a world file may hold. docs/world-file.md lists these with the limits on shapes.
#pragma once

enum {
    LOAD_FILE_LIMIT_BYTES = 128 << 20,
    // An OBJ file of 4,000,000 triangles has about 500 MiB with its normals and texture points.
    LOAD_MESH_FILE_LIMIT_BYTES = 1 << 30,
    LOAD_HEIGHTMAP_FILE_LIMIT_BYTES = 256 << 20,
    LOAD_HEIGHTMAP_SIDE_LIMIT = 8193,
    // This covers a parsed file, with a Tiled map's tilesets and templates. See json_budget.h.
    LOAD_PARSED_LIMIT_BYTES = 1 << 30,
    LOAD_RADIUS_COUNT_LIMIT = 16,
    LOAD_HEIGHT_LIMIT_MM = 1000 * 1000,
    // This applies to each of the lists of ground, holes, models, objects and spawns.
    LOAD_LIST_LIMIT = 1000 * 1000,
    // Checking that a ring does not cross itself takes time quadratic in this.
    LOAD_RING_POINT_LIMIT = 16384,
    LOAD_AREA_LIMIT = 100 * 1000,
    LOAD_AREA_POINT_LIMIT = 1000 * 1000,
    LOAD_GRID_SIDE_LIMIT = 65536,
    // These two count over all the grids of a world.
    LOAD_GRID_CELL_LIMIT = 8192 * 8192,
    LOAD_GRID_COUNT_LIMIT = 4096,
    // These count a Tiled map's tiles over all layers, and its tilesets and templates together.
    LOAD_TILE_LIMIT = 1 << 28,
    LOAD_LINKED_FILE_LIMIT = 4096,
    LOAD_HEXAGON_LIMIT = 2048 * 2048,
    LOAD_LEAST_HEXAGON_MM = 20,
    // This counts the maps of a Tiled world, and the levels of an LDtk project.
    LOAD_GROUP_MAP_LIMIT = 4096,
    // Those are parsed one at a time, and may take this much once parsed in all.
    LOAD_GROUP_PARSED_LIMIT_GIB = 4,
    // The search for a Tiled map's project reads at most this many project files.
    LOAD_PROJECT_FILE_LIMIT = 256,
    LOAD_COLLISION_NAME_LIMIT = 64,
    // This counts the points of all the outlines in one level file.
    LOAD_LEVEL_POINT_LIMIT = 4 * 1000 * 1000,
    // This counts the points of every object's shape, once for each copy of a model.
    LOAD_PLACED_POINT_LIMIT = 16 * 1000 * 1000,
    // A server indexes each dynamic object under every square of this size that it may cover.
    LOAD_SQUARE_MM = 16 * 1000,
    LOAD_COVERED_SQUARE_LIMIT = 8 * 1000 * 1000,
    // This counts over all the meshes that make a world's ground.
    LOAD_GROUND_TRIANGLE_LIMIT = 8 * 1000 * 1000,
    LOAD_CELL_SIZE_LIMIT_MM = 1000 * 1000,
    // This counts nodes and edges together, over all the objects of a world.
    LOAD_GRAPH_SIZE_LIMIT = 1000 * 1000,
    LOAD_BYPASS_WIDTH_LIMIT_MM = 100 * 1000,
};
