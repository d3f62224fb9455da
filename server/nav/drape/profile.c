#include "nav/drape/profile.h"

enum {
    HEADING_BITS = 28,
    // Distances along and across the line are kept to a sixteenth of a millimetre.
    FINE_BITS = 4,
    SLOPE_BITS = 20,
    // Heights at one point that differ by no more than this differ only by rounding.
    BLUR_MM = 4,
};

// A point, by how far it lies along the line and to its left.
struct profile_vertex {
    int64_t along;
    int64_t aside;
    int64_t y;
};

void profile_begin(struct profile *profile, struct point3 from, struct point2 to)
{
    struct point2 way = point2_sub(to, xz_of(from));
    int64_t fine_length = fixed_sqrt(dot(way, way) << 2 * FINE_BITS);
    int64_t one = (int64_t)1 << (HEADING_BITS + FINE_BITS);
    profile->from = xz_of(from);
    profile->heading =
        (struct point2){(int32_t)(way.x * one / fine_length), (int32_t)(way.z * one / fine_length)};
    profile->length_mm = (int32_t)(fine_length >> FINE_BITS);
    profile->samples.count = 0;
    ARRAY_PUSH(profile->samples, (struct height_sample){0, from.y});
}

static inline void add_sample(struct profile *profile, int32_t along_mm, int32_t y)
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
    const int64_t half = 1 << (HEADING_BITS - 1);
    return (struct point2){
        profile->from.x +
            (int32_t)(((int64_t)profile->heading.x * along_mm + half) >> HEADING_BITS),
        profile->from.z +
            (int32_t)(((int64_t)profile->heading.z * along_mm + half) >> HEADING_BITS),
    };
}

static int32_t chord_height(const struct chord *chord, int32_t along_mm)
{
    int64_t rise = chord->slope * (along_mm - chord->from_mm);
    return chord->from_y + (int32_t)((rise + (1 << (SLOPE_BITS - 1))) >> SLOPE_BITS);
}

static inline struct profile_vertex state_of(const struct profile *profile, struct point3 point)
{
    struct point2 offset = point2_sub(xz_of(point), profile->from);
    return (struct profile_vertex){dot(profile->heading, offset) >> (HEADING_BITS - FINE_BITS),
                                   cross(profile->heading, offset) >> (HEADING_BITS - FINE_BITS),
                                   point.y};
}

// Where the line crosses a side. Both triangles that have the side get the same answer.
static inline struct height_sample crossing_of(struct profile_vertex left,
                                               struct profile_vertex right)
{
    int64_t share = (left.aside << HEADING_BITS) / (left.aside - right.aside);
    return (struct height_sample){
        (int32_t)((left.along + ((right.along - left.along) * share >> HEADING_BITS)) >> FINE_BITS),
        (int32_t)(left.y + ((right.y - left.y) * share >> HEADING_BITS)),
    };
}

// A triangle as the line passes through it. It leaves by the side from `right` to `left`.
struct profile_crossing {
    struct profile_vertex right;
    struct profile_vertex left;
    struct profile_vertex apex;
    int side;
};

// A corner on the line counts as being on its left, unless none is on its right. Returns false if
// the line misses.
static inline bool find_passing(const struct profile *profile, const struct point3 corners[3],
                                struct profile_crossing *passing)
{
    // The index has one bit for each corner that lies left of the line.
    static const int8_t sides[] = {-1, 2, 0, 2, 1, 1, 0, -1};
    struct profile_vertex marks[] = {state_of(profile, corners[0]), state_of(profile, corners[1]),
                                     state_of(profile, corners[2])};
    int64_t least = (marks[0].aside | marks[1].aside | marks[2].aside) >= 0;
    int side = (int)sides[(marks[0].aside >= least) | (marks[1].aside >= least) << 1 |
                          (marks[2].aside >= least) << 2];
    if (side < 0) {
        return false;
    }
    *passing =
        (struct profile_crossing){marks[side], marks[(side + 1) % 3], marks[(side + 2) % 3], side};
    return true;
}

// Returns false if the line misses the triangle, or only touches it.
static bool cut_triangle(const struct profile *profile, const struct point3 corners[3],
                         struct chord *chord)
{
    struct profile_crossing passing;
    if (!find_passing(profile, corners, &passing)) {
        return false;
    }
    bool is_left = passing.apex.aside > 0 || (passing.apex.aside == 0 && passing.right.aside < 0);
    struct height_sample in =
        crossing_of(is_left ? passing.apex : passing.left, is_left ? passing.right : passing.apex);
    struct height_sample out = crossing_of(passing.left, passing.right);
    *chord = (struct chord){in.along_mm, out.along_mm, in.y, 0};
    if (in.along_mm < out.along_mm && in.y != out.y) {
        chord->slope = ((int64_t)out.y - in.y) * (1 << SLOPE_BITS) / (out.along_mm - in.along_mm);
    }
    return in.along_mm < out.along_mm;
}

int32_t profile_follow(struct profile *profile, const struct mesh_ground *ground, uint32_t facet)
{
    const uint32_t *twins = ground->twins.items;
    struct profile_crossing passing;
    if (!find_passing(profile, ground->facets.items[facet].corners, &passing)) {
        return 0;
    }
    struct profile_vertex ends[] = {passing.right, passing.left};
    int32_t reached_mm = 0;
    for (uint32_t side = twins[3 * facet + (uint32_t)passing.side]; side != MESH_NONE;) {
        struct height_sample sample = crossing_of(ends[1], ends[0]);
        if (sample.along_mm >= profile->length_mm) {
            return profile->length_mm;
        }
        if (sample.along_mm > reached_mm) {
            ARRAY_PUSH(profile->samples, sample);
            reached_mm = sample.along_mm;
        }
        uint32_t first = side - side % 3;
        uint32_t apex = (side + 2) % 3;
        struct profile_vertex mark =
            state_of(profile, ground->facets.items[side / 3].corners[apex]);
        bool is_left = mark.aside > 0 || (mark.aside == 0 && ends[0].aside < 0);
        ends[is_left] = mark;
        side = twins[first + (side + 2 - is_left) % 3];
    }
    return reached_mm;
}

static void trim(struct chord *chord, int64_t from_mm, int64_t to_mm)
{
    from_mm = min_i64(max_i64(from_mm, chord->from_mm), chord->to_mm);
    chord->from_y = chord_height(chord, (int32_t)from_mm);
    chord->from_mm = (int32_t)from_mm;
    chord->to_mm = (int32_t)max_i64(min_i64(to_mm, chord->to_mm), from_mm);
}

static void find_chords(struct profile *profile, const struct relief *relief, int32_t from_mm,
                        int32_t to_mm)
{
    struct point2 first = profile_point(profile, from_mm);
    struct point2 last = profile_point(profile, to_mm);
    struct bounds area = bounds_of(first, last);
    struct box_search search;
    box_search_begin(&search, relief->facets, area);
    struct box_line line = box_line_of(profile->from, profile->heading);
    profile->chords.count = 0;
    for (const struct box_entry *facet; (facet = box_search_along(&search, &line));) {
        struct chord chord;
        if (!cut_triangle(profile, relief->ground->facets.items[facet->item].corners, &chord)) {
            continue;
        }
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
    add_sample(profile, at_mm, y);
    add_sample(profile, (int32_t)end_mm, chord_height(top, (int32_t)end_mm));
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
        add_sample(profile, from_mm, relief->y);
        add_sample(profile, to_mm, relief->y);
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
