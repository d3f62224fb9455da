// What one peer saw, from a file of `wend-client watch --record`, or of `watch --json`.
#pragma once

#include "proto/message.h"
#include "shared/base/indices.h"

struct logged_path {
    // It owns its points.
    struct message_path path;
    size_t line;
    // The recording has a path of that character and `seq`.
    bool matched;
};

// A stretch for which one character stayed in view.
struct view_span {
    uint32_t character;
    // Its paths, as indices into the peer's. Their `seq` rises. There are none if only its end is
    // in the file.
    index_array paths;
    // It lasted until the character left the world, or else at least until a time, which may be -1.
    bool ends_by_leaving;
    int64_t until_ms;
    // For the comparison: the recording has come to the stint's first path, and not to its leaving.
    bool current;
    // For one without paths: the last that was sent in time, unless the peer has it. It is owned.
    struct message *missed;
    int64_t missed_ms;
};

struct watch_log {
    ARRAY(struct logged_path) paths;
    // By character.
    ARRAY(struct view_span) spans;
    // It saw the whole world from one time to another. The span is empty if that is not known.
    int64_t everything_from_ms;
    int64_t everything_until_ms;
    // The number of a last line that was cut off and is left out, or 0.
    size_t cut_line;
};

// Call watch_log_finish whether or not it succeeds.
bool watch_log_read(struct watch_log *log, const char *path, struct error *error);
void watch_log_finish(struct watch_log *log);

// The first of a character's stints, or of the next character's. It may be the count.
size_t watch_log_find(const struct watch_log *log, uint32_t character);
