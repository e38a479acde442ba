/* Chooses the file to look at, and writes the guesses down as a job. */
#include "mapper/suggest.h"

#include "base/memory.h"
#include "base/text.h"
#include "mapper/job/spec.h"
#include "mapper/suggest/guess.h"

#include <ctype.h>
#include <fnmatch.h>
#include <sys/stat.h>

#define GLANCE_SIZE (256 * KIB)
#define GLANCE_FILES 64
#define SAMPLE_SIZE (16 * MIB)
#define LONGEST_LIKELY_PART 20
#define COMMENT_COLUMN 60

struct suggestion {
    struct arena *arena;
    struct buffer *out;
    size_t line_start;
    struct input_spec spec;
    const struct input_spec *stated;
    bool format_given;
    const char *table;
    struct sample_file file;
    struct sample_records sample;
    struct column_guess *columns;
};

/* Files of one series differ only in their numbers. */
static const char *series_pattern(const char *name, struct arena *arena)
{
    char *pattern = arena_alloc(arena, strlen(name) + 1, 1);
    char *end = pattern;
    for (; *name; name++) {
        bool varies = isdigit((unsigned char)*name) || strchr("*?[\\", *name) || *name < ' ';
        if (!varies || end == pattern || end[-1] != '*')
            *end++ = varies ? '*' : *name;
    }
    return pattern;
}

static bool same_first_line(struct bytes a, struct bytes b)
{
    return memchr(a.data, '\n', bytes_shared(a, b)) != NULL;
}

static size_t weight_of(const struct sample_file *file)
{
    struct bytes start = text_trimmed(file->head);
    bool is_document =
        bytes_has_prefix(start, bytes_of("<", 1)) || bytes_has_prefix(start, bytes_of("%PDF", 4));
    return is_document ? 0 : file->head.len;
}

/* Archives hold notes beside the data, which is taken to be the largest file. */
static int choose_member(struct suggestion *s, const char *input, struct input_spec *choice,
                         struct error *err)
{
    struct sample_file *files = NULL;
    size_t count = 0;
    if (sample_files(input, &s->spec, GLANCE_SIZE, GLANCE_FILES, s->arena, &files, &count, err) < 0)
        return -1;
    if (count < 2 || s->spec.member_count)
        return 0;
    const struct sample_file *largest = files;
    for (size_t i = 1; i < count; i++)
        largest = weight_of(&files[i]) > weight_of(largest) ? &files[i] : largest;
    const char **pattern = ARENA_NEW(s->arena, const char *);
    *pattern = series_pattern(largest->name, s->arena);
    choice->members = pattern;
    choice->member_count = 1;
    for (size_t i = 0; i < count; i++) {
        if (fnmatch(*pattern, files[i].name, 0) != 0 &&
            !same_first_line(files[i].head, largest->head)) {
            s->spec.members = pattern;
            s->spec.member_count = 1;
        }
    }
    return 0;
}

static int read_sample(struct suggestion *s, const char *input, struct error *err)
{
    struct input_spec choice = s->spec;
    struct stat status;
    bool can_reread =
        strcmp(input, "-") != 0 &&
        (stat(input, &status) < 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
    struct sample_file *files = NULL;
    size_t count = 0;
    if ((can_reread && choose_member(s, input, &choice, err) < 0) ||
        sample_files(input, &choice, SAMPLE_SIZE, 1, s->arena, &files, &count, err) < 0)
        return -1;
    if (!count || !files->head.len)
        return error_set(err, ERROR_REFUSED, "%s has nothing in it to look at", input);
    s->file = *files;
    if (guess_shape(&s->file, s->format_given, &s->spec, s->arena, err) < 0)
        return -1;
    if (s->spec.format == INPUT_BLOB) {
        s->spec.member_count = s->stated->member_count;
        return 0;
    }
    s->spec.all_columns = s->spec.format != INPUT_FIXED;
    if (sample_records(&s->file, &s->spec, s->arena, &s->sample, err) < 0)
        return -1;
    if (!s->sample.count || !s->sample.source.column_count)
        return error_set(err, ERROR_REFUSED,
                         "no records were found in %s; try --format, --skip or --encoding", input);
    s->columns = guess_columns(&s->sample, s->arena);
    guess_key(&s->sample, s->columns);
    return 0;
}

/* The code point at the start of valid UTF-8, and its length. */
static uint32_t load_character(const uint8_t *at, size_t *len)
{
    *len = at[0] < 0x80 ? 1 : (size_t)__builtin_clz(~((uint32_t)at[0] << 24));
    uint32_t code = *len == 1 ? at[0] : at[0] & (0x7FU >> *len);
    for (size_t i = 1; i < *len; i++)
        code = code << 6 | (at[i] & 0x3F);
    return code;
}

/* What a terminal or YAML would take for more than text. */
static bool needs_escape(uint32_t code)
{
    return code < ' ' || (code >= 0x7F && code <= 0xA0) || (code >= 0x200E && code <= 0x200F) ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069) ||
           code == 0x61C || code == 0xFEFF || code == 0xFFFE || code == 0xFFFF;
}

static void put_quoted(struct buffer *out, struct bytes text)
{
    buffer_append_byte(out, '"');
    text.len = text_utf8_prefix(text);
    for (size_t at = 0, len = 0; at < text.len; at += len) {
        uint32_t code = load_character(text.data + at, &len);
        if (code == '"' || code == '\\')
            buffer_printf(out, "\\%c", (char)code);
        else if (needs_escape(code))
            buffer_printf(out, "\\u%04X", code);
        else
            buffer_append(out, bytes_of(text.data + at, len));
    }
    buffer_append_byte(out, '"');
}

static void put_scalar(struct buffer *out, const char *text)
{
    bool plain = isalnum((unsigned char)text[*text == '-']);
    for (const char *at = text; *at; at++)
        plain &= isalnum((unsigned char)*at) || strchr("_-.", *at);
    if (plain)
        buffer_append_string(out, text);
    else
        put_quoted(out, bytes_of_string(text));
}

static void put_list(struct buffer *out, const char *const *items, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        buffer_append_string(out, i ? ", " : "[");
        put_scalar(out, items[i]);
    }
    buffer_append_byte(out, ']');
}

static void begin_line(struct suggestion *s, const char *start)
{
    s->line_start = s->out->len;
    buffer_append_string(s->out, start);
}

static void begin_comment(struct suggestion *s)
{
    size_t width = 0;
    for (size_t at = s->line_start; at < s->out->len; at++)
        width += (s->out->data[at] & 0xC0) != 0x80;
    buffer_printf(s->out, "%*s# ", width + 2 < COMMENT_COLUMN ? (int)(COMMENT_COLUMN - width) : 2,
                  "");
}

static void put_setting(struct suggestion *s, const char *start, const char *value,
                        const char *comment)
{
    begin_line(s, start);
    put_scalar(s->out, value);
    if (comment) {
        begin_comment(s);
        buffer_append_string(s->out, comment);
    }
    buffer_append_byte(s->out, '\n');
}

static void put_list_setting(struct suggestion *s, const char *start, const char *const *items,
                             size_t count, const char *comment)
{
    if (!count)
        return;
    begin_line(s, start);
    put_list(s->out, items, count);
    begin_comment(s);
    buffer_printf(s->out, "%s\n", comment);
}

static void write_input(struct suggestion *s)
{
    const struct input_spec *spec = &s->spec;
    bool has_header = spec->format <= INPUT_WHITESPACE && !spec->name_count;
    bool is_padded = false;
    for (size_t i = 0; i < s->sample.source.column_count; i++)
        is_padded |= s->columns[i].is_padded && s->columns[i].rules.type == TYPE_TEXT;

    buffer_append_string(s->out, "input:\n");
    put_setting(s, "  format: ", input_format_names[spec->format],
                has_header ? arena_format(s->arena, "line %zu is the header", spec->skip + 1)
                : spec->format == INPUT_FIXED
                    ? "check the places below against the format's description"
                    : NULL);
    put_list_setting(s, "  members: ", spec->members, spec->member_count,
                     "the other files are not read");
    if (spec->encoding)
        put_setting(s, "  encoding: ", spec->encoding,
                    s->stated->encoding ? NULL : "not UTF-8; check the text below");
    if (s->stated->delimiter || (spec->delimiter && spec->name_count))
        put_setting(s, "  delimiter: ",
                    spec->delimiter == '\t' ? "tab" : (char[]){spec->delimiter, '\0'}, NULL);
    if (has_header ? s->stated->skip : spec->skip)
        put_setting(s, "  skip: ", arena_format(s->arena, "%zu", spec->skip),
                    "lines above the data");
    put_list_setting(s, "  names: ", spec->names, spec->name_count, "rename them here and below");
    if (is_padded && spec->format != INPUT_FIXED)
        put_setting(s, "  trim: ", "true", "text is padded with blanks");
}

static const struct input_column *stated_column(const struct suggestion *s, const char *name)
{
    for (size_t i = 0; i < s->spec.column_count; i++)
        if (!strcmp(s->spec.columns[i].name, name))
            return &s->spec.columns[i];
    return NULL;
}

static void write_field_settings(struct suggestion *s, const struct column_guess *column)
{
    const struct input_column *stated = stated_column(s, column->name);
    const struct value_rules *rules = &column->rules;
    struct buffer more = {0};
    if (stated && stated->first)
        buffer_printf(&more, stated->last ? ", at: %zu-%zu" : ", at: %zu-", stated->first,
                      stated->last);
    if (rules->format)
        buffer_printf(&more, ", format: \"%s\"", rules->format);
    if (rules->mark != MARK_EITHER)
        buffer_printf(&more, ", decimal: %s", rules->mark == MARK_COMMA ? "comma" : "point");
    if (rules->missing_count) {
        buffer_append_string(&more, ", missing: ");
        put_list(&more, rules->missing, rules->missing_count);
    }
    if (column->in_key && column->has_gaps)
        buffer_append_string(&more, ", default: \"-\"");
    if (stated && stated->optional)
        buffer_append_string(&more, ", optional: true");
    buffer_printf(s->out, more.len ? ": {type: %s%s}" : ": %s%s", value_type_names[rules->type],
                  buffer_string(&more));
    buffer_release(&more);
}

static void write_fields(struct suggestion *s)
{
    buffer_append_string(
        s->out, "\n# Each with its first value. Those behind a # are text, and load as they are.\n"
                "fields:\n");
    for (size_t i = 0; i < s->sample.source.column_count; i++) {
        struct column_guess *column = &s->columns[i];
        /* A key needs a value, which only text can be given. */
        if (column->in_key && column->has_gaps)
            column->rules = (struct value_rules){0};
        /* Naming a column makes it required, so plain text is only shown. */
        bool is_plain = column->rules.type == TYPE_TEXT && !stated_column(s, column->name) &&
                        !(column->in_key && column->has_gaps);
        begin_line(s, is_plain ? "  # " : "  ");
        put_scalar(s->out, column->name);
        write_field_settings(s, column);
        begin_comment(s);
        struct bytes example = bytes_of(column->example.data, size_min(column->example.len, 32));
        if (example.len)
            put_quoted(s->out, example);
        buffer_printf(s->out, "%s%s%s\n",
                      !example.len                        ? "no values"
                      : example.len < column->example.len ? "..."
                                                          : "",
                      column->advice ? ": " : "", column->advice ? column->advice : "");
    }
}

/* The letters at the start of the file's name. */
static const char *table_name_for(const char *file, struct arena *arena)
{
    char *name = arena_string(arena, file);
    size_t len = 0;
    for (; isalpha((unsigned char)name[len]) ||
           (len && name[len] == '_' && isalpha((unsigned char)name[len + 1]));
         len++)
        name[len] = (char)tolower((unsigned char)name[len]);
    name[len] = '\0';
    return len >= 3 && strcmp(name, "zookeeper") != 0 ? name : "data";
}

static void write_table(struct suggestion *s)
{
    buffer_append_string(s->out, "\ntables:\n");
    put_setting(s, "  - name: ", s->table ? s->table : table_name_for(s->file.name, s->arena),
                NULL);
    const char **parts = NULL;
    size_t count = 0;
    const struct column_guess *first = NULL;
    bool may_lack_cells = true;
    for (size_t i = 0; s->columns && i < s->sample.source.column_count; i++) {
        may_lack_cells &= s->columns[i].in_key || s->columns[i].has_gaps;
        if (s->columns[i].in_key) {
            first = first ? first : &s->columns[i];
            *ARENA_PUSH(s->arena, parts, count) = s->columns[i].name;
        }
    }
    if (!first) {
        put_setting(s, "    key: ", "{$file}", "one row for each file");
        return;
    }
    put_list_setting(s, "    key: ", parts, count, "unique in these records");
    if (first->rules.type == TYPE_TIMESTAMP || first->is_calendar_part)
        buffer_append_string(
            s->out, "    # The key starts with a time. If each file is of another place, put $file "
                    "before it,\n"
                    "    # or a field such as station: {from: \"{$file}\", match: '^(\\d+)'}.\n");
    if (s->spec.format == INPUT_FIXED && first->example.len > LONGEST_LIKELY_PART)
        buffer_append_string(
            s->out,
            "    # That is several values with no gap between them, and no key to keep. Give each "
            "its\n"
            "    # place with `at`, and use `repeat` for groups such as the days of a month.\n");
    if (may_lack_cells)
        put_list_setting(s, "    cells: ", (const char *[]){parts[count - 1], "*"}, 2,
                         "a row needs a cell, even with no other value");
}

static void write_job(struct suggestion *s)
{
    buffer_append_string(s->out, "# Guessed from ");
    if (s->columns)
        buffer_printf(s->out, "%s%s record%s of ", s->file.whole ? "the " : "the first ",
                      text_count(s->sample.count).text, s->sample.count == 1 ? "" : "s");
    put_quoted(s->out, bytes_of_string(s->file.name));
    buffer_append_string(s->out, ".\n# Check the types, markers and key, then try: hbulk import "
                                 "--job THIS_FILE --dry-run INPUT\n");
    if (s->sample.malformed)
        buffer_printf(s->out, "# %s more did not fit, and would be rejected; see --max-rejects.\n",
                      text_count(s->sample.malformed).text);
    buffer_append_byte(s->out, '\n');
    write_input(s);
    if (s->columns)
        write_fields(s);
    write_table(s);
}

static int read_flags(struct suggestion *s, struct job *job, const struct job_flag *flags,
                      size_t count, struct error *err)
{
    static const char *const taken[] = {"table", "format",   "names",  "delimiter",
                                        "skip",  "encoding", "members"};
    for (size_t i = 0; i < count; i++) {
        size_t known = 0;
        while (known < COUNT_OF(taken) && strcmp(flags[i].name, taken[known]) != 0)
            known++;
        if (known == COUNT_OF(taken))
            return error_set(err, ERROR_USAGE,
                             "suggest takes no --%s; add it to the job that it prints",
                             flags[i].name);
        s->table = strcmp(flags[i].name, "table") ? s->table : flags[i].value;
        s->format_given |= !strcmp(flags[i].name, "format");
    }
    struct node root = {.kind = NODE_MAP, .text = "", .file = ""};
    struct table_name name;
    if ((s->table && table_name_parse(s->table, s->arena, &name, err) < 0) ||
        job_apply_flags(&root, flags, count, s->arena, err) < 0 ||
        job_read_input(job, node_get(&root, "input"), err) < 0)
        return -1;
    s->spec = job->input;
    return 0;
}

int job_suggest(const char *input, const struct job_flag *flags, size_t flag_count,
                struct buffer *out, struct error *err)
{
    struct job stated = {0};
    struct suggestion s = {.arena = &stated.arena, .out = out, .stated = &stated.input};
    int rc = read_flags(&s, &stated, flags, flag_count, err) < 0 ? -1 : read_sample(&s, input, err);
    if (rc == 0)
        write_job(&s);
    arena_release(&stated.arena);
    return rc;
}
