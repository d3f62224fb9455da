// Finds the rectangles that meet an area or a line, among many that never change.
//
// The tree is an array with no pointers. The middle entry of a run is its root, and the entries
// before and after that are its two subtrees.
#pragma once

#include "shared/geometry.h"

struct box_entry {
    struct bounds bounds;
    // The owner's own number for it. No two in a tree are equal.
    uint32_t item;
    // Holds all of the run whose root this is. box_tree_build sets it.
    struct bounds subtree;
};

typedef ARRAY(struct box_entry) box_array;

// Puts the entries in order. The result does not depend on the order in which they came.
void box_tree_build(struct box_entry *entries, size_t count);

enum {
    BOX_TREE_DEPTH_LIMIT = 33
};

struct box_run {
    const struct box_entry *entries;
    size_t count;
};

struct box_search {
    struct bounds area;
    // Only rectangles that meet this line count. With no heading, all do.
    struct point2 through;
    struct point2 heading;
    size_t depth;
    struct box_run pending[BOX_TREE_DEPTH_LIMIT];
};

static inline void box_search_begin(struct box_search *search, struct box_run tree,
                                    struct bounds area)
{
    search->area = area;
    search->through = area.min;
    search->heading = (struct point2){0, 0};
    search->depth = tree.count > 0;
    search->pending[0] = tree;
}

static inline bool box_search_meets(const struct box_search *search, struct bounds box)
{
    if (!bounds_meet(search->area, box)) {
        return false;
    }
    struct point2 heading = search->heading;
    struct point2 size = point2_sub(box.max, box.min);
    int64_t twice_aside = cross(heading, point2_sub(box.min, search->through)) +
                          cross(heading, point2_sub(box.max, search->through));
    return llabs(twice_aside) <= llabs(heading.z) * size.x + llabs(heading.x) * size.z;
}

// Returns NULL once there are no more.
static inline const struct box_entry *box_search_next(struct box_search *search)
{
    while (search->depth > 0) {
        struct box_run run = search->pending[--search->depth];
        size_t middle = run.count / 2;
        const struct box_entry *root = &run.entries[middle];
        if (!box_search_meets(search, root->subtree)) {
            continue;
        }
        if (run.count > middle + 1) {
            search->pending[search->depth++] = (struct box_run){root + 1, run.count - middle - 1};
        }
        if (middle > 0) {
            search->pending[search->depth++] = (struct box_run){run.entries, middle};
        }
        if (middle == 0 || box_search_meets(search, root->bounds)) {
            return root;
        }
    }
    return NULL;
}
