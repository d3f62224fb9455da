#include "store/throttle.h"

#include "shared/base/indices.h"
#include "shared/base/time_units.h"

#include <assert.h>

enum {
    // An idle budget saves up at most this much time's worth of bytes.
    BURST_MS = 8000,
    // A `join` cannot wait, so it may overdraw a budget by this much time's worth.
    OVERDRAFT_MS = 2000,
    // A client with no identity starts with only this much, or it could refill by reconnecting.
    GUEST_CREDIT_MS = 500,
    // A waiting command usually runs during its sender's next request, whose processor time the
    // server measures. Otherwise throttle_advance runs it, unmeasured, at most this often.
    RELEASE_PAUSE_MS = 100,
    // The most requests that one waiting command may replace.
    REPLACED_LIMIT = 16384,
};

static const int64_t BYTES_PER_S[THROTTLE_BUDGET_COUNT] = {
    // This is enough to steer 60 times a second.
    [THROTTLE_MOVEMENT] = 4096,
    [THROTTLE_DATA] = 2048,
    [THROTTLE_QUERIES] = 1024,
};

static const char SPENT_CAUSE[] = "this connection has used up its share of the server's recording";

// Each budget is a leaky bucket, kept as the time at which all its spending will be paid off.
struct throttle_spending {
    char identity[SIM_IDENTITY_LIMIT + 1];
    int64_t paid_us[THROTTLE_BUDGET_COUNT];
};

struct throttle_command {
    // The message is NULL once the command has been executed.
    struct message *message;
    uint32_t request;
    // The numbers of the requests that this command has replaced.
    index_array replaced;
};

struct throttle_account {
    bool is_limited;
    uint32_t character_limit;
    struct throttle_spending spending;
    // No two waiting commands are of one kind and for one character, and the oldest comes first.
    ARRAY(struct throttle_command) waiting;
    // Executed commands whose answers have yet to be copied to the requests that they replaced.
    ARRAY(struct throttle_command) unanswered;
    // The characters whose last executed goal was not a `stop`.
    index_array moving;
    // throttle_advance executes none of this peer's commands before this time.
    int64_t next_release_ms;
};

struct throttle {
    const struct sim *sim;
    struct throttle_options options;
    int64_t now_ms;
    ARRAY(struct throttle_account) accounts;
    // The peers that have waiting commands.
    index_array delayed;
    // The spending of players that left before it was paid off.
    ARRAY(struct throttle_spending) departed;
};

struct throttle *throttle_create(const struct sim *sim, struct throttle_options options)
{
    struct throttle *throttle = memory_alloc(1, sizeof *throttle);
    throttle->sim = sim;
    throttle->options = options;
    return throttle;
}

static void account_finish(struct throttle_account *account)
{
    for (size_t i = 0; i < account->waiting.count; i++) {
        free(account->waiting.items[i].message);
        ARRAY_FREE(account->waiting.items[i].replaced);
    }
    for (size_t i = 0; i < account->unanswered.count; i++) {
        ARRAY_FREE(account->unanswered.items[i].replaced);
    }
    ARRAY_FREE(account->waiting);
    ARRAY_FREE(account->unanswered);
    ARRAY_FREE(account->moving);
    *account = (struct throttle_account){0};
}

void throttle_destroy(struct throttle *throttle)
{
    if (!throttle) {
        return;
    }
    for (size_t i = 0; i < throttle->accounts.count; i++) {
        account_finish(&throttle->accounts.items[i]);
    }
    ARRAY_FREE(throttle->accounts);
    ARRAY_FREE(throttle->delayed);
    ARRAY_FREE(throttle->departed);
    free(throttle);
}

bool throttle_limits(const struct throttle *throttle, uint32_t peer)
{
    return peer < throttle->accounts.count && throttle->accounts.items[peer].is_limited;
}

enum throttle_budget throttle_budget_for(enum message_type type)
{
    if (type == MESSAGE_JOIN || message_effect_of(type) == EFFECT_STATE) {
        return THROTTLE_DATA;
    }
    bool is_query_answer = type == MESSAGE_POINT || type == MESSAGE_HIT || type == MESSAGE_ROUTE;
    return is_query_answer || message_class_of(type) == CLASS_QUERY ? THROTTLE_QUERIES
                                                                    : THROTTLE_MOVEMENT;
}

void throttle_charge(struct throttle *throttle, uint32_t peer, enum throttle_budget budget,
                     size_t bytes)
{
    if (throttle_limits(throttle, peer)) {
        struct throttle_account *account = &throttle->accounts.items[peer];
        int64_t shares = budget == THROTTLE_QUERIES ? 1 : max_i64(account->character_limit, 1);
        int64_t *paid_us = &account->spending.paid_us[budget];
        *paid_us = max_i64(*paid_us, throttle->now_ms * US_PER_MS) +
                   (int64_t)bytes * US_PER_S / (shares * BYTES_PER_S[budget]);
    }
}

static bool is_paid_within(const struct throttle *throttle,
                           const struct throttle_spending *spending, enum throttle_budget budget,
                           int64_t span_ms)
{
    return spending->paid_us[budget] <= (throttle->now_ms + span_ms) * US_PER_MS;
}

static bool is_paid_off(const struct throttle *throttle, const struct throttle_spending *spending)
{
    bool paid = true;
    for (enum throttle_budget budget = 0; budget < THROTTLE_BUDGET_COUNT; budget++) {
        paid = paid && is_paid_within(throttle, spending, budget, 0);
    }
    return paid;
}

void throttle_enter(struct throttle *throttle, uint32_t peer, const struct sim_rights *rights)
{
    while (throttle->accounts.count <= peer) {
        ARRAY_PUSH(throttle->accounts, (struct throttle_account){0});
    }
    struct throttle_account *account = &throttle->accounts.items[peer];
    account->character_limit = rights->character_limit;
    account->is_limited = rights->character_limit <= SIM_SQUAD_LIMIT;
    if (!account->is_limited) {
        return;
    }
    memcpy(account->spending.identity, rights->identity, sizeof rights->identity);
    if (rights->identity[0] == '\0') {
        int64_t paid_us = (throttle->now_ms + BURST_MS - GUEST_CREDIT_MS) * US_PER_MS;
        account->spending.paid_us[THROTTLE_MOVEMENT] = paid_us;
        account->spending.paid_us[THROTTLE_DATA] = paid_us;
    }
    for (size_t i = throttle->departed.count; i > 0; i--) {
        struct throttle_spending *left = &throttle->departed.items[i - 1];
        bool is_own = strcmp(left->identity, rights->identity) == 0;
        if (is_own) {
            account->spending = *left;
        }
        if (is_own || is_paid_off(throttle, left)) {
            *left = throttle->departed.items[--throttle->departed.count];
        }
    }
}

void throttle_exit(struct throttle *throttle, uint32_t peer)
{
    assert(peer < throttle->accounts.count);
    struct throttle_account *account = &throttle->accounts.items[peer];
    if (account->spending.identity[0] != '\0' && !is_paid_off(throttle, &account->spending)) {
        ARRAY_PUSH(throttle->departed, account->spending);
    }
    account_finish(account);
}

void throttle_send(struct throttle *throttle, uint32_t peer, const struct message *message)
{
    struct throttle_account *account =
        throttle_limits(throttle, peer) ? &throttle->accounts.items[peer] : NULL;
    for (size_t i = 0; account && i < account->unanswered.count; i++) {
        struct throttle_command command = account->unanswered.items[i];
        if (command.request != message->request) {
            continue;
        }
        ARRAY_REMOVE(account->unanswered, i);
        struct message shared = *message;
        for (size_t j = 0; j < command.replaced.count; j++) {
            shared.request = command.replaced.items[j];
            throttle->options.send(throttle->options.context, peer, &shared);
        }
        ARRAY_FREE(command.replaced);
        break;
    }
    throttle->options.send(throttle->options.context, peer, message);
}

// Each of these commands replaces the character's goal, so together they are one kind.
static bool sets_goal(enum message_type type)
{
    return message_effect_of(type) == EFFECT_GOAL;
}

// Characters that have left are not taken off the list, so the oldest entry makes room.
static void note_goal(struct throttle_account *account, const struct message *command)
{
    index_array_remove(&account->moving, command->command.character);
    if (command->type != MESSAGE_STOP) {
        if (account->moving.count >= account->character_limit) {
            ARRAY_REMOVE(account->moving, 0);
        }
        ARRAY_PUSH(account->moving, command->command.character);
    }
}

static void execute_waiting(struct throttle *throttle, uint32_t peer, size_t index)
{
    struct throttle_account *account = &throttle->accounts.items[peer];
    struct throttle_command command = account->waiting.items[index];
    struct message *message = command.message;
    ARRAY_REMOVE(account->waiting, index);
    if (account->waiting.count == 0) {
        index_array_remove(&throttle->delayed, peer);
    }
    if (sets_goal(message->type)) {
        note_goal(account, message);
    }
    message->request = command.request;
    command.message = NULL;
    if (command.replaced.count > 0) {
        ARRAY_PUSH(account->unanswered, command);
    }
    throttle->options.execute(throttle->options.context, peer, message);
    free(message);
}

// Executes a budget's waiting commands in order, until it is spent or, with `all`, regardless.
static void execute_affordable(struct throttle *throttle, uint32_t peer,
                               enum throttle_budget budget, bool all)
{
    const struct throttle_account *account = &throttle->accounts.items[peer];
    size_t index = 0;
    while (index < account->waiting.count &&
           (all || is_paid_within(throttle, &account->spending, budget, BURST_MS))) {
        if (throttle_budget_for(account->waiting.items[index].message->type) == budget) {
            execute_waiting(throttle, peer, index);
        } else {
            index++;
        }
    }
}

void throttle_flush(struct throttle *throttle, uint32_t peer)
{
    if (throttle_limits(throttle, peer)) {
        execute_affordable(throttle, peer, THROTTLE_MOVEMENT, true);
        execute_affordable(throttle, peer, THROTTLE_DATA, true);
    }
}

void throttle_advance(struct throttle *throttle, int64_t now_ms)
{
    if (now_ms == throttle->now_ms) {
        return;
    }
    throttle->now_ms = now_ms;
    // Executing a peer's last command removes it from the list, so the loop runs backwards.
    for (size_t i = throttle->delayed.count; i > 0; i--) {
        uint32_t peer = throttle->delayed.items[i - 1];
        struct throttle_account *account = &throttle->accounts.items[peer];
        size_t count = account->waiting.count;
        if (now_ms >= account->next_release_ms) {
            execute_affordable(throttle, peer, THROTTLE_MOVEMENT, false);
            execute_affordable(throttle, peer, THROTTLE_DATA, false);
        }
        if (account->waiting.count < count) {
            account->next_release_ms = now_ms + RELEASE_PAUSE_MS;
        }
    }
}

static size_t find_same_kind(const struct throttle_account *account, const struct message *request)
{
    size_t index = 0;
    for (; index < account->waiting.count; index++) {
        const struct message *other = account->waiting.items[index].message;
        if (message_commanded_character(other) == message_commanded_character(request) &&
            (other->type == request->type ||
             (sets_goal(other->type) && sets_goal(request->type)))) {
            break;
        }
    }
    return index;
}

static void refuse(struct throttle *throttle, uint32_t peer, const struct message *request)
{
    struct message refusal = {MESSAGE_ERROR, request->request,
                              .error = {REFUSAL_LIMIT, SPENT_CAUSE}};
    throttle->options.send(throttle->options.context, peer, &refusal);
}

static void enqueue(struct throttle *throttle, uint32_t peer, const struct message *request)
{
    struct throttle_account *account = &throttle->accounts.items[peer];
    struct throttle_command command = {0};
    size_t index = find_same_kind(account, request);
    if (index < account->waiting.count) {
        command = account->waiting.items[index];
        if (command.replaced.count >= REPLACED_LIMIT && request->type != MESSAGE_STOP) {
            refuse(throttle, peer, request);
            return;
        }
        free(command.message);
        ARRAY_REMOVE(account->waiting, index);
    } else if (account->waiting.count == 0) {
        index_array_insert(&throttle->delayed, peer);
    }
    // A request numbered 0 expects no `done`, so it takes the number of the one that it replaces.
    if (request->request != 0 && command.request != 0) {
        ARRAY_PUSH(command.replaced, command.request);
    }
    command.request = request->request != 0 ? request->request : command.request;
    command.message = message_copy(request);
    ARRAY_PUSH(account->waiting, command);
}

// A character that overshoots is worse than one that turns late, so a `stop` does not wait.
static void submit_command(struct throttle *throttle, uint32_t peer, const struct message *request)
{
    struct throttle_account *account = &throttle->accounts.items[peer];
    enum throttle_budget budget = throttle_budget_for(request->type);
    bool is_urgent = request->type == MESSAGE_STOP &&
                     index_array_contains(&account->moving, request->command.character);
    enqueue(throttle, peer, request);
    execute_affordable(throttle, peer, budget, is_urgent);
}

static bool can_afford(const struct throttle *throttle, uint32_t peer, enum message_type type)
{
    const struct throttle_spending *spending = &throttle->accounts.items[peer].spending;
    if (type == MESSAGE_JOIN) {
        return is_paid_within(throttle, spending, THROTTLE_DATA, BURST_MS + OVERDRAFT_MS) &&
               is_paid_within(throttle, spending, THROTTLE_MOVEMENT, BURST_MS + OVERDRAFT_MS);
    }
    return throttle_budget_for(type) != THROTTLE_QUERIES ||
           is_paid_within(throttle, spending, THROTTLE_QUERIES, BURST_MS);
}

void throttle_request(struct throttle *throttle, uint32_t peer, const struct message *request)
{
    bool is_limited = throttle_limits(throttle, peer);
    if (is_limited && sim_owns(throttle->sim, peer, message_commanded_character(request))) {
        if (request->type != MESSAGE_LEAVE) {
            submit_command(throttle, peer, request);
            return;
        }
        throttle_flush(throttle, peer);
    }
    if (is_limited && !can_afford(throttle, peer, request->type)) {
        refuse(throttle, peer, request);
    } else {
        throttle->options.execute(throttle->options.context, peer, request);
    }
}
