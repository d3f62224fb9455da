#include "nav/corners/wedges.h"

enum {
    NODES_PER_REPORT = 4096
};

struct builder {
    struct wedges *wedges;
    const struct graph_source *source;
    const struct graph *graph;
    const struct labels *labels;
    struct sweep sweep;
    uint32_t node;
    size_t count;
};

static struct point2 reversed(struct point2 heading)
{
    return (struct point2){-heading.x, -heading.z};
}

// Counts the wedge in its cell, or once there is room, files it from the back. `solid` is for
// someone who comes out of the wedge.
static void add_wedge(struct builder *builder, uint32_t cell, struct wedge wedge, enum side solid)
{
    struct wedges *wedges = builder->wedges;
    if (!wedges->shapes.items) {
        wedges->first.items[cell]++;
        builder->count++;
        return;
    }
    // Of all the ways in, the one along this ray leaves the most ways on.
    struct point2 heading = reversed(solid == SIDE_LEFT ? wedge.right : wedge.left);
    uint32_t index = --wedges->first.items[cell];
    wedges->shapes.items[index] = wedge;
    wedges->targets.items[index] = (struct wedge_target){
        builder->node,
        labels_select(builder->labels, builder->node, heading, solid),
    };
}

// Both wedges are less than half a turn.
static bool spans(struct wedge wedge, struct point2 heading)
{
    return cross(wedge.right, heading) >= 0 && cross(heading, wedge.left) >= 0 &&
           (dot(wedge.right, heading) > 0 || cross(wedge.right, wedge.left) > 0);
}

static void add_overlap(struct builder *builder, uint32_t cell, struct wedge cone,
                        struct wedge tangents, enum side solid)
{
    if (!spans(tangents, cone.right) && !spans(cone, tangents.right)) {
        return;
    }
    struct wedge overlap = {
        cone.apex,
        spans(tangents, cone.right) ? cone.right : tangents.right,
        spans(tangents, cone.left) ? cone.left : tangents.left,
    };
    add_wedge(builder, cell, overlap, solid);
}

static void add_cone(struct builder *builder, uint32_t cell, struct wedge cone)
{
    if (builder->node >= builder->graph->corner_count) {
        add_wedge(builder, cell, cone, SIDE_NONE);
        return;
    }
    const struct corner *corner = &builder->graph->nodes.items[builder->node].corner;
    struct point2 after = point2_sub(corner->after, corner->at);
    struct point2 before = point2_sub(corner->before, corner->at);
    add_overlap(builder, cell, cone, (struct wedge){cone.apex, after, reversed(before)}, SIDE_LEFT);
    add_overlap(builder, cell, cone, (struct wedge){cone.apex, reversed(after), before},
                SIDE_RIGHT);
}

// An entrance sees all of its own cells, which two zero headings say.
static struct wedge home_cone(const struct builder *builder, uint32_t cell, struct point2 apex)
{
    const struct ground_edge *edges = ground_cell(builder->source->ground, cell);
    for (int i = 0; i < 3 && builder->node < builder->graph->corner_count; i++) {
        if (point2_equal(edges[i].from, apex)) {
            return (struct wedge){apex, point2_sub(edges[(i + 1) % 3].from, apex),
                                  point2_sub(edges[(i + 2) % 3].from, apex)};
        }
    }
    return (struct wedge){.apex = apex};
}

static void add_node(struct builder *builder, struct place place)
{
    struct sweep *sweep = &builder->sweep;
    struct point2 apex = plan_of(place.at);
    sweep_run(sweep, builder->source->ground, builder->source->portals,
              (struct sweep_request){place, NO_CELL, true});
    for (size_t i = 0; i < sweep->home_cells.count; i++) {
        uint32_t cell = sweep->home_cells.items[i];
        add_cone(builder, cell, home_cone(builder, cell, apex));
    }
    for (size_t i = 0; i < sweep->cones.count; i++) {
        const struct cone *cone = &sweep->cones.items[i];
        add_cone(builder, cone->edge / 3, (struct wedge){apex, cone->right, cone->left});
    }
}

static void add_nodes(struct builder *builder, const struct workers *workers, size_t pass)
{
    size_t count = builder->graph->node_count;
    for (uint32_t node = 0; node < count && builder->count <= WEDGE_LIMIT; node++) {
        if (node % NODES_PER_REPORT == 0) {
            workers_report(workers, "noting what cells see", pass * count + node, 2 * count);
        }
        struct place place = graph_place(builder->graph, node);
        builder->node = node;
        if (place.cell != NO_CELL) {
            add_node(builder, place);
        }
    }
}

void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels,
                  const struct workers *workers)
{
    size_t cell_count = source->ground->cell_count;
    *wedges = (struct wedges){.first.count = cell_count + 1};
    wedges->first.items = memory_alloc(cell_count + 1, sizeof *wedges->first.items);
    struct builder builder = {.wedges = wedges, .source = source, .graph = graph, .labels = labels};
    add_nodes(&builder, workers, 0);
    if (builder.count > WEDGE_LIMIT) {
        wedges_finish(wedges);
    } else {
        for (size_t cell = 1; cell <= cell_count; cell++) {
            wedges->first.items[cell] += wedges->first.items[cell - 1];
        }
        wedges->shapes.count = builder.count;
        wedges->shapes.items = memory_alloc(builder.count + 1, sizeof *wedges->shapes.items);
        wedges->targets.count = builder.count;
        wedges->targets.items = memory_alloc(builder.count + 1, sizeof *wedges->targets.items);
        add_nodes(&builder, workers, 1);
    }
    sweep_finish(&builder.sweep);
}

void wedges_finish(struct wedges *wedges)
{
    ARRAY_FREE(wedges->first);
    ARRAY_FREE(wedges->shapes);
    ARRAY_FREE(wedges->targets);
}

void wedges_find(const struct wedges *wedges, struct place place, index_array *found)
{
    uint32_t first = wedges->first.items[place.cell];
    uint32_t end = wedges->first.items[place.cell + 1];
    ARRAY_RESERVE(*found, end - first);
    uint32_t *indices = found->items;
    size_t count = 0;
    // No branch: whether a wedge holds the point cannot be predicted.
    for (uint32_t i = first; i < end; i++) {
        const struct wedge *wedge = &wedges->shapes.items[i];
        struct point2 heading = point2_sub(plan_of(place.at), wedge->apex);
        indices[count] = i;
        count += (cross(wedge->right, heading) | cross(heading, wedge->left)) >= 0;
    }
    found->count = count;
}
