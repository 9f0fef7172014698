/* Carries mail between shards, over one ring for each pair that ever talks. What a full ring cannot
 * take waits with its sender, in order; core/mail.h says what bounds that. */
#pragma once

#include "core/mail.h"
#include "net/io.h"

struct envelope {
    struct mail mail;
    struct conn *conn; /* Set if a connection is changing shard, and then owned by the envelope. */
};

struct post;    /* Shared by all shards. */
struct mailbox; /* One shard's part of it. */

/* `ring_capacity` is a power of two. */
struct post *post_new(uint32_t shards, uint32_t ring_capacity);

/* No shard may be running. What was never delivered is passed to `discard`. */
void post_free(struct post *post, void (*discard)(const struct envelope *envelope));

/* True, and for good, once no shard was busy and no mail was on its way. */
bool post_quiet(struct post *post);

struct mailbox *post_mailbox(struct post *post, uint32_t shard);

/* Queues it for the next flush. */
void mailbox_send(struct mailbox *mailbox, uint32_t shard, const struct envelope *envelope);

/* Whether the last flush left mail for that shard behind. */
bool mailbox_congested(const struct mailbox *mailbox, uint32_t shard);

/* Delivers at most one ring's worth from each shard. Returns how many. */
uint32_t mailbox_receive(struct mailbox *mailbox,
                         void (*deliver)(void *context, const struct envelope *envelope),
                         void *context);

/* Fills the rings and wakes their readers. `busy` is false once the shard has stopped and has
 * nothing left to do. Returns whether the shard should call again without being woken: there is
 * mail for itself, or a ring was full. */
bool mailbox_flush(struct mailbox *mailbox, struct io *io, bool busy);
