#include "load/mesh/obj.h"

#include "load/mesh/soup.h"
#include "shared/cli/lines.h"
#include "shared/cli/units.h"

#include <errno.h>
#include <string.h>

#define BLANKS " \t\f\v"

struct obj_reader {
    file_text *plain;
    // Faces go last, since one may name a vertex that is yet to come.
    file_text faces;
    struct error *error;
    size_t line;
    int64_t vertex_count;
    int64_t triangle_count;
    // These are the highest vertex number that a face has named, and the line that named it.
    int64_t highest;
    size_t highest_line;
};

static void append(file_text *text, const char *more)
{
    size_t length = strlen(more);
    ARRAY_RESERVE(*text, text->count + length + 1);
    memcpy(text->items + text->count, more, length + 1);
    text->count += length;
}

static char *next_word(char **rest)
{
    return strtok_r(NULL, BLANKS, rest);
}

// Reads a vertex's position, and ignores any weight or colour after it.
static bool read_vertex(struct obj_reader *reader, char **rest)
{
    append(reader->plain, "v");
    for (int i = 0; i < 3; i++) {
        const char *word = next_word(rest);
        double value = 0;
        if (!word) {
            return error_set(reader->error, "a vertex needs three numbers");
        }
        if (strchr(word, ',')) {
            return error_set(reader->error,
                             "\"%.40s\" has a comma; export with a point for decimals, and with "
                             "spaces between numbers",
                             word);
        }
        if (!number_parse(word, &value, reader->error)) {
            return false;
        }
        char number[32];
        snprintf(number, sizeof number, " %.9g", value);
        append(reader->plain, number);
    }
    append(reader->plain, "\n");
    reader->vertex_count++;
    return true;
}

// A corner is "7", or "7/2/5" with a texture point and a normal. -1 is the latest vertex.
static bool read_corner(struct obj_reader *reader, const char *word)
{
    char *end = NULL;
    int64_t number = strtoll(word, &end, 10);
    if (end == word || (*end != '\0' && *end != '/') || number == 0) {
        return error_set(reader->error, "\"%.40s\" is not a vertex's number, which counts from 1",
                         word);
    }
    if (number < -reader->vertex_count) {
        return error_set(reader->error, "\"%.40s\" counts back past the first vertex", word);
    }
    number += number < 0 ? reader->vertex_count + 1 : 0;
    if (number > reader->highest) {
        reader->highest = number;
        reader->highest_line = reader->line;
    }
    char text[32];
    snprintf(text, sizeof text, " %lld", (long long)number);
    append(&reader->faces, text);
    return true;
}

static bool read_face(struct obj_reader *reader, char **rest)
{
    int count = 0;
    append(&reader->faces, "f");
    for (const char *word; (word = next_word(rest)); count++) {
        if (!read_corner(reader, word)) {
            return false;
        }
    }
    append(&reader->faces, "\n");
    if (count < 3 || count > OBJ_FACE_CORNER_LIMIT) {
        return error_set(reader->error, "a face needs 3 to %d corners, not %d",
                         OBJ_FACE_CORNER_LIMIT, count);
    }
    reader->triangle_count += count - 2;
    return soup_check_size(reader->triangle_count, reader->error);
}

static bool read_statement(struct obj_reader *reader, char *statement)
{
    static const char *const harmless[] = {
        "vt",       "vn",       "vp",     "g",      "o",          "s",     "mg",
        "l",        "p",        "usemtl", "mtllib", "usemap",     "lod",   "bevel",
        "c_interp", "d_interp", "maplib", "cstype", "deg",        "curv",  "parm",
        "end",      "bmat",     "step",   "ctech",  "shadow_obj", "stech", "trace_obj"};
    char *rest = NULL;
    const char *keyword = strtok_r(statement, BLANKS, &rest);
    if (!keyword) {
        return true;
    }
    if (strcmp(keyword, "v") == 0) {
        return read_vertex(reader, &rest);
    }
    if (strcmp(keyword, "f") == 0 || strcmp(keyword, "fo") == 0) {
        return read_face(reader, &rest);
    }
    if (strcmp(keyword, "surf") == 0 || strcmp(keyword, "curv2") == 0) {
        return error_set(reader->error, "this is a curved surface; export it as polygons");
    }
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (strcmp(keyword, harmless[i]) == 0) {
            return true;
        }
    }
    return error_set(reader->error, "\"%.40s\" does not begin a line of a Wavefront OBJ file",
                     keyword);
}

// Appends a line without its comment. Returns false if a backslash continues the statement.
static bool add_line(file_text *statement, char *line)
{
    size_t length = strcspn(line, "#");
    while (length > 0 && strchr(BLANKS, line[length - 1])) {
        length--;
    }
    bool continues = length > 0 && line[length - 1] == '\\';
    line[length - continues] = '\0';
    append(statement, line);
    append(statement, " ");
    return !continues;
}

static bool read_lines(struct obj_reader *reader, struct lines *lines)
{
    file_text statement = {0};
    bool ok = true;
    while (ok && lines_next(lines, reader->error)) {
        reader->line = lines->number;
        if (add_line(&statement, lines->text.items)) {
            ok = read_statement(reader, statement.items);
            statement.count = 0;
        }
    }
    if (ok && !lines->failed && statement.count > 0) {
        ok = read_statement(reader, statement.items);
    }
    ARRAY_FREE(statement);
    return ok ? !lines->failed : error_prefix(reader->error, "line %zu", reader->line);
}

static bool finish(struct obj_reader *reader)
{
    if (reader->faces.count == 0) {
        return error_set(reader->error, "it has no faces");
    }
    if (reader->highest > reader->vertex_count) {
        return error_set(reader->error, "line %zu: a face names vertex %lld, but there are %lld",
                         reader->highest_line, (long long)reader->highest,
                         (long long)reader->vertex_count);
    }
    append(reader->plain, reader->faces.items);
    return true;
}

bool obj_simplify(const file_text *text, file_text *plain, struct error *error)
{
    struct lines lines = {.stream = fmemopen(text->items, text->count, "r")};
    if (!lines.stream) {
        return error_set(error, "cannot read: %s", strerror(errno));
    }
    struct obj_reader reader = {.plain = plain, .error = error};
    bool ok = read_lines(&reader, &lines) && finish(&reader);
    fclose(lines.stream);
    lines_finish(&lines);
    ARRAY_FREE(reader.faces);
    return ok;
}
