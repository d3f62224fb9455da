#include "oracle/barrier.h"

#include "oracle/walls.h"

// Patches overlap by this much, so that no line slips between two.
static const double SEAM_MM = 0.01;
// A corner whose cosine is below this is sharper than a right angle, and is cut square.
static const double SHARP_COSINE = -0.005;

static void add_patch(struct barrier *barrier, const struct vec *points, size_t count)
{
    struct patch patch = {.count = count, .min = points[0], .max = points[0]};
    for (size_t i = 0; i < count; i++) {
        patch.sides[i] = (struct line){points[i], points[(i + 1) % count]};
        patch.inward[i] = vec_left(line_direction(patch.sides[i]));
        patch.min = (struct vec){fmin(patch.min.x, points[i].x), fmin(patch.min.z, points[i].z)};
        patch.max = (struct vec){fmax(patch.max.x, points[i].x), fmax(patch.max.z, points[i].z)};
    }
    ARRAY_PUSH(barrier->patches, patch);
}

static void add_strip(struct barrier *barrier, struct line edge, double margin_mm)
{
    struct vec along = line_direction(edge);
    struct vec left = vec_left(along);
    struct vec from = vec_step(edge.from, along, -SEAM_MM);
    struct vec to = vec_step(edge.to, along, SEAM_MM);
    struct vec points[] = {vec_step(from, left, -SEAM_MM), vec_step(to, left, -SEAM_MM),
                           vec_step(to, left, margin_mm), vec_step(from, left, margin_mm)};
    add_patch(barrier, points, COUNT_OF(points));
}

// In radians, and positive to the left.
static double bend_between(struct line in, struct line out)
{
    struct vec ahead = line_direction(in);
    struct vec onward = line_direction(out);
    return atan2(vec_dot(vec_left(ahead), onward), vec_dot(ahead, onward));
}

static void add_mitre(struct barrier *barrier, struct line in, struct line out, double margin_mm)
{
    double bend = -bend_between(in, out);
    if (bend * margin_mm < SEAM_MM) {
        return;
    }
    bool sharp = cos(bend) < SHARP_COSINE;
    double overrun_mm = margin_mm * tan(bend / (sharp ? 4 : 2));
    struct vec in_side = vec_step(in.to, vec_left(line_direction(in)), margin_mm);
    struct vec out_side = vec_step(in.to, vec_left(line_direction(out)), margin_mm);
    struct vec points[PATCH_POINT_LIMIT] = {in.to, out_side};
    size_t count = 2;
    if (sharp) {
        points[count++] = vec_step(out_side, line_direction(out), -overrun_mm);
    }
    points[count++] = vec_step(in_side, line_direction(in), overrun_mm);
    points[count++] = in_side;
    add_patch(barrier, points, count);
    ARRAY_LAST(barrier->patches).is_mitre = true;
}

// Where several edges start at one point, the next is the one that turns farthest left.
static struct line next_edge(const line_array *edges, struct line edge)
{
    struct line next = edge;
    double best = -INFINITY;
    for (size_t i = 0; i < edges->count; i++) {
        struct line other = edges->items[i];
        if (vec_distance(edge.to, other.from) < SEAM_MM && bend_between(edge, other) > best) {
            best = bend_between(edge, other);
            next = other;
        }
    }
    return next;
}

static void add_margin(struct barrier *barrier)
{
    double margin_mm = barrier->radius_mm + TOLERANCE_MM;
    for (size_t i = 0; i < barrier->edges.count; i++) {
        struct line edge = barrier->edges.items[i];
        add_strip(barrier, edge, margin_mm);
        add_mitre(barrier, edge, next_edge(&barrier->edges, edge), margin_mm);
    }
}

struct barrier barrier_of_ground(const struct world *world, int32_t y, int32_t radius_mm)
{
    struct barrier barrier = {.is_ground = true, .radius_mm = radius_mm};
    walls_find(world, y, &barrier.edges);
    add_margin(&barrier);
    return barrier;
}

struct barrier barrier_of_obstacle(const struct obstacle *obstacle, int32_t radius_mm)
{
    struct barrier barrier = {.radius_mm = radius_mm};
    const point2_array *ring = &obstacle->shape->outline;
    for (size_t i = 0; i < ring->count; i++) {
        struct point2 a = ring->items[(i + 1) % ring->count];
        struct point2 b = ring->items[i];
        struct line edge = {vec_posed((struct vec){a.x, a.z}, obstacle->at, obstacle->yaw_mdeg),
                            vec_posed((struct vec){b.x, b.z}, obstacle->at, obstacle->yaw_mdeg)};
        ARRAY_PUSH(barrier.edges, edge);
    }
    add_margin(&barrier);
    return barrier;
}

void barrier_finish(struct barrier *barrier)
{
    ARRAY_FREE(barrier->edges);
    ARRAY_FREE(barrier->patches);
}

static bool is_solid(const struct barrier *barrier, struct vec point)
{
    return lines_enclose(&barrier->edges, point) != barrier->is_ground;
}

double barrier_clearance(const struct barrier *barrier, struct vec point)
{
    double nearest = INFINITY;
    for (size_t i = 0; i < barrier->edges.count; i++) {
        nearest = fmin(nearest, line_distance(barrier->edges.items[i], point));
    }
    return is_solid(barrier, point) ? -nearest : nearest;
}

static bool clip_patch(const struct patch *patch, struct line line, double *first, double *last)
{
    if ((line.from.x < patch->min.x && line.to.x < patch->min.x) ||
        (line.from.x > patch->max.x && line.to.x > patch->max.x) ||
        (line.from.z < patch->min.z && line.to.z < patch->min.z) ||
        (line.from.z > patch->max.z && line.to.z > patch->max.z)) {
        return false;
    }
    *first = 0;
    *last = 1;
    for (size_t i = 0; i < patch->count; i++) {
        struct vec corner = patch->sides[i].from;
        double from = vec_dot(patch->inward[i], vec_between(corner, line.from)) - NOISE_MM;
        double to = vec_dot(patch->inward[i], vec_between(corner, line.to)) - NOISE_MM;
        if (from <= 0 && to <= 0) {
            return false;
        }
        if (from <= 0) {
            *first = fmax(*first, from / (from - to));
        } else if (to <= 0) {
            *last = fmin(*last, from / (from - to));
        }
    }
    return *first < *last;
}

bool barrier_clip(const struct barrier *barrier, struct line line, double *first, double *last)
{
    *first = is_solid(barrier, line.from) ? 0 : INFINITY;
    *last = is_solid(barrier, line.to) ? 1 : -INFINITY;
    for (size_t i = 0; i < barrier->patches.count; i++) {
        double enters = 0;
        double leaves = 0;
        if (clip_patch(&barrier->patches.items[i], line, &enters, &leaves)) {
            *first = fmin(*first, enters);
            *last = fmax(*last, leaves);
        }
    }
    return *first <= *last;
}

bool barrier_is_open(const struct barrier *barrier, struct line line)
{
    for (size_t i = 0; i < barrier->patches.count; i++) {
        double first = 0;
        double last = 0;
        if (clip_patch(&barrier->patches.items[i], line, &first, &last)) {
            return false;
        }
    }
    return !is_solid(barrier, line.from);
}

static bool straddles(struct line line, struct line other)
{
    double from = line_offset(line, other.from);
    double to = line_offset(line, other.to);
    return fmin(from, to) < -TOLERANCE_MM && fmax(from, to) > TOLERANCE_MM;
}

// With no radius to keep, a line may graze an edge, but not cross it or lie deep behind it.
static bool only_grazes(const struct barrier *barrier, struct line line)
{
    bool grazes = true;
    for (size_t i = 0; i < barrier->edges.count && grazes; i++) {
        struct line edge = barrier->edges.items[i];
        grazes = !straddles(line, edge) || !straddles(edge, line);
    }
    line_array parts = {0};
    line_split(line, &barrier->edges, &parts);
    for (size_t i = 0; i < parts.count && grazes; i++) {
        grazes = barrier_clearance(barrier, line_at(parts.items[i], 0.5)) >= -TOLERANCE_MM;
    }
    ARRAY_FREE(parts);
    return grazes;
}

bool barrier_is_legal(const struct barrier *barrier, struct line line)
{
    double least_mm = barrier->radius_mm - TOLERANCE_MM;
    if (barrier_clearance(barrier, line.from) < least_mm ||
        barrier_clearance(barrier, line.to) < least_mm) {
        return false;
    }
    if (least_mm <= 0) {
        return line_length(line) == 0 || only_grazes(barrier, line);
    }
    for (size_t i = 0; i < barrier->edges.count; i++) {
        if (lines_distance(barrier->edges.items[i], line) < least_mm) {
            return false;
        }
    }
    return true;
}
