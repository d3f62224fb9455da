// The line is walked zone by zone, and cell by cell only where a zone is not plain. Its time runs
// from 0 to the product of its two extents, so that it crosses every border at a whole time.
#include "nav/zones/line_cost.h"

struct line_axis {
    int direction;
    // The start's coordinate times `pace`, which is the time that a millimetre takes.
    int64_t start;
    int64_t pace;
};

// The walk along one axis, over squares of one size.
struct stride {
    int64_t index;
    int64_t next_time;
    int64_t period;
};

struct cost_line {
    const struct lattice *lattice;
    struct line_axis x;
    struct line_axis z;
};

// The square that the line is in just after `time`.
static struct stride stride_at(struct line_axis axis, int64_t size_mm, int64_t time)
{
    int64_t period = size_mm * axis.pace;
    if (axis.direction == 0) {
        return (struct stride){floor_divide(axis.start, period), INT64_MAX, 0};
    }
    if (axis.direction > 0) {
        int64_t index = floor_divide(axis.start + time, period);
        return (struct stride){index, (index + 1) * period - axis.start, period};
    }
    int64_t index = floor_divide(axis.start - time - 1, period);
    return (struct stride){index, axis.start - index * period, period};
}

static void stride_pass(struct stride *stride, struct line_axis axis, int64_t time)
{
    bool crosses = stride->next_time == time;
    stride->index += crosses ? axis.direction : 0;
    stride->next_time += crosses ? stride->period : 0;
}

static int32_t price_of(const struct cost_line *line, int64_t column, int64_t row)
{
    const struct cell_map *cells = line->lattice->cells;
    if (!cell_is_open(cells, column, row)) {
        column -= line->x.direction == 0;
        row -= line->z.direction == 0;
        if (!cell_is_open(cells, column, row)) {
            return COST_PLAIN;
        }
    }
    return line->lattice->prices
        ->of[cell_kind(cells, (struct cell){(int32_t)column, (int32_t)row})];
}

static int128 sum_cells(const struct cost_line *line, int64_t time, int64_t end)
{
    struct stride x = stride_at(line->x, line->lattice->cell_mm, time);
    struct stride z = stride_at(line->z, line->lattice->cell_mm, time);
    int128 sum = 0;
    while (time < end) {
        int64_t until = min_i64(min_i64(x.next_time, z.next_time), end);
        sum += (int128)(until - time) * price_of(line, x.index, z.index);
        time = until;
        stride_pass(&x, line->x, time);
        stride_pass(&z, line->z, time);
    }
    return sum;
}

// Sums the costs of the cells crossed by a line that is inside the map and runs along no border
// between cells.
static int128 sum_crossed_cells(const struct cost_line *line, int64_t time, int64_t end)
{
    const struct cell_map *cells = line->lattice->cells;
    const int32_t *prices = line->lattice->prices->of;
    struct stride x = stride_at(line->x, line->lattice->cell_mm, time);
    struct stride z = stride_at(line->z, line->lattice->cell_mm, time);
    int64_t index = (int64_t)cell_index(cells, (struct cell){(int32_t)x.index, (int32_t)z.index});
    int64_t row_step = (int64_t)line->z.direction * cells->stride;
    int128 sum = 0;
    while (time < end) {
        int64_t until = min_i64(min_i64(x.next_time, z.next_time), end);
        uint8_t kind = cells->kinds[index];
        sum += (int128)(until - time) * (kind != 0 ? prices[kind] : COST_PLAIN);
        time = until;
        // These masks are all ones or all zeros. They replace a branch, since the next border
        // cannot be predicted.
        int64_t crosses_x = -(int64_t)(x.next_time == time);
        int64_t crosses_z = -(int64_t)(z.next_time == time);
        index += (crosses_x & line->x.direction) + (crosses_z & row_step);
        x.next_time += crosses_x & x.period;
        z.next_time += crosses_z & z.period;
    }
    return sum;
}

static int128 sum_zones(const struct cost_line *line, int64_t end)
{
    const struct cell_map *cells = line->lattice->cells;
    int64_t size_mm = (int64_t)line->lattice->cell_mm * ZONE_SIDE;
    struct stride x = stride_at(line->x, size_mm, 0);
    struct stride z = stride_at(line->z, size_mm, 0);
    int128 sum = 0;
    for (int64_t time = 0; time < end;) {
        int64_t until = min_i64(min_i64(x.next_time, z.next_time), end);
        bool inside = x.index >= 0 && z.index >= 0 && x.index < cells->zone_columns &&
                      z.index < cells->zone_rows;
        uint8_t kind =
            inside ? cell_map_plain(cells, (struct cell){(int32_t)x.index, (int32_t)z.index}) : 0;
        if (kind != 0) {
            sum += (int128)(until - time) * line->lattice->prices->of[kind];
        } else if (inside && line->x.direction != 0 && line->z.direction != 0) {
            sum += sum_crossed_cells(line, time, until);
        } else {
            sum += sum_cells(line, time, until);
        }
        time = until;
        stride_pass(&x, line->x, time);
        stride_pass(&z, line->z, time);
    }
    return sum;
}

static int64_t fine_length(struct point2 from, struct point2 to)
{
    int64_t squared = distance_squared(from, to);
    if (squared < INT64_MAX >> 2 * LINE_COST_BITS) {
        return fixed_sqrt(squared << 2 * LINE_COST_BITS);
    }
    int64_t root = fixed_sqrt(squared);
    return (root << LINE_COST_BITS) + ((squared - root * root) << LINE_COST_BITS) / (2 * root + 1);
}

int64_t line_cost_at(struct point2 from, struct point2 to, int32_t price)
{
    return fine_length(from, to) * price / COST_PLAIN;
}

int64_t line_cost(const struct lattice *lattice, struct point2 from, struct point2 to)
{
    struct point2 start = point2_sub(from, lattice->grid_origin);
    struct point2 move = point2_sub(to, from);
    int64_t x_pace = max_i64(abs(move.z), 1);
    int64_t z_pace = max_i64(abs(move.x), 1);
    struct cost_line line = {
        .lattice = lattice,
        .x = {sign_of(move.x), start.x * x_pace, x_pace},
        .z = {sign_of(move.z), start.z * z_pace, z_pace},
    };
    int64_t end = x_pace * z_pace;
    return (int64_t)(sum_zones(&line, end) * fine_length(from, to) / ((int128)end * COST_PLAIN));
}
