// Applies the options for server URLs, credentials and TLS to a connection.
#include "cluster/nats/client_state.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>

enum {
    URL_LIMIT = 32,
    CREDENTIALS_LIMIT_BYTES = 16 * 1024,
};

static bool set_servers(natsOptions *settings, const char *list, struct error *error)
{
    char *copy = memory_copy_text(list);
    const char *urls[URL_LIMIT + 1];
    int count = 0;
    char *rest = NULL;
    for (char *url = strtok_r(copy, ", ", &rest); url && count <= URL_LIMIT;
         url = strtok_r(NULL, ", ", &rest)) {
        urls[count++] = url;
    }
    bool fits = count > 0 && count <= URL_LIMIT;
    bool set = fits && natsOptions_SetServers(settings, urls, count) == NATS_OK;
    free(copy);
    return set || error_set(error, "give from 1 to %d URLs of NATS servers", URL_LIMIT);
}

static bool read_small_file(const char *path, char *text, size_t capacity, struct error *error)
{
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(text, 1, capacity, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file) {
        fclose(file);
    }
    if (failure || size == capacity) {
        return error_set(error, "%s: %s", path, failure ? strerror(failure) : "it is too long");
    }
    text[size] = '\0';
    return true;
}

// The file is a .creds file, or has one line with `user:password` or a token.
static bool set_credentials(natsOptions *settings, const char *path, struct error *error)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    char text[CREDENTIALS_LIMIT_BYTES];
    if (!read_small_file(path, text, sizeof text, error)) {
        return false;
    }
    natsStatus status = NATS_OK;
    char *line = text + (strncmp(text, byte_order_mark, 3) == 0 ? 3 : 0);
    if (strstr(text, "BEGIN NATS USER JWT")) {
        status = natsOptions_SetUserCredentialsFromFiles(settings, path, NULL);
    } else {
        line += strspn(line, "\r\n");
        line[strcspn(line, "\r\n")] = '\0';
        char *colon = strchr(line, ':');
        if (*line == '\0') {
            return error_set(error, "%s has no credentials in it", path);
        }
        if (colon) {
            *colon = '\0';
        }
        status = colon ? natsOptions_SetUserInfo(settings, line, colon + 1)
                       : natsOptions_SetToken(settings, line);
    }
    sodium_memzero(text, sizeof text);
    return status == NATS_OK ||
           (nats_fail(status, "use it", error) || error_prefix(error, "%s", path));
}

static bool check_readable(const char *path, struct error *error)
{
    FILE *file = path ? fopen(path, "rb") : NULL;
    if (file) {
        fclose(file);
    }
    return !path || file || error_set(error, "%s: %s", path, strerror(errno));
}

static bool set_tls(natsOptions *settings, const struct nats_options *options, struct error *error)
{
    if (!check_readable(options->authority_path, error) ||
        !check_readable(options->certificate_path, error) ||
        !check_readable(options->key_path, error)) {
        return false;
    }
    natsStatus status = NATS_OK;
    if (options->authority_path) {
        status = natsOptions_LoadCATrustedCertificates(settings, options->authority_path);
    }
    if (status == NATS_OK && options->certificate_path) {
        status = natsOptions_LoadCertificatesChain(settings, options->certificate_path,
                                                   options->key_path);
    }
    if (status == NATS_OK &&
        (options->authority_path || options->certificate_path || strstr(options->urls, "tls://"))) {
        status = natsOptions_SetSecure(settings, true);
    }
    return status == NATS_OK || nats_fail(status, "set up TLS", error);
}

bool credentials_apply(natsOptions *settings, const struct nats_options *options,
                       struct error *error)
{
    return set_servers(settings, options->urls, error) && set_tls(settings, options, error) &&
           (!options->credentials_path ||
            set_credentials(settings, options->credentials_path, error));
}
