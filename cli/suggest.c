/* The command suggest. */
#include "mapper/suggest.h"
#include "cli/call.h"
#include "cli/output.h"

int run_suggest(struct call *call, struct error *err)
{
    size_t count;
    const struct job_flag *flags = call_job_flags(call, &count);
    struct buffer job = {0};
    int rc = job_suggest(call->operands[0], flags, count, &job, err);
    if (rc == 0 && call->json)
        json_put_string(call->json, "job", buffer_string(&job));
    else if (rc == 0)
        print_text(buffer_bytes(&job));
    buffer_release(&job);
    return rc;
}
