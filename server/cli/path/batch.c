#include "cli/path/batch.h"

#include "load/scenario.h"
#include "shared/cli/lines.h"

#include <string.h>

#define QUERY_KEYS "from", "to", "radius", "keys", "layer"

static bool read_filter(struct field line, struct character_filter *filter)
{
    struct field keys = field_key(&line, "keys");
    struct field layer = field_key(&line, "layer");
    int32_t number = (int32_t)filter->layer;
    if ((keys.value && !field_array(keys, 0, KEY_COUNT)) ||
        (layer.value && !field_integer(layer, 0, LAYER_LIMIT, &number))) {
        return false;
    }
    *filter = (struct character_filter){keys.value ? 0 : filter->keys, (uint32_t)number};
    for (size_t i = 0; i < json_array_size(keys.value); i++) {
        if (!field_integer(field_item(&keys, i), 0, KEY_COUNT - 1, &number)) {
            return false;
        }
        filter->keys |= UINT32_C(1) << number;
    }
    return true;
}

static bool run_query(struct field line, struct path_runner *runner)
{
    static const char *const keys[] = {QUERY_KEYS, NULL};
    struct field radius = field_key(&line, "radius");
    struct path_command_query query = path_runner_default_query(runner);
    return field_object(line, keys) && field_point(field_key(&line, "from"), &query.from) &&
           field_point(field_key(&line, "to"), &query.to) &&
           (!radius.value || field_milli(radius, 0, RADIUS_LIMIT_MM, &query.radius_mm)) &&
           read_filter(line, &query.filter) && path_runner_query(runner, query, line.error);
}

static bool run_edit(struct field line, struct path_runner *runner)
{
    struct edit_line edit;
    bool done = edit_line_read(line, &edit) && path_runner_edit(runner, &edit, line.error);
    edit_line_finish(&edit);
    return done;
}

static bool run_document(struct field line, struct path_runner *runner)
{
    static const char *const keys[] = {QUERY_KEYS, EDIT_LINE_KEYS, NULL};
    static const char *const edit_keys[] = {EDIT_LINE_KEYS};
    if (!field_object(line, keys)) {
        return false;
    }
    for (size_t i = 0; i < COUNT_OF(edit_keys); i++) {
        if (json_object_get(line.value, edit_keys[i])) {
            return run_edit(line, runner);
        }
    }
    return run_query(line, runner);
}

static bool run_json_line(const struct lines *lines, struct path_runner *runner,
                          struct error *error)
{
    const char *text = lines->text.items;
    if (text[strspn(text, " \t")] != '{') {
        return error_set(error,
                         "line %zu: expected a JSON object on each line, or a scenario that "
                         "opens with \"version 1\"",
                         lines->number);
    }
    json_t *document = field_parse(text, lines->text.count, lines->number, error);
    if (!document) {
        return false;
    }
    bool done = run_document(field_root(document, error), runner);
    json_decref(document);
    return done || error_prefix(error, "line %zu", lines->number);
}

static bool run_scenario_row(const char *row, struct path_runner *runner, struct error *error)
{
    const struct world_ground *ground = scenario_ground(runner->scene->world);
    if (!ground) {
        return error_set(error, "a scenario names the cells of a grid, and this world has no grid");
    }
    struct path_command_query query = path_runner_default_query(runner);
    // Concatenated scenario files repeat the header.
    return scenario_is_header(row) ||
           (scenario_read_row(row, ground, &query.from, &query.to, error) &&
            path_runner_query(runner, query, error));
}

bool batch_run(FILE *stream, struct path_runner *runner, struct error *error)
{
    struct lines lines = {.stream = stream};
    bool more = lines_next_filled(&lines, error);
    bool is_scenario = more && scenario_is_header(lines.text.items);
    bool fine = true;
    while (more) {
        if (is_scenario) {
            fine = run_scenario_row(lines.text.items, runner, error) ||
                   error_prefix(error, "line %zu", lines.number);
        } else {
            fine = run_json_line(&lines, runner, error);
        }
        // Stop if standard output has failed. cli_main reports that error.
        more = fine && !ferror(stdout) && lines_next_filled(&lines, error);
    }
    lines_finish(&lines);
    return fine && !lines.failed;
}
