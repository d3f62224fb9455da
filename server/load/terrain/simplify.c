// This is greedy insertion, after Garland and Heckbert. It starts with two triangles, and always
// adds the sample that lies farthest from them. Flips keep the triangles Delaunay, and so well
// shaped. Each new triangle is searched once for its own farthest sample.
//
// Side 3i + j runs from corner j of triangle i to its next corner.
#include "load/terrain/simplify.h"

#include "shared/base/heap.h"
#include "shared/base/indices.h"

#define NO_SIDE UINT32_MAX

enum {
    LARGE_TRIANGLE_SAMPLES = 512,
    // A point is beside a corner if the part of the triangle that it leaves opposite is this large.
    CORNER_PERCENT = 85,
};

// A sample is a cliff's if the ground on some side of it is clearly too steep, and gentle if that
// on some side clearly is not. One at the top or the foot of a cliff is both.
enum {
    SAMPLE_CLIFF = 1,
    SAMPLE_GENTLE = 2,
};

// These are shares of the steepest floor's gradient.
static const double CLIFF_SHARE = 1.25;
static const double GENTLE_SHARE = 0.75;

struct triangle {
    struct point2 corners[3];
    // For each side, the neighbour's copy of it, or NO_SIDE on the map's edge.
    uint32_t twins[3];
    // This counts the triangle's changes, so that its outdated entries in the heap can be told.
    uint32_t version;
    bool is_pending;
    bool is_steep;
    struct point2 farthest;
};

struct simplifier {
    const struct heightmap *map;
    const struct terrain_limits *limits;
    // Each sample has its SAMPLE_ flags here.
    uint8_t *kinds;
    ARRAY(struct triangle) triangles;
    // These triangles have changed, and have yet to be searched.
    index_array pending;
    // These sides lie opposite the newest corner, and may have to be flipped.
    index_array suspects;
    // This holds the triangles that are beyond the tolerance, keyed by their negated errors.
    min_heap worst;
};

// A triangle's side as its neighbours see it.
struct side {
    struct point2 from;
    uint32_t twin;
};

static struct side side_at(const struct simplifier *simplifier, uint32_t side, uint32_t turns)
{
    const struct triangle *triangle = &simplifier->triangles.items[side / 3];
    return (struct side){triangle->corners[(side + turns) % 3],
                         triangle->twins[(side + turns) % 3]};
}

static uint32_t add_triangle(struct simplifier *simplifier)
{
    ARRAY_PUSH(simplifier->triangles, (struct triangle){0});
    return (uint32_t)simplifier->triangles.count - 1;
}

static void join(struct simplifier *simplifier, uint32_t side, uint32_t twin)
{
    simplifier->triangles.items[side / 3].twins[side % 3] = twin;
    if (twin != NO_SIDE) {
        simplifier->triangles.items[twin / 3].twins[twin % 3] = side;
    }
}

// Makes a triangle of an existing side, its end, and a point. That side becomes its first.
static void set_triangle(struct simplifier *simplifier, uint32_t index, struct side base,
                         struct point2 end, struct point2 tip)
{
    struct triangle *triangle = &simplifier->triangles.items[index];
    if (!triangle->is_pending) {
        ARRAY_PUSH(simplifier->pending, index);
    }
    *triangle = (struct triangle){{base.from, end, tip},
                                  {NO_SIDE, NO_SIDE, NO_SIDE},
                                  triangle->version + 1,
                                  .is_pending = true};
    join(simplifier, 3 * index, base.twin);
    ARRAY_PUSH(simplifier->suspects, 3 * index);
}

// Is a point strictly inside the circle through an anticlockwise triangle? The products fit 64 bits
// for a map of up to 16,384 samples along a side.
static bool is_in_circle(const struct point2 corners[3], struct point2 point)
{
    int64_t sum = 0;
    for (size_t i = 0; i < 3; i++) {
        sum += distance_squared(corners[i], point) *
               turn(point, corners[(i + 1) % 3], corners[(i + 2) % 3]);
    }
    return sum > 0;
}

static void flip_suspects(struct simplifier *simplifier)
{
    while (simplifier->suspects.count > 0) {
        uint32_t side = simplifier->suspects.items[--simplifier->suspects.count];
        const struct triangle own = simplifier->triangles.items[side / 3];
        uint32_t twin = own.twins[0];
        if (twin == NO_SIDE || !is_in_circle(own.corners, side_at(simplifier, twin, 2).from)) {
            continue;
        }
        struct side first = side_at(simplifier, twin, 1);
        struct side second = side_at(simplifier, twin, 2);
        uint32_t other = twin / 3;
        set_triangle(simplifier, side / 3, first, second.from, own.corners[2]);
        set_triangle(simplifier, other, second, own.corners[1], own.corners[2]);
        join(simplifier, side + 1, 3 * other + 2);
        join(simplifier, side + 2, own.twins[2]);
        join(simplifier, 3 * other + 1, own.twins[1]);
    }
}

// The hole that a new corner is put into. Its sides run anticlockwise, and the last ends at `end`.
struct hole {
    struct side sides[4];
    size_t count;
    struct point2 end;
    // These triangles filled the hole.
    uint32_t reused[2];
    size_t reused_count;
};

// A point on a side opens the neighbour too. On the map's edge, that side is simply left out.
static struct hole open_hole(const struct simplifier *simplifier, uint32_t index,
                             struct point2 point)
{
    const struct point2 *corners = simplifier->triangles.items[index].corners;
    uint32_t under = 0;
    while (under < 3 && turn(corners[under], corners[(under + 1) % 3], point) != 0) {
        under++;
    }
    uint32_t side = 3 * index + under % 3;
    struct side last = side_at(simplifier, side, 0);
    struct hole hole = {
        {side_at(simplifier, side, 1), side_at(simplifier, side, 2)}, 2, last.from, {index}, 1};
    if (under == 3) {
        hole.sides[hole.count++] = last;
        hole.end = hole.sides[0].from;
    } else if (last.twin != NO_SIDE) {
        hole.sides[hole.count++] = side_at(simplifier, last.twin, 1);
        hole.sides[hole.count++] = side_at(simplifier, last.twin, 2);
        hole.end = hole.sides[0].from;
        hole.reused[hole.reused_count++] = last.twin / 3;
    }
    return hole;
}

// A point beside a corner leaves a large triangle almost whole, to be searched again. Along a cliff
// or a terrace that would repeat for every sample, so such a triangle is split in its middle first.
static struct point2 choose_point(const struct triangle *triangle)
{
    const struct point2 *corners = triangle->corners;
    int64_t twice_area = turn(corners[0], corners[1], corners[2]);
    struct point2 middle = {(corners[0].x + corners[1].x + corners[2].x) / 3,
                            (corners[0].z + corners[1].z + corners[2].z) / 3};
    bool is_beside_corner = false;
    bool holds_middle = true;
    for (size_t i = 0; i < 3; i++) {
        struct point2 next = corners[(i + 1) % 3];
        is_beside_corner |=
            100 * turn(corners[i], next, triangle->farthest) > CORNER_PERCENT * twice_area;
        holds_middle &= turn(corners[i], next, middle) > 0;
    }
    return twice_area / 2 > LARGE_TRIANGLE_SAMPLES && is_beside_corner && holds_middle
               ? middle
               : triangle->farthest;
}

static void insert_farthest(struct simplifier *simplifier, uint32_t index)
{
    struct point2 point = choose_point(&simplifier->triangles.items[index]);
    struct hole hole = open_hole(simplifier, index, point);
    uint32_t fan[COUNT_OF(hole.sides)] = {0};
    for (size_t i = 0; i < hole.count; i++) {
        fan[i] = i < hole.reused_count ? hole.reused[i] : add_triangle(simplifier);
        set_triangle(simplifier, fan[i], hole.sides[i],
                     i + 1 < hole.count ? hole.sides[i + 1].from : hole.end, point);
        if (i > 0) {
            join(simplifier, 3 * fan[i - 1] + 1, 3 * fan[i] + 2);
        }
    }
    if (point2_equal(hole.end, hole.sides[0].from)) {
        join(simplifier, 3 * fan[hole.count - 1] + 1, 3 * fan[0] + 2);
    }
    flip_suspects(simplifier);
}

static int64_t divide_down(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0);
}

// Narrows a range of columns to those of one row that lie in a triangle, with its edges.
static void clip_row(const struct point2 corners[3], int32_t row, int64_t *first, int64_t *last)
{
    for (size_t i = 0; i < 3; i++) {
        struct point2 from = corners[i];
        struct point2 to = corners[(i + 1) % 3];
        int64_t at_zero = turn(from, to, (struct point2){0, row});
        int64_t rate = turn(from, to, (struct point2){1, row}) - at_zero;
        if (rate > 0) {
            *first = max_i64(*first, -divide_down(at_zero, rate));
        } else if (rate < 0) {
            *last = min_i64(*last, divide_down(at_zero, -rate));
        }
    }
}

static const uint16_t *row_of(const struct heightmap *map, int32_t row)
{
    return map->samples + (size_t)row * (size_t)map->columns;
}

// Is ground with these rises, to the next column and row, steeper than a share of the limit?
static bool is_steeper(const struct terrain_limits *limits, double across, double down,
                       double share)
{
    double x = across * limits->row_rise;
    double z = down * limits->column_rise;
    double most = share * limits->column_rise * limits->row_rise;
    return x * x + z * z > most * most;
}

static uint8_t classify_sample(const struct simplifier *simplifier, int32_t column, int32_t row)
{
    const struct heightmap *map = simplifier->map;
    const struct terrain_limits *limits = simplifier->limits;
    const uint16_t *at = row_of(map, row) + column;
    // On the map's edge, the one neighbour stands for both.
    int32_t left = abs(*at - at[column > 0 ? -1 : 1]);
    int32_t right = abs(*at - at[column + 1 < map->columns ? 1 : -1]);
    int32_t up = abs(*at - at[row > 0 ? -map->columns : map->columns]);
    int32_t down = abs(*at - at[row + 1 < map->rows ? map->columns : -map->columns]);
    int32_t rounding = limits->rounding;
    bool is_cliff = is_steeper(limits, (double)max_i64(0, max_i64(left, right) - rounding),
                               (double)max_i64(0, max_i64(up, down) - rounding), CLIFF_SHARE);
    bool is_gentle = !is_steeper(limits, (double)(min_i64(left, right) + rounding),
                                 (double)(min_i64(up, down) + rounding), GENTLE_SHARE);
    return (uint8_t)(is_cliff * SAMPLE_CLIFF | is_gentle * SAMPLE_GENTLE);
}

static void classify_samples(struct simplifier *simplifier)
{
    const struct heightmap *map = simplifier->map;
    uint8_t *kind = simplifier->kinds = memory_alloc((size_t)map->rows, (size_t)map->columns);
    for (int32_t row = 0; row < map->rows; row++) {
        for (int32_t column = 0; column < map->columns; column++) {
            *kind++ = classify_sample(simplifier, column, row);
        }
    }
}

// Sets a triangle's farthest sample, and returns its weighted error, rounded up. Errors are
// compared times twice the triangle's area, which makes them whole numbers.
static int32_t find_farthest(const struct simplifier *simplifier, struct triangle *triangle)
{
    const struct heightmap *map = simplifier->map;
    const struct point2 *corners = triangle->corners;
    int64_t area = turn(corners[0], corners[1], corners[2]);
    int64_t at_zero = 0;
    int64_t across = 0;
    int64_t down = 0;
    for (size_t i = 0; i < 3; i++) {
        int64_t height = row_of(map, corners[i].z)[corners[i].x];
        struct point2 from = corners[(i + 1) % 3];
        struct point2 to = corners[(i + 2) % 3];
        int64_t weight = turn(from, to, (struct point2){0, 0});
        at_zero += height * weight;
        across += height * (turn(from, to, (struct point2){1, 0}) - weight);
        down += height * (turn(from, to, (struct point2){0, 1}) - weight);
    }
    triangle->is_steep = is_steeper(simplifier->limits, (double)across, (double)down, (double)area);
    uint8_t misjudged = triangle->is_steep ? SAMPLE_GENTLE : SAMPLE_CLIFF;
    int64_t harmless = simplifier->limits->harmless_error * area;
    struct bounds box = bounds_of_points(corners, 3);
    int64_t worst = 0;
    for (int32_t row = box.min.z; row <= box.max.z; row++) {
        const uint16_t *samples = row_of(map, row);
        const uint8_t *kinds = simplifier->kinds + (samples - map->samples);
        int64_t first = box.min.x;
        int64_t last = box.max.x;
        clip_row(corners, row, &first, &last);
        int64_t plane = at_zero + down * row + across * first;
        for (int64_t column = first; column <= last; column++, plane += across) {
            int64_t error = llabs(samples[column] * area - plane);
            if (kinds[column] & misjudged && error > harmless) {
                error *= TERRAIN_CLIFF_WEIGHT;
            }
            if (error > worst) {
                worst = error;
                triangle->farthest = (struct point2){(int32_t)column, row};
            }
        }
    }
    return (int32_t)((worst + area - 1) / area);
}

static void search_pending(struct simplifier *simplifier)
{
    for (size_t i = 0; i < simplifier->pending.count; i++) {
        uint32_t index = simplifier->pending.items[i];
        struct triangle *triangle = &simplifier->triangles.items[index];
        int32_t error = find_farthest(simplifier, triangle);
        triangle->is_pending = false;
        if (error > simplifier->limits->tolerance) {
            heap_push(&simplifier->worst, (struct heap_item){-error, index, triangle->version});
        }
    }
    simplifier->pending.count = 0;
}

// Returns false if every triangle is within the tolerance.
static bool take_worst(struct simplifier *simplifier, struct heap_item *item)
{
    search_pending(simplifier);
    while (simplifier->worst.count > 0) {
        *item = heap_pop(&simplifier->worst);
        if (item->data == simplifier->triangles.items[item->id].version) {
            return true;
        }
    }
    return false;
}

static void cover_map(struct simplifier *simplifier)
{
    struct point2 last = {simplifier->map->columns - 1, simplifier->map->rows - 1};
    struct point2 first = {0, 0};
    set_triangle(simplifier, add_triangle(simplifier), (struct side){last, NO_SIDE}, first,
                 (struct point2){0, last.z});
    set_triangle(simplifier, add_triangle(simplifier), (struct side){first, 0}, last,
                 (struct point2){last.x, 0});
    simplifier->suspects.count = 0;
}

static int32_t measure_steep_percent(const struct simplifier *simplifier)
{
    int64_t twice_area = 0;
    for (size_t i = 0; i < simplifier->triangles.count; i++) {
        const struct triangle *triangle = &simplifier->triangles.items[i];
        const struct point2 *corners = triangle->corners;
        twice_area += triangle->is_steep ? turn(corners[0], corners[1], corners[2]) : 0;
    }
    int64_t cells = (int64_t)(simplifier->map->columns - 1) * (simplifier->map->rows - 1);
    return (int32_t)((100 * twice_area + cells) / (2 * cells));
}

struct terrain_triangles terrain_simplify(const struct heightmap *map,
                                          const struct terrain_limits *limits)
{
    struct simplifier simplifier = {map, .limits = limits};
    struct terrain_triangles result = {.error = limits->tolerance};
    classify_samples(&simplifier);
    cover_map(&simplifier);
    for (struct heap_item worst; take_worst(&simplifier, &worst);) {
        if (simplifier.triangles.count + 2 > limits->triangle_count) {
            result.error = (int32_t)-worst.key;
            break;
        }
        insert_farthest(&simplifier, worst.id);
    }
    for (size_t i = 0; i < simplifier.triangles.count; i++) {
        ARRAY_APPEND(result.corners, simplifier.triangles.items[i].corners, 3);
    }
    result.steep_percent = measure_steep_percent(&simplifier);
    free(simplifier.kinds);
    ARRAY_FREE(simplifier.triangles);
    ARRAY_FREE(simplifier.pending);
    ARRAY_FREE(simplifier.suspects);
    ARRAY_FREE(simplifier.worst);
    return result;
}
