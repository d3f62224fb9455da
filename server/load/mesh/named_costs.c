#include "load/mesh/named_costs.h"

#include "shared/cli/suggest.h"

bool named_costs_read(struct field field, struct hash_map *costs)
{
    if (!json_is_object(field.value)) {
        return field_mismatch(field, "an object such as {\"Marsh\": 4}");
    }
    for (void *at = json_object_iter(field.value); at;
         at = json_object_iter_next(field.value, at)) {
        const char *name = json_object_iter_key(at);
        int32_t cost = 0;
        if (!field_cost(field_key(&field, name), &cost)) {
            return false;
        }
        hash_map_insert(costs, text_key(name))->index = (size_t)cost;
    }
    return true;
}

// Returns the name without the point and digits that mark a copy.
static struct hash_key original_name(const char *name)
{
    const char *point = strrchr(name, '.');
    bool is_copy = point && point[1] != '\0' && point[1 + strspn(point + 1, "0123456789")] == '\0';
    return is_copy ? bytes_key(name, (size_t)(point - name)) : text_key(name);
}

int32_t named_cost(struct named_costs *costs, const char *name, int32_t fallback)
{
    if (!costs->costs || !name || name[0] == '\0') {
        return fallback;
    }
    const struct hash_map_entry *own = hash_map_find(costs->costs, text_key(name));
    const struct hash_map_entry *original = hash_map_find(costs->costs, original_name(name));
    hash_map_insert(&costs->names_met, text_key(name));
    if (original) {
        hash_map_insert(&costs->names_met, original->key);
    }
    const struct hash_map_entry *found = own ? own : original;
    return found ? (int32_t)found->index : fallback;
}

bool named_costs_check(const struct named_costs *costs, struct error *error)
{
    for (size_t i = 0; costs->costs && i < costs->costs->count; i++) {
        struct hash_key name = costs->costs->entries[i].key;
        if (costs->names_met.count == 0) {
            return error_set(error, "costs: the file names no material and no node");
        }
        if (!hash_map_find(&costs->names_met, name)) {
            suggest_unknown_entry(error, "material or node", name.bytes, &costs->names_met);
            return error_prefix(error, "costs");
        }
    }
    return true;
}
