/* An input is an export. Whatever is imported must export, import and export again alike. */
#include "fuzz/fuzz.h"
#include "storage/export.h"
#include "storage/fake.h"

struct text {
    char *bytes;
    size_t size;
};

static void check_printable(void *context, const char *problem)
{
    (void)context;
    CHECK(text_printable(problem));
}

/* NULL bytes if the import is refused. */
static struct text import_and_export(struct text text)
{
    char error[PROBLEM_BYTES_MAX];
    struct problems problems = {.report = check_printable};
    struct import_options options = {.name = "input", .drop_damaged = true, .force = true};
    struct census imported;
    struct text exported = {0};
    struct store *store = fake_open(1);
    FILE *in = fmemopen(text.bytes, text.size, "r");
    CHECK(in);
    if (import_store(store, in, &options, &problems, &imported,
                     (struct refusal){error, sizeof error})) {
        FILE *out = open_memstream(&exported.bytes, &exported.size);
        CHECK(imported.damaged == 0 &&
              export_store(store, out, &problems).digest == imported.digest);
        export_finish(out, &imported);
        fclose(out);
    }
    fclose(in);
    store->close(store);
    return exported;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0) return 0;
    struct text first = import_and_export((struct text){(char *)data, size});
    if (!first.bytes) return 0;
    struct text second = import_and_export(first);
    CHECK(second.bytes && strcmp(first.bytes, second.bytes) == 0);
    free(first.bytes);
    free(second.bytes);
    return 0;
}
