#include "nav/drape/drape.h"

#include <assert.h>

static_assert((int)MESH_TOLERANCE_MM == (int)PROFILE_TOLERANCE_MM,
              "a drape keeps to the tolerance");

// Follows the line through neighbouring facets from the one at its start. Returns the distance
// covered.
static int32_t follow_facets(struct profile *profile, const struct mesh_ground *ground,
                             uint32_t facet)
{
    const uint32_t *twins = ground->twins.items;
    struct profile_crossing passing;
    if (!profile_find_crossing(profile, ground->facets.items[facet].corners, &passing)) {
        return 0;
    }
    struct profile_vertex ends[] = {passing.right, passing.left};
    int32_t reached_mm = 0;
    for (uint32_t side = twins[3 * facet + (uint32_t)passing.side]; side != MESH_NONE;) {
        struct height_sample sample = profile_sample_between(ends[1], ends[0]);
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
            profile_vertex_of(profile, ground->facets.items[side / 3].corners[apex]);
        bool is_left = mark.aside > 0 || (mark.aside == 0 && ends[0].aside < 0);
        ends[is_left] = mark;
        side = twins[first + (side + 2 - is_left) % 3];
    }
    return reached_mm;
}

// Adds the next stretch of the line, which lies on one sheet.
static void add_relief(struct profile *profile, const struct relief *relief, int32_t from_mm,
                       int32_t to_mm)
{
    if (from_mm >= to_mm) {
        return;
    }
    if (relief->facets.count == 0) {
        profile_add_level(profile, relief->y, from_mm, to_mm);
        return;
    }
    struct box_search search;
    box_search_begin(&search, relief->facets,
                     bounds_of(profile_point(profile, from_mm), profile_point(profile, to_mm)));
    struct box_line line = box_line_of(profile->from, profile->heading);
    for (const struct box_entry *facet; (facet = box_search_along(&search, &line));) {
        profile_cut(profile, relief->ground->facets.items[facet->item].corners, from_mm, to_mm);
    }
    profile_add_cuts(profile);
}

static bool is_same_relief(const struct relief *a, const struct relief *b)
{
    return a->facets.entries == b->facets.entries && a->y == b->y;
}

// Adds the rest of the leg to the profile, a relief at a time.
static void search_reliefs(struct drape *drape, struct terrain *terrain, struct place from,
                           struct point3 to, int32_t start_mm)
{
    struct profile *profile = &drape->profile;
    navmesh_walk_cells(terrain, from.cell, xz_of(from.at), xz_of(to), &drape->exits);
    for (size_t i = 0; i < drape->exits.count; i++) {
        const struct cell_exit *exit = &drape->exits.items[i];
        const struct relief *relief = &navmesh_of(terrain)->reliefs[exit->cell];
        int32_t end_mm = profile->length_mm;
        if (i + 1 < drape->exits.count) {
            if (is_same_relief(relief, &navmesh_of(terrain)->reliefs[exit[1].cell])) {
                continue;
            }
            end_mm = (int32_t)((int128)exit->at.over * end_mm / exit->at.under);
        }
        add_relief(profile, relief, start_mm, end_mm);
        start_mm = (int32_t)max_i64(start_mm, end_mm);
    }
}

static void take_profile(struct drape *drape, struct terrain *terrain, struct place from,
                         struct point3 to)
{
    struct profile *profile = &drape->profile;
    const struct relief *relief = &navmesh_of(terrain)->reliefs[from.cell];
    profile_begin(profile, from.at, xz_of(to));
    int32_t y = 0;
    uint32_t facet = relief_facet(relief, xz_of(from.at), &y);
    facet = facet == MESH_NONE ? facet : relief->ground->whole_facets.items[facet];
    int32_t reached_mm = facet == MESH_NONE ? 0 : follow_facets(profile, relief->ground, facet);
    if (reached_mm < profile->length_mm) {
        search_reliefs(drape, terrain, from, to, reached_mm);
    }
}

void drape_leg(struct drape *drape, struct terrain *terrain, struct place from, struct point3 to)
{
    assert(!terrain->is_flat);
    drape->points.count = 0;
    if (!navmesh_of(terrain)->reliefs[from.cell].ground ||
        point2_equal(xz_of(from.at), xz_of(to))) {
        return;
    }
    take_profile(drape, terrain, from, to);
    profile_pick_points(&drape->profile, to.y, &drape->points);
}

void drape_finish(struct drape *drape)
{
    ARRAY_FREE(drape->points);
    ARRAY_FREE(drape->exits);
    profile_finish(&drape->profile);
}
