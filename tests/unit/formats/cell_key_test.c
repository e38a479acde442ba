#include "formats/cell_key.h"
#include "formats/vint.h"
#include "tests/unit/random_cells.h"

#define TEXT(literal)                                   \
    {                                                   \
        (const uint8_t *)(literal), sizeof(literal) - 1 \
    }

Test(cell_key, order_is_hbases)
{
    const struct cell ascending[] = {
        {TEXT("a"), TEXT("d"), TEXT(""), 9, .type = CELL_DELETE_FAMILY},
        {TEXT("a"), TEXT("d"), TEXT(""), 9, .type = CELL_PUT},
        {TEXT("a"), TEXT("d"), TEXT(""), 8, .type = CELL_DELETE_FAMILY},
        {TEXT("a"), TEXT("d"), TEXT("\x80"), INT64_MAX, .type = CELL_PUT},
        {TEXT("a"), TEXT("e"), TEXT(""), 9, .type = CELL_PUT},
        {TEXT("a\0"), TEXT("d"), TEXT(""), 9, .type = CELL_PUT},
        {TEXT("\xFF"), TEXT("d"), TEXT(""), 9, .type = CELL_PUT},
    };
    for (size_t i = 0; i < COUNT_OF(ascending); i++) {
        for (size_t j = 0; j < COUNT_OF(ascending); j++) {
            int order = cell_compare(&ascending[i], &ascending[j]);
            cr_assert((order < 0) == (i < j) && (order > 0) == (i > j), "%zu and %zu", i, j);
        }
    }
}

Test(cell_key, has_hbases_bytes_and_parses_back)
{
    struct cell cell = {TEXT("row"), TEXT("d"), TEXT("q"), 0x0102, .type = CELL_PUT};
    struct bytes expected = TEXT("\0\3row\1dq\0\0\0\0\0\0\1\2\4");
    uint8_t key[32];
    cr_assert(bytes_equal(bytes_of(key, (size_t)(store_cell_key(key, &cell) - key)), expected));
    struct cell parsed = {0};
    cr_assert(cell_key_parse(expected, &parsed) && same_cell(&parsed, &cell));
    for (size_t len = 0; len < expected.len - cell.qualifier.len; len++)
        cr_assert_not(cell_key_parse(bytes_of(key, len), &parsed));
}

Test(cell_key, index_keys_separate_neighbours)
{
    struct arena arena = {0};
    uint64_t seed = 1;
    const struct cell *cells = random_cells(&seed, &arena, 3000, false);
    size_t shortened = 0;
    for (size_t i = 1; i < 3000; i++) {
        if (cell_compare(&cells[i - 1], &cells[i]) == 0)
            continue;
        struct cell key = cell_key_between(&cells[i - 1], &cells[i]);
        cr_assert(cell_compare(&cells[i - 1], &key) < 0 && cell_compare(&key, &cells[i]) <= 0);
        shortened += cell_key_size(&key) < cell_key_size(&cells[i]);
    }
    cr_assert(shortened > 1000);
    arena_release(&arena);
}

Test(cell_key, type_names)
{
    enum cell_type type;
    cr_assert(cell_type_parse(bytes_of_string("DeleteFamilyVersion"), &type) && type == 10);
    cr_assert_not(cell_type_parse(bytes_of_string("Maximum"), &type));
    cr_assert_null(cell_type_name(5));
}

Test(tags, a_ttl_is_found_among_others)
{
    uint8_t tags[32] = {0, 3, 2, 'h', 'i'};
    size_t len = (size_t)(store_ttl_tag(tags + 5, 86400000) - tags);
    int64_t millis = 0;
    cr_assert(tags_find_ttl(bytes_of(tags, len), &millis) && millis == 86400000);
    for (size_t cut = 0; cut < len; cut++) {
        cr_assert_not(tags_find_ttl(bytes_of(tags, cut), &millis));
        cr_assert_eq(tags_valid(bytes_of(tags, cut)), cut == 0 || cut == 5);
    }
}

Test(vint, has_hadoops_bytes)
{
    const struct {
        int64_t value;
        struct bytes bytes;
    } cases[] = {
        {0, TEXT("\0")},
        {127, TEXT("\x7F")},
        {128, TEXT("\x8F\x80")},
        {256, TEXT("\x8E\1\0")},
        {-112, TEXT("\x90")},
        {-113, TEXT("\x87\x70")},
        {INT64_MIN, TEXT("\x80\x7F\xFF\xFF\xFF\xFF\xFF\xFF\xFF")},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint8_t bytes[VINT_MAX_SIZE];
        const uint8_t *end = store_vint(bytes, cases[i].value);
        cr_assert(bytes_equal(bytes_of(bytes, (size_t)(end - bytes)), cases[i].bytes));
        int64_t value = 1;
        cr_assert(load_vint(bytes, end, &value) == end && value == cases[i].value);
        cr_assert_null(load_vint(bytes, end - 1, &value));
    }
}
