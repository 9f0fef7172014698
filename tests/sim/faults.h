/* What goes wrong in a run. Each seed picks which faults it has, and how often. */
#pragma once

void faults_choose(void);

/* Before each slice of play. */
void faults_step(void);

/* Mends everything, and leaves the servers running. */
void faults_end(void);
