// Tables of the corners that cells can see, so that a query need not sweep for them. A wedge is the
// part of a corner's view cone that enters one cell.
//
// The points from which a corner is in sight at a tangent are those of the view cones from that
// corner, cut down to its tangents. A cell's table lists the cones that enter it, so finding the
// terminals of a point takes two cross products a cone. Those that can serve the longest trips are
// first (see horizons.h), and a query stops at the first that falls short of its own.
//
// Two things keep the tables small.
//
// - Most corners are steps in a ragged wall. A path that comes from the open and bends round one
//   has no edge to go on by, and must end in the small nook behind it. Such wedges are left out.
//   The wedges that lie in a nook are marked, so a query that ends there tests that one corner.
// - Only the cells with the most area for their wedges get a table, up to a limit. From any other
//   cell a query sweeps, but only as far as the nearest tables.
#pragma once

#include "nav/corners/labels.h"

enum {
    // A level with this many cones gets no wedges, and nor does one whose nodes or points cannot be
    // numbered in this many bits.
    WEDGE_WORK_LIMIT = 8 * 1000 * 1000,
    WEDGE_NODE_BITS = 17,
    WEDGE_POINT_BITS = 19,
    // This `entry_count` stands for all the rest of the node's entries.
    WEDGE_ALL_ENTRIES = (1 << 9) - 1,
    WEDGE_PREFETCH_BYTES = 384,
};

struct __attribute__((packed, aligned(4))) wedge {
    // The cone has its apex at this node. It holds the headings from the point `right`
    // anticlockwise to the point `left`, both included.
    uint64_t node : WEDGE_NODE_BITS;
    uint64_t right : WEDGE_POINT_BITS;
    uint64_t left : WEDGE_POINT_BITS;
    uint64_t is_in_nook : 1;
    // This is the class of the greatest distance between the ends of a shortest path that starts in
    // the cell and first bends at this corner.
    uint64_t trip_class : 8;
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
    // These are the graph's nodes, and then the other points that the cones' rays pass through.
    point2_array points;
};

// The wedges take at most `byte_limit`.
void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels, size_t byte_limit,
                  const struct workers *workers);
void wedges_finish(struct wedges *wedges);

// A longer trip never has a lower class. There are eight classes to each doubling.
static inline uint32_t wedge_trip_class(int64_t trip_mm)
{
    uint32_t length = (uint32_t)min_i64(max_i64(trip_mm, 8), INT32_MAX);
    uint32_t shift = 28 - (uint32_t)__builtin_clz(length);
    return 8 * shift + (length >> shift);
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

// Starts to load the wedges that wedges_find will read first.
static inline void wedges_prefetch(const struct wedges *wedges, uint32_t cell)
{
    large_array_prefetch(wedges->items.items + wedges->first.items[cell], WEDGE_PREFETCH_BYTES);
}

static inline struct label_range wedge_range(const struct wedge *wedge, const struct labels *labels)
{
    uint32_t first = wedge->first_entry;
    return (struct label_range){first, wedge->entry_count == WEDGE_ALL_ENTRIES
                                           ? labels_all(labels, wedge->node).end
                                           : first + wedge->entry_count};
}

// Appends to `found` the wedges that hold a place and can serve a trip whose ends are this far
// apart. The place must not be a vertex of its cell.
void wedges_find(const struct wedges *wedges, struct place place, int64_t trip_mm,
                 index_array *found);

// Does the same for a point that looks into another cell along a cone of a sweep.
void wedges_find_along(const struct wedges *wedges, const struct navmesh *navmesh,
                       struct point2 point, const struct cone *cone, int64_t trip_mm,
                       index_array *found);
