// The modes of `wend replay`, with the options and the printing that they share.
#pragma once

#include "cli/svg/diagram.h"
#include "shared/cli/output.h"
#include "store/playback.h"

#define REPLAY_COMMAND "wend replay"

struct replay {
    const char *path;
    struct recording recording;
    bool json;
    // The range of time to cover, including both ends.
    int64_t from_ms;
    int64_t until_ms;
    // The character to list, or 0 for all.
    uint32_t character;
    // A bit for each `enum path_reason` to list, or 0 for all.
    uint32_t reasons;
    const char *svg_path;
    struct diagram_storey storey;
};

// Each returns the exit status, and has reported any error.
int replay_list(struct replay *replay);
int replay_verify(struct replay *replay);
int replay_compare(struct replay *replay, char *const *paths, size_t count);

// Prints the error after the recording's name, and returns the exit status.
int replay_fail(const struct replay *replay, struct error *error);

// Returns a path event in the form that `wend-client watch` prints.
json_t *replay_path_json(const struct message_path *path);
// Both print one line of text that begins with `prefix`.
void replay_print_path(const char *prefix, const struct message_path *path);
void replay_print_points(const char *prefix, const struct point3 *points, size_t count);
