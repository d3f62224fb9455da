// Steers an agent along links by a heading alone, as nav_link_step and nav_find_entrance describe.
// The context must have been opened.
#pragma once

#include "nav/query/context.h"

struct nav_link_step link_steering_next(struct query_context *context, struct point3 from,
                                        struct point2 heading, int64_t length_mm);
bool link_steering_find_entrance(struct query_context *context, const struct nav_approach *approach,
                                 struct nav_segment *turn_off);
