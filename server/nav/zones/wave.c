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
        free(wave->heights);
        wave->heights = memory_alloc(cell_count, sizeof *wave->heights);
        wave->capacity = cell_count;
        wave->label_base = 0;
    }
    uint64_t rise =
        (uint64_t)cell_count * STEP_DIAGONAL * 2 * (uint64_t)wave->request.prices->costliest;
    if (wave->label_base > INT64_MAX - rise) {
        memset(wave->heights, 0, wave->capacity * sizeof *wave->heights);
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
    wave->heights[source] = wave->label_base;
    queue_push(&wave->front, 0, (struct queue_item){(uint32_t)source, (uint32_t)wave->label_base});
}

bool wave_release(struct wave *wave, size_t cell_count)
{
    if (wave->capacity <= cell_count) {
        wave_finish(wave);
        return true;
    }
    wave->capacity -= cell_count;
    wave->heights = memory_resize(wave->heights, wave->capacity, sizeof *wave->heights);
    return false;
}

void wave_finish(struct wave *wave)
{
    free(wave->heights);
    queue_finish(&wave->front);
    *wave = (struct wave){0};
}

// The cell that the wave is spreading from. `guided` and `diagonals` are constants at each call of
// spread(), so each of its four forms is compiled without the others' work.
struct crest {
    bool guided;
    bool diagonals;
    const uint8_t *kinds;
    const int32_t *prices;
    uint64_t *heights;
    int32_t stride;
    size_t index;
    struct cell cell;
    uint64_t height;
    int64_t price;
};

#define ALWAYS_INLINE inline __attribute__((always_inline))

static ALWAYS_INLINE int64_t key_of(const struct wave *wave, const struct crest *crest,
                                    struct cell cell, uint64_t height)
{
    int64_t label = (int64_t)(wave->label_base - height);
    if (!crest->guided) {
        return label;
    }
    return label +
           wave->request.guide * cell_distance(cell, wave->request.target, crest->diagonals);
}

static ALWAYS_INLINE bool is_allowed(const struct wave *wave, struct cell from, struct cell to)
{
    return !wave->request.allows || wave->request.allows(wave->request.user_data, from, to);
}

// Returns whether the neighbour is open.
static ALWAYS_INLINE bool offer(struct wave *wave, const struct crest *crest, int across, int down)
{
    size_t index = crest->index + (size_t)((ptrdiff_t)down * crest->stride + across);
    uint8_t kind = crest->kinds[index];
    if (kind == 0) {
        return false;
    }
    int64_t length = across != 0 && down != 0 ? STEP_DIAGONAL : STEP_STRAIGHT;
    uint64_t height = crest->height - (uint64_t)(length * (crest->price + crest->prices[kind]));
    struct cell cell = cell_add(crest->cell, (struct cell){across, down});
    if (height > crest->heights[index] && (!crest->guided || is_allowed(wave, crest->cell, cell))) {
        crest->heights[index] = height;
        queue_push(&wave->front, key_of(wave, crest, cell, height),
                   (struct queue_item){(uint32_t)index, (uint32_t)height});
    }
    return true;
}

static ALWAYS_INLINE void offer_neighbours(struct wave *wave, const struct crest *crest)
{
    bool east = offer(wave, crest, 1, 0);
    bool west = offer(wave, crest, -1, 0);
    bool south = offer(wave, crest, 0, 1);
    bool north = offer(wave, crest, 0, -1);
    if (!crest->diagonals) {
        return;
    }
    if (south && east) {
        offer(wave, crest, 1, 1);
    }
    if (south && west) {
        offer(wave, crest, -1, 1);
    }
    if (north && east) {
        offer(wave, crest, 1, -1);
    }
    if (north && west) {
        offer(wave, crest, -1, -1);
    }
}

static ALWAYS_INLINE bool spread(struct wave *wave, int64_t budget, bool guided, bool diagonals)
{
    const struct wave_request *request = &wave->request;
    struct crest crest = {
        .guided = guided,
        .diagonals = diagonals,
        .kinds = request->map->kinds,
        .prices = request->prices->of,
        .heights = wave->heights,
        .stride = request->map->stride,
    };
    // Index 0 is on the rim, which no wave reaches.
    size_t target = request->has_target ? cell_index(request->map, request->target) : 0;
    int64_t count = 0;
    struct queue_item item;
    while (count < budget && queue_pop(&wave->front, &item)) {
        crest.index = item.node;
        crest.height = crest.heights[item.node];
        if ((uint32_t)crest.height != item.stamp) {
            continue;
        }
        if (guided) {
            crest.cell.column = (int32_t)(item.node % (uint32_t)crest.stride) - 1;
            crest.cell.row = (int32_t)(item.node / (uint32_t)crest.stride) - 1;
        }
        int64_t best = (int64_t)(wave->label_base - crest.heights[target]);
        if (best <= key_of(wave, &crest, crest.cell, crest.height)) {
            if (best <= queue_floor(&wave->front)) {
                break;
            }
            continue;
        }
        crest.price = crest.prices[crest.kinds[item.node]];
        offer_neighbours(wave, &crest);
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
