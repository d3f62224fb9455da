#include "store/playback.h"

#include "sim/state/orders.h"
#include "sim/state/replayed_state.h"

#include <assert.h>

static bool restore(struct playback *playback, struct error *error)
{
    if (playback->entry.kind == ENTRY_RECORDS ||
        !checkpoint_read_header(&playback->entry, &playback->header)) {
        return recording_damaged(playback->entry_id, error);
    }
    if (!recording_level(playback->recording, playback->entry.level, &playback->level, error)) {
        return false;
    }
    sim_destroy(playback->replayed_state);
    playback->replayed_state =
        replayed_state_create(playback->level.world, (struct sim_options){0});
    playback->stopped = false;
    free(playback->command);
    playback->command = NULL;
    return checkpoint_restore(&playback->entry, playback->replayed_state, replayed_state_read) ||
           recording_damaged(playback->entry_id, error);
}

bool playback_seek(struct playback *playback, int64_t time_ms, struct error *error)
{
    if (!playback->reader) {
        playback->reader = batch_reader_create();
    }
    playback->has_next_record = false;
    playback->journal = (struct journal){0};
    return recording_find_checkpoint(playback->recording, time_ms, &playback->entry_id, error) &&
           recording_read(playback->recording, playback->entry_id, &playback->entry, error) &&
           restore(playback, error) &&
           playback_run(playback, time_ms, (struct playback_callbacks){0}, error);
}

// A refusal is the first event after its request. `event` is NULL if the record is none.
static void settle_command(struct playback *playback, const struct message *event)
{
    if (!playback->command || playback->record.kind == RECORD_OVERRAN) {
        return;
    }
    if (!event || event->type != MESSAGE_ERROR || playback->record.peer != playback->commander) {
        orders_follow_command(playback->replayed_state, playback->command);
    }
    free(playback->command);
    playback->command = NULL;
}

// Only a host's commands can be for the characters whose orders a restart resumes.
static void note_command(struct playback *playback)
{
    const struct journal_record *record = &playback->record;
    const struct sim_rights *rights = sim_rights_of(playback->replayed_state, record->peer);
    struct message request;
    if (rights && (rights->is_persistent || sim_rights_are_hosts(rights)) &&
        record_message(record, playback->reader, &request) == BATCH_MESSAGE &&
        message_class_of(request.type) == CLASS_COMMAND) {
        playback->command = message_copy(&request);
        playback->commander = record->peer;
    }
}

static bool apply_record(struct playback *playback, struct playback_callbacks listener)
{
    const struct journal_record *record = &playback->record;
    struct message message;
    enum batch_result result = BATCH_END;
    if (record->kind == RECORD_EVENT) {
        result = record_message(record, playback->reader, &message);
    }
    settle_command(playback, result == BATCH_MESSAGE ? &message : NULL);
    if (record->kind == RECORD_REQUEST) {
        note_command(playback);
    }
    if (listener.on_record) {
        listener.on_record(listener.context, record, result == BATCH_MESSAGE ? &message : NULL);
    }
    if (record->kind != RECORD_TIME) {
        playback->stopped = record->kind == RECORD_STOP;
    }
    struct sim_input input;
    if (record->kind == RECORD_ENTER || record->kind == RECORD_EXIT) {
        return record_input(record, &input) &&
               replayed_state_follow_peer(playback->replayed_state, &input);
    }
    if (result != BATCH_MESSAGE) {
        return result == BATCH_END;
    }
    return replayed_state_follow(playback->replayed_state,
                                 &(struct sim_event){record->time_ms, record->peer, &message});
}

// Reads the next record into `record`, if there is one. An ENTRY_START is represented by a
// RECORD_TIME, so that playback_run waits for its time too.
static bool read_next_record(struct playback *playback, struct error *error)
{
    struct journal_entry *entry = &playback->entry;
    while (!journal_read(&playback->journal, &playback->record)) {
        if (playback->journal.codec.failed ||
            (entry->kind == ENTRY_RECORDS && playback->journal.time_ms != entry->time_ms)) {
            return recording_damaged(playback->entry_id, error);
        }
        if (playback->entry_id >= playback->recording->last_entry) {
            return true;
        }
        playback->journal = (struct journal){0};
        if (!recording_read(playback->recording, ++playback->entry_id, entry, error)) {
            return false;
        }
        if (entry->kind == ENTRY_RECORDS) {
            playback->journal.codec = codec_reader(bytes_of(&entry->data));
        } else if (entry->kind == ENTRY_START) {
            playback->record = (struct journal_record){RECORD_TIME, .time_ms = entry->time_ms};
            break;
        }
    }
    playback->has_next_record = true;
    return true;
}

bool playback_run(struct playback *playback, int64_t until_ms, struct playback_callbacks listener,
                  struct error *error)
{
    assert(playback->replayed_state);
    while (playback->has_next_record || read_next_record(playback, error)) {
        if (!playback->has_next_record || playback->record.time_ms > until_ms) {
            int64_t reached_ms = min_i64(until_ms, playback->recording->end_ms);
            sim_apply(playback->replayed_state,
                      &(struct sim_input){SIM_INPUT_TIME, .time_ms = reached_ms});
            return true;
        }
        playback->has_next_record = false;
        if (playback->entry.kind == ENTRY_RECORDS) {
            if (!apply_record(playback, listener)) {
                return recording_damaged(playback->entry_id, error);
            }
        } else if (!restore(playback, error)) {
            return false;
        } else if (listener.restarted) {
            listener.restarted(listener.context);
        }
    }
    return false;
}

void playback_finish(struct playback *playback)
{
    sim_destroy(playback->replayed_state);
    ARRAY_FREE(playback->entry.data);
    free(playback->command);
    batch_reader_destroy(playback->reader);
    *playback = (struct playback){0};
}
