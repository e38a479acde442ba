/* The digest of a job: of what decides its cells, not of how it was written. Flags or file, the
 * order of fields and cells, storage settings and the state of the tables all make no difference.
 */
#include "mapper/plan/compiled.h"

uint64_t fingerprint_number(uint64_t seed, uint64_t number)
{
    uint8_t bytes[sizeof number];
    store_le64(bytes, number);
    return hash_bytes(bytes_of(bytes, sizeof bytes), seed);
}

static uint64_t of_string(uint64_t seed, const char *text)
{
    return text ? hash_bytes(bytes_of(text, strlen(text) + 1), seed) : fingerprint_number(seed, 0);
}

static uint64_t of_numbers(uint64_t seed, const uint64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        seed = fingerprint_number(seed, numbers[i]);
    return seed;
}

#define OF_NUMBERS(seed, ...)                         \
    of_numbers(seed, (const uint64_t[]){__VA_ARGS__}, \
               sizeof((const uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static uint64_t of_set(const char *const *texts, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += of_string(0, texts[i]);
    return sum;
}

uint64_t fingerprint_node(uint64_t seed, const struct node *node)
{
    if (!node || node->kind == NODE_TEXT)
        return of_string(seed, node ? node->text : NULL);
    for (size_t i = 0; i < node->count; i++)
        seed =
            fingerprint_node(fingerprint_node(seed, node->members[i].key), node->members[i].value);
    return fingerprint_number(seed, node->count);
}

static uint64_t of_rules(uint64_t seed, const struct value_rules *rules)
{
    uint64_t replacements = 0;
    for (size_t i = 0; i < rules->replace_count; i++)
        replacements += of_string(of_string(0, rules->replace[i].from), rules->replace[i].to);
    return OF_NUMBERS(of_string(of_string(seed, rules->format), rules->zone), rules->type,
                      rules->mark, rules->repeated, rules->fine_time,
                      (uint8_t)rules->array_delimiter, of_set(rules->missing, rules->missing_count),
                      replacements);
}

static uint64_t of_field(const struct plan_field *field)
{
    return field ? field->fingerprint : 0;
}

uint64_t fingerprint_field(const struct plan_field *field, const struct field_spec *spec)
{
    const struct node *nodes[] = {spec->column ? spec->column : spec->name,
                                  spec->from,
                                  spec->preamble,
                                  spec->match,
                                  spec->substitute,
                                  spec->scale,
                                  spec->fallback};
    uint64_t hash = of_rules(hash_bytes(field->constant, 0), &field->rules);
    for (size_t i = 0; i < sizeof nodes / sizeof *nodes; i++)
        hash = fingerprint_node(hash, nodes[i]);
    for (size_t i = 0; field->joined && i < field->joined->field_count; i++)
        hash = fingerprint_number(hash, field->inputs[i]->fingerprint);
    return OF_NUMBERS(hash, field->origin, field->trimming, field->optional, spec->first,
                      spec->last, of_field(field->scale.by));
}

static uint64_t of_condition(const struct condition *condition)
{
    return condition ? condition->fingerprint : 0;
}

static uint64_t of_cell(const struct plan_cell *cell)
{
    return OF_NUMBERS(hash_bytes(cell->qualifier, of_string(0, cell->spec->family)), cell->type,
                      cell->empty, of_field(cell->qualifier_field), of_field(cell->value),
                      of_condition(cell->when), of_field(cell->ttl_field), (uint64_t)cell->ttl);
}

static uint64_t of_key(uint64_t seed, const struct key_spec *key)
{
    for (size_t i = 0; i < key->parts.count; i++)
        seed = fingerprint_node(seed, key->parts.items[i]);
    return fingerprint_number(key->parts.count ? seed : fingerprint_node(seed, key->node),
                              (uint64_t)key->salt);
}

static uint64_t of_phoenix(uint64_t seed, const struct plan_entry *entry)
{
    struct buffer schema = {0};
    struct json_writer *w = json_writer_new(&schema, false);
    layout_write_json(entry->spec->phoenix->layout, w, NULL);
    json_writer_free(w);
    uint64_t hash = hash_bytes(buffer_bytes(&schema), seed);
    buffer_release(&schema);
    for (size_t i = 0; i < entry->table->layout->column_count; i++)
        hash += of_field(entry->column_fields[i]);
    return hash;
}

static uint64_t of_entry(const struct plan_entry *entry)
{
    const struct entry_spec *spec = entry->spec;
    uint64_t hash = of_key(of_string(0, entry->table->spec->name.full), &spec->key);
    for (size_t i = 0; i < entry->key.field_count; i++)
        hash = fingerprint_number(hash, of_field(entry->key_fields[i]));
    if (spec->phoenix)
        hash = of_phoenix(hash, entry);
    uint64_t cells = entry->others ? of_cell(entry->others) : 0;
    for (size_t i = 0; i < entry->cell_count; i++)
        cells += of_cell(&entry->cells[i]);
    bool has_fixed_time = spec->timestamp && !entry->time_field;
    return OF_NUMBERS(hash, cells, spec->deletes, of_condition(entry->when),
                      of_field(entry->time_field),
                      has_fixed_time ? (uint64_t)entry->time : UINT64_MAX);
}

static uint64_t of_indexes(const struct table_spec *table)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < table->index_count; at++) {
        const struct index_spec *index = &table->indexes[at];
        uint64_t hash =
            of_key(of_string(of_string(0, table->name.full), index->name.full), &index->key);
        for (size_t i = 0; i < index->included.count; i++)
            hash = fingerprint_node(hash, index->included.items[i]);
        sum += hash;
    }
    return sum;
}

static uint64_t of_input(const struct input_spec *input)
{
    uint64_t hash = of_string(0, input->encoding);
    if (input->unpack)
        hash = OF_NUMBERS(hash, input->unpack);
    if (input->manner)
        hash = OF_NUMBERS(hash, input->manner, (uint8_t)input->escape);
    for (size_t i = 0; i < input->name_count; i++)
        hash = of_string(hash, input->names[i]);
    /* Columns that the job names are not among the default cells that headers bring. */
    uint64_t named = 0;
    for (size_t i = 0; input->all_columns && i < input->column_count; i++)
        named += of_string(0, input->columns[i].name);
    return OF_NUMBERS(hash, input->format, (uint8_t)input->delimiter, (uint8_t)input->quote,
                      input->unquoted, input->skip, of_set(input->members, input->member_count),
                      named);
}

static uint64_t of_repeat(const struct plan *plan)
{
    const struct repeat_spec *repeat = &plan->job->repeat;
    uint64_t hash = fingerprint_node(0, repeat->columns);
    for (size_t i = 0; i < repeat->items.count; i++)
        hash = fingerprint_node(hash, repeat->items.items[i]);
    return OF_NUMBERS(hash, (uint64_t)repeat->step, of_field(plan->repeat.lead));
}

struct digest fingerprint_plan(const struct plan *plan)
{
    const struct job *job = plan->job;
    uint64_t hash = OF_NUMBERS(0, of_input(&plan->input), of_repeat(plan), job->duplicates);
    for (size_t i = 0; i < job->entry_count; i++)
        hash = fingerprint_number(hash, of_entry(&plan->entries[i]));
    for (size_t i = 0; i < job->table_count; i++)
        hash = fingerprint_number(hash, of_indexes(&job->tables[i]));
    uint8_t bytes[sizeof hash];
    store_le64(bytes, hash);
    return digest_of(bytes_of(bytes, sizeof bytes));
}
