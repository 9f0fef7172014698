/* What is installed with the program. */
#pragma once

#include <limits.h>
#include <stdbool.h>

/* Writes the folder of the sample world. False if the program is not an installed one. */
bool installed_sample(char path[PATH_MAX]);
