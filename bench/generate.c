/* Writes a workload of the benchmark to standard output. */
#include "bench/workloads.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum form {
    HOURLY,
    HOURLY_QUOTED,
    HOURLY_FIXED,
    HOURLY_JSONL,
    HOURLY_JOINED, /* no header, and the key as one field: what ImportTsv needs */
    HOURLY_HOT,
    HOURLY_LONG_KEYS,
    HOURLY_SORTED,
    HOURLY_REVERSED,
    DAILY,
    POSTS,
    FORM_COUNT,
};

static const char *const form_names[FORM_COUNT] = {
    "hourly",    "quoted", "fixed",    "jsonl", "joined", "hot",
    "long-keys", "sorted", "reversed", "daily", "posts",
};

/* jobs/fixed.yaml follows the widths. */
static const struct {
    const char *name;
    int width;
    bool is_text;
} columns[MAX_FIELDS] = {
    {"station", 11, true},  {"observed", 20, true},   {"temp", 6, false},
    {"dewpoint", 6, false}, {"pressure", 7, false},   {"humidity", 4, false},
    {"wind_dir", 4, false}, {"wind_speed", 5, false}, {"visibility", 6, false},
    {"precip", 4, false},   {"sky", 4, true},         {"quality", 2, false},
};

static void print_field(enum form form, size_t column, const char *text)
{
    if (form == HOURLY_FIXED) {
        printf("%*s", columns[column].width, text);
    } else if (form == HOURLY_JSONL) {
        const char *quote = columns[column].is_text ? "\"" : "";
        printf("%c\"%s\":%s%s%s", column ? ',' : '{', columns[column].name, quote, text, quote);
    } else {
        if (column)
            putchar(form == HOURLY_JOINED && column == 1 ? '_' : ',');
        printf(form == HOURLY_QUOTED ? "\"%s\"" : "%s", text);
    }
}

static void print_header(enum form form)
{
    if (form == POSTS) {
        puts("id,author,likes,body");
    } else if (form != DAILY && form != HOURLY_FIXED && form != HOURLY_JSONL &&
               form != HOURLY_JOINED) {
        for (size_t i = 0; i < MAX_FIELDS; i++)
            print_field(form, i, columns[i].name);
        putchar('\n');
    }
}

/* The number of the hourly record that goes at a place in the file. */
static uint64_t hourly_at(enum form form, uint64_t place, uint64_t rows)
{
    uint64_t hours = rows / HOURLY_STATIONS;
    if (form == HOURLY_REVERSED)
        place = rows - 1 - place;
    if (form == HOURLY_SORTED || form == HOURLY_REVERSED)
        return place % hours * HOURLY_STATIONS + place / hours;
    /* Hour by hour, but within an hour the stations report in no useful order. */
    return place - place % HOURLY_STATIONS + place * 773 % HOURLY_STATIONS;
}

static void print_records(enum form form, uint64_t rows, uint64_t seed)
{
    struct variant variant = {seed, form == HOURLY_HOT, form == HOURLY_LONG_KEYS};
    struct record record;
    for (uint64_t place = 0; place < rows; place++) {
        record.count = 0;
        if (form == DAILY)
            make_daily(place, &variant, &record);
        else if (form == POSTS)
            make_post(place, &variant, &record);
        else
            make_hourly(hourly_at(form, place, rows), &variant, &record);
        for (size_t i = 0; i < record.count; i++)
            print_field(form, i, record.fields[i]);
        puts(form == HOURLY_JSONL ? "}" : "");
    }
}

static int usage(void)
{
    fputs("usage: generate WORKLOAD ROWS [SEED]\nworkloads:", stderr);
    for (size_t i = 0; i < FORM_COUNT; i++)
        fprintf(stderr, " %s", form_names[i]);
    fprintf(stderr, "\nFor sorted and reversed, ROWS is a multiple of %d.\n", HOURLY_STATIONS);
    return 2;
}

int main(int argc, char **argv)
{
    if (argc != 3 && argc != 4)
        return usage();
    enum form form = 0;
    while (form < FORM_COUNT && strcmp(argv[1], form_names[form]))
        form++;
    char *end;
    uint64_t rows = strtoull(argv[2], &end, 10);
    bool by_key = form == HOURLY_SORTED || form == HOURLY_REVERSED;
    if (form == FORM_COUNT || *end || (by_key && rows % HOURLY_STATIONS))
        return usage();

    print_header(form);
    print_records(form, rows, argc == 4 ? strtoull(argv[3], NULL, 10) : 1);
    if (fflush(stdout) || ferror(stdout)) {
        perror("generate");
        return 1;
    }
    return 0;
}
