#include "nav/zones/queue.h"

void queue_reset(struct bucket_queue *queue, int64_t width)
{
    for (size_t word = 0; word < COUNT_OF(queue->filled); word++) {
        for (uint64_t bits = queue->filled[word]; bits != 0; bits &= bits - 1) {
            queue->heads[word * QUEUE_WORD_BITS + (size_t)__builtin_ctzll(bits)] = 0;
        }
        queue->filled[word] = 0;
    }
    queue->width_bits = QUEUE_WORD_BITS - 1 - __builtin_clzll((uint64_t)width | 1);
    queue->bucket = 0;
    queue->spare = 0;
    queue->far.count = 0;
    ARRAY_RESERVE(queue->blocks, 1);
    queue->blocks.count = 1;
    queue->blocks.items[0].count = QUEUE_BLOCK_SIZE;
}

void queue_finish(struct bucket_queue *queue)
{
    ARRAY_FREE(queue->blocks);
    ARRAY_FREE(queue->far);
}

void queue_add_block(struct bucket_queue *queue, size_t slot)
{
    uint32_t index = queue->spare;
    if (index == 0) {
        ARRAY_RESERVE(queue->blocks, queue->blocks.count + 1);
        index = (uint32_t)queue->blocks.count++;
    } else {
        queue->spare = queue->blocks.items[index].next;
    }
    queue->blocks.items[index].count = 0;
    queue->blocks.items[index].next = queue->heads[slot];
    queue->heads[slot] = index;
    queue->filled[slot / QUEUE_WORD_BITS] |= (uint64_t)1 << slot % QUEUE_WORD_BITS;
}

void queue_push_far(struct bucket_queue *queue, int64_t bucket, struct queue_item item)
{
    heap_push(&queue->far, (struct heap_item){bucket, item.node, item.stamp});
}

// How many buckets lie before the next filled one in the ring, or at least the ring's size.
static size_t empty_run(const struct bucket_queue *queue, size_t slot)
{
    size_t run = 0;
    while (run < QUEUE_RING_SIZE) {
        size_t at = (slot + run) % QUEUE_RING_SIZE;
        uint64_t bits = queue->filled[at / QUEUE_WORD_BITS] >> at % QUEUE_WORD_BITS;
        if (bits != 0) {
            return run + (size_t)__builtin_ctzll(bits);
        }
        run += QUEUE_WORD_BITS - at % QUEUE_WORD_BITS;
    }
    return run;
}

bool queue_advance(struct bucket_queue *queue)
{
    size_t slot = (size_t)queue->bucket % QUEUE_RING_SIZE;
    queue->filled[slot / QUEUE_WORD_BITS] &= ~((uint64_t)1 << slot % QUEUE_WORD_BITS);
    size_t run = empty_run(queue, slot);
    if (run < QUEUE_RING_SIZE) {
        queue->bucket += (int64_t)run;
    } else if (queue->far.count > 0) {
        queue->bucket = queue->far.items[0].key;
    } else {
        return false;
    }
    while (queue->far.count > 0 && queue->far.items[0].key - queue->bucket < QUEUE_RING_SIZE) {
        struct heap_item far = heap_pop(&queue->far);
        queue_push(queue, far.key << queue->width_bits, (struct queue_item){far.id, far.data});
    }
    return true;
}
