// The table of where and when each solid character will be.
//
// A character reserves the first part of its paths as strides, and the place where that part ends
// for ever: its stand. Each is filed under the cell that holds its middle, in a grid that wraps
// round. Each layer has the grid at an offset of its own, and finds only its own characters. What a
// query finds depends only on the characters' paths, but the order depends on the table's history,
// so callers must break ties by id.
#pragma once

#include "sim/core/path.h"
#include "sim/core/stride.h"

struct character;

struct reservation {
    struct bounds bounds;
    struct stride stride;
    struct character *holder;
    uint32_t layer;
};

// The pointers are valid until the table next changes.
typedef ARRAY(const struct reservation *) reservation_list;
typedef ARRAY(struct reservation) reservation_cell;

// All zeros is an empty table.
struct reservations {
    // The cells of the strides, and then those of the stands. It is NULL until something is filed.
    reservation_cell *cells;
    int cell_bits;
    int32_t largest_radius_mm;
    // By each character's slot, the cells that hold something of it.
    index_arrays cells_of_slot;
};

// Sizes the cells for the largest character that there can be. Call it before anything is filed.
void reservations_init(struct reservations *table, int32_t largest_radius_mm);
void reservations_finish(struct reservations *table);

// Replaces what the character holds with its paths from one time to another, and perhaps a stand.
void reservations_file(struct reservations *table, struct character *character, int64_t from_ms,
                       int64_t until_ms, bool has_stand);
void reservations_remove(struct reservations *table, const struct character *character);
bool reservations_has(const struct reservations *table, const struct character *character);

struct reservation_query {
    struct bounds bounds;
    int64_t start_us;
    int64_t end_us;
    // Whose layer to look in, and whose own reservations to leave out.
    const struct character *asker;
};

// Both append to `found` the reservations that cover some of that ground in that time.
void reservations_find_strides(const struct reservations *table, struct reservation_query query,
                               reservation_list *found);
void reservations_find_stands(const struct reservations *table, struct reservation_query query,
                              reservation_list *found);

static inline bool reservation_is_stand(const struct reservation *reservation)
{
    return reservation->stride.end_us == FOREVER_US;
}

// No stride in the table is longer than this.
static inline int32_t reservations_stride_mm(const struct reservations *table)
{
    return 1 << table->cell_bits;
}
