// A set of pieces, for a query's own use.
#pragma once

#include "nav/objects/piece.h"

// All zeros is an empty one.
struct piece_set {
    // An open hash table, at most half full, whose size is a power of two.
    const struct piece **slots;
    size_t size;
    size_t count;
};

bool piece_set_has(const struct piece_set *set, const struct piece *piece);
// Returns false if it was there already.
bool piece_set_add(struct piece_set *set, const struct piece *piece);
void piece_set_clear(struct piece_set *set);
void piece_set_finish(struct piece_set *set);
