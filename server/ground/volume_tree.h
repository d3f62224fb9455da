// A static bounding-volume tree in three dimensions.
//
// The plan's box tree would not do for a level's triangles, since every storey of a tower would
// meet every search.
#pragma once

#include "regions/fine.h"

// A box in whole millimetres, with its faces included. The axes are x, y and z.
struct volume {
    int32_t min[3];
    int32_t max[3];
};

#define VOLUME_EMPTY \
    ((struct volume){{INT32_MAX, INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN, INT32_MIN}})

static inline struct volume volume_union(struct volume a, struct volume b)
{
    for (int axis = 0; axis < 3; axis++) {
        a.min[axis] = a.min[axis] < b.min[axis] ? a.min[axis] : b.min[axis];
        a.max[axis] = a.max[axis] > b.max[axis] ? a.max[axis] : b.max[axis];
    }
    return a;
}

static inline struct volume volume_at(struct point3 point)
{
    return (struct volume){{point.x, point.y, point.z}, {point.x, point.y, point.z}};
}

static inline struct volume volume_around(struct fine_point point, double y)
{
    return (struct volume){{round_down(point.x), round_down(y), round_down(point.z)},
                           {round_up(point.x), round_up(y), round_up(point.z)}};
}

static inline struct volume volume_grown(struct volume volume, int32_t aside_mm, int32_t down_mm,
                                         int32_t up_mm)
{
    return (struct volume){
        {volume.min[0] - aside_mm, volume.min[1] - down_mm, volume.min[2] - aside_mm},
        {volume.max[0] + aside_mm, volume.max[1] + up_mm, volume.max[2] + aside_mm},
    };
}

static inline struct bounds volume_plan(struct volume volume)
{
    return (struct bounds){{volume.min[0], volume.min[2]}, {volume.max[0], volume.max[2]}};
}

static inline bool volumes_meet(const struct volume *a, const struct volume *b)
{
    // OR gathers the sign bits, since a branch for each test would often be mispredicted.
    return ((a->max[0] - b->min[0]) | (b->max[0] - a->min[0]) | (a->max[1] - b->min[1]) |
            (b->max[1] - a->min[1]) | (a->max[2] - b->min[2]) | (b->max[2] - a->min[2])) >= 0;
}

#define VOLUME_NONE UINT32_MAX

// The nodes lie in depth-first order, so a search needs no stack.
struct volume_node {
    struct volume volume;
    // This is the index of the first node after this one's subtree.
    uint32_t skip;
    // A leaf has its owner's number for it. Any other node has VOLUME_NONE.
    uint32_t item;
};

typedef ARRAY(struct volume_node) volume_tree;

// Add every leaf to an empty array, and then build the tree once.
static inline void volume_tree_add(volume_tree *tree, struct volume volume, uint32_t item)
{
    ARRAY_PUSH(*tree, (struct volume_node){volume, 0, item});
}

void volume_tree_build(volume_tree *tree);

struct volume_search {
    const volume_tree *tree;
    struct volume volume;
    uint32_t next;
    // The search adds the nodes that it visits to this count.
    int64_t *work;
};

static inline struct volume_search volume_search_begin(const volume_tree *tree,
                                                       struct volume volume, int64_t *work)
{
    return (struct volume_search){tree, volume, 0, work};
}

// Finds the next item that meets the volume. Returns false when there are no more.
static inline bool volume_search_next(struct volume_search *search, uint32_t *item)
{
    const struct volume_node *nodes = search->tree->items;
    uint32_t count = (uint32_t)search->tree->count;
    uint32_t next = search->next;
    int64_t visited = 0;
    *item = VOLUME_NONE;
    while (next < count && *item == VOLUME_NONE) {
        const struct volume_node *node = &nodes[next];
        visited++;
        if (volumes_meet(&node->volume, &search->volume)) {
            *item = node->item;
            next++;
        } else {
            next = node->skip;
        }
    }
    search->next = next;
    *search->work += visited;
    return *item != VOLUME_NONE;
}
