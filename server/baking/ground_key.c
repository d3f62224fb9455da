#include "baking/ground_key.h"

void cache_key_add_ground(struct cache_key *key, const struct world_ground *piece)
{
    const struct world_grid *grid = &piece->grid;
    const int32_t numbers[] = {(int32_t)piece->kind, piece->y,       grid->columns, grid->rows,
                               grid->cell_mm,        grid->origin.x, grid->origin.z};
    cache_key_add(key, numbers, sizeof numbers);
    cache_key_add(key, grid->cells, (size_t)grid->columns * (size_t)grid->rows);
    CACHE_KEY_ADD_ARRAY(key, grid->costs);
    for (size_t i = 0; i < piece->rings.count; i++) {
        CACHE_KEY_ADD_ARRAY(key, piece->rings.items[i]);
    }
    const struct world_mesh *mesh = piece->mesh;
    if (mesh) {
        const int32_t settings[] = {mesh->slope_mdeg, mesh->climb_mm, mesh->is_navmesh,
                                    mesh->inset_mm, mesh->drop_mm};
        cache_key_add(key, settings, sizeof settings);
        CACHE_KEY_ADD_ARRAY(key, mesh->corners);
        CACHE_KEY_ADD_ARRAY(key, mesh->double_sided);
        CACHE_KEY_ADD_ARRAY(key, mesh->costs);
        if (mesh->tolerance_mm > 0) {
            cache_key_add(key, &mesh->tolerance_mm, sizeof mesh->tolerance_mm);
        }
    }
}
