#include "ground/volume_tree.h"

enum {
    LEAVES_PER_NODE = 6,
    // A leaf is large if it is longer than one part in this many of its node.
    LARGE_SHARE = 8,
    // Below this depth, nodes are split in the middle of their lists.
    DEPTH_LIMIT = 80,
};

// The leaves of a node are divided by their middles along an axis, or else by their sizes.
struct division {
    int axis;
    int64_t twice_middle;
    bool is_by_size;
    int64_t size_mm;
};

static inline int64_t twice_middle_of(const struct volume_node *leaf, int axis)
{
    return (int64_t)leaf->volume.min[axis] + leaf->volume.max[axis];
}

static inline int64_t size_of(const struct volume_node *leaf)
{
    const struct volume *volume = &leaf->volume;
    return max_i64(volume->max[0] - volume->min[0],
                   max_i64(volume->max[1] - volume->min[1], volume->max[2] - volume->min[2]));
}

// A few large leaves get a branch of their own, or they would swell every branch that they fell in.
static struct division choose_division(const struct volume_node *leaves, size_t count)
{
    int64_t low[3] = {INT64_MAX, INT64_MAX, INT64_MAX};
    int64_t high[3] = {INT64_MIN, INT64_MIN, INT64_MIN};
    int64_t largest_mm = 0;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = min_i64(low[axis], twice_middle_of(&leaves[i], axis));
            high[axis] = max_i64(high[axis], twice_middle_of(&leaves[i], axis));
        }
        largest_mm = max_i64(largest_mm, size_of(&leaves[i]));
    }
    int axis = high[1] - low[1] > high[0] - low[0] ? 1 : 0;
    axis = high[2] - low[2] > high[axis] - low[axis] ? 2 : axis;
    int64_t span = high[axis] - low[axis];
    struct division division = {axis, low[axis] + span / 2, .size_mm = span * 2 / LARGE_SHARE};
    size_t large_count = 0;
    for (size_t i = 0; i < count && largest_mm > division.size_mm; i++) {
        large_count += size_of(&leaves[i]) > division.size_mm;
    }
    division.is_by_size = large_count > 0 && large_count <= count / 3;
    return division;
}

// Returns how many leaves it moved to the front.
static size_t divide(struct volume_node *leaves, size_t count, struct division division)
{
    size_t front = 0;
    for (size_t i = 0; i < count; i++) {
        struct volume_node leaf = leaves[i];
        bool is_front = division.is_by_size
                            ? size_of(&leaf) > division.size_mm
                            : twice_middle_of(&leaf, division.axis) <= division.twice_middle;
        leaves[i] = leaves[front];
        leaves[front] = leaf;
        front += is_front;
    }
    return front;
}

static struct volume add_subtree(volume_tree *tree, struct volume_node *leaves, size_t count,
                                 int depth)
{
    size_t root = tree->count;
    struct volume all = VOLUME_EMPTY;
    if (count > 1) {
        volume_tree_add(tree, all, VOLUME_NONE);
    }
    if (count <= LEAVES_PER_NODE) {
        for (size_t i = 0; i < count; i++) {
            all = volume_union(all, leaves[i].volume);
            leaves[i].skip = (uint32_t)tree->count + 1;
            ARRAY_PUSH(*tree, leaves[i]);
        }
    } else {
        size_t front =
            depth < DEPTH_LIMIT ? divide(leaves, count, choose_division(leaves, count)) : 0;
        front = front > 0 && front < count ? front : count / 2;
        all = add_subtree(tree, leaves, front, depth + 1);
        all = volume_union(all, add_subtree(tree, leaves + front, count - front, depth + 1));
    }
    tree->items[root].volume = all;
    tree->items[root].skip = (uint32_t)tree->count;
    return all;
}

void volume_tree_build(volume_tree *tree)
{
    volume_tree leaves = *tree;
    *tree = (volume_tree){0};
    if (leaves.count > 0) {
        ARRAY_RESERVE(*tree, 2 * leaves.count);
        add_subtree(tree, leaves.items, leaves.count, 0);
    }
    ARRAY_FREE(leaves);
}
