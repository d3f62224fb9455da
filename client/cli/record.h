// Writes the file of `watch --record`: JSON Lines of each path that the client received, and of the
// times between which it should have received every path. docs/replay.md describes the lines.
#pragma once

#include "shared/base/error.h"

#include <stdio.h>
#include <wend/client.h>

// Set the first two fields and zero the rest. With no path, nothing is recorded.
struct watch_record {
    const char *path;
    // True if the client has asked to see the whole world.
    bool sees_everything;

    FILE *file;
    // The errno of the first write that failed.
    int failure;
    bool connected;
    double rate;
};

bool record_open(struct watch_record *record, struct error *error);
void record_event(struct watch_record *record, const struct wend_client *client,
                  const struct wend_event *event);
// `completed` says that the client listened to the end. Returns false if anything was not written.
bool record_close(struct watch_record *record, const struct wend_client *client, bool completed,
                  struct error *error);
