#include "store/voxel_mesh.h"

enum {
    // The width and the height of a voxel.
    VOXEL_NUMBERS = 2,
    BOUNDS_NUMBERS = 4,
    // A leaf of the tree of floors is its bounds and an index.
    LEAF_NUMBERS = BOUNDS_NUMBERS + 1,
};

static void skip_numbers(struct codec *reader, size_t count)
{
    for (size_t i = 0; i < count && codec_require(reader, reader->at < reader->end); i++) {
        codec_number(reader, 0, INT64_MIN, INT64_MAX);
    }
}

static void read_triangles(struct codec *reader, struct world_mesh *mesh)
{
    size_t count = codec_count(reader, 0);
    for (size_t i = 0; i < count && codec_require(reader, reader->at < reader->end); i++) {
        for (int j = 0; j < 3; j++) {
            struct point3 corner = {0};
            codec_coordinate(reader, &corner.x);
            codec_coordinate(reader, &corner.y);
            codec_coordinate(reader, &corner.z);
            ARRAY_PUSH(mesh->corners, corner);
        }
        ARRAY_PUSH(mesh->double_sided, false);
    }
}

void voxel_mesh_read(struct codec *reader, struct world_mesh *mesh)
{
    mesh->slope_mdeg = MESH_DEFAULT_SLOPE_MDEG;
    skip_numbers(reader, VOXEL_NUMBERS);
    codec_i32(reader, &mesh->climb_mm, 0, MESH_EXTENT_LIMIT_MM);
    skip_numbers(reader, BOUNDS_NUMBERS);
    // The floors come first. Their tree and their neighbours follow, and then all other triangles.
    read_triangles(reader, mesh);
    skip_numbers(reader, codec_count(reader, 0) * LEAF_NUMBERS);
    skip_numbers(reader, codec_count(reader, 0));
    read_triangles(reader, mesh);
}
