#include "cli/path/runner.h"

#include "cli/path/result.h"
#include "shared/cli/output.h"

static void keep_for_diagram(struct path_runner *runner, struct path_command_query query)
{
    const point3_array *points = &runner->path.points;
    struct diagram_path kept = {.from = query.from, .to = query.to};
    ARRAY_APPEND(kept.points, points->items, points->count);
    ARRAY_PUSH(runner->drawn, kept);
}

static void clear_drawn(struct path_runner *runner)
{
    for (size_t i = 0; i < runner->drawn.count; i++) {
        ARRAY_FREE(runner->drawn.items[i].points);
    }
    runner->drawn.count = 0;
}

bool path_runner_query(struct path_runner *runner, struct path_command_query query,
                       struct error *error)
{
    const struct path_runner_options *options = &runner->options;
    if (!scene_prepare(runner->scene, query.radius_mm, error)) {
        return false;
    }
    const struct nav_request request = {
        .agent = {.radius_mm = query.radius_mm, .filter = query.filter},
        .from = query.from,
        .to = query.to,
        .exact = options->exact,
        .explanation = options->explain ? &runner->explanation : NULL,
    };
    int64_t started_ns = clock_now_ns();
    nav_plan(runner->scene->nav, &request, NAV_UNLIMITED, &runner->path);
    int64_t took_ns = clock_now_ns() - started_ns;

    const point3_array *points = &runner->path.points;
    const struct path_result result = {
        .path = &runner->path,
        .cost_mm = path_result_length_mm(&runner->path) +
                   nav_extra_cost_mm(runner->scene->nav, query.radius_mm, points->items,
                                     runner->path.links.items, points->count),
        .explanation = request.explanation,
        .drive = options->drive.wanted ? &options->drive : NULL,
    };
    runner->count++;
    runner->total_cost_mm += result.cost_mm;
    runner->reached += runner->path.status == NAV_REACHED;
    runner->total_length_mm += path_result_length_mm(&runner->path);
    runner->last_radius_mm = query.radius_mm;
    if (options->draw) {
        keep_for_diagram(runner, query);
    }
    if (options->summary) {
        ARRAY_PUSH(runner->times_ns, took_ns);
    } else if (options->json) {
        path_result_print_json(&result);
    } else {
        path_result_print_text(&result, options->batch);
    }
    return true;
}

bool path_runner_edit(struct path_runner *runner, const struct edit_line *edit, struct error *error)
{
    int64_t started_ns = clock_now_ns();
    if (!scene_edit(runner->scene, edit, error)) {
        return false;
    }
    runner->edit_ns += clock_now_ns() - started_ns;
    runner->edits++;
    clear_drawn(runner);
    return true;
}

static int64_t mean_query_ns(const struct path_runner *runner)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < runner->times_ns.count; i++) {
        total_ns += runner->times_ns.items[i];
    }
    return total_ns / max_i64((int64_t)runner->times_ns.count, 1);
}

void path_runner_print_summary(struct path_runner *runner)
{
    int64_t mean_ns = mean_query_ns(runner);
    int64_t p99_ns = times_percentile(&runner->times_ns, 99);
    int64_t edit_ns = runner->edit_ns / max_i64((int64_t)runner->edits, 1);
    int64_t bake_us = runner->scene->bake_ns / 1000;
    size_t memory_bytes = nav_memory_bytes(runner->scene->nav);
    if (!runner->options.json) {
        printf("queries       %zu, of which %zu reached the goal\n", runner->count,
               runner->reached);
        printf("total length  %.15g m\n", milli_to_number(runner->total_length_mm));
        printf("total cost    %.15g\n", milli_to_number(runner->total_cost_mm));
        printf("query time    %.1f us on average, 99%% within %.1f us\n", milli_to_number(mean_ns),
               milli_to_number(p99_ns));
        printf("edits         %zu, %.2f us on average\n", runner->edits, milli_to_number(edit_ns));
        printf("bake          %.1f ms, %.2f MB\n", milli_to_number(bake_us),
               (double)memory_bytes / 1e6);
        return;
    }
    json_t *line = json_object();
    json_object_set_new(line, "queries", json_integer((json_int_t)runner->count));
    json_object_set_new(line, "reached", json_integer((json_int_t)runner->reached));
    json_object_set_new(line, "total_length", output_milli(runner->total_length_mm));
    json_object_set_new(line, "total_cost", output_milli(runner->total_cost_mm));
    json_object_set_new(line, "mean_us", output_milli(mean_ns));
    json_object_set_new(line, "p99_us", output_milli(p99_ns));
    json_object_set_new(line, "edits", json_integer((json_int_t)runner->edits));
    json_object_set_new(line, "edit_mean_us", output_milli(edit_ns));
    json_object_set_new(line, "bake_ms", output_milli(bake_us));
    json_object_set_new(line, "memory_bytes", json_integer((json_int_t)memory_bytes));
    output_line(line);
}

bool path_runner_draw(struct path_runner *runner, const char *title, const char *svg_path,
                      struct error *error)
{
    size_t count = runner->drawn.count;
    bool explained = runner->options.explain && count > 0;
    char caption[256] = "";
    if (count == 1 || explained) {
        snprintf(caption, sizeof caption, "%s, %.2f m%s%s",
                 path_result_status_name(runner->path.status),
                 milli_to_number(path_result_length_mm(&runner->path)),
                 explained ? ", settled by the " : "",
                 explained ? path_result_stage_name(runner->path.stage) : "");
    } else {
        snprintf(caption, sizeof caption, "%zu paths", count);
    }
    const struct diagram diagram = {
        .scene = runner->scene,
        .radius_mm = runner->count > 0 ? runner->last_radius_mm : runner->options.radius_mm,
        .title = title,
        .caption = caption,
        .paths = explained ? &ARRAY_LAST(runner->drawn) : runner->drawn.items,
        .path_count = explained ? 1 : count,
        .explanation = explained ? &runner->explanation : NULL,
        .storey = runner->options.storey,
    };
    return scene_prepare(runner->scene, diagram.radius_mm, error) &&
           diagram_write(&diagram, svg_path, error);
}

void path_runner_finish(struct path_runner *runner)
{
    nav_path_finish(&runner->path);
    nav_explanation_finish(&runner->explanation);
    clear_drawn(runner);
    ARRAY_FREE(runner->drawn);
    ARRAY_FREE(runner->times_ns);
}
