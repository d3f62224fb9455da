// A node's lines of /metrics.
#include "cluster/state.h"

void cluster_report(void *context, void (*print)(void *page, struct metric_sample metric_sample),
                    void *page)
{
    const struct cluster *cluster = context;
    const struct counts *counts = &cluster->counts;
    struct bus_traffic traffic = bus_traffic(cluster->bus);
    const struct metric_sample figures[] = {
        {"wend_cluster_nodes", "Living nodes, with this one.", (double)cluster->fellows.count + 1},
        {"wend_cluster_regions", "Regions that this node holds.",
         (double)cluster->tenure.own_count},
        {"wend_cluster_vacant_regions", "Regions that no node holds.",
         (double)tenure_count_vacant(cluster)},
        {"wend_cluster_held_characters", "Characters that this node acts for.",
         (double)wards_count(cluster, AUTHORITY_HELD)},
        {"wend_cluster_clock_offset_seconds", "How far this machine's clock is ahead of NATS's.",
         (double)shared_clock_offset_ms(&cluster->clock) / 1e3},
        {"wend_cluster_handed_out_total", "Characters handed to other nodes.",
         (double)counts->handed_out},
        {"wend_cluster_handed_in_total", "Characters handed to this node.",
         (double)counts->handed_in},
        {"wend_cluster_rescued_total", "Characters taken over from dead nodes.",
         (double)counts->rescued},
        {"wend_cluster_relayed_total", "Commands passed on to other nodes.",
         (double)counts->relayed},
        {"wend_cluster_gaps_total", "Gaps found in other nodes' news.", (double)counts->gaps},
        {"wend_cluster_news_bytes_total", "Bytes sent straight to other nodes.",
         (double)counts->letter_bytes},
        {"wend_cluster_writes_total", "Writes to JetStream.", (double)traffic.writes},
        {"wend_cluster_sent_bytes_total", "Subjects and payloads sent to NATS.",
         (double)traffic.sent_bytes},
        {"wend_cluster_received_bytes_total", "Subjects and payloads read from NATS.",
         (double)traffic.received_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        print(page, figures[i]);
    }
}
