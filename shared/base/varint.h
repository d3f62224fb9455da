// Variable-length integers, as in Protocol Buffers: seven bits a byte, lowest first, with the top
// bit set on every byte but the last. Signed values are zigzag coded first, so that small negative
// numbers are short too.
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>

enum {
    VARINT_LIMIT_BYTES = 10,
    VARINT_BITS = 7,
    VARINT_MORE = 0x80,
};

// Maps 0, -1, 1, -2, ... to 0, 1, 2, 3, ...
static inline uint64_t zigzag_encode(int64_t value)
{
    return ((uint64_t)value << 1) ^ (value < 0 ? UINT64_MAX : 0);
}

static inline int64_t zigzag_decode(uint64_t value)
{
    return (int64_t)(value >> 1) ^ -(int64_t)(value & 1);
}

// Returns how many bytes were written. `bytes` must have room for VARINT_LIMIT_BYTES.
static inline size_t varint_write(uint8_t *bytes, uint64_t value)
{
    size_t size = 0;
    while (value >= VARINT_MORE) {
        bytes[size++] = (uint8_t)(value | VARINT_MORE);
        value >>= VARINT_BITS;
    }
    bytes[size++] = (uint8_t)value;
    return size;
}

// Returns how many bytes were read, or 0 if the varint does not end within `size` bytes or within
// `limit_bytes`.
static inline size_t varint_read(const uint8_t *bytes, size_t size, size_t limit_bytes,
                                 uint64_t *value)
{
    assert(limit_bytes <= VARINT_LIMIT_BYTES);
    uint64_t sum = 0;
    for (size_t i = 0; i < size && i < limit_bytes; i++) {
        sum |= (uint64_t)(bytes[i] & ~VARINT_MORE) << (i * VARINT_BITS);
        if (bytes[i] < VARINT_MORE) {
            *value = sum;
            return i + 1;
        }
    }
    return 0;
}
