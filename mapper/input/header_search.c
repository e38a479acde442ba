/* Each line is tried with each separator, and the first that holds all the wanted names is the
 * header. All that lies above it is dropped as a title, so the search ends where records seem to
 * have begun. */
#include "mapper/input/header_search.h"

#include "base/text.h"
#include "mapper/input/limits.h"
#include "mapper/input/name_table.h"

#define SEPARATORS ",;\t|"
/* How many lines are looked at in a file that need not have a header. */
#define TELLING_LINES 20
/* How far below a line such as "Station;Heathrow" the real header may be. */
#define MAX_METADATA_LINES 50
/* This many lines of one width are a table, and a further one is its row whatever it says. */
#define TABLE_LINES 4

struct search {
    const struct input_spec *spec;
    struct bytes text;
    struct rows *rows;
    struct dialect dialects[sizeof SEPARATORS];
    size_t dialect_count;

    struct name_table wanted; /* folded names, to their places in `names` */
    struct wanted_name {
        bool required;
        size_t seen_in; /* the last reading that had it */
    } * names;
    size_t name_count, required_count, readings;
    struct arena arena;
    struct buffer fold;
};

bool header_is_needed(const struct input_spec *spec)
{
    return spec->format != INPUT_FIXED && !spec->name_count;
}

struct bytes header_uncomment(struct bytes text)
{
    if (text.len && text.data[0] == '#')
        while (text.len && (text.data[0] == '#' || text.data[0] == ' '))
            text = bytes_after(text, 1);
    return text;
}

static size_t list_dialects(const struct input_spec *spec, struct dialect *dialects)
{
    if (spec->format != INPUT_CSV) {
        dialects[0] = (struct dialect){.separator = '\n', .by_blanks = true};
        return 1;
    }
    uint8_t quote = spec->unquoted ? 0 : spec->quote ? (uint8_t)spec->quote : '"';
    size_t count = spec->delimiter ? 1 : strlen(SEPARATORS);
    for (size_t i = 0; i < count; i++)
        dialects[i] = (struct dialect){
            .separator = (uint8_t)(spec->delimiter ? spec->delimiter : SEPARATORS[i]),
            .quote = quote,
        };
    return count;
}

static void want_name(struct search *s, const char *name, bool required)
{
    struct bytes folded = name_fold(&s->fold, bytes_of_string(name));
    if (!folded.len)
        return;
    size_t place = name_table_find(&s->wanted, folded);
    if (place == NAME_UNKNOWN) {
        place = s->name_count;
        ARENA_PUSH(&s->arena, s->names, s->name_count)->required = false;
        name_table_add(&s->wanted, &s->arena, arena_bytes(&s->arena, folded), place);
    }
    s->required_count += required && !s->names[place].required;
    s->names[place].required |= required;
}

bool header_line_split(const struct header_line *line, struct bytes text, struct rows *rows,
                       struct row *row)
{
    rows_start(rows, line->dialect, bytes_after(text, line->first_field), 1, 0);
    return rows_next(rows, row) && row->raw.data == text.data + line->first_field;
}

/* Whether a line is written `a, b, c` or `"a", "b"`, and not just padded to line up. */
static bool is_spaced(const struct row *row, struct dialect dialect)
{
    if (dialect.by_blanks || dialect.separator == ' ' || row_width(row) < 2)
        return false;
    for (size_t i = 0; i < row->count; i++) {
        struct raw_field field = row->fields[i];
        if (i && field.form == FIELD_BARE && field.len > 1 && field.data[0] == ' ' &&
            field.data[1] == dialect.quote)
            return true;
        size_t padding = field.len - trim_blanks(field_bytes(field)).len;
        bool led_by_blank = field.form == FIELD_BARE && field.data[0] == ' ';
        if (field.len && (i ? padding != 1 || !led_by_blank : padding != 0))
            return false;
    }
    return true;
}

/* Fills in how well a reading fits. */
static struct header_line judge(struct search *s, struct header_line line)
{
    struct row row;
    if (!header_line_split(&line, s->text, s->rows, &row))
        return line;
    line.dialect.spaced = is_spaced(&row, line.dialect);
    if (line.dialect.spaced && !header_line_split(&line, s->text, s->rows, &row))
        return line;

    size_t required = 0;
    s->readings++;
    line.width = row_width(&row);
    for (size_t i = 0; i < line.width; i++) {
        size_t place = name_table_find(&s->wanted, name_fold(&s->fold, field_bytes(row.fields[i])));
        if (place == NAME_UNKNOWN || s->names[place].seen_in == s->readings)
            continue;
        s->names[place].seen_in = s->readings;
        required += s->names[place].required;
        line.found++;
    }
    line.complete = line.width && !row.misquoted && required == s->required_count &&
                    (line.found || !s->name_count);
    return line;
}

static struct header_line better(struct header_line first, struct header_line second)
{
    if (first.complete != second.complete)
        return first.complete ? first : second;
    if (first.found != second.found)
        return first.found > second.found ? first : second;
    return first.width >= second.width ? first : second;
}

static struct header_line best_reading(struct search *s, size_t start, size_t number)
{
    const uint8_t *uncommented = header_uncomment(bytes_after(s->text, start)).data;
    struct header_line best = {0};
    for (size_t i = 0; i < s->dialect_count; i++) {
        struct header_line line = {s->dialects[i], start, start, .number = number};
        struct header_line reading = judge(s, line);
        /* In "#,name" the '#' is a name itself, and in "#id,name" it is if the job says so. */
        line.first_field = (size_t)(uncommented - s->text.data);
        if (line.first_field > start && *uncommented != line.dialect.separator) {
            line = judge(s, line);
            reading = line.found >= reading.found ? line : reading;
        }
        best = better(best, reading);
    }
    return best;
}

/* For a file that need not have a header. */
static bool may_be_record(const struct search *s, const struct header_line *line, size_t len)
{
    const struct input_spec *spec = s->spec;
    if (!line->width || line->first_field > line->start)
        return false;
    if (spec->format != INPUT_FIXED)
        return line->width >= size_min(2, spec->name_count) && 2 * line->width >= spec->name_count;
    size_t reach = 0;
    for (size_t i = 0; i < spec->column_count; i++)
        reach = size_max(reach, spec->columns[i].first);
    return len > reach;
}

static struct header_line search_lines(struct search *s)
{
    bool needed = header_is_needed(s->spec);
    struct header_line best = {0}, last = {0};
    size_t start = 0, alike = 0;
    bool has_record = false;
    for (size_t number = 0; number < (needed ? MAX_TITLE_LINES : TELLING_LINES); number++) {
        size_t len = scan_first_line(bytes_after(s->text, start));
        if (!len)
            break;
        struct header_line line = best_reading(s, start, number);
        bool goes_on = line.width == last.width && line.dialect.separator == last.dialect.separator;
        alike = goes_on && line.width > 2 && line.first_field == start ? alike + 1 : 0;
        line.complete &= alike < TABLE_LINES;

        if (best.complete ? line.complete && line.width > best.width
                          : line.complete || !best.width || (line.found > best.found && !alike))
            best = line;
        /* One name proves little, until a line of the same width seems to be its record. */
        has_record = number > best.number && (has_record || line.width == best.width);
        bool may_be_metadata = needed && best.found == 1 && (best.width <= 2 || !has_record) &&
                               number < best.number + MAX_METADATA_LINES;
        if (best.complete ? !may_be_metadata : !needed && may_be_record(s, &line, len))
            break;
        last = line;
        start += len;
    }
    return best;
}

struct header_line header_search(const struct input_spec *spec, struct bytes text,
                                 struct rows *rows)
{
    struct search s = {.spec = spec, .text = text, .rows = rows};
    s.dialect_count = list_dialects(spec, s.dialects);
    for (size_t i = 0; i < spec->name_count; i++)
        want_name(&s, spec->names[i], true);
    for (size_t i = 0; !spec->name_count && i < spec->column_count; i++)
        want_name(&s, spec->columns[i].name, !spec->columns[i].optional);
    struct header_line line = search_lines(&s);
    arena_release(&s.arena);
    buffer_release(&s.fold);
    return line;
}

/* A line with the right number of fields outweighs any number that are merely split. */
static size_t score_dialect(struct dialect dialect, size_t names, struct bytes text,
                            struct rows *rows)
{
    size_t score = 0;
    struct row row;
    rows_start(rows, dialect, text, 1, 0);
    for (size_t i = 0; i < TELLING_LINES && rows_next(rows, &row); i++)
        if (row.count > 1 && !row.misquoted)
            score += row.count >= names && row_width(&row) <= names ? TELLING_LINES + 1 : 1;
    return score;
}

int header_choose_dialect(const struct input_spec *spec, struct bytes text, struct rows *rows,
                          struct dialect *chosen, struct error *err)
{
    struct dialect dialects[sizeof SEPARATORS];
    size_t count = list_dialects(spec, dialects), best = 0;
    uint8_t rival = 0;
    *chosen = dialects[0];
    for (size_t i = 0; count > 1 && spec->name_count > 1 && i < count; i++) {
        size_t score = score_dialect(dialects[i], spec->name_count, text, rows);
        if (score > best) {
            *chosen = dialects[i];
            best = score;
            rival = 0;
        } else if (score == best && best > TELLING_LINES) {
            rival = dialects[i].separator;
        }
    }
    if (rival)
        return error_set(
            err, ERROR_REFUSED,
            "both %s and %s give %zu fields; say which separates them with --delimiter",
            text_quote(bytes_of(&chosen->separator, 1)).text, text_quote(bytes_of(&rival, 1)).text,
            spec->name_count);
    return 0;
}
