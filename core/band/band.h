/* One shard's copy of a party or a guild. It has one while a member plays here, and while it is
 * the band's home with work to do. The store has the truth: news from the bus keeps a copy fresh,
 * and whenever that cannot be relied on the roster is read again. */
#pragma once

#include "core/band/roster.h"
#include "core/base/timer.h"
#include "core/bus/bulletin.h"
#include "core/mail.h"

struct attendance {
    uint64_t character, changed_ms;
    int32_t sessions; /* Below 0 while a report is overtaken. */
};

/* What only a band's home uses. */
struct home {
    struct list petitions; /* Oldest first. A session has at most one out. */
    bool writing;
    bool announcing;       /* Still `writing`, until a petition's news is back from the bus. */
    struct roster written; /* These two take effect if the write does. */
    struct bulletin news;
    ARRAY(struct attendance) attendances; /* Of this server's characters, now or lately. */
    struct timer roll_call;
    bool roll_call_due;
};

struct band {
    uint64_t id;
    bool known; /* The roster has been read. If it is then zero, the band has ended. */
    struct roster roster;

    uint64_t reads_begun, reads_done; /* Differ by one while a read is out. */
    bool read_again;
    struct timer check;
    uint64_t doubted_until_read; /* 0 unless news may have been lost. */
    struct stamp heard;          /* The last news, and when it came. */
    uint64_t heard_ms;

    struct list ties;
    struct home home;
};

/* band.c */
void bands_free(struct realm *realm);

/* Finds or makes the copy. One that nothing holds is freed by its timer, and never sooner. */
struct band *band_open(struct realm *realm, uint64_t id);

/* Begins a read, now or after the one that is out. */
void band_read(struct realm *realm, struct band *band);

/* Takes `roster`, and tells the members here, unless the copy is newer. */
void band_adopt(struct realm *realm, struct band *band, struct roster *roster);

/* News may have been lost. Has the roster, or every one, read again soon. */
void band_doubt(struct realm *realm, struct band *band);
void bands_doubt(struct realm *realm);

static inline bool band_in_doubt(const struct band *band)
{
    return band->doubted_until_read != 0;
}

/* Members who were online at a server that is now gone are so no longer. */
void bands_pool_changed(struct realm *realm);

/* news.c: BULLETIN_ROSTER. */
struct bulletin news_of(const struct roster *from, const struct roster *to);
void news_deliver(struct realm *realm, const struct bulletin *news);
void news_replay(struct realm *realm, struct session *session, const struct bulletin *news);

/* home.c: puts one server's changes to a band in order. */
void home_tell(struct realm *realm, uint64_t band, struct mail mail);
void home_petition(struct realm *realm, const struct mail *mail);
void home_heard(struct realm *realm, struct band *band, const struct bulletin *news);
void home_advance(struct realm *realm, struct band *band);
void home_refuse_all(struct realm *realm, struct band *band, enum result result);
bool home_idle(const struct home *home);
void home_free(struct home *home);

/* presence.c: keeps the roster's word on who is online at this server true. */
void presence_tell(struct realm *realm, uint64_t band, uint64_t character, int32_t sessions);
void presence_heard(struct realm *realm, const struct mail *mail);

/* Has the roster compared with who is here, after a while. */
void presence_review(struct realm *realm, struct band *band);
void presence_retry(struct realm *realm, struct band *band);

/* Corrects `next`, a copy of the roster. Returns whether there was anything to correct. */
bool presence_correct(struct realm *realm, struct band *band, struct roster *next);
