/* An error at a place in an HFile. The layers that read one file fail with this, so that verify
 * can report the offset by itself; everyone else turns it into an error with fault_report. */
#pragma once

#include "base/error.h"

#include <stdint.h>

struct fault {
    uint64_t offset;
    struct error cause;
};

/* Places a cause that has just been filled in. Gives -1, as do the other two. */
static inline int fault_at(struct fault *fault, uint64_t offset)
{
    fault->offset = offset;
    return -1;
}

#define fault_set(fault, offset, ...) \
    (error_record(&(fault)->cause, ERROR_FAILED, __VA_ARGS__), fault_at(fault, offset))

static inline int fault_report(const struct fault *fault, const char *path, struct error *err)
{
    *err = fault->cause;
    if (err->sys_errno) /* it names the path already */
        return -1;
    return error_wrap(err, "%s: offset %llu", path, (unsigned long long)fault->offset);
}
