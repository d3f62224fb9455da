// Turns a line of `edit` or `script` into a request to the server.
#pragma once

#include "shared/cli/edit_line.h"

#include <wend/client.h>

// The keys of the lines that are commands for the server, and not edits.
#define COMMAND_LINE_KEYS                                                                     \
    "join", "move", "steer", "stop", "speed", "teleport", "leave", "follow", "face", "limit", \
        "push", "set", "send"

// Both return the request's number, or 0 with an error.
uint32_t request_edit(struct wend_client *client, const struct edit_line *edit,
                      struct error *error);
// `command` is the value of one of COMMAND_LINE_KEYS. `usual_character` is as below.
uint32_t request_command(struct wend_client *client, struct field command,
                         uint32_t usual_character);

// Reads whom a command is for: its "character", or the number that it is if `keys` has no other.
// A command that names none is for `usual`, unless that is 0. `keys` are all that it may have.
bool command_read_character(struct field command, const char *const *keys, uint32_t usual,
                            uint32_t *character);
