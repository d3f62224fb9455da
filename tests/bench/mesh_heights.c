#include "mesh_heights.h"

#include "world/world.h"

enum {
    SQUARE_MM = 4000,
    SAMPLE_SPACING_MM = 250,
    NEAR_GROUND_MM = 300,
};

// A point outside the grid gets the nearest square.
static struct point2 square_of(const struct heights *heights, struct point3 point)
{
    int64_t column = ((int64_t)point.x - heights->origin.x) / SQUARE_MM;
    int64_t row = ((int64_t)point.z - heights->origin.z) / SQUARE_MM;
    return (struct point2){(int32_t)max_i64(0, min_i64(column, heights->columns - 1)),
                           (int32_t)max_i64(0, min_i64(row, heights->rows - 1))};
}

void heights_init(struct heights *heights, const point3_array *corners, struct point3 min,
                  struct point3 max)
{
    *heights = (struct heights){corners, xz_of(min), .columns = (max.x - min.x) / SQUARE_MM + 1,
                                .rows = (max.z - min.z) / SQUARE_MM + 1};
    heights->squares =
        memory_alloc((size_t)heights->columns * (size_t)heights->rows, sizeof *heights->squares);
    for (uint32_t i = 0; i < corners->count; i += 3) {
        struct point2 a = square_of(heights, corners->items[i]);
        struct point2 b = square_of(heights, corners->items[i + 1]);
        struct point2 c = square_of(heights, corners->items[i + 2]);
        for (int64_t z = min_i64(a.z, min_i64(b.z, c.z)); z <= max_i64(a.z, max_i64(b.z, c.z));
             z++) {
            for (int64_t x = min_i64(a.x, min_i64(b.x, c.x)); x <= max_i64(a.x, max_i64(b.x, c.x));
                 x++) {
                ARRAY_PUSH(heights->squares[z * heights->columns + x], i);
            }
        }
    }
}

void heights_finish(struct heights *heights)
{
    for (int32_t i = 0; i < heights->columns * heights->rows; i++) {
        ARRAY_FREE(heights->squares[i]);
    }
    free(heights->squares);
}

double heights_near(const struct heights *heights, struct point3 point)
{
    double best_y = INFINITY;
    struct point2 place = square_of(heights, point);
    const index_array *square = &heights->squares[place.z * heights->columns + place.x];
    for (size_t i = 0; i < square->count; i++) {
        const struct point3 *corners = &heights->corners->items[square->items[i]];
        double sum = 0;
        double total = 0;
        int inside = 0;
        for (; inside < 3; inside++) {
            int64_t weight = turn(xz_of(corners[(inside + 1) % 3]),
                                  xz_of(corners[(inside + 2) % 3]), xz_of(point));
            if (weight < 0) {
                break;
            }
            sum += (double)weight * corners[inside].y;
            total += (double)weight;
        }
        if (inside == 3 && total > 0 && fabs(sum / total - point.y) < fabs(best_y - point.y)) {
            best_y = sum / total;
        }
    }
    return best_y;
}

void heights_inspect(const struct heights *heights, const point3_array *path, struct tally *tally)
{
    double last_y = heights_near(heights, path->items[0]);
    tally->connected++;
    tally->points += path->count;
    for (size_t i = 1; i < path->count; i++) {
        struct point3 from = path->items[i - 1];
        struct point3 to = path->items[i];
        int64_t count = fixed_sqrt(distance3_squared(from, to)) / SAMPLE_SPACING_MM + 1;
        tally->length_m += hypot(to.x - from.x, to.z - from.z) / 1e3;
        for (int64_t j = 1; j <= count; j++) {
            struct point3 sample = point3_between(from, to, j, count);
            double y = heights_near(heights, sample);
            tally->samples++;
            tally->near_samples += fabs(y - sample.y) <= NEAR_GROUND_MM;
            tally->worst_mm = fmin(fmax(tally->worst_mm, fabs(y - sample.y)), INT32_MAX);
            tally->floor_jumps += !(fabs(y - last_y) <= MESH_DEFAULT_CLIMB_MM + SAMPLE_SPACING_MM);
            last_y = y;
        }
    }
}
