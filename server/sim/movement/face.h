// The server's side of facing. shared/motion/facing.h has the rule by which peers read it.
//
// A path that shows no direction carries the yaw that the character had, so a late joiner needs no
// history. A `face` command overrides the paths until the character is given a new goal.
#pragma once

#include "sim/core/context.h"

// The character's yaw at a time from now on.
int32_t face_yaw_mdeg(const struct sim *sim, const struct character *character, int64_t time_ms);

// Gives a path that is about to be sent the yaw that it needs, if any.
void face_complete_path(const struct sim *sim, const struct character *character,
                        struct path *path);

// Fixes the facing to a yaw, or to `target` unless that is NULL.
void face_fix(struct sim *sim, struct character *character, int32_t yaw_mdeg,
              const struct character *target);
// Leaves the facing to the paths again.
void face_release(struct sim *sim, struct character *character);

// For a character that faces another. This renews the yaw for peers that do not see the target, and
// keeps the last yaw once the target is lost. The caller schedules the character.
void face_review(struct sim *sim, struct character *character);
