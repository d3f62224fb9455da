#include "cli/replay/watch_log.h"

#include "shared/base/hash_map.h"
#include "shared/cli/field.h"
#include "shared/cli/files.h"
#include "shared/cli/lines.h"

#include <string.h>

enum {
    // A reason or status with an unknown name, as from a newer server, is read as this code.
    UNKNOWN_CODE = 64,
};

struct watch_log_reader {
    struct watch_log *log;
    struct lines lines;
    // Maps the id of each character in view to the index of its span.
    struct hash_map in_view;
};

static bool read_integer(struct field field, int64_t max, int64_t *value)
{
    double number = json_number_value(field.value);
    if (!json_is_number(field.value) || number != floor(number) || number < 0 ||
        number > (double)max) {
        return field_fail(field, "expected a whole number from 0 to %lld", (long long)max);
    }
    *value = (int64_t)number;
    return true;
}

static bool read_u32(struct field field, uint32_t *value)
{
    int64_t whole = 0;
    bool read = read_integer(field, UINT32_MAX, &whole);
    *value = (uint32_t)whole;
    return read;
}

static bool read_names(const struct field *line, struct message_path *path)
{
    const char *reason = NULL;
    const char *status = NULL;
    if (!field_text(field_key(line, "reason"), &reason) ||
        !field_text(field_key(line, "status"), &status)) {
        return false;
    }
    while ((int)path->reason < UNKNOWN_CODE &&
           strcmp(path_reason_name(path->reason), reason) != 0) {
        path->reason++;
    }
    while ((int)path->status < UNKNOWN_CODE &&
           strcmp(path_status_name(path->status), status) != 0) {
        path->status++;
    }
    return true;
}

static void add_to_view_span(struct watch_log_reader *reader, const struct message_path *path)
{
    struct watch_log *log = reader->log;
    struct hash_map_entry *known = hash_map_find(&reader->in_view, number_key(path->character));
    size_t place = known ? known->index : SIZE_MAX;
    if (place >= log->spans.count ||
        log->paths.items[ARRAY_LAST(log->spans.items[place].paths)].path.seq >= path->seq) {
        place = log->spans.count;
        hash_map_insert(&reader->in_view, number_key(path->character))->index = place;
        ARRAY_PUSH(log->spans, (struct view_span){path->character, .until_ms = -1});
    }
    ARRAY_PUSH(log->spans.items[place].paths, (uint32_t)log->paths.count);
}

static bool read_path(struct watch_log_reader *reader, const struct field *line)
{
    struct message_path path = {0};
    point3_array points = {0};
    if (!read_u32(field_key(line, "character"), &path.character) ||
        !read_u32(field_key(line, "seq"), &path.seq) || !read_names(line, &path) ||
        !read_integer(field_key(line, "start_ms"), MOTION_TIME_LIMIT_MS, &path.motion.start_ms) ||
        !field_milli(field_key(line, "speed"), 0, MOTION_SPEED_LIMIT_MM_S,
                     &path.motion.speed_mm_s) ||
        !field_points(field_key(line, "points"), 1, LINE_LIMIT_BYTES, &points)) {
        ARRAY_FREE(points);
        return false;
    }
    path.motion.points = points.items;
    path.motion.count = points.count;
    add_to_view_span(reader, &path);
    ARRAY_PUSH(reader->log->paths, (struct logged_path){path, .line = reader->lines.number});
    return true;
}

static bool read_departure(struct watch_log_reader *reader, const struct field *line, bool left)
{
    uint32_t character = 0;
    int64_t time_ms = 0;
    struct field time = field_key(line, "time_ms");
    if (!read_u32(field_key(line, "character"), &character) ||
        (time.value && !read_integer(time, MOTION_TIME_LIMIT_MS, &time_ms))) {
        return false;
    }
    struct hash_map_entry *known = hash_map_find(&reader->in_view, number_key(character));
    if (!known) {
        ARRAY_PUSH(reader->log->spans, (struct view_span){.character = character});
    }
    struct view_span *span =
        known ? &reader->log->spans.items[known->index] : &ARRAY_LAST(reader->log->spans);
    span->ends_by_leaving = left;
    // A path of that very millisecond may have been sent afterwards.
    span->until_ms = time_ms - 1;
    hash_map_remove(&reader->in_view, number_key(character));
    return true;
}

static bool read_end(struct watch_log_reader *reader, const struct field *line)
{
    struct watch_log *log = reader->log;
    if (!read_integer(field_key(line, "time_ms"), MOTION_TIME_LIMIT_MS,
                      &log->everything_until_ms)) {
        return false;
    }
    for (size_t i = 0; i < reader->in_view.count; i++) {
        log->spans.items[reader->in_view.entries[i].index].until_ms = log->everything_until_ms;
    }
    return true;
}

static bool read_event(struct watch_log_reader *reader, const struct field *line)
{
    const char *event = NULL;
    if (!json_is_object(line->value)) {
        return field_mismatch(*line, "an object");
    }
    if (!field_text(field_key(line, "event"), &event)) {
        return false;
    }
    if (strcmp(event, "path") == 0) {
        return read_path(reader, line);
    }
    if (strcmp(event, "left") == 0 || strcmp(event, "out_of_view") == 0) {
        return read_departure(reader, line, strcmp(event, "left") == 0);
    }
    if (strcmp(event, "everything") == 0) {
        return read_integer(field_key(line, "time_ms"), MOTION_TIME_LIMIT_MS,
                            &reader->log->everything_from_ms);
    }
    if (strcmp(event, "reset") == 0 || strcmp(event, "joined") == 0) {
        hash_map_finish(&reader->in_view, NULL);
        reader->log->everything_from_ms = INT64_MAX;
    }
    return strcmp(event, "end") != 0 || read_end(reader, line);
}

static bool read_lines(struct watch_log_reader *reader, struct error *error)
{
    bool any = false;
    while (lines_next_filled(&reader->lines, error)) {
        json_t *value = field_parse(reader->lines.text.items, reader->lines.text.count,
                                    reader->lines.number, error);
        // A peer that is killed, or whose disk fills, may stop within a line.
        if (!value && any && feof(reader->lines.stream)) {
            reader->log->cut_line = reader->lines.number;
            break;
        }
        struct field line = field_root(value, error);
        bool read = value && (read_event(reader, &line) ||
                              error_prefix(error, "line %zu", reader->lines.number));
        json_decref(value);
        if (!read) {
            return false;
        }
        any = true;
    }
    return !reader->lines.failed &&
           (any || error_set(error, "it is empty; `wend-client watch --record` makes such a file"));
}

static int64_t first_path(const struct view_span *span)
{
    return span->paths.count > 0 ? (int64_t)span->paths.items[0] : UINT32_MAX;
}

static int compare_view_spans(const void *left, const void *right)
{
    const struct view_span *a = left;
    const struct view_span *b = right;
    int64_t order = (int64_t)a->character - b->character;
    return sign_of(order != 0 ? order : first_path(a) - first_path(b));
}

bool watch_log_read(struct watch_log *log, const char *path, struct error *error)
{
    *log = (struct watch_log){.everything_from_ms = INT64_MAX, .everything_until_ms = -1};
    struct watch_log_reader reader = {log, .lines.stream = file_open(path, error)};
    if (!reader.lines.stream) {
        return error_prefix(error, "%s", path);
    }
    bool read = read_lines(&reader, error);
    hash_map_finish(&reader.in_view, NULL);
    fclose(reader.lines.stream);
    lines_finish(&reader.lines);
    if (log->spans.count > 1) {
        qsort(log->spans.items, log->spans.count, sizeof *log->spans.items, compare_view_spans);
    }
    return read || error_prefix(error, "%s", path);
}

void watch_log_finish(struct watch_log *log)
{
    for (size_t i = 0; i < log->paths.count; i++) {
        free((void *)log->paths.items[i].path.motion.points);
    }
    for (size_t i = 0; i < log->spans.count; i++) {
        ARRAY_FREE(log->spans.items[i].paths);
        free(log->spans.items[i].missed);
    }
    ARRAY_FREE(log->paths);
    ARRAY_FREE(log->spans);
}

size_t watch_log_find(const struct watch_log *log, uint32_t character)
{
    size_t rank = 0;
    ARRAY_BISECT(log->spans, rank, log->spans.items[rank].character < character);
    return rank;
}
