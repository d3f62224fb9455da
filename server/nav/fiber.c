// MAP_ANONYMOUS is newer than the POSIX version that the project asks for.
#define _DEFAULT_SOURCE // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

#include "nav/fiber.h"

#include "shared/base/memory.h"

#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#elif defined(__SANITIZE_ADDRESS__)
#define HAS_ADDRESS_SANITIZER
#endif

#if defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define HAS_THREAD_SANITIZER
#endif
#elif defined(__SANITIZE_THREAD__)
#define HAS_THREAD_SANITIZER
#endif

#ifdef HAS_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#endif
#ifdef HAS_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

enum {
    // The planner uses a few kilobytes, and pages that are never touched cost nothing.
    STACK_BYTES = 256 * 1024,
    // This much below the stack is unreadable, so that an overflow faults.
    GUARD_BYTES = 64 * 1024,
};

// One of the two stacks between which control passes.
struct fiber_side {
    ucontext_t registers;
    const void *stack;
    size_t stack_bytes;
    // AddressSanitizer keeps some locals off the stack, and finds them again by this.
    void *sanitizer_frames;
    // ThreadSanitizer follows each side as if it were a thread, which it knows by this.
    void *sanitizer_thread;
};

struct fiber {
    void (*run)(void *context);
    void *context;
    char *mapping;
    struct fiber_side own;
    struct fiber_side caller;
    bool has_returned;
};

// makecontext can pass no pointer, so a new fiber finds itself here.
static _Thread_local struct fiber *resumed;

// The sanitizers must be told of each change of stack, and AddressSanitizer also after it.
// ThreadSanitizer counts the calls on each stack, so the return from this must not be one.
static inline __attribute__((always_inline)) void announce_departure(struct fiber_side *from,
                                                                     const struct fiber_side *to)
{
#ifdef HAS_ADDRESS_SANITIZER
    __sanitizer_start_switch_fiber(&from->sanitizer_frames, to->stack, to->stack_bytes);
#endif
#ifdef HAS_THREAD_SANITIZER
    from->sanitizer_thread = __tsan_get_current_fiber();
    __tsan_switch_to_fiber(to->sanitizer_thread, 0);
#endif
    (void)from;
    (void)to;
}

static void announce_arrival(struct fiber_side *from, const struct fiber_side *to)
{
#ifdef HAS_ADDRESS_SANITIZER
    __sanitizer_finish_switch_fiber(to->sanitizer_frames, &from->stack, &from->stack_bytes);
#endif
    (void)from;
    (void)to;
}

// This is swapcontext, which AddressSanitizer warns of even when it is told of the change.
static void switch_sides(struct fiber_side *from, struct fiber_side *to)
{
    volatile bool is_back = false;
    getcontext(&from->registers);
    if (!is_back) {
        is_back = true;
        announce_departure(from, to);
        setcontext(&to->registers);
    }
    announce_arrival(to, from);
}

static void enter(void)
{
    struct fiber *fiber = resumed;
    announce_arrival(&fiber->caller, &fiber->own);
    fiber->run(fiber->context);
    fiber->has_returned = true;
    fiber_pause(fiber);
}

static void prepare_registers(ucontext_t *registers, void *stack)
{
    getcontext(registers);
    registers->uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_BYTES};
    makecontext(registers, enter, 0);
}

struct fiber *fiber_create(void (*run)(void *context), void *context)
{
    char *mapping =
        mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED ||
        mprotect(mapping + GUARD_BYTES, STACK_BYTES, PROT_READ | PROT_WRITE) != 0) {
        fputs("out of memory for the stack of a search\n", stderr);
        abort();
    }
    struct fiber *fiber = memory_alloc(1, sizeof *fiber);
    fiber->run = run;
    fiber->context = context;
    fiber->mapping = mapping;
    fiber->own.stack = mapping + GUARD_BYTES;
    fiber->own.stack_bytes = STACK_BYTES;
#ifdef HAS_THREAD_SANITIZER
    fiber->own.sanitizer_thread = __tsan_create_fiber(0);
#endif
    prepare_registers(&fiber->own.registers, mapping + GUARD_BYTES);
    return fiber;
}

void fiber_destroy(struct fiber *fiber)
{
    if (!fiber) {
        return;
    }
#ifdef HAS_ADDRESS_SANITIZER
    __asan_unpoison_memory_region(fiber->mapping + GUARD_BYTES, STACK_BYTES);
#endif
#ifdef HAS_THREAD_SANITIZER
    __tsan_destroy_fiber(fiber->own.sanitizer_thread);
#endif
    munmap(fiber->mapping, GUARD_BYTES + STACK_BYTES);
    free(fiber);
}

bool fiber_resume(struct fiber *fiber)
{
    if (!fiber->has_returned) {
        resumed = fiber;
        switch_sides(&fiber->caller, &fiber->own);
    }
    return fiber->has_returned;
}

void fiber_pause(struct fiber *fiber)
{
    switch_sides(&fiber->own, &fiber->caller);
}
