#include "app/installed.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool installed_sample(char path[PATH_MAX])
{
    static const char from_program[] = "/../../share/worldring/world";
    char way[PATH_MAX];
    ssize_t size = readlink("/proc/self/exe", way, sizeof way - sizeof from_program);
    char *slash = size > 0 ? memrchr(way, '/', (size_t)size) : NULL;
    if (!slash) return false;
    memcpy(slash, from_program, sizeof from_program);
    return realpath(way, path) != NULL;
}
