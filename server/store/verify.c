#include "store/verify.h"

#include "ground/import.h"
#include "sim/state/snapshot.h"

#include <string.h>

struct verifier {
    struct recording *recording;
    struct nav_options options;
    struct verify_result *result;
    struct nav *nav;
    struct sim *sim;

    struct journal_entry entry;
    // The ids of this entry's path requests that overran their budget when they were recorded, in
    // order, and how many of them the simulation has made so far.
    ARRAY(uint64_t) overruns;
    size_t overruns_made;
    // A second cursor in the entry, which finds the next recorded event, and its count of them.
    struct journal expected;
    uint64_t events_found;
    // The request that was applied last.
    struct journal_record request;
    byte_array request_packet;

    struct batch_reader *input_reader;
    struct batch_reader *event_reader;
    struct batch simulated;
    struct batch recorded;
};

static struct message *copy_message(struct verifier *verifier, const struct journal_record *record)
{
    struct message message;
    bool known =
        record && record_message(record, verifier->event_reader, &message) == BATCH_MESSAGE;
    return known ? message_copy(&message) : NULL;
}

static void note_difference(struct verifier *verifier, const struct journal_record *recorded,
                            const struct sim_event *simulated)
{
    struct verify_result *result = verifier->result;
    result->differs = true;
    result->time_ms = min_i64(recorded ? recorded->time_ms : INT64_MAX,
                              simulated ? simulated->time_ms : INT64_MAX);
    // If the times differ, only the earlier event is reported: the other side lacks it.
    if (recorded && recorded->time_ms == result->time_ms) {
        result->recorded = copy_message(verifier, recorded);
    }
    if (simulated && simulated->time_ms == result->time_ms) {
        result->simulated = message_copy(simulated->message);
    }
    result->request = copy_message(verifier, &verifier->request);
    result->request_ms = verifier->request.time_ms;
}

static bool find_event(struct verifier *verifier, struct journal_record *record)
{
    while (journal_read(&verifier->expected, record)) {
        if (record->kind == RECORD_EVENT) {
            verifier->events_found++;
            return true;
        }
    }
    return false;
}

// An older release may have written the same message in fewer fields.
static bool same_message(struct verifier *verifier, const struct journal_record *recorded,
                         const struct message *simulated)
{
    struct bytes packet = journal_packet(&verifier->simulated, simulated);
    struct message message;
    return bytes_equal(packet, recorded->packet) ||
           (record_message(recorded, verifier->event_reader, &message) == BATCH_MESSAGE &&
            bytes_equal(packet, journal_packet(&verifier->recorded, &message)));
}

static void compare_event(void *context, const struct sim_event *event)
{
    struct verifier *verifier = context;
    struct journal_record recorded;
    if (verifier->result->differs) {
        return;
    }
    if (!find_event(verifier, &recorded)) {
        note_difference(verifier, NULL, event);
    } else if (recorded.time_ms != event->time_ms || recorded.peer != event->peer ||
               !same_message(verifier, &recorded, event->message)) {
        note_difference(verifier, &recorded, event);
    } else {
        verifier->result->events++;
    }
}

// Makes exactly those path requests overrun that did so when they were recorded.
static int64_t recorded_budget(void *context, uint64_t plan)
{
    struct verifier *verifier = context;
    if (verifier->overruns_made < verifier->overruns.count &&
        verifier->overruns.items[verifier->overruns_made] == plan) {
        verifier->overruns_made++;
        return 0;
    }
    return NAV_UNLIMITED;
}

static void stop(struct verifier *verifier)
{
    sim_destroy(verifier->sim);
    nav_destroy(verifier->nav);
    verifier->sim = NULL;
    verifier->nav = NULL;
}

static bool start(struct verifier *verifier, int64_t id, struct error *error)
{
    struct checkpoint_header header;
    struct recorded_level level;
    stop(verifier);
    if (verifier->entry.kind == ENTRY_RECORDS ||
        !checkpoint_read_header(&verifier->entry, &header)) {
        return recording_damaged(id, error);
    }
    if (!recording_level(verifier->recording, header.level, &level, error) ||
        !ground_import(level.world, &verifier->options.baking, error)) {
        return false;
    }
    memcpy(verifier->result->release, header.release, sizeof header.release);
    verifier->result->had_voxel_ground = level.world->had_voxel_ground;
    verifier->request = (struct journal_record){0};
    verifier->options.planner = header.planner;
    verifier->nav = nav_create(level.world, &verifier->options);
    struct sim_options options = {
        .emit = compare_event, .budget = recorded_budget, .context = verifier};
    verifier->sim = sim_create(level.world, verifier->nav, options, error);
    return verifier->sim && (checkpoint_restore(&verifier->entry, verifier->sim, snapshot_code) ||
                             recording_damaged(id, error));
}

static void gather_overruns(struct verifier *verifier, struct journal journal)
{
    struct journal_record record;
    verifier->overruns.count = 0;
    verifier->overruns_made = 0;
    while (journal_read(&journal, &record)) {
        if (record.kind == RECORD_OVERRAN) {
            ARRAY_PUSH(verifier->overruns, record.plan);
        }
    }
}

// Applies an input, after checking that the `events_before` events that precede it in the entry
// have occurred. Returns false if the input is damaged.
static bool run_input(struct verifier *verifier, const struct journal_record *record,
                      struct sim_input input, uint64_t events_before)
{
    struct journal_record missing;
    struct message message;
    sim_apply(verifier->sim, &(struct sim_input){SIM_INPUT_TIME, .time_ms = input.time_ms});
    if (!verifier->result->differs && verifier->events_found < events_before &&
        find_event(verifier, &missing)) {
        note_difference(verifier, &missing, NULL);
    }
    if (verifier->result->differs || input.kind == SIM_INPUT_TIME) {
        return true;
    }
    if (record_has_input_message(record)) {
        if (record_message(record, verifier->input_reader, &message) != BATCH_MESSAGE) {
            return false;
        }
        input.message = &message;
        byte_array_set(&verifier->request_packet, record->packet);
        verifier->request = *record;
        verifier->request.packet = bytes_of(&verifier->request_packet);
    }
    if (!sim_fits(verifier->sim, &input)) {
        return false;
    }
    verifier->result->inputs++;
    sim_apply(verifier->sim, &input);
    return true;
}

static bool run_records(struct verifier *verifier)
{
    struct journal journal = {.codec = codec_reader(bytes_of(&verifier->entry.data))};
    gather_overruns(verifier, journal);
    verifier->expected = journal;
    verifier->events_found = 0;
    uint64_t events = 0;
    struct journal_record record;
    while (!verifier->result->differs && journal_read(&journal, &record)) {
        struct sim_input input;
        events += record.kind == RECORD_EVENT;
        if (record_input(&record, &input) && !run_input(verifier, &record, input, events)) {
            return false;
        }
    }
    return verifier->result->differs ||
           (!journal.codec.failed && journal.time_ms == verifier->entry.time_ms);
}

static bool run_entry(struct verifier *verifier, int64_t id, struct error *error)
{
    if (!recording_read(verifier->recording, id, &verifier->entry, error)) {
        return false;
    }
    if (!verifier->sim) {
        verifier->result->from_ms = verifier->entry.time_ms;
    }
    if (!verifier->sim || verifier->entry.kind == ENTRY_START) {
        return start(verifier, id, error);
    }
    if (verifier->entry.kind == ENTRY_CHECKPOINT) {
        snapshot_settle(verifier->sim);
        return true;
    }
    return run_records(verifier) || recording_damaged(id, error);
}

bool verify_recording(struct recording *recording, int64_t from_ms, int64_t until_ms,
                      struct nav_options options, struct verify_result *result, struct error *error)
{
    struct verifier verifier = {recording, options, result, .input_reader = batch_reader_create(),
                                .event_reader = batch_reader_create()};
    *result = (struct verify_result){0};
    int64_t id = 0;
    bool running = recording_find_checkpoint(recording, from_ms - 1, &id, error);
    for (; running && !result->differs && id <= recording->last_entry &&
           verifier.entry.time_ms <= until_ms;
         id++) {
        running = run_entry(&verifier, id, error);
    }
    stop(&verifier);
    ARRAY_FREE(verifier.entry.data);
    ARRAY_FREE(verifier.overruns);
    ARRAY_FREE(verifier.request_packet);
    batch_reader_destroy(verifier.input_reader);
    batch_reader_destroy(verifier.event_reader);
    batch_finish(&verifier.simulated);
    batch_finish(&verifier.recorded);
    return running;
}

void verify_result_finish(struct verify_result *result)
{
    free(result->recorded);
    free(result->simulated);
    free(result->request);
}
