#include "net/port.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

bool port_is_free(const char *address, uint16_t port, int type, struct error *error)
{
    struct sockaddr_in wanted;
    // A TCP listener may take a port from connections that are closing.
    int reuse = type == SOCK_STREAM;
    int probe = socket(AF_INET, type, 0);
    bool is_free = probe >= 0 && uv_ip4_addr(address, port, &wanted) == 0 &&
                   setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
                   bind(probe, (const struct sockaddr *)&wanted, sizeof wanted) == 0;
    if (!is_free) {
        error_set(error, "cannot listen on %s:%u (%s): %s", address, port,
                  type == SOCK_STREAM ? "TCP" : "UDP", strerror(errno));
    }
    if (probe >= 0) {
        close(probe);
    }
    return is_free;
}
