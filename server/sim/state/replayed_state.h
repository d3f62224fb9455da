// A mirror is a simulation that decides nothing: it holds what another's events have shown.
//
// It needs no planner, so it follows a recording quickly, and whatever release made that.
#pragma once

#include "sim/sim.h"

struct sim *replayed_state_create(const struct world *world, struct sim_options options);

// Makes a mirror hold what another shows, with no owners. Neither emits anything.
void replayed_state_copy(struct sim *mirror, struct sim *other);

// Follows one event. News for everyone is emitted again, just as the original was. Returns false if
// the event does not fit the state.
bool replayed_state_follow(struct sim *mirror, const struct sim_event *event);

// Follows SIM_INPUT_ENTER and SIM_INPUT_EXIT. Returns false if the input does not fit the state.
bool replayed_state_follow_peer(struct sim *mirror, const struct sim_input *input);

// Gives a simulation the dynamic object that a message describes, under the id that it has there
// already or else a free one, or takes one edge or repaint. Nobody hears of it and nobody reacts.
// Returns false if the level does not allow it.
bool replayed_state_impose(struct sim *sim, const struct message *message, struct error *error);

// Emits the view to a listener of the caller's choosing.
void replayed_state_show(struct sim *sim,
                         void (*emit)(void *context, const struct sim_event *event), void *context);
