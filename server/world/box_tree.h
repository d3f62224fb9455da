// Finds the rectangles that meet an area or a line, among many that never change.
//
// The tree is an array with no pointers. The middle entry of a run is its root, and the entries
// before and after that are its two subtrees.
#pragma once

#include "shared/geometry/geometry.h"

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

static inline struct box_run box_tree_of(const box_array *tree)
{
    return (struct box_run){tree->items, tree->count};
}

struct box_search {
    struct bounds area;
    // The run in hand, which may be empty, and those put off.
    struct box_run run;
    size_t depth;
    struct box_run pending[BOX_TREE_DEPTH_LIMIT];
};

// A line, in the form that is quickest to hold against rectangles.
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
    // The signs are gathered, since a branch for each would seldom be foreseen.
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

// The next entry that meets the area, and also the line unless that is NULL. Returns NULL once
// there are no more.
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
