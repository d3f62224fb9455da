#include "net/ops/port.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>
#include <uv.h>

int port_bind(const char *address, uint16_t port, int type, struct error *error)
{
    struct sockaddr_in wanted;
    // A TCP listener may take a port from connections that are closing.
    int reuse = type == SOCK_STREAM;
    int bound = socket(AF_INET, type, 0);
    if (bound >= 0 && fcntl(bound, F_SETFD, FD_CLOEXEC) == 0 &&
        uv_ip4_addr(address, port, &wanted) == 0 &&
        setsockopt(bound, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
        bind(bound, (const struct sockaddr *)&wanted, sizeof wanted) == 0) {
        return bound;
    }
    error_set(error, "cannot listen on %s:%u (%s): %s", address, port,
              type == SOCK_STREAM ? "TCP" : "UDP", strerror(errno));
    if (bound >= 0) {
        close(bound);
    }
    return -1;
}

bool port_is_free(const char *address, uint16_t port, int type, struct error *error)
{
    int probe = port_bind(address, port, type, error);
    if (probe >= 0) {
        close(probe);
    }
    return probe >= 0;
}
