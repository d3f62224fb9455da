// Keeps a simulation's events, and holds it to its promises with geometry of its own: paths join
// up, follow the ground and keep clear of walls, and no one is inside an object or gets to its
// other side by a jump. Nobody turns in the air or exceeds a limit, and sensors report who is
// inside.
#pragma once

#include "shared/base/indices.h"
#include "sim/sim.h"
#include "tests/nav/oracle/storey.h"

struct witnessed {
    int64_t time_ms;
    uint32_t peer;
    struct message *message;
};

struct witnessed_object {
    // No shape for one that is static or gone.
    struct obstacle obstacle;
    struct motion patrol;
};

struct witnessed_walls {
    int32_t radius_mm;
    storey_array storeys;
};

struct witnessed_character {
    // 0 once it has gone.
    int32_t radius_mm;
    // Its paths, which `events` owns.
    ARRAY(const struct message_path *) paths;
    // It was put down under objects, so its first push may cross them.
    bool is_unplaced;
    // Its newest `character` message, which `events` owns.
    const struct message_character *state;
    // The sensors that it has entered and not exited.
    index_array inside;
};

// All zeros but for `world` is one that has seen nothing.
struct witness {
    const struct world *world;
    ARRAY(struct witnessed) events;
    // Both by id.
    ARRAY(struct witnessed_object) objects;
    ARRAY(struct witnessed_character) characters;
    ARRAY(struct witnessed_walls) walls;
    // A bump takes a character back along its path.
    bool allows_going_back;
    // Very fast characters, and those in their way, may plan many times a second.
    bool allows_any_rate;
    int64_t pinned_checks;
};

// Has the signature of a simulation's `emit`.
void witness_see(void *context, const struct sim_event *event);
void witness_finish(struct witness *witness);

// Fails the test if a character is inside an object and not pinned, or not where its paths say.
void witness_check(struct witness *witness, const struct sim *sim, int64_t now_ms);

struct point3 witness_position(const struct witness *witness, uint32_t character, int64_t time_ms);
// The path that is in force at a time.
const struct message_path *witness_path_at(const struct witness *witness, uint32_t character,
                                           int64_t time_ms);
const struct message_path *witness_newest(const struct witness *witness, uint32_t character);
size_t witness_path_count(const struct witness *witness, uint32_t character);
size_t witness_reason_count(const struct witness *witness, uint32_t character,
                            enum path_reason reason);

// To explain a failure.
void witness_print_paths(const struct witness *witness, uint32_t character);

double plan_distance(struct point3 a, struct point3 b);
