#include "net/access/policy.h"

#include <string.h>

struct policy policy_complete(struct policy policy)
{
    policy.peer_limit = policy.peer_limit ? policy.peer_limit : POLICY_PEER_LIMIT;
    policy.address_limit = policy.address_limit ? policy.address_limit : POLICY_ADDRESS_LIMIT;
    policy.grace_ms = policy.grace_ms ? policy.grace_ms : POLICY_GRACE_MS;
    return policy;
}

bool policy_check_secrecy(const struct policy *policy, struct credentials credentials,
                          struct error *error)
{
    bool has_token = policy->key && credentials.token && *credentials.token;
    return !has_token || !credentials.is_exposed || policy->allows_cleartext ||
           error_set(error, "the token came unencrypted from another machine; encrypt with the "
                            "server's public key or use wss://, or start the server with "
                            "--allow-cleartext");
}

static unsigned rights_of(const struct token *token)
{
    static const unsigned defaults[] = {
        [ROLE_PLAYER] = 0,
        [ROLE_SPECTATOR] = RIGHT_SPECTATE,
        [ROLE_HOST] = RIGHT_PLACE | RIGHT_EDIT | RIGHT_SEE_ALL,
    };
    return token->has_may ? token->may : defaults[token->role];
}

static struct grant grant_of(const struct token *token, enum role role)
{
    unsigned may = rights_of(token);
    bool is_host = role == ROLE_HOST;
    int32_t usual_mm_s = is_host ? MOTION_SPEED_LIMIT_MM_S : MOTION_DEFAULT_SPEED_MM_S;
    struct grant grant = {
        .role = role,
        .sees_all = may & RIGHT_SEE_ALL,
        .spectates = role != ROLE_PLAYER && may & RIGHT_SPECTATE,
    };
    grant.rights = (struct sim_rights){
        .character_limit = is_host ? SIM_CHARACTER_LIMIT : 0,
        .top_speed_mm_s = token->top_speed_mm_s ? token->top_speed_mm_s : usual_mm_s,
        .place = may & RIGHT_PLACE,
        .edit = may & RIGHT_EDIT,
        .radius_mm = token->radius_mm,
        .is_persistent = is_host && token->identity[0] != '\0',
        .preset = token->preset,
    };
    if (role == ROLE_PLAYER) {
        grant.rights.character_limit = (uint32_t)max_i64(token->character_limit, 1);
    }
    if (role != ROLE_SPECTATOR) {
        memcpy(grant.rights.identity, token->identity, sizeof token->identity);
    }
    return grant;
}

static enum refusal admit_without_token(const struct policy *policy, struct credentials credentials,
                                        struct grant *grant, struct error *error)
{
    enum role role = credentials.role;
    if (policy->key && !policy->admits_guests) {
        error_set(error, "this server needs a token");
        return REFUSAL_UNAUTHENTICATED;
    }
    // A proxy makes everyone look local, so an address counts only on a server that is not public.
    if (credentials.local && !policy->admits_guests) {
        *grant = grant_of(&(struct token){.role = ROLE_HOST}, ROLE_HOST);
        grant->role = role;
        return 0;
    }
    if (role == ROLE_HOST) {
        error_set(error, "a host needs a token%s",
                  policy->key ? "" : ", and this server has no --key to check one with");
        return REFUSAL_FORBIDDEN;
    }
    if (role == ROLE_SPECTATOR && !policy->guests_may_spectate) {
        error_set(error, "a client with no token may spectate only on a server with "
                         "--allow-spectators");
        return REFUSAL_FORBIDDEN;
    }
    *grant = grant_of(&(struct token){.role = role}, role);
    return 0;
}

static enum refusal admit_bearer(struct token *token, enum role asked, struct grant *grant,
                                 struct error *error)
{
    unsigned may = rights_of(token);
    // A program that only edits asks to be a host too.
    if (asked == ROLE_HOST && token->role != ROLE_HOST && !(may & RIGHT_EDIT)) {
        const char *role = ROLE_NAMES[token->role];
        error_set(error,
                  "the token is a %s's, not a host's; ask for that role, as `wend-client script "
                  "--role %s` does",
                  role, role);
        return REFUSAL_FORBIDDEN;
    }
    if (asked == ROLE_SPECTATOR && !(may & (RIGHT_SPECTATE | RIGHT_SEE_ALL))) {
        error_set(error, "the token is a %s's, and its \"may\" does not grant \"spectate\"",
                  ROLE_NAMES[token->role]);
        return REFUSAL_FORBIDDEN;
    }
    // A tool gets a session with no identity, which does not take the game's over.
    if (asked == ROLE_SPECTATOR) {
        token->identity[0] = '\0';
    }
    bool is_tool = token->role == ROLE_PLAYER && asked != ROLE_PLAYER;
    *grant = grant_of(token, is_tool ? ROLE_SPECTATOR : token->role);
    return 0;
}

enum refusal policy_admit(const struct policy *policy, struct credentials credentials,
                          struct grant *grant, struct error *error)
{
    if (!policy->key || !credentials.token || !*credentials.token) {
        return admit_without_token(policy, credentials, grant, error);
    }
    struct token token;
    if (!policy_check_secrecy(policy, credentials, error) ||
        !token_read(policy->key, credentials.token, credentials.now_s, &token, error)) {
        return REFUSAL_UNAUTHENTICATED;
    }
    return admit_bearer(&token, credentials.role, grant, error);
}
