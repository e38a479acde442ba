#include "base/text.h"
#include "formats/cell_decoder.h"
#include "formats/cell_encoder.h"
#include "tests/unit/random_cells.h"

static struct arena arena;
static struct cell_decoder decoder;
static struct error err;

/* The result has no more slack than is promised, so that a sanitizer sees any read beyond. */
static struct bytes encode(const struct cell_format *format, const struct cell *cells, size_t count)
{
    static uint8_t *payload;
    struct cell_encoder encoder = {format->encoding, format->has_tags, MIB,
                                   .last.family = cells->family};
    for (size_t i = 0; i < count; i++) {
        struct cell_step step;
        cell_step_find(&encoder.last, &cells[i], &step);
        cell_encoder_add(&encoder, &cells[i], &step);
    }
    struct bytes encoded = cell_encoder_end_block(&encoder);
    payload = memory_resize(payload, encoded.len + BYTES_SLACK, 1);
    store_bytes(payload, encoded);
    cell_encoder_release(&encoder);
    return bytes_of(payload, encoded.len);
}

static int count_cells(const struct cell_format *format, struct bytes payload)
{
    int count = 0, rc = cell_decoder_start(&decoder, format, payload, &err);
    while (rc >= 0 && (rc = cell_decoder_next(&decoder, &err)) > 0)
        count++;
    return rc < 0 ? -1 : count;
}

static void assert_round_trip(const struct cell_format *format, const struct cell *cells,
                              size_t count)
{
    assert_ok(cell_decoder_start(&decoder, format, encode(format, cells, count), &err));
    for (size_t i = 0; i < count; i++) {
        cr_assert(cell_decoder_next(&decoder, &err) == 1 && same_cell(&decoder.cell, &cells[i]) &&
                      decoder.new_row == (!i || !bytes_equal(cells[i - 1].row, cells[i].row)) &&
                      decoder.out_of_order == (i && cell_compare(&cells[i - 1], &cells[i]) > 0),
                  "%s, cell %zu", block_encoding_names[format->encoding], i);
    }
    cr_assert_eq(cell_decoder_next(&decoder, &err), 0);
}

Test(cell_encoding, round_trips_and_tells_the_order)
{
    for (uint64_t round = 0; round < 40; round++) {
        uint64_t seed = round;
        struct cell_format format = {round % ENCODING_COUNT, .has_tags = round % 2};
        size_t count = 1 + random_below(&seed, 600);
        struct cell *cells = random_cells(&seed, &arena, count, format.has_tags);
        assert_round_trip(&format, cells, count);
        for (size_t i = 1; i < count; i += 1 + random_below(&seed, 6)) {
            struct cell moved = cells[i];
            cells[i] = cells[i - 1];
            cells[i - 1] = moved;
        }
        assert_round_trip(&format, cells, count);
    }
}

Test(cell_encoding, long_values_that_differ_late_are_not_taken_for_repeats)
{
    const size_t sizes[] = {7, 8, 9, 64 * KIB, 64 * KIB + 1};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct cell cells[3];
        for (size_t j = 0; j < COUNT_OF(cells); j++) {
            uint8_t *value = arena_alloc(&arena, sizes[i], 1);
            value[sizes[i] - 1] = j > 0;
            cells[j] = (struct cell){arena_bytes(&arena, bytes_of_string("r")), .type = CELL_PUT,
                                     .value = bytes_of(value, sizes[i])};
        }
        assert_round_trip(&(struct cell_format){.encoding = ENCODING_FAST_DIFF}, cells, 3);
    }
}

Test(cell_encoding, damage_never_leads_outside_the_payload)
{
    for (uint64_t round = 0; round < 20; round++) {
        uint64_t seed = round;
        struct cell_format format = {round % ENCODING_COUNT, .has_tags = round % 2};
        const struct cell *cells = random_cells(&seed, &arena, 12, format.has_tags);
        struct bytes payload = encode(&format, cells, 12);
        size_t accepted = 0, refused = 0;
        for (size_t len = 0; len < payload.len; len++)
            accepted += count_cells(&format, bytes_of(payload.data, len)) >= 0;
        /* Only plain cells can be cut between them without the block noticing. */
        cr_assert_eq(accepted, format.encoding == ENCODING_NONE ? 12 : 0);

        for (size_t at = 0; at < payload.len; at++) {
            uint8_t *byte = (uint8_t *)payload.data + at, original = *byte;
            *byte = (uint8_t)random_next(&seed);
            format.compressed_tags = format.has_tags && at % 4 == 0;
            refused += count_cells(&format, payload) < 0;
            *byte = original;
        }
        cr_assert(refused > 10);
    }
}

Test(cell_encoding, reads_compressed_tags_and_sequence_numbers)
{
    struct buffer payload = {0};
    text_unescape(&payload,
                  bytes_of_string("\\x00\\x04\\x00\\x00\\x00\\x3F" /* FAST_DIFF, 63 plain bytes */
                                  "\\x00\\x0F\\x01\\x00\\x00\\x01r\\x01dp\\x00\\x00\\x00\\x00\\x00"
                                  "\\x00\\x00\\x07\\x04v"           /* r, d:p */
                                  "\\x04\\xFF\\x02\\x41x\\x8F\\xC8" /* a new tag; 200 */
                                  "\\x7F\\x05q\\x07"                /* r, d:q */
                                  "\\x04\\x00\\x00\\x03"));         /* tag 0; 3 */
    struct cell_format format = {ENCODING_FAST_DIFF, true, true, true};
    assert_ok(cell_decoder_start(&decoder, &format, buffer_bytes(&payload), &err));
    for (int i = 0; i < 2; i++) {
        cr_assert_eq(cell_decoder_next(&decoder, &err), 1, "%s", err.text);
        cr_assert(bytes_equal(decoder.cell.tags, bytes_of("\0\2Ax", 4)));
        cr_assert_eq(decoder.cell.sequence, i ? 3 : 200);
    }
    cr_assert_eq(cell_decoder_next(&decoder, &err), 0);
    payload.data[payload.len - 2] = 1;
    assert_fails(count_cells(&format, buffer_bytes(&payload)), "do not fit");
    buffer_release(&payload);
}
