/* Reads ground items from the store, for ground.c. */
#pragma once

#include "core/instance/instance.h"

/* Queues a read of the sector, unless it has one or needs none. Near ones go first. */
void reads_want(struct realm *realm, struct sector *sector, bool is_near);

/* Takes the sector out of the queue, if it is still waiting there. */
void reads_withdraw(struct sector *sector);

/* Starts queued reads, up to the shard's limit in flight. */
void reads_pump(struct realm *realm);

/* With lazy loading off: reads a new instance's whole ground, a page at a time. */
void reads_start_all(struct realm *realm, struct instance *instance);
