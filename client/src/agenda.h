// Characters by the time at which each is expected to arrive, earliest first: a binary heap.
// An entry is only a reminder to look, so a change of plan leaves the old one in place.
#pragma once

#include "shared/base/memory.h"

#include <stdbool.h>
#include <stdint.h>

struct reminder {
    int64_t due_ms;
    uint32_t character;
};

typedef ARRAY(struct reminder) agenda;

void agenda_add(agenda *heap, struct reminder reminder);

// Takes out the earliest, if that is due.
bool agenda_take(agenda *heap, int64_t now_ms, uint32_t *character);
