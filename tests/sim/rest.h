/* The end of a run, once the faults have stopped. */
#pragma once

/* Every request must end, and every client come to know the truth. Then they leave, and each must
 * be able to come back. The servers must empty every time, stop cleanly and leave no expired run,
 * no token and no hold in the store. */
void rest_follow(void);
