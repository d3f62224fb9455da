#include "nav/corners/hub_paths.h"

struct branch {
    // The number of nodes in this node's subtree, itself included.
    uint32_t size;
    // The child with the largest subtree, which continues this node's chain, or 0.
    uint32_t heavy_child;
    // The number of nodes in that chain below this node.
    uint32_t chain;
};

static struct branch *measure(const struct hub_path_step *steps, size_t count)
{
    struct branch *branches = memory_alloc(count, sizeof *branches);
    for (uint32_t i = (uint32_t)count; i-- > 1;) {
        struct branch *parent = &branches[steps[i].parent];
        parent->size += ++branches[i].size;
        if (parent->heavy_child == 0 || branches[i].size > branches[parent->heavy_child].size) {
            parent->heavy_child = i;
            parent->chain = branches[i].chain + 1;
        }
    }
    return branches;
}

void hub_paths_add(index_array *hub_paths, struct hub_path_step *steps, size_t count)
{
    struct branch *branches = measure(steps, count);
    for (uint32_t i = 0; i < count; i++) {
        struct hub_path_step *step = &steps[i];
        if (i > 0 && branches[step->parent].heavy_child == i) {
            step->position = steps[step->parent].position - 1;
        } else {
            step->position = (uint32_t)hub_paths->count + branches[i].chain;
            hub_paths->count = step->position + (size_t)1;
            ARRAY_PUSH(*hub_paths,
                       i > 0 ? HUB_PATH_JUMP | steps[step->parent].position : HUB_PATH_END);
        }
        hub_paths->items[step->position] = step->node;
    }
    free(branches);
}

void hub_paths_read(const index_array *hub_paths, uint32_t position, index_array *nodes)
{
    const uint32_t *words = hub_paths->items;
    index_array read = *nodes;
    while (words[position] != HUB_PATH_END) {
        if (words[position] & HUB_PATH_JUMP) {
            position = words[position] & ~HUB_PATH_JUMP;
        }
        ARRAY_PUSH(read, words[position]);
        position++;
    }
    *nodes = read;
}
