/* Guesses the type and the markers of each column, and a key. A type is chosen only if the load's
 * own parser takes every value of the sample. */
#include "base/hash.h"
#include "base/memory.h"
#include "formats/real.h"
#include "mapper/suggest/guess.h"
#include "schema/key.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define DOUBLE_DIGITS 15

struct column_sample {
    const struct sample_records *sample;
    size_t place;
    struct column_guess *guess;
    struct arena *arena;
    struct buffer room;
    const char **markers;
    size_t marker_count;
};

static struct bytes text_at(const struct sample_records *sample, size_t record, size_t place)
{
    return text_trimmed(field_bytes(sample->records[record][place]));
}

static bool is_one_of(struct bytes text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (bytes_equal(text, bytes_of_string(words[i])))
            return true;
    return false;
}

bool is_marker_word(struct bytes text)
{
    static const char *const markers[] = {"NA",  "N/A",  "n/a", "#N/A", "NULL", "null",
                                          "\\N", "None", "NaN", "nan",  "M",    "MM",
                                          "-",   "--",   "---", "?"};
    return text.len && !isdigit(text.data[text.len - 1]) &&
           is_one_of(text, markers, COUNT_OF(markers));
}

static void add_marker(struct column_sample *c, struct bytes text)
{
    if (!is_one_of(text, c->markers, c->marker_count))
        *ARENA_PUSH(c->arena, c->markers, c->marker_count) =
            (const char *)arena_bytes(c->arena, text).data;
}

struct spellings {
    size_t values; /* that are neither empty nor a marker */
    size_t most_digits;
    size_t shortest, longest;
    bool has_leading_zero;
    bool has_trace;
    bool has_comma;
    bool has_code_list; /* as in "+0020,1", where the comma is no decimal mark */
};

static struct spellings survey(struct column_sample *c)
{
    struct spellings seen = {.shortest = SIZE_MAX};
    for (size_t i = 0; i < c->sample->count; i++) {
        struct bytes text = text_at(c->sample, i, c->place);
        c->guess->is_padded |= text.len != c->sample->records[i][c->place].len;
        c->guess->has_gaps |= !text.len;
        if (is_marker_word(text)) {
            add_marker(c, text);
            continue;
        }
        if (!text.len)
            continue;
        size_t digits = 0;
        for (size_t at = 0; at < text.len; at++)
            digits += isdigit(text.data[at]) != 0;
        if (!seen.values++)
            c->guess->example = text;
        seen.most_digits = size_max(seen.most_digits, digits);
        seen.shortest = size_min(seen.shortest, text.len);
        seen.longest = size_max(seen.longest, text.len);
        seen.has_leading_zero |= text.len > 1 && text.data[0] == '0' && digits == text.len;
        size_t sign = text.data[0] == '+' || text.data[0] == '-';
        seen.has_code_list |= text.len > sign + 1 && text.data[sign] == '0' &&
                              isdigit(text.data[sign + 1]) && memchr(text.data, ',', text.len);
        seen.has_comma |= memchr(text.data, ',', text.len) != NULL;
        seen.has_trace |= bytes_equal(text, bytes_of_string("T"));
    }
    return seen;
}

static double number_of(const struct value *value)
{
    if (value->type == TYPE_DECIMAL)
        return real_of_decimal(&value->decimal, false);
    return value->type == TYPE_DOUBLE ? value->real : (double)value->integer;
}

/* The least and the greatest values, where each is, and the next ones in. */
struct extremes {
    double ends[2], next[2];
    size_t records[2];
    bool repeats[2];
};

static void note_value(struct extremes *range, double value, size_t record)
{
    for (int end = 0; end < 2; end++) {
        double sign = end ? 1 : -1;
        if (sign * value > sign * range->ends[end]) {
            range->next[end] = range->ends[end];
            range->ends[end] = value;
            range->records[end] = record;
            range->repeats[end] = false;
        } else if (value == range->ends[end]) {
            range->repeats[end] = true;
        } else if (sign * value > sign * range->next[end]) {
            range->next[end] = value;
        }
    }
}

static bool fits(struct column_sample *c, struct value_rules rules, struct extremes *range)
{
    struct error ignored;
    rules.missing = c->markers;
    rules.missing_count = c->marker_count;
    if (rules.mark == MARK_EITHER && c->sample->source.has_decimal_commas)
        rules.mark = MARK_UNSURE;
    const struct value_parser *parser = value_parser_new(&rules, c->arena, &ignored);
    *range = (struct extremes){.ends = {INFINITY, -INFINITY}, .next = {INFINITY, -INFINITY}};
    for (size_t i = 0; parser && i < c->sample->count; i++) {
        struct value value;
        if (value_parse(parser, text_at(c->sample, i, c->place), NULL, &c->room, &value, &ignored) <
            0)
            return false;
        if (!value.missing)
            note_value(range, number_of(&value), i);
    }
    return parser != NULL;
}

static bool try_rules(struct column_sample *c, struct value_rules rules, struct extremes *range)
{
    bool found = fits(c, rules, range);
    if (found)
        c->guess->rules = rules;
    return found;
}

/* Nines, or the top of a short, far from all the other values. A lone 99 may well be real. */
static bool is_likely_marker(const struct extremes *range, int end)
{
    double value = range->ends[end];
    double next = range->next[end];
    if (fabs(value) < 100 && (!range->repeats[end] || value == -next))
        return false;
    static const double markers[] = {-99999, -9999, -999.9, -999,  -99.9, -99,
                                     99,     99.9,  99.99,  999,   999.9, 9999,
                                     9999.9, 99999, 999999, 32766, 32767, -32768};
    for (size_t i = 0; i < COUNT_OF(markers); i++)
        if (value == markers[i])
            return isinf(next) || fabs(value - next) > fabs(value) * 0.3;
    return false;
}

static bool try_numbers(struct column_sample *c, const struct spellings *seen)
{
    enum value_type fraction = seen->most_digits > DOUBLE_DIGITS ? TYPE_DECIMAL : TYPE_DOUBLE;
    bool has_mark = false;
    for (size_t i = 0; !has_mark && i < c->sample->count; i++) {
        struct bytes text = text_at(c->sample, i, c->place);
        has_mark = memchr(text.data, '.', text.len) || memchr(text.data, ',', text.len);
    }
    struct extremes range;
    bool found =
        !has_mark &&
        try_rules(c, (struct value_rules){.type = seen->most_digits > 7 ? TYPE_LONG : TYPE_INT},
                  &range);
    /* Semicolons between the fields speak for commas in the numbers. */
    const struct source *source = &c->sample->source;
    bool by_commas = source->has_decimal_commas || source->separator == ';';
    enum decimal_mark marks[] = {MARK_EITHER, by_commas ? MARK_COMMA : MARK_POINT, MARK_POINT};
    for (size_t i = 0; has_mark && !found && i < COUNT_OF(marks); i++)
        found = try_rules(c, (struct value_rules){.type = fraction, .mark = marks[i]}, &range);
    for (int end = 0; found && end < 2; end++)
        if (is_likely_marker(&range, end))
            add_marker(c, text_at(c->sample, range.records[end], c->place));
    c->guess->is_calendar_part = found && range.ends[0] >= 1700 && range.ends[1] <= 2200;
    return found;
}

static bool try_bare_dates(struct column_sample *c, const struct spellings *seen)
{
    static const char *const formats[] = {[6] = "%Y%m",
                                          [8] = "%Y%m%d",
                                          [10] = "%Y%m%d%H",
                                          [12] = "%Y%m%d%H%M",
                                          [14] = "%Y%m%d%H%M%S"};
    const double year_1700 = -8.52e12;
    const double year_2200 = 7.26e12;
    if (seen->shortest != seen->longest || seen->longest >= COUNT_OF(formats) ||
        !formats[seen->longest])
        return false;
    struct value_rules rules = {.type = TYPE_TIMESTAMP, .format = formats[seen->longest]};
    struct extremes range;
    if (!fits(c, rules, &range) || range.ends[0] < year_1700 || range.ends[1] > year_2200)
        return false;
    c->guess->rules = rules;
    return true;
}

static bool try_dates(struct column_sample *c)
{
    static const char *const orders[] = {"%d/%m/%Y", "%m/%d/%Y"};
    static const char *const times[] = {"", " %H:%M", " %H:%M:%S"};
    struct extremes range;
    if (try_rules(c, (struct value_rules){.type = TYPE_TIMESTAMP}, &range))
        return true;
    for (size_t i = 0; i < COUNT_OF(times); i++) {
        struct value_rules rules[2];
        bool works[2];
        for (int order = 0; order < 2; order++) {
            const char *format = arena_format(c->arena, "%s%s", orders[order], times[i]);
            rules[order] = (struct value_rules){.type = TYPE_TIMESTAMP, .format = format};
            works[order] = fits(c, rules[order], &range);
        }
        if (works[0] != works[1])
            return try_rules(c, rules[works[1]], &range);
        if (works[0])
            c->guess->advice = arena_format(c->arena,
                                            "day or month first? Give it {type: timestamp, "
                                            "format: \"%s\"} or \"%s\"",
                                            rules[0].format, rules[1].format);
    }
    return false;
}

static bool is_truth(struct bytes text)
{
    const char *word = (const char *)text.data;
    return (text.len == 4 && !strncasecmp(word, "true", 4)) ||
           (text.len == 5 && !strncasecmp(word, "false", 5));
}

static void guess_type(struct column_sample *c)
{
    struct column_guess *guess = c->guess;
    struct spellings seen = survey(c);
    struct extremes range;
    if (!seen.values || !can_be_named(guess->name))
        return;
    /* Where commas separate the fields, one inside a value may as well separate a list. */
    if (seen.has_code_list || (seen.has_comma && c->sample->source.separator == ',')) {
        if (fits(c, (struct value_rules){.type = TYPE_DOUBLE}, &range))
            guess->advice = "a list, or a number with a comma? Take a part with match, or give it "
                            "{type: double}";
        return;
    }
    /* Leading zeros mark a code, which would not survive as a number. */
    bool typed =
        try_bare_dates(c, &seen) || (!seen.has_leading_zero && try_numbers(c, &seen)) ||
        try_dates(c) ||
        (is_truth(guess->example) && try_rules(c, (struct value_rules){.type = TYPE_BOOL}, &range));
    if (typed) {
        guess->rules.missing = c->markers;
        guess->rules.missing_count = c->marker_count;
        guess->has_gaps |= c->marker_count > 0;
    } else if (seen.has_trace) {
        add_marker(c, bytes_of_string("T"));
        if (seen.most_digits && fits(c, (struct value_rules){.type = TYPE_DOUBLE}, &range))
            guess->advice =
                "numbers, but for T; if that is a trace, give it {type: double, replace: {T: 0}}";
    }
}

struct column_guess *guess_columns(const struct sample_records *sample, struct arena *arena)
{
    size_t count = sample->source.column_count;
    struct column_guess *guesses = ARENA_ARRAY(arena, struct column_guess, count);
    for (size_t place = 0, last_year = SIZE_MAX; place < count; place++) {
        struct column_guess *guess = &guesses[place];
        struct column_sample column = {
            .sample = sample, .place = place, .guess = guess, .arena = arena};
        guess->name = sample->source.columns[place];
        guess_type(&column);
        buffer_release(&column.room);
        if (guess->is_calendar_part)
            last_year = place;
        else if (last_year != SIZE_MAX && place - last_year <= 2)
            guess->is_calendar_part = guess->example.len <= 2;
    }
    return guesses;
}

/* The search keeps one hash for each record: the sum over the columns that are in the key. */
struct key_search {
    const struct sample_records *sample;
    struct column_guess *columns;
    uint64_t *hashes;
    uint64_t *table;
    size_t table_size;
    size_t parts;
};

static void toggle(struct key_search *s, size_t place)
{
    bool in_key = s->columns[place].in_key = !s->columns[place].in_key;
    s->parts = in_key ? s->parts + 1 : s->parts - 1;
    for (size_t i = 0; i < s->sample->count; i++) {
        uint64_t hash = hash_bytes(text_at(s->sample, i, place), place);
        s->hashes[i] += in_key ? hash : -hash;
    }
}

static size_t count_distinct(struct key_search *s)
{
    size_t distinct = 0;
    memset(s->table, 0, s->table_size * sizeof *s->table);
    for (size_t i = 0; i < s->sample->count; i++) {
        uint64_t hash = s->hashes[i] | 1;
        size_t at = (hash >> 1) % s->table_size;
        while (s->table[at] && s->table[at] != hash)
            at = (at + 1) % s->table_size;
        distinct += !s->table[at];
        s->table[at] = hash;
    }
    return distinct;
}

/* Names and times make the best parts, then measurements, and last what may be missing. */
static int unfitness(const struct column_guess *column)
{
    if (column->has_gaps)
        return 2;
    return column->rules.type == TYPE_DOUBLE || column->rules.type == TYPE_DECIMAL;
}

/* Files are often cut by station, year or month, so what one file does not need, the next may. */
static bool matters_across_files(const struct key_search *s, size_t place)
{
    const struct column_guess *column = &s->columns[place];
    bool is_first = true;
    bool is_dated = false;
    for (size_t i = 0; i < place; i++) {
        is_first &= !s->columns[i].in_key;
        is_dated |= s->columns[i].in_key && s->columns[i].rules.type == TYPE_TIMESTAMP;
    }
    return is_first ||
           (!is_dated && (column->is_calendar_part || column->rules.type == TYPE_TIMESTAMP));
}

void guess_key(const struct sample_records *sample, struct column_guess *columns)
{
    size_t count = sample->source.column_count;
    struct key_search s = {
        .sample = sample, .columns = columns, .table_size = 2 * sample->count + 1};
    s.hashes = NEW_ARRAY(uint64_t, sample->count);
    s.table = NEW_ARRAY(uint64_t, s.table_size);
    for (size_t place = 0; place < count; place++)
        toggle(&s, place);
    size_t wanted = count_distinct(&s);
    for (size_t place = 0; place < count; place++)
        toggle(&s, place);

    size_t distinct = 0;
    for (int round = 0; round <= 2; round++) {
        for (size_t place = 0; place < count && s.parts < KEY_MAX_FIELDS; place++) {
            const struct column_guess *column = &columns[place];
            bool is_time = column->is_calendar_part && place && columns[place - 1].in_key;
            if (unfitness(column) != round || !can_be_named(column->name) ||
                (distinct == wanted && !is_time))
                continue;
            toggle(&s, place);
            size_t before = distinct;
            distinct = count_distinct(&s);
            if (distinct == before && !matters_across_files(&s, place))
                toggle(&s, place);
        }
    }
    for (size_t place = count; place-- > 0;) {
        if (!columns[place].in_key || matters_across_files(&s, place))
            continue;
        toggle(&s, place);
        if (count_distinct(&s) < distinct)
            toggle(&s, place);
    }
    free(s.table);
    free(s.hashes);
}
