// Creates the NATS client, keeps it connected, and starts and stops its threads.
#include "cluster/nats/client_state.h"
#include "cluster/nats/setup.h"

#include <inttypes.h>
#include <sodium.h>
#include <stdio.h>

enum {
    CONNECT_MS = 2000,
    RECONNECT_MS = 200,
    // Three pings with no answer end a connection.
    PING_MS = 1000,
    PINGS_OUT = 3,
    CLOSE_MS = 3000,
    // A server that has refused this node is tried again after this time.
    REOPEN_MS = 1000,
};

bool nats_fail(natsStatus status, const char *doing, struct error *error)
{
    // The library's text begins with a place in its own source, in brackets.
    natsStatus last = NATS_OK;
    const char *detail = nats_GetLastError(&last);
    const char *words = detail && last == status ? strstr(detail, "): ") : NULL;
    return error_set(error, "cannot %s: %s", doing,
                     words ? words + strlen("): ") : natsStatus_GetText(status));
}

static void on_connected(natsConnection *connection, void *context)
{
    (void)connection;
    struct nats_client *nats = context;
    nats->connected = true;
    nats->rewatch = true;
}

static void on_disconnected(natsConnection *connection, void *context)
{
    (void)connection;
    ((struct nats_client *)context)->connected = false;
}

// libnats closes the connection for good when a server refuses it twice for the same cause.
static void on_closed(natsConnection *connection, void *context)
{
    (void)connection;
    struct nats_client *nats = context;
    nats->connected = false;
    nats->is_closed = true;
}

// This handler only keeps libnats from printing. The cluster detects lost messages by itself.
static void on_fault(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *context)
{
    (void)connection;
    (void)subscription;
    (void)status;
    (void)context;
}

static void on_message(natsConnection *connection, natsSubscription *subscription, natsMsg *message,
                       void *context)
{
    (void)connection;
    (void)subscription;
    nats_deliver(context, (struct nats_event){NATS_EVENT_MESSAGE, .message = message});
}

static void set_connection_options(natsOptions *settings, struct nats_client *nats)
{
    natsOptions_SetName(settings, "wend");
    natsOptions_SetTimeout(settings, CONNECT_MS);
    natsOptions_SetWriteDeadline(settings, CONNECT_MS);
    natsOptions_SetMaxReconnect(settings, -1);
    natsOptions_SetReconnectWait(settings, RECONNECT_MS);
    natsOptions_SetReconnectJitter(settings, RECONNECT_MS / 2, RECONNECT_MS / 2);
    natsOptions_SetPingInterval(settings, PING_MS);
    natsOptions_SetMaxPingsOut(settings, PINGS_OUT);
    natsOptions_SetSendAsap(settings, true);
    natsOptions_SetFailRequestsOnDisconnect(settings, true);
    natsOptions_SetMaxPendingMsgs(settings, 1 << 20);
    natsOptions_SetReconnectedCB(settings, on_connected, nats);
    natsOptions_SetDisconnectedCB(settings, on_disconnected, nats);
    natsOptions_SetClosedCB(settings, on_closed, nats);
    natsOptions_SetErrorHandler(settings, on_fault, nats);
}

// A server that requires a client certificate hangs up, or sends a TLS alert that may go unread.
static bool fail_to_connect(natsStatus status, const struct nats_options *options,
                            struct error *error)
{
    struct error cause;
    nats_fail(status, "connect to NATS", &cause);
    bool hung_up = status == NATS_IO_ERROR || status == NATS_CONNECTION_CLOSED ||
                   strstr(cause.text, "got ''") || strstr(cause.text, "alert");
    if (!hung_up) {
        return error_set(error, "%s", cause.text);
    }
    return error_set(error, "%s. The server hung up: %s", cause.text,
                     options->certificate_path
                         ? "it may not trust --nats-cert"
                         : "if it asks for a certificate, give --nats-cert and --nats-key");
}

static bool connect_to_nats(struct nats_client *nats, const struct nats_options *options,
                            struct error *error)
{
    natsOptions *settings = NULL;
    natsStatus status = natsOptions_Create(&settings);
    if (status != NATS_OK) {
        return nats_fail(status, "start the NATS library", error);
    }
    set_connection_options(settings, nats);
    bool set = credentials_apply(settings, options, error);
    status = set ? natsConnection_Connect(&nats->connection, settings) : NATS_OK;
    natsOptions_Destroy(settings);
    if (!set) {
        return false;
    }
    // The error text of libnats would quote the wrong URL, including its password.
    if (status == NATS_INVALID_ARG || status == NATS_ADDRESS_MISSING) {
        return error_set(error, "a URL of NATS looks like nats://HOST:PORT");
    }
    if (status == NATS_NO_SERVER || status == NATS_SYS_ERROR) {
        return error_set(error, "cannot connect to NATS: no server answers there");
    }
    if (status != NATS_OK) {
        return fail_to_connect(status, options, error);
    }
    return natsConnection_GetMaxPayload(nats->connection) >= NATS_PAYLOAD_BYTES ||
           error_set(error, "the NATS server's max_payload must be at least 1 MB, its default");
}

struct nats_subject kv_bucket_name(const struct nats_client *nats, enum bucket bucket)
{
    struct nats_subject name;
    snprintf(name.text, sizeof name.text, "%s-%s", nats->name,
             bucket == BUCKET_WORLD ? "world" : "live");
    return name;
}

struct nats_subject nats_subject_for(const struct nats_client *nats, uint64_t address,
                                     const char *word)
{
    struct nats_subject subject;
    snprintf(subject.text, sizeof subject.text, "wend.%s.%" PRIx64 ".%s", nats->name, address,
             word);
    return subject;
}

static bool subscribe(struct nats_client *nats, struct error *error)
{
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = KV_CALL_MS / 2;
    natsStatus status = natsConnection_JetStream(&nats->jetstream, nats->connection, &options);
    if (status == NATS_OK) {
        status = natsConnection_Subscribe(&nats->inbox, nats->connection,
                                          nats_subject_for(nats, nats->address, "*").text,
                                          on_message, nats);
    }
    return status == NATS_OK || nats_fail(status, "subscribe in NATS", error);
}

static bool open_connection(struct nats_client *nats, struct error *error)
{
    nats->is_closed = false;
    nats->connected = connect_to_nats(nats, &nats->options, error) && subscribe(nats, error);
    return nats->connected;
}

static void close_connection(struct nats_client *nats)
{
    natsSubscription_Destroy(nats->inbox);
    jsCtx_Destroy(nats->jetstream);
    natsConnection_Destroy(nats->connection);
    nats->inbox = NULL;
    nats->jetstream = NULL;
    nats->connection = NULL;
}

void nats_record_fault(struct nats_client *nats, const struct error *fault)
{
    pthread_mutex_lock(&nats->lock);
    nats->fault = *fault;
    pthread_mutex_unlock(&nats->lock);
}

bool nats_take_fault(struct nats_client *nats, struct error *fault)
{
    pthread_mutex_lock(&nats->lock);
    bool has_fault = nats->fault.text[0] != '\0';
    if (has_fault) {
        *fault = nats->fault;
        nats->fault.text[0] = '\0';
    }
    pthread_mutex_unlock(&nats->lock);
    return has_fault;
}

// The credential and certificate files are read again, so an operator can fix them without a
// restart.
void nats_reopen(struct nats_client *nats)
{
    if (!nats->is_closed) {
        return;
    }
    struct error fault;
    const char *cause = NULL;
    if (natsConnection_GetLastError(nats->connection, &cause) != NATS_OK && cause && *cause) {
        error_set(&fault, "NATS has closed the connection: %s", cause);
        nats_record_fault(nats, &fault);
    }
    pthread_rwlock_wrlock(&nats->connection_lock);
    close_connection(nats);
    pthread_rwlock_unlock(&nats->connection_lock);
    // The pause also lets the old connection's last callbacks pass.
    for (int64_t slept_ms = 0; slept_ms < REOPEN_MS && !nats->stopping;
         slept_ms += NATS_THREAD_POLL_MS) {
        nats_Sleep(NATS_THREAD_POLL_MS);
    }
    pthread_rwlock_wrlock(&nats->connection_lock);
    if (!nats->stopping && !open_connection(nats, &fault)) {
        nats_record_fault(nats, &fault);
        nats->is_closed = true;
    }
    pthread_rwlock_unlock(&nats->connection_lock);
}

struct nats_client *nats_client_create(const struct nats_options *options, struct error *error)
{
    struct nats_client *nats = memory_alloc(1, sizeof *nats);
    snprintf(nats->name, sizeof nats->name, "%s", options->name);
    randombytes_buf(&nats->address, sizeof nats->address);
    nats->address = nats->address >> 1 | 1;
    nats->options = *options;
    pthread_rwlock_init(&nats->connection_lock, NULL);
    pthread_mutex_init(&nats->lock, NULL);
    pthread_cond_init(&nats->has_outgoing, NULL);
    pthread_cond_init(&nats->scan_requested, NULL);
    if (!open_connection(nats, error) || !setup_try_subjects(nats, error)) {
        nats_client_destroy(nats);
        return NULL;
    }
    return nats;
}

void nats_client_destroy(struct nats_client *nats)
{
    if (!nats) {
        return;
    }
    nats_stop(nats);
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        kvStore_Destroy(nats->buckets[i]);
    }
    close_connection(nats);
    nats_events_finish(&nats->incoming);
    nats_events_finish(&nats->outgoing);
    nats_events_finish(&nats->polled);
    ARRAY_FREE(nats->calls);
    ARRAY_FREE(nats->decoded);
    // Until the library's own threads have ended, they may still call back.
    if (nats_CloseAndWait(CLOSE_MS) != NATS_TIMEOUT) {
        pthread_cond_destroy(&nats->has_outgoing);
        pthread_cond_destroy(&nats->scan_requested);
        pthread_mutex_destroy(&nats->lock);
        pthread_rwlock_destroy(&nats->connection_lock);
        free(nats);
    }
}

void nats_start(struct nats_client *nats, struct nats_listener listener)
{
    static void *(*const runs[])(void *) = {nats_run_sender, nats_run_watch, nats_run_scans};
    pthread_mutex_lock(&nats->lock);
    nats->listener = listener;
    nats->listening = true;
    pthread_mutex_unlock(&nats->lock);
    for (size_t i = 0; i < COUNT_OF(nats->threads); i++) {
        if (pthread_create(&nats->threads[i], NULL, runs[i], nats) != 0) {
            abort();
        }
    }
    nats->started = true;
}

void nats_stop(struct nats_client *nats)
{
    pthread_mutex_lock(&nats->lock);
    nats->stopping = true;
    nats->listening = false;
    pthread_cond_signal(&nats->has_outgoing);
    pthread_cond_signal(&nats->scan_requested);
    pthread_mutex_unlock(&nats->lock);
    for (size_t i = 0; nats->started && i < COUNT_OF(nats->threads); i++) {
        pthread_join(nats->threads[i], NULL);
    }
    nats->started = false;
}

kvStore *kv_bucket(const struct nats_client *nats, enum bucket bucket)
{
    return nats->buckets[bucket];
}

bool kv_purge_live(struct nats_client *nats, struct error *error)
{
    char stream[2 * NATS_SUBJECT_SIZE];
    snprintf(stream, sizeof stream, "KV_%s", kv_bucket_name(nats, BUCKET_LIVE).text);
    natsStatus status = js_PurgeStream(nats->jetstream, stream, NULL, NULL);
    return status == NATS_OK || nats_fail(status, "empty a bucket in JetStream", error);
}

uint64_t nats_address(const struct nats_client *nats)
{
    return nats->address;
}

bool nats_is_connected(const struct nats_client *nats)
{
    return nats->connected;
}
