// Random requests for campus.json, to keep a simulation busy.
#pragma once

#include "proto/message.h"

enum {
    CROWD_NAME_COUNT = 8,
    CROWD_POINT_COUNT = 3,
};

// The objects that edits touch.
extern const char *const CROWD_NAMES[CROWD_NAME_COUNT];

struct world *campus_load(void);

// A random point of the campus's plan, which may be inside something.
struct point3 crowd_point(uint64_t *random);

// A command for one character. Others have ids up to `last_character`.
struct message crowd_command(uint64_t *random, uint32_t character, uint32_t last_character);

// An edit that moves, adds or removes something near a point. `points` has room for a patrol of
// two.
struct message crowd_edit(uint64_t *random, struct point3 near, struct point3 *points);

// Any of a game's commands or edits, for any world with that ground. `points` has room for
// CROWD_POINT_COUNT.
struct message crowd_game_request(uint64_t *random, struct bounds ground, uint32_t character,
                                  uint32_t last_character, struct point3 *points);
