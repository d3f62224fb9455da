#include "cli/path/result.h"

#include "cli/svg/diagram.h"
#include "shared/cli/output.h"
#include "sim/sim.h"

#include <string.h>

int64_t path_result_length_mm(const struct nav_path *path)
{
    return scene_length_mm(path->points.items, path->points.count);
}

const char *path_result_status_name(enum nav_status status)
{
    return path_status_name(sim_path_status(status));
}

const char *path_result_stage_name(enum nav_stage stage)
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

static void explain_grid(json_t *explain, const struct nav_explanation *explanation)
{
    if (explanation->zones.count > 0) {
        json_t *zones = json_array();
        for (size_t i = 0; i < explanation->zones.count; i++) {
            struct nav_zone zone = explanation->zones.items[i];
            json_array_append_new(
                zones, json_pack("{s:i,s:[oooo]}", "level", zone.level, "rect",
                                 output_milli(zone.bounds.min.x), output_milli(zone.bounds.min.z),
                                 output_milli(zone.bounds.max.x), output_milli(zone.bounds.max.z)));
        }
        json_object_set_new(explain, "zones", zones);
        json_object_set_new(explain, "coarse", points_json(&explanation->coarse));
    }
    if (explanation->wave.count > 0) {
        json_t *wave = json_array();
        for (size_t i = 0; i < explanation->wave.count; i++) {
            struct nav_label label = explanation->wave.items[i];
            json_array_append_new(wave, json_pack("{s:o,s:o}", "at", output_point(label.at),
                                                  "number", output_milli(label.number)));
        }
        json_object_set_new(explain, "wave", wave);
    }
}

void path_result_print_json(const struct path_result *result)
{
    const struct nav_path *path = result->path;
    const struct nav_explanation *explanation = result->explanation;
    json_t *line = json_object();
    json_object_set_new(line, "status", json_string(path_result_status_name(path->status)));
    json_object_set_new(line, "length", output_milli(path_result_length_mm(path)));
    json_object_set_new(line, "cost", output_milli(result->cost_mm));
    json_object_set_new(line, "points", points_json(&path->points));
    if (result->drive) {
        json_object_set_new(line, "drive", drive_output_json(result->drive, &path->points));
    }
    if (explanation) {
        json_t *explain = json_object();
        json_object_set_new(explain, "stage", json_string(path_result_stage_name(path->stage)));
        json_object_set_new(explain, "route", points_json(&explanation->route));
        json_object_set_new(explain, "crossings", points_json(&explanation->crossings));
        json_object_set_new(explain, "merged", segments_json(&explanation->merged));
        json_object_set_new(explain, "impassable", segments_json(&explanation->impassable));
        json_object_set_new(explain, "walk", points_json(&explanation->walk));
        explain_grid(explain, explanation);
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
        printf("  %s, %.15g m:", name,
               milli_to_number(scene_length_mm(points->items, points->count)));
        print_points(points, " ");
    }
}

// Prints the wave's numbers as a grid. They arrive row by row, and unvisited cells stay blank.
static void print_wave(const struct nav_explanation *explanation)
{
    const struct nav_label *labels = explanation->wave.items;
    int32_t west = INT32_MAX;
    int width = 0;
    for (size_t i = 0; i < explanation->wave.count; i++) {
        west = (int32_t)min_i64(west, labels[i].at.x);
        width = (int)max_i64(width, 1 + (int64_t)strlen(wave_text_of(labels[i]).text));
    }
    int printed = 0;
    for (size_t i = 0; i < explanation->wave.count; i++) {
        if (i == 0 || labels[i].at.z != labels[i - 1].at.z) {
            printf("%s\n   ", i == 0 ? "  wave:" : "");
            printed = 0;
        }
        int end = ((labels[i].at.x - west) / explanation->cell_mm + 1) * width;
        printed += printf("%*s", end - printed, wave_text_of(labels[i]).text);
    }
    printf("%s", explanation->wave.count > 0 ? "\n" : "");
}

static void print_explanation(enum nav_stage stage, const struct nav_explanation *explanation)
{
    printf("settled by the %s\n", path_result_stage_name(stage));
    print_wave(explanation);
    if (explanation->zones.count > 0) {
        printf("  zones on the way: %zu, from level %d down\n", explanation->zones.count,
               explanation->zones.items[0].level);
    }
    print_line("coarse route", &explanation->coarse);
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

void path_result_print_text(const struct path_result *result, bool one_line)
{
    const struct nav_path *path = result->path;
    printf("%s: ", path_result_status_name(path->status));
    if (path->status == NAV_NO_START) {
        printf("there is nowhere to stand within 2 m of the start\n");
    } else {
        printf("%.15g m", milli_to_number(path_result_length_mm(path)));
        if (result->cost_mm != path_result_length_mm(path)) {
            printf(", cost %.15g", milli_to_number(result->cost_mm));
        }
        printf("%s",
               path->status == NAV_PARTIAL ? ", to the nearest point that can be reached" : "");
        printf("%s", one_line ? ":" : "");
        print_points(&path->points, one_line ? " " : "\n  ");
    }
    if (result->drive) {
        drive_output_print(result->drive, &path->points);
    }
    if (result->explanation) {
        print_explanation(path->stage, result->explanation);
    }
    fflush(stdout);
}
