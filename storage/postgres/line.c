#include <time.h>
#include <unistd.h>

#include "storage/postgres/state.h"

enum { RETRY_US = 100 * 1000 };

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void tell(const struct line *line, enum log_level level, const char *news, const char *cause)
{
    struct log_port *log = line->postgres->options.log;
    if (!log) return;
    char text[2 * SQL_ERROR_BYTES];
    snprintf(text, sizeof text, "the store's %s %s%s", line->purpose, news, cause);
    log->write(log, level, text);
}

void line_init(struct line *line, struct postgres *postgres, const struct postgres_address *address,
               const char *purpose)
{
    *line = (struct line){.postgres = postgres, .purpose = purpose};
    sql_init(&line->sql, address);
    line->sql.cancel = &postgres->ports.closing;
    /* schema.sql knows a server's connections by this name. */
    snprintf(line->sql.name, sizeof line->sql.name, "worldring %u %s",
             postgres->options.incarnation, purpose);
}

bool line_open(struct line *line)
{
    static const struct statement cut_off = {NULL, "SELECT worldring_cut_off($1)"};
    if (sql_connected(&line->sql)) return true;
    if (!sql_connect(&line->sql)) return false;
    if (line != &line->postgres->writer) return true;

    struct parameters parameters = {0};
    parameter_number(&parameters, line->postgres->options.incarnation);
    return sql_ask(&line->sql, &cut_off, &parameters) == SQL_DONE;
}

void line_worked(struct line *line)
{
    if (atomic_exchange(&line->troubled, false)) tell(line, LOG_INFO, "has PostgreSQL again", "");
}

void line_failed(struct line *line)
{
    if (atomic_load(&line->postgres->ports.closing)) return;
    if (atomic_exchange(&line->troubled, true)) {
        usleep(RETRY_US);
        return;
    }
    line->troubled_since_ms = now_ms();
    line->postgres->outages++;
    tell(line, LOG_ERROR, "is waiting for PostgreSQL: ", line->sql.error);
}

bool line_hopeless(const struct line *line)
{
    return atomic_load(&line->troubled) &&
           now_ms() - line->troubled_since_ms >= line->postgres->options.patience_ms;
}

void line_refused(struct line *line)
{
    tell(line, LOG_ERROR, "was refused by PostgreSQL: ", line->sql.error);
    usleep(RETRY_US);
}
