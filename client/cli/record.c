#include "client/cli/record.h"

#include "client/json/json.h"
#include "shared/cli/files.h"

#include <errno.h>
#include <string.h>

enum {
    // Allowances in real time for how far this clock may be behind the server's, and for how long a
    // message may take.
    CLOCK_SKEW_MS = 250,
    DELAY_MS = 1000,
};

static void write_line(struct watch_record *record, json_t *line)
{
    bool written = json_dumpf(line, record->file, JSON_COMPACT | JSON_REAL_PRECISION(15)) == 0 &&
                   fputc('\n', record->file) != EOF && fflush(record->file) == 0;
    if (!written && record->failure == 0) {
        record->failure = errno ? errno : EIO;
    }
    json_decref(line);
}

static void write_time(struct watch_record *record, const char *event,
                       const struct wend_client *client, double real_offset_ms)
{
    json_int_t time_ms =
        wend_client_time_ms(client) + llround(real_offset_ms * fmax(record->rate, 1));
    write_line(record, json_pack("{ss sI}", "event", event, "time_ms", time_ms > 0 ? time_ms : 0));
}

static void write_character_gone(struct watch_record *record, const struct wend_event *event)
{
    json_t *line = json_pack("{ss sI}", "event", event->out_of_view ? "out_of_view" : "left",
                             "character", (json_int_t)event->character);
    if (event->out_of_view) {
        json_object_set_new(line, "time_ms", json_integer(event->time_ms));
    }
    write_line(record, line);
}

bool record_open(struct watch_record *record, struct error *error)
{
    if (!record->path) {
        return true;
    }
    if (file_is_database(record->path)) {
        return error_set(error,
                         "%s is a database, which --record would overwrite; give a file of "
                         "its own, such as peer.jsonl",
                         record->path);
    }
    record->file = fopen(record->path, "w");
    return record->file || error_set(error, "%s: %s", record->path, strerror(errno));
}

void record_event(struct watch_record *record, const struct wend_client *client,
                  const struct wend_event *event)
{
    if (!record->file) {
        return;
    }
    if (event->type == WEND_EVENT_PATH) {
        write_line(record, json_path(event->path));
    } else if (event->type == WEND_EVENT_CHARACTER_GONE) {
        write_character_gone(record, event);
    } else if (event->type == WEND_EVENT_CONNECTED) {
        record->connected = true;
        write_line(record, json_pack("{ss}", "event", "joined"));
    } else if (event->type == WEND_EVENT_RESET || event->type == WEND_EVENT_RECONNECTING) {
        record->connected = record->connected && event->type == WEND_EVENT_RESET;
        write_line(record, json_pack("{ss}", "event", "reset"));
    } else if (event->type == WEND_EVENT_READY && record->sees_everything) {
        write_time(record, "everything", client, CLOCK_SKEW_MS);
    } else if (event->type == WEND_EVENT_REFUSED) {
        record->sees_everything = false;
        write_line(record, json_pack("{ss}", "event", "reset"));
    } else if (event->type == WEND_EVENT_CLOCK) {
        record->rate = event->rate;
    }
}

bool record_close(struct watch_record *record, const struct wend_client *client, bool completed,
                  struct error *error)
{
    if (!record->file) {
        return true;
    }
    if (completed && record->connected) {
        write_time(record, "end", client, -DELAY_MS - wend_client_round_trip_ms(client));
    }
    if (fclose(record->file) != 0 && record->failure == 0) {
        record->failure = errno;
    }
    return record->failure == 0 ||
           error_set(error, "%s: %s", record->path, strerror(record->failure));
}
