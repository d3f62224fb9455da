// Checks that a glTF mesh reads only what its buffers hold, and strips it to its positions.
#pragma once

#include "load/mesh/gltf_buffers.h"

#define GLTF_DRACO "KHR_draco_mesh_compression"

enum {
    // This limits both nodes and primitives, each of which takes Assimp about 2 KB.
    GLTF_PART_LIMIT = 250 * 1000,
    // Assimp gives each primitive its own copy of the vertices, though the file shares them.
    GLTF_VERTEX_LIMIT = 48 * 1000 * 1000,
};

struct gltf_document {
    struct gltf_file file;
    // These are the lists at the document's root.
    struct field nodes;
    struct field meshes;
    struct field materials;
    struct field accessors;
    struct field views;
    struct field buffers;
    // For each buffer, this says whether gltf_embed_buffer has run on it.
    bool *is_embedded;
    // The totals count a mesh once, however many nodes use it. `is_counted` has a flag for each.
    bool *is_counted;
    int64_t primitive_count;
    int64_t vertex_count;
};

// Finds the item of `list` whose index is `number`, and checks that it is an object.
bool gltf_follow(struct field number, const struct field *list, struct field *item);

// Removes all of an object's keys but `kept`, which ends with NULL.
void gltf_keep_only(json_t *object, const char *const *kept);

// Checks a mesh, and adds its triangles to the count. Call it for each node that uses the mesh.
bool gltf_check_mesh(struct gltf_document *document, struct field mesh, int64_t *triangle_count);
