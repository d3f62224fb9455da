#include "sim/core/reservations.h"

#include "sim/core/characters.h"

enum {
    LEAST_CELL_BITS = 11,
    CELLS_ACROSS = 256,
    CELL_COUNT = CELLS_ACROSS * CELLS_ACROSS,
    // The ends and the middle of a stride are rounded.
    ROUNDING_MM = 4,
};

void reservations_init(struct reservations *table, int32_t largest_radius_mm)
{
    table->cell_bits = LEAST_CELL_BITS;
    while (2 * reservations_stride_mm(table) < largest_radius_mm) {
        table->cell_bits++;
    }
}

void reservations_finish(struct reservations *table)
{
    for (size_t i = 0; table->cells && i < 2 * (size_t)CELL_COUNT; i++) {
        if (table->cells[i].items) {
            ARRAY_FREE(table->cells[i]);
        }
    }
    for (size_t i = 0; i < table->cells_of_slot.count; i++) {
        ARRAY_FREE(table->cells_of_slot.items[i]);
    }
    free(table->cells);
    ARRAY_FREE(table->cells_of_slot);
}

// Counts from the lowest coordinate there is, so that no number is negative.
static uint32_t line_of(const struct reservations *table, int64_t coordinate)
{
    return (uint32_t)((coordinate - INT32_MIN) >> table->cell_bits);
}

static uint32_t cell_at(uint32_t layer, uint32_t column, uint32_t row)
{
    uint32_t shift = group_shift(layer);
    return (row + shift / CELLS_ACROSS) % CELLS_ACROSS * CELLS_ACROSS +
           (column + shift) % CELLS_ACROSS;
}

static void file_stride(struct reservations *table, struct character *holder, struct stride stride)
{
    struct bounds bounds = stride_bounds(&stride);
    uint32_t layer = holder->replicated.filter.layer;
    uint32_t cell = cell_at(layer, line_of(table, ((int64_t)bounds.min.x + bounds.max.x) / 2),
                            line_of(table, ((int64_t)bounds.min.z + bounds.max.z) / 2));
    cell += stride.end_us == FOREVER_US ? CELL_COUNT : 0;
    reservation_cell *items = &table->cells[cell];
    // Most cells never hold more than a few, and there are many cells.
    if (items->count == items->capacity) {
        items->capacity += items->capacity / 2 + 1;
        items->items = memory_resize(items->items, items->capacity, sizeof *items->items);
    }
    ARRAY_PUSH(*items, (struct reservation){bounds, stride, holder, layer});
    index_array *cells = &table->cells_of_slot.items[holder->slot];
    if (cells->count == 0 || ARRAY_LAST(*cells) != cell) {
        ARRAY_PUSH(*cells, cell);
    }
}

// A leg is cut up from its own start, so that its strides do not depend on when it is filed.
static void file_leg(struct reservations *table, struct character *holder, struct motion_leg leg,
                     int64_t from_us, int64_t until_us)
{
    int32_t radius_mm = holder->replicated.radius_mm;
    if (point3_equal(leg.from, leg.to)) {
        file_stride(table, holder, stride_standing(leg.from, from_us, until_us, radius_mm));
        return;
    }
    struct timed_point from = {leg.from, .time_us = leg.start_us};
    struct timed_point to = {leg.to, .time_us = leg.end_us};
    int64_t each_us = stride_duration_us(from, to, reservations_stride_mm(table));
    for (int64_t start_us = from_us - (from_us - leg.start_us) % each_us; start_us < until_us;
         start_us += each_us) {
        struct stride stride =
            stride_of_leg(from, to, start_us, min_i64(start_us + each_us, leg.end_us), radius_mm);
        stride.end_us = min_i64(stride.end_us, until_us);
        file_stride(table, holder, stride);
    }
}

static void file_flight(struct reservations *table, struct character *holder, struct motion_leg leg)
{
    int32_t radius_mm = holder->replicated.radius_mm;
    int64_t takeoff_ms = path_queue_takeoff_ms(&holder->paths, leg.start_us / US_PER_MS);
    struct timed_point from = {leg.from, .time_us = takeoff_ms * US_PER_MS};
    struct timed_point to = {leg.to, .time_us = leg.end_us};
    for (int64_t i = 0;
         !point3_equal(leg.from, leg.to) && i < flight_body_count(from, to, radius_mm); i++) {
        file_stride(table, holder, flight_body(from, to, radius_mm, i));
    }
}

void reservations_file(struct reservations *table, struct character *character, int64_t from_ms,
                       int64_t until_ms, bool has_stand)
{
    if (!table->cells) {
        table->cells = memory_alloc(2 * (size_t)CELL_COUNT, sizeof *table->cells);
    }
    while (table->cells_of_slot.count <= character->slot) {
        ARRAY_PUSH(table->cells_of_slot, (index_array){0});
    }
    reservations_remove(table, character);
    int32_t radius_mm = character->replicated.radius_mm;
    table->largest_radius_mm = (int32_t)max_i64(table->largest_radius_mm, radius_mm);
    until_ms = max_i64(until_ms, from_ms);
    for (int64_t time_us = from_ms * US_PER_MS; time_us < until_ms * US_PER_MS;) {
        struct queued_leg next = path_queue_leg_at(&character->paths, time_us);
        int64_t until_us = min_i64(next.until_us, until_ms * US_PER_MS);
        file_leg(table, character, next.leg, time_us, until_us);
        if (leg_kind_is_airborne(path_queue_at(&character->paths, time_us / US_PER_MS)->kind)) {
            file_flight(table, character, next.leg);
        }
        time_us = until_us;
    }
    if (has_stand) {
        struct point3 at = path_queue_position(&character->paths, until_ms);
        file_stride(table, character,
                    stride_standing(at, until_ms * US_PER_MS, FOREVER_US, radius_mm));
    }
}

bool reservations_has(const struct reservations *table, const struct character *character)
{
    return character->slot < table->cells_of_slot.count &&
           table->cells_of_slot.items[character->slot].count > 0;
}

void reservations_remove(struct reservations *table, const struct character *character)
{
    if (!reservations_has(table, character)) {
        return;
    }
    index_array *cells = &table->cells_of_slot.items[character->slot];
    for (size_t i = 0; i < cells->count; i++) {
        reservation_cell *cell = &table->cells[cells->items[i]];
        for (size_t j = cell->count; j-- > 0;) {
            if (cell->items[j].holder == character) {
                cell->items[j] = cell->items[--cell->count];
            }
        }
    }
    cells->count = 0;
}

static void find_in_cell(const reservation_cell *cell, const struct reservation_query *query,
                         reservation_list *found)
{
    ARRAY_RESERVE(*found, found->count + cell->count);
    size_t count = found->count;
    const struct reservation **items = found->items;
    struct reservation_query wanted = *query;
    uint32_t layer = wanted.asker->replicated.filter.layer;
    const struct reservation *end = cell->items + cell->count;
    // The tests are joined without branches, since their outcome cannot be foreseen. Each
    // difference is negative if the item is out on that side.
    for (const struct reservation *item = cell->items; item < end; item++) {
        int32_t apart = (wanted.bounds.max.x - item->bounds.min.x) |
                        (item->bounds.max.x - wanted.bounds.min.x) |
                        (wanted.bounds.max.z - item->bounds.min.z) |
                        (item->bounds.max.z - wanted.bounds.min.z);
        int64_t outside = (item->stride.end_us - 1 - wanted.start_us) |
                          (wanted.end_us - 1 - item->stride.start_us);
        items[count] = item;
        count += (size_t)(((outside | apart) >= 0) & (item->holder != wanted.asker) &
                          (item->layer == layer));
    }
    found->count = count;
}

// `reach_mm` is how far a reservation in these cells may extend from its middle.
static void find_in_grid(const struct reservations *table, const reservation_cell *cells,
                         const struct reservation_query *query, int64_t reach_mm,
                         reservation_list *found)
{
    uint32_t column = line_of(table, query->bounds.min.x - reach_mm);
    uint32_t row = line_of(table, query->bounds.min.z - reach_mm);
    int64_t columns = line_of(table, query->bounds.max.x + reach_mm) - column + 1;
    int64_t rows = line_of(table, query->bounds.max.z + reach_mm) - row + 1;
    for (uint32_t i = 0; i < min_i64(rows, CELLS_ACROSS); i++) {
        for (uint32_t j = 0; j < min_i64(columns, CELLS_ACROSS); j++) {
            const reservation_cell *cell =
                &cells[cell_at(query->asker->replicated.filter.layer, column + j, row + i)];
            if (cell->count > 0) {
                find_in_cell(cell, query, found);
            }
        }
    }
}

void reservations_find_strides(const struct reservations *table, struct reservation_query query,
                               reservation_list *found)
{
    if (table->cells) {
        find_in_grid(table, table->cells, &query,
                     table->largest_radius_mm + ROUNDING_MM + reservations_stride_mm(table) / 2,
                     found);
    }
}

void reservations_find_stands(const struct reservations *table, struct reservation_query query,
                              reservation_list *found)
{
    if (table->cells) {
        find_in_grid(table, table->cells + CELL_COUNT, &query,
                     table->largest_radius_mm + ROUNDING_MM, found);
    }
}
