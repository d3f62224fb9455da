#include "sim/hosting/login.h"

#include <assert.h>
#include <string.h>

static size_t size_of_text(const char *text)
{
    return text ? strlen(text) + 1 : 0;
}

struct login_request *login_request_copy(const struct login_request *request)
{
    size_t text_bytes = size_of_text(request->ticket) + size_of_text(request->full_cause) +
                        size_of_text(request->refusal.text);
    struct login_request *copy = memory_alloc(1, sizeof *copy + text_bytes);
    *copy = *request;
    const char **texts[] = {&copy->ticket, &copy->full_cause, &copy->refusal.text};
    char *next = (char *)(copy + 1);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        size_t size = size_of_text(*texts[i]);
        *texts[i] = size > 0 ? memcpy(next, *texts[i], size) : NULL;
        next += size;
    }
    return copy;
}

static struct login_decision if_there_is_room(const struct login_request *request, bool is_local,
                                              enum login_action action)
{
    if (request->full_cause && !is_local) {
        return (struct login_decision){LOGIN_REFUSE, {REFUSAL_LIMIT, request->full_cause}};
    }
    return (struct login_decision){.action = action};
}

struct login_decision login_with_ticket(const struct login_request *request,
                                        struct login_match match)
{
    if (match.encrypted && !request->is_private) {
        return (struct login_decision){LOGIN_REFUSE,
                                       {REFUSAL_UNAUTHENTICATED, SESSION_CLEAR_CAUSE}};
    }
    return if_there_is_room(request, match.is_local, LOGIN_RESUME);
}

struct login_decision login_without_ticket(const struct login_request *request)
{
    if (request->refusal.code != 0) {
        return (struct login_decision){LOGIN_REFUSE, request->refusal};
    }
    if (request->grant.rights.identity[0] != '\0') {
        return (struct login_decision){.action = LOGIN_FIND_IDENTITY};
    }
    return if_there_is_room(request, false, LOGIN_BEGIN);
}

struct login_decision login_with_identity(const struct login_request *request,
                                          struct login_match match)
{
    assert(request->refusal.code == 0);
    if (!match.grant) {
        return if_there_is_room(request, false, LOGIN_BEGIN);
    }
    // Under another grant, the old session's character might be too large or too fast. A
    // persistent host keeps its characters all the same.
    bool is_same = request->grant.rights.is_persistent || grant_equal(match.grant, &request->grant);
    return if_there_is_room(request, match.is_local, is_same ? LOGIN_TAKE_OVER : LOGIN_REPLACE);
}
