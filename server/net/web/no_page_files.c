// Stands in for the generated table in a build without the viewer.
#include "net/web/page_files.h"

const struct page_file page_files[] = {{0}};
