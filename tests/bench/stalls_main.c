// Times the situations of tests/sim/stalls.h, and prints the figures as JSON.
#include "tests/sim/stalls.h"

#include <inttypes.h>
#include <stdio.h>

int main(void)
{
    bool are_right = true;
    for (size_t i = 0; i < STALL_COUNT; i++) {
        struct stall_figures figures = stall_play(&STALLS[i]);
        printf("%c\"%s\": {\"longest_us\": %" PRId64 ", \"total_us\": %" PRId64 "}\n",
               i == 0 ? '{' : ',', STALLS[i].name, figures.longest_us, figures.total_us);
        are_right = are_right && figures.is_right;
    }
    puts("}");
    return are_right ? 0 : 1;
}
