#include "ground/flat_pieces.h"

#include "regions/overlay.h"
#include "regions/triangulate.h"
#include "world/costs.h"
#include "world/topmost.h"

static struct volume volume_of(const struct world_ground *piece)
{
    struct bounds bounds = world_ground_bounds(piece);
    int32_t top_y = piece->mesh ? piece->mesh->max.y : piece->y;
    return volume_union(volume_at(at_height(bounds.min, piece->y)),
                        volume_at(at_height(bounds.max, top_y)));
}

// A mesh meets the flat pieces that it is a step or a drop away from, and those whose headroom it
// enters.
static struct volume reach_of(const struct world *world, const struct world_ground *piece)
{
    const struct world_mesh *mesh = piece->mesh;
    if (!mesh) {
        return volume_of(piece);
    }
    int32_t down_mm =
        (int32_t)max_i64(world->height_mm, mesh->drop_mm > 0 ? mesh->drop_mm + SLACK_MM : 0);
    return volume_grown(volume_of(piece), CRACK_MM, down_mm, mesh->climb_mm + SLACK_MM);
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

// Appends a piece's triangles, as copies of `model` with other corners.
static bool add_faces(struct overlay *overlay, const struct world_ground *piece, struct face model,
                      face_array *faces, struct error *error)
{
    struct region region = {0};
    struct floor_triangles triangles = {0};
    bool ok = overlay_snap(overlay, overlay_ground(overlay, piece), &region, error) &&
              triangulate_region(&region, piece->y, &triangles, error);
    for (size_t i = 0; ok && i < triangles.corners.count; i += 3) {
        for (size_t j = 0; j < 3; j++) {
            model.corners[j] = triangles.vertices.items[triangles.corners.items[i + j]];
        }
        ARRAY_PUSH(*faces, model);
    }
    floor_triangles_finish(&triangles);
    region_finish(&region);
    return ok;
}

// Triangulates each kind of a grid's cells by itself, so that every face has one cost.
static bool add_faces_by_cost(struct overlay *overlay, const struct world_ground *piece,
                              struct face model, face_array *faces, struct error *error)
{
    size_t count = (size_t)piece->grid.columns * (size_t)piece->grid.rows;
    struct world_ground part = *piece;
    part.grid.cells = memory_alloc(count, 1);
    bool ok = true;
    for (size_t kind = 1; ok && kind <= piece->grid.costs.count; kind++) {
        for (size_t i = 0; i < count; i++) {
            part.grid.cells[i] = piece->grid.cells[i] == kind;
        }
        model.cost = grid_cost(&piece->grid, (uint8_t)kind);
        ok = add_faces(overlay, &part, model, faces, error);
    }
    free(part.grid.cells);
    return ok;
}

bool flat_pieces_add_faces(const struct world *world, int32_t climb_mm, face_array *faces,
                           struct error *error)
{
    const struct face model = {.climb_mm = climb_mm,
                               .kind = FACE_FLOOR,
                               .cost = COST_PLAIN,
                               .is_double_sided = true,
                               .is_flat_piece = true};
    struct overlay overlay;
    overlay_init(&overlay);
    bool ok = true;
    for (size_t i = 0; ok && i < world->ground.count; i++) {
        const struct world_ground *piece = &world->ground.items[i];
        if (piece->is_joined && !piece->mesh) {
            ok = (grid_has_costs(&piece->grid) ? add_faces_by_cost
                                               : add_faces)(&overlay, piece, model, faces, error) ||
                 error_prefix(error, "ground[%zu]", i);
        }
    }
    overlay_finish(&overlay);
    return ok;
}
