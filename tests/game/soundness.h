#pragma once

struct store;

/* What `worldring verify` asks. */
void assert_sound(struct store *store);
