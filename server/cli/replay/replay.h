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

// A meeting, with what the character was doing.
struct collision {
    // When the server acted on it.
    int64_t noticed_ms;
    struct sim_contact meeting;
    // NULL for something that only the client knew of.
    char *object;
    uint32_t old_seq;
    struct motion old_path;
    // It has stopped meanwhile, to wait for its new path.
    bool halted;
};

// Each returns the exit status, and has reported any error.
int replay_list(struct replay *replay);
int replay_verify(struct replay *replay);
int replay_compare(struct replay *replay, char *const *paths, size_t count);

// replay_picture.c

struct replay_picture {
    const struct playback *playback;
    // Patrols are drawn where they are then.
    int64_t time_ms;
    const char *caption;
    const struct message_path *paths;
    size_t path_count;
    // May be NULL.
    const struct collision *collision;
};

bool replay_draw(const struct replay_picture *picture, const char *svg_path, struct error *error);

// replay_print.c

// Reports an error of the recording's, and returns the exit status.
int replay_fail(const struct replay *replay, struct error *error);

// As `wend-client watch` prints it.
json_t *replay_path_json(const struct message_path *path);
// Both print one line for people, after a heading.
void replay_say_path(const char *heading, const struct message_path *path);
void replay_say_points(const char *heading, const struct point3 *points, size_t count);
