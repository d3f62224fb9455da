// Turns unpacked MessagePack values into the fields of a message, holding each to its limits.
#pragma once

#include "proto/schema.h"

#include <msgpack.h>

// The memory that a decoded message borrows. No message has two fields that use the same array
// here.
struct decode_space {
    // Texts go here, with the unpacked values.
    msgpack_zone *zone;
    point3_array points;
    point2_array outline;
};

// Takes any encoding of a whole number, floats included, since languages differ in their choice.
bool decode_integer(const msgpack_object *value, int64_t min, int64_t max, int64_t *integer,
                    struct error *error);

// `value` is NULL for a field that is missing.
bool decode_field(struct decode_space *space, const struct schema_field *field,
                  const msgpack_object *value, struct message *message, struct error *error);
