// Requests whose answers have to pass between two nodes.
#pragma once

#include "cluster/table.h"
#include "shared/base/memory.h"

struct errand {
    uint64_t session;
    uint32_t request;
    // The other node.
    uint64_t node;
    // A client may use one number for several.
    size_t count;
};

typedef ARRAY(struct errand) errand_list;

// All zeros is none.
struct errands {
    struct table table;
};

void errands_finish(struct errands *errands);

// A request with the number 0 is not noted, since it needs no answer.
void errands_note(struct errands *errands, uint64_t session, uint32_t request, uint64_t node);
// Returns the other node, or 0 if there is no such errand.
uint64_t errands_end(struct errands *errands, uint64_t session, uint32_t request);
// Takes out all those of a session, or of a node. Pass 0 for the other, and free the result.
errand_list errands_take(struct errands *errands, uint64_t session, uint64_t node);
