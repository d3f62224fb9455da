// What lies behind the public `struct wend_client`: a replica, its link, and the copies in metres
// that callers are lent.
#pragma once

#include "client/src/course.h"
#include "shared/base/sized.h"

#include <wend/client.h>

// Storage for one path or object that is handed out.
struct exhibit {
    struct wend_path path;
    struct wend_object object;
    ARRAY(struct wend_point) points;
};

struct wend_client {
    struct replica *replica;
    struct link link;
    struct course course;
    int64_t polled_us;

    bool closed;
    bool close_announced;
    struct error error;

    struct wend_event event;
    struct exhibit event_exhibit;
    struct exhibit query_exhibit;
};
