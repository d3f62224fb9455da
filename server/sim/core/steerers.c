#include "sim/core/steerers.h"

#include "sim/core/context.h"

void steerers_note(struct sim *sim, const struct character *character, uint32_t peer)
{
    if (peer == character->owner) {
        steerers_forget_character(sim, character->id);
    } else {
        hash_map_insert(&sim->steerers, number_key(character->id))->index = peer;
    }
}

void steerers_forget_character(struct sim *sim, uint32_t id)
{
    hash_map_remove(&sim->steerers, number_key(id));
}

void steerers_forget_peer(struct sim *sim, uint32_t peer)
{
    for (size_t i = sim->steerers.count; i-- > 0;) {
        if (sim->steerers.entries[i].index == peer) {
            hash_map_remove(&sim->steerers, sim->steerers.entries[i].key);
        }
    }
}

uint32_t sim_steerer(const struct sim *sim, uint32_t id)
{
    const struct character *character = characters_find(&sim->characters, id);
    if (!character || character->is_ghost || character->intent != INTENT_STEER) {
        return SIM_NOBODY;
    }
    const struct hash_map_entry *entry = hash_map_find(&sim->steerers, number_key(id));
    return entry ? (uint32_t)entry->index : character->owner;
}

index_array sim_steered_for_others(const struct sim *sim, uint32_t host)
{
    index_array ids = {0};
    for (size_t i = 0; i < sim->steerers.count; i++) {
        uint32_t id = (uint32_t)sim->steerers.entries[i].key.number;
        if (sim->steerers.entries[i].index == host && sim_steerer(sim, id) == host) {
            ARRAY_PUSH(ids, id);
        }
    }
    index_array_sort(&ids);
    return ids;
}
