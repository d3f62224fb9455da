// A library to preload into a node. It sets the time of day ahead by the number of milliseconds in
// the file that WEND_CLOCK_FILE names.
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    NS_PER_MS = 1000 * 1000,
    NS_PER_S = 1000 * NS_PER_MS,
};

static long long read_offset_ms(void)
{
    char text[32] = "";
    const char *path = getenv("WEND_CLOCK_FILE");
    int file = path ? open(path, O_RDONLY) : -1;
    if (file < 0) {
        return 0;
    }
    ssize_t size = read(file, text, sizeof text - 1);
    close(file);
    return size > 0 ? strtoll(text, NULL, 10) : 0;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (result == 0 && clock == CLOCK_REALTIME) {
        long long ns =
            (long long)time->tv_sec * NS_PER_S + time->tv_nsec + read_offset_ms() * NS_PER_MS;
        *time = (struct timespec){ns / NS_PER_S, ns % NS_PER_S};
    }
    return result;
}
