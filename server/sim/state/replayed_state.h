// A replayed state is a simulation that decides nothing: it holds what another's events have said.
//
// It needs no planner, so it follows a recording quickly, whichever release made that.
#pragma once

#include "sim/sim.h"
#include "sim/state/codec.h"

struct sim *replayed_state_create(const struct world *world, struct sim_options options);

// Reads a snapshot into a replayed state that has just been created for the same world.
void replayed_state_read(struct codec *codec, struct sim *replayed);

// Makes a replayed state hold what another shows, with no owners. Neither emits anything.
void replayed_state_copy(struct sim *replayed, struct sim *other);

// Follows one event, and emits a broadcast again just as the original was. Returns false if the
// event does not fit the state.
bool replayed_state_follow(struct sim *replayed, const struct sim_event *event);

// Follows SIM_INPUT_ENTER and SIM_INPUT_EXIT. Returns false if the input does not fit the state.
bool replayed_state_follow_peer(struct sim *replayed, const struct sim_input *input);

// Applies an `object`, `edge` or `cells` message to the tables of any simulation. An object keeps
// the id that it has there, or gets a free one. Nothing is emitted, and the planner is not told.
// Returns false if the level does not allow the change.
bool replayed_state_impose(struct sim *sim, const struct message *message, struct error *error);

// Emits the view to a listener of the caller's choosing.
void replayed_state_show(struct sim *sim,
                         void (*emit)(void *context, const struct sim_event *event), void *context);
