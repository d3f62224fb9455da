// Reads a node's recording, and prints `TIME +ID` when the node gained authority over a character
// and `TIME -ID` when it lost that. The last line is `TIME end`.
#include "store/playback.h"

#include <inttypes.h>
#include <stdio.h>

static void print_change(void *context, const struct journal_record *record,
                         const struct message *message)
{
    (void)context;
    if (record->kind == RECORD_IMPORT && record->import != SIM_IMPORT_GHOST) {
        printf("%" PRId64 " +%u\n", record->time_ms, record->character);
    } else if (record->kind == RECORD_RELEASE) {
        printf("%" PRId64 " -%u\n", record->time_ms, record->character);
    } else if (message && message->type == MESSAGE_JOINED) {
        printf("%" PRId64 " +%u\n", record->time_ms, message->character.id);
    } else if (message && message->type == MESSAGE_CHARACTER_GONE) {
        printf("%" PRId64 " -%u\n", record->time_ms, message->character.id);
    }
}

int main(int argc, char **argv)
{
    struct error error = {"usage: authority_log DB"};
    struct database database = {0};
    struct recording recording = {0};
    struct playback playback = {.recording = &recording};
    struct playback_callbacks listener = {.on_record = print_change};
    bool read = argc == 2 && database_open_to_read(&database, argv[1], &error) &&
                recording_init(&recording, &database, &error) &&
                playback_seek(&playback, recording.start_ms, &error) &&
                playback_run(&playback, recording.end_ms, listener, &error);
    if (read) {
        printf("%" PRId64 " end\n", recording.end_ms);
    } else {
        fprintf(stderr, "%s\n", error.text);
    }
    playback_finish(&playback);
    recording_finish(&recording);
    database_close(&database);
    return read ? 0 : 1;
}
