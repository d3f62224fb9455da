// A mesh piece's "costs", which price the materials and nodes of its file by name.
#pragma once

#include "shared/base/hash_map.h"
#include "shared/cli/field.h"

struct named_costs {
    // Both maps have names for keys. The first holds the costs, and is NULL if there are none.
    const struct hash_map *costs;
    struct hash_map names_met;
};

// Reads the key's value into a map from names to costs.
bool named_costs_read(struct field field, struct hash_map *costs);

// Returns the cost of a material or a node, or else `fallback`. The name may be NULL. A copy's
// name, such as "Road.001", has the cost of "Road" unless it has its own.
int32_t named_cost(struct named_costs *costs, const char *name, int32_t fallback);

// Fails if named_cost has not been asked about one of the names that have a cost.
bool named_costs_check(const struct named_costs *costs, struct error *error);
