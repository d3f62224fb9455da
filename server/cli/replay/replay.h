// What the parts of `wend replay` share.
#pragma once

#include "shared/cli/output.h"
#include "store/playback.h"

#define REPLAY_COMMAND "wend replay"

struct replay {
    const char *path;
    struct recording recording;
    bool json;
    // Both ends count.
    int64_t from_ms;
    int64_t until_ms;
    // 0 for all.
    uint32_t character;
    // A bit for each reason, or 0 for all.
    uint32_t reasons;
    const char *svg_path;
};

// Each returns the exit status, and has reported any error.
int replay_list(struct replay *replay);
int replay_verify(struct replay *replay);
int replay_compare(struct replay *replay, char *const *paths, size_t count);

// Reports an error of the recording's, and returns the exit status.
int replay_fail(const struct replay *replay, struct error *error);

// As `wend-client watch` prints it.
json_t *replay_path_json(const struct message_path *path);
// Both print one line for people, after a heading.
void replay_print_path(const char *prefix, const struct message_path *path);
void replay_print_points(const char *prefix, const struct point3 *points, size_t count);
