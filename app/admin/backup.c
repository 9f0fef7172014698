#include "app/admin/backup.h"

#include "app/tool.h"

json_t *backup_make(struct call *call, const struct config *config, const char *to)
{
    struct grievances grievances = {0};
    struct problems problems = {.report = grievances_note, .context = &grievances};
    char error[CALL_MESSAGE_BYTES];
    struct job job = {.store = {.reserve_mib = config->reserve_mib, .cache_mib = config->cache_mib},
                      .problems = &problems,
                      .why = {error, sizeof error}};
    if (!job_backup(&job, config->data, to))
        return call_fail(call, HTTP_CONFLICT, "backup_failed", "%s", error);
    if (problems.count > 0)
        return call_fail(call, HTTP_FAILED, "store_damaged",
                         "the backup was made, but has problems (%u), which worldring verify "
                         "lists: %s",
                         problems.count, grievances.text);
    return tool_result_json(&job);
}
