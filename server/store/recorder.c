#include "store/recorder.h"

#include "sim/state/authority.h"
#include "sim/state/restore.h"
#include "store/flush_policy.h"
#include "store/pending.h"
#include "store/recovery.h"
#include "store/throttle.h"
#include "store/writer.h"

enum {
    // A change forces an early flush, so its sender is charged this much for the extra row.
    ENTRY_OVERHEAD_BYTES = 64,
};

// What has become of the request that is being applied.
struct request_outcome {
    const struct sim_input *request;
    // If the request is a change, its answer is held here until it is on disk. Otherwise NULL.
    struct pending_change *change;
    bool is_answered;
    bool is_refused;
    // The request has caused something other than its own answer.
    bool has_effect;
    // The journal bytes of events about other clients, for which the sender is not charged.
    size_t others_bytes;
};

struct recorder {
    struct recorder_options options;
    struct database database;
    struct recovery recovery;
    struct writer *writer;
    struct sim *sim;
    // The server's callbacks, to which the recorder forwards.
    struct sim_options server;
    int64_t level;
    int64_t start_ms;
    int64_t now_ms;

    // True while an input is applied. Events at other times only send one peer its view, and are
    // not journalled.
    bool applying;
    // True while pending changes are being undone.
    bool rolls_back;
    // True while a finished search is applied, whose events are charged to the peer that asked.
    bool ends_search;
    // `outcome.request` is NULL between requests.
    struct request_outcome outcome;
    struct throttle *throttle;
    struct pending_changes pending;
    bool answer_awaited;

    // The records and collision times that have not been flushed yet.
    byte_array records;
    struct journal journal;
    time_array collisions;
    // The writer's numbers for the last entry and the last checkpoint that it was given.
    uint64_t last_entry;
    uint64_t checkpoint_entry;
    struct flush_policy flush_policy;
    // The number of the last entry that could not be written.
    uint64_t lost;
    bool failing;
    struct error failure;
};

static void send_to_client(void *context, uint32_t peer, const struct message *message)
{
    const struct recorder *recorder = context;
    recorder->server.emit(recorder->server.context,
                          &(struct sim_event){recorder->now_ms, peer, message});
}

static void answer(void *context, uint32_t peer, struct message message)
{
    throttle_send(((struct recorder *)context)->throttle, peer, &message);
}

// Returns the peer to charge for an event: the owner of its character, or else its recipient.
static uint32_t payer_of(const struct recorder *recorder, const struct sim_event *event)
{
    const struct message *message = event->message;
    struct authority_status status = {.owner = event->peer};
    if (message->type == MESSAGE_PATH) {
        authority_status_of(recorder->sim, message->path.character, &status);
    } else if (message->type == MESSAGE_CHARACTER) {
        authority_status_of(recorder->sim, message->character.id, &status);
    }
    return status.owner;
}

static void record_event(struct recorder *recorder, const struct sim_event *event)
{
    const struct sim_input *request = recorder->outcome.request;
    size_t bytes = recorder->records.count;
    journal_write_event(&recorder->journal, event);
    bytes = recorder->records.count - bytes;
    if (recorder->ends_search) {
        throttle_charge(recorder->throttle, payer_of(recorder, event),
                        throttle_budget_for(event->message->type), bytes);
    } else if (request && throttle_limits(recorder->throttle, request->peer) &&
               payer_of(recorder, event) != request->peer) {
        recorder->outcome.others_bytes += bytes;
    }
}

// Returns true if the event is an answer that must be held until its change is on disk.
static bool update_outcome(struct request_outcome *outcome, const struct sim_event *event)
{
    const struct message *message = event->message;
    if (outcome->is_answered || event->peer != outcome->request->peer ||
        message->request != outcome->request->message->request) {
        outcome->has_effect = true;
        return false;
    }
    outcome->is_answered = true;
    outcome->is_refused = message->type == MESSAGE_ERROR;
    if (!outcome->change || outcome->is_refused) {
        return false;
    }
    outcome->change->has_answer = true;
    outcome->change->answer = *message;
    if (message->type == MESSAGE_JOINED) {
        outcome->change->stored.character = message->character.id;
    }
    return true;
}

static void emit(void *context, const struct sim_event *event)
{
    struct recorder *recorder = context;
    if (recorder->applying) {
        record_event(recorder, event);
    }
    if (recorder->outcome.request && update_outcome(&recorder->outcome, event)) {
        return;
    }
    // Requests that undo edits have the number 0 and come from no client, so drop their errors.
    if (recorder->rolls_back && event->message->type == MESSAGE_ERROR &&
        event->message->request == 0) {
        return;
    }
    if (event->message->request != 0 && throttle_limits(recorder->throttle, event->peer)) {
        throttle_send(recorder->throttle, event->peer, event->message);
    } else {
        recorder->server.emit(recorder->server.context, event);
    }
}

static int64_t forward_budget(void *context, uint64_t plan)
{
    const struct sim_options *server = &((struct recorder *)context)->server;
    return server->budget(server->context, plan);
}

static void forward_timing(void *context, enum sim_plan_mark mark)
{
    const struct sim_options *server = &((struct recorder *)context)->server;
    server->timing(server->context, mark);
}

static void record_overrun(void *context, uint64_t plan)
{
    struct recorder *recorder = context;
    recorder->outcome.has_effect = true;
    journal_write(&recorder->journal, (struct journal_record){RECORD_OVERRAN, .plan = plan});
}

static void record_contact(void *context, int64_t now_ms, const struct sim_contact *contact)
{
    struct recorder *recorder = context;
    journal_write(&recorder->journal,
                  (struct journal_record){RECORD_CONTACT, now_ms, .contact = *contact});
    recorder->outcome.has_effect = true;
    ARRAY_PUSH(recorder->collisions, now_ms);
}

static void flush_entry(struct recorder *recorder)
{
    journal_write(&recorder->journal,
                  (struct journal_record){RECORD_TIME, .time_ms = recorder->now_ms});
    struct journal_entry entry = {ENTRY_RECORDS, recorder->now_ms, .data = recorder->records};
    recorder->flush_policy.bytes_since += entry.data.count;
    recorder->last_entry = writer_add(recorder->writer, entry, recorder->collisions);
    recorder->records = (byte_array){0};
    recorder->collisions = (time_array){0};
    recorder->journal.time_ms = 0;
    recorder->flush_policy.flushed_ms = recorder->now_ms;
    recorder->answer_awaited = false;
}

static struct journal_entry make_checkpoint(struct recorder *recorder, enum entry_kind kind)
{
    struct journal_entry entry = {kind, recorder->now_ms, .level = recorder->level};
    if (!checkpoint_write(&entry, recorder->sim, recorder->options.planner,
                          recorder->options.epoch_ms)) {
        ARRAY_FREE(entry.data);
    }
    recorder->flush_policy.checkpoint_ms = recorder->now_ms;
    recorder->flush_policy.checkpoint_bytes = entry.data.count;
    recorder->flush_policy.bytes_since = 0;
    return entry;
}

static void apply_writer_status(struct recorder *recorder, struct writer_status status)
{
    pending_acknowledge(&recorder->pending, status.stored);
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
        recorder->rolls_back = true;
        pending_roll_back(&recorder->pending, recorder->sim, recorder->now_ms,
                          recorder->failure.text);
        recorder->rolls_back = false;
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
        return flush_policy_checkpoint_is_due(&recorder->flush_policy, recorder->sim,
                                              recorder->now_ms);
    }
    // Retry only once the last ENTRY_START is known to be lost. Two would look like a restart.
    return recorder->lost >= recorder->checkpoint_entry &&
           flush_policy_retry_is_due(&recorder->flush_policy, recorder->sim, recorder->now_ms);
}

static bool is_entry_due(const struct recorder *recorder, struct writer_status status)
{
    enum flush_contents contents = recorder->records.count > 0 ? FLUSH_RECORDS : FLUSH_NO_RECORDS;
    if (recorder->answer_awaited && status.stored == recorder->last_entry) {
        contents = FLUSH_AWAITED_CHANGE;
    }
    return flush_policy_entry_is_due(&recorder->flush_policy, recorder->sim, contents,
                                     recorder->now_ms);
}

static void flush_if_due(struct recorder *recorder)
{
    struct writer_status status = writer_status(recorder->writer);
    apply_writer_status(recorder, status);
    if (is_checkpoint_due(recorder)) {
        flush_entry(recorder);
        struct journal_entry entry =
            make_checkpoint(recorder, recorder->failing ? ENTRY_START : ENTRY_CHECKPOINT);
        recorder->last_entry = writer_add(recorder->writer, entry, (time_array){0});
        recorder->checkpoint_entry = recorder->last_entry;
    } else if (is_entry_due(recorder, status)) {
        flush_entry(recorder);
    }
}

static void record_and_apply(struct recorder *recorder, const struct sim_input *input)
{
    if (input->kind != SIM_INPUT_TIME) {
        journal_write_input(&recorder->journal, input);
    }
    recorder->applying = true;
    sim_apply(recorder->sim, input);
    recorder->applying = false;
}

// A query or refused request that changed nothing can be left out of the journal.
static bool can_be_omitted(const struct request_outcome *outcome)
{
    bool is_query = throttle_budget_for(outcome->request->message->type) == THROTTLE_QUERIES;
    return !outcome->has_effect && outcome->is_answered && (outcome->is_refused || is_query);
}

// Applies and journals a request, and charges its sender. Returns false if it was refused.
static bool record_request(struct recorder *recorder, const struct sim_input *input,
                           struct pending_change *change)
{
    size_t bytes_before = recorder->records.count;
    int64_t time_before_ms = recorder->journal.time_ms;
    uint64_t plans_before = restore_plan_count(recorder->sim);
    recorder->outcome = (struct request_outcome){input, .change = change};
    record_and_apply(recorder, input);
    struct request_outcome outcome = recorder->outcome;
    recorder->outcome.request = NULL;
    if (throttle_limits(recorder->throttle, input->peer) && can_be_omitted(&outcome)) {
        recorder->records.count = bytes_before;
        recorder->journal.time_ms = time_before_ms;
        restore_set_plan_count(recorder->sim, plans_before);
    } else if (!sim_is_edit(recorder->sim, input)) {
        size_t bytes = recorder->records.count - bytes_before - outcome.others_bytes;
        throttle_charge(recorder->throttle, input->peer, throttle_budget_for(input->message->type),
                        bytes + (change ? ENTRY_OVERHEAD_BYTES : 0));
    }
    return !outcome.is_refused;
}

// Applies a change and adds it to the pending ones. It is an edit if it alters no stored character.
static void record_change(struct recorder *recorder, const struct sim_input *input,
                          struct stored_change stored)
{
    struct pending_change change = {recorder->last_entry + 1, input->peer, .stored = stored};
    if (stored.kind == STORED_UNCHANGED) {
        restore_prepare_undo(recorder->sim, input->message, &change.undo);
    }
    if (!record_request(recorder, input, &change)) {
        pending_change_finish(&change);
        return;
    }
    ARRAY_PUSH(recorder->pending.changes, change);
    recorder->answer_awaited = recorder->answer_awaited || change.has_answer;
}

// Executes a request that the throttle has let through. While writes fail, changes are refused,
// except those that only place a character and so risk no game data.
static void execute(void *context, uint32_t peer, const struct message *request)
{
    struct recorder *recorder = context;
    struct sim_input input = {SIM_INPUT_REQUEST, recorder->now_ms, peer, .message = request};
    struct stored_change change = restore_change_of(recorder->sim, &input);
    bool is_stored = change.kind != STORED_UNCHANGED || sim_is_edit(recorder->sim, &input);
    bool only_places = change.kind == STORED_PLACED || change.kind == STORED_JOINS_WITH_SAME_DATA;
    if (is_stored && !recorder->failing) {
        record_change(recorder, &input, change);
        return;
    }
    offline_character_finish(&change.before);
    if (!is_stored || only_places) {
        record_request(recorder, &input, NULL);
    } else {
        struct message_error cause = {REFUSAL_NOT_STORED, recorder->failure.text};
        answer(recorder, peer, (struct message){MESSAGE_ERROR, request->request, .error = cause});
    }
}

static void record_enter(struct recorder *recorder, const struct sim_input *input)
{
    size_t bytes_before = recorder->records.count;
    record_and_apply(recorder, input);
    throttle_enter(recorder->throttle, input->peer, &input->rights);
    throttle_charge(recorder->throttle, input->peer, THROTTLE_DATA,
                    recorder->records.count - bytes_before);
}

// The peer's delayed commands run first, so that game data sent just before leaving is stored.
static void record_exit(struct recorder *recorder, const struct sim_input *input)
{
    throttle_flush(recorder->throttle, input->peer);
    pending_forget_peer(&recorder->pending, input->peer);
    record_and_apply(recorder, input);
    throttle_exit(recorder->throttle, input->peer);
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
    // Advance the clock first, so that events that were already due precede the input.
    record_and_apply(recorder, &(struct sim_input){SIM_INPUT_TIME, .time_ms = input.time_ms});
    throttle_advance(recorder->throttle, input.time_ms);
    switch (input.kind) {
    case SIM_INPUT_TIME:
        flush_if_due(recorder);
        break;
    case SIM_INPUT_REQUEST:
        throttle_request(recorder->throttle, input.peer, input.message);
        break;
    case SIM_INPUT_ENTER:
        record_enter(recorder, &input);
        break;
    case SIM_INPUT_EXIT:
        record_exit(recorder, &input);
        break;
    default:
        recorder->ends_search = input.kind == SIM_INPUT_SEARCHED;
        record_and_apply(recorder, &input);
        recorder->ends_search = false;
    }
}

static void flush(void *context, uint32_t peer)
{
    throttle_flush(((struct recorder *)context)->throttle, peer);
}

static bool start(struct recorder *recorder, struct error *error)
{
    struct writer_options options = {.keep_ms = recorder->options.keep_ms};
    recorder->throttle = throttle_create(
        recorder->sim, (struct throttle_options){execute, send_to_client, recorder});
    bool resumed = recovery_resume(&recorder->recovery, recorder->sim, &recorder->options,
                                   &options.level, error);
    recovery_finish(&recorder->recovery);
    if (resumed) {
        recorder->level = options.level.id;
        recorder->last_entry = WRITER_FIRST_ENTRY;
        recorder->writer = writer_create(&recorder->database,
                                         make_checkpoint(recorder, ENTRY_START), options, error);
    }
    if (!recorder->writer) {
        return error_prefix(error, "%s", recorder->options.path);
    }
    apply_writer_status(recorder, writer_status(recorder->writer));
    return true;
}

static struct sim *create(void *context, const struct world *world, struct nav *nav,
                          struct sim_options server, struct error *error)
{
    struct recorder *recorder = context;
    struct sim_options own = {
        .start_ms = recorder->start_ms,
        .emit = emit,
        .budget = server.budget ? forward_budget : NULL,
        .overran = record_overrun,
        .timing = server.timing ? forward_timing : NULL,
        .context = recorder,
        .on_contact = record_contact,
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
    return (struct sim_driver){
        create, apply, world_time_ms, .context = recorder, .trouble = trouble, .flush = flush};
}

struct recorder *recorder_create(const struct world *world, struct recorder_options options,
                                 struct error *error)
{
    struct recorder *recorder = memory_alloc(1, sizeof *recorder);
    recorder->options = options;
    recorder->pending = (struct pending_changes){answer, .context = recorder};
    recorder->journal.codec = codec_writer(&recorder->records);
    if (!database_open_to_write(&recorder->database, options.path, error) ||
        !recovery_init(&recorder->recovery, &recorder->database, world, &options, error)) {
        error_prefix(error, "%s", options.path);
        recorder_destroy(recorder, error);
        return NULL;
    }
    recorder->start_ms = recovery_start_ms(&recorder->recovery, &options);
    recorder->now_ms = recorder->start_ms;
    recorder->flush_policy =
        (struct flush_policy){.keep_ms = options.keep_ms, .flushed_ms = recorder->start_ms};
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
                      (struct journal_record){RECORD_STOP, .time_ms = recorder->now_ms});
        flush_entry(recorder);
        written = writer_destroy(recorder->writer, error) ||
                  error_prefix(error, "%s lacks the end of this run", recorder->options.path);
    }
    pending_finish(&recorder->pending);
    throttle_destroy(recorder->throttle);
    batch_finish(&recorder->journal.batch);
    recovery_finish(&recorder->recovery);
    database_close(&recorder->database);
    free(recorder);
    return written;
}
