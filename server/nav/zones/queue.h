// A bucket queue: the front of a wave, or the open list of a search.
//
// Keys are grouped into buckets of one width, and the lowest bucket is emptied first, in no useful
// order. If no step is smaller than that width, whatever is popped is final, as in Dijkstra's
// algorithm. Otherwise a search must be ready to lower a label and push it again.
//
// A ring holds the nearest buckets. Keys beyond it wait in a heap, so any spread of costs works.
#pragma once

#include "shared/base/heap.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    QUEUE_RING_SIZE = 512,
    QUEUE_WORD_BITS = 64,
    QUEUE_BLOCK_SIZE = 31,
};

struct queue_item {
    uint32_t node;
    // The low bits of the node's label when it was pushed. If they have changed, the item is stale.
    uint32_t stamp;
};

struct queue_block {
    uint32_t count;
    uint32_t next;
    struct queue_item items[QUEUE_BLOCK_SIZE];
};

// A zeroed struct is ready for queue_reset.
struct bucket_queue {
    int width_bits;
    int64_t bucket;
    // Lists of blocks. Block 0 ends a list, and always looks full.
    uint32_t heads[QUEUE_RING_SIZE];
    uint32_t spare;
    uint64_t filled[QUEUE_RING_SIZE / QUEUE_WORD_BITS];
    ARRAY(struct queue_block) blocks;
    // The items beyond the ring, keyed by bucket.
    min_heap far;
};

// Empties the queue. Its buckets become as wide as they can be without exceeding `width`.
void queue_reset(struct bucket_queue *queue, int64_t width);
void queue_finish(struct bucket_queue *queue);

// The slow halves of queue_push and queue_pop.
void queue_push_far(struct bucket_queue *queue, int64_t bucket, struct queue_item item);
void queue_add_block(struct bucket_queue *queue, size_t slot);
bool queue_advance(struct bucket_queue *queue);

// A key below the current bucket joins that bucket.
static inline void queue_push(struct bucket_queue *queue, int64_t key, struct queue_item item)
{
    int64_t bucket = key >> queue->width_bits;
    bucket = bucket < queue->bucket ? queue->bucket : bucket;
    if (bucket - queue->bucket >= QUEUE_RING_SIZE) {
        queue_push_far(queue, bucket, item);
        return;
    }
    size_t slot = (size_t)bucket % QUEUE_RING_SIZE;
    if (queue->blocks.items[queue->heads[slot]].count == QUEUE_BLOCK_SIZE) {
        queue_add_block(queue, slot);
    }
    struct queue_block *block = &queue->blocks.items[queue->heads[slot]];
    block->items[block->count++] = item;
}

// Returns false if the queue is empty.
static inline bool queue_pop(struct bucket_queue *queue, struct queue_item *item)
{
    if (queue->heads[(size_t)queue->bucket % QUEUE_RING_SIZE] == 0 && !queue_advance(queue)) {
        return false;
    }
    uint32_t *head = &queue->heads[(size_t)queue->bucket % QUEUE_RING_SIZE];
    uint32_t index = *head;
    struct queue_block *block = &queue->blocks.items[index];
    *item = block->items[--block->count];
    if (block->count == 0) {
        *head = block->next;
        block->next = queue->spare;
        queue->spare = index;
    }
    return true;
}

// Where the current bucket begins.
static inline int64_t queue_floor(const struct bucket_queue *queue)
{
    return queue->bucket << queue->width_bits;
}
