// Allocation and growable arrays. These functions abort when memory runs out, so no caller checks
// for NULL. A size that comes from outside must be checked against its limit first.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Prints on standard error that memory has run out, and aborts.
_Noreturn void memory_exhausted(void);

// Returns `count` zeroed items. Release them with free().
void *memory_alloc(size_t count, size_t item_size);
void *memory_resize(void *items, size_t count, size_t item_size);
void *memory_copy(const void *items, size_t count, size_t item_size);
char *memory_copy_text(const char *text);

// Makes room for at least `wanted` items and updates `capacity`.
void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t item_size);

// A growable array. All zeros is an empty one. The macros evaluate `array` more than once.
#define ARRAY(type)                                           \
    struct {                                                  \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count;                                         \
        size_t capacity;                                      \
    }

#define ARRAY_RESERVE(array, wanted)                                                            \
    do {                                                                                        \
        if ((wanted) > (array).capacity) {                                                      \
            (array).items =                                                                     \
                memory_grow((array).items, &(array).capacity, (wanted), sizeof *(array).items); \
        }                                                                                       \
    } while (0)

// The value must not read the array's `count`.
#define ARRAY_PUSH(array, ...)                        \
    do {                                              \
        ARRAY_RESERVE(array, (array).count + 1);      \
        (array).items[(array).count] = (__VA_ARGS__); \
        (array).count++;                              \
    } while (0)

// Adds `length` items, which must not be the array's own.
#define ARRAY_APPEND(array, source, length)                                                    \
    do {                                                                                       \
        if ((length) > 0) {                                                                    \
            ARRAY_RESERVE(array, (array).count + (length));                                    \
            memcpy((array).items + (array).count, (source), (length) * sizeof *(array).items); \
            (array).count += (length);                                                         \
        }                                                                                      \
    } while (0)

// Both keep the order of the other items.
#define ARRAY_INSERT(array, index, ...)                               \
    do {                                                              \
        ARRAY_RESERVE(array, (array).count + 1);                      \
        memmove((array).items + (index) + 1, (array).items + (index), \
                ((array).count - (index)) * sizeof *(array).items);   \
        (array).items[index] = (__VA_ARGS__);                         \
        (array).count++;                                              \
    } while (0)

#define ARRAY_REMOVE(array, index)                                    \
    do {                                                              \
        (array).count--;                                              \
        memmove((array).items + (index), (array).items + (index) + 1, \
                ((array).count - (index)) * sizeof *(array).items);   \
    } while (0)

// Does a binary search. `comes_before` is an expression of the variable `index`, which must be true
// for some first items and false after them. `index` ends at the first false item, or the count.
#define ARRAY_BISECT(array, index, comes_before)                   \
    do {                                                           \
        size_t bisect_low = 0;                                     \
        size_t bisect_high = (array).count;                        \
        while (bisect_low < bisect_high) {                         \
            (index) = bisect_low + (bisect_high - bisect_low) / 2; \
            if (comes_before) {                                    \
                bisect_low = (index) + 1;                          \
            } else {                                               \
                bisect_high = (index);                             \
            }                                                      \
        }                                                          \
        (index) = bisect_low;                                      \
    } while (0)

#define ARRAY_LAST(array) ((array).items[(array).count - 1])

// Compacts an array that is used as a queue, whose items before index `first` have been taken. It
// waits until those are over half of the array, so that taking an item stays cheap.
#define ARRAY_DROP_TAKEN(array, first)                      \
    do {                                                    \
        if ((first) > (array).count / 2) {                  \
            (array).count -= (first);                       \
            memmove((array).items, (array).items + (first), \
                    (array).count * sizeof *(array).items); \
            (first) = 0;                                    \
        }                                                   \
    } while (0)

#define ARRAY_FREE(array)     \
    do {                      \
        free((array).items);  \
        (array).items = NULL; \
        (array).count = 0;    \
        (array).capacity = 0; \
    } while (0)
