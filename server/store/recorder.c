#include "store/recorder.h"

#include "sim/heritage.h"
#include "store/cadence.h"
#include "store/recovery.h"
#include "store/writer.h"

#include <string.h>

// One that has been applied, and is not yet on disk.
struct edit {
    uint64_t entry;
    uint32_t peer;
    // 0 if nobody awaits an answer.
    uint32_t request;
    message_list undo;
};

struct recorder {
    struct recorder_options options;
    struct database database;
    struct recovery recovery;
    struct writer *writer;
    struct sim *sim;
    // The server's own.
    struct sim_options server;
    int64_t level;
    int64_t start_ms;
    int64_t now_ms;

    // Events are journalled only while an input is applied. Others show one peer its view.
    bool applying;
    // The edit that is being applied, and whether that was refused.
    const struct sim_input *editing;
    bool refused;
    // Oldest first.
    ARRAY(struct edit) edits;
    bool answer_awaited;

    // The entry in hand.
    byte_array records;
    struct journal journal;
    time_array collisions;
    uint64_t last_entry;
    uint64_t checkpoint_entry;
    struct cadence cadence;
    // The last entry that is known to be lost, and why.
    uint64_t lost;
    bool failing;
    struct error failure;
};

static void answer(const struct recorder *recorder, uint32_t peer, struct message message)
{
    recorder->server.emit(recorder->server.context,
                          &(struct sim_event){recorder->now_ms, peer, &message});
}

static void emit(void *context, const struct sim_event *event)
{
    struct recorder *recorder = context;
    const struct message *message = event->message;
    if (recorder->applying) {
        journal_write_event(&recorder->journal, event);
    }
    const struct sim_input *edit = recorder->editing;
    if (edit && event->peer == edit->peer && message->request == edit->message->request) {
        recorder->refused = message->type == MESSAGE_ERROR;
        if (message->type == MESSAGE_DONE || !recorder->applying) {
            return;
        }
    }
    recorder->server.emit(recorder->server.context, event);
}

static int64_t ask_budget(void *context, uint64_t plan)
{
    const struct sim_options *server = &((struct recorder *)context)->server;
    return server->budget(server->context, plan);
}

static void time_plan(void *context, enum sim_plan_mark mark)
{
    const struct sim_options *server = &((struct recorder *)context)->server;
    server->timing(server->context, mark);
}

static void note_overrun(void *context, uint64_t plan)
{
    struct recorder *recorder = context;
    journal_write(&recorder->journal, (struct record){RECORD_OVERRAN, .plan = plan});
}

static void note_meeting(void *context, int64_t now_ms, const struct sim_meeting *meeting)
{
    struct recorder *recorder = context;
    journal_write(&recorder->journal, (struct record){RECORD_MEETING, now_ms, .meeting = *meeting});
    ARRAY_PUSH(recorder->collisions, now_ms);
}

static void cut(struct recorder *recorder)
{
    journal_write(&recorder->journal, (struct record){RECORD_TIME, .time_ms = recorder->now_ms});
    struct entry entry = {ENTRY_RECORDS, recorder->now_ms, .data = recorder->records};
    recorder->cadence.bytes_since += entry.data.count;
    recorder->last_entry = writer_add(recorder->writer, entry, recorder->collisions);
    recorder->records = (byte_array){0};
    recorder->collisions = (time_array){0};
    recorder->journal.time_ms = 0;
    recorder->cadence.cut_ms = recorder->now_ms;
    recorder->answer_awaited = false;
}

static struct entry make_checkpoint(struct recorder *recorder, enum entry_kind kind)
{
    struct entry entry = {kind, recorder->now_ms, .level = recorder->level};
    if (!checkpoint_write(&entry, recorder->sim, recorder->options.planner,
                          recorder->options.epoch_ms)) {
        ARRAY_FREE(entry.data);
    }
    recorder->cadence.checkpoint_ms = recorder->now_ms;
    recorder->cadence.checkpoint_bytes = entry.data.count;
    recorder->cadence.bytes_since = 0;
    return entry;
}

static void refuse_edit(const struct recorder *recorder, uint32_t peer, uint32_t request)
{
    struct message_error cause = {REFUSAL_NOT_STORED, recorder->failure.text};
    answer(recorder, peer, (struct message){MESSAGE_ERROR, request, .error = cause});
}

// The journal is broken off by now, so it need not hear of the peer that does this.
static void take_back_edits(struct recorder *recorder)
{
    struct sim_input input = {SIM_INPUT_ENTER, recorder->now_ms, sim_vacant_peer(recorder->sim),
                              .rights.edit = true};
    sim_apply(recorder->sim, &input);
    input.kind = SIM_INPUT_REQUEST;
    recorder->editing = &input;
    while (recorder->edits.count > 0) {
        struct edit *edit = &recorder->edits.items[--recorder->edits.count];
        for (size_t i = 0; i < edit->undo.count; i++) {
            input.message = edit->undo.items[i];
            sim_apply(recorder->sim, &input);
        }
        if (edit->request != 0) {
            refuse_edit(recorder, edit->peer, edit->request);
        }
        message_list_finish(&edit->undo);
    }
    recorder->editing = NULL;
    input.kind = SIM_INPUT_EXIT;
    sim_apply(recorder->sim, &input);
}

static void acknowledge_edits(struct recorder *recorder, uint64_t stored)
{
    size_t count = 0;
    for (; count < recorder->edits.count && recorder->edits.items[count].entry <= stored; count++) {
        struct edit *edit = &recorder->edits.items[count];
        if (edit->request != 0) {
            answer(recorder, edit->peer, (struct message){MESSAGE_DONE, .request = edit->request});
        }
        message_list_finish(&edit->undo);
    }
    if (count > 0) {
        recorder->edits.count -= count;
        memmove(recorder->edits.items, recorder->edits.items + count,
                recorder->edits.count * sizeof *recorder->edits.items);
    }
}

static void hear_from_writer(struct recorder *recorder, struct writer_status status)
{
    acknowledge_edits(recorder, status.stored);
    bool failing = status.lost > status.stored;
    recorder->lost = status.lost;
    if (failing == recorder->failing) {
        return;
    }
    recorder->failing = failing;
    struct error warning;
    if (failing) {
        struct error cause = writer_failure(recorder->writer);
        bool keeps_edits = recorder->options.epoch_ms == 0;
        error_set(&recorder->failure, "the server cannot %s: %s",
                  keeps_edits ? "store edits" : "record", cause.text);
        take_back_edits(recorder);
        error_set(&warning, "cannot write %s, so %snothing is recorded: %s", recorder->options.path,
                  keeps_edits ? "edits are refused and " : "", cause.text);
    } else {
        error_set(&warning, "%s is being written again", recorder->options.path);
    }
    recorder->options.warn(warning.text);
}

static bool is_checkpoint_due(const struct recorder *recorder)
{
    if (!recorder->failing) {
        return cadence_checkpoint_is_due(&recorder->cadence, recorder->sim, recorder->now_ms);
    }
    // One start at a time, or the second would look like a restart.
    return recorder->lost >= recorder->checkpoint_entry &&
           cadence_retry_is_due(&recorder->cadence, recorder->sim, recorder->now_ms);
}

static bool is_entry_due(const struct recorder *recorder, struct writer_status status)
{
    enum cadence_load load = recorder->records.count > 0 ? CADENCE_RECORDS : CADENCE_EMPTY;
    if (recorder->answer_awaited && status.stored == recorder->last_entry) {
        load = CADENCE_AWAITED_EDIT;
    }
    return cadence_entry_is_due(&recorder->cadence, recorder->sim, load, recorder->now_ms);
}

static void tend(struct recorder *recorder)
{
    struct writer_status status = writer_status(recorder->writer);
    hear_from_writer(recorder, status);
    if (is_checkpoint_due(recorder)) {
        cut(recorder);
        struct entry entry =
            make_checkpoint(recorder, recorder->failing ? ENTRY_START : ENTRY_CHECKPOINT);
        recorder->last_entry = writer_add(recorder->writer, entry, (time_array){0});
        recorder->checkpoint_entry = recorder->last_entry;
    } else if (is_entry_due(recorder, status)) {
        cut(recorder);
    }
}

static void record(struct recorder *recorder, const struct sim_input *input)
{
    if (input->kind != SIM_INPUT_TIME) {
        journal_write_input(&recorder->journal, input);
    }
    recorder->applying = true;
    sim_apply(recorder->sim, input);
    recorder->applying = false;
}

static void record_edit(struct recorder *recorder, const struct sim_input *input)
{
    struct edit edit = {recorder->last_entry + 1, input->peer, .request = input->message->request};
    if (recorder->failing) {
        refuse_edit(recorder, edit.peer, edit.request);
        return;
    }
    heritage_prepare_undo(recorder->sim, input->message, &edit.undo);
    recorder->editing = input;
    recorder->refused = false;
    record(recorder, input);
    recorder->editing = NULL;
    if (recorder->refused) {
        message_list_finish(&edit.undo);
        return;
    }
    ARRAY_PUSH(recorder->edits, edit);
    recorder->answer_awaited = recorder->answer_awaited || edit.request != 0;
}

static int64_t world_time_ms(void *context, int64_t now_ms)
{
    return ((struct recorder *)context)->start_ms + now_ms;
}

static void apply(void *context, const struct sim_input *given)
{
    struct recorder *recorder = context;
    struct sim_input input = *given;
    input.time_ms = max_i64(world_time_ms(recorder, given->time_ms), recorder->now_ms);
    recorder->now_ms = input.time_ms;
    // What falls due first is journalled first.
    record(recorder, &(struct sim_input){SIM_INPUT_TIME, .time_ms = input.time_ms});
    for (size_t i = 0; input.kind == SIM_INPUT_EXIT && i < recorder->edits.count; i++) {
        if (recorder->edits.items[i].peer == input.peer) {
            recorder->edits.items[i].request = 0;
        }
    }
    if (input.kind == SIM_INPUT_TIME) {
        tend(recorder);
    } else if (sim_is_edit(recorder->sim, &input)) {
        record_edit(recorder, &input);
    } else {
        record(recorder, &input);
    }
}

static bool start(struct recorder *recorder, struct error *error)
{
    bool resumed = recovery_resume(&recorder->recovery, &recorder->database, recorder->sim,
                                   &recorder->options, &recorder->level, error);
    recovery_finish(&recorder->recovery);
    if (resumed) {
        struct entry first = make_checkpoint(recorder, ENTRY_START);
        recorder->writer =
            writer_create(&recorder->database, &first, recorder->options.keep_ms, error);
        ARRAY_FREE(first.data);
    }
    return recorder->writer || error_prefix(error, "%s", recorder->options.path);
}

static struct sim *create(void *context, const struct world *world, struct nav *nav,
                          struct sim_options server, struct error *error)
{
    struct recorder *recorder = context;
    struct sim_options own = {
        .start_ms = recorder->start_ms,
        .emit = emit,
        .budget = server.budget ? ask_budget : NULL,
        .overran = note_overrun,
        .timing = server.timing ? time_plan : NULL,
        .context = recorder,
        .meets = note_meeting,
    };
    recorder->server = server;
    recorder->sim = sim_create(world, nav, own, error);
    if (recorder->sim && !start(recorder, error)) {
        sim_destroy(recorder->sim);
        recorder->sim = NULL;
    }
    return recorder->sim;
}

static const char *trouble(void *context)
{
    const struct recorder *recorder = context;
    return recorder->failing ? recorder->failure.text : NULL;
}

struct sim_driver recorder_driver(struct recorder *recorder)
{
    return (struct sim_driver){create, apply, world_time_ms, .context = recorder,
                               .trouble = trouble};
}

struct recorder *recorder_create(const struct world *world, struct recorder_options options,
                                 struct error *error)
{
    struct recorder *recorder = memory_alloc(1, sizeof *recorder);
    recorder->options = options;
    recorder->journal.codec = codec_writer(&recorder->records);
    if (!database_open_to_write(&recorder->database, options.path, error) ||
        !recovery_init(&recorder->recovery, &recorder->database, world, &options, error)) {
        error_prefix(error, "%s", options.path);
        recorder_destroy(recorder, error);
        return NULL;
    }
    recorder->start_ms = recovery_start_ms(&recorder->recovery, &options);
    recorder->now_ms = recorder->start_ms;
    recorder->cadence = (struct cadence){.keep_ms = options.keep_ms, .cut_ms = recorder->start_ms};
    return recorder;
}

bool recorder_destroy(struct recorder *recorder, struct error *error)
{
    if (!recorder) {
        return true;
    }
    bool written = true;
    if (recorder->writer) {
        journal_write(&recorder->journal,
                      (struct record){RECORD_STOP, .time_ms = recorder->now_ms});
        cut(recorder);
        written = writer_destroy(recorder->writer, error) ||
                  error_prefix(error, "%s lacks the end of this run", recorder->options.path);
    }
    for (size_t i = 0; i < recorder->edits.count; i++) {
        message_list_finish(&recorder->edits.items[i].undo);
    }
    ARRAY_FREE(recorder->edits);
    batch_finish(&recorder->journal.batch);
    recovery_finish(&recorder->recovery);
    database_close(&recorder->database);
    free(recorder);
    return written;
}
