// Finds how much of an upward triangle lies under others that are too low to walk beneath, such as
// a floor under a rug, or stairs under a ramp that the level's author laid over them.
#pragma once

#include "world/mesh.h"

enum cover {
    COVER_NONE,
    // This is also the answer when there are too many triangles nearby to tell.
    COVER_SOME,
    COVER_ALL,
};

// `entry` is in the mesh's tree of triangles. Those that `is_gone` marks cover nothing, and nor
// does what lies more than `reach_mm` above.
enum cover cover_of(const struct world_mesh *mesh, const struct box_entry *entry,
                    const bool *is_gone, int32_t reach_mm);
