// Fuzzes the batch reader. Whatever it accepts must be copied, written and read again unchanged.
#include "proto/batch.h"
#include "tests/fuzz/target.h"

static void require_round_trip(const struct message *message)
{
    struct error error;
    struct message *copy = message_copy(message);
    struct batch first = {0};
    struct batch second = {0};
    batch_add(&first, copy);
    free(copy);
    struct batch_reader *reader = batch_reader_create();
    struct message again;
    require(batch_reader_open(reader, batch_bytes(&first), &error));
    require(batch_reader_next(reader, &again, &error) == BATCH_MESSAGE);
    batch_add(&second, &again);
    struct bytes one = batch_bytes(&first);
    struct bytes other = batch_bytes(&second);
    require(one.size == other.size && memcmp(one.data, other.data, one.size) == 0);
    batch_reader_destroy(reader);
    batch_finish(&first);
    batch_finish(&second);
}

int fuzz_input(const uint8_t *data, size_t size)
{
    struct batch_reader *reader = batch_reader_create();
    struct error error;
    bool goes_on = batch_reader_open(reader, (struct bytes){data, size}, &error);
    while (goes_on) {
        struct message message;
        enum batch_result result = batch_reader_next(reader, &message, &error);
        if (result == BATCH_MESSAGE) {
            require_round_trip(&message);
        }
        goes_on = result != BATCH_END;
    }
    batch_reader_destroy(reader);
    return 0;
}
