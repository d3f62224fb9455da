#include "shared/base/times.h"

#include <assert.h>

static int compare_times(const void *a, const void *b)
{
    int64_t left = *(const int64_t *)a;
    int64_t right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

int64_t times_percentile(time_array *times, size_t percent)
{
    assert(percent >= 1 && percent <= 100);
    if (times->count == 0) {
        return 0;
    }
    qsort(times->items, times->count, sizeof *times->items, compare_times);
    return times->items[(times->count * percent + 99) / 100 - 1];
}
