#include "shared/cli/lines.h"

#include <errno.h>
#include <string.h>

size_t text_bom_length(const char *text, size_t length)
{
    return length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
}

bool text_check(const char *text, size_t length, struct error *error)
{
    if (length >= 2 && (memcmp(text, "\xFF\xFE", 2) == 0 || memcmp(text, "\xFE\xFF", 2) == 0)) {
        return error_set(error, "the text is UTF-16; save it as UTF-8");
    }
    if (memchr(text, '\0', length)) {
        return error_set(error, "this is binary, compressed or UTF-16 data; expected UTF-8 text");
    }
    return true;
}

// Returns the character that ended the line, or any other if the line is too long.
static int read_line(struct lines *lines)
{
    flockfile(lines->stream);
    int next = getc_unlocked(lines->stream);
    if (next == '\n' && lines->after_carriage_return) {
        next = getc_unlocked(lines->stream);
    }
    lines->text.count = 0;
    while (next != EOF && next != '\n' && next != '\r' && lines->text.count <= LINE_LIMIT_BYTES) {
        ARRAY_PUSH(lines->text, (char)next);
        next = getc_unlocked(lines->stream);
    }
    funlockfile(lines->stream);
    ARRAY_PUSH(lines->text, '\0');
    lines->text.count--;
    lines->after_carriage_return = next == '\r';
    lines->is_cut = next != EOF && next != '\n' && next != '\r';
    return next;
}

static bool check_line(const struct lines *lines, struct error *error)
{
    if (ferror(lines->stream)) {
        return error_set(error, "cannot read: %s", strerror(errno));
    }
    if (!text_check(lines->text.items, lines->text.count, error)) {
        return false;
    }
    return lines->text.count <= LINE_LIMIT_BYTES ||
           error_set(error, "a line may have at most %d bytes", LINE_LIMIT_BYTES);
}

bool lines_next(struct lines *lines, struct error *error)
{
    bool ended = read_line(lines) == EOF && lines->text.count == 0;
    if (!check_line(lines, error)) {
        lines->failed = true;
        return error_prefix(error, "line %zu", lines->number + 1);
    }
    // Any line may begin with a byte-order mark, since people concatenate files.
    size_t mark = text_bom_length(lines->text.items, lines->text.count);
    if (mark > 0) {
        lines->text.count -= mark;
        memmove(lines->text.items, lines->text.items + mark, lines->text.count + 1);
    }
    lines->number += !ended;
    return !ended;
}

bool lines_next_filled(struct lines *lines, struct error *error)
{
    while (lines_next(lines, error)) {
        if (strspn(lines->text.items, " \t") < lines->text.count) {
            return true;
        }
    }
    return false;
}

bool lines_skip_failed(struct lines *lines)
{
    while (lines->is_cut) {
        read_line(lines);
    }
    lines->number++;
    lines->failed = ferror(lines->stream);
    return !lines->failed;
}

void lines_finish(struct lines *lines)
{
    ARRAY_FREE(lines->text);
}
