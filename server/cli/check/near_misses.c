#include "cli/check/near_misses.h"

#include "cli/check/crossing.h"
#include "cli/check/passages.h"
#include "world/disjoint_sets.h"

enum {
    CHECK_SPACING_MM = 200,
    SAME_WIDTH_MM = 20,
    // A second opening between two islands lies at least this far from the first.
    SECOND_DISTANCE_MM = 3000,
    // Ground smaller than this, beyond a step or a hole with more excess than this, is furniture.
    FURNITURE_MM2 = 10 * 1000 * 1000,
    FURNITURE_EXCESS = 400,
};

#define NO_MISS UINT32_MAX

static uint64_t pair_of(const struct near_miss *miss)
{
    return (uint64_t)min_i64(miss->islands[0], miss->islands[1]) << 32 |
           (uint64_t)max_i64(miss->islands[0], miss->islands[1]);
}

static int compare_by_excess(const void *left, const void *right)
{
    const struct near_miss *a = left;
    const struct near_miss *b = right;
    const int64_t orders[] = {a->excess - b->excess,       (int64_t)a->at.x - b->at.x,
                              (int64_t)a->at.z - b->at.z,  a->at.y - b->at.y,
                              (int)a->kind - (int)b->kind, a->size - b->size};
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        if (orders[i] != 0) {
            return sign_of(orders[i]);
        }
    }
    return (pair_of(a) > pair_of(b)) - (pair_of(a) < pair_of(b));
}

static int compare_by_pair(const void *left, const void *right)
{
    uint64_t a = pair_of(left);
    uint64_t b = pair_of(right);
    return a != b ? (a > b) - (a < b) : compare_by_excess(left, right);
}

static int compare_by_rank(const void *left, const void *right)
{
    const struct near_miss *a = left;
    const struct near_miss *b = right;
    int order = b->leads_from_start - a->leads_from_start;
    order = order != 0 ? order : sign_of(b->area_mm2 - a->area_mm2);
    return order != 0 ? order : compare_by_excess(a, b);
}

static void sort(near_miss_array *misses, int (*compare)(const void *, const void *))
{
    if (misses->count > 0) {
        qsort(misses->items, misses->count, sizeof *misses->items, compare);
    }
}

// What lies beyond a third island is a near miss of that island.
static bool passes_over_island(const struct island_survey *survey, const struct probe *probe,
                               nav_floors *floors)
{
    int64_t length_mm = xz_distance_mm(probe->ends[0], probe->ends[1]);
    for (int64_t along_mm = 2 * (int64_t)survey->radius_mm + CHECK_SPACING_MM;
         along_mm < length_mm - survey->radius_mm; along_mm += CHECK_SPACING_MM) {
        struct point3 at = point3_between(probe->ends[0], probe->ends[1], along_mm, length_mm);
        floors->count = 0;
        nav_floors_at(survey->nav, survey->radius_mm, xz_of(at), floors);
        for (size_t i = 0; i < floors->count; i++) {
            const struct nav_floor *floor = &floors->items[i];
            if (floor->island != probe->islands[0] && floor->island != probe->islands[1] &&
                abs(floor->at.y - at.y) < survey->world->height_mm / 2) {
                return true;
            }
        }
    }
    return false;
}

static near_miss_array measure_all(const struct island_survey *survey, uint32_t start_island)
{
    probe_array probes = probes_lay(survey, start_island);
    struct surroundings surroundings;
    surroundings_init(&surroundings, survey, &probes);
    near_miss_array misses = {0};
    nav_floors floors = {0};
    for (size_t i = 0; i < probes.count; i++) {
        struct near_miss miss;
        if (crossing_measure(&surroundings, &probes.items[i], &miss) &&
            !passes_over_island(survey, &probes.items[i], &floors)) {
            ARRAY_PUSH(misses, miss);
        }
    }
    surroundings_finish(&surroundings);
    ARRAY_FREE(floors);
    ARRAY_FREE(probes);
    return misses;
}

// A passage is left out where a probe has measured as wide a gap between the same two islands.
static void add_passages(const struct island_survey *survey, const struct baking_options *baking,
                         near_miss_array *misses)
{
    sort(misses, compare_by_pair);
    const near_miss_array probed = *misses;
    near_miss_array passages = passages_find(survey, baking);
    size_t kept = 0;
    for (size_t i = 0; i < passages.count; i++) {
        struct near_miss passage = passages.items[i];
        size_t rank = 0;
        ARRAY_BISECT(probed, rank, pair_of(&probed.items[rank]) < pair_of(&passage));
        bool is_known = false;
        for (; rank < probed.count && pair_of(&probed.items[rank]) == pair_of(&passage); rank++) {
            is_known |= probed.items[rank].kind == NEAR_MISS_GAP &&
                        probed.items[rank].size >= passage.size - SAME_WIDTH_MM;
        }
        passages.items[kept] = passage;
        kept += !is_known;
    }
    for (size_t i = 0; i < kept; i++) {
        ARRAY_PUSH(*misses, passages.items[i]);
    }
    ARRAY_FREE(passages);
}

// A step, a slope or a hole runs along a rim, so a second one of its kind would be the same again.
static bool is_another(const struct near_miss *first, const struct near_miss *other)
{
    bool is_opening = other->kind == NEAR_MISS_GAP || other->kind == NEAR_MISS_CEILING;
    return (is_opening || (other->kind != first->kind && other->excess <= FURNITURE_EXCESS)) &&
           distance3_mm(first->at, other->at) >= SECOND_DISTANCE_MM;
}

static void keep_two_of_each_pair(near_miss_array *misses)
{
    sort(misses, compare_by_pair);
    size_t kept = 0;
    size_t first = 0;
    for (size_t i = 0; i < misses->count; i++) {
        struct near_miss miss = misses->items[i];
        if (kept == 0 || pair_of(&miss) != pair_of(&misses->items[first])) {
            first = kept;
            misses->items[kept++] = miss;
        } else if (kept == first + 1 && is_another(&misses->items[first], &miss)) {
            misses->items[kept++] = miss;
        }
    }
    misses->count = kept;
}

// The easiest ways between the islands, as a tree whose root is the start's island.
struct ways {
    // For each island, the island before it, or NO_MISS if no way leads to it.
    uint32_t *parents;
    // For each island, its own area and that of all beyond it.
    int64_t *areas_mm2;
};

// This is Kruskal's method. Returns each island's neighbours in the tree.
static index_array *span_islands(size_t count, near_miss_array *misses)
{
    sort(misses, compare_by_excess);
    index_array *neighbours = memory_alloc(count, sizeof *neighbours);
    uint32_t *sets = sets_create(count);
    for (size_t i = 0; i < misses->count; i++) {
        const uint32_t *islands = misses->items[i].islands;
        if (sets_find(sets, islands[0]) != sets_find(sets, islands[1])) {
            sets_unite(sets, islands[0], islands[1]);
            ARRAY_PUSH(neighbours[islands[0]], islands[1]);
            ARRAY_PUSH(neighbours[islands[1]], islands[0]);
        }
    }
    free(sets);
    return neighbours;
}

static struct ways find_ways(const struct island_survey *survey, uint32_t start_island,
                             near_miss_array *misses)
{
    size_t count = survey->islands.count;
    index_array *neighbours = span_islands(count, misses);
    struct ways ways = {memory_alloc(count, sizeof(uint32_t)),
                        memory_alloc(count, sizeof(int64_t))};
    for (size_t i = 0; i < count; i++) {
        ways.parents[i] = i == start_island ? start_island : NO_MISS;
        ways.areas_mm2[i] = survey->islands.items[i].twice_area_mm2 / 2;
    }
    index_array order = {0};
    ARRAY_PUSH(order, start_island);
    for (size_t i = 0; i < order.count; i++) {
        const index_array *next = &neighbours[order.items[i]];
        for (size_t j = 0; j < next->count; j++) {
            if (ways.parents[next->items[j]] == NO_MISS) {
                ways.parents[next->items[j]] = order.items[i];
                ARRAY_PUSH(order, next->items[j]);
            }
        }
    }
    for (size_t i = order.count - 1; i > 0; i--) {
        ways.areas_mm2[ways.parents[order.items[i]]] += ways.areas_mm2[order.items[i]];
    }
    for (size_t i = 0; i < count; i++) {
        ARRAY_FREE(neighbours[i]);
    }
    free(neighbours);
    ARRAY_FREE(order);
    return ways;
}

static void weigh(const struct island_survey *survey, const struct ways *ways,
                  struct near_miss *miss)
{
    miss->area_mm2 = min_i64(survey->islands.items[miss->islands[0]].twice_area_mm2,
                             survey->islands.items[miss->islands[1]].twice_area_mm2) /
                     2;
    for (size_t i = 0; i < 2; i++) {
        if (ways->parents[miss->islands[i]] == miss->islands[1 - i]) {
            miss->leads_from_start = true;
            miss->area_mm2 = ways->areas_mm2[miss->islands[i]];
        }
    }
}

near_miss_array near_misses_find(const struct island_survey *survey, uint32_t start_island,
                                 const struct baking_options *baking)
{
    if (survey->islands.count < 2) {
        return (near_miss_array){0};
    }
    near_miss_array misses = measure_all(survey, start_island);
    add_passages(survey, baking, &misses);
    keep_two_of_each_pair(&misses);
    struct ways ways = find_ways(survey, start_island, &misses);
    size_t kept = 0;
    for (size_t i = 0; i < misses.count; i++) {
        struct near_miss miss = misses.items[i];
        weigh(survey, &ways, &miss);
        bool is_leap = (miss.kind == NEAR_MISS_STEP || miss.kind == NEAR_MISS_HOLE) &&
                       miss.excess > FURNITURE_EXCESS;
        if ((miss.leads_from_start && !is_leap) || miss.area_mm2 >= FURNITURE_MM2) {
            misses.items[kept++] = miss;
        }
    }
    misses.count = kept;
    sort(&misses, compare_by_rank);
    free(ways.parents);
    free(ways.areas_mm2);
    return misses;
}
