// Finds the version of a NATS server.
//
// libnats does not expose it, and asking through NATS needs rights that a node may lack. But a
// server sends its version in the INFO line that opens every connection, before TLS and
// authentication.
#include "cluster/nats/client_state.h"
#include "cluster/nats/setup.h"

#include <jansson.h>
#include <netdb.h>
#include <sodium.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

enum {
    URL_SIZE = 4096,
    INFO_SIZE = 16 * 1024,
    INFO_WAIT_S = 2,
};

// The library's URLs are SCHEME://[SECRET@]HOST:PORT, with an IPv6 host in brackets.
static struct addrinfo *resolve(char *url)
{
    char *before_host = strchr(url, '@') ? strrchr(url, '@') : strrchr(url, '/');
    char *colon = before_host ? strrchr(before_host, ':') : NULL;
    if (!colon) {
        return NULL;
    }
    *colon = '\0';
    char *host = before_host + 1 + (before_host[1] == '[');
    host[strcspn(host, "]")] = '\0';
    struct addrinfo *addresses = NULL;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    return getaddrinfo(host, colon + 1, &hints, &addresses) == 0 ? addresses : NULL;
}

// Connects and reads the server's INFO line. Returns NULL if there is none.
static json_t *read_info(const struct addrinfo *address)
{
    static const char opening[] = "INFO ";
    int descriptor = socket(address->ai_family, address->ai_socktype, address->ai_protocol);
    if (descriptor < 0) {
        return NULL;
    }
    struct timeval wait = {.tv_sec = INFO_WAIT_S};
    setsockopt(descriptor, SOL_SOCKET, SO_SNDTIMEO, &wait, sizeof wait);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &wait, sizeof wait);
    bool connected = connect(descriptor, address->ai_addr, address->ai_addrlen) == 0;
    FILE *stream = connected ? fdopen(descriptor, "r") : NULL;
    if (!stream) {
        close(descriptor);
        return NULL;
    }
    char line[INFO_SIZE];
    bool is_info = fgets(line, sizeof line, stream) && strncmp(line, opening, strlen(opening)) == 0;
    fclose(stream);
    return is_info ? json_loads(line + strlen(opening), 0, NULL) : NULL;
}

// Parses a version such as 2.9.10 or 2.11.0-RC.1.
static bool parse_version(const char *text, struct nats_version *version)
{
    int *const numbers[] = {&version->major, &version->minor, &version->patch};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        char *end = NULL;
        *numbers[i] = (int)strtol(text, &end, 10);
        if (end == text) {
            return false;
        }
        text = end + (*end == '.');
    }
    return true;
}

bool setup_find_version(const struct nats_client *nats, struct nats_version *version)
{
    char url[URL_SIZE] = "";
    natsConnection_GetConnectedUrl(nats->connection, url, sizeof url);
    struct addrinfo *addresses = resolve(url);
    sodium_memzero(url, sizeof url);
    if (!addresses) {
        return false;
    }
    json_t *info = NULL;
    for (const struct addrinfo *each = addresses; each && !info; each = each->ai_next) {
        info = read_info(each);
    }
    freeaddrinfo(addresses);
    const char *text = json_string_value(json_object_get(info, "version"));
    bool found = text && parse_version(text, version);
    json_decref(info);
    return found;
}
