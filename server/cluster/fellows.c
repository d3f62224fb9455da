#include "cluster/showing.h"
#include "cluster/state.h"

#include <assert.h>

static_assert(NODE_LIMIT <= 8 * sizeof(fellow_set), "each slot needs a bit");

enum {
    BEAT_MS = 400,
    ASLEEP_MS = 3 * BEAT_MS,
    FULL_LETTER_BYTES = BUS_PAYLOAD_BYTES / 4,
};

static void fellow_finish(struct fellow *fellow)
{
    ARRAY_FREE(fellow->items);
    wishes_finish(&fellow->wishes);
    *fellow = (struct fellow){0};
}

void fellows_finish(struct fellows *fellows)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        fellow_finish(&fellows->slots[i]);
    }
    ARRAY_FREE(fellows->letter);
}

static struct fellow *slot_with(struct cluster *cluster, uint64_t node)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->fellows.slots[i].id == node) {
            return &cluster->fellows.slots[i];
        }
    }
    return NULL;
}

struct fellow *fellows_find(struct cluster *cluster, uint64_t node)
{
    return node != 0 ? slot_with(cluster, node) : NULL;
}

fellow_set fellow_bit(const struct cluster *cluster, const struct fellow *fellow)
{
    return (fellow_set)1 << (fellow - cluster->fellows.slots);
}

bool fellow_is_awake(const struct cluster *cluster, const struct fellow *fellow)
{
    return fellow && fellow->received > 0 && cluster->now_ms - fellow->received_ms < ASLEEP_MS;
}

void fellows_update(struct cluster *cluster, uint64_t node, const struct node_lease *lease,
                    const struct bus_entry *entry)
{
    struct fellow *known = fellows_find(cluster, node);
    struct fellow *fellow = known ? known : slot_with(cluster, 0);
    if (!fellow) {
        return;
    }
    if (!known) {
        cluster->fellows.count++;
        fellow->sent_ms = cluster->now_ms - BEAT_MS;
    }
    bool begins = lease->serves && !fellow->lease.serves;
    fellow->id = node;
    fellow->lease = *lease;
    fellow->revision = entry->revision;
    fellow->renewed_ms = max_i64(cluster->now_ms, entry->came_ms);
    if (begins) {
        cluster_say(cluster, CLUSTER_NEWS, "the node at %s:%d has joined", lease->host,
                    lease->port);
        members_name_nodes(cluster);
    }
}

void fellows_remove(struct cluster *cluster, uint64_t node)
{
    struct fellow *fellow = fellows_find(cluster, node);
    if (!fellow) {
        return;
    }
    cluster_say(cluster, CLUSTER_NEWS, "the node at %s:%d has gone", fellow->lease.host,
                fellow->lease.port);
    showing_forget_fellow(cluster, fellow);
    showing_doubt(cluster, node);
    relay_give_up(cluster, node);
    fellow_finish(fellow);
    cluster->fellows.count--;
    members_name_nodes(cluster);
}

void fellows_ask(struct cluster *cluster)
{
    cluster->fellows.asked++;
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        cluster->fellows.slots[i].sent_ms = cluster->now_ms - BEAT_MS;
    }
}

bool fellows_have_served(const struct cluster *cluster, uint64_t asked)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        const struct fellow *fellow = &cluster->fellows.slots[i];
        bool is_new = fellow->id != 0 && fellow->received == 0;
        if ((is_new || fellow_is_awake(cluster, fellow)) && fellow->served < asked) {
            return false;
        }
    }
    return true;
}

static void mend(struct cluster *cluster, const struct fellow *fellow)
{
    fellows_ask(cluster);
    showing_doubt(cluster, 0);
    relay_give_up(cluster, fellow->id);
}

void fellows_start_over(struct cluster *cluster)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct fellow *fellow = &cluster->fellows.slots[i];
        fellow->asked = 0;
        fellow->received = 0;
        if (fellow->id != 0) {
            mend(cluster, fellow);
        }
    }
}

static void post(struct cluster *cluster, struct fellow *fellow)
{
    byte_array *letter = &cluster->fellows.letter;
    letter->count = 0;
    struct codec codec = codec_writer(letter);
    code_heading(&codec, &(struct heading){cluster->leases.id, fellow->id, ++fellow->sent,
                                           cluster->fellows.asked});
    codec_bytes(&codec, bytes_of(&fellow->items));
    bus_post(cluster->bus, fellow->lease.address, bytes_of(letter));
    cluster->counts.letter_bytes += letter->count;
    fellow->items.count = 0;
    fellow->sent_ms = cluster->now_ms;
}

void fellow_write(struct cluster *cluster, struct fellow *fellow, struct item item)
{
    struct codec codec = codec_writer(&fellow->items);
    code_item(&codec, &item);
    if (fellow->items.count >= FULL_LETTER_BYTES) {
        post(cluster, fellow);
    }
}

void fellows_write(struct cluster *cluster, struct item item)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (cluster->fellows.slots[i].id != 0) {
            fellow_write(cluster, &cluster->fellows.slots[i], item);
        }
    }
}

void fellows_post(struct cluster *cluster, fellow_set fellows)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        if (fellows >> i & 1 && cluster->fellows.slots[i].items.count > 0) {
            post(cluster, &cluster->fellows.slots[i]);
        }
    }
}

// A node that is not fit falls silent, so that nothing is offered to it.
void fellows_flush(struct cluster *cluster)
{
    for (size_t i = 0; i < NODE_LIMIT; i++) {
        struct fellow *fellow = &cluster->fellows.slots[i];
        bool beats = cluster->leases.fit && cluster->now_ms - fellow->sent_ms >= BEAT_MS;
        if (fellow->id != 0 && (fellow->items.count > 0 || beats)) {
            post(cluster, fellow);
        }
    }
}

static void read_item(struct cluster *cluster, struct fellow *fellow, const struct item *item)
{
    switch (item->kind) {
    case ITEM_WANTS:
        wants_hear(cluster, fellow, item->bytes);
        break;
    case ITEM_SERVED:
        fellow->served = item->number;
        break;
    case ITEM_NEWS:
    case ITEM_GONE:
        showing_hear(cluster, fellow, item);
        break;
    case ITEM_OFFER:
    case ITEM_AUDIENCE:
        wards_hear_offer(cluster, fellow, item);
        break;
    case ITEM_REQUEST:
    case ITEM_RECEIPT:
    case ITEM_ANSWER:
        relay_hear(cluster, fellow, item);
        break;
    case ITEM_CHECK:
        members_check_soon(cluster, item->session);
        break;
    }
}

static void serve(struct cluster *cluster, struct fellow *fellow, uint64_t asked)
{
    fellow->asked = asked;
    wants_tell(cluster, fellow);
    showing_serve(cluster, fellow, true);
    fellow_write(cluster, fellow, (struct item){ITEM_SERVED, .number = asked});
}

void fellows_read(struct cluster *cluster, struct bytes letter)
{
    struct codec codec = codec_reader(letter);
    struct heading heading = {0};
    code_heading(&codec, &heading);
    struct codec items = codec_reader(codec_bytes(&codec, (struct bytes){0}));
    struct fellow *fellow = fellows_find(cluster, heading.from);
    if (codec.failed || !fellow || heading.to != cluster->leases.id ||
        heading.number <= fellow->received) {
        return;
    }
    if (fellow->received == 0 && heading.number > 1) {
        // It wrote before this node knew of it, as is usual.
        fellows_ask(cluster);
    } else if (heading.number > fellow->received + 1) {
        cluster_say(cluster, CLUSTER_NEWS, "news from the node at %s:%d was lost, and is asked for",
                    fellow->lease.host, fellow->lease.port);
        cluster->counts.gaps++;
        mend(cluster, fellow);
    }
    fellow->received = heading.number;
    fellow->received_ms = cluster->now_ms;
    while (items.at != items.end && !items.failed) {
        struct item item = {0};
        code_item(&items, &item);
        if (!items.failed) {
            read_item(cluster, fellow, &item);
        }
    }
    if (heading.asked != fellow->asked) {
        serve(cluster, fellow, heading.asked);
    }
}
