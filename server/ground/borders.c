#include "ground/borders.h"

// A piece that ends this near to a side still crosses it, since a seam may lie along that side.
static const double CROSSING_MM = 3;

static void add_crossing(crossing_array *crossings, struct crossing crossing, struct bounds bounds,
                         struct convex plan)
{
    enum axis axis = crossing.border.axis;
    *coordinate_of(&bounds.min, axis) = crossing.border.at;
    *coordinate_of(&bounds.max, axis) = crossing.border.at;
    struct convex_buffer part;
    convex_copy(&part, plan);
    convex_keep_in_bounds(&part, fine_bounds_grown(bounds, CROSSING_MM));
    if (part.count > 0) {
        struct bounds reach = fine_bounds_round(convex_bounds(convex_of(&part)));
        crossing.border.from = coordinate(reach.min, other_axis(axis));
        crossing.border.to = coordinate(reach.max, other_axis(axis));
        ARRAY_PUSH(*crossings, crossing);
    }
}

void crossings_add(crossing_array *crossings, const struct mesh_ground *ground, uint32_t piece,
                   struct convex plan)
{
    uint32_t sheet = (uint32_t)ground->sheets.count - 1;
    struct bounds bounds = ground->sheets.items[sheet].bounds;
    struct bounds reach = fine_bounds_round(convex_bounds(plan));
    if (bounds_cover(bounds, bounds_grown(reach, round_up(CROSSING_MM) + 1))) {
        return;
    }
    for (enum axis axis = AXIS_X; axis <= AXIS_Z; axis++) {
        struct mesh_border low = {{MESH_NONE, sheet}, axis, .at = coordinate(bounds.min, axis)};
        struct mesh_border high = {{sheet, MESH_NONE}, axis, .at = coordinate(bounds.max, axis)};
        add_crossing(crossings, (struct crossing){piece, low}, bounds, plan);
        add_crossing(crossings, (struct crossing){piece, high}, bounds, plan);
    }
}

static int compare_lists(const int64_t *differences, size_t count)
{
    size_t i = 0;
    while (i + 1 < count && differences[i] == 0) {
        i++;
    }
    return sign_of(differences[i]);
}

static int compare_borders(const void *left, const void *right)
{
    const struct mesh_border *a = left;
    const struct mesh_border *b = right;
    const int64_t differences[] = {
        (int64_t)a->axis - b->axis,           (int64_t)a->at - b->at,
        (int64_t)a->sheets[0] - b->sheets[0], (int64_t)a->sheets[1] - b->sheets[1],
        (int64_t)a->from - b->from,           (int64_t)a->to - b->to,
    };
    return compare_lists(differences, COUNT_OF(differences));
}

static int compare_crossings(const void *left, const void *right)
{
    const struct crossing *a = left;
    const struct crossing *b = right;
    return a->piece != b->piece ? sign_of((int64_t)a->piece - b->piece)
                                : compare_borders(&a->border, &b->border);
}

static bool is_same_line(const struct mesh_border *a, const struct mesh_border *b)
{
    return a->axis == b->axis && a->at == b->at;
}

// Of the crossings of one piece on one line, those of the sheets on its low side sort first.
static void pair_crossings(struct mesh_ground *ground, const crossing_array *crossings)
{
    for (size_t i = 0; i < crossings->count; i++) {
        const struct crossing *low = &crossings->items[i];
        for (size_t j = i + 1; j < crossings->count && low->border.sheets[0] != MESH_NONE; j++) {
            const struct crossing *high = &crossings->items[j];
            if (high->piece != low->piece || !is_same_line(&low->border, &high->border)) {
                break;
            }
            struct mesh_border border = low->border;
            border.sheets[1] = high->border.sheets[1];
            border.from = (int32_t)max_i64(border.from, high->border.from);
            border.to = (int32_t)min_i64(border.to, high->border.to);
            if (border.sheets[1] != MESH_NONE && border.from < border.to) {
                ARRAY_PUSH(ground->borders, border);
            }
        }
    }
}

void borders_add(struct mesh_ground *ground, crossing_array *crossings)
{
    size_t first = ground->borders.count;
    if (crossings->count > 0) {
        qsort(crossings->items, crossings->count, sizeof *crossings->items, compare_crossings);
    }
    pair_crossings(ground, crossings);
    if (ground->borders.count == first) {
        return;
    }
    struct mesh_border *last = &ground->borders.items[first];
    qsort(last, ground->borders.count - first, sizeof *last, compare_borders);
    for (size_t i = first + 1; i < ground->borders.count; i++) {
        const struct mesh_border *next = &ground->borders.items[i];
        if (is_same_line(last, next) && last->sheets[0] == next->sheets[0] &&
            last->sheets[1] == next->sheets[1] && next->from <= last->to + CROSSING_MM) {
            last->to = (int32_t)max_i64(last->to, next->to);
        } else {
            *++last = *next;
        }
    }
    ground->borders.count = (size_t)(last - ground->borders.items) + 1;
}
