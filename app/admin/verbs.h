/* The verbs that concern the server as a whole. */
#pragma once

#include "app/admin/verb.h"

extern const struct verb verb_status, verb_instances, verb_sectors, verb_reload, verb_backup,
    verb_drain;
