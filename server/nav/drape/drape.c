#include "nav/drape/drape.h"

#include <assert.h>

enum {
    // The points of a step stand this far from its edge, so that no leg is upright and each point
    // is plainly on one tread.
    TREAD_MM = 10,
};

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
        profile_add(profile, relief, start_mm, end_mm);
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
    int32_t reached_mm = facet == MESH_NONE ? 0 : profile_follow(profile, relief->ground, facet);
    if (reached_mm < profile->length_mm) {
        search_reliefs(drape, terrain, from, to, reached_mm);
    }
    ARRAY_PUSH(profile->samples, (struct height_sample){profile->length_mm, to.y});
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

// The sample that lies farthest in height from the line between two others, or `first` if all are
// within the tolerance.
static uint32_t find_worst(const struct height_sample *samples, uint32_t first, uint32_t last,
                           int32_t tolerance_mm)
{
    int64_t run = samples[last].along_mm - samples[first].along_mm;
    int64_t rise = (int64_t)samples[last].y - samples[first].y;
    int64_t worst_gap = tolerance_mm * run;
    uint32_t worst = first;
    for (uint32_t i = first + 1; i < last; i++) {
        int64_t gap = llabs(((int64_t)samples[i].y - samples[first].y) * run -
                            (samples[i].along_mm - samples[first].along_mm) * rise);
        if (gap > worst_gap) {
            worst_gap = gap;
            worst = i;
        }
    }
    return worst;
}

static void pick_points(struct drape *drape, int32_t tolerance_mm)
{
    const struct height_sample *samples = drape->profile.samples.items;
    int32_t length_mm = drape->profile.length_mm;
    uint32_t first = 0;
    ARRAY_PUSH(drape->pending, (uint32_t)drape->profile.samples.count - 1);
    while (drape->pending.count > 0) {
        uint32_t worst = find_worst(samples, first, ARRAY_LAST(drape->pending), tolerance_mm);
        if (worst != first) {
            ARRAY_PUSH(drape->pending, worst);
            continue;
        }
        first = drape->pending.items[--drape->pending.count];
        if (samples[first].along_mm > 0 && samples[first].along_mm < length_mm) {
            struct point2 at = profile_point(&drape->profile, samples[first].along_mm);
            ARRAY_PUSH(drape->points, at_height(at, samples[first].y));
        }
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
    widen_steps(&drape->profile);
    pick_points(drape, MESH_TOLERANCE_MM);
}

void drape_finish(struct drape *drape)
{
    ARRAY_FREE(drape->points);
    ARRAY_FREE(drape->exits);
    profile_finish(&drape->profile);
    ARRAY_FREE(drape->pending);
}
