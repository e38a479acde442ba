#include "mapper/plan/pattern.h"

#include "base/memory.h"
#include "base/text.h"

#define MAX_GROUPS 100

static struct phrase explain(int code)
{
    struct phrase reason = {0};
    pcre2_get_error_message(code, (PCRE2_UCHAR *)reason.text, sizeof reason.text);
    return reason;
}

const struct pattern *pattern_compile(const struct node *source, struct pattern **newest,
                                      struct arena *arena, struct error *err)
{
    int code = 0;
    size_t offset = 0;
    pcre2_code *compiled = pcre2_compile((PCRE2_SPTR)source->text, PCRE2_ZERO_TERMINATED,
                                         PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &code, &offset, NULL);
    if (!compiled) {
        (void)node_error(source, err, "the pattern '%s' is wrong at character %zu: %s",
                         source->text, offset + 1, explain(code).text);
        return NULL;
    }
    pcre2_jit_compile(compiled, PCRE2_JIT_COMPLETE);
    uint32_t groups = 0;
    pcre2_pattern_info(compiled, PCRE2_INFO_CAPTURECOUNT, &groups);
    struct pattern *pattern = ARENA_NEW(arena, struct pattern);
    *pattern = (struct pattern){source->text, compiled, groups > 0, *newest};
    *newest = pattern;
    return pattern;
}

void patterns_release(struct pattern *newest)
{
    for (; newest; newest = newest->older)
        pcre2_code_free(newest->code);
}

pcre2_match_data *pattern_room_new(void)
{
    return memory_checked(pcre2_match_data_create(MAX_GROUPS, NULL));
}

static int fail(const struct pattern *pattern, struct bytes text, int code, struct error *err)
{
    return error_set(err, ERROR_REFUSED, "the pattern '%s' fails on %s: %s", pattern->source,
                     text_quote(text).text, explain(code).text);
}

int pattern_find(const struct pattern *pattern, struct bytes text, pcre2_match_data *room,
                 struct bytes *found, struct error *err)
{
    int rc = pcre2_match(pattern->code, text.data, text.len, 0, 0, room, NULL);
    if (rc < 0)
        return rc == PCRE2_ERROR_NOMATCH ? 0 : fail(pattern, text, rc, err);
    const size_t *span = pcre2_get_ovector_pointer(room) + (pattern->has_group ? 2 : 0);
    *found = span[0] < span[1] ? bytes_of(text.data + span[0], span[1] - span[0])
                               : bytes_of(text.data, 0);
    return 1;
}

int pattern_replace(const struct pattern *pattern, struct bytes text, const char *replacement,
                    pcre2_match_data *room, struct buffer *out, struct error *err)
{
    uint32_t options =
        PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | PCRE2_SUBSTITUTE_UNSET_EMPTY;
    size_t size = size_max(out->capacity, text.len + 2) - 1;
    int rc = PCRE2_ERROR_NOMEMORY;
    out->len = 0;
    /* A first try that is short of room says how much it needs. */
    for (int tries = 0; tries < 2 && rc == PCRE2_ERROR_NOMEMORY; tries++)
        rc = pcre2_substitute(pattern->code, text.data, text.len, 0, options, room, NULL,
                              (PCRE2_SPTR)replacement, PCRE2_ZERO_TERMINATED,
                              buffer_reserve(out, size), &size);
    if (rc < 0)
        return fail(pattern, text, rc, err);
    out->len = size;
    return 0;
}
