/* Stands in for libFuzzer: gives a harness each file named, and each file of each folder named. */
#include <errno.h>
#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/check.h"
#include "fuzz/fuzz.h"

enum { EXIT_USAGE = 2, OPEN_FOLDERS_MAX = 4 };

static unsigned replayed;

static int replay(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)place;
    if (kind == FTW_D) return 0;
    /* Named first, since a failure does not return. */
    fprintf(stderr, "%s\n", path);
    FILE *file = fopen(path, "rbe");
    if (!file) return -1;

    /* With no byte to spare, so that a sanitizer sees a read past the end. */
    size_t size = (size_t)status->st_size;
    uint8_t *bytes = malloc(MAX(size, 1));
    CHECK(bytes);
    bool whole = fread(bytes, 1, size, file) == size;
    fclose(file);
    if (whole) LLVMFuzzerTestOneInput(bytes, size);
    free(bytes);
    replayed++;
    return whole ? 0 : -1;
}

int main(int argc, char **argv)
{
    bool help = argc == 2 && strcmp(argv[1], "--help") == 0;
    if (help || argc < 2) {
        fprintf(help ? stdout : stderr, "Usage: %s FILE_OR_FOLDER...\n", argv[0]);
        return help ? EXIT_SUCCESS : EXIT_USAGE;
    }
    for (int i = 1; i < argc; i++) {
        if (nftw(argv[i], replay, OPEN_FOLDERS_MAX, 0) == 0) continue;
        fprintf(stderr, "cannot read %s: %s\n", argv[i], strerror(errno));
        return EXIT_FAILURE;
    }
    printf("%u inputs replayed\n", replayed);
    return replayed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
