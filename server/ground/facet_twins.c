// Joins the facets side to side, so that a line can be followed across the ground with no search.
// mesh_ground.h describes the result.
#include "ground/steps.h"

enum {
    // A line that leaves by a side with more neighbours than this is better served by a search.
    NEIGHBOUR_LIMIT = 64
};

// Rounding, or the hairline of a ready-made navmesh, leaves two sides that meet this far apart.
static const double GAP_MM = 6;

// A line that leaves a facet by `side` may enter another as `entry` says.
struct neighbour {
    uint32_t side;
    uint32_t entry;
};

struct twinning {
    const struct import *import;
    const uint32_t *wholes;
    ARRAY(struct neighbour) neighbours;
};

struct facet_run {
    uint32_t first;
    uint32_t end;
};

struct facet_side {
    struct point3 from;
    struct point3 to;
};

static uint32_t entry_by(uint32_t side)
{
    return mesh_entry(side / 3, (side + 2) % 3);
}

static struct facet_side side_of(const struct mesh_ground *ground, uint32_t side)
{
    const struct point3 *corners = ground->facets.items[side / 3].corners;
    return (struct facet_side){corners[side % 3], corners[(side + 1) % 3]};
}

// Says whether two sides run against each other for some way, in plan.
static bool sides_abut(struct facet_side a, struct facet_side b)
{
    struct point2 origin = xz_of(a.from);
    struct point2 heading = point2_sub(xz_of(a.to), origin);
    double whole = (double)dot(heading, heading);
    double first = (double)dot(heading, point2_sub(xz_of(b.to), origin));
    double last = (double)dot(heading, point2_sub(xz_of(b.from), origin));
    double low = greater(first, 0);
    double high = lesser(last, whole);
    if (low >= high) {
        return false;
    }
    double share = ((low + high) / 2 - first) / (last - first);
    double aside = (1 - share) * (double)turn(origin, xz_of(a.to), xz_of(b.to)) +
                   share * (double)turn(origin, xz_of(a.to), xz_of(b.from));
    return aside * aside <= GAP_MM * GAP_MM * whole;
}

static void join_sides(struct twinning *twinning, uint32_t first, uint32_t second)
{
    const struct mesh_ground *ground = twinning->import->ground;
    struct facet_side a = side_of(ground, first);
    struct facet_side b = side_of(ground, second);
    if (point3_equal(a.from, b.to) && point3_equal(a.to, b.from)) {
        ground->twins.items[first] = entry_by(second);
        ground->twins.items[second] = entry_by(first);
    } else if (sides_abut(a, b)) {
        ARRAY_PUSH(twinning->neighbours, (struct neighbour){first, entry_by(second)});
        ARRAY_PUSH(twinning->neighbours, (struct neighbour){second, entry_by(first)});
    }
}

static void join_runs(struct twinning *twinning, struct facet_run a, struct facet_run b)
{
    const uint32_t *twins = twinning->import->ground->twins.items;
    for (uint32_t first = 3 * a.first; first < 3 * a.end; first++) {
        for (uint32_t second = 3 * b.first; second < 3 * b.end && twins[first] == MESH_NONE;
             second++) {
            if (twins[second] == MESH_NONE && first / 3 != second / 3) {
                join_sides(twinning, first, second);
            }
        }
    }
}

// Returns the facets on which a line crosses a piece.
static struct facet_run walked_facets_of(const struct twinning *twinning, uint32_t piece)
{
    const struct import *import = twinning->import;
    uint32_t whole = twinning->wholes[import->pieces.faces.items[piece]];
    const uint32_t *first = &import->first_facets.items[piece];
    return whole != MESH_NONE && piece_is_ground(import, piece)
               ? (struct facet_run){whole, whole + 1}
               : (struct facet_run){first[0], first[1]};
}

static void join_piece(struct twinning *twinning, uint32_t piece)
{
    const struct import *import = twinning->import;
    const struct stitching *stitching = &import->stitching;
    struct facet_run own = walked_facets_of(twinning, piece);
    for (uint32_t facet = own.first; facet + 1 < own.end; facet++) {
        join_runs(twinning, (struct facet_run){facet, facet + 1},
                  (struct facet_run){facet + 1, facet + 2});
    }
    const uint32_t *seams = &stitching->first_seam.items[piece];
    for (uint32_t seam = seams[0]; seam < seams[1]; seam++) {
        join_runs(twinning, own,
                  walked_facets_of(twinning, stitching->seams.items[seam].other_piece));
    }
    uint32_t whole = twinning->wholes[import->pieces.faces.items[piece]];
    const uint32_t *first = &import->first_facets.items[piece];
    for (uint32_t facet = first[0]; facet < first[1]; facet++) {
        import->ground->walked_facets.items[facet] = whole != MESH_NONE ? whole : facet;
    }
}

static void join_wholes(const struct import *import, const uint32_t *wholes)
{
    for (size_t side = 0; side < import->twins.count; side++) {
        uint32_t twin = import->twins.items[side];
        if (twin != MESH_NONE && wholes[side / 3] != MESH_NONE && wholes[twin / 3] != MESH_NONE) {
            import->ground->twins.items[3 * (size_t)wholes[side / 3] + side % 3] =
                entry_by(3 * wholes[twin / 3] + twin % 3);
        }
    }
}

static int compare_neighbours(const void *left, const void *right)
{
    const struct neighbour *a = left;
    const struct neighbour *b = right;
    return sign_of(a->side != b->side ? (int64_t)a->side - b->side : (int64_t)a->entry - b->entry);
}

// Lists the neighbours of one side, which are in order and may repeat.
static void add_list(struct mesh_ground *ground, const struct neighbour *neighbours, size_t count)
{
    index_array *lists = &ground->neighbours;
    size_t first = lists->count;
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || neighbours[i].entry != neighbours[i - 1].entry) {
            ARRAY_PUSH(*lists, neighbours[i].entry);
        }
    }
    uint32_t *twin = &ground->twins.items[neighbours->side];
    if (*twin != MESH_NONE || lists->count - first > NEIGHBOUR_LIMIT) {
        lists->count = first;
        return;
    }
    *twin = MESH_NEIGHBOURS + (uint32_t)first;
    ARRAY_PUSH(*lists, MESH_NONE);
}

void join_facets(const struct import *import, const uint32_t *wholes)
{
    struct twinning twinning = {import, wholes, {0}};
    join_wholes(import, wholes);
    for (uint32_t piece = 0; piece < piece_count(import); piece++) {
        join_piece(&twinning, piece);
    }
    struct neighbour *neighbours = twinning.neighbours.items;
    size_t count = twinning.neighbours.count;
    if (count > 0) {
        qsort(neighbours, count, sizeof *neighbours, compare_neighbours);
    }
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && neighbours[end].side == neighbours[first].side) {
            end++;
        }
        add_list(import->ground, neighbours + first, end - first);
    }
    ARRAY_FREE(twinning.neighbours);
}
