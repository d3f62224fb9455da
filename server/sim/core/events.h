// The messages that the simulation emits. `peer` may be SIM_EVERYONE.
#pragma once

#include "sim/core/context.h"

void tell(const struct sim *sim, uint32_t peer, struct message message);

void tell_character(const struct sim *sim, uint32_t peer, const struct character *character);
void tell_walk(const struct sim *sim, uint32_t peer, const struct character *character,
               const struct walk *walk);
void tell_object(const struct sim *sim, uint32_t peer, uint32_t id);
void tell_edge(const struct sim *sim, uint32_t peer, const struct object *object, uint32_t index);

// Where the messages go that show something as it stands.
struct audience {
    void (*emit)(void *context, const struct sim_event *event);
    void *context;
    uint32_t peer;
};

// A character with the path in force and those yet to start, and an object with its changed edges.
void show_character(const struct sim *sim, struct audience audience,
                    const struct character *character);
void show_object(const struct sim *sim, struct audience audience, uint32_t id);

// Tells whoever keeps a record. `object` may be 0.
void tell_meeting(const struct sim *sim, const struct character *character, uint32_t object,
                  int64_t time_ms);

// Says nothing if the request's number is 0.
void tell_done(const struct sim *sim, uint32_t peer, uint32_t request);

// Answers a request with an error. Returns false, for a failing function to pass on.
bool refuse(const struct sim *sim, const struct sim_input *input, enum refusal code,
            const char *format, ...) __attribute__((format(printf, 4, 5)));
