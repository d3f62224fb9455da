// Gives heights to a straight leg that was not planned, as nav_follow_ground describes it.
#pragma once

#include "nav/drape/drape.h"
#include "nav/query/context.h"

// The context is open, and `drape` is working space.
void follow_ground(struct query_context *context, struct drape *drape, struct point3 from,
                   struct point3 to, point3_array *points);
