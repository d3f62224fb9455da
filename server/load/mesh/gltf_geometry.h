// Checks that a glTF mesh reads only what its buffers hold, and strips it to its positions.
#pragma once

#include "load/mesh/gltf_buffers.h"

#define GLTF_DRACO "KHR_draco_mesh_compression"

enum {
    // This holds for nodes and for primitives, each of which takes Assimp about 2 KB.
    GLTF_PART_LIMIT = 250 * 1000,
    // Assimp gives each primitive its own copy of the vertices, though the file shares them.
    GLTF_VERTEX_LIMIT = 48 * 1000 * 1000,
};

struct gltf_document {
    struct gltf_file file;
    // The root's lists.
    struct field nodes;
    struct field meshes;
    struct field materials;
    struct field accessors;
    struct field views;
    struct field buffers;
    // For each buffer.
    bool *is_embedded;
    // These totals count a mesh once, however many nodes show it. The flags are for each mesh.
    bool *is_counted;
    int64_t primitive_count;
    int64_t vertex_count;
};

// Follows a number to the item of `list` that it names, which is an object.
bool gltf_follow(struct field number, const struct field *list, struct field *item);

// Removes all of an object's keys but `kept`, which ends with NULL.
void gltf_keep_only(json_t *object, const char *const *kept);

// Adds the mesh's triangles to the count. It may be called again for the same mesh.
bool gltf_check_mesh(struct gltf_document *document, struct field mesh, int64_t *triangle_count);
