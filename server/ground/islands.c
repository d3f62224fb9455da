// Groups the pieces into islands, drops the islands that are no ground, and marks the ledges.
#include "ground/steps.h"
#include "world/disjoint_sets.h"

enum {
    // An island is inside a solid if this many of this many points are.
    LEAST_VOTES = 4,
    VOTES = 5,
};

static double area_of(const struct import *import, const struct island *island)
{
    double area = 0;
    for (size_t i = 0; i < island->pieces.count; i++) {
        area += convex_area(piece_plan(import, island->pieces.items[i]));
    }
    return area;
}

// The points that vote are spread evenly by area.
static bool is_in_solid(const struct import *import, const struct island *island, double area,
                        int64_t *work)
{
    int votes = 0;
    int refusals = 0;
    double passed = 0;
    for (size_t i = 0; i < island->pieces.count && refusals <= VOTES - LEAST_VOTES; i++) {
        passed += convex_area(piece_plan(import, island->pieces.items[i]));
        int share = round_down(passed / area * VOTES + 0.5) - votes;
        if (share > 0 && !piece_is_in_solid(import, island->pieces.items[i], work)) {
            refusals += share;
        }
        votes += share;
    }
    return refusals <= VOTES - LEAST_VOTES;
}

static void group_pieces(struct import *import)
{
    const struct stitching *stitching = &import->stitching;
    uint32_t *parents = sets_create(piece_count(import));
    for (uint32_t piece = 0; piece < piece_count(import); piece++) {
        for (size_t i = stitching->first_seam.items[piece];
             i < stitching->first_seam.items[piece + 1]; i++) {
            sets_unite(parents, piece, stitching->seams.items[i].other_piece);
        }
    }
    for (uint32_t piece = 0; piece < piece_count(import); piece++) {
        uint32_t root = sets_find(parents, piece);
        if (root == piece) {
            ARRAY_PUSH(import->islands, (struct island){0});
        }
        uint32_t island =
            root == piece ? (uint32_t)import->islands.count - 1 : import->piece_islands.items[root];
        ARRAY_PUSH(import->piece_islands, island);
        ARRAY_PUSH(import->islands.items[island].pieces, piece);
    }
    free(parents);
}

static void drop_island(struct import *import, struct island *island, uint32_t reason)
{
    for (size_t i = 0; i < island->pieces.count; i++) {
        import->piece_islands.items[island->pieces.items[i]] = reason;
    }
    ARRAY_FREE(island->pieces);
}

bool piece_has_room_at(const struct import *import, const volume_tree *rims, uint32_t piece,
                       struct fine_point point, int32_t radius_mm, int64_t *work)
{
    int32_t rise_mm = import->climb_mm + radius_mm;
    struct plane plane = piece_plane(import, piece);
    struct volume near = volume_grown(volume_around(point, plane_height(&plane, point)), radius_mm,
                                      rise_mm, rise_mm);
    struct volume_search search = volume_search_begin(rims, near, work);
    for (uint32_t index = 0; volume_search_next(&search, &index);) {
        const struct rim *rim = &import->stitching.rims.items[index];
        if (import->piece_islands.items[rim->piece] == import->piece_islands.items[piece] &&
            fine_segment_distance(rim->from, rim->to, point) < radius_mm) {
            return false;
        }
    }
    return true;
}

// It tries the middle of each piece and of each edge, which finds the middle of a rectangle too.
static bool has_room(const struct import *import, const volume_tree *rims,
                     const struct island *island, int64_t *work)
{
    for (size_t i = 0; i < island->pieces.count; i++) {
        uint32_t piece = island->pieces.items[i];
        struct convex plan = piece_plan(import, piece);
        for (size_t j = 0; j <= plan.count; j++) {
            struct fine_point point = j < plan.count
                                          ? fine_between(plan.points[j], convex_after(plan, j), 0.5)
                                          : convex_middle(plan);
            if (piece_has_room_at(import, rims, piece, point, import->default_radius_mm, work)) {
                return true;
            }
        }
    }
    return false;
}

volume_tree index_rims(const struct import *import)
{
    volume_tree tree = {0};
    for (uint32_t i = 0; i < import->stitching.rims.count; i++) {
        const struct rim *rim = &import->stitching.rims.items[i];
        const struct fine_point ends[] = {rim->from, rim->to};
        struct plane plane = piece_plane(import, rim->piece);
        volume_tree_add(&tree, plane_volume(&plane, (struct convex){ends, 2}), i);
    }
    volume_tree_build(&tree);
    return tree;
}

void find_islands(struct import *import)
{
    group_pieces(import);
    if (import->is_navmesh) {
        return;
    }
    volume_tree rims = index_rims(import);
    int64_t work = 0;
    for (size_t i = 0; i < import->islands.count && !effort_is_exhausted(import->effort); i++) {
        struct island *island = &import->islands.items[i];
        struct point3 place = piece_face(import, island->pieces.items[0])->corners[0];
        double area = area_of(import, island);
        if (area < MESH_LEAST_ISLAND_MM2) {
            drop_island(import, island, ISLAND_TOO_SMALL);
        } else if (is_in_solid(import, island, area, &work) ||
                   island_is_in_block(import, island, &work)) {
            drop_island(import, island, ISLAND_IN_SOLID);
        } else {
            island->is_ledge = !has_room(import, &rims, island, &work);
        }
        effort_spend(import->effort, &work, place);
    }
    ARRAY_FREE(rims);
}
