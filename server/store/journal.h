// The records of a journal entry: the simulation's inputs and what each caused, in order.
#pragma once

#include "proto/batch.h"
#include "sim/sim.h"
#include "sim/state/codec.h"

// These numbers are stored. A reader skips a kind that it does not know.
enum record_kind {
    // All that fell due up to its time has been recorded. Each entry ends with one.
    RECORD_TIME = 0,
    RECORD_ENTER = 1,
    RECORD_EXIT = 2,
    RECORD_REQUEST = 3,
    RECORD_SEARCHED = 4,
    RECORD_OVERRAN = 5,
    RECORD_EVENT = 6,
    RECORD_CONTACT = 7,
    // The server stopped in good order.
    RECORD_STOP = 8,
    // What a node of a cluster had from the others.
    RECORD_IDS = 9,
    RECORD_GHOST = 10,
    RECORD_IMPORT = 11,
    RECORD_RELEASE = 12,
    RECORD_CHANGE = 13,
};

struct record {
    enum record_kind kind;
    int64_t time_ms;
    uint32_t peer;
    uint64_t plan;
    // A request, a change or an event, as a batch of that one message. Or an input's bytes.
    struct bytes packet;
    struct sim_contact contact;
    struct sim_rights rights;
    uint32_t character;
    uint32_t id_count;
    enum sim_import import;
};

// Set `codec`, and zero the rest.
struct journal {
    struct codec codec;
    // That of the last record.
    int64_t time_ms;
    struct batch batch;
};

void journal_write(struct journal *journal, struct record record);
// Each takes its time from its argument.
void journal_write_input(struct journal *journal, const struct sim_input *input);
void journal_write_event(struct journal *journal, const struct sim_event *event);

// An event's packet as it is stored: an error has no text, since that may change between releases.
// It is valid until the batch next changes.
struct bytes journal_packet(struct batch *batch, const struct message *message);

// Returns false at the end, and if the codec has failed.
bool journal_read(struct journal *journal, struct record *record);

// Decodes a record's packet. BATCH_END means a type of message that this release does not know.
enum batch_result record_message(const struct record *record, struct batch_reader *reader,
                                 struct message *message);

static inline bool record_has_input_message(const struct record *record)
{
    return record->kind == RECORD_REQUEST || record->kind == RECORD_CHANGE;
}

// Returns false if the record is no input. The caller sets `message`, if it has one.
bool record_input(const struct record *record, struct sim_input *input);
