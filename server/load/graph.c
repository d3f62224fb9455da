#include "load/load_limits.h"
#include "load/sections.h"

static bool read_ends(struct field item, const point3_array *nodes, struct world_edge *edge)
{
    int32_t last = (int32_t)nodes->count - 1;
    int32_t from = 0;
    int32_t to = 0;
    if (!field_integer(field_key(&item, "from"), 0, last, &from) ||
        !field_integer(field_key(&item, "to"), 0, last, &to)) {
        return false;
    }
    edge->from = (uint32_t)from;
    edge->to = (uint32_t)to;
    return !point3_equal(nodes->items[from], nodes->items[to]) ||
           field_fail(item, "the edge has no length: nodes %d and %d are the same point", from, to);
}

static bool read_marks(struct field item, struct world_edge *edge)
{
    struct field passable = field_key(&item, "passable");
    struct field one_way = field_key(&item, "one_way");
    struct field bypass = field_key(&item, "bypass");
    struct field width = field_key(&item, "bypass_width");
    struct field max_radius = field_key(&item, "max_radius");
    int side = BYPASS_NONE;
    bool read = (!passable.value || field_bool(passable, &edge->passable)) &&
                (!one_way.value || field_bool(one_way, &edge->one_way)) &&
                (!bypass.value || field_choice(bypass, BYPASS_NAMES, &side)) &&
                (!width.value ||
                 field_milli(width, 0, LOAD_BYPASS_WIDTH_LIMIT_MM, &edge->bypass_width_mm)) &&
                (!max_radius.value ||
                 field_milli(max_radius, 0, COORDINATE_LIMIT_MM, &edge->max_radius_mm));
    edge->bypass = (enum bypass)side;
    return read;
}

static bool read_edge(struct field item, struct world_model *model)
{
    static const char *const keys[] = {"from",         "to",      "passable",   "bypass",
                                       "bypass_width", "one_way", "max_radius", NULL};
    struct world_edge edge = {
        .passable = true,
        .bypass_width_mm = WORLD_DEFAULT_BYPASS_WIDTH_MM,
        .max_radius_mm = INT32_MAX,
    };
    if (!field_object(item, keys) || !read_ends(item, &model->nodes, &edge) ||
        !read_marks(item, &edge)) {
        return false;
    }
    ARRAY_PUSH(model->edges, edge);
    return true;
}

bool load_graph(struct field graph, struct world_model *model)
{
    static const char *const keys[] = {"nodes", "edges", NULL};
    struct field nodes = field_key(&graph, "nodes");
    struct field edges = field_key(&graph, "edges");
    if (!field_object(graph, keys) || !field_array(nodes, 2, LOAD_GRAPH_SIZE_LIMIT) ||
        !field_array(edges, 1, LOAD_GRAPH_SIZE_LIMIT)) {
        return false;
    }
    for (size_t i = 0; i < json_array_size(nodes.value); i++) {
        int32_t mm[3] = {0};
        if (!field_coordinates(field_item(&nodes, i), "[x, y, z] from the object's \"at\"", 3,
                               mm)) {
            return false;
        }
        ARRAY_PUSH(model->nodes, (struct point3){mm[0], mm[1], mm[2]});
    }
    for (size_t i = 0; i < json_array_size(edges.value); i++) {
        if (!read_edge(field_item(&edges, i), model)) {
            return false;
        }
    }
    return true;
}
