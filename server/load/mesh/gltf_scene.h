// What the readers of a glTF scene's nodes and of its primitives share.
#pragma once

#include "load/mesh/draco.h"
#include "load/mesh/gltf_document.h"
#include "load/mesh/node_role.h"
#include "load/mesh/soup_builder.h"

struct gltf_node {
    bool is_in_scene;
    // A node that is hidden, or lies under one that is left out, is NODE_LEFT_OUT too.
    enum node_role role;
    // This takes the node's own space to the world's millimetres.
    struct transform transform;
    // This is the cost of the node, or else of its nearest ancestor that has one.
    int32_t cost;
};

struct gltf_scene {
    struct soup_builder *builder;
    struct gltf_document document;
    // This has an item for each of the document's nodes.
    struct gltf_node *nodes;
    // These are the indices of the scene's nodes, depth first.
    ARRAY(size_t) order;
    // For each buffer view, this holds the Draco mesh that has been decoded from it, or NULL.
    struct draco_mesh **draco_meshes;
    // This counts each primitive and its morph targets, once for each node that uses it.
    int64_t part_count;
};
