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

// What follows a marker byte.
struct layout {
    // A big-endian count of this many bytes, and then so many more bytes.
    uint8_t count_size;
    uint8_t fixed_size;
    // How many values each unit of the count stands for. With 0, the count is of bytes.
    uint8_t values;
};

// From NIL on, in the order of the MessagePack specification.
static const struct layout LAYOUTS[NEGATIVE_FIXINT - NIL] = {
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
struct extent {
    uint64_t size;
    uint64_t children;
};

static bool measure(const uint8_t *data, size_t size, struct extent *extent)
{
    uint8_t marker = data[0];
    *extent = (struct extent){.size = 1};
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
        struct layout layout = LAYOUTS[marker - NIL];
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

// Counting the values still owed needs no stack, however deep they nest.
size_t scan_value(struct bytes bytes)
{
    size_t offset = 0;
    for (uint64_t owed = 1; owed > 0; owed--) {
        struct extent extent;
        size_t left = bytes.size - offset;
        if (owed > left || !measure(bytes.data + offset, left, &extent)) {
            return 0;
        }
        offset += extent.size;
        owed += extent.children;
    }
    return offset;
}

size_t scan_array_header(struct bytes bytes)
{
    struct extent extent;
    if (bytes.size == 0 || !measure(bytes.data, bytes.size, &extent)) {
        return 0;
    }
    uint8_t marker = bytes.data[0];
    bool is_fixarray = marker >= FIXARRAY && marker < FIXSTR;
    return is_fixarray || marker == ARRAY_16 || marker == ARRAY_32 ? extent.size : 0;
}

// The length of the character at the front, or 0 if it is NUL, overlong, a surrogate or cut short.
static size_t character_length(const uint8_t *text, size_t length)
{
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return text[0] != 0;
    }
    size_t count = text[0] >= 0xf0 ? 4 : 2 + (text[0] >= 0xe0);
    if (text[0] < 0xc0 || text[0] >= 0xf8 || count > length) {
        return 0;
    }
    uint32_t code = text[0] & (0x7fU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[count] || code > 0x10ffff || is_surrogate ? 0 : count;
}

size_t scan_text(const char *text, size_t length)
{
    size_t offset = 0;
    while (offset < length) {
        size_t count = character_length((const uint8_t *)text + offset, length - offset);
        if (count == 0) {
            break;
        }
        offset += count;
    }
    return offset;
}
