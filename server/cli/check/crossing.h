// Measures what stops a character from walking along a probe.
#pragma once

#include "cli/check/near_misses.h"
#include "cli/check/surroundings.h"

// A gap of this width is always passed.
int32_t crossing_passing_gap_mm(int32_t radius_mm);
// A narrower gap than this is no near miss.
int32_t crossing_least_gap_mm(int32_t radius_mm);
// Sets a gap's excess from its size and its limit. Returns false if it is no near miss.
bool crossing_rate_gap(struct near_miss *gap);

// Returns false unless there is exactly one kind of obstacle, and it is not far beyond its limit.
bool crossing_measure(const struct surroundings *surroundings, const struct probe *probe,
                      struct near_miss *miss);
