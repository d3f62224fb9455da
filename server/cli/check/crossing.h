// Measures what stops a character from walking along a probe.
#pragma once

#include "cli/check/near_misses.h"
#include "cli/check/surroundings.h"

// Returns false unless there is exactly one kind of obstacle, and it is not far beyond its limit.
bool crossing_measure(const struct surroundings *surroundings, const struct probe *probe,
                      struct near_miss *miss);
