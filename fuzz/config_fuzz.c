/* Any INI file leaves every number in its range, and draws only printable complaints. */
#include "app/config_draft.h"
#include "core/base/check.h"
#include "fuzz/fuzz.h"

static void check_problem(void *context, const char *problem)
{
    (void)context;
    CHECK(text_printable(problem));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct config config;
    struct config_draft draft;
    config_draft_init(&draft, &config, check_problem, NULL);
    config_draft_read_ini(&draft, "etc/worldring.ini", (const char *)data, size);
    config_draft_finish(&draft);

    for (const struct setting *each = config_table; each < config_table + SETTING_COUNT; each++) {
        if (each->type != SETTING_NUMBER && each->type != SETTING_SECONDS) continue;
        const uint32_t *number = (const void *)((const char *)&config + each->offset);
        CHECK(*number >= each->min && *number <= each->max);
    }
    CHECK(config.game.light_start_wall_ms >= 0);
    if (draft.problems.count > 0) return 0;
    CHECK(config.net.send_hz == 0 || config.game.tick_hz % config.net.send_hz == 0);
    CHECK(config.net.lag_bytes < config.net.send_queue_bytes);
    return 0;
}
