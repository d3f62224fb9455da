// Checks on untrusted bytes that msgpack-c does not make.
#pragma once

#include "proto/batch.h"
#include "shared/base/text.h"

// The length of the MessagePack value that begins `bytes`, or 0 if it is malformed or cut short.
// msgpack-c allocates whatever a count claims, so only values that pass this are given to it.
size_t scan_value(struct bytes bytes);

// The length of the header of the array that begins `bytes`, or 0 if no array does.
size_t scan_array_header(struct bytes bytes);

static inline size_t scan_text(const char *text, size_t length)
{
    return text_valid_length(text, length);
}
