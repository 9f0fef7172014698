/* Mail between shards, and knowing when there will be no more. */
#include "net/mailbox.h"

#include <pthread.h>
#include <sched.h>
#include <time.h>

#include "tests/support/test.h"

enum { SHARDS = 4, CAPACITY = 8, PATIENCE_S = 60 };

/* Stands for a shard. Its mail is numbered for each addressee, and passed on `hops` times. */
static struct office {
    struct io io;
    struct mailbox *mailbox;
    uint32_t shard, wakes[SHARDS];
    uint64_t sent[SHARDS], received[SHARDS];
    bool disordered;
} offices[SHARDS];

static struct post *post;
static unsigned discarded;

static void wake(struct io *io, uint32_t shard)
{
    CONTAINER_OF(io, struct office, io)->wakes[shard]++;
}

static void discard(const struct envelope *envelope)
{
    (void)envelope;
    discarded++;
}

static void open_post(void)
{
    post = post_new(SHARDS, CAPACITY);
    discarded = 0;
    for (uint32_t i = 0; i < SHARDS; i++)
        offices[i] = (struct office){.io.wake = wake, .mailbox = post_mailbox(post, i), .shard = i};
}

static void send_to(struct office *office, uint32_t shard, uint32_t hops)
{
    struct mail mail = {.session = {office->sent[shard]++, office->shard}, .account = hops};
    mailbox_send(office->mailbox, shard, &(struct envelope){.mail = mail});
}

static void deliver(void *context, const struct envelope *envelope)
{
    struct office *office = context;
    const struct mail *mail = &envelope->mail;
    office->disordered |= mail->session.id != office->received[mail->session.shard]++;
    uint32_t hops = (uint32_t)mail->account;
    if (hops > 0) send_to(office, (office->shard + hops) % SHARDS, hops - 1);
}

static uint32_t receive(struct office *office)
{
    return mailbox_receive(office->mailbox, deliver, office);
}

static bool flush(struct office *office, bool busy)
{
    return mailbox_flush(office->mailbox, &office->io, busy);
}

TEST(a_flush_wakes_each_addressee_once_and_never_the_sender)
{
    open_post();
    send_to(&offices[0], 2, 0);
    send_to(&offices[0], 2, 0);
    assert_false(flush(&offices[0], true));
    send_to(&offices[0], 0, 0);
    assert_true(flush(&offices[0], true));
    const uint32_t wakes[SHARDS] = {[2] = 1};
    assert_memory_equal(offices[0].wakes, wakes, sizeof wakes);
    assert_int_equal(receive(&offices[2]), 2);
    assert_int_equal(receive(&offices[0]), 1);
    post_free(post, discard);
}

TEST(what_a_full_ring_cannot_take_waits_in_order)
{
    open_post();
    struct office *from = &offices[0], *to = &offices[1];
    for (int i = 0; i < CAPACITY + 3; i++) send_to(from, 1, 0);
    assert_true(flush(from, true));
    assert_true(mailbox_congested(from->mailbox, 1));
    assert_false(mailbox_congested(from->mailbox, 2));
    assert_int_equal(receive(to), CAPACITY);

    send_to(from, 1, 0);
    assert_false(flush(from, true));
    assert_false(mailbox_congested(from->mailbox, 1));
    assert_int_equal(receive(to), 4);
    assert_false(to->disordered);
    post_free(post, discard);
}

TEST(undelivered_mail_is_discarded_wherever_it_waits)
{
    open_post();
    for (int i = 0; i < CAPACITY + 3; i++) send_to(&offices[3], 1, 0);
    flush(&offices[3], true);
    post_free(post, discard);
    assert_int_equal(discarded, CAPACITY + 3);
}

TEST(the_post_is_quiet_only_with_no_shard_busy_and_no_mail_on_its_way)
{
    open_post();
    send_to(&offices[0], 1, 0);
    for (size_t i = 0; i < SHARDS; i++) flush(&offices[i], false);
    assert_false(post_quiet(post));
    receive(&offices[1]);
    flush(&offices[1], true);
    assert_false(post_quiet(post));
    flush(&offices[1], false);
    assert_true(post_quiet(post));
    post_free(post, discard);
}

enum { LETTERS = 200, HOPS = 9 };

static void *work(void *context)
{
    struct office *office = context;
    for (uint32_t i = 0; i < LETTERS; i++) send_to(office, i % SHARDS, HOPS);
    for (time_t began = time(NULL); !post_quiet(post) && time(NULL) - began < PATIENCE_S;) {
        if (receive(office) == 0) sched_yield();
        flush(office, false);
    }
    return NULL;
}

TEST(threads_that_stop_at_quiet_have_had_all_their_mail_in_order)
{
    open_post();
    pthread_t threads[SHARDS];
    for (size_t i = 0; i < SHARDS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &offices[i]), 0);
    for (size_t i = 0; i < SHARDS; i++) pthread_join(threads[i], NULL);
    assert_true(post_quiet(post));

    uint64_t received = 0;
    for (size_t i = 0; i < SHARDS; i++) {
        assert_false(offices[i].disordered);
        for (size_t from = 0; from < SHARDS; from++) received += offices[i].received[from];
    }
    assert_int_equal(received, SHARDS * LETTERS * (HOPS + 1));
    post_free(post, discard);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flush_wakes_each_addressee_once_and_never_the_sender),
        cmocka_unit_test(what_a_full_ring_cannot_take_waits_in_order),
        cmocka_unit_test(undelivered_mail_is_discarded_wherever_it_waits),
        cmocka_unit_test(the_post_is_quiet_only_with_no_shard_busy_and_no_mail_on_its_way),
        cmocka_unit_test(threads_that_stop_at_quiet_have_had_all_their_mail_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
