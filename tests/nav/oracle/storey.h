// One floor as a character of one size finds it: its walls, and every object that reaches it.
#pragma once

#include "oracle/barrier.h"

// An entry with no shape is an object that is not there.
typedef ARRAY(struct obstacle) obstacle_array;

struct storey {
    int32_t y;
    // The ground's, then the static objects', then the dynamic objects'.
    ARRAY(struct barrier) barriers;
    size_t static_count;
};

typedef ARRAY(struct storey) storey_array;

// One for each height that has ground.
storey_array storeys_create(const struct world *world, const obstacle_array *dynamic,
                            int32_t radius_mm);
void storeys_finish(storey_array *storeys);

// The same floor with no dynamic object. It borrows the barriers.
struct storey storey_static_part(const struct storey *storey);

// Open and legal mean what they do for a barrier.
bool storey_is_open(const struct storey *storey, struct line line);
bool storey_is_legal(const struct storey *storey, struct line line);

// Lists every place where the open ground may be nearest to the point, and many where it is not.
void storey_list_candidates(const struct storey *storey, struct vec point, vec_array *candidates);

// The distance to the nearest open point. With `in_sight`, nothing static may be in between.
double storey_distance_to_open(const struct storey *storey, struct vec from, bool in_sight);

// Would a character whose feet are anywhere from `low` to `high` meet the obstacle?
bool obstacle_reaches(const struct obstacle *obstacle, const struct world *world, double low,
                      double high);

static inline struct line spot(struct vec point)
{
    return (struct line){point, point};
}
