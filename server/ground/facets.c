// Rounds the pieces into the triangles that give the ground its heights.
#include "ground/steps.h"

static uint32_t add_facet(struct mesh_ground *ground, struct mesh_triangle triangle, int32_t cost)
{
    const uint32_t no_twins[] = {MESH_NONE, MESH_NONE, MESH_NONE};
    ARRAY_PUSH(ground->facets, triangle);
    ARRAY_PUSH(ground->facet_costs, cost);
    ARRAY_PUSH(ground->walked_facets, MESH_NONE);
    ARRAY_APPEND(ground->twins, no_twins, COUNT_OF(no_twins));
    return (uint32_t)ground->facets.count - 1;
}

// Each corner takes the height of the place that it was rounded to, so the facet keeps to the
// plane.
static void add_piece(struct import *import, uint32_t piece)
{
    struct convex plan = piece_plan(import, piece);
    struct plane plane = piece_plane(import, piece);
    struct volume volume = face_volume(piece_face(import, piece));
    struct point3 corners[CONVEX_CAPACITY];
    for (size_t i = 0; i < plan.count; i++) {
        corners[i] = plane_point(&plane, fine_of(fine_round(plan.points[i])));
        corners[i].y = (int32_t)clamp_i64(corners[i].y, volume.min[1], volume.max[1]);
    }
    for (size_t i = 2; i < plan.count; i++) {
        if (turn(xz_of(corners[0]), xz_of(corners[i - 1]), xz_of(corners[i])) > 0) {
            add_facet(import->ground,
                      (struct mesh_triangle){{corners[0], corners[i - 1], corners[i]}},
                      piece_face(import, piece)->cost);
        }
    }
}

// Returns the facet that is the whole of a face, or MESH_NONE.
static uint32_t whole_facet(const struct import *import, size_t face)
{
    uint32_t piece = import->stitching.whole_pieces.items[face];
    return piece != MESH_NONE && piece_is_ground(import, piece) ? import->first_facets.items[piece]
                                                                : MESH_NONE;
}

// Adds the upward faces that are not ground all over, and notes their facets in `wholes`. A face
// whose only ground was too small to keep, such as the top of a post, is no floor at all.
static void add_fringes(struct import *import, uint32_t *wholes)
{
    size_t count = import->faces.count;
    bool *has_scraps = memory_alloc(count + 1, sizeof *has_scraps);
    bool *has_floor = memory_alloc(count + 1, sizeof *has_floor);
    for (uint32_t piece = 0; piece < piece_count(import); piece++) {
        bool is_scrap = import->piece_islands.items[piece] == ISLAND_TOO_SMALL;
        (is_scrap ? has_scraps : has_floor)[import->pieces.faces.items[piece]] = true;
    }
    for (size_t i = 0; i < count; i++) {
        const struct face *face = &import->faces.items[i];
        if (face->kind == FACE_BLOCKER || face->kind == FACE_FILLER || wholes[i] != MESH_NONE ||
            (has_scraps[i] && !has_floor[i])) {
            continue;
        }
        struct mesh_triangle triangle = {{face->corners[0], face->corners[1], face->corners[2]}};
        struct box_entry entry = {
            volume_plan(face_volume(face)),
            .item = add_facet(import->ground, triangle, face->cost != 0 ? face->cost : COST_PLAIN)};
        ARRAY_PUSH(import->ground->fringe_tree, entry);
        wholes[i] = entry.item;
    }
    free(has_scraps);
    free(has_floor);
}

void make_facets(struct import *import)
{
    for (uint32_t piece = 0; piece < piece_count(import); piece++) {
        ARRAY_PUSH(import->first_facets, (uint32_t)import->ground->facets.count);
        if (piece_is_ground(import, piece)) {
            add_piece(import, piece);
        }
    }
    ARRAY_PUSH(import->first_facets, (uint32_t)import->ground->facets.count);
    uint32_t *wholes = memory_alloc(import->faces.count + 1, sizeof *wholes);
    for (size_t i = 0; i < import->faces.count; i++) {
        wholes[i] = whole_facet(import, i);
    }
    add_fringes(import, wholes);
    for (size_t i = 0; i < import->faces.count; i++) {
        bool is_bare = import->faces.items[i].kind != FACE_FILLER && !import->is_covered[i];
        wholes[i] = is_bare ? wholes[i] : MESH_NONE;
    }
    join_facets(import, wholes);
    free(wholes);
}
