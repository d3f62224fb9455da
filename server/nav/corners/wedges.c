#include "nav/corners/wedges.h"

#include "nav/corners/horizons.h"
#include "world/large_array.h"

#include <string.h>

enum {
    NODES_PER_ROUND = 1024,
    // Trips are counted by the number of bits in their length.
    TRIP_CLASSES = 32,
};

// One thread's part of a pass over the view cones. The cones are too many to keep, so each pass
// sweeps for them again.
struct wedge_builder {
    // The alignment keeps threads from writing to one cache line.
    _Alignas(CACHE_LINE_BYTES) struct wedges *wedges;
    const struct graph_source *source;
    const struct graph *graph;
    const struct labels *labels;
    // Threads can share this, since each node has its own slots.
    struct horizons *horizons;
    struct sweep sweep;
    // The pass calls this with each cone. `solid` is the solid's side for a path that leaves the
    // cone.
    void (*take)(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                 enum side solid);
    uint32_t node;
    // How many wedges it has counted, in all and by class.
    size_t count;
    size_t class_counts[TRIP_CLASSES];
};

struct wedge_pass {
    struct wedge_builder builders[WORKER_LIMIT];
    struct wedges *wedges;
    const struct graph *graph;
    const struct workers *workers;
    size_t round_start;
    // How many wedges the latest pass has counted.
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

static int32_t longest_trip(const struct wedge_builder *builder, uint32_t cell,
                            struct wedge_cone cone, enum side solid)
{
    struct bounds goals = horizons_find(builder->horizons, way_in(builder, cone, solid));
    if (horizon_is_open(goals)) {
        return INT32_MAX;
    }
    struct bounds starts = bounds_in_cone(builder, cell, cone);
    struct point2 ahead = point2_sub(goals.max, starts.min);
    struct point2 back = point2_sub(starts.max, goals.min);
    struct point2 span = bounds_of(ahead, back).max;
    return (int32_t)min_i64(fixed_sqrt(dot(span, span)) + 1, INT32_MAX);
}

static void count_in(struct wedge_builder *builder, uint32_t cell)
{
    builder->count++;
    __atomic_add_fetch(&builder->wedges->first.items[cell], 1, __ATOMIC_RELAXED);
}

static void take_shadow(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                        enum side solid)
{
    count_in(builder, cell);
    if (solid != SIDE_NONE) {
        struct approach approach = {builder->node, inner_ray(cone, solid), (enum side) - solid};
        horizons_add_shadow(builder->horizons, approach, bounds_in_cone(builder, cell, cone));
    }
}

static void take_class(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                       enum side solid)
{
    uint32_t trip_mm = (uint32_t)longest_trip(builder, cell, cone, solid);
    builder->class_counts[TRIP_CLASSES - 1 - __builtin_clz(trip_mm)]++;
}

static void take_count(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                       enum side solid)
{
    if (longest_trip(builder, cell, cone, solid) >= builder->wedges->least_trip_mm) {
        count_in(builder, cell);
    }
}

// Stores a wedge in its cell's range, which is filled from the back.
static void take_wedge(struct wedge_builder *builder, uint32_t cell, struct wedge_cone cone,
                       enum side solid)
{
    struct wedges *wedges = builder->wedges;
    int32_t trip_mm = longest_trip(builder, cell, cone, solid);
    if (trip_mm >= wedges->least_trip_mm) {
        struct label_range range = labels_select(builder->labels, builder->node,
                                                 way_in(builder, cone, solid).heading, solid);
        uint32_t index = __atomic_sub_fetch(&wedges->first.items[cell], 1, __ATOMIC_RELAXED);
        wedges->items.items[index] = (struct wedge){trip_mm, cone, builder->node, range};
    }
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

// Gives up on short trips until the rest fit. If even the longest do not, none is left.
static void leave_out_short_trips(struct wedge_pass *wedge_pass, size_t limit)
{
    struct wedges *wedges = wedge_pass->wedges;
    size_t left = wedge_pass->count;
    run_pass(wedge_pass, "weighing what cells see", take_class);
    for (int bits = 0; left > limit; bits++) {
        for (size_t i = 0; i < wedge_pass->workers->count; i++) {
            left -= wedge_pass->builders[i].class_counts[bits];
        }
        wedges->least_trip_mm = (int64_t)2 << bits;
    }
    memset(wedges->first.items, 0, wedges->first.count * sizeof *wedges->first.items);
    run_pass(wedge_pass, "counting what cells see", take_count);
}

// Wedges that tie may go in any order, since they give the same terminal.
static int compare_wedges(const void *left, const void *right)
{
    const struct wedge *a = left;
    const struct wedge *b = right;
    if (a->trip_mm != b->trip_mm) {
        return a->trip_mm > b->trip_mm ? -1 : 1;
    }
    if (a->node != b->node) {
        return a->node < b->node ? -1 : 1;
    }
    return a->range.first != b->range.first ? sign_of((int64_t)a->range.first - b->range.first)
                                            : sign_of((int64_t)a->range.end - b->range.end);
}

static void sort_cell(void *context, size_t worker, size_t cell)
{
    (void)worker;
    struct wedges *wedges = context;
    const uint32_t *first = &wedges->first.items[cell];
    qsort(wedges->items.items + first[0], first[1] - first[0], sizeof(struct wedge),
          compare_wedges);
}

static void fill(struct wedge_pass *wedge_pass)
{
    struct wedges *wedges = wedge_pass->wedges;
    for (size_t cell = 1; cell < wedges->first.count; cell++) {
        wedges->first.items[cell] += wedges->first.items[cell - 1];
    }
    wedges->items.count = wedge_pass->count;
    wedges->items.items = large_array_alloc(wedge_pass->count, sizeof *wedges->items.items);
    run_pass(wedge_pass, "noting what cells see", take_wedge);
    workers_run(wedge_pass->workers, wedges->first.count - 1, sort_cell, wedges);
}

void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels, size_t limit,
                  const struct workers *workers)
{
    *wedges = (struct wedges){0};
    // A level has more cones than edges, so this one has too many cones.
    if (graph->edges.count > WEDGE_WORK_LIMIT) {
        return;
    }
    wedges->first.count = source->navmesh->cell_count + 1;
    wedges->first.items = memory_alloc(wedges->first.count, sizeof *wedges->first.items);
    struct horizons horizons;
    horizons_init(&horizons, graph);
    struct wedge_pass wedge_pass = {.wedges = wedges, .graph = graph, .workers = workers};
    for (size_t i = 0; i < workers->count; i++) {
        wedge_pass.builders[i] = (struct wedge_builder){.wedges = wedges,
                                                        .source = source,
                                                        .graph = graph,
                                                        .labels = labels,
                                                        .horizons = &horizons};
    }
    run_pass(&wedge_pass, "measuring shadows", take_shadow);
    if (wedge_pass.count > WEDGE_WORK_LIMIT) {
        wedges_finish(wedges);
    } else {
        horizons_close(&horizons);
        if (wedge_pass.count > limit) {
            leave_out_short_trips(&wedge_pass, limit);
        }
        fill(&wedge_pass);
    }
    horizons_finish(&horizons);
    for (size_t i = 0; i < workers->count; i++) {
        sweep_finish(&wedge_pass.builders[i].sweep);
    }
}

void wedges_finish(struct wedges *wedges)
{
    ARRAY_FREE(wedges->first);
    ARRAY_FREE(wedges->items);
    wedges->least_trip_mm = 0;
}

void wedges_find(const struct wedges *wedges, struct place place, int64_t trip_mm,
                 index_array *found)
{
    const struct wedge *items = wedges->items.items;
    uint32_t first = wedges->first.items[place.cell];
    uint32_t end = wedges->first.items[place.cell + 1];
    ARRAY_RESERVE(*found, end - first);
    uint32_t *indices = found->items;
    size_t count = 0;
    // No branch: whether a wedge holds the point cannot be predicted.
    for (uint32_t i = first; i < end && items[i].trip_mm >= trip_mm; i++) {
        const struct wedge_cone *cone = &items[i].cone;
        struct point2 heading = point2_sub(xz_of(place.at), cone->apex);
        indices[count] = i;
        count += (cross(cone->right, heading) | cross(heading, cone->left)) >= 0;
    }
    found->count = count;
}
