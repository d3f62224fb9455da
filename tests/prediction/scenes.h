// What may happen to a player who walks the rooms, as a host would bring it about. Each of these
// plays for some seconds.
#pragma once

#include "tests/prediction/game.h"

// Crates land on the character or in its way, and go again.
void scene_crates(struct game *game);
// The character is rooted or slowed.
void scene_roots(struct game *game);
void scene_pushes(struct game *game);
// The character is pushed at several times its own speed.
void scene_knockbacks(struct game *game);
// Posts stand close together all over the first room.
void scene_posts(struct game *game);
// Others stand and walk about the first room.
void scene_crowd(struct game *game);
// The player and the host change its speed, it faces about, and the host teleports it.
void scene_orders(struct game *game);

// Where the server has the player's character.
struct point3 scene_position(const struct game *game);
