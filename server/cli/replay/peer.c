#include "cli/replay/peer.h"

#include "shared/cli/field.h"
#include "shared/cli/files.h"
#include "shared/cli/lines.h"

#include <string.h>

enum {
    ID_TEXT_SIZE = 16,
    // Those that a newer server may add all read as this.
    UNKNOWN_CODE = 64,
};

struct peer_reader {
    struct peer_file *peer;
    struct lines lines;
    // From the id of each character in view to the index of its stint.
    json_t *in_view;
};

static bool read_whole(struct field field, int64_t max, int64_t *value)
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
    bool read = read_whole(field, UINT32_MAX, &whole);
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

static void add_to_stint(struct peer_reader *reader, const struct message_path *path)
{
    struct peer_file *peer = reader->peer;
    char key[ID_TEXT_SIZE];
    snprintf(key, sizeof key, "%u", path->character);
    json_t *index = json_object_get(reader->in_view, key);
    size_t place = index ? (size_t)json_integer_value(index) : SIZE_MAX;
    if (place >= peer->stints.count ||
        peer->paths.items[ARRAY_LAST(peer->stints.items[place].paths)].path.seq >= path->seq) {
        place = peer->stints.count;
        json_object_set_new(reader->in_view, key, json_integer((json_int_t)place));
        ARRAY_PUSH(peer->stints, (struct stint){path->character, .until_ms = -1});
    }
    ARRAY_PUSH(peer->stints.items[place].paths, (uint32_t)peer->paths.count);
}

static bool read_path(struct peer_reader *reader, const struct field *line)
{
    struct message_path path = {0};
    point3_array points = {0};
    if (!read_u32(field_key(line, "character"), &path.character) ||
        !read_u32(field_key(line, "seq"), &path.seq) || !read_names(line, &path) ||
        !read_whole(field_key(line, "start_ms"), MOTION_TIME_LIMIT_MS, &path.motion.start_ms) ||
        !field_milli(field_key(line, "speed"), 0, MOTION_SPEED_LIMIT_MM_S,
                     &path.motion.speed_mm_s) ||
        !field_points(field_key(line, "points"), 1, LINE_LIMIT_BYTES, &points)) {
        ARRAY_FREE(points);
        return false;
    }
    path.motion.points = points.items;
    path.motion.count = points.count;
    add_to_stint(reader, &path);
    ARRAY_PUSH(reader->peer->paths, (struct seen_path){path, .line = reader->lines.number});
    return true;
}

static bool read_departure(struct peer_reader *reader, const struct field *line, bool left)
{
    uint32_t character = 0;
    int64_t time_ms = 0;
    struct field time = field_key(line, "time_ms");
    if (!read_u32(field_key(line, "character"), &character) ||
        (time.value && !read_whole(time, MOTION_TIME_LIMIT_MS, &time_ms))) {
        return false;
    }
    char key[ID_TEXT_SIZE];
    snprintf(key, sizeof key, "%u", character);
    json_t *index = json_object_get(reader->in_view, key);
    if (!index) {
        ARRAY_PUSH(reader->peer->stints, (struct stint){.character = character});
    }
    struct stint *stint = index ? &reader->peer->stints.items[json_integer_value(index)]
                                : &ARRAY_LAST(reader->peer->stints);
    stint->to_its_leaving = left;
    // A path of that very millisecond may have been sent afterwards.
    stint->until_ms = time_ms - 1;
    json_object_del(reader->in_view, key);
    return true;
}

static bool read_end(struct peer_reader *reader, const struct field *line)
{
    struct peer_file *peer = reader->peer;
    if (!read_whole(field_key(line, "time_ms"), MOTION_TIME_LIMIT_MS, &peer->everything_until_ms)) {
        return false;
    }
    for (void *entry = json_object_iter(reader->in_view); entry;
         entry = json_object_iter_next(reader->in_view, entry)) {
        json_int_t index = json_integer_value(json_object_iter_value(entry));
        peer->stints.items[index].until_ms = peer->everything_until_ms;
    }
    return true;
}

static bool read_event(struct peer_reader *reader, const struct field *line)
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
        return read_whole(field_key(line, "time_ms"), MOTION_TIME_LIMIT_MS,
                          &reader->peer->everything_from_ms);
    }
    if (strcmp(event, "reset") == 0 || strcmp(event, "joined") == 0) {
        json_object_clear(reader->in_view);
        reader->peer->everything_from_ms = INT64_MAX;
    }
    return strcmp(event, "end") != 0 || read_end(reader, line);
}

static bool read_lines(struct peer_reader *reader, struct error *error)
{
    bool any = false;
    while (lines_next_filled(&reader->lines, error)) {
        json_t *value = field_parse(reader->lines.text.items, reader->lines.text.count,
                                    reader->lines.number, error);
        // A peer that is killed, or whose disk fills, may stop within a line.
        if (!value && any && feof(reader->lines.stream)) {
            reader->peer->cut_line = reader->lines.number;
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

static int64_t first_path(const struct stint *stint)
{
    return stint->paths.count > 0 ? (int64_t)stint->paths.items[0] : UINT32_MAX;
}

static int compare_stints(const void *left, const void *right)
{
    const struct stint *a = left;
    const struct stint *b = right;
    int64_t order = (int64_t)a->character - b->character;
    return sign_of(order != 0 ? order : first_path(a) - first_path(b));
}

bool peer_file_read(struct peer_file *peer, const char *path, struct error *error)
{
    *peer = (struct peer_file){.everything_from_ms = INT64_MAX, .everything_until_ms = -1};
    struct peer_reader reader = {peer, .lines.stream = file_open(path, error)};
    if (!reader.lines.stream) {
        return error_prefix(error, "%s", path);
    }
    reader.in_view = json_object();
    bool read = read_lines(&reader, error);
    json_decref(reader.in_view);
    fclose(reader.lines.stream);
    lines_finish(&reader.lines);
    if (peer->stints.count > 1) {
        qsort(peer->stints.items, peer->stints.count, sizeof *peer->stints.items, compare_stints);
    }
    return read || error_prefix(error, "%s", path);
}

void peer_file_finish(struct peer_file *peer)
{
    for (size_t i = 0; i < peer->paths.count; i++) {
        free((void *)peer->paths.items[i].path.motion.points);
    }
    for (size_t i = 0; i < peer->stints.count; i++) {
        ARRAY_FREE(peer->stints.items[i].paths);
        free(peer->stints.items[i].missed);
    }
    ARRAY_FREE(peer->paths);
    ARRAY_FREE(peer->stints);
}

size_t peer_file_find(const struct peer_file *peer, uint32_t character)
{
    size_t rank = 0;
    ARRAY_BISECT(peer->stints, rank, peer->stints.items[rank].character < character);
    return rank;
}
