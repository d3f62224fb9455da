#include "proto/scan.h"

enum {
    FIXMAP = 0x80,
    FIXARRAY = 0x90,
    FIXSTR = 0xa0,
    NIL = 0xc0,
    NEVER_USED = 0xc1,
    ARRAY_16 = 0xdc,
    ARRAY_32 = 0xdd,
    NEGATIVE_FIXINT = 0xe0,
};

// The layout of what follows a marker byte.
struct marker_layout {
    // First comes a big-endian count of `count_size` bytes, and then `fixed_size` more bytes.
    uint8_t count_size;
    uint8_t fixed_size;
    // How many values each unit of the count stands for. With 0, the count is of bytes.
    uint8_t values;
};

// The layouts of the markers from NIL on, in the order of the MessagePack specification.
static const struct marker_layout LAYOUTS[NEGATIVE_FIXINT - NIL] = {
    {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {0, 0, 0},             // nil, never used, false, true
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // bin
    {1, 1, 0}, {2, 1, 0}, {4, 1, 0},                        // ext
    {0, 4, 0}, {0, 8, 0},                                   // float
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             // uint
    {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},             // int
    {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0}, {0, 17, 0}, // fixext
    {1, 0, 0}, {2, 0, 0}, {4, 0, 0},                        // str
    {2, 0, 1}, {4, 0, 1},                                   // array
    {2, 0, 2}, {4, 0, 2},                                   // map
};

// A value's own bytes, and how many values it holds.
struct value_extent {
    uint64_t size;
    uint64_t children;
};

static bool measure(const uint8_t *data, size_t size, struct value_extent *extent)
{
    uint8_t marker = data[0];
    *extent = (struct value_extent){.size = 1};
    if (marker < FIXMAP || marker >= NEGATIVE_FIXINT) {
        return true;
    }
    if (marker < FIXARRAY) {
        extent->children = (uint64_t)(marker - FIXMAP) * 2;
    } else if (marker < FIXSTR) {
        extent->children = marker - FIXARRAY;
    } else if (marker < NIL) {
        extent->size += marker - FIXSTR;
    } else {
        struct marker_layout layout = LAYOUTS[marker - NIL];
        if (marker == NEVER_USED || layout.count_size >= size) {
            return false;
        }
        uint64_t count = 0;
        for (size_t i = 1; i <= layout.count_size; i++) {
            count = count << 8 | data[i];
        }
        extent->size += layout.count_size + layout.fixed_size + (layout.values ? 0 : count);
        extent->children = count * layout.values;
    }
    return extent->size <= size;
}

// The loop counts the values that are still to come, so it needs no stack however deeply they nest.
size_t scan_value(struct bytes bytes)
{
    size_t offset = 0;
    for (uint64_t pending = 1; pending > 0; pending--) {
        struct value_extent extent;
        size_t left = bytes.size - offset;
        if (pending > left || !measure(bytes.data + offset, left, &extent)) {
            return 0;
        }
        offset += extent.size;
        pending += extent.children;
    }
    return offset;
}

size_t scan_array_header(struct bytes bytes)
{
    struct value_extent extent;
    if (bytes.size == 0 || !measure(bytes.data, bytes.size, &extent)) {
        return 0;
    }
    uint8_t marker = bytes.data[0];
    bool is_fixarray = marker >= FIXARRAY && marker < FIXSTR;
    return is_fixarray || marker == ARRAY_16 || marker == ARRAY_32 ? extent.size : 0;
}
