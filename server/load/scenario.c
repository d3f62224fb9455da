#include "load/scenario.h"

#include "shared/cli/units.h"

#include <string.h>
#include <strings.h>

// These are the last fields of a row. They are counted from the end, since the map's name comes
// before them and may hold spaces.
enum row_field {
    FIELD_WIDTH,
    FIELD_HEIGHT,
    FIELD_START_X,
    FIELD_START_Y,
    FIELD_GOAL_X,
    FIELD_GOAL_Y,
    FIELD_LENGTH,
    FIELD_COUNT,
    // A row begins with two more fields, the bucket and the map's name.
    LEADING_FIELDS = 2,
};

bool scenario_is_header(const char *line)
{
    static const char word[] = "version";
    line += strspn(line, " \t");
    if (strncasecmp(line, word, strlen(word)) != 0) {
        return false;
    }
    char *end = NULL;
    return strtod(line + strlen(word), &end) == 1 && end[strspn(end, " \t")] == '\0';
}

const struct world_ground *scenario_ground(const struct world *world)
{
    for (size_t i = 0; i < world->ground.count; i++) {
        if (world->ground.items[i].kind == GROUND_GRID) {
            return &world->ground.items[i];
        }
    }
    return NULL;
}

static bool read_numbers(char *const *fields, const struct world_grid *grid, int32_t *numbers,
                         struct error *error)
{
    static const char *const names[] = {"map width", "map height", "start x",
                                        "start y",   "goal x",     "goal y"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        int32_t side = i % 2 == 0 ? grid->columns : grid->rows;
        int32_t most = i < FIELD_START_X ? INT32_MAX : side - 1;
        if (!integer_parse(fields[i], 0, most, &numbers[i], error)) {
            return error_prefix(error, "%s", names[i]);
        }
        if (i == FIELD_HEIGHT &&
            (numbers[FIELD_WIDTH] != grid->columns || numbers[FIELD_HEIGHT] != grid->rows)) {
            return error_set(
                error, "the row is for a map %d wide and %d high, but this one is %d by %d",
                numbers[FIELD_WIDTH], numbers[FIELD_HEIGHT], grid->columns, grid->rows);
        }
    }
    return true;
}

static struct point3 cell_centre(const struct world_ground *ground, int32_t column, int32_t row)
{
    int32_t cell_mm = ground->grid.cell_mm;
    struct point2 offset = {column * cell_mm + cell_mm / 2, row * cell_mm + cell_mm / 2};
    return at_height(point2_add(ground->grid.origin, offset), ground->y);
}

bool scenario_read_row(const char *line, const struct world_ground *ground, struct point3 *from,
                       struct point3 *to, struct error *error)
{
    char *copy = memory_copy_text(line);
    ARRAY(char *) fields = {0};
    char *rest = NULL;
    for (char *field = strtok_r(copy, " \t", &rest); field; field = strtok_r(NULL, " \t", &rest)) {
        ARRAY_PUSH(fields, field);
    }
    int32_t numbers[FIELD_COUNT] = {0};
    bool read = false;
    if (fields.count < LEADING_FIELDS + FIELD_COUNT) {
        error_set(error,
                  "a scenario row has 9 fields between tabs or spaces (bucket, map, width, height, "
                  "start x and y, goal x and y, length), not %zu",
                  fields.count);
    } else {
        read =
            read_numbers(fields.items + fields.count - FIELD_COUNT, &ground->grid, numbers, error);
    }
    if (read) {
        *from = cell_centre(ground, numbers[FIELD_START_X], numbers[FIELD_START_Y]);
        *to = cell_centre(ground, numbers[FIELD_GOAL_X], numbers[FIELD_GOAL_Y]);
    }
    ARRAY_FREE(fields);
    free(copy);
    return read;
}
