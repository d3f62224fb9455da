// Reads text a line at a time, however its editor saved it: with a byte-order mark or none, and
// with lines that end in LF, CRLF or CR.
#pragma once

#include "shared/base/error.h"
#include "shared/base/memory.h"

#include <stdio.h>

enum {
    LINE_LIMIT_BYTES = 1 << 20,
};

// To start reading, set `stream` and zero the other fields.
struct lines {
    FILE *stream;
    // This is the current line without its ending. A NUL follows it, which `count` leaves out.
    ARRAY(char) text;
    // The first line has number 1.
    size_t number;
    // This is true if reading stopped at an error and not at the end of the stream.
    bool failed;
    bool after_carriage_return;
    // This is true if the current line was too long to be read to its end.
    bool is_cut;
};

// Reads the next line. Returns false at the end, or on an error, which sets `failed`. It never
// reads past the line, so a program can answer a pipe line by line.
bool lines_next(struct lines *lines, struct error *error);
// Works as lines_next does, but skips lines that hold only white space.
bool lines_next_filled(struct lines *lines, struct error *error);
// After an error, passes over the line that caused it, so that reading can go on. Returns false if
// the stream itself has failed.
bool lines_skip_failed(struct lines *lines);
// Frees the line, and leaves the stream open.
void lines_finish(struct lines *lines);

// Returns the length of the UTF-8 byte-order mark that begins the text, or 0.
size_t text_bom_length(const char *text, size_t length);
// Fails, naming the likely cause, if the text is UTF-16 or holds a NUL.
bool text_check(const char *text, size_t length, struct error *error);
