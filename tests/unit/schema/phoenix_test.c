#include "base/memory.h"
#include "formats/java_double.h"
#include "formats/sql_array.h"
#include "formats/sql_text.h"
#include "schema/phoenix/source.h"
#include "tests/unit/schema/support.h"

#include <stdlib.h>

static struct table_layout *table_of(const char *rest)
{
    struct error err;
    const char *sql = arena_format(test_arena(), "CREATE TABLE t (k INTEGER PRIMARY KEY, %s", rest);
    struct table_layout *layout =
        phoenix_parse_layout(&(struct phoenix_request){.path = "s.sql"}, sql, test_arena(), &err);
    cr_assert(layout, "%s", err.text);
    return layout;
}

Test(phoenix, differences_between_layouts_are_named)
{
    struct error err;
    const struct table_layout *table =
        table_of("a INTEGER DEFAULT 1, b VARCHAR); CREATE INDEX i ON t (b) INCLUDE (a)");
    assert_ok(phoenix_check_same(table, layout_copy(table, test_arena()), &err));
    assert_fails(phoenix_check_same(table_of("a INTEGER DEFAULT 1, b VARCHAR)"), table, &err),
                 "Phoenix has the index I, which the schema lacks");
    assert_fails(phoenix_check_same(table_of("b VARCHAR, a INTEGER DEFAULT 1)"), table, &err),
                 "B VARCHAR as number 11");
}

/* Printed by Java 17. */
Test(phoenix, doubles_become_the_decimals_that_java_makes)
{
    static const char *const spellings[] = {
        "0.10000000149011612",
        "1.9999999999999998E23",
        "2.82879384806159008E17",
        "-7.401699999999999E20",
        "3.0399143569729982E25",
        "4.7272850523062967E-125",
        "5.9029581035870565E20",
        "1.0E100",
        "0",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct decimal found = java_decimal_of(parsed(TYPE_DOUBLE, spellings[i]).real);
        struct decimal expected = parsed(TYPE_DECIMAL, spellings[i]).decimal;
        cr_expect_eq(decimal_compare(&found, &expected), 0, "%s", spellings[i]);
    }
}

Test(phoenix, damaged_arrays_and_cells_are_never_read_past)
{
    const struct sql_type type = {.kind = SQL_VARCHAR, .is_array = true};
    struct error err;
    struct value array;
    assert_ok(value_parse_sql_word(&type, "a::b", test_arena(), &array, &err));
    assert_text(hex_of(array.bytes), "610000ff62000000800180038005000000080000000301");

    uint64_t state = 1;
    struct buffer room = {0};
    for (int round = 0; round < 20000; round++) {
        size_t len = array.bytes.len;
        uint8_t *copy = memcpy(NEW_ARRAY(uint8_t, len), array.bytes.data, len);
        for (int changes = 0; changes < 2; changes++)
            copy[random_below(&state, len)] =
                (uint8_t)(round % 2 ? random_next(&state) : random_below(&state, 4));
        struct value_table table;
        bool opens = array_open(&table, &type, bytes_of(copy, len)) ||
                     single_cell_open(&table, bytes_of(copy, len));
        for (size_t i = 0; opens && i <= table.count; i++) {
            struct slot_value value = value_table_get(&table, i);
            if (value.data < copy || value.data + value.len > copy + len)
                cr_assert_fail("%s", hex_of(bytes_of(copy, len)));
        }
        sql_present(&type, bytes_of(copy, len), &room);
        array_invert(&type, copy, len);
        free(copy);
    }
    buffer_release(&room);
}
