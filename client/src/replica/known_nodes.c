#include "client/src/replica/known_nodes.h"

#include <assert.h>
#include <string.h>

static struct known_node *make_room(struct known_nodes *nodes)
{
    if (nodes->list.count < KNOWN_NODE_LIMIT) {
        ARRAY_PUSH(nodes->list, (struct known_node){0});
        return &ARRAY_LAST(nodes->list);
    }
    struct known_node *oldest = nodes->list.items;
    for (size_t i = 1; i < nodes->list.count; i++) {
        oldest = nodes->list.items[i].named < oldest->named ? &nodes->list.items[i] : oldest;
    }
    free(oldest->host);
    return oldest;
}

struct known_node *known_nodes_add(struct known_nodes *nodes, const char *host, uint16_t port)
{
    uint32_t ip = 0;
    for (size_t i = 0; i < nodes->list.count; i++) {
        struct known_node *known = &nodes->list.items[i];
        if (strcmp(known->host, host) != 0) {
            continue;
        }
        if (known->port == port) {
            known->named = ++nodes->stamp;
            return known;
        }
        ip = known->ip ? known->ip : ip;
    }
    struct known_node *added = make_room(nodes);
    *added = (struct known_node){memory_copy_text(host), port, ip, .named = ++nodes->stamp};
    return added;
}

void known_nodes_note_try(struct known_nodes *nodes, struct known_node *node)
{
    node->tried = ++nodes->stamp;
}

struct known_node *known_nodes_next(struct known_nodes *nodes)
{
    assert(nodes->list.count > 0);
    struct known_node *next = nodes->list.items;
    for (size_t i = 1; i < nodes->list.count; i++) {
        struct known_node *node = &nodes->list.items[i];
        if (node->tried < next->tried ||
            (node->tried == next->tried && node->named > next->named)) {
            next = node;
        }
    }
    return next;
}

void known_nodes_forget_tries(struct known_nodes *nodes)
{
    for (size_t i = 0; i < nodes->list.count; i++) {
        nodes->list.items[i].tried = 0;
    }
}

void known_nodes_finish(struct known_nodes *nodes)
{
    for (size_t i = 0; i < nodes->list.count; i++) {
        free(nodes->list.items[i].host);
    }
    ARRAY_FREE(nodes->list);
}
