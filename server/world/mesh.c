#include "world/mesh.h"

#include <assert.h>

void mesh_destroy(struct world_mesh *mesh)
{
    if (!mesh) {
        return;
    }
    ARRAY_FREE(mesh->corners);
    ARRAY_FREE(mesh->double_sided);
    ARRAY_FREE(mesh->costs);
    free(mesh);
}

void mesh_measure(struct world_mesh *mesh)
{
    assert(mesh->corners.count > 0);
    struct bounds bounds = BOUNDS_EMPTY;
    int64_t low_y = INT32_MAX;
    int64_t high_y = INT32_MIN;
    for (size_t i = 0; i < mesh->corners.count; i++) {
        struct point3 corner = mesh->corners.items[i];
        bounds = bounds_include(bounds, xz_of(corner));
        low_y = min_i64(low_y, corner.y);
        high_y = max_i64(high_y, corner.y);
    }
    mesh->min = at_height(bounds.min, (int32_t)low_y);
    mesh->max = at_height(bounds.max, (int32_t)high_y);
}
