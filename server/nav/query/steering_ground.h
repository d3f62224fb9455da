// Shows a query context to the steering that the server shares with its clients.
#pragma once

#include "nav/drape/drape.h"
#include "nav/query/context.h"

struct nav_steering {
    struct query_context *context;
    struct drape *drape;
    struct steering_scratch scratch;
};

// The context must have been opened, and the result is valid until it is opened again.
struct steering_ground steering_ground_of(struct nav_steering *steering);

// One of the bake's links as the context's agent sees it. Its speed is left at 0.
struct ground_link ground_link_of(const struct query_context *context, uint32_t index);
