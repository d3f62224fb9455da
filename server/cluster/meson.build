nats_dep = dependency('libnats', version: '>=3.4', required: get_option('cluster'))
has_cluster = nats_dep.found()
summary('cluster', has_cluster, bool_yn: true)
cluster_dependencies = [sim_dep, sodium_dep]
cluster_sources = files('no_cluster.c')
if has_cluster
  cluster_dependencies += [jansson_dep, nats_dep, threads_dep]
  cluster_sources = files(
    'authority/claims.c',
    'authority/failover.c',
    'authority/ids.c',
    'authority/offers.c',
    'authority/pending_requests.c',
    'authority/relay.c',
    'authority/review.c',
    'authority/stored_players.c',
    'cluster.c',
    'core/characters.c',
    'core/clock.c',
    'core/context.c',
    'core/records.c',
    'core/regions.c',
    'core/request_queue.c',
    'core/round_robin.c',
    'core/sessions.c',
    'edits/edit_store.c',
    'lifecycle.c',
    'membership/config.c',
    'membership/leases.c',
    'membership/node_messages.c',
    'membership/nodes.c',
    'membership/region_leases.c',
    'nats/connection.c',
    'nats/credentials.c',
    'nats/kv.c',
    'nats/queues.c',
    'nats/server_version.c',
    'nats/setup.c',
    'nats/watch.c',
    'replication/game_events.c',
    'replication/ghosts.c',
    'replication/sender.c',
    'replication/subscriptions.c',
    'sessions/login.c',
    'sessions/paused_events.c',
    'sessions/recall.c',
    'sessions/redirects.c',
    'sessions/requests.c',
    'sessions/session_records.c',
    'sessions/tickets.c',
  )
endif
cluster_sources += files('level_fingerprint.c')
cluster_lib = static_library('wend-cluster', cluster_sources, dependencies: cluster_dependencies)
cluster_dep = declare_dependency(link_with: cluster_lib, dependencies: cluster_dependencies)
