// `watch --record`: JSON Lines of each path that a peer was sent, and of when it should have been
// sent them all. docs/replay.md gives the lines.
#pragma once

#include "shared/base/error.h"

#include <stdio.h>
#include <wend/client.h>

// Set the first two and zero the rest. With no path, nothing is recorded.
struct record {
    const char *path;
    // The peer has asked to.
    bool sees_everything;

    FILE *file;
    // The errno of the first write that failed.
    int failure;
    bool connected;
    double rate;
};

bool record_open(struct record *record, struct error *error);
void record_event(struct record *record, const struct wend_client *client,
                  const struct wend_event *event);
// `in_order` says that the peer listened to the end. Returns false if anything was not written.
bool record_close(struct record *record, const struct wend_client *client, bool in_order,
                  struct error *error);
