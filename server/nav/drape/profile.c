#include "nav/drape/profile.h"

enum {
    HEADING_BITS = 28,
    // Distances along and across the line are kept to a sixteenth of a millimetre.
    FINE_BITS = 4,
    SLOPE_BITS = 20,
    // What rounding can put between the line and a rectangle that it meets.
    BLUR_MM = 2,
};

// Where the line crosses the side of a triangle.
struct crossing {
    int64_t along;
    int32_t y;
};

void profile_begin(struct profile *profile, struct point3 from, struct point2 to)
{
    struct point2 way = point2_sub(to, plan_of(from));
    int64_t fine_length = fixed_sqrt(dot(way, way) << 2 * FINE_BITS);
    int64_t one = (int64_t)1 << (HEADING_BITS + FINE_BITS);
    profile->from = plan_of(from);
    profile->heading =
        (struct point2){(int32_t)(way.x * one / fine_length), (int32_t)(way.z * one / fine_length)};
    profile->length_mm = (int32_t)(fine_length >> FINE_BITS);
    profile->samples.count = 0;
    ARRAY_PUSH(profile->samples, (struct sample){0, from.y});
}

void profile_add_sample(struct profile *profile, int32_t along_mm, int32_t y)
{
    struct sample *last = &ARRAY_LAST(profile->samples);
    if (last->along_mm == along_mm && abs(last->y - y) <= 2 * BLUR_MM) {
        return;
    }
    if (profile->samples.count > 1 && last->y == y && last[-1].y == y) {
        last->along_mm = along_mm;
        return;
    }
    ARRAY_PUSH(profile->samples, (struct sample){along_mm, y});
}

static struct point2 point_at(const struct profile *profile, int64_t along_mm)
{
    return (struct point2){
        profile->from.x + (int32_t)(profile->heading.x * along_mm >> HEADING_BITS),
        profile->from.z + (int32_t)(profile->heading.z * along_mm >> HEADING_BITS),
    };
}

static int32_t chord_height(const struct chord *chord, int32_t along_mm)
{
    return chord->from_y + (int32_t)(chord->slope * (along_mm - chord->from_mm) >> SLOPE_BITS);
}

// Finds where the line enters and leaves a triangle. Returns false if it misses, or only touches.
static bool cut_triangle(const struct profile *profile, const struct point3 corners[3],
                         struct chord *chord)
{
    int64_t asides[3];
    int64_t alongs[3];
    for (int i = 0; i < 3; i++) {
        struct point2 offset = point2_sub(plan_of(corners[i]), profile->from);
        asides[i] = cross(profile->heading, offset) >> (HEADING_BITS - FINE_BITS);
        alongs[i] = dot(profile->heading, offset) >> (HEADING_BITS - FINE_BITS);
    }
    struct crossing in = {.along = INT64_MAX};
    struct crossing out = {.along = INT64_MIN};
    for (int i = 0; i < 3; i++) {
        int next = (i + 1) % 3;
        struct crossing crossing = {alongs[i], corners[i].y};
        if (asides[i] * asides[next] < 0) {
            // From left to right, so that both triangles at a side get the same answer.
            int left = asides[i] > 0 ? i : next;
            int right = i + next - left;
            int64_t share = (asides[left] << HEADING_BITS) / (asides[left] - asides[right]);
            crossing.along =
                alongs[left] + ((alongs[right] - alongs[left]) * share >> HEADING_BITS);
            crossing.y = corners[left].y +
                         (int32_t)((corners[right].y - corners[left].y) * share >> HEADING_BITS);
        } else if (asides[i] != 0) {
            continue;
        }
        in = crossing.along < in.along ? crossing : in;
        out = crossing.along > out.along ? crossing : out;
    }
    if (in.along >> FINE_BITS >= out.along >> FINE_BITS) {
        return false;
    }
    chord->from_mm = (int32_t)(in.along >> FINE_BITS);
    chord->to_mm = (int32_t)(out.along >> FINE_BITS);
    chord->from_y = in.y;
    chord->slope = ((int64_t)out.y - in.y) * (1 << SLOPE_BITS) / (chord->to_mm - chord->from_mm);
    return true;
}

static void trim(struct chord *chord, int64_t from_mm, int64_t to_mm)
{
    from_mm = min_i64(max_i64(from_mm, chord->from_mm), chord->to_mm);
    chord->from_y = chord_height(chord, (int32_t)from_mm);
    chord->from_mm = (int32_t)from_mm;
    chord->to_mm = (int32_t)max_i64(min_i64(to_mm, chord->to_mm), from_mm);
}

// Keeps the part whose one coordinate, counted from the line's start, lies from `low` to `high`.
static void trim_to_range(struct chord *chord, int64_t heading, int64_t low, int64_t high)
{
    int64_t first = (low - BLUR_MM) * (1 << HEADING_BITS);
    int64_t last = (high + BLUR_MM) * (1 << HEADING_BITS);
    int64_t from = heading * chord->from_mm;
    int64_t to = heading * chord->to_mm;
    if (heading != 0 && (min_i64(from, to) < first || max_i64(from, to) > last)) {
        trim(chord, (heading > 0 ? first : last) / heading, (heading > 0 ? last : first) / heading);
    }
}

static void find_chords(struct profile *profile, const struct relief *relief, int32_t from_mm,
                        int32_t to_mm)
{
    struct point2 first = point_at(profile, from_mm);
    struct point2 last = point_at(profile, to_mm);
    struct bounds area = bounds_of(first, last);
    struct box_search search;
    box_search_begin(&search, relief->facets, area);
    search.through = profile->from;
    search.heading = profile->heading;
    profile->chords.count = 0;
    for (const struct box_entry *facet; (facet = box_search_next(&search));) {
        struct chord chord;
        if (!cut_triangle(profile, relief->mesh->triangles.items[facet->item].corners, &chord)) {
            continue;
        }
        struct point2 low = point2_sub(facet->bounds.min, profile->from);
        struct point2 high = point2_sub(facet->bounds.max, profile->from);
        trim(&chord, from_mm, to_mm);
        trim_to_range(&chord, profile->heading.x, low.x, high.x);
        trim_to_range(&chord, profile->heading.z, low.z, high.z);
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

// Adds the highest of some chords from `at_mm` on, while it stays so. Returns where that ends.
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

void profile_add(struct profile *profile, const struct relief *relief, int32_t from_mm,
                 int32_t to_mm)
{
    if (from_mm >= to_mm) {
        return;
    }
    if (relief->facets.count == 0) {
        profile_add_sample(profile, from_mm, relief->y);
        profile_add_sample(profile, to_mm, relief->y);
        return;
    }
    find_chords(profile, relief, from_mm, to_mm);
    sort_chords(profile->chords.items, profile->chords.count);
    add_skyline(profile);
}

void profile_finish(struct profile *profile)
{
    ARRAY_FREE(profile->samples);
    ARRAY_FREE(profile->chords);
}
