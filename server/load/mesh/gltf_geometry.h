// Adds the triangles of a glTF node's mesh to the soup, once for each of the node's instances.
#pragma once

#include "load/mesh/gltf_scene.h"

// The node must have a mesh, and the scene's nodes must have their transforms.
bool gltf_add_mesh(struct gltf_scene *scene, struct field node);
