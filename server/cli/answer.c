#include "cli/answer.h"

#include "shared/cli/output.h"

static int64_t length_mm(const point3_array *points)
{
    double length = 0;
    for (size_t i = 1; i < points->count; i++) {
        length += sqrt((double)distance3_squared(points->items[i - 1], points->items[i]));
    }
    return llround(length);
}

int64_t answer_length_mm(const struct nav_path *path)
{
    return length_mm(&path->points);
}

const char *answer_status_name(enum nav_status status)
{
    static const char *const names[] = {
        [NAV_REACHED] = "reached",
        [NAV_PARTIAL] = "partial",
        [NAV_NO_START] = "no_start",
    };
    return names[status];
}

const char *answer_stage_name(enum nav_stage stage)
{
    static const char *const names[] = {
        [NAV_STAGE_ROUTE] = "route",
        [NAV_STAGE_DETOUR] = "detour",
        [NAV_STAGE_SEARCH] = "search",
    };
    return names[stage];
}

static json_t *points_json(const point3_array *points)
{
    return output_points(points->items, points->count);
}

static json_t *segments_json(const nav_segments *segments)
{
    json_t *array = json_array();
    for (size_t i = 0; i < segments->count; i++) {
        const struct point3 ends[] = {segments->items[i].from, segments->items[i].to};
        json_array_append_new(array, output_points(ends, COUNT_OF(ends)));
    }
    return array;
}

void answer_print_json(const struct nav_path *path, const struct nav_explanation *explanation)
{
    json_t *line = json_object();
    json_object_set_new(line, "status", json_string(answer_status_name(path->status)));
    json_object_set_new(line, "length", output_milli(answer_length_mm(path)));
    json_object_set_new(line, "points", points_json(&path->points));
    if (explanation) {
        json_t *explain = json_object();
        json_object_set_new(explain, "stage", json_string(answer_stage_name(path->stage)));
        json_object_set_new(explain, "route", points_json(&explanation->route));
        json_object_set_new(explain, "crossings", points_json(&explanation->crossings));
        json_object_set_new(explain, "merged", segments_json(&explanation->merged));
        json_object_set_new(explain, "impassable", segments_json(&explanation->impassable));
        json_object_set_new(explain, "walk", points_json(&explanation->walk));
        json_object_set_new(line, "explain", explain);
    }
    output_line(line);
}

static void print_points(const point3_array *points, const char *before_each)
{
    for (size_t i = 0; i < points->count; i++) {
        printf("%s%s", before_each, point_text(points->items[i]).text);
    }
    putchar('\n');
}

static void print_line(const char *name, const point3_array *points)
{
    if (points->count > 0) {
        printf("  %s, %.15g m:", name, milli_to_number(length_mm(points)));
        print_points(points, " ");
    }
}

static void print_explanation(enum nav_stage stage, const struct nav_explanation *explanation)
{
    printf("settled by the %s\n", answer_stage_name(stage));
    print_line("route", &explanation->route);
    if (explanation->crossings.count > 0) {
        printf("  crossings:");
        print_points(&explanation->crossings, " ");
    }
    if (explanation->merged.count + explanation->impassable.count > 0) {
        printf("  edges met: %zu walkable, %zu impassable\n", explanation->merged.count,
               explanation->impassable.count);
    }
    print_line("walk before tightening", &explanation->walk);
}

void answer_print_text(const struct nav_path *path, const struct nav_explanation *explanation,
                       bool one_line)
{
    printf("%s: ", answer_status_name(path->status));
    if (path->status == NAV_NO_START) {
        printf("there is nowhere to stand within 2 m of the start\n");
    } else {
        printf("%.15g m%s", milli_to_number(answer_length_mm(path)),
               path->status == NAV_PARTIAL ? ", to the nearest point that can be reached" : "");
        printf("%s", one_line ? ":" : "");
        print_points(&path->points, one_line ? " " : "\n  ");
    }
    if (explanation) {
        print_explanation(path->stage, explanation);
    }
    fflush(stdout);
}
