// The largest cutter is subtracted first, by splitting off what lies outside each of its edges in
// turn. Three rules keep the parts few where cutters are many:
//
// - A crowded part is halved, unless its largest cutter takes much of it.
// - Within a spot, the blockers are replaced by their convex hull.
// - A spot that still takes too much work is left out.
#include "ground/subtract.h"

#include "ground/stages.h"

enum {
    // No character need fit between things that lie within a spot of this diagonal. It is under the
    // 10 cm that a character with no radius passes.
    SPOT_MM = 95,
    CROWD_CUTTERS = 32,
    LEAST_HULL_BLOCKERS = 3,
    SPOT_WORK_LIMIT = 40 * 1000,
    // A part with more points is split, so that a cutter's edges cannot overflow its buffer.
    PART_POINT_LIMIT = CONVEX_CAPACITY / 3,
};

static const double LARGE_SHARE = 0.25;
// A part is halved a little off its middle, where a level's own edges are unlikely to run.
static const double HALVING_SHARE = 0.4937;
static const double HULL_MARGIN_MM = 1;
// A blocker was grown by a millimetre, so where two walls meet, each one's corner juts past the
// other by up to 0.42 mm. Cutting that out would treble the parts round a pillar.
static const double GRAZE_MM = 0.45;

// A call of the recursion. Its cutters are those of `pending` from `first` up to `end`.
struct task {
    struct subtraction *subtraction;
    struct convex_list *parts;
    size_t first;
    size_t end;
    // Within a spot, this is the work at which to give up. Elsewhere it is INT64_MAX.
    int64_t work_limit;
};

static void subtract(struct task task, struct convex polygon);

void subtraction_clear(struct subtraction *subtraction)
{
    convex_list_truncate(&subtraction->plans, 0);
    subtraction->cutters.count = 0;
}

void subtraction_add(struct subtraction *subtraction, struct convex plan, bool is_blocker)
{
    struct cutter cutter = {(uint32_t)subtraction->plans.ends.count, is_blocker, convex_area(plan),
                            convex_bounds(plan)};
    convex_list_add(&subtraction->plans, plan);
    ARRAY_PUSH(subtraction->cutters, cutter);
}

static const struct cutter *cutter_at(const struct subtraction *subtraction, size_t position)
{
    return &subtraction->cutters.items[subtraction->pending.items[position]];
}

static struct convex plan_at(const struct subtraction *subtraction, size_t position)
{
    return convex_list_get(&subtraction->plans, cutter_at(subtraction, position)->plan);
}

// Narrows the task to the cutters that overlap the polygon. Returns false if one covers it all.
static bool select_cutters(struct task *task, struct convex polygon, struct fine_bounds bounds)
{
    struct subtraction *subtraction = task->subtraction;
    size_t first = subtraction->pending.count;
    double area = convex_area(polygon);
    subtraction->work += WORK_CLIP + WORK_TEST * (int64_t)(task->end - task->first);
    for (size_t i = task->first; i < task->end; i++) {
        const struct cutter *cutter = cutter_at(subtraction, i);
        double depth_mm = cutter->is_blocker ? GRAZE_MM : TOUCH_DEPTH_MM;
        if (!fine_bounds_meet(cutter->bounds, bounds) ||
            !convex_overlap(plan_at(subtraction, i), polygon, depth_mm)) {
            continue;
        }
        if (cutter->area >= area && convex_covers(plan_at(subtraction, i), polygon)) {
            return false;
        }
        uint32_t index = subtraction->pending.items[i];
        ARRAY_PUSH(subtraction->pending, index);
    }
    task->first = first;
    task->end = subtraction->pending.count;
    return true;
}

static void subtract_from_side(struct task task, struct convex polygon, struct fine_point on_line,
                               struct fine_point inward)
{
    struct convex_buffer side;
    convex_copy(&side, polygon);
    convex_keep(&side, on_line, inward);
    if (convex_tidy(&side)) {
        subtract(task, convex_of(&side));
    }
}

static void split(struct task task, struct convex polygon, struct fine_point on_line,
                  struct fine_point across)
{
    subtract_from_side(task, polygon, on_line, across);
    subtract_from_side(task, polygon, on_line, fine_scale(across, -1));
}

// Returns the longest of the edges that have no bit in `done`.
static size_t longest_edge(struct convex polygon, uint64_t done)
{
    size_t longest = 0;
    double most = -1;
    for (size_t i = 0; i < polygon.count; i++) {
        struct fine_point way = fine_sub(convex_after(polygon, i), polygon.points[i]);
        if (!(done >> i & 1) && fine_dot(way, way) > most) {
            most = fine_dot(way, way);
            longest = i;
        }
    }
    return longest;
}

// Long edges go first, so that the lines of a wall's two ends cut through few other cutters. The
// cutter is copied, since adding a hull may move the list's points.
static void subtract_first(struct task task, struct convex polygon)
{
    struct convex_buffer cutter;
    struct convex_buffer rest;
    convex_copy(&cutter, plan_at(task.subtraction, task.first++));
    convex_copy(&rest, polygon);
    uint64_t done = 0;
    for (size_t left = cutter.count; left > 0 && rest.count >= 3; left--) {
        size_t i = longest_edge(convex_of(&cutter), done);
        done |= UINT64_C(1) << i;
        struct fine_point from = cutter.points[i];
        struct fine_point inward =
            fine_left(fine_heading(from, convex_after(convex_of(&cutter), i)));
        subtract_from_side(task, convex_of(&rest), from, fine_scale(inward, -1));
        convex_keep(&rest, from, inward);
    }
}

// Replaces the task's blockers by the hull of their parts within `bounds`, if they are many.
static void merge_blockers(struct task *task, struct fine_bounds bounds)
{
    struct subtraction *subtraction = task->subtraction;
    size_t blocker_count = 0;
    for (size_t i = task->first; i < task->end; i++) {
        blocker_count += cutter_at(subtraction, i)->is_blocker;
    }
    if (blocker_count < LEAST_HULL_BLOCKERS) {
        return;
    }
    struct fine_point margin = {HULL_MARGIN_MM, HULL_MARGIN_MM};
    bounds = (struct fine_bounds){fine_sub(bounds.min, margin), fine_add(bounds.max, margin)};
    size_t first = subtraction->pending.count;
    struct convex_buffer part;
    subtraction->hull_points.count = 0;
    ARRAY_PUSH(subtraction->pending, (uint32_t)subtraction->cutters.count);
    for (size_t i = task->first; i < task->end; i++) {
        uint32_t index = subtraction->pending.items[i];
        if (cutter_at(subtraction, i)->is_blocker) {
            convex_copy(&part, plan_at(subtraction, i));
            convex_keep_in_bounds(&part, bounds);
            ARRAY_APPEND(subtraction->hull_points, part.points, part.count);
        } else {
            ARRAY_PUSH(subtraction->pending, index);
        }
    }
    convex_hull(subtraction->hull_points.items, subtraction->hull_points.count, &part);
    if (convex_tidy(&part)) {
        subtraction_add(subtraction, convex_of(&part), false);
        task->first = first;
        task->end = subtraction->pending.count;
    }
}

static void subtract_in_spot(struct task task, struct convex polygon, struct fine_bounds bounds)
{
    struct subtraction *subtraction = task.subtraction;
    size_t part_count = task.parts->ends.count;
    merge_blockers(&task, bounds);
    task.work_limit = subtraction->work + SPOT_WORK_LIMIT;
    subtract_first(task, polygon);
    if (subtraction->work > task.work_limit) {
        convex_list_truncate(task.parts, part_count);
        subtraction->crowded_count++;
        subtraction->crowded_at = convex_middle(polygon);
    }
}

static bool should_halve(const struct task *task, struct convex polygon)
{
    if (task->end - task->first <= CROWD_CUTTERS || task->work_limit < INT64_MAX) {
        return false;
    }
    struct convex_buffer taken;
    convex_copy(&taken, polygon);
    convex_keep_in(&taken, plan_at(task->subtraction, task->first), 0);
    return convex_area(convex_of(&taken)) < LARGE_SHARE * convex_area(polygon);
}

static void subtract_selected(struct task task, struct convex polygon, struct fine_bounds bounds)
{
    struct fine_point size = fine_sub(bounds.max, bounds.min);
    if (polygon.count > PART_POINT_LIMIT) {
        struct fine_point diagonal =
            fine_heading(polygon.points[0], polygon.points[polygon.count / 2]);
        split(task, polygon, polygon.points[0], fine_left(diagonal));
    } else if (task.first == task.end) {
        convex_list_add(task.parts, polygon);
    } else if (task.work_limit == INT64_MAX && fine_length(size) <= SPOT_MM) {
        subtract_in_spot(task, polygon, bounds);
    } else if (should_halve(&task, polygon)) {
        split(task, polygon, fine_moved(bounds.min, size, HALVING_SHARE),
              (struct fine_point){size.x > size.z, size.x <= size.z});
    } else {
        subtract_first(task, polygon);
    }
}

static void subtract(struct task task, struct convex polygon)
{
    size_t pending_count = task.subtraction->pending.count;
    struct fine_bounds bounds = convex_bounds(polygon);
    if (task.subtraction->work <= task.work_limit && select_cutters(&task, polygon, bounds)) {
        subtract_selected(task, polygon, bounds);
    }
    task.subtraction->pending.count = pending_count;
}

static int compare_largest_first(const void *left, const void *right)
{
    const struct cutter *a = left;
    const struct cutter *b = right;
    return a->area != b->area ? (a->area < b->area) - (a->area > b->area)
                              : sign_of((int64_t)a->plan - b->plan);
}

void subtraction_run(struct subtraction *subtraction, struct convex polygon,
                     struct convex_list *parts)
{
    size_t count = subtraction->cutters.count;
    if (count == 0) {
        convex_list_add(parts, polygon);
        return;
    }
    qsort(subtraction->cutters.items, count, sizeof(struct cutter), compare_largest_first);
    subtraction->pending.count = 0;
    for (uint32_t i = 0; i < count; i++) {
        ARRAY_PUSH(subtraction->pending, i);
    }
    subtract((struct task){subtraction, parts, 0, count, INT64_MAX}, polygon);
}

void subtraction_finish(struct subtraction *subtraction)
{
    convex_list_finish(&subtraction->plans);
    ARRAY_FREE(subtraction->cutters);
    ARRAY_FREE(subtraction->pending);
    ARRAY_FREE(subtraction->hull_points);
}
