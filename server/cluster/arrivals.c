// Answering a `hello`: reading the session's record, making this node its home, and finding its
// characters.
#include "cluster/showing.h"
#include "cluster/state.h"

#include <sodium.h>

enum {
    ATTEMPT_LIMIT = 4,
    // One who will see everything waits this long at most for the other nodes' characters.
    VIEW_PATIENCE_MS = 1000,
    PATIENCE_MS = 8000,
};

struct arrival {
    uint64_t number;
    bool encrypted;
    bool is_private;
    // Why this node has no room for another session, or NULL.
    char *crowding;
    enum refusal refusal;
    struct error cause;
    struct grant grant;
    bool has_ticket;
    struct ticket ticket;

    int attempts;
    // As it is being written, and then the revision that it got.
    struct session_record record;
    uint64_t revision;
    bool resumes;
    // The node and the session that the record had before.
    uint64_t last_home;
    uint64_t last_session;

    // It has been refused, but its write may have worked, and the session must not be left astray.
    bool is_in_doubt;
    bool is_reading;

    // From the write on.
    bool is_written;
    int64_t written_ms;
    bool has_sought;
};

static void begin(struct cluster *cluster, struct arrival *arrival);

static void arrival_destroy(void *value)
{
    struct arrival *arrival = value;
    ARRAY_FREE(arrival->record.characters);
    free(arrival->crowding);
    free(arrival);
}

void arrivals_finish(struct members *members)
{
    table_finish(&members->arrivals, arrival_destroy);
}

static void end_arrival(struct cluster *cluster, struct arrival *arrival)
{
    arrival_destroy(table_remove(&cluster->members.arrivals, arrival->number));
}

static void refuse(struct cluster *cluster, const struct arrival *arrival, enum refusal code,
                   const char *cause)
{
    cluster->session_host.refuse(cluster->session_host.hub, arrival->number,
                                 (struct message_error){code, cause});
}

static void turn_away(struct cluster *cluster, struct arrival *arrival, enum refusal code,
                      const char *cause)
{
    refuse(cluster, arrival, code, cause);
    end_arrival(cluster, arrival);
}

static void note_written(struct cluster *cluster, struct arrival *arrival, uint64_t revision)
{
    arrival->is_in_doubt = false;
    arrival->is_written = true;
    arrival->written_ms = cluster->now_ms;
    arrival->revision = revision;
}

static void hear_written(void *context, uint64_t number, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct arrival *arrival = table_find(&cluster->members.arrivals, number);
    if (reply->result == BUS_DONE) {
        note_written(cluster, arrival, reply->revision);
    } else if (reply->result == BUS_UNKNOWN) {
        refuse(cluster, arrival, REFUSAL_UNAVAILABLE, UNFIT_CAUSE);
        arrival->is_in_doubt = true;
    } else if (++arrival->attempts < ATTEMPT_LIMIT) {
        begin(cluster, arrival);
    } else {
        turn_away(cluster, arrival, REFUSAL_UNAVAILABLE, "others keep resuming this session");
    }
}

// If the write has worked, the session is held here like any whose client has dropped.
static void hear_verdict(void *context, uint64_t number, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct arrival *arrival = table_find(&cluster->members.arrivals, number);
    struct session_record record = {0};
    struct codec codec = codec_reader(reply->value);
    code_session(&codec, &record);
    ARRAY_FREE(record.characters);
    arrival->is_reading = false;
    if (!codec.failed && secret_equal(&record.handoff, &arrival->record.handoff)) {
        note_written(cluster, arrival, reply->revision);
    } else if (reply->result != BUS_UNKNOWN) {
        end_arrival(cluster, arrival);
    }
}

static void write_record(struct cluster *cluster, struct arrival *arrival, uint64_t replaces)
{
    struct session_record *record = &arrival->record;
    const struct member *last = members_find(cluster, arrival->last_session);
    if (arrival->crowding && !(last && last->is_here)) {
        turn_away(cluster, arrival, REFUSAL_LIMIT, arrival->crowding);
        return;
    }
    if (!arrival->resumes) {
        randombytes_buf(&record->ticket, sizeof record->ticket);
    }
    randombytes_buf(&record->handoff, sizeof record->handoff);
    record->home = cluster->leases.id;
    record->encrypted = arrival->encrypted;
    record->is_silent = false;
    struct codec codec = cluster_writer(cluster);
    code_session(&codec, record);
    bus_write(cluster->bus, key_for(BUCKET_LIVE, SESSION_PREFIX, record->name.key),
              bytes_of(&cluster->value), replaces,
              (struct bus_call){hear_written, arrival->number});
}

static void write_new(struct cluster *cluster, struct arrival *arrival, uint64_t key,
                      uint64_t replaces)
{
    ARRAY_FREE(arrival->record.characters);
    arrival->record.name = (struct session_name){id_at_random(), key, arrival->grant};
    write_record(cluster, arrival, replaces);
}

// Returns false if there is none.
static bool take_record(struct arrival *arrival, const struct bus_reply *reply)
{
    ARRAY_FREE(arrival->record.characters);
    arrival->record = (struct session_record){0};
    struct codec codec = codec_reader(reply->value);
    code_session(&codec, &arrival->record);
    return !codec.failed;
}

static void note_last(struct arrival *arrival)
{
    arrival->last_home = arrival->record.home;
    arrival->last_session = arrival->record.name.id;
}

static uint64_t key_of_identity(const struct grant *grant)
{
    const char *identity = grant->rights.identity;
    return id_of_bytes((struct bytes){(const uint8_t *)identity, strlen(identity)});
}

// A player who starts the game again takes its session over, unless the new token differs.
static void hear_of_identity(void *context, uint64_t number, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct arrival *arrival = table_find(&cluster->members.arrivals, number);
    if (reply->result == BUS_UNKNOWN) {
        turn_away(cluster, arrival, REFUSAL_UNAVAILABLE, UNFIT_CAUSE);
        return;
    }
    bool exists = take_record(arrival, reply);
    note_last(arrival);
    if (exists && grant_equal(&arrival->record.name.grant, &arrival->grant)) {
        write_record(cluster, arrival, reply->revision);
    } else {
        write_new(cluster, arrival, key_of_identity(&arrival->grant), reply->revision);
    }
}

static void hear_of_ticket(void *context, uint64_t number, const struct bus_reply *reply)
{
    struct cluster *cluster = context;
    struct arrival *arrival = table_find(&cluster->members.arrivals, number);
    const struct session_record *record = &arrival->record;
    const struct ticket *ticket = &arrival->ticket;
    arrival->resumes =
        take_record(arrival, reply) &&
        secret_equal(&ticket->secret, ticket->is_single_use ? &record->handoff : &record->ticket);
    if (reply->result == BUS_UNKNOWN) {
        turn_away(cluster, arrival, REFUSAL_UNAVAILABLE, UNFIT_CAUSE);
    } else if (arrival->resumes && record->encrypted && !arrival->is_private) {
        turn_away(cluster, arrival, REFUSAL_UNAUTHENTICATED, SESSION_CLEAR_CAUSE);
    } else if (arrival->resumes) {
        note_last(arrival);
        write_record(cluster, arrival, reply->revision);
    } else if (ticket->is_single_use) {
        turn_away(cluster, arrival, REFUSAL_UNAUTHENTICATED, "the hand-off's ticket has been used");
    } else if (arrival->refusal != 0) {
        turn_away(cluster, arrival, arrival->refusal, arrival->cause.text);
    } else {
        arrival->has_ticket = false;
        begin(cluster, arrival);
    }
}

static void begin(struct cluster *cluster, struct arrival *arrival)
{
    if (arrival->has_ticket) {
        bus_read(cluster->bus, key_for(BUCKET_LIVE, SESSION_PREFIX, arrival->ticket.key),
                 (struct bus_call){hear_of_ticket, arrival->number});
    } else if (arrival->grant.rights.identity[0] != '\0') {
        bus_read(cluster->bus,
                 key_for(BUCKET_LIVE, SESSION_PREFIX, key_of_identity(&arrival->grant)),
                 (struct bus_call){hear_of_identity, arrival->number});
    } else {
        write_new(cluster, arrival, id_at_random(), 0);
    }
}

enum refusal arrivals_greet(struct cluster *cluster, const struct login_request *login_request,
                            struct error *error)
{
    struct arrival arrival = {login_request->number, login_request->encrypted,
                              login_request->is_private, .refusal = login_request->refusal.code,
                              .grant = login_request->grant};
    arrival.has_ticket = ticket_read(login_request->ticket, &arrival.ticket);
    error_set(&arrival.cause, "%s", login_request->refusal.text);
    if (!arrival.has_ticket && arrival.refusal != 0) {
        *error = arrival.cause;
        return arrival.refusal;
    }
    if (cluster->stage != STAGE_SERVING || !leases_can_write(cluster)) {
        error_set(error, "%s", cluster->trouble.text[0] ? cluster->trouble.text : UNFIT_CAUSE);
        return REFUSAL_UNAVAILABLE;
    }
    struct arrival *kept = memory_copy(&arrival, 1, sizeof arrival);
    kept->crowding = login_request->crowding ? memory_copy_text(login_request->crowding) : NULL;
    table_put(&cluster->members.arrivals, kept->number, kept);
    begin(cluster, kept);
    return 0;
}

// Those that the other nodes have not shown by now are looked up.
static bool has_its_characters(struct cluster *cluster, struct arrival *arrival)
{
    const index_array *ids = &arrival->record.characters;
    struct authority_status sighting;
    bool has_all = true;
    for (size_t i = 0; i < ids->count; i++) {
        if (authority_status_of(cluster->sim, ids->items[i], &sighting)) {
            continue;
        }
        if (!arrival->has_sought) {
            showing_seek(cluster, wards_get(cluster, ids->items[i]));
        }
        const struct ward *ward = wards_find(cluster, ids->items[i]);
        has_all = has_all && !(ward && (ward->is_sought || ward->authority == AUTHORITY_FROZEN));
    }
    arrival->has_sought = true;
    return has_all;
}

static void tell_of_move(struct cluster *cluster, const struct arrival *arrival)
{
    struct item check = {ITEM_CHECK, .session = arrival->last_session};
    struct fellow *last_home = fellows_find(cluster, arrival->last_home);
    if (arrival->last_session != 0 && arrival->last_session != arrival->record.name.id) {
        fellows_write(cluster, check);
        members_check_soon(cluster, arrival->last_session);
    } else if (last_home) {
        fellow_write(cluster, last_home, check);
    }
}

static void make_home(struct cluster *cluster, struct member *member, const struct arrival *arrival)
{
    // One who comes back from a hand-off that failed, or led back here, is not sent again at once.
    if (!arrival->resumes ||
        (arrival->ticket.is_single_use && arrival->last_home != cluster->leases.id)) {
        member->sent_to = 0;
    }
    const struct fellow *missed = fellows_find(cluster, member->sent_to);
    if (missed && member->is_here && missed->lease.serves) {
        cluster_say(cluster, CLUSTER_WARNING,
                    "a client has come back from a hand-off to %s:%d; is that node full, or its "
                    "--advertise wrong?",
                    missed->lease.host, missed->lease.port);
    }
    member->record = arrival->record;
    member->record.characters = (index_array){0};
    member->revision = arrival->revision;
    member->is_here = true;
    member->is_over = false;
    member->seatings++;
    // While it waited, its client may have gone on to yet another node.
    member->must_read = cluster->now_ms > arrival->written_ms;
    member->due_ms = cluster->now_ms + REFRESH_MS;
    member->homeless_ms = 0;
    queue_clear(&member->requests);
    member_hurry(cluster, member);
}

static void seat(struct cluster *cluster, struct arrival *arrival)
{
    const struct session_record *record = &arrival->record;
    struct member *member = members_get(cluster, &record->name);
    if (member->is_here && member->revision > arrival->revision) {
        turn_away(cluster, arrival, REFUSAL_FORBIDDEN, SESSION_TAKEN_CAUSE);
        return;
    }
    make_home(cluster, member, arrival);
    for (size_t i = 0; i < record->characters.count; i++) {
        const struct ward *ward = wards_find(cluster, record->characters.items[i]);
        if (ward && ward->session == record->name.id) {
            showing_bind(cluster, ward);
        }
    }
    tell_of_move(cluster, arrival);
    struct ticket_text ticket =
        ticket_write((struct ticket){record->name.key, .secret = record->ticket});
    cluster->session_host.seat(cluster->session_host.hub, arrival->number, member->peer,
                               ticket.text, arrival->resumes);
    end_arrival(cluster, arrival);
}

static void pursue(struct cluster *cluster, struct arrival *arrival)
{
    if (arrival->is_in_doubt) {
        arrival->is_reading = true;
        bus_read(cluster->bus, key_for(BUCKET_LIVE, SESSION_PREFIX, arrival->record.name.key),
                 (struct bus_call){hear_verdict, arrival->number});
        return;
    }
    int64_t waited_ms = cluster->now_ms - arrival->written_ms;
    if (grant_oversees(&arrival->record.name.grant) &&
        !fellows_have_served(cluster, wants_oversee(cluster)) && waited_ms < VIEW_PATIENCE_MS) {
        return;
    }
    if (has_its_characters(cluster, arrival)) {
        seat(cluster, arrival);
    } else if (waited_ms >= PATIENCE_MS) {
        refuse(cluster, arrival, REFUSAL_UNAVAILABLE, UNFIT_CAUSE);
    }
}

bool arrivals_await(const struct cluster *cluster, uint64_t key)
{
    const struct table *arrivals = &cluster->members.arrivals;
    for (size_t i = 0; i < arrivals->capacity; i++) {
        const struct arrival *arrival = arrivals->slots[i].value;
        if (arrival && arrival->record.name.key == key) {
            return true;
        }
    }
    return false;
}

void arrivals_tend(struct cluster *cluster)
{
    const struct table *arrivals = &cluster->members.arrivals;
    ARRAY(struct arrival *) ready = {0};
    for (size_t i = 0; arrivals->count > 0 && i < arrivals->capacity; i++) {
        struct arrival *arrival = arrivals->slots[i].value;
        if (arrival && (arrival->is_written || (arrival->is_in_doubt && !arrival->is_reading &&
                                                leases_can_write(cluster)))) {
            ARRAY_PUSH(ready, arrival);
        }
    }
    for (size_t i = 0; i < ready.count; i++) {
        pursue(cluster, ready.items[i]);
    }
    ARRAY_FREE(ready);
}
