// Makes the tables of wedges.h.
#include "nav/corners/horizons.h"
#include "nav/corners/wedges.h"
#include "shared/base/hash_map.h"

enum {
    NODES_PER_ROUND = 1024,
    // The level is at least this many times as wide as a nook.
    NOOK_SHARE = 16,
};

// The headings from `right` to `left`, both included, as seen from `apex`.
struct wedge_cone {
    struct point2 apex;
    struct point2 right;
    struct point2 left;
};

struct wedge_draft {
    uint32_t horizon;
    struct wedge wedge;
};

// One thread's part of a pass over the view cones. The cones are too many to keep, so each pass
// sweeps for them again.
struct wedge_builder {
    // The alignment keeps threads from writing to one cache line.
    _Alignas(CACHE_LINE_BYTES) struct wedges *wedges;
    const struct graph_source *source;
    const struct graph *graph;
    const struct labels *labels;
    // Threads can share these two, since each node has its own items. The second bounds the ground
    // in which a last approach can end, for each node and side.
    struct horizons *horizons;
    struct bounds (*shadows)[2];
    struct wedge_draft *drafts;
    // This gives the index of each of the wedges' points.
    const struct hash_map *point_numbers;
    const bool *has_table;
    int64_t nook_limit_squared;
    struct sweep sweep;
    // The pass calls this with each cone. `solid` is the solid's side for a path that leaves the
    // cone.
    void (*take)(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                 enum side solid);
    uint32_t node;
    // How many cones it has met.
    size_t count;
};

struct wedge_pass {
    struct wedge_builder builders[WORKER_LIMIT];
    struct wedges *wedges;
    const struct graph *graph;
    const struct workers *workers;
    size_t round_start;
    // How many cones the latest pass has met.
    size_t count;
};

static struct point2 reversed(struct point2 heading)
{
    return (struct point2){-heading.x, -heading.z};
}

// Returns a rectangle round the part of a cell that is in a cone.
static struct bounds bounds_in_cone(const struct wedge_builder *builder, uint32_t cell,
                                    struct wedge_cone cone)
{
    struct bounds bounds = {{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}};
    for (uint32_t edge = 3 * cell; edge < 3 * cell + 3; edge++) {
        struct wall side = navmesh_wall(builder->source->navmesh, edge);
        struct point2 from = point2_sub(side.from, cone.apex);
        struct point2 to = point2_sub(side.to, cone.apex);
        if (cross(cone.right, from) >= 0 && cross(from, cone.left) >= 0) {
            bounds = bounds_include(bounds, side.from);
        }
        for (int i = 0; i < 2; i++) {
            struct point2 ray = i == 0 ? cone.right : cone.left;
            int64_t before = cross(ray, from);
            int64_t after = cross(ray, to);
            if (sign_of(before) * sign_of(after) < 0) {
                bounds = bounds_include(bounds,
                                        point2_between(side.from, side.to, before, before - after));
            }
        }
    }
    // The crossings were rounded.
    return (struct bounds){bounds_around(bounds.min, 1).min, bounds_around(bounds.max, 1).max};
}

// Returns the cone's ray that is nearest to the solid. Arriving along it leaves the most taut
// edges, and leaving along it is the sharpest turn.
static struct point2 inner_ray(struct wedge_cone cone, enum side solid)
{
    return solid == SIDE_LEFT ? cone.right : cone.left;
}

static struct approach way_in(const struct wedge_builder *builder, struct wedge_cone cone,
                              enum side solid)
{
    return (struct approach){builder->node, reversed(inner_ray(cone, solid)), solid};
}

// Returns the approach of the paths that bend round the corner into the cone.
static struct approach way_out(const struct wedge_builder *builder, struct wedge_cone cone,
                               enum side solid)
{
    return (struct approach){builder->node, inner_ray(cone, solid), (enum side) - solid};
}

// Returns NULL if the approach can go on to another node.
static struct bounds *shadow_of(const struct wedge_builder *builder, struct approach approach)
{
    return approach.solid != SIDE_NONE && approach_is_last(builder->graph, approach)
               ? &builder->shadows[approach.node][approach.solid == SIDE_LEFT]
               : NULL;
}

static bool leads_into_nook(const struct wedge_builder *builder, struct approach approach)
{
    const struct bounds *shadow = shadow_of(builder, approach);
    return shadow && distance_squared(shadow->min, shadow->max) <= builder->nook_limit_squared;
}

// A path from one nook of a corner to the other needs a wedge at one end at least.
static bool is_needed(const struct wedge_builder *builder, struct wedge_cone cone, enum side solid)
{
    return !leads_into_nook(builder, way_in(builder, cone, solid)) ||
           leads_into_nook(builder, way_out(builder, cone, solid));
}

static void take_shadow(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                        enum side solid)
{
    builder->count++;
    horizons_add(builder->horizons, way_in(builder, cone, solid),
                 builder->wedges->districts.items[cell]);
    struct bounds *shadow = shadow_of(builder, way_out(builder, cone, solid));
    if (shadow) {
        *shadow = bounds_union(*shadow, bounds_in_cone(builder, cell, cone));
    }
}

static void take_count(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                       enum side solid)
{
    if (is_needed(builder, cone, solid)) {
        __atomic_add_fetch(&builder->wedges->first.items[cell], 1, __ATOMIC_RELAXED);
    }
}

static struct hash_key key_of(struct point2 point)
{
    return number_key((uint64_t)(uint32_t)point.x << 32 | (uint32_t)point.z);
}

static uint32_t number_of(const struct wedge_builder *builder, struct point2 apex,
                          struct point2 ray)
{
    return (uint32_t)hash_map_find(builder->point_numbers, key_of(point2_add(apex, ray)))->index;
}

// Stores a wedge in its cell's range, which is filled from the back.
static void take_wedge(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                       enum side solid)
{
    if (!builder->has_table[cell] || !is_needed(builder, cone, solid)) {
        return;
    }
    struct label_range range =
        labels_select(builder->labels, builder->graph, way_in(builder, cone, solid));
    uint32_t index = __atomic_sub_fetch(&builder->wedges->first.items[cell], 1, __ATOMIC_RELAXED);
    builder->drafts[index].horizon =
        horizons_find(builder->horizons, way_in(builder, cone, solid), range);
    builder->drafts[index].wedge = (struct wedge){
        .node_low = builder->node % (1 << WEDGE_NODE_LOW_BITS),
        .node_high = builder->node >> WEDGE_NODE_LOW_BITS,
        .right = number_of(builder, cone.apex, cone.right),
        .left = number_of(builder, cone.apex, cone.left),
        .is_in_nook = leads_into_nook(builder, way_out(builder, cone, solid)),
        .first_entry = range.first,
        .entry_count = (uint32_t)min_i64(range.end - range.first, WEDGE_ALL_ENTRIES),
    };
}

// Both cones are less than half a turn.
static bool spans(struct wedge_cone wedge, struct point2 heading)
{
    return cross(wedge.right, heading) >= 0 && cross(heading, wedge.left) >= 0 &&
           (dot(wedge.right, heading) > 0 || cross(wedge.right, wedge.left) > 0);
}

static void add_overlap(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                        struct wedge_cone tangents, enum side solid)
{
    if (!spans(tangents, cone.right) && !spans(cone, tangents.right)) {
        return;
    }
    struct wedge_cone overlap = {
        cone.apex,
        spans(tangents, cone.right) ? cone.right : tangents.right,
        spans(tangents, cone.left) ? cone.left : tangents.left,
    };
    builder->take(builder, cell, overlap, solid);
}

static void add_cone(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone)
{
    if (builder->node >= builder->graph->corner_count) {
        builder->take(builder, cell, cone, SIDE_NONE);
        return;
    }
    const struct corner *corner = &builder->graph->nodes.items[builder->node].corner;
    struct point2 after = point2_sub(corner->after, corner->at);
    struct point2 before = point2_sub(corner->before, corner->at);
    add_overlap(builder, cell, cone, (struct wedge_cone){cone.apex, after, reversed(before)},
                SIDE_LEFT);
    add_overlap(builder, cell, cone, (struct wedge_cone){cone.apex, reversed(after), before},
                SIDE_RIGHT);
}

// An entrance sees the whole of its own cells. A cone of two zero headings stands for that.
static struct wedge_cone home_cone(const struct wedge_builder *builder, uint32_t cell,
                                   struct point2 apex)
{
    const struct navmesh_edge *edges = navmesh_cell(builder->source->navmesh, cell);
    for (int i = 0; i < 3 && builder->node < builder->graph->corner_count; i++) {
        if (point2_equal(edges[i].from, apex)) {
            return (struct wedge_cone){apex, point2_sub(edges[(i + 1) % 3].from, apex),
                                       point2_sub(edges[(i + 2) % 3].from, apex)};
        }
    }
    return (struct wedge_cone){.apex = apex};
}

static void add_node(struct wedge_builder *builder, struct place place)
{
    struct sweep *sweep = &builder->sweep;
    struct point2 apex = xz_of(place.at);
    sweep_run(sweep, builder->source->navmesh, builder->source->portals,
              (struct sweep_request){place, NO_CELL, .keep_cones = true});
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        uint32_t cell = sweep->home_cells.items[i];
        add_cone(builder, cell, home_cone(builder, cell, apex));
    }
    for (size_t i = 0; i < sweep->cones.count; i++) {
        const struct cone *cone = &sweep->cones.items[i];
        add_cone(builder, cone->edge / 3, (struct wedge_cone){apex, cone->right, cone->left});
    }
}

static void visit_node(void *context, size_t worker, size_t index)
{
    struct wedge_pass *wedge_pass = context;
    struct wedge_builder *builder = &wedge_pass->builders[worker];
    builder->node = (uint32_t)(wedge_pass->round_start + index);
    struct place place = graph_place(builder->graph, builder->node);
    if (place.cell != NO_CELL) {
        add_node(builder, place);
    }
}

static void run_pass(struct wedge_pass *wedge_pass, const char *stage,
                     void (*take)(struct wedge_builder *, uint32_t, struct wedge_cone, enum side))
{
    size_t count = wedge_pass->graph->node_count;
    for (size_t i = 0; i < wedge_pass->workers->count; i++) {
        wedge_pass->builders[i].take = take;
    }
    wedge_pass->count = 0;
    for (size_t start = 0; start < count && wedge_pass->count <= WEDGE_WORK_LIMIT;
         start += NODES_PER_ROUND) {
        workers_report(wedge_pass->workers, stage, start, count);
        wedge_pass->round_start = start;
        workers_run(wedge_pass->workers, (size_t)min_i64((int64_t)(count - start), NODES_PER_ROUND),
                    visit_node, wedge_pass);
        for (size_t i = 0; i < wedge_pass->workers->count; i++) {
            wedge_pass->count += wedge_pass->builders[i].count;
            wedge_pass->builders[i].count = 0;
        }
    }
}

static void add_point(struct wedges *wedges, struct hash_map *numbers, struct point2 point)
{
    if (!hash_map_find(numbers, key_of(point))) {
        hash_map_insert(numbers, key_of(point))->index = wedges->points.count;
        ARRAY_PUSH(wedges->points, point);
    }
}

// A ray passes through a vertex, or goes straight on from one of its corner's walls.
static void list_points(struct wedges *wedges, const struct navmesh *navmesh,
                        const struct graph *graph, struct hash_map *numbers)
{
    for (size_t node = 0; node < graph->node_count; node++) {
        hash_map_insert(numbers, key_of(graph->nodes.items[node].corner.at))->index = node;
        ARRAY_PUSH(wedges->points, graph->nodes.items[node].corner.at);
    }
    for (size_t edge = 0; edge < 3 * navmesh->cell_count; edge++) {
        add_point(wedges, numbers, navmesh->edges[edge].from);
    }
    for (size_t node = 0; node < graph->corner_count; node++) {
        struct corner corner = graph->nodes.items[node].corner;
        add_point(wedges, numbers, point2_add(corner.at, point2_sub(corner.at, corner.before)));
        add_point(wedges, numbers, point2_add(corner.at, point2_sub(corner.at, corner.after)));
    }
}

// Gives tables to the cells with the most area for their wedges, since queries fall by area. Each
// cell's count is in `first`, which becomes the end of its range.
static void choose_tables(struct wedges *wedges, const struct navmesh *navmesh, size_t limit,
                          bool *has_table)
{
    uint32_t *counts = wedges->first.items;
    min_heap heap = {0};
    for (uint32_t cell = 0; cell < navmesh->cell_count; cell++) {
        const struct navmesh_edge *edges = navmesh_cell(navmesh, cell);
        int64_t area = turn(edges[0].from, edges[1].from, edges[2].from);
        heap_push(&heap, (struct heap_item){-area / (counts[cell] + 1), cell, 0});
    }
    size_t total = 0;
    while (heap.count > 0 && total + counts[heap.items[0].id] <= limit) {
        uint32_t cell = heap_pop(&heap).id;
        has_table[cell] = true;
        total += counts[cell];
    }
    ARRAY_FREE(heap);
    for (size_t cell = 0; cell <= navmesh->cell_count; cell++) {
        counts[cell] = (has_table[cell] ? counts[cell] : 0) + (cell > 0 ? counts[cell - 1] : 0);
    }
    LARGE_ARRAY_ALLOC(wedges->items, total);
}

// The order must not depend on which thread stored a wedge first.
static int compare_drafts(const void *left, const void *right)
{
    const struct wedge_draft *a = left;
    const struct wedge_draft *b = right;
    const int64_t differences[] = {
        (int64_t)b->horizon - a->horizon,
        (int64_t)wedge_node(&a->wedge) - wedge_node(&b->wedge),
        (int64_t)a->wedge.first_entry - b->wedge.first_entry,
        (int64_t)a->wedge.entry_count - b->wedge.entry_count,
        (int64_t)a->wedge.right - b->wedge.right,
        (int64_t)a->wedge.left - b->wedge.left,
        (int64_t)a->wedge.is_in_nook - b->wedge.is_in_nook,
    };
    size_t i = 0;
    while (i + 1 < COUNT_OF(differences) && differences[i] == 0) {
        i++;
    }
    return sign_of(differences[i]);
}

static void sort_cell(void *context, size_t worker, size_t cell)
{
    (void)worker;
    const struct wedge_builder *builder = context;
    const uint32_t *first = &builder->wedges->first.items[cell];
    qsort(builder->drafts + first[0], first[1] - first[0], sizeof *builder->drafts, compare_drafts);
}

static void store_wedges(struct wedge_pass *wedge_pass)
{
    struct wedges *wedges = wedge_pass->wedges;
    struct wedge_draft *drafts = memory_alloc(wedges->items.count + 1, sizeof *drafts);
    for (size_t i = 0; i < wedge_pass->workers->count; i++) {
        wedge_pass->builders[i].drafts = drafts;
    }
    run_pass(wedge_pass, "noting what cells see", take_wedge);
    workers_run(wedge_pass->workers, wedges->first.count - 1, sort_cell, wedge_pass->builders);
    LARGE_ARRAY_ALLOC(wedges->horizons,
                      (ANY_DISTRICT + 1) * (wedges->items.count / WEDGES_PER_WORD + 1));
    for (size_t i = 0; i < wedges->items.count; i++) {
        wedges->items.items[i] = drafts[i].wedge;
        for (uint32_t left = drafts[i].horizon | UINT32_C(1) << ANY_DISTRICT; left != 0;
             left &= left - 1) {
            wedges_row(wedges, (uint32_t)__builtin_ctz(left))[i / WEDGES_PER_WORD] |=
                UINT64_C(1) << i % WEDGES_PER_WORD;
        }
    }
    free(drafts);
}

static bool fill(struct wedge_pass *wedge_pass, size_t limit, bool *has_table)
{
    struct wedges *wedges = wedge_pass->wedges;
    const struct wedge_builder *builder = wedge_pass->builders;
    LARGE_ARRAY_ALLOC(wedges->districts, builder->source->navmesh->cell_count);
    districts_find(builder->source->navmesh, wedges->districts.items);
    run_pass(wedge_pass, "measuring shadows", take_shadow);
    if (wedge_pass->count > WEDGE_WORK_LIMIT) {
        return false;
    }
    horizons_close(builder->horizons);
    LARGE_ARRAY_ALLOC(wedges->first, builder->source->navmesh->cell_count + 1);
    run_pass(wedge_pass, "counting what cells see", take_count);
    choose_tables(wedges, builder->source->navmesh, limit, has_table);
    store_wedges(wedge_pass);
    return wedges->items.count > 0;
}

void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels, size_t byte_limit,
                  const struct workers *workers)
{
    *wedges = (struct wedges){0};
    const struct navmesh *navmesh = source->navmesh;
    // A level has more cones than edges.
    if (graph->edges.count > WEDGE_WORK_LIMIT) {
        return;
    }
    struct hash_map point_numbers = {0};
    list_points(wedges, navmesh, graph, &point_numbers);
    size_t fixed_bytes = BYTES_OF(wedges->points) +
                         (navmesh->cell_count + 1) * (sizeof(uint32_t) + 1) +
                         (ANY_DISTRICT + 1) * sizeof(uint64_t);
    bool *has_table = memory_alloc(navmesh->cell_count + 1, sizeof *has_table);
    struct horizons horizons;
    horizons_init(&horizons, graph, labels);
    struct bounds(*shadows)[2] = memory_alloc(graph->node_count + 1, sizeof *shadows);
    for (size_t node = 0; node < graph->node_count; node++) {
        shadows[node][0] = shadows[node][1] = bounds_around(graph->nodes.items[node].corner.at, 0);
    }
    struct wedge_pass wedge_pass = {.wedges = wedges, .graph = graph, .workers = workers};
    for (size_t i = 0; i < workers->count; i++) {
        wedge_pass.builders[i] = (struct wedge_builder){
            .wedges = wedges,
            .source = source,
            .graph = graph,
            .labels = labels,
            .horizons = &horizons,
            .shadows = shadows,
            .point_numbers = &point_numbers,
            .has_table = has_table,
            .nook_limit_squared = distance_squared(navmesh->bounds.min, navmesh->bounds.max) /
                                  NOOK_SHARE / NOOK_SHARE,
        };
    }
    if (wedges->points.count > 1 << WEDGE_POINT_BITS || fixed_bytes >= byte_limit ||
        !fill(&wedge_pass, (byte_limit - fixed_bytes) / sizeof(struct wedge_draft), has_table)) {
        wedges_finish(wedges);
    }
    for (size_t i = 0; i < workers->count; i++) {
        sweep_finish(&wedge_pass.builders[i].sweep);
    }
    horizons_finish(&horizons);
    free(shadows);
    free(has_table);
    hash_map_finish(&point_numbers, NULL);
}
