/* An operator. Each call gives one decree, drawn from what is stored. */
#pragma once

void operator_strike(void);
void operator_announce(void);
