#include "judge.h"

#include <string.h>

// A mitre of the oracle's lies up to this far beyond the planner's, for each side of a bend.
static const double BEND_SLACK_MM = 4 * TOLERANCE_MM;

double path_plan_length(const struct nav_path *path)
{
    double length_mm = 0;
    for (size_t i = 1; i < path->points.count; i++) {
        length_mm += vec_distance(vec_of(path->points.items[i - 1]), vec_of(path->points.items[i]));
    }
    return length_mm;
}

bool paths_equal(const struct nav_path *a, const struct nav_path *b)
{
    size_t count = a->points.count;
    if (a->status != b->status || count != b->points.count ||
        memcmp(&a->blockers, &b->blockers, sizeof a->blockers) != 0) {
        return false;
    }
    return count == 0 ||
           (memcmp(a->points.items, b->points.items, count * sizeof *a->points.items) == 0 &&
            memcmp(a->links.items, b->links.items, count * sizeof *a->links.items) == 0);
}

static const struct link *find_link(const struct trial *trial, uint32_t number)
{
    for (size_t i = 0; i < trial->oracle.links.count; i++) {
        const struct link *link = &trial->oracle.links.items[i];
        if (nav_link(trial->nav, link->object, link->index) == number) {
            return link;
        }
    }
    return NULL;
}

// An object on a node is passed like any other, so then the node's place is taken by the whole of
// the strip that is at its height.
static const struct link_end *end_at(const struct oracle *oracle, const struct link *link,
                                     struct point3 point)
{
    for (size_t i = 0; i < 2; i++) {
        const struct link_end *end = &link->ends[i];
        if (vec_distance(vec_of(end->at), vec_of(point)) <= TOLERANCE_MM ||
            (abs(end->at.y - point.y) <= link->slack_mm + TOLERANCE_MM &&
             link_allows_point(link, vec_of(point)) &&
             link_end_is_covered(end, &oracle->traffic))) {
            return end;
        }
    }
    return NULL;
}

// NULL stands for the ground.
static bool may_change(const struct oracle *oracle, const struct link *from, const struct link *to,
                       struct point3 point)
{
    if (from == to) {
        return true;
    }
    const struct link_end *end = end_at(oracle, from ? from : to, point);
    if (!end || !from || !to) {
        return end && end->storey;
    }
    const struct link_end *other = end_at(oracle, to, point);
    return other && (other->node == end->node || (end->storey && end->storey == other->storey));
}

static const char *find_leg_fault(const struct trial *trial, const struct link *link,
                                  struct point3 from, struct point3 to)
{
    const struct oracle *oracle = &trial->oracle;
    if (point3_equal(from, to)) {
        return "has no length";
    }
    if (link) {
        return link_find_fault(link, &oracle->traffic, from, to);
    }
    const struct storey *storey = oracle_storey(oracle, from.y);
    if (!storey || from.y != storey->y || to.y != storey->y) {
        return "is on neither a floor nor a link";
    }
    struct line line = {vec_of(from), vec_of(to)};
    struct storey fixed = storey_static_part(storey);
    if (!storey_is_legal(&fixed, line)) {
        return "clips a wall or a static object";
    }
    return storey_is_legal(storey, line) ? NULL : "clips a dynamic object";
}

bool judge_legs(struct trial *trial, const struct nav_path *path, size_t first,
                const struct link *link)
{
    if (path->points.count == 0 || path->links.count != path->points.count) {
        return trial_fault(trial, "the path is empty or its links do not match its points");
    }
    for (size_t i = first + 1; i < path->points.count; i++) {
        struct point3 from = path->points.items[i - 1];
        const struct link *next = find_link(trial, path->links.items[i]);
        const char *fault = find_leg_fault(trial, next, from, path->points.items[i]);
        if (!fault && !may_change(&trial->oracle, link, next, from)) {
            fault = "gets on or off a link where there is no way to";
        }
        if (fault) {
            return trial_fault(trial, "a leg %s: number %zu, from stage %d", fault, i, path->stage);
        }
        link = next;
    }
    return true;
}

static bool judge_reached(struct trial *trial, const struct nav_path *path, struct place goal,
                          bool exact)
{
    if (distance_in_space(ARRAY_LAST(path->points), goal.at) > (goal.link ? TOLERANCE_MM : 0)) {
        return trial_fault(trial, "a path is called reached but does not end at the goal");
    }
    double best_mm = oracle_distance(&trial->oracle, goal);
    double length_mm = path_plan_length(path);
    if (exact && trial->scene.kind != SCENE_COSTS && length_mm > best_mm + TOLERANCE_MM) {
        return trial_fault(trial, "a path is not the shortest: %.0f mm, not %.0f", length_mm,
                           best_mm);
    }
    // On the lattice a gap is wide or has no width, so the oracle misses only closed ones.
    if (trial->scene.kind == SCENE_LATTICE && storey_is_open(goal.storey, spot(vec_of(goal.at))) &&
        length_mm < best_mm - BEND_SLACK_MM * (double)path->points.count) {
        return trial_fault(trial, "a path goes through a gap of zero width: %.0f mm, not %.0f",
                           length_mm, best_mm);
    }
    return true;
}

// A character does not move at all to gain less than the tolerance.
static bool find_nearer(const struct trial *trial, const struct nav_path *path, struct point3 goal,
                        struct point3 *nearer)
{
    double short_mm = distance_in_space(ARRAY_LAST(path->points), goal);
    return oracle_find_nearer(&trial->oracle, goal, short_mm - 2 * TOLERANCE_MM, nearer);
}

static bool judge_partial(struct trial *trial, const struct nav_path *path, struct place goal)
{
    double best_mm = oracle_distance(&trial->oracle, goal);
    if (isfinite(best_mm)) {
        return trial_fault(trial, "a reachable goal was missed: it is %.0f mm on", best_mm);
    }
    double short_mm = distance_in_space(ARRAY_LAST(path->points), goal.at);
    struct point3 nearer;
    if (find_nearer(trial, path, goal.at, &nearer)) {
        return trial_fault(trial,
                           "a partial path does not end nearest: %.0f mm short, but "
                           "[%.10g,%.10g,%.10g] is %.0f",
                           short_mm, nearer.x / 1e3, nearer.y / 1e3, nearer.z / 1e3,
                           distance_in_space(nearer, goal.at));
    }
    return true;
}

static bool fits_reading(const struct trial *trial, const struct nav_path *path, struct place goal)
{
    struct point3 nearer;
    if (path->status == NAV_REACHED) {
        return goal.link == find_link(trial, ARRAY_LAST(path->links));
    }
    return isinf(oracle_distance(&trial->oracle, goal)) &&
           !find_nearer(trial, path, goal.at, &nearer);
}

// Where the rules leave a choice of what a goal stands for, the path may follow any.
static struct place choose_reading(const struct trial *trial, const struct nav_path *path,
                                   struct place goal)
{
    place_list readings = oracle_read_goal(&trial->oracle, goal);
    size_t i = 0;
    while (i + 1 < readings.count && !fits_reading(trial, path, readings.items[i])) {
        i++;
    }
    struct place reading = readings.items[i];
    ARRAY_FREE(readings);
    // The height of a strip is only known as well as that of its link.
    int32_t end_y = ARRAY_LAST(path->points).y;
    if (reading.link && path->status == NAV_REACHED &&
        abs(end_y - reading.at.y) <= reading.link->slack_mm) {
        reading.at.y = end_y;
    }
    return reading;
}

bool judge_answer(struct trial *trial, const struct nav_path *path, struct place goal, bool exact)
{
    struct place start = trial->oracle.start;
    if (path->status == NAV_NO_START) {
        return trial_fault(trial, "an open start gave no_start");
    }
    if (!judge_legs(trial, path, 0, start.link)) {
        return false;
    }
    if (distance_in_space(path->points.items[0], start.at) > (start.link ? TOLERANCE_MM : 0)) {
        return trial_fault(trial, "a path does not begin at its start");
    }
    goal = choose_reading(trial, path, goal);
    return path->status == NAV_REACHED ? judge_reached(trial, path, goal, exact)
                                       : judge_partial(trial, path, goal);
}
