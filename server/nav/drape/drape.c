// A leg's profile comes from the cheapest source that serves each stretch of it. A level cell of
// the navmesh needs only its height. Elsewhere the line is followed from facet to facet, and where
// that finds no next facet, a short stretch is cut from the facets that a search finds.
#include "nav/drape/drape.h"

#include <assert.h>

static_assert((int)MESH_TOLERANCE_MM == (int)PROFILE_TOLERANCE_MM,
              "a drape keeps to the tolerance");

enum {
    // The line crosses two sides that meet within this distance of each other.
    SEAM_MM = 16,
    // Rounding may make a step this much higher than the climb.
    STEP_SLACK_MM = 16,
    // A seam may lead a little way back, so among slivers a walk could go round for ever. It gives
    // up after this many seams that gain nothing.
    STALL_LIMIT = 4,
    // A walk that resumes looks for its facet this far ahead, to be clear of the one that it left.
    AHEAD_MM = 2,
    // If it gets nowhere, this much of the line is searched. Each further search in a cell is twice
    // as long.
    FIRST_SEARCH_MM = 250,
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

// Extends a profile that covers `from_mm`, starting on the relief's facet at `start`, which is a
// point of the line there. Returns the distance that the profile then covers. That is short of the
// line's end if the relief is level, or if a facet has no neighbour on the line.
static int32_t facet_walk(struct profile *profile, const struct relief *relief, struct point2 start,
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

static void search_facets(struct profile *profile, const struct relief *relief, int32_t from_mm,
                          int32_t to_mm)
{
    struct box_search search;
    box_search_begin(&search, relief->facets,
                     bounds_of(profile_point(profile, from_mm), profile_point(profile, to_mm)));
    struct box_line line = box_line_of(profile->from, profile->heading);
    for (const struct box_entry *facet; (facet = box_search_along(&search, &line));) {
        profile_cut(profile, relief->ground->facets.items[facet->item].corners, from_mm, to_mm);
    }
    profile_add_cuts(profile);
}

// Adds at least the next stretch of the line, which lies on one relief. Returns the distance that
// the profile then covers.
static int32_t add_relief(struct profile *profile, const struct relief *relief, int32_t from_mm,
                          int32_t to_mm)
{
    if (from_mm < to_mm && relief->facets.count == 0) {
        profile_add_level(profile, relief->y, from_mm, to_mm);
        return to_mm;
    }
    for (int64_t search_mm = FIRST_SEARCH_MM; from_mm < to_mm;) {
        struct point2 ahead = profile_point(profile, (int32_t)min_i64(from_mm + AHEAD_MM, to_mm));
        int32_t reached_mm = facet_walk(profile, relief, ahead, from_mm);
        if (reached_mm == from_mm) {
            reached_mm = (int32_t)min_i64(from_mm + search_mm, to_mm);
            search_facets(profile, relief, from_mm, reached_mm);
            search_mm *= 2;
        }
        from_mm = reached_mm;
    }
    return from_mm;
}

static bool is_same_relief(struct relief a, struct relief b)
{
    return a.facets.entries == b.facets.entries && a.y == b.y;
}

// Adds the rest of the leg to the profile, a relief at a time.
static void add_reliefs(struct drape *drape, struct terrain *terrain, struct place from,
                        struct point3 to, int32_t reached_mm)
{
    struct profile *profile = &drape->profile;
    navmesh_walk_cells(terrain, from.cell, xz_of(from.at), xz_of(to), &drape->exits);
    for (size_t i = 0; i < drape->exits.count && reached_mm < profile->length_mm; i++) {
        const struct cell_exit *exit = &drape->exits.items[i];
        struct relief relief = navmesh_relief(navmesh_of(terrain), exit->cell);
        int32_t end_mm = profile->length_mm;
        if (i + 1 < drape->exits.count) {
            if (is_same_relief(relief, navmesh_relief(navmesh_of(terrain), exit[1].cell))) {
                continue;
            }
            end_mm = (int32_t)fixed_divide((int128)exit->at.over * end_mm, exit->at.under);
        }
        reached_mm = add_relief(profile, &relief, reached_mm, end_mm);
    }
}

void drape_leg(struct drape *drape, struct terrain *terrain, struct place from, struct point3 to)
{
    assert(!terrain->is_flat);
    struct profile *profile = &drape->profile;
    struct relief relief = navmesh_relief(navmesh_of(terrain), from.cell);
    drape->points.count = 0;
    if (!relief.ground || point2_equal(xz_of(from.at), xz_of(to))) {
        return;
    }
    profile_begin(profile, from.at, xz_of(to));
    int32_t reached_mm = facet_walk(profile, &relief, xz_of(from.at), 0);
    if (reached_mm < profile->length_mm) {
        add_reliefs(drape, terrain, from, to, reached_mm);
    }
    profile_pick_points(profile, to.y, &drape->points);
}

void drape_finish(struct drape *drape)
{
    ARRAY_FREE(drape->points);
    ARRAY_FREE(drape->exits);
    profile_finish(&drape->profile);
}
