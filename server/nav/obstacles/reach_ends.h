// On sloping ground a piece may block only a part of its outline, since the floor rises over its
// top or falls clear of its underside. That part has corners on the piece's sides, where its reach
// ends.
#pragma once

#include "nav/obstacles/obstacle_corners.h"

// Replaces `ends` with those corners, on every floor. Each is tangent to every heading.
void reach_ends_find(struct world_view *view, const struct obstacle_piece *piece,
                     obstacle_corner_array *ends);
