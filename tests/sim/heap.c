#include "tests/sim/heap.h"

#include <sys/mman.h>

#include "core/base/check.h"

void *heap_share(size_t size)
{
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

#ifdef WORLDRING_JEMALLOC
#include <jemalloc/jemalloc.h>

static uint64_t read_figure(const char *name)
{
    uint64_t bytes;
    size_t size = sizeof bytes;
    CHECK(mallctl(name, &bytes, &size, NULL, 0) == 0);
    return bytes;
}

uint64_t heap_bytes(void)
{
    return read_figure("thread.allocated") - read_figure("thread.deallocated");
}

void heap_report_leaks(void)
{
}
#else
#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>

#pragma weak __lsan_do_recoverable_leak_check

uint64_t heap_bytes(void)
{
    return __sanitizer_get_current_allocated_bytes();
}

void heap_report_leaks(void)
{
    if (__lsan_do_recoverable_leak_check) __lsan_do_recoverable_leak_check();
}
#endif
