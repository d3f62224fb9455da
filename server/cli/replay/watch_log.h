// Reads what one peer saw, from the output of `wend-client watch --record` or `watch --json`.
#pragma once

#include "proto/message.h"
#include "shared/base/indices.h"

struct logged_path {
    // The log owns the path's points.
    struct message_path path;
    size_t line;
    // Set by the comparison if the recording has a path with the same character and `seq`.
    bool matched;
};

// A period during which one character stayed in the peer's view.
struct view_span {
    uint32_t character;
    // Indices into the log's paths, in order of `seq`. It is empty if the log has only the
    // departure.
    index_array paths;
    // The span lasted until the character left the world, or else at least until `until_ms`, which
    // is -1 if it is not known.
    bool ends_by_leaving;
    int64_t until_ms;
    // Set by the comparison from the span's first path until the character leaves the world.
    bool current;
    // For a span with no paths, an owned copy of the last path that the peer should have received,
    // or NULL if it did receive it.
    struct message *missed;
    int64_t missed_ms;
};

struct watch_log {
    ARRAY(struct logged_path) paths;
    // The spans are sorted by character.
    ARRAY(struct view_span) spans;
    // The period in which the peer saw the whole world. It is empty if that is not known.
    int64_t everything_from_ms;
    int64_t everything_until_ms;
    // The number of a last line that was cut off and is left out, or 0.
    size_t cut_line;
};

// Call watch_log_finish whether or not it succeeds.
bool watch_log_read(struct watch_log *log, const char *path, struct error *error);
void watch_log_finish(struct watch_log *log);

// Returns the index of the first span whose character is at least the given one, or the count.
size_t watch_log_find(const struct watch_log *log, uint32_t character);
