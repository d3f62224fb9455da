// Decides where a client is connected: when it gives up on a silent server, which node it tries
// next, and when it follows a hand-off.
#pragma once

#include "client/src/link.h"
#include "client/src/replica.h"

struct course_address {
    char *host;
    uint16_t port;
};

// Set the first four and zero the rest.
struct course {
    struct replica *replica;
    struct link *link;
    // As in wend_client_options.
    int32_t timeout_ms;
    int32_t cluster_timeout_ms;

    // Where the link leads, and where it led before a hand-off.
    struct course_address here;
    struct course_address last;
    // How long no server has kept the client company, how much of that came before the link was
    // last dialled, and whether that try has already failed.
    int64_t silence_us;
    int64_t dialled_us;
    bool try_failed;
};

// Those that return bool return false when the client must close, with the cause in `error`.

bool course_start(struct course *course, const char *address, struct error *error);
void course_finish(struct course *course);

// Something has come from the server.
void course_note_life(struct course *course);

// The link has given news other than a packet, or the replica has rejected a packet, which counts
// as LINK_BROKEN. For that, `error` has the cause already.
bool course_take_fault(struct course *course, enum link_news news, struct error *error);

// Acts on the silence so far, and on a hand-off that is due.
bool course_steer(struct course *course, struct error *error);
