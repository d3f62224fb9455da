// Makes the tables of wedges.h, in three visits to the cones. The first finds the nooks and the
// horizons, the second counts each cell's wedges, and the third stores those of the chosen cells.
#include "nav/corners/horizons.h"
#include "nav/corners/tangent_cones.h"
#include "nav/corners/wedges.h"
#include "shared/base/hash_map.h"

enum {
    // The level is at least this many times as wide as a nook.
    NOOK_SHARE = 16
};

struct wedge_draft {
    uint32_t horizon;
    struct wedge wedge;
};

// Threads share this, since each writes only the items of its own node, or adds atomically.
struct wedge_builder {
    struct wedges *wedges;
    const struct graph_source *source;
    const struct graph *graph;
    const struct labels *labels;
    const struct workers *workers;
    struct horizons horizons;
    // For each node and side, this bounds the ground in which a last approach can end.
    struct bounds (*shadows)[2];
    int64_t nook_limit_squared;
    // This gives the index of each of the wedges' points.
    struct hash_map point_numbers;
    bool *has_table;
    struct wedge_draft *drafts;
};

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
static bool is_needed(const struct wedge_builder *builder, const struct tangent_cone *cone)
{
    return !leads_into_nook(builder, tangent_cone_way_in(cone)) ||
           leads_into_nook(builder, tangent_cone_way_out(cone));
}

static void take_shadow(void *context, const struct tangent_cone *cone)
{
    struct wedge_builder *builder = context;
    horizons_add(&builder->horizons, tangent_cone_way_in(cone),
                 builder->wedges->districts.items[cone->cell]);
    struct bounds *shadow = shadow_of(builder, tangent_cone_way_out(cone));
    if (shadow) {
        *shadow = bounds_union(*shadow, tangent_cone_bounds(cone, builder->source->navmesh));
    }
}

static void take_count(void *context, const struct tangent_cone *cone)
{
    const struct wedge_builder *builder = context;
    if (is_needed(builder, cone)) {
        __atomic_add_fetch(&builder->wedges->first.items[cone->cell], 1, __ATOMIC_RELAXED);
    }
}

static struct hash_key key_of(struct point2 point)
{
    return number_key((uint64_t)(uint32_t)point.x << 32 | (uint32_t)point.z);
}

static uint32_t number_of(const struct wedge_builder *builder, struct point2 apex,
                          struct point2 ray)
{
    return (uint32_t)hash_map_find(&builder->point_numbers, key_of(point2_add(apex, ray)))->index;
}

// Stores a wedge in its cell's range, which is filled from the back.
static void take_wedge(void *context, const struct tangent_cone *cone)
{
    const struct wedge_builder *builder = context;
    if (!builder->has_table[cone->cell] || !is_needed(builder, cone)) {
        return;
    }
    struct approach approach = tangent_cone_way_in(cone);
    struct label_range range = labels_select(builder->labels, builder->graph, approach);
    uint32_t index =
        __atomic_sub_fetch(&builder->wedges->first.items[cone->cell], 1, __ATOMIC_RELAXED);
    builder->drafts[index].horizon = horizons_find(&builder->horizons, approach, range);
    builder->drafts[index].wedge = (struct wedge){
        .node_low = cone->node % (1 << WEDGE_NODE_LOW_BITS),
        .node_high = cone->node >> WEDGE_NODE_LOW_BITS,
        .right = number_of(builder, cone->apex, cone->right),
        .left = number_of(builder, cone->apex, cone->left),
        .is_in_nook = leads_into_nook(builder, tangent_cone_way_out(cone)),
        .first_entry = range.first,
        .entry_count = (uint32_t)min_i64(range.end - range.first, WEDGE_ALL_ENTRIES),
    };
}

static bool visit_cones(struct wedge_builder *builder, const char *stage,
                        void (*take)(void *context, const struct tangent_cone *cone))
{
    struct cone_visit visit = {builder->source, builder->graph, builder->workers,
                               stage,           take,           builder};
    return tangent_cones_visit(&visit, WEDGE_WORK_LIMIT);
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
        int64_t area = navmesh_twice_area_mm2(navmesh, cell);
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

static void store_wedges(struct wedge_builder *builder)
{
    struct wedges *wedges = builder->wedges;
    builder->drafts = memory_alloc(wedges->items.count + 1, sizeof *builder->drafts);
    visit_cones(builder, "noting what cells see", take_wedge);
    workers_run(builder->workers, wedges->first.count - 1, sort_cell, builder);
    LARGE_ARRAY_ALLOC(wedges->horizons,
                      (ANY_DISTRICT + 1) * (wedges->items.count / WEDGES_PER_WORD + 1));
    for (size_t i = 0; i < wedges->items.count; i++) {
        wedges->items.items[i] = builder->drafts[i].wedge;
        uint32_t districts = builder->drafts[i].horizon | UINT32_C(1) << ANY_DISTRICT;
        for (; districts != 0; districts &= districts - 1) {
            uint64_t *row = wedges_row(wedges, (uint32_t)__builtin_ctz(districts));
            row[i / WEDGES_PER_WORD] |= UINT64_C(1) << i % WEDGES_PER_WORD;
        }
    }
}

// Returns false if the level gets no wedges.
static bool fill(struct wedge_builder *builder, size_t byte_limit)
{
    struct wedges *wedges = builder->wedges;
    const struct navmesh *navmesh = builder->source->navmesh;
    list_points(wedges, navmesh, builder->graph, &builder->point_numbers);
    LARGE_ARRAY_ALLOC(wedges->first, navmesh->cell_count + 1);
    LARGE_ARRAY_ALLOC(wedges->districts, navmesh->cell_count);
    size_t fixed_bytes = BYTES_OF(wedges->points) + BYTES_OF(wedges->first) +
                         BYTES_OF(wedges->districts) + (ANY_DISTRICT + 1) * sizeof(uint64_t);
    if (wedges->points.count > 1 << WEDGE_POINT_BITS || fixed_bytes >= byte_limit) {
        return false;
    }
    districts_find(navmesh, wedges->districts.items);
    if (!visit_cones(builder, "measuring shadows", take_shadow)) {
        return false;
    }
    horizons_close(&builder->horizons);
    visit_cones(builder, "counting what cells see", take_count);
    choose_tables(wedges, navmesh, (byte_limit - fixed_bytes) / sizeof(struct wedge_draft),
                  builder->has_table);
    store_wedges(builder);
    return wedges->items.count > 0;
}

void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels, size_t byte_limit,
                  const struct workers *workers)
{
    *wedges = (struct wedges){0};
    const struct navmesh *navmesh = source->navmesh;
    int64_t size_squared = distance_squared(navmesh->bounds.min, navmesh->bounds.max);
    struct wedge_builder builder = {
        .wedges = wedges,
        .source = source,
        .graph = graph,
        .labels = labels,
        .workers = workers,
        .shadows = memory_alloc(graph->node_count + 1, sizeof *builder.shadows),
        .nook_limit_squared = size_squared / NOOK_SHARE / NOOK_SHARE,
        .has_table = memory_alloc(navmesh->cell_count + 1, sizeof *builder.has_table),
    };
    horizons_init(&builder.horizons, graph, labels);
    for (size_t node = 0; node < graph->node_count; node++) {
        struct bounds corner = bounds_around(graph->nodes.items[node].corner.at, 0);
        builder.shadows[node][0] = builder.shadows[node][1] = corner;
    }
    if (!fill(&builder, byte_limit)) {
        wedges_finish(wedges);
    }
    horizons_finish(&builder.horizons);
    hash_map_finish(&builder.point_numbers, NULL);
    free(builder.shadows);
    free(builder.has_table);
    free(builder.drafts);
}
