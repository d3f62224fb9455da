#include "store/pending.h"

#include "shared/base/hash_map.h"

void pending_change_finish(struct pending_change *change)
{
    message_list_finish(&change->undo);
    offline_character_finish(&change->stored.before);
}

static void drop_oldest(struct pending_changes *pending, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pending_change_finish(&pending->changes.items[i]);
    }
    if (count > 0) {
        pending->changes.count -= count;
        memmove(pending->changes.items, pending->changes.items + count,
                pending->changes.count * sizeof *pending->changes.items);
    }
}

void pending_finish(struct pending_changes *pending)
{
    drop_oldest(pending, pending->changes.count);
    ARRAY_FREE(pending->changes);
}

void pending_forget_peer(struct pending_changes *pending, uint32_t peer)
{
    for (size_t i = 0; i < pending->changes.count; i++) {
        if (pending->changes.items[i].peer == peer) {
            pending->changes.items[i].has_answer = false;
        }
    }
}

void pending_acknowledge(struct pending_changes *pending, uint64_t stored)
{
    size_t count = 0;
    for (; count < pending->changes.count && pending->changes.items[count].entry <= stored;
         count++) {
        const struct pending_change *change = &pending->changes.items[count];
        if (change->has_answer) {
            pending->answer(pending->context, change->peer, change->answer);
        }
    }
    drop_oldest(pending, count);
}

// A player who has left and joined again must lose the new character to get the old one back.
static void tie_joins_to_leaves(struct pending_changes *pending)
{
    struct hash_map leavers = {0};
    for (size_t i = 0; i < pending->changes.count; i++) {
        struct stored_change *change = &pending->changes.items[i].stored;
        if (change->kind == STORED_LEAVES && !change->is_persistent) {
            hash_map_insert(&leavers, text_key(change->before.identity));
        } else if (change->kind == STORED_PLACED && !change->is_persistent &&
                   hash_map_find(&leavers, text_key(change->before.identity))) {
            change->kind = STORED_JOINS_WITH_SAME_DATA;
        }
    }
    hash_map_finish(&leavers, NULL);
}

// Undoes the changes from newest to oldest, through a temporary host.
static void undo_all(const struct pending_changes *pending, struct sim *sim, int64_t now_ms)
{
    struct sim_input input = {SIM_INPUT_ENTER, now_ms, sim_vacant_peer(sim), .rights.edit = true};
    sim_apply(sim, &input);
    input.kind = SIM_INPUT_REQUEST;
    for (size_t left = pending->changes.count; left > 0; left--) {
        const struct pending_change *change = &pending->changes.items[left - 1];
        for (size_t i = 0; i < change->undo.count; i++) {
            input.message = change->undo.items[i];
            sim_apply(sim, &input);
        }
        restore_roll_back(sim, input.peer, &change->stored);
    }
    input.kind = SIM_INPUT_EXIT;
    sim_apply(sim, &input);
}

// Movement is allowed while nothing can be stored, so a change that only placed a character stands,
// unless undoing an earlier change has removed that character.
static bool survives_roll_back(const struct pending_change *change, const struct sim *sim)
{
    struct sim_pose pose;
    return change->stored.kind == STORED_PLACED &&
           sim_pose_of(sim, change->stored.character, &pose);
}

void pending_roll_back(struct pending_changes *pending, struct sim *sim, int64_t now_ms,
                       const char *cause)
{
    tie_joins_to_leaves(pending);
    undo_all(pending, sim, now_ms);
    for (size_t i = 0; i < pending->changes.count; i++) {
        const struct pending_change *change = &pending->changes.items[i];
        struct message refusal = {MESSAGE_ERROR, change->answer.request,
                                  .error = {REFUSAL_NOT_STORED, cause}};
        if (change->has_answer) {
            pending->answer(pending->context, change->peer,
                            survives_roll_back(change, sim) ? change->answer : refusal);
        }
    }
    drop_oldest(pending, pending->changes.count);
}
