#include "nav/obstacles/reach_ends.h"

enum {
    // The floor along a side is sampled at most this far apart.
    SAMPLE_SPACING_MM = 250,
    // A corner on a side keeps this far from it, and between the other two distances from the end
    // of the reach, so that rounding does not block the legs that meet there.
    SIDE_GAP_MM = 2,
    LEAST_END_GAP_MM = 4,
    END_GAP_LIMIT_MM = 64,
};

// The line that runs just outside one side of a piece.
struct side_line {
    struct world_view *view;
    const struct obstacle_piece *piece;
    struct point2 from;
    struct point2 to;
    struct point2 outwards;
    int64_t length_mm;
};

struct sample {
    int64_t along_mm;
    struct place place;
};

static struct side_line side_line_of(struct world_view *view, const struct obstacle_piece *piece,
                                     uint32_t index)
{
    struct point2 from = piece->points[index];
    struct point2 to = piece_point(piece, index + 1);
    struct point2 heading = point2_sub(to, from);
    int64_t length_mm = max_i64(1, fixed_sqrt(distance_squared(from, to)));
    struct point2 outwards = point2_between(
        (struct point2){0, 0}, (struct point2){-heading.z, heading.x}, SIDE_GAP_MM, length_mm);
    return (struct side_line){
        view, piece, point2_add(from, outwards), point2_add(to, outwards), outwards, length_mm,
    };
}

static struct point2 point_along(const struct side_line *line, int64_t along_mm)
{
    return point2_between(line->from, line->to, along_mm, line->length_mm);
}

static bool is_reached(const struct side_line *line, struct sample sample)
{
    return view_reaches(line->view, line->piece, sample.place.at.y, sample.place.at.y);
}

// Follows a sample's floor to another point of the line. Returns false if a wall is in the way.
static bool follow(const struct side_line *line, struct sample from, int64_t along_mm,
                   struct sample *to)
{
    struct terrain *terrain = line->view->terrain;
    struct point2 point = point_along(line, along_mm);
    struct walk_end end =
        terrain->walk(terrain, from.place.cell, xz_of(from.place.at), point, FRACTION_ONE);
    if (!end.blocked) {
        int32_t y = terrain->height(terrain, end.cell, point);
        *to = (struct sample){along_mm, {at_height(point, y), end.cell}};
    }
    return !end.blocked;
}

// Moves a sample at the end of the reach away from it, to where the floor is a millimetre clear. A
// tread that is flush with the piece never is, and then the least gap will do.
static struct place step_clear(const struct side_line *line, struct sample end, int64_t direction)
{
    struct place place = end.place;
    for (int64_t gap_mm = LEAST_END_GAP_MM; gap_mm <= END_GAP_LIMIT_MM; gap_mm *= 2) {
        struct sample next;
        int64_t along_mm = clamp_i64(end.along_mm + direction * gap_mm, 0, line->length_mm);
        if (!follow(line, end, along_mm, &next) || is_reached(line, next)) {
            break;
        }
        if (!view_reaches(line->view, line->piece, next.place.at.y - 1, next.place.at.y + 1)) {
            return next.place;
        }
        place = gap_mm == LEAST_END_GAP_MM ? next.place : place;
    }
    return place;
}

// Bisects the floor from a sample to `limit_mm`, and adds the end of the reach if it is there.
static void bisect(const struct side_line *line, struct sample near, int64_t limit_mm,
                   obstacle_corner_array *ends)
{
    while (llabs(limit_mm - near.along_mm) > 1) {
        int64_t middle_mm = (near.along_mm + limit_mm) / 2;
        struct sample middle;
        if (follow(line, near, middle_mm, &middle) &&
            is_reached(line, middle) == is_reached(line, near)) {
            near = middle;
        } else {
            limit_mm = middle_mm;
        }
    }
    budget_spend(line->view->budget, 4);
    struct sample far;
    if (!follow(line, near, limit_mm, &far) || is_reached(line, far) == is_reached(line, near)) {
        return;
    }
    struct sample clear = is_reached(line, near) ? far : near;
    struct sample reached = is_reached(line, near) ? near : far;
    // The solid's other edge is not known, so both neighbours lie just inside the blocked side.
    struct point2 inside = point2_sub(reached.along_mm > clear.along_mm ? line->to : line->from,
                                      point2_add(line->outwards, line->outwards));
    struct place place = step_clear(line, clear, clear.along_mm - reached.along_mm);
    ARRAY_PUSH(*ends, (struct obstacle_corner){{xz_of(place.at), inside, inside}, place});
}

// Looks from a sample to the next. It looks back only if a wall kept the one before from doing so.
static void look_both_ways(const struct side_line *line, struct sample sample, int64_t before_mm,
                           int64_t after_mm, obstacle_corner_array *ends)
{
    struct sample other;
    if (!follow(line, sample, before_mm, &other)) {
        bisect(line, sample, before_mm, ends);
    }
    if (!follow(line, sample, after_mm, &other) ||
        is_reached(line, other) != is_reached(line, sample)) {
        bisect(line, sample, after_mm, ends);
    }
}

static void find_on_side(const struct side_line *line, obstacle_corner_array *ends)
{
    struct world_view *view = line->view;
    int64_t count = 1 + line->length_mm / SAMPLE_SPACING_MM;
    for (int64_t i = 0; i <= count; i++) {
        int64_t along_mm = line->length_mm * i / count;
        view->places.count = 0;
        view->terrain->locate(view->terrain, point_along(line, along_mm), &view->places);
        for (size_t j = 0; j < view->places.count; j++) {
            look_both_ways(line, (struct sample){along_mm, view->places.items[j]},
                           line->length_mm * max_i64(0, i - 1) / count,
                           line->length_mm * min_i64(count, i + 1) / count, ends);
        }
        budget_spend(view->budget, 1 + (int64_t)view->places.count);
    }
}

void reach_ends_find(struct world_view *view, const struct obstacle_piece *piece,
                     obstacle_corner_array *ends)
{
    ends->count = 0;
    for (uint32_t i = 0; !view->terrain->is_flat && i < piece->count; i++) {
        struct side_line line = side_line_of(view, piece, i);
        find_on_side(&line, ends);
    }
}
