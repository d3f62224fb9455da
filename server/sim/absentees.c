#include "sim/absentees.h"

#include "sim/state.h"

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

static void forget_at(struct absentees *absentees, size_t rank)
{
    struct absentee *absentee = &absentees->list.items[rank];
    free(absentee->identity);
    ARRAY_FREE(absentee->data);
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

void absentees_keep(struct sim *sim, uint32_t peer)
{
    struct absentees *absentees = &sim->absentees;
    const struct peer *owner = &sim->peers.items[peer];
    if (!absentees->kept || owner->rights.identity[0] == '\0' || owner->characters.count == 0) {
        return;
    }
    absentees_forget(absentees, owner->rights.identity);
    if (absentees->list.count >= SIM_CHARACTER_LIMIT) {
        forget_at(absentees, longest_away(absentees));
    }
    const struct character *character = roster_find(&sim->roster, owner->characters.items[0]);
    struct absentee absentee = {
        .identity = memory_copy_text(owner->rights.identity),
        .id = character->id,
        .next_seq = character->next_seq,
        .radius_mm = character->radius_mm,
        .at = itinerary_position(&character->walks, sim->now_ms),
        .left_ms = sim->now_ms,
    };
    byte_array_set(&absentee.data, bytes_of(&character->data));
    size_t rank = rank_of(absentees, absentee.identity);
    ARRAY_INSERT(absentees->list, rank, absentee);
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
