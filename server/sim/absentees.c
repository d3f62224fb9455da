#include "sim/absentees.h"

#include "sim/requests.h"
#include "sim/tell.h"

#include <string.h>

// Where the identity stands in the list, or would stand.
static size_t rank_of(const struct absentees *absentees, const char *identity)
{
    size_t rank = 0;
    ARRAY_BISECT(absentees->list, rank, strcmp(absentees->list.items[rank].identity, identity) < 0);
    return rank;
}

const struct absentee *absentees_find(const struct absentees *absentees, const char *identity)
{
    size_t rank = rank_of(absentees, identity);
    bool found =
        rank < absentees->list.count && strcmp(absentees->list.items[rank].identity, identity) == 0;
    return found ? &absentees->list.items[rank] : NULL;
}

void absentee_finish(struct absentee *absentee)
{
    free(absentee->identity);
    ARRAY_FREE(absentee->data);
}

static void forget_at(struct absentees *absentees, size_t rank)
{
    absentee_finish(&absentees->list.items[rank]);
    ARRAY_REMOVE(absentees->list, rank);
}

void absentees_forget(struct absentees *absentees, const char *identity)
{
    if (absentees_find(absentees, identity)) {
        forget_at(absentees, rank_of(absentees, identity));
    }
}

static size_t longest_away(const struct absentees *absentees)
{
    size_t longest = 0;
    for (size_t i = 1; i < absentees->list.count; i++) {
        if (absentees->list.items[i].left_ms < absentees->list.items[longest].left_ms) {
            longest = i;
        }
    }
    return longest;
}

// The list takes the absentee's memory.
static void store(struct absentees *absentees, struct absentee absentee)
{
    absentees_forget(absentees, absentee.identity);
    if (absentees->list.count >= SIM_CHARACTER_LIMIT) {
        forget_at(absentees, longest_away(absentees));
    }
    size_t rank = rank_of(absentees, absentee.identity);
    ARRAY_INSERT(absentees->list, rank, absentee);
}

static struct absentee duplicate(struct absentee absentee)
{
    struct bytes data = bytes_of(&absentee.data);
    absentee.identity = memory_copy_text(absentee.identity);
    absentee.data = (byte_array){0};
    byte_array_set(&absentee.data, data);
    return absentee;
}

static bool is_stored(const struct sim *sim, const struct peer *peer)
{
    return sim->absentees.kept && peer->rights.identity[0] != '\0';
}

// Returns NULL if the peer has none.
static struct character *character_of(const struct sim *sim, const struct peer *peer)
{
    return peer->characters.count > 0 ? roster_find(&sim->roster, peer->characters.items[0]) : NULL;
}

struct absentee absentees_copy(const struct sim *sim, uint32_t peer)
{
    struct peer *owner = &sim->peers.items[peer];
    const struct character *character = character_of(sim, owner);
    if (!character) {
        const struct absentee *away = absentees_find(&sim->absentees, owner->rights.identity);
        return duplicate(away ? *away : (struct absentee){.identity = owner->rights.identity});
    }
    return duplicate((struct absentee){
        .identity = owner->rights.identity,
        .id = character->id,
        .next_seq = character->next_seq,
        .radius_mm = character->radius_mm,
        .at = itinerary_position(&character->walks, sim->now_ms),
        .left_ms = sim->now_ms,
        .data = character->data,
    });
}

void absentees_keep(struct sim *sim, uint32_t peer)
{
    const struct peer *owner = &sim->peers.items[peer];
    if (is_stored(sim, owner) && owner->characters.count > 0) {
        store(&sim->absentees, absentees_copy(sim, peer));
    }
}

struct character *absentees_recall(struct sim *sim, const char *identity)
{
    size_t rank = rank_of(&sim->absentees, identity);
    const struct absentee *absentee = &sim->absentees.list.items[rank];
    struct character *character = roster_add(&sim->roster, absentee->id);
    character->next_seq = absentee->next_seq;
    byte_array_set(&character->data, bytes_of(&absentee->data));
    forget_at(&sim->absentees, rank);
    return character;
}

void absentees_finish(struct absentees *absentees)
{
    while (absentees->list.count > 0) {
        forget_at(absentees, absentees->list.count - 1);
    }
    ARRAY_FREE(absentees->list);
}

static enum player_change change_of_join(const struct sim *sim, const struct peer *peer,
                                         struct bytes data)
{
    if (data.size == 0 || peer->characters.count > 0) {
        return PLAYER_PLACED;
    }
    const struct absentee *away = absentees_find(&sim->absentees, peer->rights.identity);
    return away && bytes_equal(bytes_of(&away->data), data) ? PLAYER_JOINS_WITH_SAME_DATA
                                                            : PLAYER_JOINS_WITH_NEW_DATA;
}

enum player_change absentees_change_of(const struct sim *sim, const struct sim_input *request)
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

void absentees_roll_back(struct sim *sim, enum player_change change, const struct absentee *before)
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
    const struct absentee *away = absentees_find(&sim->absentees, before->identity);
    struct absentee restored = *before;
    restored.next_seq = (uint32_t)max_i64(before->next_seq, away ? away->next_seq : 0);
    if (character) {
        restored.next_seq = (uint32_t)max_i64(before->next_seq, character->next_seq);
        index_array_remove(&peer->characters, character->id);
        request_dismiss(sim, character, false);
    }
    absentees_forget(&sim->absentees, before->identity);
    if (restored.id != 0) {
        store(&sim->absentees, duplicate(restored));
    }
}
