// Keeps a running world in one file, which is both its saved state and its recording.
//
// It drives the server's simulation, and journals each input with what that caused. An edit, or a
// change to a stored player, takes effect at once, but its answer waits until the journal is on
// disk. If that fails, the change is taken back and refused, as are all others until a new
// checkpoint has been written.
#pragma once

#include "sim/hosting/driver.h"

struct recorder_options {
    const char *path;
    // What the level is called in messages and pictures.
    const char *level_name;
    // The one that the server uses.
    enum nav_planner planner;
    // How much history to keep at least, or 0 for all.
    int64_t keep_ms;
    // The world may differ from the one in the file.
    bool takes_new_level;
    // For a node of a cluster: when its world began, in milliseconds since 1970, and that world's
    // time. The file is then only a recording, and the world does not go on from it. Otherwise 0.
    int64_t epoch_ms;
    int64_t start_ms;
    // Tells the operator.
    void (*warn)(const char *text);
};

struct recorder;

// Locks the file, creating it if need be, and reads the last state. What the options point to must
// outlive the result. Returns NULL on an error.
struct recorder *recorder_create(const struct world *world, struct recorder_options options,
                                 struct error *error);
// Writes what is left. Returns false if that failed. Accepts NULL.
bool recorder_destroy(struct recorder *recorder, struct error *error);

// For one simulation, of the same world.
struct sim_driver recorder_driver(struct recorder *recorder);
