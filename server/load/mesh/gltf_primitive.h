// Finds the data of a glTF primitive, and the position of each vertex in the default pose.
#pragma once

#include "load/mesh/gltf_accessor.h"
#include "load/mesh/gltf_scene.h"

enum {
    // This counts only the morph targets that have a weight.
    GLTF_MORPH_LIMIT = 256,
    // Each set gives a vertex four joints.
    GLTF_JOINT_SET_LIMIT = 8,
};

struct gltf_morph {
    struct gltf_accessor offsets;
    double weight;
};

struct gltf_joint_set {
    struct gltf_accessor joints;
    struct gltf_accessor weights;
};

struct gltf_primitive {
    struct gltf_accessor positions;
    // The count is 0 if the vertices are used in their own order.
    struct gltf_accessor indices;
    struct gltf_morph morphs[GLTF_MORPH_LIMIT];
    size_t morph_count;
    // The value is NULL unless the node has a skin.
    struct field skin;
    // The count is 0 if they are all the identity.
    struct gltf_accessor inverse_binds;
    struct gltf_joint_set joint_sets[GLTF_JOINT_SET_LIMIT];
    size_t joint_set_count;
};

// Reads a primitive of `mesh`, as `node` poses it.
bool gltf_read_primitive(struct gltf_scene *scene, struct field node, struct field mesh,
                         struct field field, struct gltf_primitive *primitive);

// Finds a vertex's morphed position in the mesh's own space.
void gltf_morph_vertex(const struct gltf_primitive *primitive, size_t index, double vertex[3]);

// Finds the transform to the world that its joints give a vertex. The primitive must have joints.
bool gltf_skin_vertex(const struct gltf_scene *scene, const struct gltf_primitive *primitive,
                      size_t index, struct transform *transform);
