#include "sim/core/offline_characters.h"

#include "sim/core/context.h"

// Where the identity stands in the list, or would stand.
static size_t rank_of(const struct offline_characters *offline, const char *identity)
{
    size_t rank = 0;
    ARRAY_BISECT(offline->list, rank, strcmp(offline->list.items[rank].identity, identity) < 0);
    return rank;
}

const struct offline_character *offline_characters_find(const struct offline_characters *offline,
                                                        const char *identity)
{
    size_t rank = rank_of(offline, identity);
    bool found =
        rank < offline->list.count && strcmp(offline->list.items[rank].identity, identity) == 0;
    return found ? &offline->list.items[rank] : NULL;
}

void offline_character_finish(struct offline_character *record)
{
    free(record->identity);
    replicated_finish(&record->replicated);
}

static void forget_at(struct offline_characters *offline, size_t rank)
{
    offline_character_finish(&offline->list.items[rank]);
    ARRAY_REMOVE(offline->list, rank);
}

void offline_characters_forget(struct offline_characters *offline, const char *identity)
{
    if (offline_characters_find(offline, identity)) {
        forget_at(offline, rank_of(offline, identity));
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

// The list takes the record's memory.
static void store(struct offline_characters *offline, struct offline_character record)
{
    offline_characters_forget(offline, record.identity);
    if (offline->list.count >= SIM_CHARACTER_LIMIT) {
        forget_at(offline, longest_away(offline));
    }
    size_t rank = rank_of(offline, record.identity);
    ARRAY_INSERT(offline->list, rank, record);
}

static struct offline_character duplicate(struct offline_character record)
{
    struct offline_character copy = record;
    copy.identity = memory_copy_text(record.identity);
    copy.replicated = (struct replicated_state){0};
    replicated_copy(&copy.replicated, &record.replicated);
    return copy;
}

void offline_characters_put(struct offline_characters *offline,
                            const struct offline_character *record)
{
    store(offline, duplicate(*record));
}

struct offline_character offline_characters_copy(const struct sim *sim, uint32_t peer)
{
    struct peer *owner = &sim->peers.items[peer];
    const struct character *character = peer_character(sim, owner);
    if (!character) {
        const struct offline_character *away =
            offline_characters_find(&sim->offline_characters, owner->rights.identity);
        return duplicate(away ? *away
                              : (struct offline_character){.identity = owner->rights.identity});
    }
    return duplicate((struct offline_character){
        .identity = owner->rights.identity,
        .id = character->id,
        .next_seq = character->next_seq,
        .replicated = character->replicated,
        .at = path_queue_position(&character->paths, sim->now_ms),
        .left_ms = sim->now_ms,

    });
}

void offline_characters_keep(struct sim *sim, uint32_t peer)
{
    const struct peer *owner = &sim->peers.items[peer];
    if (peer_is_stored(sim, owner) && owner->characters.count > 0) {
        store(&sim->offline_characters, offline_characters_copy(sim, peer));
    }
}

struct character *offline_characters_recall(struct sim *sim, const char *identity)
{
    size_t rank = rank_of(&sim->offline_characters, identity);
    const struct offline_character *record = &sim->offline_characters.list.items[rank];
    struct character *character = characters_add(&sim->characters, record->id);
    character->next_seq = record->next_seq;
    replicated_copy(&character->replicated, &record->replicated);
    forget_at(&sim->offline_characters, rank);
    return character;
}

void offline_characters_finish(struct offline_characters *offline)
{
    while (offline->list.count > 0) {
        forget_at(offline, offline->list.count - 1);
    }
    ARRAY_FREE(offline->list);
}
