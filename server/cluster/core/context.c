#include "cluster/core/context.h"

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

void cluster_send(struct cluster *cluster, uint32_t peer, struct message message)
{
    cluster->server.emit(cluster->server.context,
                         &(struct sim_event){cluster->world_ms, peer, &message});
}

void cluster_refuse(struct cluster *cluster, uint32_t peer, uint32_t request, enum refusal code,
                    const char *cause)
{
    cluster_send(cluster, peer, (struct message){MESSAGE_ERROR, request, .error = {code, cause}});
}

void cluster_log(const struct cluster *cluster, enum cluster_log_level severity, const char *format,
                 ...)
{
    char text[ERROR_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    cluster->options.write_log(severity, text);
}

bool cluster_is_over_budget(const struct cluster *cluster)
{
    return nats_clock_ms() - cluster->now_ms >= UPDATE_BUDGET_MS;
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

void cluster_enter_stage(struct cluster *cluster, enum cluster_stage stage)
{
    if (stage >= cluster->stage) {
        cluster->stage = stage;
        cluster->stage_ms = cluster->now_ms;
    }
}

void cluster_fail(struct cluster *cluster, const struct error *cause)
{
    cluster->fault = *cause;
    cluster_enter_stage(cluster, STAGE_LEAVING);
}
