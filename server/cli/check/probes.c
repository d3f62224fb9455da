#include "cli/check/probes.h"

#include "regions/fine.h"

enum {
    SPACING_MM = 400,
    // A probe crosses at most this much besides the two margins.
    RUN_LIMIT_MM = 5000,
    // It rises by at most this much, and by this much more for each millimetre of its run.
    STEP_LIMIT_MM = 1050,
    RISE_PER_RUN = 3,
    // Or else it is higher than a drop by at most this much.
    DROP_EXCESS_MM = 650,
    // From each point, probes go to this many of the nearest islands.
    TARGET_LIMIT = 3,
    // One search for other rims serves this many points.
    POINTS_PER_SEARCH = 12,
    // The work is counted in pairs of a point and an edge.
    WORK_LIMIT = 3 * 1000 * 1000,
    PROBE_WORK = 300,
    SEARCH_WORK = 100,
    RIM_EDGE_WORK = 10,
    // A flat piece's margin and its skin are narrower than its radius plus this.
    SKIN_MM = 20,
};

// The island lies on the edge's left.
struct rim_edge {
    struct point3 from;
    struct point3 to;
    struct relief relief;
    uint32_t island;
};

struct target {
    const struct rim_edge *edge;
    struct fine_point at;
    double squared;
};

struct prober {
    const struct island_survey *survey;
    // For each island, its place in the order of importance.
    uint32_t *ranks;
    // The edges of the island of rank r are those from `firsts[r]` up to `firsts[r + 1]`.
    struct rim_edge *edges;
    uint32_t *firsts;
    box_array tree;
    index_array near;
    nav_floors floors;
    // A probe may fall this far from a ledge. It is 0 in a world with no drops.
    int32_t ledge_limit_mm;
    int64_t work;
    probe_array probes;
};

static void list_edges(struct prober *prober)
{
    const struct island_survey *survey = prober->survey;
    uint32_t *firsts = prober->firsts = memory_alloc(survey->islands.count + 2, sizeof *firsts);
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        firsts[prober->ranks[cell.island]] +=
            (uint32_t)(cell.is_wall[0] + cell.is_wall[1] + cell.is_wall[2]);
    }
    for (size_t rank = 1; rank <= survey->islands.count + 1; rank++) {
        firsts[rank] += firsts[rank - 1];
    }
    prober->edges = memory_alloc(firsts[survey->islands.count + 1], sizeof *prober->edges);
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        for (size_t j = 0; j < 3; j++) {
            if (cell.is_wall[j]) {
                struct rim_edge edge = {cell.corners[j], cell.corners[(j + 1) % 3], cell.relief,
                                        cell.island};
                uint32_t index = --firsts[prober->ranks[cell.island]];
                prober->edges[index] = edge;
                ARRAY_PUSH(prober->tree, (struct box_entry){
                                             bounds_of(xz_of(edge.from), xz_of(edge.to)),
                                             .item = index,
                                         });
            }
        }
    }
    box_tree_build(prober->tree.items, prober->tree.count);
}

static int32_t reach_mm(const struct prober *prober)
{
    return 2 * prober->survey->radius_mm + RUN_LIMIT_MM;
}

static void find_near_edges(struct prober *prober, uint32_t island, struct bounds area)
{
    prober->near.count = 0;
    prober->work += SEARCH_WORK;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&prober->tree), bounds_grown(area, reach_mm(prober)));
    for (const struct box_entry *entry; (entry = box_search_next(&search)); prober->work++) {
        if (entry->item < prober->firsts[prober->ranks[island]]) {
            ARRAY_PUSH(prober->near, entry->item);
        }
    }
}

// Keeps the nearest target of each island, for the nearest few islands.
static void offer(struct target *targets, struct target target)
{
    struct target *worst = &targets[0];
    for (size_t i = 0; i < TARGET_LIMIT; i++) {
        if (targets[i].edge && targets[i].edge->island == target.edge->island) {
            worst = &targets[i];
            break;
        }
        worst = targets[i].squared > worst->squared ? &targets[i] : worst;
    }
    *worst = target.squared < worst->squared ? target : *worst;
}

static struct target target_on(const struct rim_edge *edge, struct point3 point)
{
    struct fine_point from = fine_of(xz_of(edge->from));
    struct fine_point way = fine_sub(fine_of(xz_of(edge->to)), from);
    struct fine_point offset = fine_sub(fine_of(xz_of(point)), from);
    double share = greater(0, lesser(1, fine_dot(way, offset) / fine_dot(way, way)));
    struct fine_point apart = fine_sub(offset, fine_scale(way, share));
    double rise = edge->from.y + share * (edge->to.y - edge->from.y) - point.y;
    return (struct target){edge, fine_moved(from, way, share),
                           fine_dot(apart, apart) + rise * rise};
}

static void add_probe(struct prober *prober, struct probe probe)
{
    int64_t length_mm = xz_distance_mm(probe.ends[0], probe.ends[1]);
    int64_t run_mm = max_i64(0, length_mm - 2 * (int64_t)prober->survey->radius_mm);
    int32_t rise_mm = abs(probe.ends[1].y - probe.ends[0].y);
    bool is_gentle = rise_mm <= STEP_LIMIT_MM + RISE_PER_RUN * run_mm;
    probe.is_off_ledge = !is_gentle && rise_mm <= prober->ledge_limit_mm;
    if (length_mm > 0 && run_mm <= RUN_LIMIT_MM && (is_gentle || probe.is_off_ledge)) {
        ARRAY_PUSH(prober->probes, probe);
        prober->work += PROBE_WORK;
    }
}

static struct fine_point outwards_of(const struct rim_edge *edge)
{
    return fine_left(fine_heading(fine_of(xz_of(edge->to)), fine_of(xz_of(edge->from))));
}

// Keeps the nearest place at which a ray from `origin` meets an edge that faces it.
static void offer_ahead(struct target *ahead, const struct rim_edge *edge, struct fine_point origin,
                        struct fine_point heading)
{
    struct fine_point from = fine_sub(fine_of(xz_of(edge->from)), origin);
    struct fine_point to = fine_sub(fine_of(xz_of(edge->to)), origin);
    double from_aside = fine_cross(heading, from);
    double to_aside = fine_cross(heading, to);
    if ((from_aside > 0) != (to_aside > 0)) {
        struct fine_point way = fine_between(from, to, from_aside / (from_aside - to_aside));
        if (fine_dot(way, heading) > 0 && fine_dot(way, way) < ahead->squared) {
            *ahead = (struct target){edge, fine_add(origin, way), fine_dot(way, way)};
        }
    }
}

// The last target lies straight ahead. It finds the foot of stairs whose side is nearer.
static void probe_near_edges(struct prober *prober, const struct rim_edge *own, struct point2 point)
{
    struct point3 start = at_height(point, relief_height(&own->relief, point));
    struct fine_point outwards = outwards_of(own);
    struct target targets[TARGET_LIMIT + 1];
    struct target *ahead = &targets[TARGET_LIMIT];
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        targets[i] = (struct target){.squared = INFINITY};
    }
    for (size_t i = 0; i < prober->near.count; i++) {
        const struct rim_edge *edge = &prober->edges[prober->near.items[i]];
        if (turn(xz_of(edge->from), xz_of(edge->to), point) < 0) {
            offer(targets, target_on(edge, start));
            offer_ahead(ahead, edge, fine_of(point), outwards);
        }
    }
    prober->work += (int64_t)prober->near.count + RIM_EDGE_WORK;
    for (const struct target *target = targets; target <= ahead; target++) {
        const struct rim_edge *edge = target->edge;
        struct point2 end = fine_round(target->at);
        ahead->edge = target != ahead && edge == ahead->edge ? NULL : ahead->edge;
        if (edge && turn(xz_of(own->from), xz_of(own->to), end) < 0) {
            add_probe(
                prober,
                (struct probe){.ends = {start, at_height(end, relief_height(&edge->relief, end))},
                               {own->island, edge->island}});
        }
    }
}

// Lists the floors that lie just beyond the margins outside a point of an edge.
static void find_floors_outside(struct prober *prober, const struct rim_edge *edge,
                                struct point2 point)
{
    const struct island_survey *survey = prober->survey;
    struct point2 outside = fine_round(
        fine_moved(fine_of(point), outwards_of(edge), 2.0 * survey->radius_mm + SKIN_MM));
    prober->floors.count = 0;
    prober->work += RIM_EDGE_WORK;
    nav_floors_at(survey->nav, survey->radius_mm, outside, &prober->floors);
}

static bool is_above_a_drop(struct prober *prober, const struct rim_edge *edge)
{
    struct point3 middle = point3_between(edge->from, edge->to, 1, 2);
    find_floors_outside(prober, edge, xz_of(middle));
    bool is_drop = prober->floors.count > 0;
    for (size_t i = 0; i < prober->floors.count; i++) {
        is_drop = is_drop && prober->floors.items[i].at.y < middle.y - STEP_LIMIT_MM;
    }
    return is_drop;
}

// A flat piece may lie on a larger one, which then has no rim there.
static void probe_outwards(struct prober *prober, const struct rim_edge *own, struct point2 point)
{
    find_floors_outside(prober, own, point);
    for (size_t i = 0; i < prober->floors.count; i++) {
        const struct nav_floor *floor = &prober->floors.items[i];
        if (floor->island != own->island && floor->at.y < own->from.y) {
            add_probe(prober, (struct probe){.ends = {at_height(point, own->from.y), floor->at},
                                             {own->island, floor->island}});
        }
    }
}

static void probe_from_edge(struct prober *prober, const struct rim_edge *edge)
{
    struct point2 from = xz_of(edge->from);
    struct point2 to = xz_of(edge->to);
    int64_t count = xz_distance_mm(edge->from, edge->to) / SPACING_MM + 1;
    for (int64_t first = 0; first < count && prober->work < WORK_LIMIT;
         first += POINTS_PER_SEARCH) {
        int64_t end = min_i64(count, first + POINTS_PER_SEARCH);
        struct point2 start = point2_between(from, to, first, count);
        struct point2 stop = point2_between(from, to, end, count);
        find_near_edges(prober, edge->island, bounds_of(start, stop));
        // The edge's end faces another way as the start of the next edge, so both use it.
        for (int64_t i = first; i < end + (end == count) && prober->near.count > 0; i++) {
            probe_near_edges(prober, edge, point2_between(from, to, i, count));
        }
        if (!edge->relief.ground) {
            probe_outwards(prober, edge, point2_between(start, stop, 1, 2));
        }
    }
}

static int32_t find_ledge_limit_mm(const struct world *world)
{
    int64_t drop_mm = 0;
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        drop_mm = max_i64(drop_mm, mesh ? mesh->drop_mm : 0);
    }
    return drop_mm > 0 ? (int32_t)drop_mm + DROP_EXCESS_MM : 0;
}

probe_array probes_lay(const struct island_survey *survey, uint32_t start_island)
{
    struct prober prober = {survey, .ranks = memory_alloc(survey->islands.count, sizeof(uint32_t))};
    for (uint32_t i = 0; i < survey->islands.count; i++) {
        uint32_t island = survey->by_area.items[i];
        prober.ranks[island] = island == start_island ? 0 : i + 1;
    }
    prober.ledge_limit_mm = find_ledge_limit_mm(survey->world);
    list_edges(&prober);
    // Edges above a drop come last, so that the roofs of a town do not use up the work.
    index_array later = {0};
    for (uint32_t i = prober.firsts[1]; i < prober.tree.count && prober.work < WORK_LIMIT; i++) {
        if (is_above_a_drop(&prober, &prober.edges[i])) {
            ARRAY_PUSH(later, i);
        } else {
            probe_from_edge(&prober, &prober.edges[i]);
        }
    }
    for (size_t i = 0; i < later.count; i++) {
        probe_from_edge(&prober, &prober.edges[later.items[i]]);
    }
    ARRAY_FREE(later);
    free(prober.ranks);
    free(prober.edges);
    free(prober.firsts);
    ARRAY_FREE(prober.tree);
    ARRAY_FREE(prober.near);
    ARRAY_FREE(prober.floors);
    return prober.probes;
}
