// Links the rims end to start into chains, and simplifies each chain into walls. Rounding leaves a
// few chains open, so nothing later relies on their being closed.
#include "ground/steps.h"
#include "regions/polyline.h"

enum {
    // Ends that lie this near are linked. A navmesh's seams reach farther, and so leave wider gaps.
    LINK_MM = 3,
    NAVMESH_LINK_MM = 12,
    // A shorter chain is the trace of a dropped sliver.
    LEAST_CHAIN_MM = 4,
};

// Between links that are equally near in plan, a millimetre of height counts for this much.
static const double HEIGHT_WEIGHT = 1e-3;

struct link {
    double gap_mm;
    uint32_t from;
    uint32_t to;
};

typedef ARRAY(struct link) link_array;

struct chains {
    struct import *import;
    // For each rim, the ones that follow and precede it, or MESH_NONE.
    uint32_t *next;
    uint32_t *previous;
    bool *is_taken;
    // These describe the current chain. It has one point more than it has rims.
    index_array rims;
    fine_array points;
    index_array kept;
};

static double height_on(const struct import *import, const struct rim *rim, struct fine_point point)
{
    struct plane plane = piece_plane(import, rim->piece);
    return plane_height(&plane, point);
}

static void add_links(const struct import *import, const volume_tree *starts, uint32_t index,
                      link_array *links)
{
    const struct rim *rims = import->stitching.rims.items;
    const uint32_t *islands = import->piece_islands.items;
    double y = height_on(import, &rims[index], rims[index].to);
    // Several steps can meet at a point, but the next storey is farther away than this.
    int32_t rise_mm = (import->climb_mm + 2 * import->headroom_mm) / 3;
    struct volume near =
        volume_grown(volume_around(rims[index].to, y),
                     import->is_navmesh ? NAVMESH_LINK_MM : LINK_MM, rise_mm, rise_mm);
    int64_t work = 0;
    struct volume_search search = volume_search_begin(starts, near, &work);
    for (uint32_t other = 0; volume_search_next(&search, &other); work += WORK_CLIP) {
        if (other != index && islands[rims[other].piece] == islands[rims[index].piece]) {
            double rise = fabs(height_on(import, &rims[other], rims[other].from) - y);
            double gap_mm = fine_distance(rims[index].to, rims[other].from) + HEIGHT_WEIGHT * rise;
            ARRAY_PUSH(*links, (struct link){gap_mm, index, other});
        }
    }
    effort_spend(import->effort, &work, at_height(fine_round(rims[index].to), round_down(y)));
}

static int compare_links(const void *left, const void *right)
{
    const struct link *a = left;
    const struct link *b = right;
    if (a->gap_mm != b->gap_mm) {
        return a->gap_mm < b->gap_mm ? -1 : 1;
    }
    return sign_of(a->from != b->from ? (int64_t)a->from - b->from : (int64_t)a->to - b->to);
}

// The nearest ends are linked first.
static void link_rims(struct chains *chains)
{
    const struct import *import = chains->import;
    size_t count = import->stitching.rims.count;
    volume_tree starts = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct rim *rim = &import->stitching.rims.items[i];
        chains->next[i] = MESH_NONE;
        chains->previous[i] = MESH_NONE;
        chains->is_taken[i] = !piece_is_ground(import, rim->piece);
        if (!chains->is_taken[i]) {
            volume_tree_add(&starts, volume_around(rim->from, height_on(import, rim, rim->from)),
                            i);
        }
    }
    volume_tree_build(&starts);
    link_array links = {0};
    for (uint32_t i = 0; i < count && !effort_is_exhausted(import->effort); i++) {
        if (!chains->is_taken[i]) {
            add_links(import, &starts, i, &links);
        }
    }
    if (links.count > 0) {
        qsort(links.items, links.count, sizeof *links.items, compare_links);
    }
    for (size_t i = 0; i < links.count; i++) {
        struct link link = links.items[i];
        if (chains->next[link.from] == MESH_NONE && chains->previous[link.to] == MESH_NONE) {
            chains->next[link.from] = link.to;
            chains->previous[link.to] = link.from;
        }
    }
    ARRAY_FREE(links);
    ARRAY_FREE(starts);
}

// Makes the current chain of the rims from `first` on, and returns its length.
static double follow_chain(struct chains *chains, uint32_t first)
{
    const struct rim *rims = chains->import->stitching.rims.items;
    double length_mm = 0;
    uint32_t rim = first;
    chains->rims.count = 0;
    chains->points.count = 0;
    do {
        chains->is_taken[rim] = true;
        length_mm += fine_distance(rims[rim].from, rims[rim].to);
        ARRAY_PUSH(chains->rims, rim);
        ARRAY_PUSH(chains->points, rims[rim].from);
        rim = chains->next[rim];
    } while (rim != MESH_NONE && rim != first);
    ARRAY_PUSH(chains->points, rim == first ? rims[first].from : rims[ARRAY_LAST(chains->rims)].to);
    return length_mm;
}

static void add_walls(struct chains *chains, bool is_closed)
{
    struct import *import = chains->import;
    struct mesh_ground *ground = import->ground;
    uint32_t last = (uint32_t)chains->rims.count;
    uint32_t first_wall = (uint32_t)ground->walls.count;
    chains->kept.count = 0;
    polyline_simplify(chains->points.items, 0, last, mesh_wall_tolerance_mm(import->is_navmesh),
                      &chains->kept);
    ARRAY_PUSH(chains->kept, last);
    for (size_t i = 0; i + 1 < chains->kept.count; i++) {
        const uint32_t *ends = &chains->kept.items[i];
        uint32_t count = (uint32_t)ground->walls.count;
        struct mesh_wall wall = {fine_round(chains->points.items[ends[0]]),
                                 fine_round(chains->points.items[ends[1]]), count - 1, count + 1};
        ARRAY_PUSH(ground->walls, wall);
        for (uint32_t j = ends[0]; j < ends[1]; j++) {
            import->stitching.rims.items[chains->rims.items[j]].wall = count;
        }
    }
    ground->walls.items[first_wall].previous =
        is_closed ? (uint32_t)ground->walls.count - 1 : MESH_NONE;
    ARRAY_LAST(ground->walls).next = is_closed ? first_wall : MESH_NONE;
}

static void add_chain(struct chains *chains, uint32_t first)
{
    bool is_closed = chains->previous[first] != MESH_NONE;
    if (follow_chain(chains, first) < LEAST_CHAIN_MM) {
        return;
    }
    if (is_closed) {
        size_t corner = polyline_find_corner(chains->points.items, chains->rims.count);
        follow_chain(chains, chains->rims.items[corner]);
    }
    add_walls(chains, is_closed);
}

void make_walls(struct import *import)
{
    size_t count = import->stitching.rims.count;
    struct chains chains = {
        .import = import,
        .next = memory_alloc(count + 1, sizeof *chains.next),
        .previous = memory_alloc(count + 1, sizeof *chains.previous),
        .is_taken = memory_alloc(count + 1, sizeof *chains.is_taken),
    };
    link_rims(&chains);
    // Open chains go first. What is left over then is closed.
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < count; i++) {
            if (!chains.is_taken[i] && (pass == 1 || chains.previous[i] == MESH_NONE)) {
                add_chain(&chains, i);
            }
        }
    }
    free(chains.next);
    free(chains.previous);
    free(chains.is_taken);
    ARRAY_FREE(chains.rims);
    ARRAY_FREE(chains.points);
    ARRAY_FREE(chains.kept);
}
