nats_dep = dependency('libnats', version: '>=3.4', required: get_option('cluster'))
has_cluster = nats_dep.found()
summary('cluster', has_cluster, bool_yn: true)
cluster_dependencies = [sim_dep]
cluster_sources = files('no_cluster.c')
if has_cluster
  cluster_dependencies += [jansson_dep, nats_dep, sodium_dep, threads_dep]
  cluster_sources = files(
    'arrivals.c',
    'audience.c',
    'bus/calls.c',
    'bus/connection.c',
    'bus/credentials.c',
    'bus/parcels.c',
    'bus/release.c',
    'bus/setup.c',
    'bus/watch.c',
    'changes.c',
    'charter.c',
    'claims.c',
    'clock.c',
    'cluster.c',
    'errands.c',
    'fellows.c',
    'figures.c',
    'guests.c',
    'ids.c',
    'leases.c',
    'letters.c',
    'members.c',
    'offers.c',
    'queue.c',
    'records.c',
    'regions.c',
    'relay.c',
    'requests.c',
    'rescue.c',
    'rota.c',
    'signposts.c',
    'stages.c',
    'table.c',
    'tenure.c',
    'tickets.c',
    'wants.c',
    'wards.c',
  )
endif
cluster_lib = static_library('wend-cluster', cluster_sources, dependencies: cluster_dependencies)
cluster_dep = declare_dependency(link_with: cluster_lib, dependencies: cluster_dependencies)
