// A set of pieces, each with a run of numbers, for a query's own use.
#pragma once

#include "nav/obstacles/piece.h"

struct piece_slot {
    const struct obstacle_piece *piece;
    uint32_t first;
    uint32_t end;
};

// A zeroed struct is empty.
struct piece_set {
    // An open hash table, at most half full, whose size is a power of two.
    struct piece_slot *slots;
    size_t size;
    size_t count;
};

// NULL if it is not there. The slot moves when a piece is added.
struct piece_slot *piece_set_find(const struct piece_set *set, const struct obstacle_piece *piece);
// Returns false if it was there already.
bool piece_set_add(struct piece_set *set, const struct obstacle_piece *piece);
void piece_set_clear(struct piece_set *set);
void piece_set_finish(struct piece_set *set);
