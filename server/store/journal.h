// Encodes and decodes the records inside a journal entry: each input to the simulation, followed by
// the events that it caused.
#pragma once

#include "proto/batch.h"
#include "sim/sim.h"
#include "sim/state/codec.h"

// These numbers are stored, so they must not change. A reader skips a kind that it does not know.
enum record_kind {
    // Everything that was due up to this time has been recorded. Each entry ends with one.
    RECORD_TIME = 0,
    RECORD_ENTER = 1,
    RECORD_EXIT = 2,
    RECORD_REQUEST = 3,
    RECORD_SEARCHED = 4,
    RECORD_OVERRAN = 5,
    RECORD_EVENT = 6,
    RECORD_CONTACT = 7,
    // The server shut down cleanly.
    RECORD_STOP = 8,
    // The remaining kinds are inputs that a node of a cluster received from other nodes.
    RECORD_IDS = 9,
    RECORD_GHOST = 10,
    RECORD_IMPORT = 11,
    RECORD_RELEASE = 12,
    RECORD_CHANGE = 13,
    RECORD_OFFLINE = 14,
};

struct journal_record {
    enum record_kind kind;
    int64_t time_ms;
    uint32_t peer;
    uint64_t plan;
    // A request, change or event encoded as a batch of one message, or another input's `bytes`.
    struct bytes packet;
    struct sim_contact contact;
    struct sim_rights rights;
    uint32_t character;
    uint32_t id_count;
    enum sim_import import;
};

// A cursor that reads or writes one entry's records. Set `codec`, and zero the rest.
struct journal {
    struct codec codec;
    // The time of the last record that was read or written.
    int64_t time_ms;
    struct batch batch;
};

void journal_write(struct journal *journal, struct journal_record record);
// Both give the record the time of the input or event.
void journal_write_input(struct journal *journal, const struct sim_input *input);
void journal_write_event(struct journal *journal, const struct sim_event *event);

// Encodes a message as it is stored. An error's text is dropped, since it may change between
// releases. The result is valid until the batch next changes.
struct bytes journal_packet(struct batch *batch, const struct message *message);

// Returns false at the end of the entry, or on damage, which sets `codec.failed`.
bool journal_read(struct journal *journal, struct journal_record *record);

// Decodes a record's packet. BATCH_END means a type of message that this release does not know.
enum batch_result record_message(const struct journal_record *record, struct batch_reader *reader,
                                 struct message *message);

static inline bool record_has_input_message(const struct journal_record *record)
{
    return record->kind == RECORD_REQUEST || record->kind == RECORD_CHANGE;
}

// Converts a record to an input, or returns false if it is not one. If record_has_input_message is
// true, the caller must decode the message and set `input->message`.
bool record_input(const struct journal_record *record, struct sim_input *input);
