#include "load/mesh/obj.h"

#include "shared/cli/lines.h"
#include "shared/cli/units.h"

#include <math.h>
#include <string.h>

enum {
    VERTEX_LIMIT = 48 * 1000 * 1000,
    COST_UNNAMED = -1,
};

// This stands for a vertex beyond the world's limits, which is an error only if a face uses it.
static const struct point3 MISPLACED = {INT32_MIN, 0, 0};

struct obj_reader {
    struct soup_builder *builder;
    struct error *error;
    // This is the text that is yet to be read.
    const char *at;
    const char *end;
    size_t line;
    // This is the latest word, which ends with a NUL.
    ARRAY(char) word;
    point3_array vertices;
    // Each face is its cost, its number of corners and their vertices' indices. Faces are built
    // last, since one may name a vertex that is yet to come.
    ARRAY(uint32_t) faces;
    int64_t triangle_count;
    // These are the costs of the current material, group and object, or COST_UNNAMED.
    int32_t material_cost;
    int32_t group_cost;
    int32_t object_cost;
    // These are the highest vertex number that a face has named, and the line that named it.
    int64_t highest;
    size_t highest_line;
};

static bool is_blank(char letter)
{
    return letter == ' ' || letter == '\t' || letter == '\f' || letter == '\v';
}

static bool is_line_break(char letter)
{
    return letter == '\n' || letter == '\r';
}

static const char *skip_blanks(const char *at, const char *end)
{
    while (at < end && is_blank(*at)) {
        at++;
    }
    return at;
}

// Returns true if the line has nothing more but perhaps a comment.
static bool is_line_over(const char *at, const char *end)
{
    return at == end || is_line_break(*at) || *at == '#';
}

// A backslash at the end of a line continues the statement on the next.
static inline bool is_continuation(const char *at, const char *end)
{
    return at < end && *at == '\\' && is_line_over(skip_blanks(at + 1, end), end);
}

static bool is_word_over(const char *at, const char *end)
{
    // Nearly every byte of a file is part of a number, and takes only this test.
    if (at < end && *at >= '-' && *at <= '9') {
        return false;
    }
    return is_line_over(at, end) || is_blank(*at) || is_continuation(at, end);
}

static void start_line(struct obj_reader *reader, const char *at)
{
    // Any line may begin with a byte-order mark, since people concatenate files.
    reader->at = at + text_bom_length(at, (size_t)(reader->end - at));
    reader->line += at < reader->end;
}

static void next_line(struct obj_reader *reader)
{
    const char *at = reader->at;
    while (at < reader->end && !is_line_break(*at)) {
        at++;
    }
    at += reader->end - at >= 2 && at[0] == '\r' && at[1] == '\n';
    start_line(reader, at + (at < reader->end));
}

// Returns the statement's next word, or NULL at its end.
static const char *next_word(struct obj_reader *reader)
{
    const char *end = reader->end;
    reader->at = skip_blanks(reader->at, end);
    while (is_continuation(reader->at, end)) {
        next_line(reader);
        reader->at = skip_blanks(reader->at, end);
    }
    const char *at = reader->at;
    while (!is_word_over(at, end)) {
        at++;
    }
    size_t length = (size_t)(at - reader->at);
    if (length == 0) {
        return NULL;
    }
    reader->word.count = 0;
    ARRAY_APPEND(reader->word, reader->at, length);
    ARRAY_PUSH(reader->word, '\0');
    reader->at = at;
    return reader->word.items;
}

// Stored worlds are matched by their millimetres, and were made from coordinates of nine digits
// whose whole part and fraction were added as floats. A coordinate is rounded in that way wherever
// that moves it by less than half a millimetre.
static double round_coordinate(struct soup_builder *builder, double value)
{
    double size = fabs(value);
    double unit = 1;
    while (size * unit < 1e8 && unit < 1e15) {
        unit *= 10;
    }
    double product = size * unit;
    double digits = rint(product);
    if (fabs(digits - product) == 0.5) {
        // The product may be a tie only because it was rounded. Its exact error decides.
        double excess = fma(size, unit, -product);
        digits = excess == 0 ? digits : product + copysign(0.5, excess);
    }
    double whole = floor(digits / unit);
    float rounded = (float)whole + (float)((digits - whole * unit) / unit);
    if (fabs(rounded - size) * builder->request->scale < 0.0005) {
        return copysign(rounded, value);
    }
    builder->soup->differs_from_first_release = true;
    return value;
}

// Replaces the error for a word that is no number, if a comma is the cause. Returns false.
static bool explain_comma(const char *word, struct error *error)
{
    return strchr(word, ',') &&
           error_set(error,
                     "\"%.40s\" has a comma; export with a point for decimals, and with "
                     "spaces between numbers",
                     word);
}

// Reads a vertex's position, and ignores any weight or colour after it.
static bool read_vertex(struct obj_reader *reader)
{
    double vertex[3];
    for (int i = 0; i < 3; i++) {
        const char *word = next_word(reader);
        double value = 0;
        if (!word) {
            return error_set(reader->error, "a vertex needs three numbers");
        }
        if (!number_parse(word, &value, reader->error)) {
            return explain_comma(word, reader->error);
        }
        vertex[i] = round_coordinate(reader->builder, value);
    }
    struct point3 corner = MISPLACED;
    soup_place(reader->builder, &reader->builder->root, vertex, &corner);
    ARRAY_PUSH(reader->vertices, corner);
    return reader->vertices.count <= VERTEX_LIMIT ||
           error_set(reader->error, "a mesh may have at most %d vertices", VERTEX_LIMIT);
}

// A corner is "7", or "7/2/5" with a texture point and a normal. -1 is the latest vertex.
static bool read_corner(struct obj_reader *reader, const char *word, uint32_t *index)
{
    char *end = NULL;
    int64_t number = strtoll(word, &end, 10);
    int64_t vertex_count = (int64_t)reader->vertices.count;
    if (end == word || (*end != '\0' && *end != '/') || number == 0) {
        return error_set(reader->error, "\"%.40s\" is not a vertex's number, which counts from 1",
                         word);
    }
    if (number < -vertex_count) {
        return error_set(reader->error, "\"%.40s\" counts back past the first vertex", word);
    }
    number += number < 0 ? vertex_count + 1 : 0;
    if (number > reader->highest) {
        reader->highest = number;
        reader->highest_line = reader->line;
    }
    *index = (uint32_t)(number - 1);
    return true;
}

// Returns the cost of the name that the rest of the statement gives. That name may hold spaces. A
// group's statement may list several names instead, and then the first that has a cost counts.
static int32_t read_name(struct obj_reader *reader, bool is_list)
{
    struct named_costs *names = &reader->builder->names;
    ARRAY(char) whole = {0};
    int32_t cost = COST_UNNAMED;
    for (const char *word; names->costs && (word = next_word(reader));) {
        int32_t own = is_list ? named_cost(names, word, COST_UNNAMED) : COST_UNNAMED;
        cost = cost == COST_UNNAMED ? own : cost;
        if (whole.count > 0) {
            ARRAY_LAST(whole) = ' ';
        }
        ARRAY_APPEND(whole, word, strlen(word) + 1);
    }
    cost = named_cost(names, whole.items, cost);
    ARRAY_FREE(whole);
    return cost;
}

static int32_t current_cost(const struct obj_reader *reader)
{
    int32_t cost = reader->material_cost;
    cost = cost != COST_UNNAMED ? cost : reader->group_cost;
    cost = cost != COST_UNNAMED ? cost : reader->object_cost;
    return cost != COST_UNNAMED ? cost : COST_PLAIN;
}

static bool read_face(struct obj_reader *reader)
{
    ARRAY_PUSH(reader->faces, (uint32_t)current_cost(reader));
    size_t start = reader->faces.count;
    size_t count = 0;
    ARRAY_PUSH(reader->faces, 0);
    for (const char *word; (word = next_word(reader)); count++) {
        uint32_t index = 0;
        if (!read_corner(reader, word, &index)) {
            return false;
        }
        if (count < FACE_CORNER_LIMIT) {
            ARRAY_PUSH(reader->faces, index);
        }
    }
    reader->faces.items[start] = (uint32_t)count;
    reader->triangle_count += (int64_t)count - 2;
    return face_check_size(count, reader->error) &&
           soup_check_room(reader->builder, reader->triangle_count);
}

static bool read_statement(struct obj_reader *reader, const char *keyword)
{
    static const char *const harmless[] = {
        "vt",     "vn",         "vp",    "s",        "mg",       "l",        "p",
        "mtllib", "usemap",     "lod",   "bevel",    "c_interp", "d_interp", "maplib",
        "cstype", "deg",        "curv",  "parm",     "end",      "bmat",     "step",
        "ctech",  "shadow_obj", "stech", "trace_obj"};
    if (strcmp(keyword, "v") == 0) {
        return read_vertex(reader);
    }
    if (strcmp(keyword, "f") == 0 || strcmp(keyword, "fo") == 0) {
        return read_face(reader);
    }
    if (strcmp(keyword, "usemtl") == 0) {
        reader->material_cost = read_name(reader, false);
        return true;
    }
    if (strcmp(keyword, "g") == 0) {
        reader->group_cost = read_name(reader, true);
        return true;
    }
    if (strcmp(keyword, "o") == 0) {
        reader->object_cost = read_name(reader, false);
        reader->group_cost = COST_UNNAMED;
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(harmless); i++) {
        if (strcmp(keyword, harmless[i]) == 0) {
            return true;
        }
    }
    if (strcmp(keyword, "surf") == 0 || strcmp(keyword, "curv2") == 0) {
        return error_set(reader->error, "this is a curved surface; export it as polygons");
    }
    return error_set(reader->error, "\"%.40s\" does not begin a line of a Wavefront OBJ file",
                     keyword);
}

static bool read_statements(struct obj_reader *reader)
{
    for (start_line(reader, reader->at); reader->at < reader->end; next_line(reader)) {
        const char *word = next_word(reader);
        if (word && !read_statement(reader, word)) {
            return error_prefix(reader->error, "line %zu", reader->line);
        }
        while (!is_line_over(reader->at, reader->end)) {
            next_word(reader);
        }
    }
    if (reader->highest > (int64_t)reader->vertices.count) {
        return error_set(reader->error, "line %zu: a face names vertex %lld, but there are %zu",
                         reader->highest_line, (long long)reader->highest, reader->vertices.count);
    }
    return reader->faces.count > 0 || error_set(reader->error, "it has no faces");
}

static bool add_faces(struct obj_reader *reader)
{
    struct soup_builder *builder = reader->builder;
    struct point3 *corners = memory_alloc(FACE_CORNER_LIMIT, sizeof *corners);
    ARRAY_RESERVE(builder->soup->corners, 3 * (size_t)reader->triangle_count);
    bool ok = true;
    for (size_t at = 0; ok && at < reader->faces.count;) {
        builder->cost = (int32_t)reader->faces.items[at++];
        size_t count = reader->faces.items[at++];
        for (size_t i = 0; ok && i < count; i++) {
            corners[i] = reader->vertices.items[reader->faces.items[at++]];
            // soup_place has left its error.
            ok = !point3_equal(corners[i], MISPLACED);
        }
        ok = ok && soup_add_face(builder, corners, count, (struct face_sides){0});
    }
    free(corners);
    return ok;
}

bool obj_read(struct soup_builder *builder)
{
    const file_text *text = builder->request->text;
    struct obj_reader reader = {
        .builder = builder,
        .error = builder->error,
        .at = text->items,
        .end = text->items + text->count,
        .material_cost = COST_UNNAMED,
        .group_cost = COST_UNNAMED,
        .object_cost = COST_UNNAMED,
    };
    bool ok = text_check(text->items, text->count, builder->error) && read_statements(&reader) &&
              named_costs_check(&builder->names, builder->error) && add_faces(&reader);
    ARRAY_FREE(reader.word);
    ARRAY_FREE(reader.vertices);
    ARRAY_FREE(reader.faces);
    return ok;
}
