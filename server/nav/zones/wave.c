#include "nav/zones/wave.h"

#include <assert.h>
#include <string.h>

enum {
    STRAIGHT_MOVE_COUNT = 4,
    MOVE_COUNT = 8,
    // A guided wave's keys rise by less than a step, so it needs finer buckets.
    GUIDED_BUCKETS_PER_STEP = 4,
};

static const struct cell MOVES[] = {{1, 0}, {0, 1},  {-1, 0},  {0, -1},
                                    {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};

static void raise_label_base(struct wave *wave, size_t cell_count)
{
    if (cell_count > wave->capacity) {
        free(wave->stored_labels);
        wave->stored_labels = memory_alloc(cell_count, sizeof *wave->stored_labels);
        wave->capacity = cell_count;
        wave->label_base = 0;
    }
    uint64_t rise =
        (uint64_t)cell_count * STEP_DIAGONAL * 2 * (uint64_t)wave->request.prices->costliest;
    if (wave->label_base > INT64_MAX - rise) {
        memset(wave->stored_labels, 0, wave->capacity * sizeof *wave->stored_labels);
        wave->label_base = 0;
    }
    wave->stale_limit = wave->label_base;
    wave->label_base += rise;
}

void wave_start(struct wave *wave, const struct wave_request *request)
{
    wave->request = *request;
    wave->cells_spread = 0;
    raise_label_base(wave, cell_index_limit(request->map));
    int64_t least_step = (int64_t)request->cheapest * 2 * STEP_STRAIGHT;
    queue_reset(&wave->front, request->guide ? least_step / GUIDED_BUCKETS_PER_STEP : least_step);
    size_t source = cell_index(request->map, request->source);
    wave->stored_labels[source] = wave->label_base;
    queue_push(&wave->front, 0, (struct queue_item){(uint32_t)source, (uint32_t)wave->label_base});
}

bool wave_release(struct wave *wave, size_t cell_count)
{
    if (wave->capacity <= cell_count) {
        wave_finish(wave);
        return true;
    }
    wave->capacity -= cell_count;
    wave->stored_labels =
        memory_resize(wave->stored_labels, wave->capacity, sizeof *wave->stored_labels);
    return false;
}

void wave_finish(struct wave *wave)
{
    free(wave->stored_labels);
    queue_finish(&wave->front);
    *wave = (struct wave){0};
}

// The cell that the wave is spreading from. `guided` and `diagonals` are constants at each call of
// spread(), so each of its four forms is compiled without the others' work.
struct front_cell {
    bool guided;
    bool diagonals;
    const uint8_t *kinds;
    const int32_t *prices;
    uint64_t *stored_labels;
    int32_t stride;
    size_t index;
    struct cell cell;
    uint64_t stored;
    int64_t price;
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

static ALWAYS_INLINE int64_t key_of(const struct wave *wave, const struct front_cell *front_cell,
                                    struct cell cell, uint64_t stored)
{
    int64_t label = (int64_t)(wave->label_base - stored);
    if (!front_cell->guided) {
        return label;
    }
    return label +
           wave->request.guide * cell_distance(cell, wave->request.target, front_cell->diagonals);
}

static ALWAYS_INLINE bool is_allowed(const struct wave *wave, struct cell from, struct cell to)
{
    return !wave->request.allows || wave->request.allows(wave->request.user_data, from, to);
}

// Returns whether the neighbour is open.
static ALWAYS_INLINE bool offer(struct wave *wave, const struct front_cell *front_cell, int across,
                                int down)
{
    size_t index = front_cell->index + (size_t)((ptrdiff_t)down * front_cell->stride + across);
    uint8_t kind = front_cell->kinds[index];
    if (kind == 0) {
        return false;
    }
    int64_t length = across != 0 && down != 0 ? STEP_DIAGONAL : STEP_STRAIGHT;
    uint64_t stored =
        front_cell->stored - (uint64_t)(length * (front_cell->price + front_cell->prices[kind]));
    struct cell cell = cell_add(front_cell->cell, (struct cell){across, down});
    if (stored > front_cell->stored_labels[index] &&
        (!front_cell->guided || is_allowed(wave, front_cell->cell, cell))) {
        front_cell->stored_labels[index] = stored;
        queue_push(&wave->front, key_of(wave, front_cell, cell, stored),
                   (struct queue_item){(uint32_t)index, (uint32_t)stored});
    }
    return true;
}

static ALWAYS_INLINE void offer_neighbours(struct wave *wave, const struct front_cell *front_cell)
{
    bool east = offer(wave, front_cell, 1, 0);
    bool west = offer(wave, front_cell, -1, 0);
    bool south = offer(wave, front_cell, 0, 1);
    bool north = offer(wave, front_cell, 0, -1);
    if (!front_cell->diagonals) {
        return;
    }
    if (south && east) {
        offer(wave, front_cell, 1, 1);
    }
    if (south && west) {
        offer(wave, front_cell, -1, 1);
    }
    if (north && east) {
        offer(wave, front_cell, 1, -1);
    }
    if (north && west) {
        offer(wave, front_cell, -1, -1);
    }
}

static ALWAYS_INLINE bool spread(struct wave *wave, int64_t budget, bool guided, bool diagonals)
{
    const struct wave_request *request = &wave->request;
    struct front_cell front_cell = {
        .guided = guided,
        .diagonals = diagonals,
        .kinds = request->map->kinds,
        .prices = request->prices->of,
        .stored_labels = wave->stored_labels,
        .stride = request->map->stride,
    };
    // Index 0 is on the rim, which no wave reaches.
    size_t target = request->has_target ? cell_index(request->map, request->target) : 0;
    int64_t count = 0;
    struct queue_item item;
    while (count < budget && queue_pop(&wave->front, &item)) {
        front_cell.index = item.node;
        front_cell.stored = front_cell.stored_labels[item.node];
        if ((uint32_t)front_cell.stored != item.stamp) {
            continue;
        }
        if (guided) {
            front_cell.cell.column = (int32_t)(item.node % (uint32_t)front_cell.stride) - 1;
            front_cell.cell.row = (int32_t)(item.node / (uint32_t)front_cell.stride) - 1;
        }
        int64_t best = (int64_t)(wave->label_base - front_cell.stored_labels[target]);
        if (best <= key_of(wave, &front_cell, front_cell.cell, front_cell.stored)) {
            if (best <= queue_floor(&wave->front)) {
                break;
            }
            continue;
        }
        front_cell.price = front_cell.prices[front_cell.kinds[item.node]];
        offer_neighbours(wave, &front_cell);
        count++;
    }
    wave->cells_spread += count;
    return count < budget;
}

bool wave_spread(struct wave *wave, int64_t cell_budget)
{
    if (wave->request.guide) {
        return wave->request.diagonals ? spread(wave, cell_budget, true, true)
                                       : spread(wave, cell_budget, true, false);
    }
    return wave->request.diagonals ? spread(wave, cell_budget, false, true)
                                   : spread(wave, cell_budget, false, false);
}

// Could the wave have come to `cell` from its neighbour at `move`? That neighbour's label may have
// fallen since, if the wave stopped early.
static bool came_by(const struct wave *wave, struct cell cell, struct cell move)
{
    const struct cell_map *map = wave->request.map;
    const int32_t *prices = wave->request.prices->of;
    struct cell before = cell_add(cell, move);
    int64_t length = move.column != 0 && move.row != 0 ? STEP_DIAGONAL : STEP_STRAIGHT;
    int64_t weight = length * (prices[cell_kind(map, cell)] + prices[cell_kind(map, before)]);
    return wave_label(wave, before) <= wave_label(wave, cell) - weight &&
           cell_kind(map, (struct cell){before.column, cell.row}) != 0 &&
           cell_kind(map, (struct cell){cell.column, before.row}) != 0 &&
           is_allowed(wave, before, cell);
}

// Keeps its direction for as long as it can, which makes for few turns.
bool wave_backtrace(const struct wave *wave, int64_t cell_budget, cell_array *cells)
{
    size_t move_count = wave->request.diagonals ? MOVE_COUNT : STRAIGHT_MOVE_COUNT;
    size_t move = 0;
    struct cell from = ARRAY_LAST(*cells);
    while (cells->count > 1 &&
           !cell_equal(cell_add(cells->items[cells->count - 2], MOVES[move]), from)) {
        move++;
    }
    for (; cell_budget > 0 && !cell_equal(from, wave->request.source); cell_budget--) {
        for (size_t tried = 1; !came_by(wave, from, MOVES[move]); tried++) {
            assert(tried < move_count);
            move = (move + 1) & (move_count - 1);
        }
        from = cell_add(from, MOVES[move]);
        ARRAY_PUSH(*cells, from);
    }
    return cell_equal(from, wave->request.source);
}
