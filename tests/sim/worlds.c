#include "tests/sim/worlds.h"

#include <errno.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "app/embedded.h"
#include "core/script/scripts.h"
#include "storage/text_file.h"
#include "storage/world_reader.h"

extern const struct embedded_file sim_world_files[];

static const struct price bazaar_prices[] = {
    {"coin", 3}, {"helm", 20}, {"pot", 1}, {"tab", 1}, {0}};

/* Seeds take them in turn. */
static const struct playground built_in[] = {
    {.name = "chaos"},
    {.name = "sample"},
    {.name = "bazaar", .prices = bazaar_prices},
    {.name = "wilds"},
};

static void note_message(struct playground *playground, const struct realm *realm, const char *word,
                         size_t size)
{
    char *kind = strndup(word, size);
    CHECK(kind);
    bool is_new = size <= LABEL_BYTES_MAX && scripts_handle(realm, HOOK_MESSAGE, kind);
    for (uint32_t i = 0; is_new && i < playground->messages.count; i++)
        is_new = strcmp(playground->messages.items[i], kind) != 0;
    if (is_new)
        *ARRAY_PUSH(&playground->messages) = kind;
    else
        free(kind);
}

/* The server keeps only a hash of each kind, so it is asked about every word of the scripts. */
static void find_messages(struct playground *playground, const struct settings *settings)
{
    struct effects effects = {0};
    struct realm_options options = {
        .world = playground->world, .settings = settings, .shards = 1, .incarnation = 1};
    struct realm *realm = realm_new(&options, (struct moment){0}, &effects);
    const struct sources *scripts = &playground->world->scripts;
    for (uint32_t i = 0; i < scripts->files.count; i++) {
        for (const char *word = scripts->files.items[i].text; *word;) {
            size_t size = strcspn(word, " \t\r\n\"'()[]{},;=");
            if (size > 0) note_message(playground, realm, word, size);
            word += MAX(size, 1);
        }
    }
    realm_free(realm);
    free(effects.list.items);
}

static void print_in_folder(void *folder, const char *problem)
{
    fprintf(stderr, "%s/%s\n", (const char *)folder, problem);
}

static bool add(struct worlds *worlds, struct playground playground, const char *folder)
{
    struct settings settings = settings_default();
    struct world *world = playground.world = world_read(folder, problem_print, stderr);
    if (!world ||
        !scripts_check(world, &settings, &world->scripts, print_in_folder, (void *)folder)) {
        world_free(world);
        return false;
    }
    find_messages(&playground, &settings);
    *ARRAY_PUSH(&worlds->all) = playground;
    return true;
}

static bool unpack(const char *folder, const struct embedded_file *files)
{
    for (; files->name; files++) {
        char path[PATH_MAX];
        if (!text_file_path(path, folder, files->name)) return false;
        for (char *slash = path + strlen(folder); slash; slash = strchr(slash + 1, '/')) {
            *slash = '\0';
            (void)mkdir(path, 0700);
            *slash = '/';
        }
        FILE *file = fopen(path, "wxe");
        if (!file) return false;
        size_t written = fwrite(files->bytes, 1, files->size, file);
        if (fclose(file) != 0 || written != files->size) return false;
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

/* A world is read from a folder, so these spend a moment in one. */
static bool add_built_in(struct worlds *worlds)
{
    const char *temporary = getenv("TMPDIR");
    if (!temporary || !*temporary) temporary = "/tmp";
    char root[PATH_MAX], folder[PATH_MAX];
    bool made = text_file_path(root, temporary, "worldring-sim-XXXXXX") && mkdtemp(root);
    bool sound = made && text_file_path(folder, root, "sample") && unpack(folder, sample_files) &&
                 unpack(root, sim_world_files);
    if (!sound)
        fprintf(stderr, "worldring-sim: cannot unpack the worlds in %s: %s\n", temporary,
                strerror(errno));
    for (size_t i = 0; sound && i < COUNT_OF(built_in); i++) {
        struct playground playground = built_in[i];
        playground.built_in = true;
        sound = text_file_path(folder, root, playground.name) && add(worlds, playground, folder);
    }
    if (made) nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    return sound;
}

bool worlds_read(struct worlds *worlds, const char *folder)
{
    return folder ? add(worlds, (struct playground){.name = folder}, folder) : add_built_in(worlds);
}

void worlds_free(struct worlds *worlds)
{
    for (uint32_t i = 0; i < worlds->all.count; i++) {
        struct playground *playground = &worlds->all.items[i];
        for (uint32_t k = 0; k < playground->messages.count; k++)
            free(playground->messages.items[k]);
        free(playground->messages.items);
        world_free(playground->world);
    }
    free(worlds->all.items);
}
