/* Any text as DDL or as a catalog. A layout that comes of it must survive its JSON, and be ready to
 * write rows and index entries by. */
#include "schema/index.h"
#include "schema/phoenix/rows.h"
#include "schema/phoenix/source.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct error err;
    const char *text = (const char *)arena_bytes(&arena, bytes_of(data, size)).data;
    const struct table_layout *layout =
        phoenix_parse_layout(&(struct phoenix_request){.path = "fuzz"}, text, &arena, &err);
    if (layout) {
        if (phoenix_check_same(layout, layout_copy(layout, &arena), &err) < 0)
            abort();
        struct target target = {.layout = layout};
        phoenix_fill_target(phoenix_rows_new(layout, &arena), &target);
        for (size_t i = 0; i < layout->index_count; i++)
            index_target(&target, &layout->indexes[i], NULL, &arena);
    }
    arena_release(&arena);
    return 0;
}
