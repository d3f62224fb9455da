// Mesh ground in a stored level. Of its trees, only the leaves are stored.
#include "store/level.h"

static void code_triangles(struct codec *codec, struct mesh_triangle *triangles, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        for (size_t corner = 0; corner < COUNT_OF(triangles[i].corners); corner++) {
            codec_point3(codec, &triangles[i].corners[corner]);
        }
    }
}

static void code_leaves(struct codec *codec, box_array *leaves, size_t item_count)
{
    CODEC_ARRAY(codec, *leaves);
    for (size_t i = 0; i < leaves->count; i++) {
        codec_bounds(codec, &leaves->items[i].bounds);
        codec_index(codec, &leaves->items[i].item, item_count);
    }
}

static void code_twins(struct codec *codec, struct world_mesh *mesh)
{
    CODEC_ARRAY(codec, mesh->twins);
    codec_require(codec, mesh->twins.count == 3 * mesh->triangles.count);
    for (size_t i = 0; i < mesh->twins.count; i++) {
        uint32_t *twin = &mesh->twins.items[i];
        codec_u32(codec, twin);
        codec_require(codec, *twin == MESH_WALL || *twin < mesh->twins.count);
    }
}

static void code_patch(struct codec *codec, struct mesh_surface *surface, struct mesh_patch *patch)
{
    size_t opened = codec_open(codec);
    codec_index(codec, &patch->first_side, surface->sides.count);
    codec_index(codec, &patch->side_count, surface->sides.count - patch->first_side + 1);
    codec_index(codec, &patch->first_facet, surface->facets.count + 1);
    codec_index(codec, &patch->facet_count, surface->facets.count - patch->first_facet + 1);
    codec_coordinate(codec, &patch->y);
    codec_close(codec, opened);
    if (codec_require(codec, patch->side_count > 0) && codec_reads(codec) &&
        patch->facet_count > 0) {
        box_tree_build(surface->facets.items + patch->first_facet, patch->facet_count);
    }
}

static void code_surface(struct codec *codec, const struct world_mesh *mesh,
                         struct mesh_surface *surface)
{
    size_t opened = codec_open(codec);
    codec_i32(codec, &surface->erosion_mm, 0, COORDINATE_LIMIT_MM);
    code_leaves(codec, &surface->facets, mesh->triangles.count);
    CODEC_ARRAY(codec, surface->patches);
    CODEC_ARRAY(codec, surface->sides);
    for (size_t i = 0; i < surface->sides.count; i++) {
        struct mesh_side *side = &surface->sides.items[i];
        codec_point2(codec, &side->from);
        codec_index(codec, &side->patch, surface->patches.count);
        codec_u32(codec, &side->twin);
        codec_require(codec, side->twin == MESH_WALL || side->twin < surface->sides.count);
    }
    for (size_t i = 0; i < surface->patches.count; i++) {
        code_patch(codec, surface, &surface->patches.items[i]);
    }
    codec_close(codec, opened);
}

void level_code_mesh(struct codec *codec, struct world_mesh *mesh)
{
    codec_i32(codec, &mesh->cell_mm, 1, MESH_EXTENT_LIMIT_MM);
    codec_i32(codec, &mesh->cell_height_mm, 1, MESH_EXTENT_LIMIT_MM);
    codec_i32(codec, &mesh->climb_mm, 0, MESH_EXTENT_LIMIT_MM);
    codec_bounds(codec, &mesh->bounds);
    CODEC_ARRAY(codec, mesh->triangles);
    code_triangles(codec, mesh->triangles.items, mesh->triangles.count);
    code_leaves(codec, &mesh->triangle_tree, mesh->triangles.count);
    code_twins(codec, mesh);
    CODEC_ARRAY(codec, mesh->walls);
    code_triangles(codec, mesh->walls.items, mesh->walls.count);
    CODEC_ARRAY(codec, mesh->surfaces);
    for (size_t i = 0; i < mesh->surfaces.count; i++) {
        code_surface(codec, mesh, &mesh->surfaces.items[i]);
    }
    if (codec_require(codec, mesh->surfaces.count > 0) && codec_reads(codec)) {
        box_tree_build(mesh->triangle_tree.items, mesh->triangle_tree.count);
        mesh_index_patches(mesh->surfaces.items, &mesh->patch_tree);
    }
}
