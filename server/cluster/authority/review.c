// Drives the work on each character: at once after an event, and otherwise in a round robin.
#include "cluster/authority/authority.h"
#include "cluster/authority/relay.h"
#include "cluster/authority/stored_players.h"
#include "cluster/membership/leases.h"
#include "cluster/replication/replication.h"

static struct cluster_character *add_joined_character(struct cluster *cluster, uint32_t id)
{
    struct cluster_session *session = cluster->characters.acting;
    struct cluster_character *character = cluster_get_character(cluster, id);
    cluster_set_state(cluster, character, CHARACTER_AUTHORITATIVE);
    character->holder = cluster->leases->id;
    bool is_recalled = session->recall.id == id;
    character->epoch = is_recalled ? session->recall.epoch + 1 : 1;
    character->deleted_revision = is_recalled ? session->recall.deleted_revision : 0;
    character->session_id = session->record.name.id;

    character->placement = PLACEMENT_JUST_JOINED;
    character->session_version = cluster_change_session(cluster, session);
    return character;
}

void review_event(struct cluster *cluster, const struct message *message)
{
    bool is_gone = message->type == MESSAGE_CHARACTER_GONE;
    if (message->type != MESSAGE_PATH && message->type != MESSAGE_CHARACTER && !is_gone) {
        return;
    }
    uint32_t id = message->type == MESSAGE_PATH ? message->path.character : message->character.id;
    struct cluster_character *character = cluster_find_character(cluster, id);
    character = character ? character : add_joined_character(cluster, id);
    struct cluster_session *session = cluster_find_session(cluster, character->session_id);
    if (is_gone && session && session->is_local) {
        cluster_change_session(cluster, session);
    }
    if (character->state != CHARACTER_AUTHORITATIVE) {
        return;
    }
    replication_send_event(cluster, character, message);
    character_set_dirty(character);
    if (is_gone) {
        stored_players_note_gone(cluster, character);
        cluster_set_state(cluster, character, CHARACTER_DELETING);
    }
    cluster_wake_character(cluster, character);
}

static void review_character(struct cluster *cluster, struct cluster_character *character)
{
    relay_process_commands(cluster, character);
    if (character_is_remote(character)) {
        ghosts_review(cluster, character);
        return;
    }
    if (cluster_is_ownerless(cluster, character)) {
        return;
    }
    if (character->state == CHARACTER_AUTHORITATIVE) {
        replication_review(cluster, character);
        offers_consider(cluster, character);
    }
    claims_sync_record(cluster, character);
}

// A character with no ghost is remembered for a while, so that late updates can be recognised by
// their epoch.
static bool can_forget(const struct cluster *cluster, const struct cluster_character *character)
{
    struct authority_status status;
    return character->state == CHARACTER_REMOTE && !character->call_in_flight &&
           character->verify_ms != 0 && cluster->now_ms >= character->verify_ms &&
           request_queue_length(&character->commands) == 0 &&
           !authority_status_of(cluster->sim, character->id, &status);
}

void review_characters(struct cluster *cluster)
{
    struct cluster_characters *characters = &cluster->characters;
    // Each loop has its own time budget, so that neither starves the other.
    int64_t until_ms = nats_clock_ms() + UPDATE_BUDGET_MS / 2;
    for (size_t left = round_robin_urgent_count(&characters->round_robin);
         left > 0 && nats_clock_ms() < until_ms; left--) {
        struct cluster_character *character =
            cluster_find_character(cluster, round_robin_take_urgent(&characters->round_robin));
        if (character) {
            character->is_urgent = false;
            review_character(cluster, character);
        }
    }
    until_ms = nats_clock_ms() + UPDATE_BUDGET_MS / 2;
    size_t due_count =
        round_robin_due_count(&characters->round_robin, characters->by_id.count, cluster->now_ms);
    for (; due_count > 0 && nats_clock_ms() < until_ms; due_count--) {
        size_t index = round_robin_next(&characters->round_robin, characters->by_id.count);
        struct cluster_character *character = characters->by_id.entries[index].pointer;
        review_character(cluster, character);
        if (can_forget(cluster, character)) {
            cluster_forget_character(cluster, character);
        }
    }
}
