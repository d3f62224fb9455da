// The characters of players who are away. A world that is stored keeps one for each identity, out
// of everyone's sight, and `join` gives it back.
#pragma once

#include "sim/roster.h"

struct absentee {
    char *identity;
    uint32_t id;
    uint32_t next_seq;
    int32_t radius_mm;
    struct point3 at;
    int64_t left_ms;
    byte_array data;
};

// All zeros keeps nobody.
struct absentees {
    bool kept;
    // By identity. Beyond SIM_CHARACTER_LIMIT, the one that has been away longest is forgotten.
    ARRAY(struct absentee) list;
};

struct sim;

// Remembers the character of a peer that is about to exit, if the peer has an identity.
void absentees_keep(struct sim *sim, uint32_t peer);

// Returns NULL if there is none.
const struct absentee *absentees_find(const struct absentees *absentees, const char *identity);
// Does nothing if there is none.
void absentees_forget(struct absentees *absentees, const char *identity);

// Puts that identity's character back in the roster, with no walk yet. There must be one.
struct character *absentees_recall(struct sim *sim, const char *identity);

void absentees_finish(struct absentees *absentees);
