// The bus's life: connecting, and the threads.
#include "cluster/bus/bus_state.h"
#include "cluster/bus/setup.h"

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
    // A server that has turned this node away is tried again after this.
    REOPEN_MS = 1000,
};

bool bus_fail(natsStatus status, const char *doing, struct error *error)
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
    struct bus *bus = context;
    bus->connected = true;
    bus->rewatch = true;
}

static void on_disconnected(natsConnection *connection, void *context)
{
    (void)connection;
    ((struct bus *)context)->connected = false;
}

// The library gives up for good when a server turns it away twice for the same cause.
static void on_closed(natsConnection *connection, void *context)
{
    (void)connection;
    struct bus *bus = context;
    bus->connected = false;
    bus->is_closed = true;
}

// Whatever is lost is found missing elsewhere. With no handler, the library would print.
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
    bus_deliver(context, (struct parcel){PARCEL_MESSAGE, .message = message});
}

static void set_habits(natsOptions *settings, struct bus *bus)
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
    natsOptions_SetReconnectedCB(settings, on_connected, bus);
    natsOptions_SetDisconnectedCB(settings, on_disconnected, bus);
    natsOptions_SetClosedCB(settings, on_closed, bus);
    natsOptions_SetErrorHandler(settings, on_fault, bus);
}

// A server that misses a certificate hangs up, or sends an alert of TLS that may not be read.
static bool fail_to_connect(natsStatus status, const struct nats_options *options,
                            struct error *error)
{
    struct error cause;
    bus_fail(status, "connect to NATS", &cause);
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

static bool connect_to_nats(struct bus *bus, const struct nats_options *options,
                            struct error *error)
{
    natsOptions *settings = NULL;
    natsStatus status = natsOptions_Create(&settings);
    if (status != NATS_OK) {
        return bus_fail(status, "start the NATS library", error);
    }
    set_habits(settings, bus);
    bool set = credentials_apply(settings, options, error);
    status = set ? natsConnection_Connect(&bus->connection, settings) : NATS_OK;
    natsOptions_Destroy(settings);
    if (!set) {
        return false;
    }
    // The library would quote a wrong URL, password and all.
    if (status == NATS_INVALID_ARG || status == NATS_ADDRESS_MISSING) {
        return error_set(error, "a URL of NATS looks like nats://HOST:PORT");
    }
    if (status == NATS_NO_SERVER || status == NATS_SYS_ERROR) {
        return error_set(error, "cannot connect to NATS: no server answers there");
    }
    if (status != NATS_OK) {
        return fail_to_connect(status, options, error);
    }
    return natsConnection_GetMaxPayload(bus->connection) >= BUS_PAYLOAD_BYTES ||
           error_set(error, "the NATS server's max_payload must be at least 1 MB, its default");
}

struct bus_subject bus_bucket_name(const struct bus *bus, enum bucket bucket)
{
    struct bus_subject name;
    snprintf(name.text, sizeof name.text, "%s-%s", bus->name,
             bucket == BUCKET_WORLD ? "world" : "live");
    return name;
}

struct bus_subject bus_subject_for(const struct bus *bus, uint64_t address, const char *word)
{
    struct bus_subject subject;
    snprintf(subject.text, sizeof subject.text, "wend.%s.%" PRIx64 ".%s", bus->name, address, word);
    return subject;
}

static bool subscribe(struct bus *bus, struct error *error)
{
    jsOptions options;
    jsOptions_Init(&options);
    options.Wait = BUS_CALL_MS / 2;
    natsStatus status = natsConnection_JetStream(&bus->jetstream, bus->connection, &options);
    if (status == NATS_OK) {
        status =
            natsConnection_Subscribe(&bus->inbox, bus->connection,
                                     bus_subject_for(bus, bus->address, "*").text, on_message, bus);
    }
    return status == NATS_OK || bus_fail(status, "subscribe in NATS", error);
}

static bool open_connection(struct bus *bus, struct error *error)
{
    bus->is_closed = false;
    bus->connected = connect_to_nats(bus, &bus->options, error) && subscribe(bus, error);
    return bus->connected;
}

static void close_connection(struct bus *bus)
{
    natsSubscription_Destroy(bus->inbox);
    jsCtx_Destroy(bus->jetstream);
    natsConnection_Destroy(bus->connection);
    bus->inbox = NULL;
    bus->jetstream = NULL;
    bus->connection = NULL;
}

void bus_note_fault(struct bus *bus, const struct error *fault)
{
    pthread_mutex_lock(&bus->lock);
    bus->fault = *fault;
    pthread_mutex_unlock(&bus->lock);
}

bool bus_take_fault(struct bus *bus, struct error *fault)
{
    pthread_mutex_lock(&bus->lock);
    bool has_fault = bus->fault.text[0] != '\0';
    if (has_fault) {
        *fault = bus->fault;
        bus->fault.text[0] = '\0';
    }
    pthread_mutex_unlock(&bus->lock);
    return has_fault;
}

// The files of credentials and certificates are read anew, so they can be mended meanwhile.
void bus_reopen(struct bus *bus)
{
    if (!bus->is_closed) {
        return;
    }
    struct error fault;
    const char *cause = NULL;
    if (natsConnection_GetLastError(bus->connection, &cause) != NATS_OK && cause && *cause) {
        error_set(&fault, "NATS has closed the connection: %s", cause);
        bus_note_fault(bus, &fault);
    }
    pthread_rwlock_wrlock(&bus->connection_lock);
    close_connection(bus);
    pthread_rwlock_unlock(&bus->connection_lock);
    // The pause also lets the old connection's last callbacks pass.
    for (int64_t slept_ms = 0; slept_ms < REOPEN_MS && !bus->stopping; slept_ms += BUS_NAP_MS) {
        nats_Sleep(BUS_NAP_MS);
    }
    pthread_rwlock_wrlock(&bus->connection_lock);
    if (!bus->stopping && !open_connection(bus, &fault)) {
        bus_note_fault(bus, &fault);
        bus->is_closed = true;
    }
    pthread_rwlock_unlock(&bus->connection_lock);
}

struct bus *bus_create(const struct nats_options *options, struct error *error)
{
    struct bus *bus = memory_alloc(1, sizeof *bus);
    snprintf(bus->name, sizeof bus->name, "%s", options->name);
    randombytes_buf(&bus->address, sizeof bus->address);
    bus->address = bus->address >> 1 | 1;
    bus->options = *options;
    pthread_rwlock_init(&bus->connection_lock, NULL);
    pthread_mutex_init(&bus->lock, NULL);
    pthread_cond_init(&bus->posted, NULL);
    pthread_cond_init(&bus->asked, NULL);
    if (!open_connection(bus, error) || !setup_try_subjects(bus, error)) {
        bus_destroy(bus);
        return NULL;
    }
    return bus;
}

void bus_destroy(struct bus *bus)
{
    if (!bus) {
        return;
    }
    bus_stop(bus);
    for (size_t i = 0; i < BUCKET_COUNT; i++) {
        kvStore_Destroy(bus->buckets[i]);
    }
    close_connection(bus);
    parcels_finish(&bus->incoming);
    parcels_finish(&bus->outgoing);
    parcels_finish(&bus->polled);
    ARRAY_FREE(bus->calls);
    ARRAY_FREE(bus->decoded);
    // Until the library's own threads have ended, they may still call back.
    if (nats_CloseAndWait(CLOSE_MS) != NATS_TIMEOUT) {
        pthread_cond_destroy(&bus->posted);
        pthread_cond_destroy(&bus->asked);
        pthread_mutex_destroy(&bus->lock);
        pthread_rwlock_destroy(&bus->connection_lock);
        free(bus);
    }
}

void bus_start(struct bus *bus, struct bus_listener listener)
{
    static void *(*const runs[])(void *) = {bus_run_sender, bus_run_watch, bus_run_scans};
    pthread_mutex_lock(&bus->lock);
    bus->listener = listener;
    bus->listening = true;
    pthread_mutex_unlock(&bus->lock);
    for (size_t i = 0; i < COUNT_OF(bus->threads); i++) {
        if (pthread_create(&bus->threads[i], NULL, runs[i], bus) != 0) {
            abort();
        }
    }
    bus->started = true;
}

void bus_stop(struct bus *bus)
{
    pthread_mutex_lock(&bus->lock);
    bus->stopping = true;
    bus->listening = false;
    pthread_cond_signal(&bus->posted);
    pthread_cond_signal(&bus->asked);
    pthread_mutex_unlock(&bus->lock);
    for (size_t i = 0; bus->started && i < COUNT_OF(bus->threads); i++) {
        pthread_join(bus->threads[i], NULL);
    }
    bus->started = false;
}

kvStore *bus_bucket(const struct bus *bus, enum bucket bucket)
{
    return bus->buckets[bucket];
}

bool bus_empty_live(struct bus *bus, struct error *error)
{
    char stream[2 * BUS_SUBJECT_SIZE];
    snprintf(stream, sizeof stream, "KV_%s", bus_bucket_name(bus, BUCKET_LIVE).text);
    natsStatus status = js_PurgeStream(bus->jetstream, stream, NULL, NULL);
    return status == NATS_OK || bus_fail(status, "empty a bucket in JetStream", error);
}

uint64_t bus_address(const struct bus *bus)
{
    return bus->address;
}

bool bus_is_connected(const struct bus *bus)
{
    return bus->connected;
}
