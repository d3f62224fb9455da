// One message of each type, with every field in use. They are the examples of docs/protocol.md.
#pragma once

#include "proto/batch.h"

extern const struct message SAMPLES[];
extern const size_t SAMPLE_COUNT;
