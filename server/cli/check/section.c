#include "cli/check/section.h"

#include "regions/fine.h"

// An upright face counts as this thick, so that a fence with no thickness has a top.
static const double THICKNESS_MM = 0.02;
// The plane lies this far beside the probe, so that it seldom meets a corner.
static const double ASIDE_MM = 0.137;

// The line in which a triangle meets the plane.
struct cut {
    double from_mm;
    double to_mm;
    double from_y;
    double to_y;
    bool is_overhead;
    const struct level_triangle *triangle;
};

struct cutter {
    struct fine_point origin;
    struct fine_point heading;
    double length_mm;
    // The line of sight starts at this height, and has this gradient.
    double sight_y;
    double gradient;
    double height_mm;
    struct cut cuts[SECTION_CUT_LIMIT];
    size_t count;
};

static double height_at(const struct cut *cut, double along_mm)
{
    return cut->from_y +
           (cut->to_y - cut->from_y) * (along_mm - cut->from_mm) / (cut->to_mm - cut->from_mm);
}

// Returns false if the triangle misses the plane.
static bool meet_plane(const struct cutter *cutter, const struct level_triangle *triangle,
                       struct cut *cut)
{
    double asides[3];
    double alongs[3];
    for (size_t i = 0; i < 3; i++) {
        struct fine_point offset = fine_sub(fine_of(xz_of(triangle->corners[i])), cutter->origin);
        asides[i] = fine_cross(cutter->heading, offset) - ASIDE_MM;
        alongs[i] = fine_dot(cutter->heading, offset);
    }
    *cut = (struct cut){INFINITY, -INFINITY, .triangle = triangle};
    for (size_t i = 0, j = 2; i < 3; j = i++) {
        if ((asides[i] > 0) == (asides[j] > 0)) {
            continue;
        }
        double share = asides[i] / (asides[i] - asides[j]);
        double along_mm = alongs[i] + share * (alongs[j] - alongs[i]);
        double y =
            triangle->corners[i].y + share * (triangle->corners[j].y - triangle->corners[i].y);
        if (along_mm < cut->from_mm) {
            cut->from_mm = along_mm;
            cut->from_y = y;
        }
        if (along_mm >= cut->to_mm) {
            cut->to_mm = along_mm;
            cut->to_y = y;
        }
    }
    return cut->to_mm > 0 && cut->from_mm < cutter->length_mm;
}

// Returns false if the triangle blocks the line of sight, or there is no room for its cut.
static bool add_cut(struct cutter *cutter, const struct level_triangle *triangle)
{
    struct cut cut;
    if (!meet_plane(cutter, triangle, &cut)) {
        return true;
    }
    bool is_upright = cut.to_mm - cut.from_mm < THICKNESS_MM;
    if (!is_upright) {
        double from_mm = greater(0, cut.from_mm);
        double to_mm = lesser(cutter->length_mm, cut.to_mm);
        cut = (struct cut){from_mm, to_mm, height_at(&cut, from_mm), height_at(&cut, to_mm),
                           .triangle = triangle};
    }
    double first_mm = cut.from_y - cutter->sight_y - cutter->gradient * cut.from_mm;
    double last_mm = cut.to_y - cutter->sight_y - cutter->gradient * cut.to_mm;
    if (lesser(first_mm, last_mm) > 2 * cutter->height_mm ||
        greater(first_mm, last_mm) < -2 * cutter->height_mm) {
        return true;
    }
    if ((first_mm > 0) != (last_mm > 0) || cutter->count == SECTION_CUT_LIMIT) {
        return false;
    }
    cut.is_overhead = first_mm > 0;
    if (is_upright) {
        cut.from_y = cut.to_y = (cut.is_overhead ? lesser : greater)(cut.from_y, cut.to_y);
        cut.to_mm = cut.from_mm + THICKNESS_MM;
    }
    cutter->cuts[cutter->count++] = cut;
    return true;
}

// No cut starts or ends within the span.
static struct floor_span span_between(const struct cutter *cutter, double from_mm, double to_mm)
{
    struct floor_span span = {from_mm, to_mm, -INFINITY, -INFINITY, .headroom_mm = INFINITY};
    double ceiling[2] = {INFINITY, INFINITY};
    double middle_mm = (from_mm + to_mm) / 2;
    for (const struct cut *cut = cutter->cuts; cut < cutter->cuts + cutter->count; cut++) {
        if (cut->from_mm > middle_mm || cut->to_mm < middle_mm) {
            continue;
        }
        double from_y = height_at(cut, from_mm);
        double to_y = height_at(cut, to_mm);
        if (cut->is_overhead) {
            // A flat piece is no ceiling to anyone.
            ceiling[0] = cut->triangle->mesh ? lesser(ceiling[0], from_y) : ceiling[0];
            ceiling[1] = cut->triangle->mesh ? lesser(ceiling[1], to_y) : ceiling[1];
        } else if (from_y + to_y > span.from_y + span.to_y) {
            span.triangle = cut->triangle;
        }
        span.from_y = cut->is_overhead ? span.from_y : greater(span.from_y, from_y);
        span.to_y = cut->is_overhead ? span.to_y : greater(span.to_y, to_y);
    }
    span.headroom_mm = lesser(ceiling[0] - span.from_y, ceiling[1] - span.to_y);
    return span;
}

static double next_break(const struct cutter *cutter, double after_mm)
{
    double next_mm = cutter->length_mm;
    after_mm += THICKNESS_MM / 4;
    for (const struct cut *cut = cutter->cuts; cut < cutter->cuts + cutter->count; cut++) {
        double end_mm = cut->from_mm > after_mm ? cut->from_mm : cut->to_mm;
        next_mm = end_mm > after_mm ? lesser(next_mm, end_mm) : next_mm;
    }
    return next_mm;
}

bool section_cut(struct section *section, const struct surroundings *surroundings,
                 const struct probe *probe)
{
    struct point2 from = xz_of(probe->ends[0]);
    struct point2 to = xz_of(probe->ends[1]);
    struct cutter cutter;
    cutter.origin = fine_of(from);
    cutter.heading = fine_heading(cutter.origin, fine_of(to));
    cutter.length_mm = fine_distance(cutter.origin, fine_of(to));
    cutter.height_mm = surroundings->world->height_mm;
    cutter.sight_y = probe->ends[0].y + cutter.height_mm / 2;
    cutter.gradient = (probe->ends[1].y - probe->ends[0].y) / cutter.length_mm;
    if (probe->is_off_ledge) {
        // The ledge would hide its foot from a sloping line, so the line runs level from its top.
        cutter.sight_y = greater(probe->ends[0].y, probe->ends[1].y) + cutter.height_mm / 2;
        cutter.gradient = 0;
        cutter.height_mm += abs(probe->ends[1].y - probe->ends[0].y);
    }
    cutter.count = 0;
    struct box_search search;
    box_search_begin(&search, box_tree_of(&surroundings->triangle_tree),
                     bounds_grown(bounds_of(from, to), 1));
    for (const struct box_entry *entry; (entry = box_search_next(&search));) {
        if (!add_cut(&cutter, &surroundings->triangles.items[entry->item])) {
            return false;
        }
    }
    section->count = 0;
    for (double from_mm = 0; from_mm < cutter.length_mm;) {
        double to_mm = next_break(&cutter, from_mm);
        section->spans[section->count++] = span_between(&cutter, from_mm, to_mm);
        from_mm = to_mm;
    }
    return true;
}
