#include "tests/unit/schema/support.h"

/* A row with the text cells d:x and d:y, where they are not NULL. */
static struct row_state row_with(const char *x, const char *y)
{
    struct cell *cells = ARENA_ARRAY(test_arena(), struct cell, 2);
    size_t count = 0;
    for (int i = 0; i < 2; i++)
        if (i ? y : x)
            cells[count++] = (struct cell){.family = bytes_of_string("d"),
                                           .qualifier = bytes_of_string(i ? "y" : "x"),
                                           .value = bytes_of_string(i ? y : x)};
    return (struct row_state){true, cells, count};
}

static void describe_entry(struct buffer *out, const struct target *target,
                           const struct entry *entry)
{
    struct buffer scratch = {0};
    buffer_printf(out, "[%s", escaped(packed_row(entry_key(entry), target->shape, &scratch)));
    struct slot_value values[2];
    unpack_slots(target->slots ? entry_value(entry) : bytes_of(NULL, 0), (uint32_t[]){0, 1},
                 target->slot_count, values);
    for (size_t i = 0; i < target->slot_count; i++)
        buffer_printf(out, " %s",
                      values[i].type == CELL_PUT ? escaped(bytes_of(values[i].data, values[i].len))
                      : values[i].type == CELL_NONE ? "-"
                                                    : "delete");
    if (target->shape == PACKED_CELLS) {
        struct cell cell;
        size_t family;
        unpack_cell(entry, &scratch, &family, &cell);
        buffer_printf(out, " %s=%s", escaped(cell.qualifier),
                      cell.type == CELL_PUT ? escaped(cell.value) : "delete");
    }
    buffer_append_byte(out, ']');
    buffer_release(&scratch);
}

static const char *entries(const struct table_layout *layout, const char *row,
                           struct row_state before, struct row_state after)
{
    struct error err;
    struct target targets[2] = {{.layout = layout}};
    targets[1] = index_target(targets, layout->indexes, NULL, test_arena());
    struct index_maker *maker = index_maker_new(targets, 1, 5, &err);
    struct batch batch = {0};
    struct buffer text = {0};
    if (index_maker_change(maker, parsed(TYPE_BYTES, row).bytes, before, after, 0, &batch, &err) <
        0)
        buffer_append_string(&text, err.text);
    for (size_t at = 0; at < batch.entries.len; at += entry_size((void *)(batch.entries.data + at)))
        describe_entry(&text, &targets[1], (void *)(batch.entries.data + at));
    const char *kept = arena_string(test_arena(), buffer_string(&text));
    buffer_release(&text);
    buffer_release(&batch.entries);
    index_maker_free(maker);
    return kept;
}

static const struct row_state none;

static struct table_layout *indexed(const char *key, const char *index, const char *covered)
{
    struct error err;
    struct table_layout *layout = table_with(typed_key(key, "ttt"), WORDS("tx", "ty"));
    assert_ok(add_index(layout, index, covered, &err));
    return layout;
}

Test(index, a_list_gains_what_tells_rows_apart)
{
    assert_text(entries(indexed("a,b", "b,x", NULL), "1\\x002", none, row_with("X", NULL)),
                "[2\\x00X\\x001 1\\x002]");
    assert_text(entries(indexed("{a}-{b}", "x", NULL), "1-2", none, row_with("X", NULL)),
                "[X\\x001-2 1-2]");
    assert_text(entries(indexed("a", "x", NULL), "1", none, row_with(NULL, "Y")), "");
}

Test(index, a_template_keeps_its_bytes)
{
    const struct table_layout *layout = indexed("{a}-{b}", "{b}-{a}", NULL);
    cr_assert_eq(index_key_fields(layout), 3);
    assert_text(entries(layout, "1-2", none, row_with("X", NULL)), "[2-1 1-2]");
    cr_assert(strstr(entries(layout, "1-2-3", none, row_with("X", NULL)), "taken apart"));

    layout = indexed("{a}-{b}", "{x}_{b}", NULL);
    assert_text(entries(layout, "1-2", row_with("X", NULL), row_with("Z", NULL)),
                "[X_2 1-2=delete][Z_2 1-2=1-2]");
}

Test(index, a_change_leaves_nothing_stale)
{
    const struct table_layout *layout = indexed("a", "{x}_{a}", "y");
    assert_text(entries(layout, "1", row_with("X", "Y"), row_with("Z", "Y")),
                "[X_1 delete delete][Z_1 1 Y]");
    assert_text(entries(layout, "1", row_with("X", "Y"), row_with("X", NULL)), "[X_1 1 delete]");
    assert_text(entries(layout, "1", row_with("X", NULL), none), "[X_1 delete -]");
}

Test(index, needs_fields_that_rows_hold)
{
    struct error err;
    struct table_layout *layout = table_with(typed_key("{a|md5:4}{b}", "tt"), WORDS("tx"));
    assert_fails(add_index(layout, "a", NULL, &err), "cannot be read back");
    assert_fails(add_index(layout, "z", NULL, &err), "neither in the row key nor in a column");
    assert_fails(add_index(layout, "{b}", "x", &err), "cannot cover");
    assert_ok(add_index(layout, "{d:x}_{$key}", "x", &err));
}
