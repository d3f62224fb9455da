#include "zones/reference.h"

#define ROOT_TWO 1.4142135623730951

static void heap_push(struct reference *reference, struct reference_entry entry)
{
    ARRAY_PUSH(reference->heap, entry);
    struct reference_entry *heap = reference->heap.items;
    size_t child = reference->heap.count - 1;
    while (child > 0 && entry.key < heap[(child - 1) / 2].key) {
        heap[child] = heap[(child - 1) / 2];
        child = (child - 1) / 2;
    }
    heap[child] = entry;
}

static struct reference_entry heap_pop(struct reference *reference)
{
    struct reference_entry *heap = reference->heap.items;
    struct reference_entry top = heap[0];
    struct reference_entry moved = heap[--reference->heap.count];
    size_t hole = 0;
    while (2 * hole + 1 < reference->heap.count) {
        size_t left = 2 * hole + 1;
        size_t least = left + (heap[left + 1].key < heap[left].key);
        if (heap[least].key >= moved.key) {
            break;
        }
        heap[hole] = heap[least];
        hole = least;
    }
    heap[hole] = moved;
    return top;
}

static struct reference_cell *cell_at(const struct reference *reference, int64_t column,
                                      int64_t row)
{
    return &reference->cells[row * reference->grid->columns + column];
}

static double ground_cost(const struct reference *reference, int64_t column, int64_t row)
{
    const struct world_grid *grid = reference->grid;
    bool inside = column >= 0 && row >= 0 && column < grid->columns && row < grid->rows;
    return inside ? reference->costs[grid->cells[row * grid->columns + column]] : 0;
}

static void relax(struct reference *reference, int32_t column, int32_t row, double cost,
                  struct point2 goal)
{
    struct reference_cell *cell = cell_at(reference, column, row);
    if (cell->search == reference->search && (cell->closed || cell->cost <= cost)) {
        return;
    }
    *cell = (struct reference_cell){cost, reference->search, false};
    int32_t across = abs(column - goal.x);
    int32_t down = abs(row - goal.z);
    double rest = across + down;
    if (reference->diagonals) {
        rest -= (2 - ROOT_TWO) * (across < down ? across : down);
    }
    heap_push(reference, (struct reference_entry){cost + rest * reference->guide, column, row});
}

static void expand(struct reference *reference, struct reference_entry at, struct point2 goal)
{
    double so_far = cell_at(reference, at.column, at.row)->cost;
    double here = ground_cost(reference, at.column, at.row);
    for (int32_t row = at.row - 1; row <= at.row + 1; row++) {
        for (int32_t column = at.column - 1; column <= at.column + 1; column++) {
            double there = ground_cost(reference, column, row);
            bool diagonal = column != at.column && row != at.row;
            if (there == 0 || (diagonal && (!reference->diagonals ||
                                            ground_cost(reference, column, at.row) == 0 ||
                                            ground_cost(reference, at.column, row) == 0))) {
                continue;
            }
            double step = (diagonal ? ROOT_TWO : 1) * (here + there) / 2;
            relax(reference, column, row, so_far + step, goal);
        }
    }
}

double reference_cost(struct reference *reference, struct point2 from, struct point2 to)
{
    const struct world_grid *grid = reference->grid;
    if (!reference->cells) {
        size_t count = (size_t)grid->columns * (size_t)grid->rows;
        reference->cells = memory_alloc(count, sizeof *reference->cells);
    }
    for (int kind = 0; kind <= COST_KIND_LIMIT; kind++) {
        reference->costs[kind] = grid_cost(grid, (uint8_t)kind) / (double)COST_PLAIN;
    }
    reference->search++;
    reference->heap.count = 0;
    relax(reference, from.x, from.z, 0, to);
    while (reference->heap.count > 0) {
        struct reference_entry at = heap_pop(reference);
        struct reference_cell *cell = cell_at(reference, at.column, at.row);
        if (at.column == to.x && at.row == to.z) {
            return cell->cost;
        }
        if (!cell->closed) {
            cell->closed = true;
            expand(reference, at, to);
        }
    }
    return -1;
}

bool reference_reached(const struct reference *reference, struct point2 cell)
{
    return cell_at(reference, cell.x, cell.z)->search == reference->search;
}

void reference_finish(struct reference *reference)
{
    free(reference->cells);
    ARRAY_FREE(reference->heap);
}
