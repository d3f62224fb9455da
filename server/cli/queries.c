#include "cli/queries.h"

#include "cli/answer.h"
#include "shared/cli/output.h"

static void keep_for_picture(struct queries *queries, struct query query)
{
    const point3_array *points = &queries->path.points;
    struct picture_path kept = {.from = query.from, .to = query.to};
    ARRAY_APPEND(kept.points, points->items, points->count);
    ARRAY_PUSH(queries->drawn, kept);
}

static void forget_drawn(struct queries *queries)
{
    for (size_t i = 0; i < queries->drawn.count; i++) {
        ARRAY_FREE(queries->drawn.items[i].points);
    }
    queries->drawn.count = 0;
}

bool queries_ask(struct queries *queries, struct query query, struct error *error)
{
    const struct query_options *options = &queries->options;
    if (!scene_prepare(queries->scene, query.radius_mm, error)) {
        return false;
    }
    const struct nav_request request = {
        .agent.radius_mm = query.radius_mm,
        .from = query.from,
        .to = query.to,
        .exact = options->exact,
        .explanation = options->explain ? &queries->explanation : NULL,
    };
    int64_t started_ns = clock_now_ns();
    nav_plan(queries->scene->nav, &request, NAV_UNLIMITED, &queries->path);
    int64_t took_ns = clock_now_ns() - started_ns;

    const point3_array *points = &queries->path.points;
    const struct answer answer = {
        .path = &queries->path,
        .cost_mm = answer_length_mm(&queries->path) +
                   nav_extra_cost_mm(queries->scene->nav, points->items, points->count),
        .explanation = request.explanation,
        .steering = options->steering.wanted ? &options->steering : NULL,
    };
    queries->count++;
    queries->total_cost_mm += answer.cost_mm;
    queries->reached += queries->path.status == NAV_REACHED;
    queries->total_length_mm += answer_length_mm(&queries->path);
    queries->last_radius_mm = query.radius_mm;
    if (options->draw) {
        keep_for_picture(queries, query);
    }
    if (options->summary) {
        ARRAY_PUSH(queries->times_ns, took_ns);
    } else if (options->json) {
        answer_print_json(&answer);
    } else {
        answer_print_text(&answer, options->batch);
    }
    return true;
}

bool queries_edit(struct queries *queries, const struct edit_line *edit, struct error *error)
{
    int64_t started_ns = clock_now_ns();
    if (!scene_edit(queries->scene, edit, error)) {
        return false;
    }
    queries->edit_ns += clock_now_ns() - started_ns;
    queries->edits++;
    forget_drawn(queries);
    return true;
}

static int64_t mean_query_ns(const struct queries *queries)
{
    int64_t total_ns = 0;
    for (size_t i = 0; i < queries->times_ns.count; i++) {
        total_ns += queries->times_ns.items[i];
    }
    return total_ns / max_i64((int64_t)queries->times_ns.count, 1);
}

void queries_print_summary(struct queries *queries)
{
    int64_t mean_ns = mean_query_ns(queries);
    int64_t p99_ns = times_percentile(&queries->times_ns, 99);
    int64_t edit_ns = queries->edit_ns / max_i64((int64_t)queries->edits, 1);
    int64_t bake_us = queries->scene->bake_ns / 1000;
    size_t memory_bytes = nav_memory_bytes(queries->scene->nav);
    if (!queries->options.json) {
        printf("queries       %zu, of which %zu reached the goal\n", queries->count,
               queries->reached);
        printf("total length  %.15g m\n", milli_to_number(queries->total_length_mm));
        printf("total cost    %.15g\n", milli_to_number(queries->total_cost_mm));
        printf("query time    %.1f us on average, 99%% within %.1f us\n", milli_to_number(mean_ns),
               milli_to_number(p99_ns));
        printf("edits         %zu, %.2f us on average\n", queries->edits, milli_to_number(edit_ns));
        printf("bake          %.1f ms, %.2f MB\n", milli_to_number(bake_us),
               (double)memory_bytes / 1e6);
        return;
    }
    json_t *line = json_object();
    json_object_set_new(line, "queries", json_integer((json_int_t)queries->count));
    json_object_set_new(line, "reached", json_integer((json_int_t)queries->reached));
    json_object_set_new(line, "total_length", output_milli(queries->total_length_mm));
    json_object_set_new(line, "total_cost", output_milli(queries->total_cost_mm));
    json_object_set_new(line, "mean_us", output_milli(mean_ns));
    json_object_set_new(line, "p99_us", output_milli(p99_ns));
    json_object_set_new(line, "edits", json_integer((json_int_t)queries->edits));
    json_object_set_new(line, "edit_mean_us", output_milli(edit_ns));
    json_object_set_new(line, "bake_ms", output_milli(bake_us));
    json_object_set_new(line, "memory_bytes", json_integer((json_int_t)memory_bytes));
    output_line(line);
}

bool queries_draw(struct queries *queries, const char *title, const char *svg_path,
                  struct error *error)
{
    size_t count = queries->drawn.count;
    bool explained = queries->options.explain && count > 0;
    char caption[256] = "";
    if (count == 1 || explained) {
        snprintf(
            caption, sizeof caption, "%s, %.2f m%s%s", answer_status_name(queries->path.status),
            milli_to_number(answer_length_mm(&queries->path)), explained ? ", settled by the " : "",
            explained ? answer_stage_name(queries->path.stage) : "");
    } else {
        snprintf(caption, sizeof caption, "%zu paths", count);
    }
    const struct picture picture = {
        .scene = queries->scene,
        .radius_mm = queries->count > 0 ? queries->last_radius_mm : queries->options.radius_mm,
        .title = title,
        .caption = caption,
        .paths = explained ? &ARRAY_LAST(queries->drawn) : queries->drawn.items,
        .path_count = explained ? 1 : count,
        .explanation = explained ? &queries->explanation : NULL,
    };
    return scene_prepare(queries->scene, picture.radius_mm, error) &&
           picture_write(&picture, svg_path, error);
}

void queries_finish(struct queries *queries)
{
    nav_path_finish(&queries->path);
    nav_explanation_finish(&queries->explanation);
    forget_drawn(queries);
    ARRAY_FREE(queries->drawn);
    ARRAY_FREE(queries->times_ns);
}
