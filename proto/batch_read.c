#include "proto/batch.h"

#include "proto/decode.h"
#include "proto/scan.h"

#include <string.h>

enum {
    // Enough for a usual message. A larger one takes more, until the next is read.
    ZONE_CHUNK_BYTES = 1024
};

struct batch_reader {
    // The messages still to be read.
    struct bytes rest;
    msgpack_zone zone;
    struct decode_space space;
};

struct batch_reader *batch_reader_create(void)
{
    struct batch_reader *reader = memory_alloc(1, sizeof *reader);
    if (!msgpack_zone_init(&reader->zone, ZONE_CHUNK_BYTES)) {
        abort();
    }
    reader->space.zone = &reader->zone;
    return reader;
}

void batch_reader_destroy(struct batch_reader *reader)
{
    if (reader) {
        msgpack_zone_destroy(&reader->zone);
        ARRAY_FREE(reader->space.points);
        ARRAY_FREE(reader->space.outline);
        free(reader);
    }
}

static struct bytes after(struct bytes bytes, size_t count)
{
    return (struct bytes){bytes.data + count, bytes.size - count};
}

bool batch_reader_open(struct batch_reader *reader, struct bytes packet, struct error *error)
{
    reader->rest = (struct bytes){0};
    size_t size = scan_value(packet);
    if (size == 0) {
        return error_set(error, "the packet is not MessagePack, or is cut short");
    }
    size_t header_size = scan_array_header(packet);
    if (header_size == 0) {
        return error_set(error, "the packet is not an array of messages");
    }
    if (size < packet.size) {
        return error_set(error, "the packet has %zu bytes after its array", packet.size - size);
    }
    reader->rest = after(packet, header_size);
    return true;
}

// Unpacks the value at the front of `rest`, which has been scanned, and steps over it.
static bool take_value(struct batch_reader *reader, struct bytes *rest, msgpack_object *value,
                       struct error *error)
{
    size_t offset = 0;
    msgpack_unpack_return result =
        msgpack_unpack((const char *)rest->data, rest->size, &offset, &reader->zone, value);
    if (result != MSGPACK_UNPACK_SUCCESS && result != MSGPACK_UNPACK_EXTRA_BYTES) {
        return error_set(error, "nests too deeply");
    }
    *rest = after(*rest, offset);
    return true;
}

// Fields are unpacked one by one, so whatever is skipped costs no memory and may hold anything.
static bool read_fields(struct batch_reader *reader, const struct schema *schema, struct bytes rest,
                        struct message *message, struct error *error)
{
    for (size_t i = 0; i < schema->count; i++) {
        const struct schema_field *field = &schema->fields[i];
        msgpack_object value;
        bool is_there = rest.size > 0;
        if ((is_there && !take_value(reader, &rest, &value, error)) ||
            !decode_field(&reader->space, field, is_there ? &value : NULL, message, error)) {
            *message = (struct message){.type = message->type, .request = message->request};
            return error_prefix(error, "%s.%s", schema->name, field->name);
        }
    }
    return true;
}

// Leaves `rest` at the first field.
static bool read_type(struct batch_reader *reader, struct bytes *rest, int64_t *type,
                      struct error *error)
{
    size_t header_size = scan_array_header(*rest);
    *rest = after(*rest, header_size);
    msgpack_object value;
    if (header_size == 0 || rest->size == 0 || !take_value(reader, rest, &value, error) ||
        !decode_integer(&value, 0, INT64_MAX, type, error)) {
        return error_set(error, "a message must be an array that begins with its type's number");
    }
    return true;
}

enum batch_result batch_reader_next(struct batch_reader *reader, struct message *message,
                                    struct error *error)
{
    // The union's largest member is not its first, which is all that an initialiser would clear.
    memset(message, 0, sizeof *message);
    while (reader->rest.size > 0) {
        msgpack_zone_clear(&reader->zone);
        struct bytes fields = {reader->rest.data, scan_value(reader->rest)};
        reader->rest = after(reader->rest, fields.size);
        int64_t type = 0;
        if (!read_type(reader, &fields, &type, error)) {
            return BATCH_INVALID;
        }
        const struct schema *schema = schema_of((uint64_t)type);
        if (schema) {
            message->type = (enum message_type)type;
            bool ok = read_fields(reader, schema, fields, message, error);
            return ok ? BATCH_MESSAGE : BATCH_INVALID;
        }
    }
    return BATCH_END;
}

bool message_check(const struct message *message, struct error *error)
{
    if (!schema_of(message->type)) {
        return error_set(error, "there is no message of type %u", (unsigned)message->type);
    }
    struct batch batch = {0};
    batch_add(&batch, message);
    struct batch_reader *reader = batch_reader_create();
    struct message decoded;
    bool ok = batch_reader_open(reader, batch_bytes(&batch), error) &&
              batch_reader_next(reader, &decoded, error) == BATCH_MESSAGE;
    batch_reader_destroy(reader);
    batch_finish(&batch);
    return ok;
}
