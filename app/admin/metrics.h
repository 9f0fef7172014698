/* The statistics in Prometheus's text format. docs/admin.md says how the names come about. */
#pragma once

#include <jansson.h>

/* Takes what status_take() gave. For free(). */
char *metrics_text(const json_t *status);

/* One line on what a statistic means, or NULL if it has none. */
const char *metrics_help(const char *statistic);
