#include "client/src/course.h"

enum {
    FIRST_TIMEOUT_MS = 10 * 1000,
    // As long as a server holds a session, unless it is told otherwise.
    SESSION_TIMEOUT_MS = 30 * 1000,
    // Pongs come every second, so this much silence is a drop. With somewhere else to go, less is.
    REDIAL_MS = 5000,
    CLUSTER_REDIAL_MS = 3000,
    // How long each node is given to say `welcome`, or before the next try if it says no.
    CLUSTER_TRY_MS = 1500,
    RETRY_MS = 250,
};

static bool is_in_cluster(const struct course *course)
{
    return replica_nodes(course->replica)->list.count > 1;
}

static int64_t timeout_ms_of(const struct course *course)
{
    if (course->cluster_timeout_ms != 0 && is_in_cluster(course)) {
        return course->cluster_timeout_ms;
    }
    if (course->timeout_ms != 0) {
        return course->timeout_ms;
    }
    return replica_can_resume(course->replica) ? SESSION_TIMEOUT_MS : FIRST_TIMEOUT_MS;
}

bool course_start(struct course *course, const char *address, struct error *error)
{
    if (!link_parse_address(address, &course->here.host, &course->here.port, error)) {
        return error_prefix(error, "%s", address);
    }
    struct node *node =
        nodes_hear(replica_nodes(course->replica), course->here.host, course->here.port);
    int64_t longest_ms = max_i64(course->timeout_ms ? course->timeout_ms : SESSION_TIMEOUT_MS,
                                 course->cluster_timeout_ms);
    return link_look_up(node->host, &node->ip, error) &&
           link_check_destination(course->link, node->ip, error) &&
           link_open(course->link, (ENetAddress){node->ip, node->port}, (int32_t)longest_ms, error);
}

void course_finish(struct course *course)
{
    free(course->here.host);
    free(course->last.host);
}

void course_note_life(struct course *course)
{
    // A node that refuses a session is no company.
    if (replica_is_welcomed(course->replica)) {
        course->silence_us = 0;
        course->dialled_us = 0;
    }
}

static struct node *node_at(const struct course *course, struct course_address address)
{
    return nodes_hear(replica_nodes(course->replica), address.host, address.port);
}

static bool dial(struct course *course, struct node *node, struct error *error)
{
    free(course->here.host);
    course->here = (struct course_address){memory_copy_text(node->host), node->port};
    course->dialled_us = course->silence_us;
    nodes_note_try(replica_nodes(course->replica), node);
    struct error ignored;
    course->try_failed = (node->ip == 0 && !link_look_up(node->host, &node->ip, &ignored)) ||
                         !link_check_destination(course->link, node->ip, &ignored);
    if (course->try_failed) {
        link_abandon(course->link);
        return true;
    }
    return link_redial(course->link, (ENetAddress){node->ip, node->port}, error);
}

static bool leave(struct course *course, struct error *error)
{
    link_hang_up(course->link, PROTO_DISCONNECT_MOVING);
    free(course->last.host);
    course->last = course->here;
    course->here.host = NULL;
    return dial(course, replica_leave(course->replica), error);
}

// Goes wherever the session is likeliest to go on.
static bool move_on(struct course *course, struct error *error)
{
    struct replica *replica = course->replica;
    if (replica_stage(replica) == REPLICA_LEAVING) {
        return leave(course, error);
    }
    if (replica_stage(replica) == REPLICA_DIALLING) {
        replica_turn_back(replica);
        return dial(course, node_at(course, course->last), error);
    }
    if (replica_is_welcomed(replica)) {
        nodes_note_try(replica_nodes(replica), node_at(course, course->here));
    }
    replica_reconnect(replica);
    return dial(course, nodes_next(replica_nodes(replica)), error);
}

static bool fail_for_silence(const struct course *course, struct error *error)
{
    const char *refusal = replica_last_words(course->replica);
    double timeout_s = (double)timeout_ms_of(course) / 1e3;
    if (replica_may_try_elsewhere(course->replica)) {
        return error_set(error, "no server took the session back in %.10g s: %s", timeout_s,
                         refusal);
    }
    bool was_there = course->link->connected || replica_can_resume(course->replica);
    return error_set(error, "%s for %.10g s",
                     was_there ? "the server has been silent" : "no server answered", timeout_s);
}

static bool fail_for_loss(const struct course *course, struct error *error)
{
    // ENet's own timeout looks just like a farewell.
    bool was_silent = course->silence_us / US_PER_MS > timeout_ms_of(course) * 9 / 10;
    if (was_silent || !course->link->connected) {
        return fail_for_silence(course, error);
    }
    const char *cause = replica_last_words(course->replica);
    return error_set(error, "the server closed the connection%s%s", *cause ? ": " : "", cause);
}

static bool is_passing(const struct course *course, enum link_news news)
{
    const struct replica *replica = course->replica;
    // A node that is stopping may close a connection before it has read the `hello`.
    bool closed_unasked =
        news == LINK_LOST && !replica_is_welcomed(replica) && is_in_cluster(course);
    return replica_may_try_elsewhere(replica) || replica_stage(replica) == REPLICA_DIALLING ||
           (news == LINK_LOST && replica_stage(replica) == REPLICA_LEAVING) ||
           (replica_can_resume(replica) && (news == LINK_BEHIND || closed_unasked));
}

bool course_take_fault(struct course *course, enum link_news news, struct error *error)
{
    if (!is_passing(course, news)) {
        if (news == LINK_BEHIND) {
            return error_set(error, "the server dropped it for reading too slowly");
        }
        return news == LINK_LOST && fail_for_loss(course, error);
    }
    if (replica_is_welcomed(course->replica)) {
        return move_on(course, error);
    }
    // A plain farewell, since the node may have begun a session that nobody wants.
    link_hang_up(course->link, 0);
    course->try_failed = true;
    return true;
}

static int64_t patience_ms_of(const struct course *course)
{
    if (course->try_failed) {
        return replica_stage(course->replica) == REPLICA_DIALLING ? 0 : RETRY_MS;
    }
    int64_t cluster_ms = replica_is_welcomed(course->replica) ? CLUSTER_REDIAL_MS : CLUSTER_TRY_MS;
    return min_i64(timeout_ms_of(course) / 2, is_in_cluster(course) ? cluster_ms : REDIAL_MS);
}

bool course_steer(struct course *course, struct error *error)
{
    if (course->silence_us / US_PER_MS >= timeout_ms_of(course)) {
        return fail_for_silence(course, error);
    }
    int64_t waited_ms = (course->silence_us - course->dialled_us) / US_PER_MS;
    bool is_due = replica_may_leave(course->replica) ||
                  (replica_can_resume(course->replica) && waited_ms >= patience_ms_of(course));
    return !is_due || move_on(course, error);
}
