#include "formats/packed.h"

#include "base/memory.h"
#include "tests/unit/support.h"

/* Short, and of the bytes that the escaping is about. */
static struct bytes awkward_bytes(uint64_t *seed, uint8_t *room, size_t least)
{
    const uint8_t alphabet[] = {0, 0, 1, 0xFF};
    size_t len = least + random_below(seed, 3);
    for (size_t i = 0; i < len; i++)
        room[i] = alphabet[random_below(seed, sizeof alphabet)];
    return bytes_of(room, len);
}

static int sign(int order)
{
    return (order > 0) - (order < 0);
}

Test(packed, cell_keys_sort_as_hbase_does_and_read_back)
{
    const enum cell_type types[] = {CELL_PUT, CELL_DELETE, CELL_DELETE_COLUMN, CELL_DELETE_FAMILY};
    const int64_t times[] = {0, 255, 256, INT64_MAX};
    struct batch batches[2] = {0};
    struct buffer scratch = {0};
    uint64_t seed = 7;
    for (int round = 0; round < 20000; round++) {
        uint8_t room[2][4][4];
        struct cell cells[2];
        struct bytes keys[2];
        for (int i = 0; i < 2; i++) {
            size_t family = random_below(&seed, 2);
            cells[i] = (struct cell){
                .row = awkward_bytes(&seed, room[i][0], 1),
                .family = bytes_of_string(family ? "b" : "a"),
                .qualifier = awkward_bytes(&seed, room[i][1], 0),
                .timestamp = times[random_below(&seed, COUNT_OF(times))],
                .type = types[random_below(&seed, COUNT_OF(types))],
                .value = awkward_bytes(&seed, room[i][2], 0),
                .tags = awkward_bytes(&seed, room[i][3], 0),
            };
            batch_clear(&batches[i]);
            pack_cell(&batches[i], 1, 3, family, &cells[i]);
            const struct entry *entry = (const struct entry *)batches[i].entries.data;
            keys[i] = entry_key(entry);

            struct cell back = {.family = cells[i].family};
            size_t family_back;
            unpack_cell(entry, &scratch, &family_back, &back);
            bool same = family_back == family && !cell_compare(&back, &cells[i]) &&
                        bytes_equal(back.value, cells[i].value) &&
                        bytes_equal(back.tags, cells[i].tags);
            scratch.len = 0;
            packed_row_start(&scratch, 3, PACKED_CELLS, cells[i].row);
            if (!same ||
                !bytes_equal(buffer_bytes(&scratch),
                             bytes_of(keys[i].data, packed_row_part(keys[i], PACKED_CELLS))))
                cr_assert_fail("round %d does not read back", round);
        }
        if (sign(bytes_compare(keys[0], keys[1])) != sign(cell_compare(&cells[0], &cells[1])))
            cr_assert_fail("round %d is out of order", round);
    }
    buffer_release(&batches[0].entries);
    buffer_release(&batches[1].entries);
    buffer_release(&scratch);
}

Test(packed, slots_reach_their_places)
{
    uint8_t text[300 + BYTES_SLACK] = "value";
    const struct slot_value given[] = {
        {text, 300, CELL_PUT}, {0, 0, CELL_NONE}, {text, 0, CELL_PUT}, {0, 0, CELL_DELETE_COLUMN}};
    uint8_t packed[400];
    uint8_t *at = packed;
    for (size_t i = 0; i < COUNT_OF(given); i++)
        at = pack_slot(at, &given[i]);

    const uint32_t places[] = {4, 0, 3, 1, 2};
    struct slot_value values[5];
    unpack_slots(bytes_of(packed, (size_t)(at - packed)), places, 5, values);
    cr_assert(values[4].type == CELL_PUT && values[4].len == 300 &&
              !memcmp(values[4].data, text, 300));
    cr_assert(values[3].type == CELL_PUT && values[3].len == 0);
    cr_assert_eq(values[1].type, CELL_DELETE_COLUMN);
    cr_assert(values[0].type == CELL_NONE && values[2].type == CELL_NONE);
}
