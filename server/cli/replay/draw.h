// `wend replay --svg`: draws recorded paths on the world as it was at that time.
#pragma once

#include "cli/svg/diagram.h"
#include "store/playback.h"

// A predicted contact, with the path that the character was following.
struct replay_collision {
    // When the server acted on it.
    int64_t noticed_ms;
    struct sim_contact contact;
    // The object's name, or NULL for an obstacle that only the client knew of.
    char *object;
    uint32_t old_seq;
    struct motion old_path;
    // True if the character has stopped to wait for a search for its new path.
    bool stopped;
};

struct replay_drawing {
    const struct playback *playback;
    // Patrolling objects are drawn where they are at this time.
    int64_t time_ms;
    const char *caption;
    const struct message_path *paths;
    size_t path_count;
    // The collision to highlight, or NULL.
    const struct replay_collision *collision;
};

bool replay_draw(const struct replay_drawing *drawing, const char *svg_path,
                 struct diagram_storey storey, struct error *error);
