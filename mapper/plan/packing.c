/* The two ways in which an entry of `tables` packs a record: as one row, or cell by cell. */
#include "base/memory.h"
#include "base/text.h"
#include "formats/tags.h"
#include "mapper/plan/worker.h"

/* Each slot has room for a short string, and so for a value of any other type. */
#define SHORT_STRING 32
#define SLOT_ROOM (PACKED_SLOT_OVERHEAD + SHORT_STRING)
_Static_assert(VALUE_JAVA_MAX_SIZE <= SHORT_STRING, "a typed value fits any slot");
/* Leaves room in a cell for the longest key and a tag. */
#define VALUE_MAX_SIZE (CELL_MAX_SIZE - 2 * QUALIFIER_MAX_SIZE)

/* A cell's content; `data` points to `encoded` unless the value is a string. */
struct content {
    struct slot_value slot;
    uint8_t encoded[VALUE_JAVA_MAX_SIZE + BYTES_SLACK];
};

static int reject_size(struct record_mapper *m, const char *column, size_t size)
{
    return reject(m, column, "%s is too much for one %s; the limit is just under %s",
                  text_size(size).text, column ? "cell" : "row", text_size(CELL_MAX_SIZE).text);
}

static enum cell_type type_if_missing(enum empty_rule rule, enum gap gap)
{
    if (gap == GAP_ABSENT || rule == EMPTY_SKIP || (rule == EMPTY_QUOTED && gap != GAP_QUOTED))
        return CELL_NONE;
    return rule == EMPTY_DELETE ? CELL_DELETE_COLUMN : CELL_PUT;
}

static void set_content(struct content *out, const struct value *value, enum empty_rule rule,
                        enum gap gap)
{
    if (value->missing) {
        out->slot = (struct slot_value){out->encoded, 0, type_if_missing(rule, gap)};
    } else if (type_is_string(value->type)) {
        out->slot = (struct slot_value){value->bytes.data, (uint32_t)value->bytes.len, CELL_PUT};
    } else {
        uint32_t len = (uint32_t)(value_store_java(out->encoded, value) - out->encoded);
        out->slot = (struct slot_value){out->encoded, len, CELL_PUT};
    }
}

static int read_field_content(struct record_mapper *m, const struct plan_cell *cell,
                              struct content *out)
{
    int wanted = cell->when ? condition_holds(m, cell->when) : 1;
    out->slot = (struct slot_value){out->encoded, 0, wanted > 0 ? cell->type : CELL_NONE};
    if (wanted <= 0 || !cell->value)
        return wanted;
    const struct value *value = field_value(m, cell->value);
    if (!value)
        return -1;
    set_content(out, value, cell->empty, m->fields[cell->value->id].gap);
    return 0;
}

static int read_content(struct record_mapper *m, const struct bound_cell *bound,
                        struct content *out)
{
    const struct plan_cell *cell = bound->cell;
    if (bound->route == ROUTE_FIELD)
        return read_field_content(m, cell, out);
    out->slot = (struct slot_value){out->encoded, 0, CELL_NONE};
    if (bound->route == ROUTE_NOTHING || m->record->fields[bound->place].form == FIELD_ABSENT)
        return 0;
    struct value value;
    if (field_clean(m, cell->value, m->record->fields[bound->place], &value) < 0)
        return reject_for_error(m, bound->column);
    set_content(out, &value, cell->empty, gap_of(m->record->fields[bound->place]));
    return 0;
}

static int bind_cells(struct record_mapper *m, struct bound_entry *bound, struct error *err)
{
    const struct plan_entry *entry = bound->entry;
    size_t count = entry->key.field_count;
    bound->parts = ARENA_ARRAY(&m->bindings, struct bound_part, count);
    bound->key_values = ARENA_ARRAY(&m->bindings, const struct value *, count);
    for (size_t i = 0; i < count; i++) {
        const struct plan_field *field = entry->key_fields[i];
        /* A key that is made several times for a record should parse its parts only once. */
        bool is_shared = field->parser && (m->entry_count > 1 || entry->scope == SCOPE_GROUP);
        bool is_column = field->origin == FROM_COLUMN && field->is_direct &&
                         field->type != TYPE_BYTES && !is_shared;
        bound->parts[i].field = field;
        bound->parts[i].place = is_column ? m->source->places[field->index] : NO_COLUMN;
        bound->key_values[i] = &bound->parts[i].value;
    }
    return cells_bind(m, bound, err);
}

static inline int read_key_values(struct record_mapper *m, const struct bound_entry *bound)
{
    for (size_t i = 0, count = bound->entry->key.field_count; i < count; i++) {
        struct bound_part *part = &bound->parts[i];
        if (part->place == NO_COLUMN) {
            bound->key_values[i] = field_needed(m, part->field, "the key");
            if (!bound->key_values[i])
                return -1;
        } else if (field_clean(m, part->field, m->record->fields[part->place], &part->value) < 0) {
            return reject_for_error(m, part->field->shown);
        } else if (part->value.missing) {
            reject_missing(m, part->field, "the key");
            return -1;
        }
    }
    return 0;
}

/* Gives the key's end, or NULL after a reject. */
static inline uint8_t *store_key(struct record_mapper *m, const struct bound_entry *bound,
                                 uint8_t *at)
{
    const struct plan_entry *entry = bound->entry;
    uint8_t *end = key_store(&entry->key, bound->key_values, at, &m->err);
    if (end &&
        (!entry->indexed_key_fields ||
         key_check_reads_back(&entry->key, bytes_of(at, (size_t)(end - at)), bound->key_values,
                              entry->indexed_key_fields, &m->scratch, &m->err) == 0))
        return end;
    reject_record(m, NULL, "%s", m->err.text);
    return NULL;
}

/* Rows. */

static int bind_slots(struct record_mapper *m, struct bound_entry *bound, struct error *err)
{
    if (bind_cells(m, bound, err) < 0)
        return -1;
    size_t count = 0;
    for (size_t i = 0; i < bound->cell_count; i++)
        count = size_max(count, bound->cells[i].slot + 1);
    struct bound_cell *by_slot = ARENA_ARRAY(&m->bindings, struct bound_cell, count);
    for (size_t i = 0; i < bound->cell_count; i++)
        by_slot[bound->cells[i].slot] = bound->cells[i];
    bound->cells = by_slot;
    bound->cell_count = count;
    return 0;
}

static inline uint8_t *entry_start(const struct batch *batch)
{
    return batch->entries.data + batch->entries.len + sizeof(struct entry);
}

/* Makes more room, which may move the entry that is being written. */
static uint8_t *pack_long_string(struct batch *batch, const uint8_t *at, struct bytes text,
                                 size_t slots)
{
    size_t used = (size_t)(at - entry_start(batch));
    uint8_t *start = batch_begin_entry(batch, used + text.len + slots * SLOT_ROOM);
    return pack_value(start + used, text.data, text.len);
}

/* An empty one gives an empty slot. They come at random, so they take no branch. */
static inline uint8_t *pack_string(struct batch *batch, uint8_t *at, struct bytes text,
                                   size_t slots)
{
    if (__builtin_expect(text.len > SHORT_STRING, 0))
        return pack_long_string(batch, at, text, slots);
    *at = (uint8_t)(text.len + (size_t)(text.len != 0) * PACKED_VALUE);
    return store_padded(at + 1, text.data, text.len);
}

static inline uint8_t *pack_typed(uint8_t *at, const struct value *value)
{
    if (value->missing) {
        *at = PACKED_EMPTY;
        return at + 1;
    }
    uint8_t *end = value_store_java(at + 1, value);
    *at = (uint8_t)(PACKED_VALUE + (end - at - 1));
    return end;
}

/* Any cell that is more than a copy. Gives the slot's end, or NULL after a reject. */
static inline uint8_t *pack_worked_slot(struct record_mapper *m, const struct bound_cell *cell,
                                        struct batch *batch, uint8_t *at, size_t slots,
                                        size_t *count)
{
    if (cell->route == ROUTE_PARSE || cell->route == ROUTE_TEXT) {
        struct raw_field raw = m->record->fields[cell->place];
        struct value value;
        int rc = cell->route == ROUTE_TEXT ? field_clean(m, cell->cell->value, raw, &value)
                                           : value_parse(cell->parser, field_bytes(raw),
                                                         cell->scale, &m->scratch, &value, &m->err);
        if (rc < 0 || field_check_whole(m, cell->cell->value, raw, &value) < 0) {
            reject_record(m, cell->column, "%s", m->err.text);
            return NULL;
        }
        *count += !value.missing;
        return cell->route == ROUTE_PARSE || value.missing
                   ? pack_typed(at, &value)
                   : pack_string(batch, at, value.bytes, slots);
    }
    struct content content;
    if (read_content(m, cell, &content) < 0)
        return NULL;
    *count += content.slot.type != CELL_NONE;
    struct bytes text = bytes_of(content.slot.data, content.slot.len);
    return text.len ? pack_string(batch, at, text, slots) : pack_slot(at, &content.slot);
}

static int pack_row(struct record_mapper *m, const struct bound_entry *bound, struct batch *batch)
{
    const struct plan_entry *entry = bound->entry;
    if (read_key_values(m, bound) < 0)
        return -1;
    size_t slots = bound->cell_count;
    uint8_t *at =
        batch_begin_entry(batch, 1 + key_room(&entry->key, bound->key_values) + slots * SLOT_ROOM);
    *at = (uint8_t)entry->table->index;
    at = store_key(m, bound, at + 1);
    if (!at)
        return -1;
    size_t key_len = (size_t)(at - entry_start(batch));

    const struct raw_field *fields = m->record->fields;
    size_t count = 0;
    for (const struct bound_cell *cell = bound->cells, *end = cell + slots; cell < end; cell++) {
        if (__builtin_expect(cell->route == ROUTE_COPY, 1)) {
            struct bytes text = field_bytes(fields[cell->place]);
            count += text.len != 0;
            at = pack_string(batch, at, text, slots);
            continue;
        }
        at = pack_worked_slot(m, cell, batch, at, slots, &count);
        if (!at)
            return -1;
    }
    size_t size = (size_t)(at - entry_start(batch));
    if (size > VALUE_MAX_SIZE)
        return reject_size(m, NULL, size);
    if (count)
        batch_end_entry(batch, m->record->origin, entry_start(batch) + key_len, at);
    m->cells += count;
    return 0;
}

const struct entry_kind entries_of_rows = {bind_slots, pack_row};

/* Cells. */

static struct phrase show_time(int64_t millis)
{
    struct phrase shown = {0};
    uint8_t text[VALUE_TEXT_MAX_SIZE + BYTES_SLACK];
    struct value time = {.type = instant_in_range(millis) ? TYPE_TIMESTAMP : TYPE_LONG,
                         .time = {millis, 0}};
    memcpy(shown.text, text, (size_t)(value_store_text(text, &time) - text));
    return shown;
}

static bool looks_like_date(int64_t number)
{
    return number >= 15000101 && number <= 22991231 && number / 100 % 100 >= 1 &&
           number / 100 % 100 <= 12 && number % 100 >= 1 && number % 100 <= 31;
}

static int read_time(struct record_mapper *m, const struct plan_entry *entry, int64_t *millis)
{
    const struct plan_field *field = entry->time_field;
    *millis = entry->time;
    if (!field)
        return 0;
    bool is_untyped = field->type == TYPE_LONG && !(field->spec && field->spec->has_type);
    const struct value *value = field_needed(m, field, "the timestamp of the cells");
    if (!value && is_untyped) {
        error_record(&m->err, ERROR_REFUSED, "%s", m->why->reason);
        return reject(m, m->why->column, "%s; for dates, give %s the type timestamp", m->err.text,
                      field->name);
    }
    if (!value)
        return -1;
    *millis = value->type == TYPE_TIMESTAMP ? value->time.millis : value->integer;
    if (is_untyped && looks_like_date(*millis))
        return reject(m, field->shown,
                      "%d may be a date or milliseconds; give %s the type timestamp "
                      "or long",
                      (int)*millis, field->name);
    if (*millis < 0)
        return reject(m, field->shown,
                      "%s is before 1970, which HBase cannot hold as a cell's "
                      "timestamp; put the time in the key instead",
                      show_time(*millis).text);
    if (*millis == INT64_MAX)
        return reject(
            m, field->shown,
            "the greatest long stands for \"now\" in HBase, and cannot be a cell's timestamp");
    return 0;
}

static int read_ttl(struct record_mapper *m, const struct plan_cell *cell, int64_t *millis)
{
    *millis = cell->ttl;
    if (!cell->ttl_field)
        return 0;
    const struct value *seconds = field_value(m, cell->ttl_field);
    if (!seconds || seconds->missing)
        return seconds ? 0 : -1;
    if (seconds->integer < 1 || seconds->integer > INT32_MAX)
        return reject(m, cell->ttl_field->shown, "%lld is not a TTL from 1 to %d seconds",
                      (long long)seconds->integer, INT32_MAX);
    *millis = seconds->integer * 1000;
    return 0;
}

/* Gives a put its tag, which needs TTL_TAG_SIZE bytes at `tag`, unless it would arrive expired. */
static int limit_life(struct record_mapper *m, const struct plan_entry *entry,
                      const struct plan_cell *planned, struct cell *cell, uint8_t *tag)
{
    int64_t ttl = 0;
    if (read_ttl(m, planned, &ttl) < 0)
        return -1;
    if (ttl)
        cell->tags = bytes_of(tag, (size_t)(store_ttl_tag(tag, ttl) - tag));
    int64_t age = m->plan->now - cell->timestamp;
    bool by_family = planned->family_life && age >= planned->family_life;
    if (!by_family && (!ttl || age < ttl))
        return 0;
    return reject(m, entry->time_field ? entry->time_field->shown : NULL,
                  "a cell of %s would be past %s TTL of %s seconds on arrival, and never be read",
                  show_time(cell->timestamp).text, by_family ? "its family's" : "its",
                  text_count((uint64_t)(by_family ? planned->family_life : ttl) / 1000).text);
}

static int read_qualifier(struct record_mapper *m, const struct bound_cell *bound,
                          struct bytes *out)
{
    const struct plan_field *field = bound->cell->qualifier_field;
    *out = bound->qualifier;
    if (!field)
        return 0;
    const struct value *value = field_needed(m, field, "the qualifier");
    if (!value)
        return -1;
    *out = value->bytes;
    if (out->len > QUALIFIER_MAX_SIZE)
        return reject(m, NULL, "the qualifier %s has more than %s", text_quote(*out).text,
                      text_size(QUALIFIER_MAX_SIZE).text);
    return 0;
}

static int pack_one_cell(struct record_mapper *m, const struct plan_entry *entry,
                         const struct bound_cell *bound, struct cell *cell, struct batch *batch)
{
    struct content content;
    uint8_t tag[TTL_TAG_SIZE];
    if (read_content(m, bound, &content) < 0)
        return -1;
    if (content.slot.type == CELL_NONE)
        return 0;
    if (content.slot.len > VALUE_MAX_SIZE)
        return reject_size(m, bound->column, content.slot.len);
    struct cell full = *cell;
    full.type = content.slot.type;
    full.value = bytes_of(content.slot.data, content.slot.len);
    if (read_qualifier(m, bound, &full.qualifier) < 0 ||
        (full.type == CELL_PUT && limit_life(m, entry, bound->cell, &full, tag) < 0))
        return -1;
    pack_cell(batch, m->record->origin, entry->table->index, bound->cell->family, &full);
    m->cells++;
    return 0;
}

static int pack_cells(struct record_mapper *m, const struct bound_entry *bound, struct batch *batch)
{
    const struct plan_entry *entry = bound->entry;
    struct cell shared = {0};
    if (read_key_values(m, bound) < 0 || read_time(m, entry, &shared.timestamp) < 0)
        return -1;
    uint8_t *row = buffer_reserve(&m->row, key_room(&entry->key, bound->key_values));
    const uint8_t *end = store_key(m, bound, row);
    if (!end)
        return -1;
    shared.row = bytes_of(row, (size_t)(end - row));
    for (size_t i = 0; i < bound->cell_count; i++)
        if (pack_one_cell(m, entry, &bound->cells[i], &shared, batch) < 0)
            return -1;
    return 0;
}

const struct entry_kind entries_of_cells = {bind_cells, pack_cells};
