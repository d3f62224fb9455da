// The messages that the simulation emits. `peer` may be SIM_EVERYONE.
#pragma once

#include "sim/core/context.h"

void emit_message(const struct sim *sim, uint32_t peer, struct message message);

void emit_character(const struct sim *sim, uint32_t peer, const struct character *character);
void emit_path(const struct sim *sim, uint32_t peer, const struct character *character,
               const struct path *path);
void emit_object(const struct sim *sim, uint32_t peer, uint32_t id);
void emit_edge(const struct sim *sim, uint32_t peer, const struct object *object, uint32_t index);

// The message borrows from the state. It has no id, and says that the object is dynamic.
struct message_object object_to_message(const struct object_state *state);

// The reverse, for the object `old`, which may be NULL. Unless it fails, the caller releases the
// state's shape.
bool object_from_message(const struct object *old, const struct message_object *message,
                         struct object_state *state, struct error *error);

// Returns a new reference to a shape of that form, which is the object's own if that has it, or
// NULL if the form makes no shape. `object` may be NULL.
struct shape *object_shape_for(const struct object *object, const struct shape_spec *form,
                               struct error *error);

// Takes the messages that describe a character or an object as it stands.
struct event_sink {
    void (*emit)(void *context, const struct sim_event *event);
    void *context;
    uint32_t peer;
};

// A character is described with the path in force and those yet to start, and an object with the
// edges that differ from the world file's.
void describe_character(const struct sim *sim, struct event_sink event_sink,
                        const struct character *character);
void describe_object(const struct sim *sim, struct event_sink event_sink, uint32_t id);

// Reports a contact to the `meets` callback, if there is one. `object` is 0 for a bump.
void record_contact(const struct sim *sim, const struct character *character, uint32_t object,
                    int64_t time_ms);

// Emits `done` for a request, unless the request's number is 0.
void emit_done(const struct sim *sim, uint32_t peer, uint32_t request);

// Answers a request with an error. Returns false, for a failing function to pass on.
bool refuse_request(const struct sim *sim, const struct sim_input *input, enum refusal code,
                    const char *format, ...) __attribute__((format(printf, 4, 5)));
