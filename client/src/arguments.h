// Checks a request against the protocol's limits. An error names the function and the parameter as
// <wend/client.h> does, and gives lengths in metres.
#pragma once

#include "proto/message.h"

bool arguments_check(const struct message *message, struct error *error);
