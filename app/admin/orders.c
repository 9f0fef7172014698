#include "app/admin/orders.h"

const struct verb *const orders_verbs[] = {NULL};
