// A static bounding-box tree, which finds the rectangles that meet an area or a line.
//
// The tree is an array with no pointers. The middle entry of a run is its root, and the entries
// before and after that are its two subtrees.
#pragma once

#include "shared/geometry/geometry.h"

struct box_entry {
    struct bounds bounds;
    // The tree's owner gives each entry a different number.
    uint32_t item;
    // These bounds enclose the whole subtree of this entry. box_tree_build sets them.
    struct bounds subtree;
};

typedef ARRAY(struct box_entry) box_array;

// Sorts the entries into a tree. The result does not depend on their original order.
void box_tree_build(struct box_entry *entries, size_t count);

enum {
    BOX_TREE_DEPTH_LIMIT = 33
};

struct box_run {
    const struct box_entry *entries;
    size_t count;
};

static inline struct box_run box_tree_of(const box_array *tree)
{
    return (struct box_run){tree->items, tree->count};
}

struct box_search {
    struct bounds area;
    // `run` is the subtree being searched, which may be empty. `pending` is a stack of the rest.
    struct box_run run;
    size_t depth;
    struct box_run pending[BOX_TREE_DEPTH_LIMIT];
};

// A line, stored as the coefficients that make testing it against a rectangle quickest.
struct box_line {
    int64_t x_weight;
    int64_t z_weight;
    int64_t twice_offset;
};

static inline struct box_line box_line_of(struct point2 through, struct point2 heading)
{
    return (struct box_line){heading.z, -heading.x, 2 * cross(heading, through)};
}

static inline void box_search_begin(struct box_search *search, struct box_run tree,
                                    struct bounds area)
{
    search->area = area;
    search->run = tree;
    search->depth = 0;
}

static inline bool box_meets(struct bounds area, const struct box_line *line, struct bounds box)
{
    // OR gathers the sign bits, since a branch for each test would often be mispredicted.
    int64_t gaps = (area.max.x - box.min.x) | (box.max.x - area.min.x) | (area.max.z - box.min.z) |
                   (box.max.z - area.min.z);
    if (line) {
        int64_t twice_aside = line->x_weight * (box.min.x + box.max.x) +
                              line->z_weight * (box.min.z + box.max.z) - line->twice_offset;
        gaps |= llabs(line->x_weight) * (box.max.x - box.min.x) +
                llabs(line->z_weight) * (box.max.z - box.min.z) - llabs(twice_aside);
    }
    return gaps >= 0;
}

// Returns the next entry that meets the area, and also the line unless that is NULL. Returns NULL
// when there are no more.
__attribute__((always_inline)) static inline const struct box_entry *
box_search_along(struct box_search *search, const struct box_line *line)
{
    struct box_run run = search->run;
    while (run.count > 0 || search->depth > 0) {
        run = run.count > 0 ? run : search->pending[--search->depth];
        size_t middle = run.count / 2;
        const struct box_entry *root = &run.entries[middle];
        if (!box_meets(search->area, line, root->subtree)) {
            run.count = 0;
            continue;
        }
        search->pending[search->depth] = (struct box_run){root + 1, run.count - middle - 1};
        search->depth += run.count > middle + 1;
        run.count = middle;
        if (middle == 0 || box_meets(search->area, line, root->bounds)) {
            search->run = run;
            return root;
        }
    }
    search->run = run;
    return NULL;
}

static inline const struct box_entry *box_search_next(struct box_search *search)
{
    return box_search_along(search, NULL);
}
