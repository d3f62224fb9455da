#include "net/access/policy.h"

#include <string.h>

struct policy policy_complete(struct policy policy)
{
    policy.peer_limit = policy.peer_limit ? policy.peer_limit : POLICY_PEER_LIMIT;
    policy.address_limit = policy.address_limit ? policy.address_limit : POLICY_ADDRESS_LIMIT;
    policy.grace_ms = policy.grace_ms ? policy.grace_ms : POLICY_GRACE_MS;
    return policy;
}

static struct pass pass_of(const struct token *token)
{
    bool is_host = token->role == ROLE_HOST;
    int32_t usual_mm_s = is_host ? MOTION_SPEED_LIMIT_MM_S : MOTION_DEFAULT_SPEED_MM_S;
    struct pass pass = {.role = token->role, .sees_all = is_host || token->grants & GRANT_SEE_ALL};
    pass.rights = (struct sim_rights){
        .character_limit = is_host ? SIM_CHARACTER_LIMIT : 0,
        .top_speed_mm_s = token->top_speed_mm_s ? token->top_speed_mm_s : usual_mm_s,
        .place = is_host || token->grants & GRANT_PLACE,
        .edit = is_host || token->grants & GRANT_EDIT,
        .radius_mm = token->radius_mm,
    };
    if (token->role == ROLE_PLAYER) {
        pass.rights.character_limit = 1;
        memcpy(pass.rights.identity, token->identity, sizeof token->identity);
    }
    return pass;
}

static enum refusal admit_without_key(struct applicant applicant, struct pass *pass,
                                      struct error *error)
{
    enum role role = applicant.hello->role;
    if (role == ROLE_HOST && !applicant.local) {
        error_set(error, "only a client on the server's own machine may be a host");
        return REFUSAL_FORBIDDEN;
    }
    *pass = pass_of(&(struct token){.role = applicant.local ? ROLE_HOST : role});
    pass->role = role;
    return 0;
}

enum refusal policy_admit(const struct policy *policy, struct applicant applicant,
                          struct pass *pass, struct error *error)
{
    const struct message_hello *hello = applicant.hello;
    if (!policy->key) {
        return admit_without_key(applicant, pass, error);
    }
    if (!hello->token || !*hello->token) {
        error_set(error, "this server needs a token");
        return REFUSAL_UNAUTHENTICATED;
    }
    struct token token;
    if (!token_read(policy->key, hello->token, applicant.now_s, &token, error)) {
        return REFUSAL_UNAUTHENTICATED;
    }
    // A program that only edits asks to be a host too.
    if (hello->role == ROLE_HOST && token.role != ROLE_HOST && !(token.grants & GRANT_EDIT)) {
        error_set(error, "the token is a %s's, not a host's", ROLE_NAMES[token.role]);
        return REFUSAL_FORBIDDEN;
    }
    // So a player's token can watch or edit beside the game, and not take its session over.
    if (token.role == ROLE_PLAYER && hello->role != ROLE_PLAYER) {
        token.role = ROLE_SPECTATOR;
    }
    *pass = pass_of(&token);
    return 0;
}
