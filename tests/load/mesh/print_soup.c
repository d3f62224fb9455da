// Prints the soup of a 3D file as JSON, for the tests of the readers. Each triangle is its nine
// coordinates in millimetres, and then 1 if it is double-sided.
#include "load/mesh/soup.h"

static void print_soup(const struct soup *soup)
{
    printf("{\"differs\": %s, \"triangles\": [",
           soup->differs_from_first_release ? "true" : "false");
    for (size_t i = 0; i < soup->double_sided.count; i++) {
        printf("%s[", i > 0 ? "," : "");
        for (size_t j = 3 * i; j < 3 * i + 3; j++) {
            struct point3 corner = soup->corners.items[j];
            printf("%d, %d, %d, ", corner.x, corner.y, corner.z);
        }
        printf("%d]", soup->double_sided.items[i]);
    }
    printf("]}\n");
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "Usage: print_soup FILE\n");
        return 2;
    }
    struct error error = {""};
    file_text text = {0};
    struct soup_request request = {.path = argv[1], .text = &text, .scale = 1};
    struct soup soup = {0};
    bool ok = file_read(argv[1], &text, &error) && soup_read(&request, &soup, &error);
    if (ok) {
        print_soup(&soup);
    } else {
        fprintf(stderr, "%s\n", error.text);
    }
    soup_finish(&soup);
    ARRAY_FREE(text);
    return ok ? 0 : 2;
}
