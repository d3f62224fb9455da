#include "net/web/exchange.h"

#include <stdio.h>
#include <string.h>

const char *http_argument(const struct http_request *request, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < request->arguments.count; i++) {
        const char *argument = request->arguments.items[i];
        if (strncmp(argument, name, length) == 0 && argument[length] == '=') {
            return argument + length + 1;
        }
    }
    return NULL;
}

void http_request_finish(struct http_request *request)
{
    for (size_t i = 0; i < request->arguments.count; i++) {
        free(request->arguments.items[i]);
    }
    ARRAY_FREE(request->arguments);
    ARRAY_FREE(request->body);
}

void http_reply_owned(struct http_response *response, const char *type, void *data, size_t size)
{
    *response = (struct http_response){HTTP_OK, type, {data, size}, data};
}

void http_reply_text(struct http_response *response, enum http_code code, const char *text)
{
    size_t size = strlen(text) + 1;
    char *line = memory_alloc(size + 1, 1);
    snprintf(line, size + 1, "%s\n", text);
    http_reply_owned(response, "text/plain; charset=utf-8", line, size);
    response->code = code;
}

void http_reply_json(struct http_response *response, json_t *value)
{
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(value);
    if (text) {
        http_reply_owned(response, "application/json", text, strlen(text));
    } else {
        http_reply_text(response, HTTP_FAILED, "the answer cannot be written as JSON");
    }
}
