#include "oracle/plane.h"

struct vec line_direction(struct line line)
{
    double length = line_length(line);
    return (struct vec){(line.to.x - line.from.x) / length, (line.to.z - line.from.z) / length};
}

double line_offset(struct line line, struct vec point)
{
    return vec_dot(vec_left(line_direction(line)), vec_between(line.from, point));
}

double line_nearest(struct line line, struct vec point)
{
    struct vec whole = vec_between(line.from, line.to);
    double along = vec_dot(whole, vec_between(line.from, point));
    return along <= 0 ? 0 : fmin(1, along / vec_dot(whole, whole));
}

double line_distance(struct line line, struct vec point)
{
    return vec_distance(line_at(line, line_nearest(line, point)), point);
}

bool line_meets(struct line line, struct line other, double *share)
{
    struct vec along = vec_between(line.from, line.to);
    struct vec across = vec_left(vec_between(other.from, other.to));
    struct vec gap = vec_between(line.from, other.from);
    double closing = vec_dot(along, across);
    if (fabs(closing) < NOISE_MM) {
        return false;
    }
    *share = vec_dot(gap, across) / closing;
    double other_share = vec_dot(gap, vec_left(along)) / closing;
    return *share >= 0 && *share <= 1 && other_share >= 0 && other_share <= 1;
}

double lines_distance(struct line a, struct line b)
{
    double share = 0;
    if (line_meets(a, b, &share)) {
        return 0;
    }
    return fmin(fmin(line_distance(a, b.from), line_distance(a, b.to)),
                fmin(line_distance(b, a.from), line_distance(b, a.to)));
}

static int compare_shares(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void line_split(struct line line, const line_array *others, line_array *parts)
{
    ARRAY(double) shares = {0};
    ARRAY_PUSH(shares, 0);
    ARRAY_PUSH(shares, 1);
    for (size_t i = 0; i < others->count; i++) {
        struct line other = others->items[i];
        double share = 0;
        if (line_meets(line, other, &share)) {
            ARRAY_PUSH(shares, share);
        }
        if (line_distance(line, other.from) < NOISE_MM) {
            ARRAY_PUSH(shares, line_nearest(line, other.from));
        }
    }
    qsort(shares.items, shares.count, sizeof *shares.items, compare_shares);
    for (size_t i = 1; i < shares.count; i++) {
        struct line part = {line_at(line, shares.items[i - 1]), line_at(line, shares.items[i])};
        if (line_length(part) > NOISE_MM) {
            ARRAY_PUSH(*parts, part);
        }
    }
    ARRAY_FREE(shares);
}

bool lines_enclose(const line_array *lines, struct vec point)
{
    // An irrational slope keeps the ray off the corners.
    const struct vec ahead = {1, 0.5772156649015329};
    bool inside = false;
    for (size_t i = 0; i < lines->count; i++) {
        struct vec a = vec_between(point, lines->items[i].from);
        struct vec b = vec_between(point, lines->items[i].to);
        bool a_is_left = vec_dot(vec_left(ahead), a) > 0;
        bool b_is_left = vec_dot(vec_left(ahead), b) > 0;
        if (a_is_left != b_is_left && (vec_dot(vec_left(a), b) > 0) == b_is_left) {
            inside = !inside;
        }
    }
    return inside;
}

struct vec vec_posed(struct vec local, struct point3 at, int32_t yaw_mdeg)
{
    double angle = yaw_mdeg * acos(-1) / 180000;
    return (struct vec){
        at.x + (local.x * cos(angle) + local.z * sin(angle)),
        at.z + (local.z * cos(angle) - local.x * sin(angle)),
    };
}
