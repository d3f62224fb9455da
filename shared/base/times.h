// Lists of moments or durations, in any one unit.
#pragma once

#include "shared/base/memory.h"

#include <stdint.h>

typedef ARRAY(int64_t) time_array;

// The least time that `percent` of them keep within, or 0 if there are none. It sorts them.
int64_t times_percentile(time_array *times, size_t percent);
