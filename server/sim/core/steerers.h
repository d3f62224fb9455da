// Remembers which characters a host has steered for their owners. A steering character stops when
// the peer that steers it falls silent, and any that is not listed here is steered by its owner.
#pragma once

#include "shared/base/hash_map.h"

struct sim;
struct character;

// Takes note of a `steer` that a peer has sent for a character.
void steerers_note(struct sim *sim, const struct character *character, uint32_t peer);
void steerers_forget_character(struct sim *sim, uint32_t id);
void steerers_forget_peer(struct sim *sim, uint32_t peer);
