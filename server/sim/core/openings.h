// The characters that wait for a way to open, each with the ground where that could happen.
//
// One that is cut off or pinned plans again only when an object leaves that ground, an edge opens
// or cells are repainted. One that is searching notes each opening, to judge its answer by.
#pragma once

#include "sim/core/characters.h"

struct sim;

struct waiter {
    // A copy of the character's `blockers`, so that a scan reads only this array.
    struct bounds blockers;
    struct character *character;
};

// In no useful order.
typedef ARRAY(struct waiter) waiter_list;

// Has the character hear of each object that leaves `blockers`. It replaces an earlier wait.
void openings_await(struct sim *sim, struct character *character, struct bounds blockers);
// Does nothing unless the character waits.
void openings_forget(struct sim *sim, struct character *character);

// Says that something has left that ground.
void openings_announce(struct sim *sim, struct bounds ground);
// Says that an object has, which concerns only those whom it blocked.
void openings_announce_object(struct sim *sim, struct bounds ground, struct object_filter filter);
// Says that a character has, which concerns only those who queue or sleep behind others.
void openings_announce_to_crowd(struct sim *sim, struct bounds ground, uint32_t layer);

// Has the character try again soon, and less soon for each attempt that has been fruitless.
void openings_retry(const struct sim *sim, struct character *character);

// A search sees the world as it was when it began. Call openings_begin_search at that time, and
// openings_end_search once its answer has been acted on, to make up for the openings in between.
void openings_begin_search(struct sim *sim, struct character *character);
void openings_end_search(const struct sim *sim, struct character *character);
