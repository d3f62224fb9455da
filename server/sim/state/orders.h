// The orders of a persistent host's characters, which go on after a restart.
//
// A checkpoint has each character's intent, but a replayed state runs no simulation to keep that up
// to date. So it follows the commands that were accepted, and reads from the paths how far along
// its places a character has got. The next run gives the same commands again.
#pragma once

#include "sim/sim.h"

struct character;

// These two keep a replayed state's intents up to date.
void orders_follow_command(struct sim *replayed, const struct message *command);
void orders_follow_path(struct character *character, const struct message_path *path);

// Moves the persistent hosts of the last run's replayed state into a new simulation, as its first
// peers, with their characters. Each `seq` skips `seq_margin`. Nothing is emitted. Returns how many
// characters have nowhere to stand, and are left out.
size_t orders_restore_hosts(struct sim *sim, struct sim *last, uint32_t seq_margin);
