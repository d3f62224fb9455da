// A simulation's whole state as bytes. One that is restored goes on exactly as the original does.
//
// Every field that decides an event belongs in snapshot.c or snapshot_characters.c, at the end of
// its record. tests/store/test_snapshot.c fails when one of those structs changes.
#pragma once

#include "sim/sim.h"
#include "sim/state/codec.h"

// Drops what a snapshot cannot hold: the progress of searches, which begin again, and the record of
// ground that characters have left behind. Since that shapes later events, it counts as an input.
void snapshot_settle(struct sim *sim);

// Writes a simulation that has just been settled, or reads into one that has just been created for
// the same world. After a failed reading it can only be destroyed.
void snapshot_code(struct codec *codec, struct sim *sim);

struct character;
struct offline_character;

// These code parts of a snapshot. The tables are all of it but the searches.
void snapshot_code_tables(struct codec *codec, struct sim *sim);
void snapshot_code_rights(struct codec *codec, struct sim_rights *rights);
// This codes all of a character but its id.
void snapshot_code_character(struct codec *codec, struct character *character);
void snapshot_code_characters(struct codec *codec, struct sim *sim);
void snapshot_code_offline_character(struct codec *codec, struct offline_character *record);
void snapshot_code_offline_characters(struct codec *codec, struct sim *sim);
