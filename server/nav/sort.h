// Shell's sort. Most of the planner's lists are short, and qsort may allocate.
#pragma once

#include <stddef.h>

#define SORT_BY_VALUE(item) (item)

// Puts an array of `type` in rising order of `key`, which is a function or a macro of an item.
#define ARRAY_SHELL_SORT(array, type, key)                                                        \
    do {                                                                                          \
        size_t gap = 1;                                                                           \
        while (gap < (array).count / 9) {                                                         \
            gap = 3 * gap + 1;                                                                    \
        }                                                                                         \
        for (; gap > 0; gap /= 3) {                                                               \
            for (size_t next = gap; next < (array).count; next++) {                               \
                type moved = (array).items[next]; /* NOLINT(bugprone-macro-parentheses) */        \
                size_t hole = next;                                                               \
                for (; hole >= gap && key((array).items[hole - gap]) > key(moved); hole -= gap) { \
                    (array).items[hole] = (array).items[hole - gap];                              \
                }                                                                                 \
                (array).items[hole] = moved;                                                      \
            }                                                                                     \
        }                                                                                         \
    } while (0)
