#include "cluster/errands.h"

#include "shared/base/random.h"

void errands_finish(struct errands *errands)
{
    table_finish(&errands->table, free);
}

static uint64_t key_of(uint64_t session, uint32_t request)
{
    uint64_t seed = session + request;
    return random_next(&seed) | 1;
}

void errands_note(struct errands *errands, uint64_t session, uint32_t request, uint64_t node)
{
    if (request == 0) {
        return;
    }
    struct errand *errand = table_find(&errands->table, key_of(session, request));
    if (!errand) {
        errand = memory_alloc(1, sizeof *errand);
        table_put(&errands->table, key_of(session, request), errand);
    }
    *errand = (struct errand){session, request, node, errand->count + 1};
}

uint64_t errands_end(struct errands *errands, uint64_t session, uint32_t request)
{
    struct errand *errand = table_find(&errands->table, key_of(session, request));
    uint64_t node = errand ? errand->node : 0;
    if (errand && --errand->count == 0) {
        free(table_remove(&errands->table, key_of(session, request)));
    }
    return node;
}

errand_list errands_take(struct errands *errands, uint64_t session, uint64_t node)
{
    struct table *table = &errands->table;
    errand_list taken = {0};
    for (size_t i = 0; table->count > 0 && i < table->capacity; i++) {
        const struct errand *errand = table->slots[i].value;
        if (errand && (errand->session == session || errand->node == node)) {
            ARRAY_PUSH(taken, *errand);
        }
    }
    for (size_t i = 0; i < taken.count; i++) {
        free(table_remove(table, key_of(taken.items[i].session, taken.items[i].request)));
    }
    return taken;
}
