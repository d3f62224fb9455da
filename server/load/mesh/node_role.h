// Tells what a scene's node is for, from the suffixes that Godot reads in its name.
#pragma once

#include <stdbool.h>

enum node_role {
    NODE_PLAIN,
    // The node's mesh is solid even if it is hidden.
    NODE_COLLIDER,
    // The node's mesh is read only as a ready-made navmesh, or if the scene has nothing solid.
    NODE_NAVMESH,
    // The node and all its descendants are left out.
    NODE_LEFT_OUT,
};

enum node_role node_role_of(const char *name, bool has_mesh);
