/* Decoded values in the words of proto.txt's examples. Each result lasts until the next call. */
#pragma once

#include "net/codec/frame.h"

const char *describe_request(const struct request *request);
const char *describe_message(const struct message *message);
const char *describe_update(const struct update *update);
