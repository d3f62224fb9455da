// Which of the others' characters a node wants to be shown.
//
// It wants those within sight of its regions, those within sight of any of its clients that look
// elsewhere, and those that its clients own or its characters follow. If a client sees everything,
// it wants everything.
#pragma once

#include "sim/state/codec.h"

struct wishes {
    bool everything;
    ARRAY(struct bounds) areas;
    // Ascending.
    index_array characters;
};

struct wants {
    struct wishes wishes;
    // As the others were last told.
    byte_array told;
    int64_t surveyed_ms;
    // Until then it wants everything, for a client that is about to see that.
    int64_t overseeing_ms;
};

struct cluster;
struct fellow;

void wishes_finish(struct wishes *wishes);
bool wishes_name(const struct wishes *wishes, uint32_t character);
bool wishes_cover(const struct wishes *wishes, struct bounds ground);

void wants_tend(struct cluster *cluster);
// Has the node want everything, at once and for a while. Returns the `asked` to wait for.
uint64_t wants_oversee(struct cluster *cluster);

void wants_tell(struct cluster *cluster, struct fellow *fellow);
void wants_hear(struct cluster *cluster, struct fellow *fellow, struct bytes bytes);
