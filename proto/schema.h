// The fields of each message, in their order on the wire and with their limits. Encoding, decoding
// and copying all walk these tables, so a message's layout is written down once.
#pragma once

#include "proto/message.h"

// Each kind names the C type that `offset` leads to.
enum slot_kind {
    // bool
    SLOT_BOOL,
    // int32_t, uint32_t (or an enum) and int64_t, from `min` to `max`.
    SLOT_INT32,
    SLOT_UINT32,
    SLOT_INT64,
    // const char *. A name has 1 to PROTO_NAME_LIMIT bytes.
    SLOT_NAME,
    SLOT_TEXT,
    // struct bytes, of up to PROTO_DATA_LIMIT.
    SLOT_DATA,
    // struct point3. The y of a place may be POINT_TOPMOST.
    SLOT_POINT,
    SLOT_PLACE,
    // struct point2. With a `min` of 1 it may not be zero.
    SLOT_DIRECTION,
    // struct form
    SLOT_FORM,
    // struct point_list: an array of places, or packed waypoints.
    SLOT_PLACES,
    SLOT_WAYPOINTS,
    // struct motion_plan
    SLOT_MOTION,
    // struct message_path: its status and marks, in one number.
    SLOT_PATH_FLAGS,
};

enum {
    PATH_FLAGS_STATUS = 7,
    PATH_FLAG_TELEPORT = 8,
    PATH_FLAG_INTERIM = 32,
};

struct slot {
    const char *name;
    enum slot_kind kind;
    // Within struct message.
    size_t offset;
    int64_t min;
    int64_t max;
    // It may be nil, or missing at the message's end, and then stays zero.
    bool optional;
    // It is among the last, which are not written at all while they are false, empty or 0.
    bool rare;
    // If not 0, the offset of a bool that says whether an optional field is there.
    size_t given_offset;
};

struct schema {
    const char *name;
    enum message_class message_class;
    const struct slot *slots;
    size_t count;
};

// NULL for an unknown type.
const struct schema *schema_of(uint64_t type);

static inline void *slot_in(struct message *message, size_t offset)
{
    return (char *)message + offset;
}

static inline const void *slot_of(const struct message *message, size_t offset)
{
    return (const char *)message + offset;
}
