// A leg's profile comes from the cheapest source that serves each stretch of it. A level cell of
// the navmesh needs only its height. Elsewhere the line is followed from facet to facet, and where
// that finds no next facet, a short stretch is cut from the facets that a search finds.
#include "nav/drape/drape.h"

#include "nav/drape/facet_walk.h"

#include <assert.h>

static_assert((int)MESH_TOLERANCE_MM == (int)PROFILE_TOLERANCE_MM,
              "a drape keeps to the tolerance");

enum {
    // A walk that resumes looks for its facet this far ahead, to be clear of the one that it left.
    AHEAD_MM = 2,
    // If it gets nowhere, this much of the line is searched. Each further search in a cell is twice
    // as long.
    FIRST_SEARCH_MM = 250,
};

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
    const struct navmesh *navmesh = navmesh_of(terrain);
    struct relief relief = navmesh_relief(navmesh, from.cell);
    drape->points.count = 0;
    if (!relief.ground || point2_equal(xz_of(from.at), xz_of(to))) {
        return;
    }
    profile_begin(profile, from.at, xz_of(to));
    if (to.y == from.at.y && navmesh->is_level[navmesh->parts[from.cell]]) {
        return;
    }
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
