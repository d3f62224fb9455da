// Checks and cleans UTF-8 text that comes from outside the program.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// Returns how many of the first `length` bytes are well-formed UTF-8 with no NUL.
size_t text_valid_length(const char *text, size_t length);

// Returns true if the whole NUL-terminated text is well-formed UTF-8.
bool text_is_valid(const char *text);

// Returns the length in bytes of the control character that begins the text, or 0 if none does.
// The control characters are U+0001 to U+001F and U+007F to U+009F, and the last byte of each
// equals its code point.
size_t text_control_length(const char *text);

// Overwrites with '?' each byte that is malformed or belongs to a control character, so that the
// text can neither forge a line in a log nor drive a terminal.
void text_make_printable(char *text);
