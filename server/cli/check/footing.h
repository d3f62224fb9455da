// Finds the objects that do not stand on the ground, and that nothing else holds up.
#pragma once

#include "nav/survey/islands.h"

struct footing_fault {
    const struct world_object *object;
    // The object's base lies this far above the nearest ground. It is negative below it.
    int32_t rise_mm;
};

typedef ARRAY(struct footing_fault) footing_faults;

// Lists the faults in the order of the world's objects. The caller frees the array.
footing_faults footing_find_faults(struct nav *nav, const struct island_survey *survey);
