// Connects the parts of a node to each other, to the server and to the simulation.
#include "cluster/cluster.h"

#include "cluster/authority/authority.h"
#include "cluster/authority/failover.h"
#include "cluster/authority/ids.h"
#include "cluster/authority/relay.h"
#include "cluster/authority/stored_players.h"
#include "cluster/edits/edit_store.h"
#include "cluster/lifecycle.h"
#include "cluster/membership/config.h"
#include "cluster/membership/leases.h"
#include "cluster/membership/nodes.h"
#include "cluster/membership/region_leases.h"
#include "cluster/replication/game_events.h"
#include "cluster/replication/replication.h"
#include "cluster/replication/subscriptions.h"
#include "cluster/sessions/sessions.h"
#include "world/topmost.h"

#include <sodium.h>

enum {
    // An input whose time is older than this counts as this old.
    INPUT_AGE_LIMIT_MS = 20,
};

int64_t cluster_epoch_ms(const struct cluster *cluster)
{
    return cluster->config.epoch_ms;
}

static int64_t world_ms_at(const struct cluster *cluster, int64_t now_ms)
{
    return max_i64(now_ms + cluster->clock.skew_ms - cluster->config.epoch_ms, cluster->world_ms);
}

int64_t cluster_time_ms(const struct cluster *cluster)
{
    return world_ms_at(cluster, nats_clock_ms());
}

// Advances the clocks. The lease is checked before the simulation sees the new time, so that a node
// that was paused does not act on an expired lease.
static void advance(struct cluster *cluster, int64_t world_ms)
{
    int64_t now_ms = nats_clock_ms();
    if (cluster->is_updating || (now_ms == cluster->now_ms && world_ms == cluster->world_ms)) {
        return;
    }
    cluster->now_ms = now_ms;
    leases_check(cluster);
    cluster->world_ms = world_ms;
    cluster_apply(cluster, (struct sim_input){.kind = SIM_INPUT_TIME});
}

static void emit(void *context, const struct sim_event *event)
{
    struct cluster *cluster = context;
    enum message_type type = event->message->type;
    if (type == MESSAGE_ENTERED || type == MESSAGE_EXITED) {
        game_events_share_crossing(cluster, event->message);
    } else if (event->peer == SIM_EVERYONE) {
        review_event(cluster, event->message);
    } else if (relay_intercept_answer(cluster, event->peer, event->message)) {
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

// A stamped command is passed in a few milliseconds after its time, and must start at that time. No
// time by the server's clock lies in the future, so the least difference shows where it began.
static int64_t time_ms(void *context, int64_t server_ms)
{
    struct cluster *cluster = context;
    int64_t now_ms = nats_clock_ms();
    int64_t start_ms = clamp_i64(cluster->server_start_ms, now_ms - server_ms - INPUT_AGE_LIMIT_MS,
                                 now_ms - server_ms);
    cluster->server_start_ms = min_i64(cluster->server_start_ms, start_ms);
    return world_ms_at(cluster, start_ms + server_ms);
}

static void apply(void *context, const struct sim_input *input)
{
    struct cluster *cluster = context;
    advance(cluster, time_ms(cluster, input->time_ms));
    if (input->kind == SIM_INPUT_REQUEST) {
        requests_submit(cluster, cluster_session_at(cluster, input->peer), input->message);
    } else if (input->kind != SIM_INPUT_TIME) {
        cluster_apply(cluster, *input);
    }
}

static void announce_nodes(void *context, uint32_t peer)
{
    redirects_announce_nodes(context, peer);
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

static void on_item(struct cluster *cluster, struct cluster_node *node,
                    const struct node_item *item)
{
    switch (item->kind) {
    case ITEM_SUBSCRIPTION:
        subscriptions_on_item(cluster, node, item->bytes);
        break;
    case ITEM_RESYNC_DONE:
        break;
    case ITEM_UPDATE:
    case ITEM_GONE:
        claims_yield_if_superseded(cluster, item);
        ghosts_on_item(cluster, node, item);
        break;
    case ITEM_OFFER:
    case ITEM_SUBSCRIBER:
        offers_on_item(cluster, node, item);
        break;
    case ITEM_REQUEST:
    case ITEM_RECEIPT:
    case ITEM_ANSWER:
        relay_on_item(cluster, node, item);
        break;
    case ITEM_GAME_EVENT:
    case ITEM_GAME_EVENT_ACK:
        game_events_on_item(cluster, node, item);
        break;
    case ITEM_EVENTS_PAUSED:
        paused_events_on_item(cluster, item);
        break;
    case ITEM_SESSION_CHANGED:
        cluster_reread_session(cluster, item->session_id);
        break;
    }
}

static void on_resync(struct cluster *cluster, struct cluster_node *node)
{
    subscriptions_send(cluster, node);
    replication_review_node(cluster, node, true);
    game_events_resend(cluster, node);
}

static void on_node_leaving(struct cluster *cluster, const struct cluster_node *node)
{
    replication_forget_node(cluster, node);
    ghosts_set_stale(cluster, node->id);
    relay_fail_requests(cluster, node->id);
}

static void on_messages_lost(struct cluster *cluster, const struct cluster_node *node)
{
    ghosts_set_stale(cluster, 0);
    relay_fail_requests(cluster, node->id);
}

static const struct membership_listener MEMBERSHIP_LISTENER = {
    .item = on_item,
    .resync = on_resync,
    .messages_lost = on_messages_lost,
    .leaving = on_node_leaving,
    .list_changed = redirects_announce_to_all,
    .lease_lost = claims_suspend_all,
    .failover_due = failover_schedule,
};

static void on_node_message(void *context, struct bytes message)
{
    nodes_on_message(context, message);
}

static void on_change(void *context, const struct kv_entry *entry)
{
    struct cluster *cluster = context;
    uint64_t number = 0;
    cluster->world_revision = entry->revision;
    cluster->world_seen_ms = cluster->now_ms;
    if (key_number(entry->key, NODE_PREFIX, &number)) {
        leases_on_change(cluster, number, entry);
    } else if (key_number(entry->key, REGION_PREFIX, &number)) {
        region_leases_on_change(cluster, number, entry);
    } else if (key_number(entry->key, EDIT_PREFIX, &number)) {
        edit_store_on_change(cluster, number, entry);
    } else if (strcmp(entry->key, IDS_KEY) == 0) {
        ids_on_change(cluster, entry);
    } else if (strcmp(entry->key, CONFIG_KEY) == 0) {
        cluster_config_on_change(cluster, entry);
    }
}

static void on_scan_entry(void *context, const struct kv_entry *entry)
{
    failover_on_scan_entry(context, entry);
}

static void on_scan_end(void *context, bool is_complete)
{
    failover_on_scan_end(context, is_complete);
}

static void open_store(void *context, struct session_host session_host,
                       struct server_endpoint server_endpoint)
{
    struct cluster *cluster = context;
    cluster->session_host = session_host;
    advance(cluster, cluster_time_ms(cluster));
    cluster->world_seen_ms = cluster->now_ms;
    cluster->nodes->resync_number = 1;
    cluster_enter_stage(cluster, STAGE_STARTING);
    leases_open(cluster, &server_endpoint);
    nats_start(cluster->nats,
               (struct nats_listener){on_node_message, on_change, on_scan_entry, on_scan_end,
                                      cluster, server_endpoint.wake, server_endpoint.server});
}

static void close_store(void *context)
{
    nats_stop(((struct cluster *)context)->nats);
}

static enum session_store_state update(void *context)
{
    struct cluster *cluster = context;
    advance(cluster, cluster_time_ms(cluster));
    cluster->is_updating = true;
    nats_poll(cluster->nats, nats_clock_ms() + UPDATE_BUDGET_MS / 2);
    lifecycle_update(cluster);
    ids_update(cluster);
    // A recording can take ghosts only once its ids come in blocks, so the node joins after that.
    leases_update(cluster, cluster->ids->has_block);
    region_leases_update(cluster);
    failover_update(cluster);
    edit_store_update(cluster);
    cluster_logins_update(cluster);
    session_records_update(cluster);
    relay_update(cluster);
    review_characters(cluster);
    stored_players_update(cluster);
    game_events_update(cluster);
    paused_events_update(cluster);
    subscriptions_update(cluster);
    nodes_flush(cluster);
    cluster->is_updating = false;
    if (cluster->stage == STAGE_ENDED) {
        return SESSION_STORE_ENDED;
    }
    return cluster->has_served ? SESSION_STORE_SERVING : SESSION_STORE_STARTING;
}

static enum refusal begin_login(void *context, const struct login_request *login_request,
                                struct error *error)
{
    advance(context, cluster_time_ms(context));
    return cluster_login_begin(context, login_request, error);
}

static void leave(void *context, uint32_t peer)
{
    cluster_end_session(context, cluster_session_at(context, peer));
}

static void share(void *context, const struct game_message *message)
{
    game_events_share_message(context, message);
}

static void stop(void *context)
{
    cluster_enter_stage(context, STAGE_STOPPING);
}

static void report_metrics(void *context,
                           void (*print)(void *page, struct metric_sample metric_sample),
                           void *page)
{
    const struct cluster *cluster = context;
    const struct cluster_counters *counters = &cluster->counters;
    struct nats_traffic traffic = nats_traffic(cluster->nats);
    const struct metric_sample metrics[] = {
        {"wend_cluster_nodes", "Living nodes, with this one.", (double)cluster->nodes->count + 1},
        {"wend_cluster_regions", "Regions that this node holds.",
         (double)cluster->region_leases->own_count},
        {"wend_cluster_vacant_regions", "Regions that no node holds.",
         (double)region_leases_count_vacant(cluster)},
        {"wend_cluster_held_characters", "Characters that this node acts for.",
         (double)cluster_count_characters(cluster, CHARACTER_AUTHORITATIVE)},
        {"wend_cluster_clock_offset_seconds", "How far this machine's clock is ahead of NATS's.",
         (double)shared_clock_offset_ms(&cluster->clock) / 1e3},
        {"wend_cluster_handed_out_total", "Characters handed to other nodes.",
         (double)counters->handed_out},
        {"wend_cluster_handed_in_total", "Characters handed to this node.",
         (double)counters->handed_in},
        {"wend_cluster_rescued_total", "Characters taken over from dead nodes.",
         (double)counters->failed_over},
        {"wend_cluster_relayed_total", "Commands passed on to other nodes.",
         (double)counters->relayed},
        {"wend_cluster_gaps_total", "Gaps found in other nodes' news.", (double)counters->gaps},
        {"wend_cluster_news_bytes_total", "Bytes sent straight to other nodes.",
         (double)counters->message_bytes},
        {"wend_cluster_writes_total", "Writes to JetStream.", (double)traffic.writes},
        {"wend_cluster_sent_bytes_total", "Subjects and payloads sent to NATS.",
         (double)traffic.sent_bytes},
        {"wend_cluster_received_bytes_total", "Subjects and payloads read from NATS.",
         (double)traffic.received_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(metrics); i++) {
        print(page, metrics[i]);
    }
}

struct sim_driver cluster_driver(struct cluster *cluster, struct sim_driver inner)
{
    static const struct session_store session_store = {
        open_store, close_store, update, begin_login, leave, share, stop, report_metrics};
    cluster->inner = inner;
    cluster->server_start_ms = INT64_MAX;
    cluster->world_ms = inner.time_ms ? inner.time_ms(inner.context, 0) : 0;
    return (struct sim_driver){
        create, apply, time_ms, announce_nodes, cluster, trouble, .session_store = &session_store};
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
    cluster->leases = memory_alloc(1, sizeof *cluster->leases);
    cluster->nodes = memory_alloc(1, sizeof *cluster->nodes);
    cluster->region_leases = memory_alloc(1, sizeof *cluster->region_leases);
    cluster->edit_store = memory_alloc(1, sizeof *cluster->edit_store);
    cluster->subscriptions = memory_alloc(1, sizeof *cluster->subscriptions);
    cluster->ids = memory_alloc(1, sizeof *cluster->ids);
    cluster->relay = memory_alloc(1, sizeof *cluster->relay);
    cluster->failover = memory_alloc(1, sizeof *cluster->failover);
    cluster->stored_players = memory_alloc(1, sizeof *cluster->stored_players);
    cluster->game_events = memory_alloc(1, sizeof *cluster->game_events);
    cluster->nodes->listener = &MEMBERSHIP_LISTENER;
    cluster->reader = batch_reader_create();
    cluster->nats = nats_client_create(&options.nats, error);
    if (!cluster->nats || !cluster_config_join(cluster, error)) {
        cluster_destroy(cluster, error);
        return NULL;
    }
    cluster->regions =
        (struct regions){world_bounds(world), cluster->config.columns, cluster->config.rows};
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
    nats_client_destroy(cluster->nats);
    hash_map_finish(&cluster->leases->dead, NULL);
    cluster_nodes_finish(cluster->nodes);
    edit_store_finish(cluster->edit_store);
    cluster_logins_finish(cluster);
    paused_events_finish(cluster);
    cluster_sessions_finish(&cluster->sessions);
    cluster_characters_finish(&cluster->characters);
    relay_finish(cluster->relay);
    subscriptions_finish(cluster->subscriptions);
    stored_players_finish(cluster->stored_players);
    game_events_finish(cluster->game_events);
    free(cluster->leases);
    free(cluster->nodes);
    free(cluster->region_leases);
    free(cluster->edit_store);
    free(cluster->subscriptions);
    free(cluster->ids);
    free(cluster->relay);
    free(cluster->failover);
    free(cluster->stored_players);
    free(cluster->game_events);
    ARRAY_FREE(cluster->value);
    batch_finish(&cluster->batch);
    batch_reader_destroy(cluster->reader);
    free(cluster);
    return ended_well;
}
