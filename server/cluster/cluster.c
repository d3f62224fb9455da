// A node's life, and how it stands between the server and the simulation.
#include "cluster/state.h"
#include "world/topmost.h"

#include <sodium.h>
#include <stdarg.h>
#include <stdio.h>

void cluster_apply(struct cluster *cluster, struct sim_input input)
{
    const struct sim_driver *inner = &cluster->inner;
    input.time_ms = cluster->world_ms;
    if (inner->apply) {
        input.time_ms -= inner->time_ms(inner->context, 0);
        inner->apply(inner->context, &input);
    } else {
        sim_apply(cluster->sim, &input);
    }
}

void cluster_tell(struct cluster *cluster, uint32_t peer, struct message message)
{
    cluster->server.emit(cluster->server.context,
                         &(struct sim_event){cluster->world_ms, peer, &message});
}

void cluster_refuse(struct cluster *cluster, uint32_t peer, uint32_t request, enum refusal code,
                    const char *cause)
{
    cluster_tell(cluster, peer, (struct message){MESSAGE_ERROR, request, .error = {code, cause}});
}

void cluster_say(const struct cluster *cluster, enum cluster_tone tone, const char *format, ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cluster->options.say(tone, text);
}

bool cluster_is_late(const struct cluster *cluster)
{
    return bus_clock_ms() - cluster->now_ms >= TURN_MS;
}

struct codec cluster_writer(struct cluster *cluster)
{
    cluster->value.count = 0;
    return codec_writer(&cluster->value);
}

struct bytes cluster_pack(struct cluster *cluster, const struct message *message)
{
    batch_clear(&cluster->batch);
    batch_add(&cluster->batch, message);
    return batch_bytes(&cluster->batch);
}

struct message *cluster_unpack(struct cluster *cluster, struct bytes packet)
{
    struct error error;
    struct message message;
    bool read = batch_reader_open(cluster->reader, packet, &error) &&
                batch_reader_next(cluster->reader, &message, &error) == BATCH_MESSAGE;
    return read ? message_copy(&message) : NULL;
}

int64_t cluster_epoch_ms(const struct cluster *cluster)
{
    return cluster->charter.epoch_ms;
}

static int64_t world_ms_at(const struct cluster *cluster, int64_t now_ms)
{
    return max_i64(now_ms + cluster->clock.skew_ms - cluster->charter.epoch_ms, cluster->world_ms);
}

int64_t cluster_time_ms(const struct cluster *cluster)
{
    return world_ms_at(cluster, bus_clock_ms());
}

// The lease is checked before the simulation sees the time, however long the node was paused.
static void advance(struct cluster *cluster)
{
    int64_t now_ms = bus_clock_ms();
    if (cluster->tending || now_ms == cluster->now_ms) {
        return;
    }
    cluster->now_ms = now_ms;
    leases_check(cluster);
    cluster->world_ms = world_ms_at(cluster, now_ms);
    cluster_apply(cluster, (struct sim_input){.kind = SIM_INPUT_TIME});
}

static void emit(void *context, const struct sim_event *event)
{
    struct cluster *cluster = context;
    if (event->peer == SIM_EVERYONE) {
        wards_observe(cluster, event->message);
    } else if (relay_answer(cluster, event->peer, event->message)) {
        return;
    }
    cluster->server.emit(cluster->server.context, event);
}

static void time_plan(void *context, enum sim_plan_mark mark)
{
    const struct sim_options *server = &((struct cluster *)context)->server;
    if (server->timing) {
        server->timing(server->context, mark);
    }
}

static struct sim *create(void *context, const struct world *world, struct nav *nav,
                          struct sim_options server, struct error *error)
{
    struct cluster *cluster = context;
    const struct sim_driver *inner = &cluster->inner;
    struct sim_options own = {.emit = emit, .timing = time_plan, .context = cluster};
    cluster->server = server;
    cluster->sim = inner->create ? inner->create(inner->context, world, nav, own, error)
                                 : sim_create(world, nav, own, error);
    return cluster->sim;
}

static void apply(void *context, const struct sim_input *input)
{
    struct cluster *cluster = context;
    advance(cluster);
    if (input->kind == SIM_INPUT_REQUEST) {
        relay_request(cluster, members_at(cluster, input->peer), input->message);
    } else if (input->kind != SIM_INPUT_TIME) {
        cluster_apply(cluster, *input);
    }
}

static int64_t time_ms(void *context, int64_t now_ms)
{
    (void)now_ms;
    return cluster_time_ms(context);
}

static void greet_peer(void *context, uint32_t peer)
{
    member_name_nodes(context, peer);
}

static const char *trouble(void *context)
{
    const struct cluster *cluster = context;
    const struct sim_driver *inner = &cluster->inner;
    if (cluster->trouble.text[0] != '\0') {
        return cluster->trouble.text;
    }
    return inner->trouble ? inner->trouble(inner->context) : NULL;
}

static void hear_letter(void *context, struct bytes letter)
{
    fellows_read(context, letter);
}

static void hear_change(void *context, const struct bus_entry *entry)
{
    struct cluster *cluster = context;
    uint64_t number = 0;
    cluster->world_revision = entry->revision;
    cluster->world_heard_ms = cluster->now_ms;
    if (key_number(entry->key, NODE_PREFIX, &number)) {
        leases_hear(cluster, number, entry);
    } else if (key_number(entry->key, REGION_PREFIX, &number)) {
        tenure_hear(cluster, number, entry);
    } else if (key_number(entry->key, EDIT_PREFIX, &number)) {
        changes_hear(cluster, number, entry);
    } else if (strcmp(entry->key, IDS_KEY) == 0) {
        ids_hear(cluster, entry);
    } else if (strcmp(entry->key, CHARTER_KEY) == 0) {
        charter_hear(cluster, entry);
    }
}

static void hear_find(void *context, const struct bus_entry *entry)
{
    rescue_hear_find(context, entry);
}

static void hear_scan_end(void *context, bool is_whole)
{
    rescue_hear_end(context, is_whole);
}

static void open_doors(void *context, struct session_host session_host,
                       struct server_endpoint server_endpoint)
{
    struct cluster *cluster = context;
    cluster->session_host = session_host;
    advance(cluster);
    cluster->world_heard_ms = cluster->now_ms;
    cluster->fellows.asked = 1;
    cluster_enter_stage(cluster, STAGE_STARTING);
    leases_open(cluster, &server_endpoint);
    bus_start(cluster->bus,
              (struct bus_listener){hear_letter, hear_change, hear_find, hear_scan_end, cluster,
                                    server_endpoint.wake, server_endpoint.server});
}

static void close_doors(void *context)
{
    bus_stop(((struct cluster *)context)->bus);
}

static enum session_store_state tend(void *context)
{
    struct cluster *cluster = context;
    advance(cluster);
    cluster->tending = true;
    bus_poll(cluster->bus, bus_clock_ms() + TURN_MS / 2);
    stages_tend(cluster);
    ids_tend(cluster);
    leases_tend(cluster);
    tenure_tend(cluster);
    rescue_tend(cluster);
    changes_tend(cluster);
    arrivals_tend(cluster);
    members_tend(cluster);
    relay_tend(cluster);
    wards_tend(cluster);
    wants_tend(cluster);
    fellows_flush(cluster);
    cluster->tending = false;
    if (cluster->stage == STAGE_ENDED) {
        return SESSION_STORE_ENDED;
    }
    return cluster->has_served ? SESSION_STORE_SERVING : SESSION_STORE_STARTING;
}

static enum refusal greet(void *context, const struct login_request *login_request,
                          struct error *error)
{
    advance(context);
    return arrivals_greet(context, login_request, error);
}

static void leave(void *context, uint32_t peer)
{
    member_end(context, members_at(context, peer));
}

static void stop(void *context)
{
    cluster_enter_stage(context, STAGE_STOPPING);
}

struct sim_driver cluster_driver(struct cluster *cluster, struct sim_driver inner)
{
    static const struct session_store session_store = {
        open_doors, close_doors, tend, greet, leave, stop, cluster_report};
    cluster->inner = inner;
    cluster->world_ms = inner.time_ms ? inner.time_ms(inner.context, 0) : 0;
    return (struct sim_driver){
        create, apply, time_ms, greet_peer, cluster, trouble, .session_store = &session_store};
}

struct cluster *cluster_create(const struct world *world, struct cluster_options options,
                               struct error *error)
{
    if (sodium_init() < 0) {
        error_set(error, "cannot start libsodium");
        return NULL;
    }
    struct cluster *cluster = memory_alloc(1, sizeof *cluster);
    cluster->options = options;
    cluster->reader = batch_reader_create();
    cluster->bus = bus_create(&options.nats, error);
    if (!cluster->bus || !charter_sign(cluster, error)) {
        cluster_destroy(cluster, error);
        return NULL;
    }
    cluster->regions =
        (struct regions){world_bounds(world), cluster->charter.columns, cluster->charter.rows};
    return cluster;
}

bool cluster_destroy(struct cluster *cluster, struct error *error)
{
    if (!cluster) {
        return true;
    }
    bool ended_well = cluster->fault.text[0] == '\0';
    if (!ended_well) {
        *error = cluster->fault;
    }
    bus_destroy(cluster->bus);
    table_finish(&cluster->leases.dead, NULL);
    fellows_finish(&cluster->fellows);
    changes_finish(&cluster->changes);
    members_finish(&cluster->members);
    wards_finish(&cluster->wards);
    relay_finish(&cluster->relay);
    wishes_finish(&cluster->wants.wishes);
    ARRAY_FREE(cluster->wants.told);
    ARRAY_FREE(cluster->value);
    batch_finish(&cluster->batch);
    batch_reader_destroy(cluster->reader);
    free(cluster);
    return ended_well;
}
