/* The benchmark's records. Each is a function of its number and the seed alone, so the same records
 * can be written in any order and any style. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HOURLY_STATIONS 2000
#define MAX_FIELDS 12

/* Start with a count of 0. */
struct record {
    size_t count;
    char fields[MAX_FIELDS][512];
};

struct variant {
    uint64_t seed;
    bool hot;       /* nine hourly records in ten come from one station */
    bool long_keys; /* every station's name starts with the same 60 bytes */
};

/* Twelve columns, keyed by the first two. Record n is of station n % HOURLY_STATIONS; keys ascend
 * by station, and then by n. */
void make_hourly(uint64_t n, const struct variant *variant, struct record *record);

/* Eight narrow columns, keyed by the first three, in the order of GHCN-Daily's yearly files. */
void make_daily(uint64_t n, const struct variant *variant, struct record *record);

/* A random key, an author, a count and about 200 bytes of text. */
void make_post(uint64_t n, const struct variant *variant, struct record *record);
