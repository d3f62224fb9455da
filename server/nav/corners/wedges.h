// Bakes the corners that each cell can see, so that a query need not sweep for them. A wedge is the
// part of a corner's view cone that enters one cell.
//
// The points from which a corner is in sight at a tangent are those of the view cones from that
// corner, cut down to its tangents. Each cell lists the cones that enter it, so finding the
// terminals of a point takes two cross products a cone. Those that can serve the longest trips are
// first (see horizons.h), and a query stops at the first that falls short of its own.
#pragma once

#include "nav/corners/labels.h"
#include "world/large_array.h"

enum {
    // This many wedges take 66 MB. A level with more keeps those for the longest trips.
    WEDGE_LIMIT = 1500 * 1000,
    // A level with this many cones gets no wedges.
    WEDGE_WORK_LIMIT = 4 * WEDGE_LIMIT,
    WEDGE_PREFETCH_BYTES = 768,
};

// The headings from `right` to `left`, both included, as seen from `apex`.
struct wedge_cone {
    struct point2 apex;
    struct point2 right;
    struct point2 left;
};

struct wedge {
    // The greatest distance between the ends of a shortest path that starts in the cell and first
    // bends at this corner.
    int32_t trip_mm;
    struct wedge_cone cone;
    // The node at the apex, and the hubs that a taut path from anywhere in the cone can go on to.
    uint32_t node;
    struct label_range range;
};

// A zeroed struct has no wedges.
struct wedges {
    // Cell c has the wedges from first[c] up to first[c + 1].
    index_array first;
    ARRAY(struct wedge) items;
    // Wedges that only serve shorter trips were left out.
    int64_t least_trip_mm;
};

// Keeps at most `limit` wedges.
void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels, size_t limit,
                  const struct workers *workers);
void wedges_finish(struct wedges *wedges);

static inline bool wedges_serve(const struct wedges *wedges, int64_t trip_mm)
{
    return wedges->first.count > 0 && trip_mm >= wedges->least_trip_mm;
}

// Starts to load the wedges that wedges_find will read first.
static inline void wedges_prefetch(const struct wedges *wedges, uint32_t cell)
{
    large_array_prefetch(wedges->items.items + wedges->first.items[cell], WEDGE_PREFETCH_BYTES);
}

// Replaces `found` with the wedges that hold a place and can serve a trip whose ends are this far
// apart. The place must not be a vertex of its cell.
void wedges_find(const struct wedges *wedges, struct place place, int64_t trip_mm,
                 index_array *found);
