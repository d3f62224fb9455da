#include "client/src/nodes.h"

#include <string.h>

static struct node *make_room(struct nodes *nodes)
{
    if (nodes->list.count < NODE_LIMIT) {
        ARRAY_PUSH(nodes->list, (struct node){0});
        return &ARRAY_LAST(nodes->list);
    }
    struct node *oldest = nodes->list.items;
    for (size_t i = 1; i < nodes->list.count; i++) {
        oldest = nodes->list.items[i].heard < oldest->heard ? &nodes->list.items[i] : oldest;
    }
    free(oldest->host);
    return oldest;
}

struct node *nodes_hear(struct nodes *nodes, const char *host, uint16_t port)
{
    uint32_t ip = 0;
    for (size_t i = 0; i < nodes->list.count; i++) {
        struct node *known = &nodes->list.items[i];
        if (strcmp(known->host, host) != 0) {
            continue;
        }
        if (known->port == port) {
            known->heard = ++nodes->stamp;
            return known;
        }
        ip = known->ip ? known->ip : ip;
    }
    struct node *added = make_room(nodes);
    *added = (struct node){memory_copy_text(host), port, ip, .heard = ++nodes->stamp};
    return added;
}

void nodes_note_try(struct nodes *nodes, struct node *node)
{
    node->tried = ++nodes->stamp;
}

struct node *nodes_next(struct nodes *nodes)
{
    struct node *next = nodes->list.items;
    for (size_t i = 1; i < nodes->list.count; i++) {
        struct node *node = &nodes->list.items[i];
        if (node->tried < next->tried ||
            (node->tried == next->tried && node->heard > next->heard)) {
            next = node;
        }
    }
    return next;
}

void nodes_forget_tries(struct nodes *nodes)
{
    for (size_t i = 0; i < nodes->list.count; i++) {
        nodes->list.items[i].tried = 0;
    }
}

void nodes_finish(struct nodes *nodes)
{
    for (size_t i = 0; i < nodes->list.count; i++) {
        free(nodes->list.items[i].host);
    }
    ARRAY_FREE(nodes->list);
}
