/* Which web pages may connect. A list has origins such as https://play.example.com, and the words
 * "loopback", "null" and "*", with commas or spaces between. */
#pragma once

#include "net/transport/octets.h"

bool origins_valid(const char *list);

/* `origin` is the value of a request's Origin header. */
bool origins_allow(const char *list, struct piece origin);
