// The demo's crowd: characters of the host, each of which gets one looping `move`.
#pragma once

#include "worlds/demo_world.h"

#include <wend/client.h>

// All zeros is a crowd that has not joined.
struct demo_crowd {
    uint32_t join_requests[DEMO_CROWD_SIZE];
};

void demo_crowd_join(struct demo_crowd *crowd, struct wend_client *host);

// Sends a member on its way. The event is a WEND_EVENT_JOINED.
void demo_crowd_start(const struct demo_crowd *crowd, struct wend_client *host,
                      const struct wend_event *joined);
