// Standard input for `edit` and `script`. Input may pause for as long as it likes, so the session
// goes on handling its events while a read waits.
#pragma once

#include "client/cli/session.h"

#include <stdio.h>

// The caller closes the stream. A read ends early, as at the end of the input, once session_is_over
// holds for a session that prints its events.
FILE *input_open(struct client_session *session);
