// `wend replay --svg`: draws recorded paths on the world as it was at that time.
#pragma once

#include "store/playback.h"

// A meeting, with what the character was doing.
struct replay_collision {
    // When the server acted on it.
    int64_t noticed_ms;
    struct sim_contact contact;
    // NULL for something that only the client knew of.
    char *object;
    uint32_t old_seq;
    struct motion old_path;
    // It has stopped meanwhile, to wait for its new path.
    bool stopped;
};

struct replay_drawing {
    const struct playback *playback;
    // Patrols are drawn where they are then.
    int64_t time_ms;
    const char *caption;
    const struct message_path *paths;
    size_t path_count;
    // May be NULL.
    const struct replay_collision *collision;
};

bool replay_draw(const struct replay_drawing *drawing, const char *svg_path, struct error *error);
