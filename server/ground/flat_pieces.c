#include "ground/flat_pieces.h"

#include "regions/overlay.h"
#include "regions/triangulate.h"
#include "world/topmost.h"

static struct volume volume_of(const struct world_ground *piece)
{
    struct bounds bounds = world_ground_bounds(piece);
    int32_t top_y = piece->mesh ? piece->mesh->max.y : piece->y;
    return volume_union(volume_at(at_height(bounds.min, piece->y)),
                        volume_at(at_height(bounds.max, top_y)));
}

// A mesh meets the flat pieces that it is a step away from, and those whose headroom it enters.
static struct volume reach_of(const struct world *world, const struct world_ground *piece)
{
    return piece->mesh ? volume_grown(volume_of(piece), CRACK_MM, world->height_mm,
                                      piece->mesh->climb_mm + SLACK_MM)
                       : volume_of(piece);
}

void flat_pieces_choose(struct world *world)
{
    struct world_ground *pieces = world->ground.items;
    volume_tree flat = {0};
    index_array pending = {0};
    for (uint32_t i = 0; i < world->ground.count; i++) {
        pieces[i].is_joined = pieces[i].mesh != NULL;
        if (!pieces[i].mesh) {
            volume_tree_add(&flat, volume_of(&pieces[i]), i);
        } else if (!pieces[i].mesh->is_navmesh) {
            ARRAY_PUSH(pending, i);
        }
    }
    volume_tree_build(&flat);
    while (pending.count > 0) {
        int64_t work = 0;
        struct volume reach = reach_of(world, &pieces[pending.items[--pending.count]]);
        struct volume_search search = volume_search_begin(&flat, reach, &work);
        for (uint32_t other = 0; volume_search_next(&search, &other);) {
            if (!pieces[other].is_joined) {
                pieces[other].is_joined = true;
                ARRAY_PUSH(pending, other);
            }
        }
    }
    ARRAY_FREE(flat);
    ARRAY_FREE(pending);
}

bool flat_pieces_add_faces(const struct world *world, int32_t climb_mm, face_array *faces,
                           struct error *error)
{
    struct overlay overlay;
    struct region region = {0};
    struct floor_triangles triangles = {0};
    overlay_init(&overlay);
    bool ok = true;
    for (size_t i = 0; ok && i < world->ground.count; i++) {
        const struct world_ground *piece = &world->ground.items[i];
        if (piece->is_joined && !piece->mesh) {
            ok = (overlay_snap(&overlay, overlay_ground(&overlay, piece), &region, error) &&
                  triangulate_region(&region, piece->y, &triangles, error)) ||
                 error_prefix(error, "ground[%zu]", i);
        }
    }
    for (size_t i = 0; ok && i < triangles.corners.count; i += 3) {
        struct face face = {.climb_mm = climb_mm,
                            .kind = FACE_FLOOR,
                            .is_double_sided = true,
                            .is_flat_piece = true};
        for (size_t j = 0; j < 3; j++) {
            face.corners[j] = triangles.vertices.items[triangles.corners.items[i + j]];
        }
        ARRAY_PUSH(*faces, face);
    }
    floor_triangles_finish(&triangles);
    region_finish(&region);
    overlay_finish(&overlay);
    return ok;
}
