#include "cluster/core/context.h"

#include <assert.h>

static void destroy_character(void *pointer)
{
    struct cluster_character *character = pointer;
    ARRAY_FREE(character->record);
    ARRAY_FREE(character->unsaved);
    request_queue_clear(&character->commands);
    free(character);
}

void cluster_characters_finish(struct cluster_characters *characters)
{
    hash_map_finish(&characters->by_id, destroy_character);
    round_robin_finish(&characters->round_robin);
    ARRAY_FREE(characters->exported);
}

#define BIT(state) (1U << CHARACTER_##state)

// The states that may follow each state.
static const unsigned TRANSITIONS[] = {
    [CHARACTER_REMOTE] = BIT(LOOKUP) | BIT(OFFERED_IN) | BIT(FAILING_OVER) | BIT(AUTHORITATIVE),
    [CHARACTER_LOOKUP] = BIT(REMOTE) | BIT(OFFERED_IN) | BIT(FAILING_OVER),
    [CHARACTER_OFFERED_IN] = BIT(AUTHORITATIVE) | BIT(REMOTE),
    [CHARACTER_FAILING_OVER] = BIT(AUTHORITATIVE) | BIT(REMOTE),
    [CHARACTER_SUSPENDED] = BIT(AUTHORITATIVE) | BIT(REMOTE) | BIT(OFFERED_OUT),
    [CHARACTER_OFFERED_OUT] = BIT(AUTHORITATIVE) | BIT(REMOTE),
    [CHARACTER_AUTHORITATIVE] = BIT(SUSPENDED) | BIT(DELETING),
    [CHARACTER_DELETING] = BIT(REMOTE),
};

void cluster_set_state(struct cluster *cluster, struct cluster_character *character,
                       enum character_state state)
{
    assert(state == character->state || TRANSITIONS[character->state] & 1U << state);
    cluster->characters.open_offers -= character->state == CHARACTER_OFFERED_OUT;
    cluster->characters.open_offers += state == CHARACTER_OFFERED_OUT;
    character->state = state;
}

struct cluster_character *cluster_find_character(const struct cluster *cluster, uint32_t id)
{
    return hash_map_get(&cluster->characters.by_id, number_key(id));
}

struct cluster_character *cluster_get_character(struct cluster *cluster, uint32_t id)
{
    struct cluster_character *character = cluster_find_character(cluster, id);
    if (!character) {
        character = memory_alloc(1, sizeof *character);
        character->id = id;
        character->verify_ms = cluster->now_ms + GHOST_STALE_MS;
        hash_map_put(&cluster->characters.by_id, number_key(id), character);
    }
    return character;
}

void cluster_forget_character(struct cluster *cluster, struct cluster_character *character)
{
    assert(character->state == CHARACTER_REMOTE && !character->call_in_flight);
    destroy_character(hash_map_remove(&cluster->characters.by_id, number_key(character->id)));
}

bool cluster_is_ownerless(const struct cluster *cluster, const struct cluster_character *character)
{
    return character->state == CHARACTER_AUTHORITATIVE &&
           !cluster_find_session(cluster, character->session_id);
}

void cluster_wake_character(struct cluster *cluster, struct cluster_character *character)
{
    if (!character->is_urgent) {
        character->is_urgent = true;
        ARRAY_PUSH(cluster->characters.round_robin.urgent, character->id);
    }
}

size_t cluster_count_characters(const struct cluster *cluster, enum character_state state)
{
    size_t count = 0;
    for (size_t i = 0; i < cluster->characters.by_id.count; i++) {
        const struct cluster_character *character = cluster->characters.by_id.entries[i].pointer;
        count += character->state == state;
    }
    return count;
}
