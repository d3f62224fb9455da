// Measures untrusted MessagePack values without unpacking them, which msgpack-c cannot do.
#pragma once

#include "proto/batch.h"

// The length of the MessagePack value that begins `bytes`, or 0 if it is malformed or cut short.
// msgpack-c allocates whatever a count claims, so only values that pass this are given to it.
size_t scan_value(struct bytes bytes);

// The length of the header of the array that begins `bytes`, or 0 if no array does.
size_t scan_array_header(struct bytes bytes);
