#include "sim/core/offline_characters.h"

#include "shared/base/random.h"
#include "shared/motion/facing.h"
#include "sim/core/context.h"

// The result is stored, so it must never change. It is positive, and fits in 63 bits.
static uint64_t digest_of_bytes(struct bytes bytes)
{
    uint64_t digest = bytes.size;
    for (size_t i = 0; i < bytes.size; i++) {
        uint64_t seed = digest ^ bytes.data[i];
        digest = random_next(&seed);
    }
    return digest >> 1 | 1;
}

struct preset_digest preset_digest_of(const struct character_preset *preset)
{
    return (struct preset_digest){
        .keys = preset->has_keys ? (uint64_t)preset->filter.keys + 1 : 0,
        .layer = preset->has_layer ? (uint64_t)preset->filter.layer + 1 : 0,
        .data = preset->has_data ? digest_of_bytes(character_preset_data(preset)) : 0,
    };
}

// A character that is in the air is kept where it lands.
static struct point3 resting_place(const struct character *character, int64_t now_ms)
{
    return path_queue_position(&character->paths, path_queue_landing_ms(&character->paths, now_ms));
}

// A character with no fixed facing keeps the yaw that its path gives it.
static struct replicated_state resting_state(const struct character *character, int64_t now_ms)
{
    struct replicated_state state = character->replicated;
    const struct path *path = path_queue_at(&character->paths, now_ms);
    if (!state.facing.is_set) {
        state.facing.yaw_mdeg = facing_on_path(&path->motion, path->has_yaw, path->keeps_yaw,
                                               path->yaw_mdeg, now_ms, 0);
    }
    return state;
}

struct offline_character offline_character_of(const struct sim *sim,
                                              const struct character *character)
{
    struct sim_rights *rights = &sim->peers.items[character->owner].rights;
    return (struct offline_character){
        .identity = rights->identity,
        .id = character->id,
        .next_seq = character->next_seq,
        .replicated = resting_state(character, sim->now_ms),
        .at = resting_place(character, sim->now_ms),
        .left_ms = sim->now_ms,
        .preset = preset_digest_of(&rights->preset),
        .speed_mm_s = character->speed_mm_s,
    };
}

struct offline_character offline_character_copy(const struct offline_character *record)
{
    struct offline_character copy = *record;
    copy.identity = memory_copy_text(record->identity);
    copy.replicated = (struct replicated_state){0};
    replicated_copy(&copy.replicated, &record->replicated);
    return copy;
}

void offline_character_finish(struct offline_character *record)
{
    free(record->identity);
    replicated_finish(&record->replicated);
}

int offline_character_compare(const struct offline_character *record, const char *identity,
                              uint32_t id)
{
    int order = strcmp(record->identity, identity);
    return order != 0 ? order : (record->id > id) - (record->id < id);
}

// Where the character stands in the list, or would stand.
static size_t rank_of(const struct offline_characters *offline, const char *identity, uint32_t id)
{
    size_t rank = 0;
    ARRAY_BISECT(offline->list, rank,
                 offline_character_compare(&offline->list.items[rank], identity, id) < 0);
    return rank;
}

// Returns the identity's first character whose id is no lower, or NULL.
static const struct offline_character *find_from(const struct offline_characters *offline,
                                                 const char *identity, uint32_t id)
{
    size_t rank = rank_of(offline, identity, id);
    bool found =
        rank < offline->list.count && strcmp(offline->list.items[rank].identity, identity) == 0;
    return found ? &offline->list.items[rank] : NULL;
}

const struct offline_character *offline_characters_find(const struct offline_characters *offline,
                                                        const char *identity)
{
    return find_from(offline, identity, 0);
}

const struct offline_character *offline_characters_get(const struct offline_characters *offline,
                                                       const char *identity, uint32_t id)
{
    const struct offline_character *record = find_from(offline, identity, id);
    return record && record->id == id ? record : NULL;
}

static void forget_at(struct offline_characters *offline, size_t rank)
{
    offline_character_finish(&offline->list.items[rank]);
    ARRAY_REMOVE(offline->list, rank);
}

void offline_characters_forget(struct offline_characters *offline, const char *identity,
                               uint32_t id)
{
    if (offline_characters_get(offline, identity, id)) {
        forget_at(offline, rank_of(offline, identity, id));
    }
}

static size_t longest_away(const struct offline_characters *offline)
{
    size_t longest = 0;
    for (size_t i = 1; i < offline->list.count; i++) {
        if (offline->list.items[i].left_ms < offline->list.items[longest].left_ms) {
            longest = i;
        }
    }
    return longest;
}

void offline_characters_put(struct offline_characters *offline,
                            const struct offline_character *record)
{
    struct offline_character copy = offline_character_copy(record);
    offline_characters_forget(offline, copy.identity, copy.id);
    if (offline->list.count >= SIM_CHARACTER_LIMIT) {
        forget_at(offline, longest_away(offline));
    }
    size_t rank = rank_of(offline, copy.identity, copy.id);
    ARRAY_INSERT(offline->list, rank, copy);
}

void offline_characters_keep(struct sim *sim, uint32_t peer)
{
    const struct peer *owner = &sim->peers.items[peer];
    if (!peer_is_stored(sim, owner) || owner->rights.is_persistent) {
        return;
    }
    for (size_t i = 0; i < owner->characters.count; i++) {
        struct offline_character record = offline_character_of(
            sim, characters_find(&sim->characters, owner->characters.items[i]));
        offline_characters_put(&sim->offline_characters, &record);
    }
}

void offline_characters_finish(struct offline_characters *offline)
{
    while (offline->list.count > 0) {
        forget_at(offline, offline->list.count - 1);
    }
    ARRAY_FREE(offline->list);
}
