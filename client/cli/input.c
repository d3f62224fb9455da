// fopencookie is not in POSIX, but glibc and musl both have it.
#define _GNU_SOURCE // NOLINT: the C library chooses this name.
#include "client/cli/input.h"

#include <poll.h>
#include <unistd.h>

static ssize_t read_while_polling(void *context, char *buffer, size_t size)
{
    struct client_session *session = context;
    for (;;) {
        session_poll(session);
        if (session->prints_events && session_is_over(session)) {
            return 0;
        }
        struct pollfd waits[] = {
            {.fd = STDIN_FILENO, .events = POLLIN},
            {.fd = wend_client_socket(session->client), .events = POLLIN},
        };
        if (poll(waits, COUNT_OF(waits), SESSION_WAIT_MS) > 0 && waits[0].revents != 0) {
            return read(STDIN_FILENO, buffer, size);
        }
    }
}

FILE *input_open(struct client_session *session)
{
    FILE *stream = fopencookie(session, "r", (cookie_io_functions_t){.read = read_while_polling});
    if (!stream) {
        // Only a lack of memory makes it fail.
        abort();
    }
    return stream;
}
