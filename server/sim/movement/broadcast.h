// Gives a character its new paths: tells the peers, and reserves the ground. Every path of a
// character that this simulation holds goes out through here.
#pragma once

#include "sim/movement/route.h"

struct departure {
    enum path_reason reason;
    struct start start;
    // The character is not where its path queue has it, so a path must go out whatever else
    // happens.
    bool displaced;
    // A command is answered with a path even if the character stays where it stands.
    bool commanded;
    // The character has a way already, and takes a new one only if that gets farther.
    bool only_if_better;
    // The character's paths still suit its intent, and stay unless others are an improvement.
    bool may_keep;
    // The paths are the stretches of one plain route, so all have its reason and status.
    bool is_plain;
};

// A departure from where the character will be at that time, or at the end of its reservation if
// that is sooner. A jump, a drop or a knockback that is under way then is finished first.
struct departure departure_at(const struct character *character, enum path_reason reason,
                              int64_t start_ms);
// The same, but it cuts a knockback short.
struct departure departure_cutting_in(const struct character *character, enum path_reason reason,
                                      int64_t start_ms);

// The reason for a wait or a step aside. A command's is kept for the path that carries it out.
enum path_reason departure_pause_reason(const struct character *character,
                                        const struct departure *departure);

// After either, the departure is that of whatever follows.

// Has the character stand, whoever may be coming. Those will give way.
void broadcast_stand(struct sim *sim, struct character *character, enum path_reason reason,
                     struct departure *departure);

// Sends a run of paths, which must be free of others up to `reserved_ms`.
void broadcast_stages(struct sim *sim, struct character *character, path_queue *stages,
                      int64_t reserved_ms, struct departure *departure);
