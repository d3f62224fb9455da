// Finds the places where two islands nearly join, and says what keeps them apart.
//
// Short straight probes are laid between the islands' rims (probes.h). Each is measured on the
// level's own geometry (crossing.h). Narrow passages that are long or bent are found apart
// (passages.h). The best of each pair of islands are then ranked.
#pragma once

#include "nav/survey/islands.h"

enum near_miss_kind {
    NEAR_MISS_GAP,
    NEAR_MISS_STEP,
    NEAR_MISS_CEILING,
    NEAR_MISS_SLOPE,
    NEAR_MISS_HOLE,
    // A ledge is a little higher than its piece's "drop".
    NEAR_MISS_DROP,
    // A static object is in the way, though it is no higher than a step.
    NEAR_MISS_OBJECT,
};

struct near_miss {
    enum near_miss_kind kind;
    struct point3 at;
    // Both are in millimetres, or for a slope in thousandths of a degree. The limit of a gap is the
    // radius, and that of a step between flat pieces is 0.
    int32_t size;
    int32_t limit;
    uint32_t islands[2];
    // This is NULL for any other kind than NEAR_MISS_OBJECT.
    const struct world_object *object;
    // This is how far the size is from passing, in thousandths of the most that is reported.
    int32_t excess;
    // It lies on the easiest way from the start to some ground.
    bool leads_from_start;
    // This is the area of that ground, or else of the smaller island.
    int64_t area_mm2;
};

typedef ARRAY(struct near_miss) near_miss_array;

// Returns them with those that cut the most ground off from the start's island first.
near_miss_array near_misses_find(const struct island_survey *survey, uint32_t start_island,
                                 const struct baking_options *baking);
