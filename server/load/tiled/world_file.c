// Reads a Tiled world, which places maps side by side: by a list, or by patterns of file names.
#include "load/load_limits.h"
#include "load/tiled/group.h"
#include "shared/cli/field.h"
#include "shared/cli/files.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <dirent.h>
#include <errno.h>
#include <pcre2.h>

enum {
    PATTERN_LIMIT = 64,
    PATTERN_LIMIT_BYTES = 1024,
    // A usual pattern takes a few hundred steps on a file's name.
    MATCH_STEP_LIMIT = 20 * 1000,
    PIXEL_LIMIT = 1 << 30,
};

struct listed_map {
    char *file_name;
    struct tiled_point pixel;
};

struct world_reader {
    const struct level_file *level;
    ARRAY(struct listed_map) maps;
};

static bool list_map(struct world_reader *reader, const char *file_name, struct tiled_point pixel)
{
    ARRAY_PUSH(reader->maps, (struct listed_map){memory_copy_text(file_name), pixel});
    return reader->maps.count <= LOAD_GROUP_MAP_LIMIT ||
           error_set(reader->level->error, "a Tiled world may have at most %d maps",
                     LOAD_GROUP_MAP_LIMIT);
}

// Leaves `*pixels` alone where a key is absent.
static bool read_pair(struct field owner, const char *x_key, const char *y_key,
                      struct tiled_point *pixels)
{
    struct field x = field_key(&owner, x_key);
    struct field y = field_key(&owner, y_key);
    int32_t values[] = {(int32_t)pixels->x, (int32_t)pixels->y};
    bool read = (!x.value || field_integer(x, -PIXEL_LIMIT, PIXEL_LIMIT, &values[0])) &&
                (!y.value || field_integer(y, -PIXEL_LIMIT, PIXEL_LIMIT, &values[1]));
    *pixels = (struct tiled_point){values[0], values[1]};
    return read;
}

static bool read_listed(struct world_reader *reader, struct field item)
{
    const char *file_name = NULL;
    struct tiled_point pixel = {0, 0};
    return field_text(field_key(&item, "fileName"), &file_name) &&
           read_pair(item, "x", "y", &pixel) && list_map(reader, file_name, pixel);
}

// A file's name gives a column and a row, which are multiplied and then offset.
struct name_pattern {
    struct field field;
    pcre2_code *code;
    pcre2_match_data *match;
    pcre2_match_context *context;
    struct tiled_point multiplier;
    struct tiled_point offset;
};

static bool compile(struct name_pattern *pattern)
{
    const char *text = NULL;
    int code = 0;
    PCRE2_SIZE place = 0;
    if (!field_text(pattern->field, &text)) {
        return false;
    }
    if (strlen(text) > PATTERN_LIMIT_BYTES) {
        return field_fail(pattern->field, "may have at most %d bytes", PATTERN_LIMIT_BYTES);
    }
    pattern->code =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, PCRE2_UTF, &code, &place, NULL);
    if (!pattern->code) {
        PCRE2_UCHAR cause[ERROR_TEXT_SIZE];
        pcre2_get_error_message(code, cause, sizeof cause);
        return field_fail(pattern->field, "%s, at byte %zu", (const char *)cause, (size_t)place);
    }
    uint32_t groups = 0;
    pcre2_pattern_info(pattern->code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pattern->match = pcre2_match_data_create_from_pattern(pattern->code, NULL);
    pattern->context = pcre2_match_context_create(NULL);
    if (!pattern->match || !pattern->context) {
        memory_exhausted();
    }
    pcre2_set_match_limit(pattern->context, MATCH_STEP_LIMIT);
    return groups == 2 ||
           field_fail(pattern->field, "needs two groups in brackets, for x and y, not %u", groups);
}

static bool read_group(const struct name_pattern *pattern, const char *name, uint32_t group,
                       double *number)
{
    char text[16];
    PCRE2_SIZE size = sizeof text;
    char *end = text;
    if (pcre2_substring_copy_bynumber(pattern->match, group, (PCRE2_UCHAR *)text, &size) == 0) {
        *number = (double)strtoll(text, &end, 10);
    }
    return (end != text && *end == '\0') ||
           field_fail(pattern->field, "group %u is no whole number in %s", group, name);
}

static bool try_name(struct world_reader *reader, const struct name_pattern *pattern,
                     const char *name)
{
    int result = pcre2_match(pattern->code, (PCRE2_SPTR)name, PCRE2_ZERO_TERMINATED, 0, 0,
                             pattern->match, pattern->context);
    if (result == PCRE2_ERROR_MATCHLIMIT) {
        return field_fail(pattern->field, "takes too long on %s; simplify it", name);
    }
    struct tiled_point index = {0, 0};
    return result < 0 ||
           (read_group(pattern, name, 1, &index.x) && read_group(pattern, name, 2, &index.y) &&
            list_map(reader, name,
                     (struct tiled_point){index.x * pattern->multiplier.x + pattern->offset.x,
                                          index.y * pattern->multiplier.y + pattern->offset.y}));
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

// The order of the maps must not depend on the locale.
static int compare_names(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool match_folder(struct world_reader *reader, const struct name_pattern *pattern)
{
    char *folder = file_resolve(reader->level->path, ".");
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, compare_names);
    bool read =
        count >= 0 || field_fail(pattern->field, "cannot list %s: %s", folder, strerror(errno));
    for (int i = 0; i < count; i++) {
        read = read && try_name(reader, pattern, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return read;
}

static bool read_pattern(struct world_reader *reader, struct field item)
{
    struct name_pattern pattern = {field_key(&item, "regexp"), .multiplier = {1, 1}};
    bool read = read_pair(item, "multiplierX", "multiplierY", &pattern.multiplier) &&
                read_pair(item, "offsetX", "offsetY", &pattern.offset) && compile(&pattern) &&
                match_folder(reader, &pattern);
    pcre2_match_context_free(pattern.context);
    pcre2_match_data_free(pattern.match);
    pcre2_code_free(pattern.code);
    return read;
}

static bool list_maps(struct world_reader *reader, struct field root)
{
    struct field maps = field_key(&root, "maps");
    struct field patterns = field_key(&root, "patterns");
    bool read = (!maps.value || field_array(maps, 0, LOAD_GROUP_MAP_LIMIT)) &&
                (!patterns.value || field_array(patterns, 0, PATTERN_LIMIT));
    for (size_t i = 0; read && i < json_array_size(maps.value); i++) {
        read = read_listed(reader, field_item(&maps, i));
    }
    for (size_t i = 0; read && i < json_array_size(patterns.value); i++) {
        read = read_pattern(reader, field_item(&patterns, i));
    }
    return read &&
           (reader->maps.count > 0 ||
            error_set(root.error, "it lists no map, and no file beside it matches a pattern"));
}

static bool add_map(const struct level_file *level, struct listed_map *listed,
                    struct map_group *group)
{
    char *path = file_resolve(level->path, listed->file_name);
    char *name = memory_copy_text(file_base_name(path));
    char *extension = strrchr(name, '.');
    if (extension) {
        *extension = '\0';
    }
    file_text text = {0};
    struct level_file map = *level;
    map.path = path;
    map.text = &text;
    map.document = NULL;
    map.budget = (struct json_budget){0};
    bool added = (file_read_linked(path, &text, level->error) &&
                  map_group_add(group, &map, &(struct map_place){name, listed->pixel})) ||
                 error_prefix(level->error, "%s", path);
    ARRAY_FREE(text);
    free(name);
    free(path);
    return added;
}

bool tiled_world_read(const struct level_file *level)
{
    if (file_text_opens_with(level->text, "<")) {
        return error_set(level->error, "a Tiled world is JSON, and this is XML. If it is a Gazebo "
                                       "world, name its meshes in a world file instead");
    }
    json_t *document =
        level->document ? json_incref(level->document) : file_parse_json(level->text, level->error);
    struct world_reader reader = {.level = level};
    struct map_group group = {0};
    bool read = document && list_maps(&reader, field_root(document, level->error));
    for (size_t i = 0; i < reader.maps.count; i++) {
        read = read && add_map(level, &reader.maps.items[i], &group);
        free(reader.maps.items[i].file_name);
    }
    read = read && map_group_complete(&group, level, TILED_SOLID_ADVICE);
    ARRAY_FREE(reader.maps);
    map_group_finish(&group);
    json_decref(document);
    return read;
}
