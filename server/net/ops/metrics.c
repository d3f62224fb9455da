#include "net/ops/metrics.h"

#include "shared/base/time_units.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <uv.h>

enum {
    LABELS_SIZE = 32,
};

static const uint64_t BOUNDS_US[HISTOGRAM_BOUND_COUNT] = {
    10, 25, 50, 100, 250, 500, 1000, 2500, 5000, 10000, 25000, 50000, 100000, 1000000,
};

static const char *const STAGE_NAMES[] = {
    [SIM_PLAN_ROUTED] = "route",
    [SIM_PLAN_DETOURED] = "detour",
    [SIM_PLAN_SEARCHED] = "search",
    [SIM_PLAN_OVERRAN] = "overran",
};

static const char *const REFUSAL_NAMES[] = {
    [REFUSAL_INVALID] = "invalid",
    [REFUSAL_VERSION] = "version",
    [REFUSAL_FORBIDDEN] = "forbidden",
    [REFUSAL_NOT_FOUND] = "not_found",
    [REFUSAL_NO_START] = "no_start",
    [REFUSAL_LIMIT] = "limit",
    [REFUSAL_UNAUTHENTICATED] = "unauthenticated",
    [REFUSAL_NOT_STORED] = "not_stored",
    [REFUSAL_UNAVAILABLE] = "unavailable",
};

void histogram_add(struct histogram *histogram, uint64_t duration_ns)
{
    size_t bucket = 0;
    while (bucket < HISTOGRAM_BOUND_COUNT && duration_ns > BOUNDS_US[bucket] * NS_PER_US) {
        bucket++;
    }
    histogram->counts[bucket]++;
    histogram->sum_ns += duration_ns;
}

void metrics_count(struct metrics *metrics, const struct message *message)
{
    if (message->type == MESSAGE_PATH && message->path.reason < COUNT_OF(metrics->paths)) {
        metrics->paths[message->path.reason]++;
    } else if (message->type == MESSAGE_ERROR &&
               message->error.code < COUNT_OF(metrics->refusals)) {
        metrics->refusals[message->error.code]++;
    }
}

void metrics_time_plan(struct metrics *metrics, enum sim_plan_mark phase)
{
    if (phase == SIM_PLAN_BEGINS) {
        metrics->plan_began_ns = uv_hrtime();
    } else {
        histogram_add(&metrics->plans[phase], uv_hrtime() - metrics->plan_began_ns);
    }
}

static void print_header(FILE *page, const char *name, const char *type, const char *help)
{
    fprintf(page, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void print_gauge(FILE *page, const char *name, const char *help, uint64_t value)
{
    print_header(page, name, "gauge", help);
    fprintf(page, "%s %" PRIu64 "\n", name, value);
}

static void print_counter(FILE *page, const char *name, const char *help, uint64_t value)
{
    print_header(page, name, "counter", help);
    fprintf(page, "%s %" PRIu64 "\n", name, value);
}

// `stage` may be NULL.
static void print_histogram(FILE *page, const char *name, const char *stage,
                            const struct histogram *histogram)
{
    char first_label[LABELS_SIZE] = "";
    char only_label[LABELS_SIZE] = "";
    if (stage) {
        snprintf(first_label, sizeof first_label, "stage=\"%s\",", stage);
        snprintf(only_label, sizeof only_label, "{stage=\"%s\"}", stage);
    }
    uint64_t count = 0;
    for (size_t i = 0; i < HISTOGRAM_BOUND_COUNT; i++) {
        count += histogram->counts[i];
        fprintf(page, "%s_bucket{%sle=\"%g\"} %" PRIu64 "\n", name, first_label,
                (double)BOUNDS_US[i] / 1e6, count);
    }
    count += histogram->counts[HISTOGRAM_BOUND_COUNT];
    fprintf(page, "%s_bucket{%sle=\"+Inf\"} %" PRIu64 "\n", name, first_label, count);
    fprintf(page, "%s_sum%s %.9f\n", name, only_label, (double)histogram->sum_ns / 1e9);
    fprintf(page, "%s_count%s %" PRIu64 "\n", name, only_label, count);
}

static void print_world(FILE *page, const struct metrics *metrics, const struct sim *sim)
{
    struct sim_counts counts = sim_counts(sim);
    print_gauge(page, "wend_characters", "Characters in the world.", counts.characters);
    print_gauge(page, "wend_objects", "Objects in the world.", counts.objects);
    print_gauge(page, "wend_searches", "Hard plans that are under way or queued.", counts.searches);
    print_header(page, "wend_tick_seconds", "histogram", "All the work of one tick.");
    print_histogram(page, "wend_tick_seconds", NULL, &metrics->ticks);
    print_header(page, "wend_plan_seconds", "histogram", "Plans, by the stage that settled them.");
    for (size_t i = 0; i < COUNT_OF(metrics->plans); i++) {
        print_histogram(page, "wend_plan_seconds", STAGE_NAMES[i], &metrics->plans[i]);
    }
    print_header(page, "wend_paths_total", "counter", "Paths and replans, by reason.");
    for (size_t i = 0; i < COUNT_OF(metrics->paths); i++) {
        fprintf(page, "wend_paths_total{reason=\"%s\"} %" PRIu64 "\n",
                path_reason_name((enum path_reason)i), metrics->paths[i]);
    }
}

static void print_network(FILE *page, const struct metrics *metrics)
{
    print_gauge(page, "wend_peers", "Open connections.", metrics->connects - metrics->disconnects);
    print_counter(page, "wend_connections_total", "Connections accepted.", metrics->connects);
    print_header(page, "wend_refusals_total", "counter",
                 "Requests and connections refused, by code.");
    for (size_t i = REFUSAL_INVALID; i < COUNT_OF(REFUSAL_NAMES); i++) {
        fprintf(page, "wend_refusals_total{code=\"%s\"} %" PRIu64 "\n", REFUSAL_NAMES[i],
                metrics->refusals[i]);
    }
    print_gauge(page, "wend_news_skipped_ticks", "Ticks skipped between two batches, under load.",
                metrics->skipped_ticks);
    print_counter(page, "wend_sent_batches_total", "Batches sent.", metrics->batches_sent);
    print_counter(page, "wend_received_batches_total", "Batches read.", metrics->batches_received);
    print_counter(page, "wend_sent_bytes_total", "Bytes of batches sent.", metrics->bytes_sent);
    print_counter(page, "wend_received_bytes_total", "Bytes of batches read.",
                  metrics->bytes_received);
    print_counter(page, "wend_udp_sent_datagrams_total", "Datagrams sent.", metrics->udp_sent);
    print_counter(page, "wend_udp_received_datagrams_total", "Datagrams read.",
                  metrics->udp_received);
    print_counter(page, "wend_udp_sent_bytes_total", "UDP payload sent.", metrics->udp_bytes_sent);
    print_counter(page, "wend_udp_received_bytes_total", "UDP payload read.",
                  metrics->udp_bytes_received);
}

static double seconds_of(uv_timeval_t time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void print_process(FILE *page)
{
    uv_rusage_t usage;
    if (uv_getrusage(&usage) == 0) {
        print_header(page, "process_cpu_seconds_total", "counter", "User and system time.");
        fprintf(page, "process_cpu_seconds_total %.6f\n",
                seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime));
    }
    size_t resident_bytes = 0;
    if (uv_resident_set_memory(&resident_bytes) == 0) {
        print_gauge(page, "process_resident_memory_bytes", "Memory in use.", resident_bytes);
    }
}

static void print_sample(void *page, struct metric_sample sample)
{
    print_header(page, sample.name, strstr(sample.name, "_total") ? "counter" : "gauge",
                 sample.help);
    fprintf(page, "%s %.15g\n", sample.name, sample.value);
}

char *metrics_text(const struct metrics *metrics, const struct sim *sim,
                   const struct interest *interest, const struct sim_driver *driver)
{
    char *text = NULL;
    size_t size = 0;
    FILE *page = open_memstream(&text, &size);
    if (!page) {
        abort();
    }
    print_world(page, metrics, sim);
    print_gauge(page, "wend_sights", "Characters and objects in view, summed over limited views.",
                interest_visible_count(interest));
    print_network(page, metrics);
    if (driver->session_store) {
        driver->session_store->report(driver->context, print_sample, page);
    }
    print_process(page);
    fclose(page);
    return text;
}
