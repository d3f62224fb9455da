#include "nav/survey/floor_choice.h"

#include "nav/survey/mesh_clues.h"

enum {
    // Only this many of the largest islands are judged.
    CANDIDATE_LIMIT = 64,
    SAMPLE_COUNT = ENCLOSURE_POINT_LIMIT,
    // The tests for solids stop once they have read this many triangles.
    TRIANGLE_READ_LIMIT = 6 * 1000 * 1000,
    // A solid's walls lie within this much of its island, besides two radii.
    WALL_REACH_MM = 100,
    SAME_OUTLINE_MM = 30,
    // A level that floats over a kill plane has at least this area, and lies at least this high.
    LEAST_LEVEL_MM2 = 30 * 1000 * 1000,
    LEAST_DROP_MM = 2000,
    // A bare platform must lie this high instead.
    LEAST_BARE_DROP_MM = 6000,
    // A plane this far down need not reach beyond the level.
    DEEP_DROP_MM = 50 * 1000,
    // Levels are built from a height of 0, so ground this near to that height is seldom a roof.
    DATUM_MM = 500,
    // A roof reaches at most this far beyond the floors that it covers.
    EAVES_MM = 1500,
    // A roof may be this many times as large as the ground beside it or beneath it.
    ROOF_PER_FLOOR = 8,
    // Ground that goes all round it counts this many times over.
    SURROUNDING_WEIGHT = 8,
};

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_NO,
    VERDICT_YES,
};

struct candidate {
    uint32_t island;
    const struct island_facts *facts;
    // The samples are spread evenly by area.
    struct point3 samples[SAMPLE_COUNT];
    size_t sample_count;
    int64_t twice_area_passed_mm2;
    bool has_votes;
    struct enclosure_votes votes;
    enum verdict is_solid;
};

struct choice {
    const struct island_survey *survey;
    struct candidate candidates[CANDIDATE_LIMIT];
    size_t count;
    // For each island, its candidate or NULL.
    struct candidate **by_island;
    bool has_double_sides;
    size_t triangles_read;
    nav_floors floors;
};

// A cell that holds several samples has them at its middle and towards each corner.
static void take_samples(struct candidate *candidate, const struct nav_cell *cell)
{
    candidate->twice_area_passed_mm2 += cell_twice_area(cell);
    int64_t share = candidate->facts->twice_area_mm2 / SAMPLE_COUNT;
    for (size_t i = 0;
         candidate->sample_count < SAMPLE_COUNT &&
         (int64_t)candidate->sample_count * share + share / 2 < candidate->twice_area_passed_mm2;
         i++) {
        struct point2 at =
            point2_between(xz_of(cell_middle(cell)), xz_of(cell->corners[i % 3]), i > 0, 2);
        candidate->samples[candidate->sample_count++] =
            at_height(at, relief_height(&cell->relief, at));
    }
}

static void list_candidates(struct choice *choice)
{
    const struct island_survey *survey = choice->survey;
    choice->by_island = memory_alloc(survey->islands.count, sizeof(struct candidate *));
    for (size_t i = 0; i < survey->by_area.count && i < CANDIDATE_LIMIT; i++) {
        uint32_t island = survey->by_area.items[i];
        if (survey->islands.items[island].low_y <= survey->islands.items[island].high_y) {
            choice->by_island[island] = &choice->candidates[choice->count++];
            *choice->by_island[island] =
                (struct candidate){island, .facts = &survey->islands.items[island]};
        }
    }
    for (size_t i = 0; i < survey->cell_count; i++) {
        struct nav_cell cell = survey_cell(survey, i);
        if (choice->by_island[cell.island]) {
            take_samples(choice->by_island[cell.island], &cell);
        }
    }
}

static bool is_level(const struct island_facts *island)
{
    return island->high_y - island->low_y <= MESH_TOLERANCE_MM;
}

static bool is_at_datum(const struct island_facts *island)
{
    return abs(island->low_y) <= DATUM_MM;
}

// Returns the floor of another island that is next above a point, or with a `sense` of -1 next
// below it. Returns NULL if there is none.
static const struct nav_floor *next_floor(struct choice *choice, const struct candidate *own,
                                          struct point3 point, int sense)
{
    choice->floors.count = 0;
    nav_floors_at(choice->survey->nav, choice->survey->radius_mm, xz_of(point), &choice->floors);
    const struct nav_floor *next = NULL;
    for (size_t i = 0; i < choice->floors.count; i++) {
        const struct nav_floor *floor = &choice->floors.items[i];
        if (floor->island != own->island && sense * (floor->at.y - point.y) > 0 &&
            (!next || sense * (floor->at.y - next->at.y) < 0)) {
            next = floor;
        }
    }
    return next;
}

// A room's walls and furniture make its floor smaller than its roof. A solid's inside is as large
// as its top.
static bool matches_its_top(struct choice *choice, const struct candidate *candidate)
{
    const struct nav_floor *above = next_floor(choice, candidate, candidate->samples[0], 1);
    if (!above) {
        return false;
    }
    const struct island_facts *top = &choice->survey->islands.items[above->island];
    const struct island_facts *own = candidate->facts;
    return is_level(own) &&
           own->twice_area_mm2 >= top->twice_area_mm2 - top->twice_area_mm2 / 200 &&
           bounds_cover(bounds_grown(top->bounds, SAME_OUTLINE_MM), own->bounds);
}

// Returns false if the votes are unknown, because too many triangles have been read.
static bool take_votes(struct choice *choice, struct candidate *candidate)
{
    if (!candidate->has_votes && choice->triangles_read < TRIANGLE_READ_LIMIT) {
        const struct island_survey *survey = choice->survey;
        choice->triangles_read += mesh_vote_on_enclosure(
            survey->world,
            bounds_grown(candidate->facts->bounds, 2 * survey->radius_mm + WALL_REACH_MM),
            candidate->samples, candidate->sample_count, &candidate->votes);
        candidate->has_votes = true;
    }
    return candidate->has_votes;
}

static bool is_open_to_the_sky(struct choice *choice, struct candidate *candidate)
{
    return !take_votes(choice, candidate) || 2 * candidate->votes.sheltered < SAMPLE_COUNT;
}

// The import has dropped the ground inside solids whose faces have backs.
static bool is_solid(struct choice *choice, struct candidate *candidate)
{
    if (choice->has_double_sides && candidate->is_solid == VERDICT_UNKNOWN &&
        take_votes(choice, candidate)) {
        struct enclosure_votes votes = candidate->votes;
        bool is_empty = 2 * votes.enclosed > SAMPLE_COUNT && !candidate->facts->has_holes;
        bool is_inside =
            is_empty || (2 * votes.covered > SAMPLE_COUNT && matches_its_top(choice, candidate));
        candidate->is_solid = is_inside ? VERDICT_YES : VERDICT_NO;
    }
    return choice->has_double_sides && candidate->is_solid != VERDICT_NO;
}

// A kill plane, or the bottom of a skybox, is bare and reaches beyond a level that floats over it.
static bool is_backdrop(const struct choice *choice, const struct candidate *candidate)
{
    const struct island_facts *plane = candidate->facts;
    bool may_be = is_level(plane) && !plane->has_holes;
    for (size_t i = 0; i < choice->count && may_be; i++) {
        const struct island_facts *other = choice->candidates[i].facts;
        bool is_bare = is_level(other) && !other->has_holes;
        int32_t drop_mm = other->low_y - plane->high_y;
        int32_t beyond_mm = drop_mm >= DEEP_DROP_MM ? 0 : LEAST_DROP_MM;
        if (other->twice_area_mm2 >= 2 * (int64_t)LEAST_LEVEL_MM2 &&
            drop_mm >= (is_bare && !is_at_datum(other) ? LEAST_BARE_DROP_MM : LEAST_DROP_MM) &&
            bounds_cover(plane->bounds, bounds_grown(other->bounds, beyond_mm))) {
            return true;
        }
    }
    return false;
}

static bool is_real(struct choice *choice, struct candidate *candidate)
{
    return !is_backdrop(choice, candidate) && !is_solid(choice, candidate);
}

// An island too small to be a candidate is taken to be like the smallest candidate.
static bool lies_over_a_floor(struct choice *choice, const struct candidate *candidate)
{
    size_t votes = 0;
    for (size_t i = 0; i < candidate->sample_count; i++) {
        const struct nav_floor *below = next_floor(choice, candidate, candidate->samples[i], -1);
        if (below) {
            struct candidate *other = choice->by_island[below->island];
            votes += is_real(choice, other ? other : &choice->candidates[choice->count - 1]);
        }
    }
    return 2 * votes > SAMPLE_COUNT;
}

// Returns how strongly a lower island shows that `top` is the top of something, as a weight for its
// area. A solid stands on the ground that lies round it or beside it.
static int64_t weight_as_base(const struct island_facts *top, const struct island_facts *other)
{
    int32_t least_drop_mm = top->has_holes ? LEAST_DROP_MM : 1;
    if (bounds_cover(other->bounds, top->bounds) && top->low_y - other->low_y >= least_drop_mm) {
        return top->low_y - other->low_y >= LEAST_DROP_MM ? SURROUNDING_WEIGHT : 1;
    }
    bool is_within = bounds_cover(top->bounds, other->bounds);
    if (top->has_holes && is_within && !is_at_datum(other)) {
        // The lower island is a pit, and not a courtyard.
        return 0;
    }
    bool is_under = is_within && !top->has_holes && is_level(top) && other->high_y < top->low_y;
    return is_under || (top->low_y - other->high_y >= LEAST_DROP_MM &&
                        bounds_meet(bounds_grown(other->bounds, LEAST_DROP_MM), top->bounds));
}

static bool stands_on_lower_ground(struct choice *choice, const struct candidate *candidate)
{
    const struct island_facts *top = candidate->facts;
    int64_t wanted_mm2 = top->twice_area_mm2 / ROOF_PER_FLOOR;
    for (size_t i = 0; i < choice->count; i++) {
        const struct island_facts *other = choice->candidates[i].facts;
        int64_t weight = weight_as_base(top, other);
        if (weight == 0 || !is_real(choice, &choice->candidates[i])) {
            continue;
        }
        bool is_skybox = !top->has_holes && is_level(top) &&
                         bounds_cover(top->bounds, other->bounds) &&
                         top->low_y - other->high_y >= SKY_HEIGHT_MM;
        if (is_skybox || other->twice_area_mm2 >= wanted_mm2 / weight) {
            return true;
        }
        wanted_mm2 -= weight * other->twice_area_mm2;
    }
    return false;
}

// A street has something on it, or goes on beyond its cellars. The top of a dungeon does neither.
static bool only_covers_floors(struct choice *choice, const struct candidate *candidate)
{
    const struct island_facts *top = candidate->facts;
    struct bounds beneath = BOUNDS_EMPTY;
    for (size_t i = 0; i < choice->count && !top->has_holes; i++) {
        const struct island_facts *other = choice->candidates[i].facts;
        if (other->low_y < top->low_y && bounds_meet(other->bounds, top->bounds) &&
            is_real(choice, &choice->candidates[i])) {
            beneath = bounds_union(beneath, bounds_grown(other->bounds, EAVES_MM));
        }
    }
    return bounds_cover(beneath, top->bounds);
}

// A roof lies over a floor, or is the open top of a solid that stands on lower ground. That ground
// is another island, so no one can walk down to it.
static bool is_roof(struct choice *choice, struct candidate *candidate)
{
    if (is_at_datum(candidate->facts)) {
        return only_covers_floors(choice, candidate) && lies_over_a_floor(choice, candidate) &&
               is_open_to_the_sky(choice, candidate);
    }
    return lies_over_a_floor(choice, candidate) ||
           (stands_on_lower_ground(choice, candidate) &&
            (!candidate->facts->has_holes || is_open_to_the_sky(choice, candidate)));
}

static uint32_t choose(struct choice *choice)
{
    const struct candidate *fallback = NULL;
    for (size_t i = 0; i < choice->count; i++) {
        struct candidate *candidate = &choice->candidates[i];
        if (!is_real(choice, candidate)) {
            continue;
        }
        if (!is_roof(choice, candidate)) {
            return candidate->island;
        }
        fallback = fallback ? fallback : candidate;
    }
    return fallback ? fallback->island : choice->candidates[0].island;
}

static void choice_init(struct choice *choice, const struct island_survey *survey)
{
    *choice = (struct choice){survey, .has_double_sides = mesh_has_double_sides(survey->world)};
    list_candidates(choice);
}

static void choice_finish(struct choice *choice)
{
    free(choice->by_island);
    ARRAY_FREE(choice->floors);
}

enum island_kind *floor_classify(const struct island_survey *survey)
{
    enum island_kind *kinds = memory_alloc(survey->islands.count, sizeof *kinds);
    struct choice choice;
    choice_init(&choice, survey);
    for (size_t i = 0; i < choice.count; i++) {
        struct candidate *candidate = &choice.candidates[i];
        if (!is_solid(&choice, candidate)) {
            kinds[candidate->island] = is_roof(&choice, candidate) ? ISLAND_ROOF : ISLAND_FLOOR;
        } else if (candidate->is_solid == VERDICT_YES) {
            kinds[candidate->island] = ISLAND_IN_SOLID;
        }
    }
    choice_finish(&choice);
    return kinds;
}

uint32_t floor_choose(const struct island_survey *survey)
{
    if (survey->islands.count == 1) {
        return 0;
    }
    struct choice choice;
    choice_init(&choice, survey);
    uint32_t island = choose(&choice);
    choice_finish(&choice);
    return island;
}
