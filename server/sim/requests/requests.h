// The requests that peers send. Each function checks one, carries it out and answers it.
#pragma once

#include "sim/core/context.h"

// commands.c
void request_join(struct sim *sim, const struct sim_input *input);
// Any other command for a character.
void request_command(struct sim *sim, const struct sim_input *input);
// Returns NULL, and refuses the request, unless the character is the peer's own.
struct character *request_character(struct sim *sim, const struct sim_input *input, uint32_t id);
// Takes a character away, but not off its owner's list. One that is `out_of_view` lives on
// elsewhere.
void request_dismiss(struct sim *sim, struct character *character, bool out_of_view);

// reports.c: `collision` and `bump`.
void request_report(struct sim *sim, const struct sim_input *input);

// edits.c: `put`, `remove`, `set_edge` and `paint`. Returns false if it was refused, and does not
// answer otherwise, since characters have yet to react.
bool request_edit(struct sim *sim, const struct sim_input *input);
// SIM_INPUT_CHANGE.
void request_change(struct sim *sim, const struct sim_input *input);

// custody.c: the other inputs by which simulations share a world.
void request_authority(struct sim *sim, const struct sim_input *input);

// queries.c
void request_query(struct sim *sim, const struct sim_input *input);
// Answers a query of that kind with `sim->scratch.path`.
void request_answer_query(struct sim *sim, uint32_t peer, uint32_t request,
                          enum nav_request_kind kind);
