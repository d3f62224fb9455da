#include "client/src/replica/resume.h"

#include <string.h>

void resume_finish(struct resume_state *resume)
{
    free(resume->token);
    free(resume->ticket);
    ARRAY_FREE(resume->requests);
    ARRAY_FREE(resume->previously_owned);
    ARRAY_FREE(resume->pending_arrivals);
}

void resume_queue_hello(const struct resume_state *resume, const char *ticket,
                        struct replica_outbox *outbox)
{
    outbox_finish(outbox);
    *outbox = (struct replica_outbox){0};
    struct message_hello hello = {PROTO_VERSION, resume->role, resume->token,
                                  ticket ? ticket : resume->ticket};
    outbox_add(outbox, &(struct message){MESSAGE_HELLO, .hello = hello});
    if (resume->view.type == MESSAGE_VIEW) {
        outbox_add(outbox, &resume->view);
    }
}

void resume_note_request(struct resume_state *resume, const struct message *request)
{
    if (request->type == MESSAGE_VIEW) {
        resume->view = (struct message){MESSAGE_VIEW, .view = request->view};
    }
    // The request numbers have wrapped round.
    if (request->request <= resume->given_up) {
        resume->given_up = 0;
    }
    ARRAY_PUSH(resume->requests, (struct resume_request){request->request, false});
}

static void forget_answered(struct resume_state *resume)
{
    while (resume->first_request < resume->requests.count &&
           resume->requests.items[resume->first_request].answered) {
        resume->first_request++;
    }
    ARRAY_DROP_TAKEN(resume->requests, resume->first_request);
}

bool resume_note_answer(struct resume_state *resume, uint32_t request)
{
    if (resume_awaits_answers(resume)) {
        // No request has the number 0, so the numbers wrap after UINT32_MAX of them.
        uint64_t oldest = resume->requests.items[resume->first_request].number;
        uint64_t index = resume->first_request + (request + (UINT32_MAX - oldest)) % UINT32_MAX;
        if (index < resume->requests.count) {
            resume->requests.items[index].answered = true;
            forget_answered(resume);
        }
    }
    return request > resume->given_up;
}

bool resume_awaits_answers(const struct resume_state *resume)
{
    return resume->first_request < resume->requests.count;
}

void resume_give_up(struct resume_state *resume, struct replica_event_queue *events)
{
    struct message_error lost = {(enum refusal)RESUME_REFUSAL_LOST,
                                 "the connection dropped before the answer came"};
    for (size_t i = resume->first_request; i < resume->requests.count; i++) {
        struct resume_request request = resume->requests.items[i];
        resume->given_up = request.number;
        if (!request.answered) {
            event_queue_add(events, REPLICA_RECEIVED,
                            &(struct message){MESSAGE_ERROR, request.number, .error = lost});
        }
    }
    resume->requests.count = 0;
    resume->first_request = 0;
}

static void remember(id_table *set, uint32_t id)
{
    if (!id_table_find(set, id)) {
        id_table_add(set, id, set);
    }
}

bool resume_continues(const struct resume_state *resume, const char *ticket)
{
    return ticket && resume->ticket && strcmp(ticket, resume->ticket) == 0;
}

bool resume_welcome(struct resume_state *resume, const char *ticket,
                    const struct replica_view *view, id_table *owned,
                    struct replica_event_queue *events)
{
    bool continues = resume_continues(resume, ticket);
    free(resume->ticket);
    resume->ticket = ticket ? memory_copy_text(ticket) : NULL;
    for (size_t i = 0; i < owned->count; i++) {
        uint32_t id = owned->items[i].id;
        const struct view_character *character = id_table_find(&view->characters, id);
        remember(&resume->previously_owned, id);
        if (character && character->arrival_pending) {
            remember(&resume->pending_arrivals, id);
        }
    }
    owned->count = 0;
    if (!continues) {
        resume_ready(resume, owned, events);
    }
    return continues;
}

void resume_ready(struct resume_state *resume, const id_table *owned,
                  struct replica_event_queue *events)
{
    for (size_t i = 0; i < resume->previously_owned.count; i++) {
        uint32_t id = resume->previously_owned.items[i].id;
        if (!id_table_find(owned, id)) {
            event_queue_add(events, REPLICA_RECEIVED,
                            &(struct message){MESSAGE_CHARACTER_GONE, .character.id = id});
        }
    }
    resume->previously_owned.count = 0;
    resume->pending_arrivals.count = 0;
}
