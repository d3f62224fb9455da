// The client library's commands and queries, by name and with named arguments.
#pragma once

#include "fields.h"

// Returns the request's number, or 0 if it was not sent. The cause is then the error of `fields`,
// or else the client's.
uint32_t commands_send(struct wend_client *client, const char *name, struct fields *fields);
