// Tables of the corners that cells can see, so that a query need not sweep for them. A wedge is the
// part of a corner's view cone that enters one cell.
//
// The points from which a corner is in sight at a tangent are those of the view cones from that
// corner, cut down to its tangents. A cell's table lists the cones that enter it, so finding the
// terminals of a point takes two cross products a cone. A query reads only the wedges whose horizon
// (see horizons.h) holds its other end.
//
// Two things keep the tables small.
//
// - Most corners are steps in a ragged wall. A path that comes from the open and bends round one
//   has no edge to go on by, and must end in the small nook behind it. Such wedges are left out.
//   The wedges that lie in a nook are marked, so a query that ends there tests that one corner.
// - Only the cells with the most area for their wedges get a table, up to a limit. From any other
//   cell a query sweeps, but only as far as the nearest tables.
#pragma once

#include "nav/corners/districts.h"
#include "nav/corners/labels.h"

enum {
    // A level with this many cones gets no wedges, and nor does one whose points cannot be numbered
    // in this many bits.
    WEDGE_WORK_LIMIT = 8 * 1000 * 1000,
    WEDGE_POINT_BITS = 21,
    WEDGE_NODE_LOW_BITS = 32 - WEDGE_POINT_BITS,
    // This `entry_count` stands for all the rest of the node's entries.
    WEDGE_ALL_ENTRIES = (1 << 9) - 1,
    // Every horizon holds this district, which stands for an end that is in no one cell.
    ANY_DISTRICT = DISTRICT_COUNT,
    WEDGES_PER_WORD = 64,
};

// The cone has its apex at a node, whose number is split to save space. It holds the headings from
// the point `right` anticlockwise to the point `left`, both included.
struct wedge {
    uint32_t right : WEDGE_POINT_BITS;
    uint32_t node_low : WEDGE_NODE_LOW_BITS;
    uint32_t left : WEDGE_POINT_BITS;
    uint32_t is_in_nook : 1;
    uint32_t node_high : 10;
    // A taut path from anywhere in the cone can go on to these of the node's hubs.
    uint32_t first_entry : 23;
    uint32_t entry_count : 9;
};

_Static_assert(LABEL_ENTRY_LIMIT < 1 << 23, "a wedge must be able to name any entry");

// A zeroed struct has no wedges.
struct wedges {
    // Cell c has the wedges from first[c] up to first[c + 1].
    index_array first;
    ARRAY(struct wedge) items;
    // This is the district of each cell.
    byte_array districts;
    // Each district has a row of words here, with a bit for each wedge whose horizon holds it.
    ARRAY(uint64_t) horizons;
    // These are the graph's nodes, and then the other points that the cones' rays pass through.
    point2_array points;
};

// The wedges take at most `byte_limit`.
void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels, size_t byte_limit,
                  const struct workers *workers);
void wedges_finish(struct wedges *wedges);

static inline uint32_t wedge_node(const struct wedge *wedge)
{
    return (uint32_t)wedge->node_high << WEDGE_NODE_LOW_BITS | wedge->node_low;
}

static inline uint64_t *wedges_row(const struct wedges *wedges, uint32_t district)
{
    return wedges->horizons.items + district * (wedges->items.count / WEDGES_PER_WORD + 1);
}

// Must a path that makes this approach to a corner end without passing another?
static inline bool approach_is_last(const struct graph *graph, struct approach approach)
{
    struct edge_run run = graph_side_edges(graph, approach.node, approach.solid);
    const struct graph_node *nodes = graph->nodes.items;
    return run.first == run.end ||
           !approach_is_taut(approach, point2_sub(nodes[graph_edge_end(graph, run.first)].corner.at,
                                                  nodes[approach.node].corner.at));
}

// The wedges must not be empty.
static inline bool wedges_have_table(const struct wedges *wedges, uint32_t cell)
{
    return wedges->first.items[cell] < wedges->first.items[cell + 1];
}

// Starts to load what wedges_find will read first.
__attribute__((always_inline)) static inline void
wedges_prefetch(const struct wedges *wedges, uint32_t cell, uint32_t other_cell)
{
    uint32_t first = wedges->first.items[cell];
    __builtin_prefetch(wedges_row(wedges, wedges->districts.items[other_cell]) +
                       first / WEDGES_PER_WORD);
    large_array_prefetch(wedges->items.items + first, 6 * (size_t)CACHE_LINE_BYTES);
}

static inline struct label_range wedge_range(const struct wedge *wedge, const struct labels *labels)
{
    uint32_t first = wedge->first_entry;
    return (struct label_range){first, wedge->entry_count == WEDGE_ALL_ENTRIES
                                           ? labels_all(labels, wedge_node(wedge)).end
                                           : first + wedge->entry_count};
}

// Appends to `found` the wedges that hold a place and can serve a trip to a district.
// The place must not be a vertex of its cell.
void wedges_find(const struct wedges *wedges, struct place place, uint32_t district,
                 index_array *found);

// Does the same for a point that looks into another cell along a cone of a sweep.
void wedges_find_along(const struct wedges *wedges, struct point2 point, const struct cone *cone,
                       uint32_t district, index_array *found);
