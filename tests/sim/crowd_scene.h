// A crowd scene is a world, characters and their orders. Tests and the benchmark play the same
// ones. cases/crowds.json has the format.
#pragma once

#include "tests/sim/tracks.h"

#include <jansson.h>

struct scene_character {
    struct point3 start;
    int32_t radius_mm;
    int32_t speed_mm_s;
    bool is_firm;
};

struct scene_order {
    int64_t time_ms;
    // Characters are numbered from 1, in the order of the scene's list.
    struct message message;
};

struct crowd_scene {
    struct world *world;
    ARRAY(struct scene_character) characters;
    // The orders are by time.
    ARRAY(struct scene_order) orders;
    int64_t limit_ms;
    int32_t arrived_within_mm;
};

// Files that the world names are relative to `path`.
struct crowd_scene crowd_scene_read(const json_t *json, const char *path);
void crowd_scene_add_order(struct crowd_scene *scene, int64_t time_ms, struct message message);
void crowd_scene_finish(struct crowd_scene *scene);

struct scene_figures {
    // These are about each character's last order, if that is a move.
    size_t ordered;
    size_t arrived;
    uint32_t straggler;
    double mean_s;
    double last_s;
    // The share of all moves that are under way within 200 ms.
    double prompt_share;
    // The straight distance gained on all moves, as a share of what the speeds allow.
    double pace;
    // The run ends at the scene's limit, or when the simulation has nothing left to do.
    double run_s;
    size_t paths;
    size_t waypoints;
    // The processor time in the simulation, its longest piece, and its own estimate of the first.
    double cpu_us;
    double longest_us;
    int64_t steps;
    struct closest_pair closest;
};

// With `is_witnessed`, a witness also holds the run to its promises about walls and objects.
// `tracks` must be all zeros, and the caller finishes it.
struct scene_figures crowd_scene_play(const struct crowd_scene *scene, bool is_witnessed,
                                      struct tracks *tracks);
