// Lays short straight lines from the rim of each island to the nearest rims of larger ones.
#pragma once

#include "nav/survey/islands.h"

struct probe {
    struct point3 ends[2];
    uint32_t islands[2];
    // The probe is too steep for a walk, but not much higher than some piece's "drop".
    bool is_off_ledge;
};

typedef ARRAY(struct probe) probe_array;

// The start's island counts as the largest. The work is limited, and large islands come first.
probe_array probes_lay(const struct island_survey *survey, uint32_t start_island);
