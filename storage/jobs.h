/* The work of the commands that read and make whole data folders. docs/backup.md describes them.
 *
 * Each blocks, and may run on any thread but a shard's, in the server's own process too. Each
 * returns false, with the cause in `why`, having made nothing. True means that the work is done,
 * even if it found problems. */
#pragma once

#include "storage/export.h"
#include "storage/postgres.h"
#include "storage/rocks.h"

struct job {
    struct rocks_options store; /* The reserve, the cache and `fail`, for a store that it makes. */
    struct problems *problems;
    struct refusal why;
    struct census census; /* Written by the job: of what it read or made. */
};

bool job_backup(struct job *job, const char *from, const char *to);

/* `after` is as for boot_skip(). */
bool job_restore(struct job *job, const char *from, const char *to, uint32_t after);

/* What it drops is told as warnings. */
bool job_repair(struct job *job, const char *from, const char *to, uint32_t after);

bool job_verify(struct job *job, const char *from);

/* A `file` of NULL is standard output or input. */
bool job_export(struct job *job, const char *from, const char *file);
bool job_import(struct job *job, const char *file, const char *to, struct import_options options);

/* The same two, of one moment of a store in PostgreSQL. */
bool job_verify_database(struct job *job, const struct postgres_address *from);
bool job_export_database(struct job *job, const struct postgres_address *from, const char *file);

/* Fills an unused database from a stopped data folder that has no problems. */
bool job_migrate(struct job *job, const char *from, const struct postgres_address *to);
