#include "base/memory.h"
#include "formats/real.h"
#include "tests/unit/values.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* The value as shown, or the message. */
static const char *outcome(struct value_rules rules, const char *text, const char *scale)
{
    struct error err;
    struct buffer room = {0};
    struct value value;
    struct value factor = parsed(TYPE_DECIMAL, scale ? scale : "1");
    const struct value_parser *parser = value_parser_new(&rules, test_arena(), &err);
    bool ok = parser && value_parse(parser, arena_bytes(test_arena(), bytes_of_string(text)),
                                    scale ? &factor.decimal : NULL, &room, &value, &err) == 0;
    const char *result = ok ? shown(&value) : arena_format(test_arena(), "! %s", err.text);
    buffer_release(&room);
    return result;
}

/* An expectation that starts with ! is of a refusal that says the rest. */
static void expect_scaled(struct value_rules rules, const char *text, const char *scale,
                          const char *expected)
{
    const char *found = outcome(rules, text, scale);
    bool ok =
        *expected == '!' ? *found == '!' && strstr(found, expected + 1) : !strcmp(found, expected);
    cr_expect(ok, "\"%s\" gave %s, not %s", text, found, expected);
}

static void expect_all(struct value_rules rules, const char *const (*cases)[2], size_t count)
{
    for (size_t i = 0; i < count; i++)
        expect_scaled(rules, cases[i][0], NULL, cases[i][1]);
}

#define RULES(...) ((struct value_rules){.type = __VA_ARGS__})
#define EXPECT(rules, ...)                                   \
    do {                                                     \
        static const char *const pairs[][2] = {__VA_ARGS__}; \
        expect_all(rules, pairs, COUNT_OF(pairs));           \
    } while (0)

Test(value, integers_are_exact_or_refused)
{
    EXPECT(RULES(TYPE_INT), {"  +0020 ", "20"}, {"-0", "0"}, {"   -7", "-7"}, {"12.0", "12"},
           {"1e5", "100000"}, {"1,234,567", "1234567"}, {"-2147483648", "-2147483648"},
           {"2147483648", "!-2147483648 to 2147483647"}, {"12.5", "!has a fraction"},
           {"1.000", "!--decimal"}, {"12x", "!\"12x\" is not an int"}, {"-", "!not an int"},
           {"1 2", "!not an int"}, {"0x10", "!not an int"}, {"NaN", "!not an int"},
           {"    ", "(missing)"}, {"\u00A05\t", "5"}, {"\u22125", "-5"},
           {"1e99999999999", "!long"});
    EXPECT(RULES(TYPE_SHORT), {"-32768", "-32768"}, {"32768", "!out of range"});
    EXPECT(RULES(TYPE_LONG), {"-9223372036854775808", "-9223372036854775808"},
           {"9223372036854775808", "!out of range"}, {"1234567890123456", "1234567890123456"},
           {"123456789", "123456789"}, {"1:3456789", "!not a long"},
           {"18446744073709551617", "!out of range"},
           {"000000000000000000000000000000000000000000001", "1"});
}

Test(value, either_decimal_mark_is_read_unless_it_is_ambiguous)
{
    EXPECT(RULES(TYPE_DOUBLE), {",5", "0.5"}, {"-,5", "-0.5"}, {"5.", "5"}, {"12,5", "12.5"},
           {"0,234", "0.234"}, {"1013,250", "1013.25"}, {"1.234", "1.234"}, {"1,234.5", "1234.5"},
           {"1.234,5", "1234.5"}, {"1.234.567", "1234567"}, {"1'234.5", "1234.5"},
           {"1,234", "!--decimal comma"}, {"1,23,4", "!not a double"}, {".", "!not a double"},
           {"1.2.3", "!not a double"}, {"1e", "!not a double"}, {"1,234.567.8", "!not a double"});
    EXPECT(RULES(TYPE_DOUBLE, .mark = MARK_COMMA), {"1,234", "1.234"}, {"1.234", "1234"},
           {"1.5", "!not a double"});
    EXPECT(RULES(TYPE_DOUBLE, .mark = MARK_POINT), {"1,234", "1234"}, {"1,5", "!not a double"});
}

Test(value, reals_neither_overflow_nor_vanish)
{
    EXPECT(RULES(TYPE_DOUBLE), {"1e309", "!out of range"}, {"1e-400", "!out of range"},
           {"0e-400", "0"}, {"-0.0", "-0"}, {"nan", "NaN"}, {"-Inf", "-Infinity"},
           {"2e23", "200000000000000000000000"}, {"9007199254740993", "9007199254740992"},
           {"9007199254740993.00000000000000000000000000001", "9007199254740994"});
    EXPECT(RULES(TYPE_FLOAT), {"15.7", "15.7"}, {"1e39", "!out of range"},
           {"1e-46", "!out of range"},
           {"1.00000017881393421514957253748434595763683319", "1.0000001"});
    EXPECT(RULES(TYPE_DECIMAL), {"12.50", "12.50"}, {"1e3", "1E+3"}, {"-0.001", "-0.001"},
           {"123456789012345678901234567890123456789", "!38 digits"});
}

Test(value, markers_match_by_value_before_scaling)
{
    const char *const missing[] = {"-9999", "99.0", "M"};
    const struct replacement replace[] = {{"-1", "0"}, {"T", "0.5"}};
    struct value_rules rules = {TYPE_DOUBLE, false, missing, 3, replace, 2, .mark = MARK_EITHER};
    static const char *const cases[][2] = {
        {"157", "15.7"},
        {"3", "0.3"},
        {" -9999", "(missing)"},
        {"-9999.0", "(missing)"},
        {"+099", "(missing)"},
        {"99,00", "(missing)"},
        {"-00009999", "(missing)"},
        {" M ", "(missing)"},
        {"990", "99"},
        {"-01", "0"},
        {"T", "0.05"},
        {"123456789", "12345678.9"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_scaled(rules, cases[i][0], "0.1", cases[i][1]);
    expect_scaled(RULES(TYPE_INT), "1.234", "1000", "1234");
    expect_scaled(RULES(TYPE_INT), "157", "0.1", "!once scaled");
    expect_scaled(RULES(TYPE_SHORT), "157", "1000", "!out of range");
    expect_scaled(RULES(TYPE_DECIMAL), "150", "-0.1", "-15.0");

    rules.type = TYPE_TEXT;
    EXPECT(rules, {" M", "(missing)"}, {"99", "99"}, {" a ", " a "});
}

Test(value, bools_and_bytes)
{
    EXPECT(RULES(TYPE_BOOL), {"TRUE", "true"}, {"n", "false"}, {"2", "!not a bool"});
    EXPECT(RULES(TYPE_BYTES), {"a\\x00", "a\\x00"});
    EXPECT(RULES(TYPE_BYTES, .format = "hex"), {"0x00fF", "\\x00\\xFF"}, {"abc", "!not hex"});
    EXPECT(RULES(TYPE_BYTES, .format = "base64"), {"aGk=", "hi"}, {"aGk", "hi"},
           {"a", "!not base64"});
    EXPECT(RULES(TYPE_BYTES, .format = "hx"), {"a", "!escaped, hex, base64 or raw"});
}

Test(value, usual_spellings_of_a_time)
{
    static const char *const same[] = {
        "2020-12-25 14:05:00",
        "2020-12-25T14:05:00Z",
        "2020-12-25T15:05:00.000+01:00",
        "2020-12-25 14:05:00 UTC",
        "2020-12-25T15:05+01:00",
        "2020/12/25 1405 UTC",
        "20201225140500",
        "20201225T140500Z",
        "25.12.2020 14:05",
        "12/25/2020 2:05:00 PM",
        "25/12/2020 14:05",
        "Fri, 25 Dec 2020 09:05:00 -0500",
        "December 25, 2020, 2:05pm",
        "25-DEC-2020 14:05:00.000",
        "1608905100000",
        "2020\u5E7412\u670825\u65E5 14:05",
    };
    for (size_t i = 0; i < COUNT_OF(same); i++)
        expect_scaled(RULES(TYPE_TIMESTAMP), same[i], NULL, "2020-12-25T14:05:00Z");
    EXPECT(RULES(TYPE_TIMESTAMP), {"17630101", "1763-01-01T00:00:00Z"},
           {"2020-1-2", "2020-01-02T00:00:00Z"}, {"1937-01", "1937-01-01T00:00:00Z"},
           {"1999-12-31 24:00:00", "2000-01-01T00:00:00Z"},
           {"2020-01-01 12:00 AM", "2020-01-01T00:00:00Z"},
           {"1969-12-31 23:59:59,9", "1969-12-31T23:59:59.900Z"},
           {"04/04/2020", "2020-04-04T00:00:00Z"}, {"03/04/2020", "!day or the month"},
           {"2020010112", "!epoch_seconds"}, {"2020-02-30", "!no such"}, {"1900-02-29", "!no such"},
           {"2020-01-01 24:01", "!no such"}, {"2016-12-31 23:59:60", "!no such"},
           {"2020-01-01 13:00 PM", "!no such"}, {"0000-01-01", "!years 1 to 9999"},
           {"9999-12-31 24:00:00", "!years 1 to 9999"}, {"2020-01-01 10:00 EST", "!usual spelling"},
           {"20-01-02", "!usual spelling"}, {"2020-01-01 10:00:00.0001", "!truncate: true"});
    EXPECT(RULES(TYPE_TIMESTAMP, .fine_time = FINE_TIME_KEEP),
           {"1969-12-31 23:59:59.999999999", "1969-12-31T23:59:59.999999999Z"});
    EXPECT(RULES(TYPE_TIMESTAMP, .fine_time = FINE_TIME_DROP),
           {"1969-12-31 23:59:59.999999", "1969-12-31T23:59:59.999Z"});
}

#define FORMAT(text) RULES(TYPE_TIMESTAMP, .format = (text))

Test(value, formats_of_a_time)
{
    EXPECT(FORMAT("%Y%m%d"), {"2020111", "!in the format"}, {"2020 1 2", "2020-01-02T00:00:00Z"},
           {"2020-01-02", "!in the format"}, {"2020-01-02T03:04:05Z", "2020-01-02T03:04:05Z"});
    EXPECT(FORMAT("%Y %m %d %H"), {"2014  1  2 24", "2014-01-03T00:00:00Z"});
    EXPECT(FORMAT("%m/%d/%y"), {"3/4/69", "1969-03-04T00:00:00Z"}, {"25/12/20", "!no such"});
    EXPECT(FORMAT("%Y-%j"), {"2020-366", "2020-12-31T00:00:00Z"}, {"2021-366", "!no such"});
    EXPECT(FORMAT("%F %T.%f%z"), {"2020-01-01 00:00:00.25-0130", "2020-01-01T01:30:00.250Z"});
    EXPECT(FORMAT("%s"), {"-1.5", "1969-12-31T23:59:58.500Z"}, {"1608905100000", "!years 1 to"});
    EXPECT(FORMAT("epoch_micros"), {"1000", "1970-01-01T00:00:00.001Z"}, {"-1", "!truncate"});
    EXPECT(FORMAT("%Y%M%d"), {"", "!the month is %m"});
    EXPECT(FORMAT("yyyyMMdd"), {"", "!no directive"});
    EXPECT(FORMAT("%Y%"), {"", "!not a directive"});
}

#define ZONE(name, ...) RULES(TYPE_TIMESTAMP, .zone = (name), __VA_ARGS__)

/* The instants are those that java.time gives. */
Test(value, zones)
{
    EXPECT(ZONE("Europe/Berlin", ), {"2020-07-01 12:00", "2020-07-01T10:00:00Z"},
           {"2020-07-01 12:00Z", "2020-07-01T12:00:00Z"}, {"2020-03-29 02:00", "!never was"},
           {"2020-03-29 03:00", "2020-03-29T01:00:00Z"}, {"2020-10-25 02:00", "!came twice"},
           {"2020-10-25 03:00", "2020-10-25T02:00:00Z"});
    EXPECT(ZONE("Europe/Berlin", .repeated = REPEATED_EARLIER),
           {"2020-10-25 02:30", "2020-10-25T00:30:00Z"});
    EXPECT(ZONE("Europe/Berlin", .repeated = REPEATED_LATER),
           {"2020-10-25 02:30", "2020-10-25T01:30:00Z"});
    EXPECT(ZONE("America/New_York", ), {"2200-07-01 12:00", "2200-07-01T16:00:00Z"});
    EXPECT(ZONE("Australia/Lord_Howe", ), {"2999-01-15 12:00", "2999-01-15T01:00:00Z"});
    EXPECT(ZONE("America/Chicago", ), {"1850-01-01", "1850-01-01T05:50:36Z"});
    EXPECT(ZONE("Europe/Dublin", ), {"2100-07-15 12:00", "2100-07-15T11:00:00Z"});
    EXPECT(ZONE("UTC-3", ), {"2020-01-01", "2020-01-01T03:00:00Z"});
    EXPECT(ZONE("localtime", ), {"", "!not a time zone"});
    EXPECT(ZONE("Europe", ), {"", "!not a time zone"});
}

Test(value, calendar_and_zones_agree_with_the_c_library)
{
    static const char *const names[] = {"UTC",           "America/Nuuk",     "Africa/Casablanca",
                                        "Europe/Dublin", "America/Santiago", "Asia/Kathmandu",
                                        "Pacific/Apia"};
    uint64_t state = 1;
    struct error err;
    for (size_t z = 0; z < COUNT_OF(names); z++) {
        const struct zone *zone = zone_open(names[z], test_arena(), &err);
        cr_assert(zone, "%s", err.text);
        setenv("TZ", names[z], 1);
        tzset();
        for (int i = 0; i < 20000; i++) {
            time_t time =
                (time_t)random_below(&state, i % 2 ? 9000000000 : 90000000000) - 4000000000;
            struct tm tm;
            localtime_r(&time, &tm);
            int64_t local = time + tm.tm_gmtoff;
            int32_t offsets[2];
            int count = zone_offsets(zone, local, offsets);
            struct civil_time t = civil_time_of((struct instant){local * 1000, 0});
            if (!count || (offsets[0] != tm.tm_gmtoff && offsets[count - 1] != tm.tm_gmtoff) ||
                t.year != tm.tm_year + 1900 || t.month != tm.tm_mon + 1 || t.day != tm.tm_mday ||
                days_of_date(t.year, t.month, t.day) != floor_divide(local, SECONDS_PER_DAY))
                cr_assert_fail("%s at %lld", names[z], (long long)time);
        }
    }
}

/* Printed by HBase's Bytes.toBytes. */
Test(value, java_bytes)
{
    static const struct {
        enum value_type type;
        const char *text, *hex;
    } cases[] = {
        {TYPE_DECIMAL, "0", "0000000000"},
        {TYPE_DECIMAL, "12.50", "0000000204e2"},
        {TYPE_DECIMAL, "-12.5", "0000000183"},
        {TYPE_DECIMAL, "128", "000000000080"},
        {TYPE_DECIMAL, "-128", "0000000080"},
        {TYPE_DECIMAL, "-129", "00000000ff7f"},
        {TYPE_DECIMAL, "1E+3", "fffffffd01"},
        {TYPE_BOOL, "true", "ff"},
        {TYPE_DOUBLE, "15.7", "402f666666666666"},
        {TYPE_FLOAT, "15.7", "417b3333"},
        {TYPE_DOUBLE, "NaN", "7ff8000000000000"},
        {TYPE_FLOAT, "NaN", "7fc00000"},
        {TYPE_DECIMAL, "99999999999999999999999999999999999999",
         "000000004b3b4ca85a86c47a098a223fffffffff"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint8_t bytes[VALUE_JAVA_MAX_SIZE];
        struct value value = parsed(cases[i].type, cases[i].text);
        assert_text(hex_of(bytes_of(bytes, (size_t)(value_store_java(bytes, &value) - bytes))),
                    cases[i].hex);
    }
    cr_assert_eq(parsed(TYPE_TIMESTAMP, "1763-01-01").time.millis, -6532272000000);
}

Test(value, what_is_shown_parses_back_to_the_same_bytes)
{
    uint64_t state = 2;
    for (int i = 0; i < 20000; i++) {
        struct value value = random_value(&state, (enum value_type)(i % TYPE_COUNT));
        uint8_t first[64];
        uint8_t second[64];
        struct bytes stored = bytes_of(first, (size_t)(value_store_java(first, &value) - first));
        struct value loaded;
        bool ok = value_load_java(value.type, stored, &loaded) && !value_compare(&value, &loaded);
        struct value again = parsed(value.type, shown(&loaded));
        if (!ok || !bytes_equal(stored, bytes_of(second, (size_t)(value_store_java(second, &again) -
                                                                  second))))
            cr_assert_fail("%s", shown(&value));
    }
}

Test(value, reals_round_as_the_c_library_does)
{
    uint64_t state = 3;
    struct error err;
    struct buffer room = {0};
    for (enum value_type type = TYPE_FLOAT; type <= TYPE_DOUBLE; type++) {
        const struct value_parser *parser = value_parser_new(&RULES(type), test_arena(), &err);
        for (int i = 0; i < 100000; i++) {
            char text[32 + BYTES_SLACK] = "-";
            size_t len = 3 + random_below(&state, 22);
            for (size_t at = i % 2; at < len; at++)
                text[at] = (char)('0' + random_below(&state, 10));
            text[1 + random_below(&state, len - 1)] = '.';
            struct value value;
            if (value_parse(parser, bytes_of(text, len), NULL, &room, &value, &err) < 0 ||
                value.real != (type == TYPE_FLOAT ? strtof(text, NULL) : strtod(text, NULL)))
                cr_assert_fail("%s", text);
        }
    }
    buffer_release(&room);
}

static void check_shortest(double real, bool single)
{
    struct decimal found = decimal_stripped(real_to_decimal(real, single));
    int digits = real == 0 ? 1 : decimal_digits(&found);
    char nearest[40];
    char shorter[40];
    snprintf(nearest, sizeof nearest, "%.*e", digits - 1, real);
    snprintf(shorter, sizeof shorter, "%.*e", digits - 2, real);
    struct decimal expected = parsed(TYPE_DECIMAL, nearest).decimal;
    if (real_of_decimal(&found, single) != real ||
        (digits > 1 && (single ? strtof(shorter, NULL) : strtod(shorter, NULL)) == real) ||
        (real_of_decimal(&expected, single) == real && decimal_compare(&found, &expected)))
        cr_assert_fail("%a", real);
}

Test(value, reals_are_spelled_with_the_fewest_and_nearest_digits)
{
    uint64_t state = 4;
    for (int i = 0; i < 40000; i++) {
        struct value value = random_value(&state, i % 2 ? TYPE_FLOAT : TYPE_DOUBLE);
        check_shortest(value.real, i % 2);
        double tidy = (double)random_below(&state, 2000000) / 100;
        check_shortest(i % 2 ? (float)tidy : tidy, i % 2);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
        check_shortest(ldexp(1, exponent), false);
        if (exponent >= -149 && exponent < 128)
            check_shortest(ldexp(1, exponent), true);
    }
}
