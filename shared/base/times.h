// Lists of moments or durations, in any one unit.
#pragma once

#include "shared/base/memory.h"

#include <stdint.h>

typedef ARRAY(int64_t) time_array;

// Sorts the times and returns their nearest-rank percentile, or 0 if there are none.
int64_t times_percentile(time_array *times, size_t percent);
