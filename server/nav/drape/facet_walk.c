#include "nav/drape/facet_walk.h"

#include "world/large_array.h"

enum {
    // The line crosses two sides that meet within this distance of each other.
    SEAM_MM = 16,
    // Rounding may make a step this much higher than the climb.
    STEP_SLACK_MM = 16,
    // A seam may lead a little way back, so among slivers a walk could go round for ever. It gives
    // up after this many seams that gain nothing.
    STALL_LIMIT = 4,
    // This many cache lines are loaded on each side of a facet.
    NEAR_LINES = 4,
};

// The side by which the line leaves a facet. Its ends lie on opposite sides of the line, and the
// newer is the corner that the walk met last.
struct doorway {
    struct profile_vertex newer;
    struct profile_vertex older;
    // This is the side's item of `twins`.
    uint32_t twin;
};

struct walker {
    struct profile *profile;
    const struct mesh_ground *ground;
    // A corner is left of the line if it is at least this far aside.
    int64_t least_aside;
    struct doorway doorway;
    // This is where the line crosses the doorway.
    struct height_sample crossing;
    int32_t reached_mm;
};

// The side on which the next corner lies cannot be predicted, so a mask chooses and no branch.
static inline int64_t choose(int64_t mask, int64_t if_set, int64_t if_clear)
{
    return if_clear ^ (mask & (if_set ^ if_clear));
}

static inline uint32_t corner_before(uint32_t corner)
{
    static const uint8_t BEFORE[] = {2, 0, 1};
    return BEFORE[corner];
}

// Facets that are near on the ground are near in memory, so this starts to load those that the line
// may come to next. A compiler drops such a function unless it is inlined.
__attribute__((always_inline)) static inline void prefetch_round(const void *item, intptr_t lines)
{
#pragma GCC unroll 8
    for (intptr_t i = 1; i <= lines; i++) {
        // NOLINTBEGIN(performance-no-int-to-ptr): a pointer may not be formed outside its array.
        __builtin_prefetch((const void *)((intptr_t)item + i * CACHE_LINE_BYTES));
        __builtin_prefetch((const void *)((intptr_t)item - i * CACHE_LINE_BYTES));
        // NOLINTEND(performance-no-int-to-ptr)
    }
}

// Crosses the facet that the doorway's twin enters.
static inline struct doorway cross_facet(const struct profile *profile,
                                         const struct mesh_ground *ground, int64_t least_aside,
                                         struct doorway in)
{
    size_t facet = mesh_entry_facet(in.twin);
    uint32_t far = mesh_entry_corner(in.twin);
    const uint32_t *twins = &ground->twins.items[3 * facet];
    struct profile_vertex apex =
        profile_vertex_of(profile, ground->facets.items[facet].corners[far]);
    prefetch_round(&ground->facets.items[facet], NEAR_LINES);
    prefetch_round(twins, 1);
    int64_t is_right = (apex.aside - least_aside) >> 63;
    int64_t has_swapped = is_right ^ (in.newer.aside - least_aside) >> 63;
    return (struct doorway){apex,
                            {choose(has_swapped, in.newer.along, in.older.along),
                             choose(has_swapped, in.newer.aside, in.older.aside),
                             choose(has_swapped, in.newer.y, in.older.y)},
                            (uint32_t)choose(is_right, twins[far], twins[corner_before(far)])};
}

// Goes on until the line ends, or comes to a side that has no one twin. The loop works on copies,
// which the compiler can keep in registers.
static void follow_twins(struct walker *walker)
{
    struct profile line = *walker->profile;
    struct doorway doorway = walker->doorway;
    int32_t reached_mm = walker->reached_mm;
    struct height_sample crossing = profile_sample_between(doorway.newer, doorway.older);
    while (crossing.along_mm < line.length_mm) {
        if (crossing.along_mm > reached_mm) {
            ARRAY_PUSH(walker->profile->samples, crossing);
            reached_mm = crossing.along_mm;
        }
        if (doorway.twin >= MESH_NEIGHBOURS) {
            break;
        }
        doorway = cross_facet(&line, walker->ground, walker->least_aside, doorway);
        crossing = profile_sample_between(doorway.newer, doorway.older);
    }
    walker->doorway = doorway;
    walker->crossing = crossing;
    walker->reached_mm = reached_mm;
}

// Passes to the neighbour whose side the line crosses at the same spot. Returns false if there is
// none.
static bool cross_seam(struct walker *walker)
{
    const struct mesh_ground *ground = walker->ground;
    if (walker->doorway.twin == MESH_NONE) {
        return false;
    }
    for (const uint32_t *entry = &ground->neighbours.items[walker->doorway.twin - MESH_NEIGHBOURS];
         *entry != MESH_NONE; entry++) {
        const struct point3 *corners = ground->facets.items[mesh_entry_facet(*entry)].corners;
        uint32_t right = corner_before(mesh_entry_corner(*entry));
        struct doorway in = {profile_vertex_of(walker->profile, corners[corner_before(right)]),
                             profile_vertex_of(walker->profile, corners[right]), *entry};
        if (in.newer.aside < walker->least_aside || in.older.aside >= walker->least_aside) {
            continue;
        }
        struct height_sample beyond = profile_sample_between(in.newer, in.older);
        if (abs(beyond.along_mm - walker->crossing.along_mm) <= SEAM_MM &&
            abs(beyond.y - walker->crossing.y) <= ground->climb_mm + STEP_SLACK_MM) {
            profile_add_sample(walker->profile, walker->reached_mm, beyond.y);
            walker->doorway = cross_facet(walker->profile, ground, walker->least_aside, in);
            return true;
        }
    }
    return false;
}

// The line ends on the facet between the last sample and the crossing. Its end may have been given
// the height of a step that begins right there, so the facet's own height is sampled too.
static void add_end(const struct walker *walker)
{
    struct profile *profile = walker->profile;
    struct height_sample last = ARRAY_LAST(profile->samples);
    int64_t rise = ((int64_t)walker->crossing.y - last.y) * (profile->length_mm - last.along_mm);
    int64_t run_mm = max_i64(1, walker->crossing.along_mm - last.along_mm);
    profile_add_sample(profile, profile->length_mm, last.y + (int32_t)(rise / run_mm));
}

int32_t facet_walk(struct profile *profile, const struct relief *relief, struct point2 start,
                   int32_t from_mm)
{
    const struct mesh_ground *ground = relief->ground;
    int32_t y = 0;
    uint32_t facet = relief_facet(relief, start, &y);
    if (facet == MESH_NONE) {
        return from_mm;
    }
    facet = ground->walked_facets.items[facet];
    struct profile_crossing first;
    if (!profile_find_crossing(profile, ground->facets.items[facet].corners, &first)) {
        return from_mm;
    }
    profile_add_sample(profile, from_mm, y);
    struct walker walker = {
        profile,
        ground,
        .least_aside = first.right.aside == 0,
        .doorway = {first.left, first.right, ground->twins.items[3 * facet + (uint32_t)first.side]},
        .reached_mm = from_mm,
    };
    for (int stalls = 0; stalls < STALL_LIMIT;) {
        int32_t before_mm = walker.reached_mm;
        follow_twins(&walker);
        if (walker.crossing.along_mm >= profile->length_mm) {
            add_end(&walker);
            return profile->length_mm;
        }
        if (!cross_seam(&walker)) {
            break;
        }
        stalls = walker.reached_mm > before_mm ? 0 : stalls + 1;
    }
    return walker.reached_mm;
}
