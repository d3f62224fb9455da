#include "net/web/allowlist.h"

#include "net/access/policy.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum {
    // The longest domain name, with a scheme and a port.
    NAME_SIZE = 300,
};

// Copies the first item of a list. Returns the rest of it, or NULL after the last item.
static const char *take_item(const char *list, char item[NAME_SIZE])
{
    size_t length = strcspn(list, ",");
    snprintf(item, NAME_SIZE, "%.*s", (int)length, list);
    return list[length] == ',' ? list + length + 1 : NULL;
}

static bool is_listed(const char *list, const char *name)
{
    while (list) {
        char item[NAME_SIZE];
        list = take_item(list, item);
        if (strcmp(item, "*") == 0 || strcasecmp(item, name) == 0) {
            return true;
        }
    }
    return false;
}

// The part of an origin after its scheme, or "" if it has none.
static const char *authority_of(const char *origin)
{
    const char *separator = strstr(origin, "://");
    return separator ? separator + strlen("://") : "";
}

bool allowlist_check(const struct allowlist *allowlist, struct error *error)
{
    char item[NAME_SIZE];
    for (const char *list = allowlist->origins; list;) {
        list = take_item(list, item);
        const char *authority = authority_of(item);
        if (strcmp(item, "*") != 0 &&
            (authority[0] == '\0' || strpbrk(authority, "/*") || strchr(item, ' '))) {
            return error_set(error,
                             "--allow-origin: \"%s\" is not of the form https://HOST[:PORT], "
                             "with nothing after it",
                             item);
        }
    }
    for (const char *list = allowlist->hosts; list;) {
        list = take_item(list, item);
        if (strcmp(item, "*") != 0 && (item[0] == '\0' || strpbrk(item, ":/* "))) {
            return error_set(error, "--allow-host: \"%s\" is not a name with no scheme or port",
                             item);
        }
    }
    return true;
}

static bool is_loopback(const char *name)
{
    struct in_addr address;
    if (inet_pton(AF_INET, name, &address) == 1) {
        return address_is_loopback(ntohl(address.s_addr));
    }
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0;
}

static void drop_port(const char *host, char name[NAME_SIZE])
{
    snprintf(name, NAME_SIZE, "%s", host);
    char *colon = strrchr(name, ':');
    if (colon && colon[1 + strspn(colon + 1, "0123456789")] == '\0') {
        *colon = '\0';
    }
}

// Browsers resolve every name under .localhost to loopback themselves (RFC 6761).
static bool is_on_this_machine(const char *host)
{
    char name[NAME_SIZE];
    drop_port(host, name);
    const char *last_label = strrchr(name, '.');
    return is_loopback(name) || (last_label && strcasecmp(last_label, ".localhost") == 0);
}

bool allowlist_check_private(const struct allowlist *allowlist, struct error *error)
{
    char item[NAME_SIZE];
    for (const char *list = allowlist->origins; list;) {
        list = take_item(list, item);
        if (!is_on_this_machine(authority_of(item))) {
            return error_set(error, "--allow-origin %s lets in pages from other machines", item);
        }
    }
    for (const char *list = allowlist->hosts; list;) {
        list = take_item(list, item);
        if (!is_on_this_machine(item)) {
            return error_set(error, "--allow-host %s lets in other machines through a proxy", item);
        }
    }
    return true;
}

enum http_trust allowlist_trust(const struct allowlist *allowlist,
                                const struct request_source *request, struct error *refusal)
{
    if (!request->host) {
        error_set(refusal, "the request has no Host header");
        return TRUST_FOREIGN;
    }
    char name[NAME_SIZE];
    drop_port(request->host, name);
    if (!is_loopback(name) && strcmp(name, request->own_address) != 0 &&
        !is_listed(allowlist->hosts, name)) {
        error_set(refusal, "this server does not go by the name %s; see --allow-host", name);
        return TRUST_FOREIGN;
    }
    if (request->origin && strcasecmp(authority_of(request->origin), request->host) != 0 &&
        !is_listed(allowlist->origins, request->origin)) {
        error_set(refusal, "pages from %s may not use this server; see --allow-origin",
                  request->origin);
        return TRUST_FOREIGN;
    }
    // A proxy on this machine connects from loopback on behalf of anyone.
    bool local = is_loopback(request->peer_address) && is_loopback(name) && !request->forwarded;
    return local ? TRUST_LOCAL : TRUST_ALLOWED;
}
