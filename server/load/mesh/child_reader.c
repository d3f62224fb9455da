#include "load/mesh/child_reader.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// Each limit is a base, and an allowance for every MiB of the file.
enum {
    BASE_MIB = 2048,
    MIB_PER_MIB = 64,
    BASE_SECONDS = 60,
    SECONDS_PER_MIB = 2,
};

// The child sends this, and after a success the soup's corners, sides and any costs.
struct child_report {
    bool ok;
    size_t triangle_count;
    struct error error;
};

struct child_limits {
    unsigned mib;
    unsigned seconds;
};

// Returns the size of this process's address space, or 0 on a system that does not tell it.
static rlim_t mapped_bytes(void)
{
    char pages[32] = "";
    FILE *stream = fopen("/proc/self/statm", "re");
    if (stream) {
        pages[fread(pages, 1, sizeof pages - 1, stream)] = '\0';
        fclose(stream);
    }
    return strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE);
}

static void lower_limit(int resource, rlim_t most)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && most < limit.rlim_cur) {
        limit.rlim_cur = most;
        setrlimit(resource, &limit);
    }
}

static void confine(struct child_limits limits)
{
    // The parent's handlers would take the child's end for their own.
    static const int fatal[] = {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        signal(fatal[i], SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm(limits.seconds);
    rlim_t mapped = mapped_bytes();
    if (mapped > 0) {
        lower_limit(RLIMIT_AS, mapped + ((rlim_t)limits.mib << 20));
    }
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_NOFILE, 0);
}

static _Noreturn void run_child(struct soup_builder *builder, bool (*reader)(struct soup_builder *),
                                struct child_limits limits, int output)
{
    FILE *stream = fdopen(output, "w");
    if (output != STDERR_FILENO) {
        close(STDERR_FILENO);
    }
    confine(limits);
    const struct soup *soup = builder->soup;
    struct child_report report = {0};
    builder->error = &report.error;
    report.ok = reader(builder);
    report.triangle_count = report.ok ? soup->double_sided.count : 0;
    fwrite(&report, sizeof report, 1, stream);
    if (report.triangle_count > 0) {
        fwrite(soup->corners.items, sizeof(struct point3), soup->corners.count, stream);
        fwrite(soup->double_sided.items, sizeof(bool), soup->double_sided.count, stream);
    }
    if (report.ok && soup->costs.count > 0) {
        fwrite(soup->costs.items, sizeof(int32_t), soup->costs.count, stream);
    }
    fclose(stream);
    _exit(0);
}

// Returns false if the child ended before it had sent this much.
static bool receive(int input, void *items, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t count = read(input, (char *)items + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

static bool receive_soup(int input, struct child_report *report, const struct soup_builder *builder)
{
    struct soup *soup = builder->soup;
    if (!receive(input, report, sizeof *report) || report->triangle_count > SOUP_TRIANGLE_LIMIT) {
        return false;
    }
    size_t count = report->triangle_count;
    ARRAY_RESERVE(soup->corners, 3 * count);
    ARRAY_RESERVE(soup->double_sided, count);
    size_t cost_count = builder->request->costs ? count : 0;
    ARRAY_RESERVE(soup->costs, cost_count);
    soup->costs.count = cost_count;
    soup->corners.count = 3 * count;
    soup->double_sided.count = count;
    return receive(input, soup->corners.items, 3 * count * sizeof(struct point3)) &&
           receive(input, soup->double_sided.items, count * sizeof(bool)) &&
           receive(input, soup->costs.items, cost_count * sizeof(int32_t));
}

static bool await_child(struct soup_builder *builder, pid_t child, struct child_limits limits,
                        int input)
{
    struct child_report report;
    bool is_whole = receive_soup(input, &report, builder);
    close(input);
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR) {
    }
    if (!is_whole) {
        return error_set(builder->error,
                         "the file is damaged, or takes over %u MiB or %u s to read; export it "
                         "again, or as .glb",
                         limits.mib, limits.seconds);
    }
    return report.ok || error_set(builder->error, "%.*s", ERROR_TEXT_SIZE - 1, report.error.text);
}

bool child_read(struct soup_builder *builder, bool (*reader)(struct soup_builder *builder))
{
    unsigned file_mib = (unsigned)(builder->request->text->count >> 20);
    struct child_limits limits = {BASE_MIB + MIB_PER_MIB * file_mib,
                                  BASE_SECONDS + SECONDS_PER_MIB * file_mib};
    int ends[2];
    if (pipe(ends) != 0) {
        return error_set(builder->error, "cannot make a pipe to read it: %s", strerror(errno));
    }
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    pid_t child = fork();
    if (child < 0) {
        error_set(builder->error, "cannot start a process to read it: %s", strerror(errno));
        close(ends[0]);
        close(ends[1]);
        return false;
    }
    if (child == 0) {
        close(ends[0]);
        run_child(builder, reader, limits, ends[1]);
    }
    close(ends[1]);
    return await_child(builder, child, limits, ends[0]);
}
