// What each cell can see, baked, so that a query need not sweep for it.
//
// The points from which a corner is in sight at a tangent are those of the view cones from that
// corner, cut down to its tangents. Each cell lists the cones that enter it, so finding the
// terminals of a point takes two cross products a cone.
#pragma once

#include "nav/corners/labels.h"

enum {
    // A level that needs more goes without. That many take 60 MB.
    WEDGE_LIMIT = 1500 * 1000
};

// The headings from `right` to `left`, both included, as seen from a node at `apex`.
struct wedge {
    struct point2 apex;
    struct point2 right;
    struct point2 left;
};

// The node, and the label entries that a taut path from anywhere in the wedge can go on to.
struct wedge_target {
    uint32_t node;
    struct label_range range;
};

// All zeros is none.
struct wedges {
    // Cell c has the wedges from first[c] up to first[c + 1].
    index_array first;
    ARRAY(struct wedge) shapes;
    ARRAY(struct wedge_target) targets;
};

void wedges_build(struct wedges *wedges, const struct graph_source *source,
                  const struct graph *graph, const struct labels *labels,
                  const struct workers *workers);
void wedges_finish(struct wedges *wedges);

// Replaces `found` with the wedges that hold a place, which must not be a vertex of its cell.
void wedges_find(const struct wedges *wedges, struct place place, index_array *found);
