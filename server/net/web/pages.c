#include "net/web/pages.h"

#include "net/web/page_files.h"

#include <string.h>

bool pages_are_built(void)
{
    return page_files[0].path != NULL;
}

static void reply_file(void *context, const struct http_request *request,
                       struct http_response *response)
{
    (void)request;
    const struct page_file *file = context;
    if (file) {
        *response = (struct http_response){HTTP_OK, file->type, {file->data, file->size}, NULL};
    } else {
        http_reply_text(response, HTTP_NOT_FOUND,
                        "this wend was built without the viewer (-Dviewer=enabled)");
    }
}

void pages_add_routes(struct http *http, enum page page)
{
    const char *front_path = page == PAGE_EDITOR ? "/editor.html" : "/viewer.html";
    struct http_route front = {"/", reply_file, .min_trust = TRUST_ALLOWED};
    for (const struct page_file *file = page_files; file->path; file++) {
        if (strcmp(file->path, front_path) == 0) {
            front.context = (void *)file;
        } else if (!strstr(file->path, ".html")) {
            http_add_route(http, (struct http_route){file->path, reply_file, (void *)file,
                                                     .min_trust = TRUST_ALLOWED});
        }
    }
    http_add_route(http, front);
}
