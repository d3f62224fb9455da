// Reads text a line at a time, however its editor saved it: with a byte-order mark or none, and
// with lines that end in LF, CRLF or CR.
#pragma once

#include "shared/base/error.h"
#include "shared/base/memory.h"

#include <stdio.h>

enum {
    LINE_LIMIT_BYTES = 1 << 20,
};

// Set `stream` and zero the rest.
struct lines {
    FILE *stream;
    // The current line without its ending. `items` ends with a NUL that `count` leaves out.
    ARRAY(char) text;
    // Counted from 1.
    size_t number;
    // Reading stopped at an error, not at the end.
    bool failed;
    bool after_carriage_return;
};

// Returns false at the end, or with `failed` and the error set. It never waits for more than the
// line, so a pipe can be answered as it comes.
bool lines_next(struct lines *lines, struct error *error);
// The same, but passes over lines that hold only white space.
bool lines_next_filled(struct lines *lines, struct error *error);
// Leaves the stream open.
void lines_finish(struct lines *lines);

// The length of the UTF-8 byte-order mark that begins the text, or 0.
size_t text_mark_length(const char *text, size_t length);
// Fails, naming the likely cause, on text that holds a NUL.
bool text_check(const char *text, size_t length, struct error *error);
