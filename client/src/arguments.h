// Checks a request against the protocol's limits, and names a fault as <wend/client.h> would: by
// the function and its parameter, in metres.
#pragma once

#include "proto/message.h"

bool arguments_check(const struct message *message, struct error *error);
