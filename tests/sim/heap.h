/* The process's memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Zeroed, shared with the children forked from now on, and never freed. NULL with errno set. */
void *heap_share(size_t size);

/* Allocated and not yet freed, exactly, in a process with one thread. */
uint64_t heap_bytes(void);

/* Under AddressSanitizer, prints where each leaked block was allocated. */
void heap_report_leaks(void);
