// Batches: the packets of the protocol, each a MessagePack array of messages.
#pragma once

#include "proto/message.h"

// A batch being written. All zeros is an empty one.
struct batch {
    // Room for the array's header, and then the messages.
    byte_array buffer;
    // How many messages it holds.
    size_t count;
    // Where waypoints are packed until their length is known.
    byte_array scratch;
};

// Encodes a message without checking its values. message_check does that.
void batch_add(struct batch *batch, const struct message *message);

// Appends the messages of another batch, so that a message for many peers is encoded once.
void batch_append(struct batch *batch, const struct batch *other);

// The size of the packet as it stands.
size_t batch_size(const struct batch *batch);

// A quicker figure that is a few bytes too high. Appending one batch to another never exceeds the
// sum of theirs.
static inline size_t batch_size_at_most(const struct batch *batch)
{
    return batch->count > 0 ? batch->buffer.count : 1;
}

// The packet. It is valid until the batch next changes.
struct bytes batch_bytes(struct batch *batch);

// Empties the batch and keeps its memory.
void batch_clear(struct batch *batch);
void batch_finish(struct batch *batch);

// Decodes untrusted packets, one at a time, in memory proportional to their size.
struct batch_reader;

struct batch_reader *batch_reader_create(void);
// Accepts NULL.
void batch_reader_destroy(struct batch_reader *reader);

// Starts on a packet, which must stay in place while it is read. Fails unless it is exactly one
// well-formed MessagePack array.
bool batch_reader_open(struct batch_reader *reader, struct bytes packet, struct error *error);

enum batch_result {
    // Every field is within the limits that message.h and shared/ give: coordinates, radii, speeds,
    // times, sizes and names. It may be a message of either direction, and an outline may still
    // cross itself.
    BATCH_MESSAGE,
    // `error` has the cause. Only `type` and `request` are set, and are 0 if they could not be
    // read. The rest of the batch can still be read.
    BATCH_INVALID,
    BATCH_END,
};

// Decodes the next message, skipping unknown types and extra trailing fields. What the message
// borrows is valid until the next call on this reader.
enum batch_result batch_reader_next(struct batch_reader *reader, struct message *message,
                                    struct error *error);

// Returns true if a reader would accept this message. If not, `error` has the cause that it would
// give.
bool message_check(const struct message *message, struct error *error);
