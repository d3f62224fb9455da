// Shows a recording to live peers, in place of a world. They all share one clock and one place in
// it, which those who may edit control.
#pragma once

#include "sim/driver.h"
#include "store/playback.h"

struct screening_options {
    int64_t from_ms;
    // As in the `clock` message. Unless it is 0, playing starts a moment after the first peer
    // comes.
    int32_t rate;
    // Tells the operator.
    void (*warn)(const char *text);
};

struct screening;

// The recording must outlive the result. Returns NULL on an error.
struct screening *screening_create(struct recording *recording, struct screening_options options,
                                   struct error *error);
// Accepts NULL.
void screening_destroy(struct screening *screening);

// Where it stands in the recording, with the level and the planner there.
const struct playback *screening_playback(const struct screening *screening);

// For one simulation, of that level.
struct sim_driver screening_driver(struct screening *screening);
