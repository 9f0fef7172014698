/* A band's home judges one petition at a time, against a roster that was read after the petition
 * came, and commits on the condition that the revision still stands. So only another server can get
 * in between, and then the petition is judged again. */
#include <string.h>

#include "core/band/band.h"
#include "core/band/invitation.h"
#include "core/state.h"

enum { CONFLICTS_MAX = 8 };

struct plea {
    struct list link;
    struct session_ref session;
    struct petition petition;
    uint64_t after_read; /* It needs a later one than this. */
    uint32_t conflicts;
};

static struct plea *first_plea(const struct home *home)
{
    if (list_empty(&home->petitions)) return NULL;
    return CONTAINER_OF(home->petitions.next, struct plea, link);
}

bool home_idle(const struct home *home)
{
    return !first_plea(home) && !home->writing && home->attendances.count == 0;
}

void home_free(struct home *home)
{
    for (struct list *link; (link = list_pop(&home->petitions));)
        free(CONTAINER_OF(link, struct plea, link));
    timer_cancel(&home->roll_call);
    roster_free(&home->written);
    free(home->attendances.items);
}

void home_tell(struct realm *realm, uint64_t band, struct mail mail)
{
    realm_post(realm, id_shard(band, realm->shards), mail);
}

static void answer_first(struct realm *realm, struct band *band, enum result result)
{
    struct plea *plea = CONTAINER_OF(list_pop(&band->home.petitions), struct plea, link);
    realm_post(realm, plea->session.shard,
               (struct mail){.type = MAIL_RULING,
                             .result = result,
                             .session = plea->session,
                             .ruling = {band->roster.revision, band->roster.band}});
    free(plea);
}

void home_refuse_all(struct realm *realm, struct band *band, enum result result)
{
    struct list *petitions = &band->home.petitions;
    bool spares_first = band->home.writing && !list_empty(petitions);
    struct list *spared = spares_first ? list_pop(petitions) : NULL;
    while (!list_empty(petitions)) answer_first(realm, band, result);
    if (spared) list_append(petitions, spared);
}

/* Returns whether there is news on the bus. */
static bool conclude(struct realm *realm, struct band *band, const struct store_request *batch)
{
    struct home *home = &band->home;
    bool published = false;
    home->writing = false;
    if (batch->status == STORE_OK) {
        realm->stats.band_commits++;
        published = bus_publish(realm, &home->news);
        band_adopt(realm, band, &home->written);
    } else if (batch->status == STORE_CONFLICT) {
        realm->stats.band_conflicts++;
        band_read(realm, band);
    }
    roster_free(&home->written);
    return published;
}

static void presence_written(struct realm *realm, struct store_request *batch)
{
    struct band *band = batch->owner;
    conclude(realm, band, batch);
    if (batch->status != STORE_OK) presence_retry(realm, band);
    home_advance(realm, band);
}

static void petition_written(struct realm *realm, struct store_request *batch)
{
    struct band *band = batch->owner;
    struct plea *plea = first_plea(&band->home);
    plea->after_read = band->reads_begun;
    if (conclude(realm, band, batch)) {
        band->home.writing = band->home.announcing = true;
    } else if (batch->status != STORE_CONFLICT) {
        answer_first(realm, band, result_of(batch->status));
    } else if (++plea->conflicts == CONFLICTS_MAX) {
        realm->stats.band_requests_outrun++;
        answer_first(realm, band, RESULT_BUSY);
    }
    home_advance(realm, band);
}

/* The petitioner learns only now, so that whatever it says next comes after the news. */
void home_heard(struct realm *realm, struct band *band, const struct bulletin *news)
{
    struct home *home = &band->home;
    if (!home->announcing || news->stamp.origin != realm->incarnation ||
        memcmp(news->values, home->news.values, sizeof news->values) != 0)
        return;
    home->writing = home->announcing = false;
    answer_first(realm, band, RESULT_OK);
    home_advance(realm, band);
}

/* Takes `next`. */
static void commit(struct realm *realm, struct band *band, const struct roster *next,
                   void (*done)(struct realm *realm, struct store_request *batch))
{
    struct store_request *batch = realm_batch(realm);
    roster_write(batch, &band->roster, next);
    band->home.writing = true;
    band->home.written = *next;
    band->home.news = news_of(&band->roster, next);
    realm_store(realm, batch, done, band);
}

static struct roster next_revision(const struct band *band)
{
    struct roster next = roster_copy(&band->roster);
    next.revision++;
    return next;
}

static void judge(struct realm *realm, struct band *band, struct plea *plea)
{
    const struct petition *petition = &plea->petition;
    struct roster next = next_revision(band);
    enum result result = petition_apply(petition, &next, realm->settings, realm->incarnation);
    if (result == RESULT_OK && petition->type != REQUEST_INVITE) {
        commit(realm, band, &next, petition_written);
        return;
    }
    roster_free(&next);
    realm->stats.bands_full += result == RESULT_FULL;
    if (result == RESULT_OK) result = invitation_send(realm, &band->roster, petition);
    answer_first(realm, band, result);
}

void home_advance(struct realm *realm, struct band *band)
{
    struct home *home = &band->home;
    for (struct plea *plea; !home->writing && (plea = first_plea(home));) {
        if (band->reads_done <= plea->after_read) return;
        judge(realm, band, plea);
    }
    if (home->writing || !home->roll_call_due || !band->known || realm->stopping) return;
    home->roll_call_due = false;
    struct roster next = next_revision(band);
    if (presence_correct(realm, band, &next))
        commit(realm, band, &next, presence_written);
    else
        roster_free(&next);
}

void home_petition(struct realm *realm, const struct mail *mail)
{
    struct band *band = table_get(&realm->bands, mail->petition.band);
    struct plea *plea = NEW(struct plea);
    plea->session = mail->session;
    plea->petition = mail->petition;
    if (band) {
        plea->after_read = band->reads_begun;
        band_read(realm, band);
    } else {
        band = band_open(realm, mail->petition.band);
    }
    list_append(&band->home.petitions, &plea->link);
}
