// Keeps a running world in one file, which is both its saved state and its recording.
//
// The recorder drives the server's simulation, and journals each input with the events that it
// caused. An edit, or a change to a stored character, takes effect at once, but is answered only
// when the journal is on disk. If the write fails, the change is undone and refused, and so is
// every later change until a new checkpoint has been written.
#pragma once

#include "sim/hosting/driver.h"

struct recorder_options {
    const char *path;
    // The name of the level in messages and diagrams.
    const char *level_name;
    // The planner that the server uses.
    enum nav_planner planner;
    // The least history to keep, or 0 to keep all of it.
    int64_t keep_ms;
    // Accept a level that differs from the one in the file (--new-level).
    bool takes_new_level;
    // For a node of a cluster, the Unix time at which its world began and that world's current
    // time. The file is then only a recording, and no state is restored from it. Otherwise 0.
    int64_t epoch_ms;
    int64_t start_ms;
    // Reports a problem to the operator.
    void (*warn)(const char *text);
};

struct recorder;

// Locks the file, creating it if need be, and reads the last state. What the options point to must
// outlive the result. Returns NULL on an error.
struct recorder *recorder_create(const struct world *world, struct recorder_options options,
                                 struct error *error);
// Flushes the last records and closes the file. Returns false if that failed. Accepts NULL.
bool recorder_destroy(struct recorder *recorder, struct error *error);

// The driver creates only one simulation, whose world must be the one given to recorder_create.
struct sim_driver recorder_driver(struct recorder *recorder);
