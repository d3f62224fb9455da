// Reads a Moving AI .map file, which has a short header and then one character for each cell.
#include "load/level.h"
#include "load/load_limits.h"
#include "shared/cli/lines.h"
#include "shared/cli/suggest.h"
#include "shared/cli/units.h"
#include "world/costs.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <string.h>

#define WALKABLE_CELLS ".GS"
#define BLOCKED_CELLS "@OTW"

enum header_key {
    HEADER_TYPE,
    HEADER_HEIGHT,
    HEADER_WIDTH,
    HEADER_MAP,
};

static char *trim(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && isblank((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    return text + strspn(text, " \t");
}

static bool read_side(const char *key, const char *value, int32_t *side, struct error *error)
{
    if (*side != 0) {
        return error_set(error, "the %s is given twice", key);
    }
    return integer_parse(value, 1, LOAD_GRID_SIDE_LIMIT, side, error) ||
           error_prefix(error, "%s", key);
}

static bool read_header_line(char *line, struct world_grid *grid, int *key, struct error *error)
{
    static const char *const keys[] = {"type", "height", "width", "map", NULL};
    char *value = line;
    for (; *value && !isblank((unsigned char)*value); value++) {
        *value = (char)tolower((unsigned char)*value);
    }
    if (*value) {
        *value++ = '\0';
    }
    if (!suggest_find("Moving AI map header", line, keys, key, error)) {
        return false;
    }
    if (*key == HEADER_HEIGHT || *key == HEADER_WIDTH) {
        return read_side(line, trim(value), *key == HEADER_HEIGHT ? &grid->rows : &grid->columns,
                         error);
    }
    if (*key == HEADER_MAP && (grid->rows == 0 || grid->columns == 0)) {
        return error_set(error, "the header gives no %s", grid->rows == 0 ? "height" : "width");
    }
    return true;
}

static bool read_header(struct lines *lines, struct world_grid *grid, struct error *error)
{
    int key = HEADER_TYPE;
    while (key != HEADER_MAP) {
        if (!lines_next_filled(lines, error)) {
            return !lines->failed && error_set(error, "the header ends without the line \"map\"");
        }
        if (!read_header_line(trim(lines->text.items), grid, &key, error)) {
            return error_prefix(error, "line %zu", lines->number);
        }
    }
    return true;
}

// The legend gives the kind of cell that each character of the map stands for.
struct grid_legend {
    bool known[UCHAR_MAX + 1];
    uint8_t kinds[UCHAR_MAX + 1];
};

static bool define(struct grid_legend *legend, struct world_grid *grid,
                   struct letter_cost letter_cost, struct error *error)
{
    unsigned char letter = (unsigned char)letter_cost.letter;
    legend->known[letter] = true;
    return grid_kind(grid, letter_cost.cost, &legend->kinds[letter], error);
}

static bool make_legend(struct grid_legend *legend, struct world_grid *grid,
                        const struct level_file *level)
{
    bool fine = true;
    for (const char *letter = WALKABLE_CELLS BLOCKED_CELLS; *letter; letter++) {
        struct letter_cost usual = {*letter, strchr(WALKABLE_CELLS, *letter) ? COST_PLAIN : 0};
        fine = fine && define(legend, grid, usual, level->error);
    }
    for (size_t i = 0; i < level->costs.count; i++) {
        fine = fine && define(legend, grid, level->costs.items[i], level->error);
    }
    return fine;
}

static bool read_row(const char *row, size_t columns, const struct grid_legend *legend,
                     uint8_t *cells, struct error *error)
{
    size_t known = 0;
    while (legend->known[(unsigned char)row[known]]) {
        known++;
    }
    unsigned char stray = (unsigned char)row[known];
    if (stray != '\0') {
        char shown[16];
        snprintf(shown, sizeof shown, isprint(stray) ? "\"%c\"" : "byte 0x%02X", stray);
        return error_set(error,
                         "cell %zu is %s; expected one of %s (walkable) or %s (blocked), or a key "
                         "of the world file's \"costs\"",
                         known + 1, shown, WALKABLE_CELLS, BLOCKED_CELLS);
    }
    if (known != columns) {
        return error_set(error, "the row has %zu cells, but the header's width is %zu", known,
                         columns);
    }
    for (size_t i = 0; i < columns; i++) {
        cells[i] = legend->kinds[(unsigned char)row[i]];
    }
    return true;
}

static bool read_rows(struct lines *lines, const struct grid_legend *legend,
                      struct world_grid *grid, struct error *error)
{
    size_t columns = (size_t)grid->columns;
    size_t rows = (size_t)grid->rows;
    size_t row = 0;
    for (; lines_next_filled(lines, error); row++) {
        if (row == rows) {
            return error_set(error, "line %zu: more rows than the header's height of %zu",
                             lines->number, rows);
        }
        if (!read_row(trim(lines->text.items), columns, legend, grid->cells + row * columns,
                      error)) {
            return error_prefix(error, "line %zu", lines->number);
        }
    }
    if (lines->failed) {
        return false;
    }
    return row == rows ||
           error_set(error, "line %zu: the map ends after %zu rows, but the header's height is %zu",
                     lines->number, row, rows);
}

// A key of "costs" that no cell uses is most likely a typo, such as "s" for "S".
static void warn_of_unused_costs(const struct level_file *level, size_t first_row)
{
    const file_text *text = level->text;
    for (size_t i = 0; i < level->costs.count; i++) {
        char letter = level->costs.items[i].letter;
        if (!memchr(text->items + first_row, letter, text->count - first_row)) {
            level_warn(level, "\"costs\" prices \"%c\", but no cell is marked with it", letter);
        }
    }
}

static bool read_lines(struct lines *lines, const struct level_file *level)
{
    struct world_grid size = {0};
    if (!read_header(lines, &size, level->error)) {
        return false;
    }
    struct world_grid *grid =
        level_add_grid(level, size.columns, size.rows, level->cell_mm, (struct point2){0});
    warn_of_unused_costs(level, (size_t)max_i64(ftell(lines->stream), 0));
    struct grid_legend legend = {0};
    return grid && make_legend(&legend, grid, level) &&
           read_rows(lines, &legend, grid, level->error) &&
           (level_has_walkable_cell(grid) ||
            error_set(level->error, "no cell is walkable; mark the ground with \".\""));
}

bool grid_map_read(const struct level_file *level)
{
    const file_text *text = level->text;
    if (file_text_opens_with(text, "{") || file_text_opens_with(text, "//")) {
        return error_set(level->error, "this is not a Moving AI map, which opens with \"type "
                                       "octile\"; export a Quake-style map as a mesh");
    }
    struct lines lines = {.stream = fmemopen(text->items, text->count, "r")};
    if (!lines.stream) {
        return error_set(level->error, "cannot read: %s", strerror(errno));
    }
    bool read = read_lines(&lines, level);
    fclose(lines.stream);
    lines_finish(&lines);
    return read;
}
