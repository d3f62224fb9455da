#include "shared/geometry/profile.h"

enum {
    SLOPE_BITS = 20,
    // Heights at one point that differ by no more than this differ only by rounding.
    BLUR_MM = 4,
    // The points of a step stand this far from its edge, so that no leg is upright and each point
    // is plainly on one tread.
    TREAD_MM = 10,
};

void profile_begin(struct profile *profile, struct point3 from, struct point2 to)
{
    struct point2 way = point2_sub(to, xz_of(from));
    int64_t fine_length = fixed_sqrt(dot(way, way) << 2 * PROFILE_FINE_BITS);
    int64_t one = (int64_t)1 << (PROFILE_HEADING_BITS + PROFILE_FINE_BITS);
    profile->from = xz_of(from);
    profile->heading =
        (struct point2){(int32_t)(way.x * one / fine_length), (int32_t)(way.z * one / fine_length)};
    profile->length_mm = (int32_t)(fine_length >> PROFILE_FINE_BITS);
    profile->samples.count = 0;
    profile->chords.count = 0;
    ARRAY_PUSH(profile->samples, (struct height_sample){0, from.y});
}

void profile_add_sample(struct profile *profile, int32_t along_mm, int32_t y)
{
    struct height_sample *last = &ARRAY_LAST(profile->samples);
    if (last->along_mm == along_mm && abs(last->y - y) <= BLUR_MM) {
        return;
    }
    if (profile->samples.count > 1 && last->y == y && last[-1].y == y) {
        last->along_mm = along_mm;
        return;
    }
    ARRAY_PUSH(profile->samples, (struct height_sample){along_mm, y});
}

struct point2 profile_point(const struct profile *profile, int32_t along_mm)
{
    const int64_t half = 1 << (PROFILE_HEADING_BITS - 1);
    return (struct point2){
        profile->from.x +
            (int32_t)(((int64_t)profile->heading.x * along_mm + half) >> PROFILE_HEADING_BITS),
        profile->from.z +
            (int32_t)(((int64_t)profile->heading.z * along_mm + half) >> PROFILE_HEADING_BITS),
    };
}

static int32_t chord_height(const struct chord *chord, int32_t along_mm)
{
    int64_t rise = chord->slope * (along_mm - chord->from_mm);
    return chord->from_y + (int32_t)((rise + (1 << (SLOPE_BITS - 1))) >> SLOPE_BITS);
}

// Returns false if the line misses the triangle, or only touches it.
static bool cut_triangle(const struct profile *profile, const struct point3 corners[3],
                         struct chord *chord)
{
    struct profile_crossing passing;
    if (!profile_find_crossing(profile, corners, &passing)) {
        return false;
    }
    bool is_left = passing.apex.aside > 0 || (passing.apex.aside == 0 && passing.right.aside < 0);
    struct height_sample in = profile_sample_between(is_left ? passing.apex : passing.left,
                                                     is_left ? passing.right : passing.apex);
    struct height_sample out = profile_sample_between(passing.left, passing.right);
    *chord = (struct chord){in.along_mm, out.along_mm, in.y, 0};
    if (in.along_mm < out.along_mm && in.y != out.y) {
        chord->slope = ((int64_t)out.y - in.y) * (1 << SLOPE_BITS) / (out.along_mm - in.along_mm);
    }
    return in.along_mm < out.along_mm;
}

static void trim(struct chord *chord, int64_t from_mm, int64_t to_mm)
{
    from_mm = min_i64(max_i64(from_mm, chord->from_mm), chord->to_mm);
    chord->from_y = chord_height(chord, (int32_t)from_mm);
    chord->from_mm = (int32_t)from_mm;
    chord->to_mm = (int32_t)max_i64(min_i64(to_mm, chord->to_mm), from_mm);
}

void profile_cut(struct profile *profile, const struct point3 corners[3], int32_t from_mm,
                 int32_t to_mm)
{
    struct chord chord;
    if (cut_triangle(profile, corners, &chord)) {
        trim(&chord, from_mm, to_mm);
        if (chord.from_mm < chord.to_mm) {
            ARRAY_PUSH(profile->chords, chord);
        }
    }
}

// Shell's sort, because qsort may allocate.
static void sort_chords(struct chord *chords, size_t count)
{
    for (size_t gap = count; gap > 1;) {
        gap = gap < 16 ? 1 : gap / 3;
        for (size_t i = gap; i < count; i++) {
            struct chord chord = chords[i];
            size_t hole = i;
            for (; hole >= gap && chords[hole - gap].from_mm > chord.from_mm; hole -= gap) {
                chords[hole] = chords[hole - gap];
            }
            chords[hole] = chord;
        }
    }
}

// Adds samples from the highest chord, from `at_mm` until it is no longer highest, and returns that
// distance.
static int32_t follow_top(struct profile *profile, const struct chord *chords, size_t count,
                          int32_t at_mm, int32_t limit_mm)
{
    const struct chord *top = chords;
    for (size_t i = 1; i < count; i++) {
        int32_t above = chord_height(&chords[i], at_mm) - chord_height(top, at_mm);
        top = above > 0 || (above == 0 && chords[i].slope > top->slope) ? &chords[i] : top;
    }
    int32_t y = chord_height(top, at_mm);
    int64_t end_mm = min_i64(top->to_mm, limit_mm);
    for (size_t i = 0; i < count; i++) {
        if (chords[i].slope > top->slope) {
            int64_t below = (int64_t)y - chord_height(&chords[i], at_mm) + 1;
            end_mm =
                min_i64(end_mm, at_mm + 1 + (below << SLOPE_BITS) / (chords[i].slope - top->slope));
        }
    }
    profile_add_sample(profile, at_mm, y);
    profile_add_sample(profile, (int32_t)end_mm, chord_height(top, (int32_t)end_mm));
    return (int32_t)end_mm;
}

// The chords that have begun and not ended are kept at the front of the array.
static void add_skyline(struct profile *profile)
{
    struct chord *chords = profile->chords.items;
    size_t count = profile->chords.count;
    size_t open = 0;
    int32_t at_mm = 0;
    for (size_t next = 0; next < count || open > 0;) {
        at_mm = open == 0 ? chords[next].from_mm : at_mm;
        while (next < count && chords[next].from_mm <= at_mm) {
            chords[open++] = chords[next++];
        }
        at_mm = follow_top(profile, chords, open, at_mm,
                           next < count ? chords[next].from_mm : INT32_MAX);
        for (size_t i = open; i-- > 0;) {
            if (chords[i].to_mm <= at_mm) {
                chords[i] = chords[--open];
            }
        }
    }
}

void profile_add_cuts(struct profile *profile)
{
    sort_chords(profile->chords.items, profile->chords.count);
    add_skyline(profile);
    profile->chords.count = 0;
}

void profile_keep_one_floor(struct profile *profile, int32_t step_mm)
{
    struct chord *chords = profile->chords.items;
    sort_chords(chords, profile->chords.count);
    // Of the chords that have been kept, this one reaches farthest.
    struct chord floor = {.from_y = ARRAY_LAST(profile->samples).y};
    size_t kept = 0;
    for (size_t i = 0; i < profile->chords.count; i++) {
        int32_t y = chord_height(&floor, (int32_t)min_i64(chords[i].from_mm, floor.to_mm));
        if (llabs((int64_t)chords[i].from_y - y) <= step_mm) {
            floor = chords[i].to_mm > floor.to_mm ? chords[i] : floor;
            chords[kept++] = chords[i];
        }
    }
    profile->chords.count = kept;
}

void profile_add_level(struct profile *profile, int32_t y, int32_t from_mm, int32_t to_mm)
{
    profile_add_sample(profile, from_mm, y);
    profile_add_sample(profile, to_mm, y);
}

// Moves the samples on either side of a step apart.
static void widen_steps(struct profile *profile)
{
    struct height_sample *samples = profile->samples.items;
    size_t last = profile->samples.count - 1;
    for (size_t i = 0; i < last; i++) {
        int32_t edge_mm = samples[i].along_mm;
        if (samples[i + 1].along_mm != edge_mm) {
            continue;
        }
        if (i > 0) {
            samples[i].along_mm -=
                (int32_t)min_i64(TREAD_MM, (edge_mm - samples[i - 1].along_mm) / 2);
        }
        if (i + 1 < last) {
            samples[i + 1].along_mm +=
                (int32_t)min_i64(TREAD_MM, (samples[i + 2].along_mm - edge_mm) / 2);
        }
    }
}

// A step right at an end of the line may leave a second sample there. It can be no waypoint, so it
// must not split the line either.
static void drop_samples_at_ends(struct profile *profile)
{
    const struct height_sample *samples = profile->samples.items;
    while (profile->samples.count > 2 && samples[1].along_mm <= 0) {
        ARRAY_REMOVE(profile->samples, 1);
    }
    for (size_t i = profile->samples.count - 2; i > 0 && samples[i].along_mm >= profile->length_mm;
         i--) {
        ARRAY_REMOVE(profile->samples, i);
    }
}

// The sample that lies farthest in height from the line between two others, or `first` if all are
// within the tolerance.
static uint32_t find_worst(const struct height_sample *samples, uint32_t first, uint32_t last,
                           int32_t tolerance_mm)
{
    int64_t run = samples[last].along_mm - samples[first].along_mm;
    int64_t rise = (int64_t)samples[last].y - samples[first].y;
    int64_t worst_gap = tolerance_mm * run;
    int64_t offset = samples[first].y * run - samples[first].along_mm * rise;
    uint32_t worst = first;
    for (uint32_t i = first + 1; i < last; i++) {
        int64_t gap = llabs(samples[i].y * run - samples[i].along_mm * rise - offset);
        // A mask chooses, since a branch here would often be mispredicted.
        worst ^= (worst ^ i) & -(uint32_t)(gap > worst_gap);
        worst_gap = max_i64(worst_gap, gap);
    }
    return worst;
}

void profile_pick_points(struct profile *profile, int32_t end_y, point3_array *points)
{
    ARRAY_PUSH(profile->samples, (struct height_sample){profile->length_mm, end_y});
    widen_steps(profile);
    drop_samples_at_ends(profile);
    const struct height_sample *samples = profile->samples.items;
    index_array *pending = &profile->pending;
    uint32_t first = 0;
    ARRAY_PUSH(*pending, (uint32_t)profile->samples.count - 1);
    while (pending->count > 0) {
        uint32_t worst = find_worst(samples, first, ARRAY_LAST(*pending), PROFILE_TOLERANCE_MM);
        if (worst != first) {
            ARRAY_PUSH(*pending, worst);
            continue;
        }
        first = pending->items[--pending->count];
        if (samples[first].along_mm > 0 && samples[first].along_mm < profile->length_mm) {
            struct point2 at = profile_point(profile, samples[first].along_mm);
            ARRAY_PUSH(*points, at_height(at, samples[first].y));
        }
    }
}

void profile_finish(struct profile *profile)
{
    ARRAY_FREE(profile->samples);
    ARRAY_FREE(profile->chords);
    ARRAY_FREE(profile->pending);
}
