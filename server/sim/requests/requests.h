// The requests that peers send. Each function checks one, carries it out and answers it.
#pragma once

#include "sim/movement/placement.h"

// rights.c
// Does the request set anything that only a host may?
bool request_has_settings(const struct message_settings *settings);
// Finds the smallest prepared radius that holds `radius_mm`, where 0 is the world's default.
// Returns false, and refuses the request, if there is none.
bool request_radius_index(const struct sim *sim, const struct sim_input *input, int32_t radius_mm,
                          size_t *index);
// Returns false, and refuses the request, if the speed is over the peer's top speed.
bool request_check_speed(const struct sim *sim, const struct sim_input *input, int32_t speed_mm_s);
// The same check, which sends nothing.
bool request_speed_is_allowed(const struct sim_rights *rights, int32_t speed_mm_s,
                              struct error *error);
// Both return false, and say why a peer may not take an action. A host is told which right it
// lacks.
bool request_explain_lack(const struct sim_rights *rights, const char *right, const char *action,
                          struct error *error);
bool request_refuse_for_lack(const struct sim *sim, const struct sim_input *input,
                             const char *right, const char *action);
// Is the character in a layer that the peer sees, and within its range there?
bool request_may_see(const struct sim *sim, uint32_t peer, const struct character *character);
// Returns how far beyond a point the peer may look in a layer, which is negative if the point is
// out of range.
int64_t request_range_left_mm(const struct sim *sim, uint32_t number, uint32_t layer,
                              struct point3 point);
// Returns NULL, and refuses the request, unless the character is the peer's own, or the request is
// a host's command.
struct character *request_own_character(struct sim *sim, const struct sim_input *input,
                                        uint32_t id);

// join.c
void request_join(struct sim *sim, const struct sim_input *input);
// Puts a stored character back into the world for a persistent peer, with no request. Returns NULL
// if there is nowhere for it to stand.
struct character *request_restore_character(struct sim *sim, uint32_t owner,
                                            const struct offline_character *record);

// commands.c
void request_command(struct sim *sim, const struct sim_input *input);
// Puts a character with no intent at a new place, and broadcasts that.
void request_place_character(struct sim *sim, struct character *character,
                             struct placement placement, enum path_reason reason);
// Takes a character away, but not off its owner's list. One that is `out_of_view` lives on
// elsewhere.
void request_remove_character(struct sim *sim, struct character *character, bool out_of_view);

// Teleports a character back to where it was before a teleport that could not be stored.
void request_put_back(struct sim *sim, struct character *character, struct point3 at);

// rules.c: each carries out one command for a character that the sender may command, or refuses it.
void request_limit(struct sim *sim, const struct sim_input *input, struct character *character);
void request_push(struct sim *sim, const struct sim_input *input, struct character *character);
void request_set(struct sim *sim, const struct sim_input *input, struct character *character);
void request_set_data(struct sim *sim, const struct sim_input *input, struct character *character);

// reports.c: `collision` and `bump`.
void request_report(struct sim *sim, const struct sim_input *input);

// edits.c: `put`, `remove`, `set_edge` and `paint`. Returns false if it was refused, and does not
// answer otherwise, since characters have yet to react.
bool request_edit(struct sim *sim, const struct sim_input *input);
// SIM_INPUT_CHANGE.
void request_change(struct sim *sim, const struct sim_input *input);

// repaint.c: both take a `paint`, and return false if they have refused it. The first changes
// nothing, and widens `cells` to whole cells.
bool request_check_paint(const struct sim *sim, const struct sim_input *input,
                         struct message_cells *cells);
bool request_paint(struct sim *sim, const struct sim_input *input);

// queries.c
void request_query(struct sim *sim, const struct sim_input *input);
// Answers a query of that kind with what the planner has found.
void request_answer_query(struct sim *sim, uint32_t peer, uint32_t request,
                          enum nav_request_kind kind, const struct nav_path *path);
