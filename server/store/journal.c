#include "store/journal.h"

#include "sim/state/snapshot.h"

#include <assert.h>

static const enum record_kind INPUT_RECORDS[] = {
    [SIM_INPUT_TIME] = RECORD_TIME,         [SIM_INPUT_ENTER] = RECORD_ENTER,
    [SIM_INPUT_EXIT] = RECORD_EXIT,         [SIM_INPUT_REQUEST] = RECORD_REQUEST,
    [SIM_INPUT_SEARCHED] = RECORD_SEARCHED, [SIM_INPUT_IDS] = RECORD_IDS,
    [SIM_INPUT_GHOST] = RECORD_GHOST,       [SIM_INPUT_IMPORT] = RECORD_IMPORT,
    [SIM_INPUT_RELEASE] = RECORD_RELEASE,   [SIM_INPUT_CHANGE] = RECORD_CHANGE,
    [SIM_INPUT_OFFLINE] = RECORD_OFFLINE,
};

static void code_fields(struct codec *codec, struct journal_record *record)
{
    switch (record->kind) {
    case RECORD_ENTER:
        codec_u32(codec, &record->peer);
        snapshot_code_rights(codec, &record->rights);
        break;
    case RECORD_EXIT:
        codec_u32(codec, &record->peer);
        break;
    case RECORD_REQUEST:
    case RECORD_CHANGE:
    case RECORD_OFFLINE:
    case RECORD_EVENT:
        codec_u32(codec, &record->peer);
        record->packet = codec_bytes(codec, record->packet);
        break;
    case RECORD_SEARCHED:
    case RECORD_OVERRAN:
        codec_u64(codec, &record->plan);
        break;
    case RECORD_IDS:
    case RECORD_GHOST:
    case RECORD_IMPORT:
    case RECORD_RELEASE:
        codec_u32(codec, &record->peer);
        codec_u32(codec, &record->character);
        codec_u32(codec, &record->id_count);
        record->import =
            (enum sim_import)codec_number(codec, record->import, 0, SIM_IMPORT_FAILED_OVER);
        record->packet = codec_bytes(codec, record->packet);
        break;
    case RECORD_CONTACT:
        codec_u32(codec, &record->contact.character);
        codec_u32(codec, &record->contact.object);
        codec_time(codec, &record->contact.time_ms);
        codec_point3(codec, &record->contact.at);
        break;
    default:
        break;
    }
}

// A record's time is stored as the difference from the previous record's.
static void code_record(struct journal *journal, struct journal_record *record)
{
    struct codec *codec = &journal->codec;
    size_t opened = codec_open(codec);
    record->kind = (enum record_kind)codec_number(codec, record->kind, 0, INT32_MAX);
    journal->time_ms += codec_number(codec, max_i64(record->time_ms - journal->time_ms, 0), 0,
                                     MOTION_TIME_LIMIT_MS - journal->time_ms);
    record->time_ms = journal->time_ms;
    code_fields(codec, record);
    codec_close(codec, opened);
}

void journal_write(struct journal *journal, struct journal_record record)
{
    code_record(journal, &record);
}

bool journal_read(struct journal *journal, struct journal_record *record)
{
    if (journal->codec.at == journal->codec.end || journal->codec.failed) {
        return false;
    }
    *record = (struct journal_record){0};
    code_record(journal, record);
    return !journal->codec.failed;
}

struct bytes journal_packet(struct batch *batch, const struct message *message)
{
    struct message stored = *message;
    if (stored.type == MESSAGE_ERROR) {
        stored.error.text = "";
    }
    batch_clear(batch);
    batch_add(batch, &stored);
    return batch_bytes(batch);
}

void journal_write_input(struct journal *journal, const struct sim_input *input)
{
    assert((size_t)input->kind < COUNT_OF(INPUT_RECORDS));
    struct journal_record record = {INPUT_RECORDS[input->kind],
                                    input->time_ms,
                                    input->peer,
                                    input->plan,
                                    .packet = input->bytes,
                                    .rights = input->rights,
                                    .character = input->character,
                                    .id_count = input->id_count,
                                    .import = input->import};
    if (record_has_input_message(&record)) {
        record.packet = journal_packet(&journal->batch, input->message);
    }
    code_record(journal, &record);
}

void journal_write_event(struct journal *journal, const struct sim_event *event)
{
    struct journal_record record = {RECORD_EVENT, event->time_ms, event->peer,
                                    .packet = journal_packet(&journal->batch, event->message)};
    code_record(journal, &record);
}

enum batch_result record_message(const struct journal_record *record, struct batch_reader *reader,
                                 struct message *message)
{
    struct error error;
    return batch_reader_open(reader, record->packet, &error)
               ? batch_reader_next(reader, message, &error)
               : BATCH_INVALID;
}

bool record_input(const struct journal_record *record, struct sim_input *input)
{
    for (size_t kind = 0; kind < COUNT_OF(INPUT_RECORDS); kind++) {
        if (INPUT_RECORDS[kind] == record->kind) {
            *input = (struct sim_input){(enum sim_input_kind)kind,
                                        record->time_ms,
                                        record->peer,
                                        .rights = record->rights,
                                        .plan = record->plan,
                                        .character = record->character,
                                        .id_count = record->id_count,
                                        .bytes = record->packet,
                                        .import = record->import};
            return true;
        }
    }
    return false;
}
