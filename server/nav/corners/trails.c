#include "nav/corners/trails.h"

struct branch {
    // The nodes at and behind it.
    uint32_t size;
    // The child that carries on its chain, or 0.
    uint32_t heir;
    // The nodes of that chain below it.
    uint32_t chain;
};

static struct branch *measure(const struct trail_step *steps, size_t count)
{
    struct branch *branches = memory_alloc(count, sizeof *branches);
    for (uint32_t i = (uint32_t)count; i-- > 1;) {
        struct branch *parent = &branches[steps[i].parent];
        parent->size += ++branches[i].size;
        if (parent->heir == 0 || branches[i].size > branches[parent->heir].size) {
            parent->heir = i;
            parent->chain = branches[i].chain + 1;
        }
    }
    return branches;
}

void trails_add(index_array *trails, struct trail_step *steps, size_t count)
{
    struct branch *branches = measure(steps, count);
    for (uint32_t i = 0; i < count; i++) {
        struct trail_step *step = &steps[i];
        if (i > 0 && branches[step->parent].heir == i) {
            step->position = steps[step->parent].position - 1;
        } else {
            step->position = (uint32_t)trails->count + branches[i].chain;
            trails->count = step->position + (size_t)1;
            ARRAY_PUSH(*trails, i > 0 ? TRAIL_JUMP | steps[step->parent].position : TRAIL_END);
        }
        trails->items[step->position] = step->node;
    }
    free(branches);
}

void trails_read(const index_array *trails, uint32_t position, index_array *nodes)
{
    const uint32_t *words = trails->items;
    index_array read = *nodes;
    while (words[position] != TRAIL_END) {
        if (words[position] & TRAIL_JUMP) {
            position = words[position] & ~TRAIL_JUMP;
        }
        ARRAY_PUSH(read, words[position]);
        position++;
    }
    *nodes = read;
}
