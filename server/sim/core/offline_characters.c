#include "sim/core/offline_characters.h"

#include "sim/core/events.h"
#include "sim/requests/requests.h"

#include <string.h>

// Where the identity stands in the list, or would stand.
static size_t rank_of(const struct offline_characters *offline_characters, const char *identity)
{
    size_t rank = 0;
    ARRAY_BISECT(offline_characters->list, rank,
                 strcmp(offline_characters->list.items[rank].identity, identity) < 0);
    return rank;
}

const struct offline_character *
offline_characters_find(const struct offline_characters *offline_characters, const char *identity)
{
    size_t rank = rank_of(offline_characters, identity);
    bool found = rank < offline_characters->list.count &&
                 strcmp(offline_characters->list.items[rank].identity, identity) == 0;
    return found ? &offline_characters->list.items[rank] : NULL;
}

void offline_character_finish(struct offline_character *offline_character)
{
    free(offline_character->identity);
    ARRAY_FREE(offline_character->data);
}

static void forget_at(struct offline_characters *offline_characters, size_t rank)
{
    offline_character_finish(&offline_characters->list.items[rank]);
    ARRAY_REMOVE(offline_characters->list, rank);
}

void offline_characters_forget(struct offline_characters *offline_characters, const char *identity)
{
    if (offline_characters_find(offline_characters, identity)) {
        forget_at(offline_characters, rank_of(offline_characters, identity));
    }
}

static size_t longest_away(const struct offline_characters *offline_characters)
{
    size_t longest = 0;
    for (size_t i = 1; i < offline_characters->list.count; i++) {
        if (offline_characters->list.items[i].left_ms <
            offline_characters->list.items[longest].left_ms) {
            longest = i;
        }
    }
    return longest;
}

// The list takes the absentee's memory.
static void store(struct offline_characters *offline_characters,
                  struct offline_character offline_character)
{
    offline_characters_forget(offline_characters, offline_character.identity);
    if (offline_characters->list.count >= SIM_CHARACTER_LIMIT) {
        forget_at(offline_characters, longest_away(offline_characters));
    }
    size_t rank = rank_of(offline_characters, offline_character.identity);
    ARRAY_INSERT(offline_characters->list, rank, offline_character);
}

static struct offline_character duplicate(struct offline_character offline_character)
{
    struct bytes data = bytes_of(&offline_character.data);
    offline_character.identity = memory_copy_text(offline_character.identity);
    offline_character.data = (byte_array){0};
    byte_array_set(&offline_character.data, data);
    return offline_character;
}

static bool is_stored(const struct sim *sim, const struct peer *peer)
{
    return sim->offline_characters.kept && peer->rights.identity[0] != '\0';
}

// Returns NULL if the peer has none.
static struct character *character_of(const struct sim *sim, const struct peer *peer)
{
    return peer->characters.count > 0 ? roster_find(&sim->roster, peer->characters.items[0]) : NULL;
}

struct offline_character offline_characters_copy(const struct sim *sim, uint32_t peer)
{
    struct peer *owner = &sim->peers.items[peer];
    const struct character *character = character_of(sim, owner);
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
        .radius_mm = character->radius_mm,
        .at = itinerary_position(&character->walks, sim->now_ms),
        .left_ms = sim->now_ms,
        .data = character->data,
    });
}

void offline_characters_keep(struct sim *sim, uint32_t peer)
{
    const struct peer *owner = &sim->peers.items[peer];
    if (is_stored(sim, owner) && owner->characters.count > 0) {
        store(&sim->offline_characters, offline_characters_copy(sim, peer));
    }
}

struct character *offline_characters_recall(struct sim *sim, const char *identity)
{
    size_t rank = rank_of(&sim->offline_characters, identity);
    const struct offline_character *offline_character = &sim->offline_characters.list.items[rank];
    struct character *character = roster_add(&sim->roster, offline_character->id);
    character->next_seq = offline_character->next_seq;
    byte_array_set(&character->data, bytes_of(&offline_character->data));
    forget_at(&sim->offline_characters, rank);
    return character;
}

void offline_characters_finish(struct offline_characters *offline_characters)
{
    while (offline_characters->list.count > 0) {
        forget_at(offline_characters, offline_characters->list.count - 1);
    }
    ARRAY_FREE(offline_characters->list);
}

static enum player_change change_of_join(const struct sim *sim, const struct peer *peer,
                                         struct bytes data)
{
    if (data.size == 0 || peer->characters.count > 0) {
        return PLAYER_PLACED;
    }
    const struct offline_character *away =
        offline_characters_find(&sim->offline_characters, peer->rights.identity);
    return away && bytes_equal(bytes_of(&away->data), data) ? PLAYER_JOINS_WITH_SAME_DATA
                                                            : PLAYER_JOINS_WITH_NEW_DATA;
}

enum player_change offline_characters_change_of(const struct sim *sim,
                                                const struct sim_input *request)
{
    const struct peer *peer = &sim->peers.items[request->peer];
    const struct message *message = request->message;
    if (!is_stored(sim, peer)) {
        return PLAYER_UNCHANGED;
    }
    if (message->type == MESSAGE_JOIN) {
        return change_of_join(sim, peer, message->join.data);
    }
    const struct character *character = character_of(sim, peer);
    if (!character || character->id != message_commanded_character(message)) {
        return PLAYER_UNCHANGED;
    }
    switch (message->type) {
    case MESSAGE_SET_DATA:
        return PLAYER_SETS_DATA;
    case MESSAGE_LEAVE:
        return PLAYER_LEAVES;
    case MESSAGE_TELEPORT:
        return PLAYER_PLACED;
    default:
        return PLAYER_UNCHANGED;
    }
}

// Returns NULL if that player is not present.
static struct peer *find_player(const struct sim *sim, const char *identity)
{
    for (size_t i = 0; i < sim->peers.count; i++) {
        struct peer *peer = &sim->peers.items[i];
        if (peer->present && strcmp(peer->rights.identity, identity) == 0) {
            return peer;
        }
    }
    return NULL;
}

void offline_characters_roll_back(struct sim *sim, enum player_change change,
                                  const struct offline_character *before)
{
    if (change == PLAYER_UNCHANGED || change == PLAYER_PLACED) {
        return;
    }
    struct peer *peer = find_player(sim, before->identity);
    struct character *character = peer ? character_of(sim, peer) : NULL;
    if (character && change == PLAYER_SETS_DATA) {
        byte_array_set(&character->data, bytes_of(&before->data));
        tell_character(sim, SIM_EVERYONE, character);
        return;
    }
    // Peers may have heard of later paths, so the `seq` does not go back.
    const struct offline_character *away =
        offline_characters_find(&sim->offline_characters, before->identity);
    struct offline_character restored = *before;
    restored.next_seq = (uint32_t)max_i64(before->next_seq, away ? away->next_seq : 0);
    if (character) {
        restored.next_seq = (uint32_t)max_i64(before->next_seq, character->next_seq);
        index_array_remove(&peer->characters, character->id);
        request_dismiss(sim, character, false);
    }
    offline_characters_forget(&sim->offline_characters, before->identity);
    if (restored.id != 0) {
        store(&sim->offline_characters, duplicate(restored));
    }
}
