#include "nav/obstacles/piece_set.h"

#include "shared/base/random.h"

#include <string.h>

enum {
    FIRST_SIZE = 256
};

static struct piece_slot *slot_for(const struct piece_set *set, const struct obstacle_piece *piece)
{
    uint64_t seed = piece_key(piece);
    size_t index = random_next(&seed) & (set->size - 1);
    while (set->slots[index].piece && set->slots[index].piece != piece) {
        index = (index + 1) & (set->size - 1);
    }
    return &set->slots[index];
}

static void grow(struct piece_set *set)
{
    struct piece_set old = *set;
    set->size = old.size > 0 ? 2 * old.size : FIRST_SIZE;
    set->slots = memory_alloc(set->size, sizeof *set->slots);
    for (size_t i = 0; i < old.size; i++) {
        if (old.slots[i].piece) {
            *slot_for(set, old.slots[i].piece) = old.slots[i];
        }
    }
    free(old.slots);
}

struct piece_slot *piece_set_find(const struct piece_set *set, const struct obstacle_piece *piece)
{
    struct piece_slot *slot = set->count > 0 ? slot_for(set, piece) : NULL;
    return slot && slot->piece ? slot : NULL;
}

bool piece_set_add(struct piece_set *set, const struct obstacle_piece *piece)
{
    if (piece_set_find(set, piece)) {
        return false;
    }
    if (2 * (set->count + 1) > set->size) {
        grow(set);
    }
    *slot_for(set, piece) = (struct piece_slot){.piece = piece};
    set->count++;
    return true;
}

void piece_set_clear(struct piece_set *set)
{
    if (set->count > 0) {
        memset(set->slots, 0, set->size * sizeof *set->slots);
    }
    set->count = 0;
}

void piece_set_finish(struct piece_set *set)
{
    free(set->slots);
}
