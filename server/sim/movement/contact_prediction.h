// When a character will touch an object, and when the server must act on that.
#pragma once

#include "sim/core/context.h"

enum {
    // The server acts at most this long before a contact.
    LONGEST_LEAD_MS = 3000,
    // A path must leave its character this long to stand at its end. A later contact is not held
    // against the path, and is acted on only once the path is over.
    SETTLE_MS = 600,
};

struct contact {
    // NEVER_MS if there is none.
    int64_t time_ms;
    uint32_t object;
};

// The first contact of a path with one object, from one time to another.
int64_t predict_contact_ms(struct sim *sim, const struct character *character,
                           const struct path *path, uint32_t object, int64_t from_ms,
                           int64_t until_ms);

// Returns the patrols that ever come near the path, in ascending order. The caller frees them.
index_array predict_list_patrols(struct sim *sim, const struct character *character,
                                 const struct path *path);

// The first contact with any object.
struct contact predict_on_path(struct sim *sim, const struct character *character,
                               const struct path *path, int64_t from_ms, int64_t until_ms);

// The same for a character that stands at a point.
struct contact predict_standing(struct sim *sim, const struct character *character,
                                struct point3 at, int64_t from_ms, int64_t until_ms);

// Does the path run into any object that is still?
bool predict_is_obstructed(struct sim *sim, const struct character *character,
                           const struct path *path);

// Would a jump along a straight line go into an object, as that stands now, that the character is
// not well inside already?
bool predict_jump_crosses(struct sim *sim, const struct character *character, struct point3 from,
                          struct point3 to);

struct prediction {
    // The contact that needs acting on first, and when to act: now at the earliest.
    struct contact contact;
    int64_t act_ms;
    // Patrols were followed only this far, so look again by then.
    int64_t review_ms;
    // The earliest contact with anything.
    int64_t first_ms;
    // The last time at which acting still keeps the character out of things.
    int64_t deadline_ms;
};

// Predicts the contacts that lie ahead of a character on its paths.
struct prediction predict_ahead(struct sim *sim, const struct character *character);

// The earliest time at which the character could be on that ground, whichever way it goes.
int64_t predict_earliest_at_ms(const struct sim *sim, const struct character *character,
                               struct bounds ground);

// Brings forward the next check of each character that a new or changed object may now be in the
// way of.
void predict_for_edit(struct sim *sim, uint32_t object);
