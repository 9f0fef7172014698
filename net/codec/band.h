/* The requests and messages of parties and guilds. */
#pragma once

#include "net/codec/fields.h"

/* The fields after the sequence. Each fails its cursor on any other type. */
void band_request_read(struct reader *r, struct request *request);
void band_request_write(struct writer *w, const struct request *request);

/* Reading returns false on any other type, and writing fails. */
bool band_message_read(struct reader *r, struct message *m);
void band_message_write(struct writer *w, const struct message *m);
