// Each wall makes a band. Where a corner juts into the ground, the bands on either side run on to
// meet a fan, whose edges touch the circle round that corner.
//
//   +--------------+.      the front, one radius into the ground
//   |     band     |  '+   the fan
//   ======= wall ==+---|
//
// Within its own sheet a band is exact, even behind its wall: the straight way from any point that
// it covers to the wall stays in the sheet, and so ends at some wall. Beyond the sheet it must not
// cut other storeys. So it goes on only across a border, and only over the width of that border.
// What lies beside that is at least as near to the wall at the border's end.
#include "nav/floors/sheet_bands.h"

enum {
    // A fan has as few corners as keep it within this of its circle. With the allowance, a band is
    // then under 5 cm wider than the radius everywhere.
    FAN_EXCESS_MM = 34,
    // A fan with more corners is made of several polygons.
    FAN_POINT_LIMIT = 8,
    // Bands overlap this far wherever they are cut short.
    OVERLAP_MM = 4,
    // A wall's part that ends this near to the wall's end reaches it, and likewise for a border.
    END_MM = 8,
};

// A turn away from the ground with a cosine below this may be the end of a thin wall, which
// simplifying has turned inside out.
static const double HAIRPIN_COSINE = -0.5;

// A part of a polygon that has come to a sheet. It may go on in the directions that have no bit in
// `barred`, which are all but the opposites of those that it came by.
struct visit {
    uint32_t sheet;
    struct bounds bounds;
    unsigned barred;
};

struct band_maker {
    const struct mesh_ground *ground;
    struct convex_list *cuts;
    // For each sheet, its borders.
    index_array *borders;
    uint32_t sheet;
    double width_mm;
    double back_mm;
    ARRAY(struct visit) visits;
    fine_array fan;
};

static bool is_corner_of(struct bounds bounds, enum axis axis, int32_t at)
{
    return abs(coordinate(bounds.min, axis) - at) <= END_MM ||
           abs(coordinate(bounds.max, axis) - at) <= END_MM;
}

// A border ends either at a wall, or at a corner of a sheet, where the ground may go on.
static bool ends_at_wall(const struct mesh_ground *ground, const struct mesh_border *border,
                         int32_t end)
{
    enum axis axis = other_axis(border->axis);
    return !is_corner_of(ground->sheets.items[border->sheets[0]].bounds, axis, end) &&
           !is_corner_of(ground->sheets.items[border->sheets[1]].bounds, axis, end);
}

static void raise_to(int32_t *value, int32_t least)
{
    *value = *value < least ? least : *value;
}

static void lower_to(int32_t *value, int32_t most)
{
    *value = *value > most ? most : *value;
}

static struct visit visit_beyond(const struct mesh_ground *ground, struct visit visit,
                                 const struct mesh_border *border, bool is_upwards)
{
    enum axis along = other_axis(border->axis);
    visit.sheet = border->sheets[is_upwards];
    visit.barred |= 1U << (2 * border->axis + !is_upwards);
    if (is_upwards) {
        raise_to(coordinate_of(&visit.bounds.min, border->axis), border->at - OVERLAP_MM);
    } else {
        lower_to(coordinate_of(&visit.bounds.max, border->axis), border->at + OVERLAP_MM);
    }
    if (ends_at_wall(ground, border, border->from)) {
        raise_to(coordinate_of(&visit.bounds.min, along), border->from - OVERLAP_MM);
    }
    if (ends_at_wall(ground, border, border->to)) {
        lower_to(coordinate_of(&visit.bounds.max, along), border->to + OVERLAP_MM);
    }
    return visit;
}

static bool touches(struct convex polygon, const struct mesh_border *border)
{
    struct point2 from = {border->from, border->from};
    struct point2 to = {border->to, border->to};
    *coordinate_of(&from, border->axis) = border->at;
    *coordinate_of(&to, border->axis) = border->at;
    struct stretch within = STRETCH_WHOLE;
    return convex_keep_stretch(polygon, fine_of(from), fine_of(to), 0, &within);
}

static bool is_new_visit(const struct band_maker *maker, const struct visit *visit)
{
    for (size_t i = 0; i < maker->visits.count; i++) {
        const struct visit *earlier = &maker->visits.items[i];
        if (earlier->sheet == visit->sheet && (earlier->barred & ~visit->barred) == 0 &&
            bounds_cover(earlier->bounds, visit->bounds)) {
            return false;
        }
    }
    return true;
}

static void cross_borders(struct band_maker *maker, struct visit visit, struct convex part)
{
    const index_array *borders = &maker->borders[visit.sheet];
    for (size_t i = 0; i < borders->count; i++) {
        const struct mesh_border *border = &maker->ground->borders.items[borders->items[i]];
        bool is_upwards = border->sheets[0] == visit.sheet;
        if ((visit.barred & 1U << (2 * border->axis + is_upwards)) || !touches(part, border)) {
            continue;
        }
        struct visit next = visit_beyond(maker->ground, visit, border, is_upwards);
        if (is_new_visit(maker, &next)) {
            ARRAY_PUSH(maker->visits, next);
        }
    }
}

// Adds a polygon to the current sheet, and its parts to the sheets that it leads to.
static void spread(struct band_maker *maker, struct convex polygon)
{
    maker->visits.count = 0;
    struct bounds whole = fine_bounds_round(convex_bounds(polygon));
    ARRAY_PUSH(maker->visits, (struct visit){maker->sheet, whole, 0});
    for (size_t i = 0; i < maker->visits.count; i++) {
        struct visit visit = maker->visits.items[i];
        struct convex_buffer part;
        convex_copy(&part, polygon);
        convex_keep_in_bounds(&part, fine_bounds_grown(visit.bounds, 0));
        if (!convex_tidy(&part)) {
            continue;
        }
        convex_list_add(&maker->cuts[visit.sheet], convex_of(&part));
        if (!bounds_cover(maker->ground->sheets.items[visit.sheet].bounds, visit.bounds)) {
            cross_borders(maker, visit, convex_of(&part));
        }
    }
}

// Appends the corners of a fan that turns clockwise from one unit vector to another, by up to half
// a turn. Halving needs no trigonometry, which would differ between machines.
static void list_fan(struct band_maker *maker, struct fine_point centre, struct fine_point from,
                     struct fine_point to)
{
    double cosine = fine_dot(from, to);
    struct fine_point sum = fine_add(from, to);
    if (cosine >= 0) {
        struct fine_point mitre = fine_scale(sum, maker->width_mm / (1 + cosine));
        if (fine_length(mitre) - maker->width_mm <= FAN_EXCESS_MM) {
            ARRAY_PUSH(maker->fan, fine_add(centre, mitre));
            return;
        }
    }
    struct fine_point middle = fine_unit(cosine >= 0 ? sum : fine_left(fine_sub(to, from)));
    list_fan(maker, centre, from, middle);
    list_fan(maker, centre, middle, to);
}

// Adds the fan that was listed last. Its apex lies behind the centre, so that it overlaps the
// bands.
static void add_fan(struct band_maker *maker, struct fine_point centre)
{
    const struct fine_point *corners = maker->fan.items;
    for (size_t first = 0; first + 1 < maker->fan.count; first += FAN_POINT_LIMIT - 1) {
        size_t last =
            (size_t)min_i64((int64_t)first + FAN_POINT_LIMIT, (int64_t)maker->fan.count) - 1;
        struct fine_point middle =
            convex_middle((struct convex){corners + first, last + 1 - first});
        struct fine_point back = fine_heading(middle, centre);
        struct convex_buffer fan;
        fan.count = 0;
        fan.points[fan.count++] = fine_moved(centre, back, maker->width_mm / 4);
        for (size_t i = last + 1; i-- > first;) {
            fan.points[fan.count++] = corners[i];
        }
        spread(maker, convex_of(&fan));
    }
}

// A disc is two half turns, each of which reaches to the circle at its ends.
static void add_disc(struct band_maker *maker, struct fine_point centre, struct fine_point heading)
{
    struct fine_point side = fine_left(heading);
    for (int half = 0; half < 2; half++) {
        struct fine_point other_side = fine_scale(side, -1);
        maker->fan.count = 0;
        ARRAY_PUSH(maker->fan, fine_moved(centre, side, maker->width_mm));
        list_fan(maker, centre, side, other_side);
        ARRAY_PUSH(maker->fan, fine_moved(centre, other_side, maker->width_mm));
        add_fan(maker, centre);
        side = other_side;
    }
}

static bool has_length(const struct mesh_wall *wall)
{
    return !point2_equal(wall->from, wall->to);
}

static struct fine_point heading_of(const struct mesh_wall *wall)
{
    return has_length(wall) ? fine_heading(fine_of(wall->from), fine_of(wall->to))
                            : (struct fine_point){1, 0};
}

enum bend {
    // The bands cover the corner by themselves.
    BEND_CONCAVE,
    BEND_CONVEX,
    // The corner is a loose end or a hairpin, and needs a whole disc.
    BEND_UNKNOWN,
};

// Classifies the corner between two walls, and lists its fan if it is convex.
static enum bend find_bend(struct band_maker *maker, uint32_t in_index, uint32_t out_index)
{
    if (in_index == MESH_NONE || out_index == MESH_NONE) {
        return BEND_UNKNOWN;
    }
    const struct mesh_wall *in = &maker->ground->walls.items[in_index];
    const struct mesh_wall *out = &maker->ground->walls.items[out_index];
    if (!has_length(in) || !has_length(out)) {
        return BEND_UNKNOWN;
    }
    if (turn(in->from, in->to, out->to) >= 0) {
        return fine_dot(heading_of(in), heading_of(out)) < HAIRPIN_COSINE ? BEND_UNKNOWN
                                                                          : BEND_CONCAVE;
    }
    maker->fan.count = 0;
    list_fan(maker, fine_of(in->to), fine_left(heading_of(in)), fine_left(heading_of(out)));
    return BEND_CONVEX;
}

// A band's back reaches past its ends, so that its sides lie within its neighbours.
static void add_band(struct band_maker *maker, const struct wall_part *part)
{
    const struct mesh_wall *wall = &maker->ground->walls.items[part->wall];
    struct fine_point start = fine_of(wall->from);
    struct fine_point end = fine_of(wall->to);
    struct fine_point heading = heading_of(wall);
    struct fine_point inward = fine_left(heading);
    bool has_start = part->from_mm <= END_MM;
    bool has_end = part->to_mm >= fine_distance(start, end) - END_MM;
    struct fine_point from =
        has_start ? start : fine_moved(start, heading, part->from_mm - OVERLAP_MM);
    struct fine_point to = has_end ? end : fine_moved(start, heading, part->to_mm + OVERLAP_MM);
    struct fine_point band[] = {
        fine_moved(fine_moved(from, heading, -maker->width_mm / 4), inward, -maker->back_mm),
        fine_moved(fine_moved(to, heading, maker->width_mm / 4), inward, -maker->back_mm),
        fine_moved(to, inward, maker->width_mm),
        fine_moved(from, inward, maker->width_mm),
    };
    if (has_end && find_bend(maker, part->wall, wall->next) == BEND_CONVEX) {
        band[2] = maker->fan.items[0];
    }
    if (has_end && wall->next == MESH_NONE) {
        add_disc(maker, end, heading);
    }
    enum bend bend = has_start ? find_bend(maker, wall->previous, part->wall) : BEND_CONCAVE;
    if (bend == BEND_CONVEX) {
        band[3] = ARRAY_LAST(maker->fan);
        add_fan(maker, start);
    } else if (bend == BEND_UNKNOWN) {
        add_disc(maker, start, heading);
    }
    spread(maker, (struct convex){band, COUNT_OF(band)});
}

void sheet_bands_add(const struct mesh_ground *ground, int32_t radius_mm, struct convex_list *cuts)
{
    struct band_maker maker = {ground, cuts, .borders = mesh_list_borders(ground)};
    for (; maker.sheet < ground->sheets.count; maker.sheet++) {
        const struct mesh_sheet *sheet = &ground->sheets.items[maker.sheet];
        maker.width_mm = greater(0, radius_mm - sheet->inset_mm) + sheet_allowance_mm(sheet);
        maker.back_mm = greater(maker.width_mm / 2, sheet_allowance_mm(sheet) + OVERLAP_MM);
        for (uint32_t i = 0; i < sheet->wall_part_count; i++) {
            add_band(&maker, &ground->wall_parts.items[sheet->first_wall_part + i]);
        }
    }
    mesh_free_borders(ground, maker.borders);
    ARRAY_FREE(maker.visits);
    ARRAY_FREE(maker.fan);
}
