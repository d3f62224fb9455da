// The inside of the public `struct wend_client`: a replica, its connection, and the results that it
// lends to the caller.
#pragma once

#include "client/src/reconnect.h"
#include "shared/base/sized.h"

#include <wend/client.h>

// The storage for one character, path or object that is lent to the caller, in metres.
struct result_storage {
    struct wend_character character;
    struct wend_path path;
    struct wend_object object;
    ARRAY(struct wend_point) points;
};

struct wend_client {
    struct replica *replica;
    struct client_connection connection;
    struct reconnector reconnector;
    int64_t polled_us;

    bool closed;
    bool close_announced;
    struct error error;

    struct wend_event event;
    struct result_storage event_storage;
    struct result_storage query_storage;
};
