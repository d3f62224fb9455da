// The edges of some rings in a box tree, which tells quickly whether the rings enclose a point.
#pragma once

#include "regions/fine.h"
#include "world/box_tree.h"

// A zeroed struct is empty.
struct ring_index {
    // An entry's item is the index here of its edge's first end, and the other end follows it.
    point2_array ends;
    box_array tree;
};

// Add every ring, and then build the index once.
void ring_index_add(struct ring_index *index, const struct point2 *points, size_t count);
void ring_index_build(struct ring_index *index);
void ring_index_finish(struct ring_index *index);

// Does an odd number of rings enclose the point? A point on an edge may count either way.
bool ring_index_holds(const struct ring_index *index, struct fine_point point);
