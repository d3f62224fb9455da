// The fields of each message, in their order on the wire and with their limits. Encoding, decoding
// and copying all walk these tables, so a message's layout is written down once.
#pragma once

#include "proto/message.h"

// The comment on each type names the C type that a field's `offset` leads to.
enum wire_type {
    // bool
    WIRE_BOOL,
    // int32_t, uint32_t (or an enum) and int64_t, from `min` to `max`.
    WIRE_INT32,
    WIRE_UINT32,
    WIRE_INT64,
    // const char *. A name has 1 to PROTO_NAME_LIMIT bytes.
    WIRE_NAME,
    WIRE_TEXT,
    // struct bytes, of up to `max`, or PROTO_DATA_LIMIT if that is 0.
    WIRE_DATA,
    // struct point3. The y of a place may be POINT_TOPMOST.
    WIRE_POINT,
    WIRE_PLACE,
    // struct point2. With a `min` of 1 it may not be zero.
    WIRE_DIRECTION,
    // struct shape_spec
    WIRE_SHAPE,
    // struct point_list: an array of places, or packed waypoints.
    WIRE_PLACES,
    WIRE_WAYPOINTS,
    // struct motion_spec
    WIRE_MOTION,
    // struct message_path: its status and flags, packed in one number.
    WIRE_PATH_FLAGS,
};

enum {
    PATH_FLAGS_STATUS = 7,
    PATH_FLAG_TELEPORT = 8,
    PATH_FLAG_INTERIM = 32,
    PATH_FLAG_KEEPS_YAW = 64,
    // The path's leg_kind is in the three bits from this one up.
    PATH_FLAGS_KIND_SHIFT = 7,
    PATH_FLAGS_KIND_MASK = 7,
};

struct schema_field {
    const char *name;
    enum wire_type type;
    // The offset of the value within struct message.
    size_t offset;
    int64_t min;
    int64_t max;
    // True if the field may be nil, or missing at the message's end. It then stays zero.
    bool optional;
    // True if the field is left off the message's end while it is false, empty or 0.
    bool trailing;
    // If not 0, the offset of a bool that says whether an optional field is there.
    size_t given_offset;
};

struct schema {
    const char *name;
    enum message_class message_class;
    const struct schema_field *fields;
    size_t count;
    enum command_effect effect;
};

// The names of an enum's values, indexed by their numbers on the wire.
struct schema_enum {
    const char *const *names;
    size_t count;
};

extern const struct schema_enum SCHEMA_ROLES, SCHEMA_REASONS, SCHEMA_STATUSES, SCHEMA_HIT_KINDS,
    SCHEMA_REFUSALS, SCHEMA_LEG_KINDS;

// Returns NULL for an unknown type.
const struct schema *schema_of(uint64_t type);

static inline void *message_member(struct message *message, size_t offset)
{
    return (char *)message + offset;
}

static inline const void *message_const_member(const struct message *message, size_t offset)
{
    return (const char *)message + offset;
}
