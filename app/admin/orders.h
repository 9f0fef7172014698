/* The verbs that act on players and on stored characters. */
#pragma once

#include "app/admin/verb.h"

/* Ends with NULL. */
extern const struct verb *const orders_verbs[];
