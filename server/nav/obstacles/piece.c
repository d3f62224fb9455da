#include "nav/obstacles/piece.h"

#include "nav/sort.h"

void body_set_obstacle(struct body *body, const struct obstacle *obstacle)
{
    if (body->obstacle.shape != obstacle->shape) {
        shape_retain(obstacle->shape);
        shape_release(body->obstacle.shape);
    }
    body->obstacle = *obstacle;
}

void body_build(struct body *body, uint32_t object, int32_t radius_mm)
{
    const struct obstacle *obstacle = &body->obstacle;
    // Most bodies have one piece. Spare room would only spread a large world over more cache.
    size_t count = obstacle->shape->pieces.count;
    if (count > body->pieces.capacity) {
        body->pieces.items = memory_resize(body->pieces.items, count, sizeof *body->pieces.items);
        body->pieces.capacity = count;
    }
    outline_build(&body->outline, obstacle, radius_mm + OUTLINE_SKIN_MM);
    body->pieces.count = 0;
    for (uint32_t i = 0; i < body->outline.pieces.count; i++) {
        const struct outline_piece *source = &body->outline.pieces.items[i];
        struct obstacle_piece piece = {
            .points = body->outline.points.items + source->first,
            .count = source->count,
            .object = object,
            .index = i,
            .base_y = obstacle->at.y,
            .top_y = obstacle->at.y + obstacle->shape->size_mm.y,
            .bounds = source->bounds,
            .died = UINT64_MAX,
            .key_bit = obstacle->filter.has_lock ? UINT32_C(1) << obstacle->filter.lock : 0,
        };
        if (piece.count >= 3) {
            ARRAY_PUSH(body->pieces, piece);
        }
    }
}

void body_finish(struct body *body)
{
    shape_release(body->obstacle.shape);
    outline_finish(&body->outline);
    ARRAY_FREE(body->pieces);
}

void pieces_sort(piece_list *pieces)
{
    ARRAY_SHELL_SORT(*pieces, const struct obstacle_piece *, piece_key);
}

// Does one of the piece's edges, or the segment's own line, keep the two apart? Most pieces that
// are tried are missed, in a way that cannot be predicted, so this has no branch.
static bool is_apart(const struct obstacle_piece *piece, struct point2 from, struct point2 to)
{
    struct point2 heading = point2_sub(to, from);
    struct point2 before = piece->points[piece->count - 1];
    // Each of these collects sign bits, and is negative once its condition has been seen.
    int64_t beyond_edge = 0;
    int64_t on_left = 0;
    int64_t on_right = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        struct point2 point = piece->points[i];
        struct point2 edge = point2_sub(point, before);
        struct point2 offset = point2_sub(from, point);
        int64_t from_depth = cross(edge, offset);
        beyond_edge |= (from_depth - 1) & (from_depth + cross(edge, heading) - 1);
        on_left |= cross(heading, offset);
        on_right |= -cross(heading, offset);
        before = point;
    }
    return (beyond_edge < 0) | (((on_left & on_right) >= 0) & !point2_equal(from, to));
}

bool piece_clip(const struct obstacle_piece *piece, struct point2 from, struct point2 to,
                struct passage *passage)
{
    if (is_apart(piece, from, to)) {
        return false;
    }
    *passage = (struct passage){.piece = piece, .in = {-1, 1}, .out = FRACTION_ONE};
    for (uint32_t i = 0; i < piece->count; i++) {
        struct point2 next = piece_point(piece, i + 1);
        int64_t from_depth = turn(piece->points[i], next, from);
        int64_t to_depth = turn(piece->points[i], next, to);
        if (from_depth <= 0) {
            struct fraction at = {-from_depth, to_depth - from_depth};
            if (fraction_less(passage->in, at)) {
                passage->in = at;
                passage->edge = i;
            }
        } else if (to_depth < 0) {
            struct fraction at = {from_depth, from_depth - to_depth};
            passage->out = fraction_less(at, passage->out) ? at : passage->out;
        }
    }
    return fraction_less(passage->in, passage->out);
}
