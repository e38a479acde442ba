/* The command inspect. */
#include "cli/inspect.h"
#include "cli/output.h"
#include "cli/phrases.h"

#include <inttypes.h>
#include <sys/stat.h>

static void print_heading(const char *heading)
{
    print_blank();
    print_line("%s", heading);
}

static void print_key(const char *label, const struct cell *key)
{
    if (key->type == CELL_FIRST) /* an index key, of which only the row means much */
        print_field(label, "%s", phrase_key(key->row).text);
    else
        print_field(label, "%s  %s:%s  %" PRId64 "  %s", phrase_key(key->row).text,
                    phrase_key(key->family).text, phrase_key(key->qualifier).text, key->timestamp,
                    cell_type_name(key->type));
}

static void print_overview(const char *path, const struct hfile_facts *facts)
{
    const struct trailer *trailer = &facts->trailer;
    print_line("%s", path);
    print_field("Format", "HFile %d.%d, checksums: %s", trailer->major_version,
                trailer->minor_version, facts->checksum);
    print_field("Size", "%s", text_size(facts->size).text);
    print_field("Cells", "%s in %s", text_count(trailer->cell_count).text,
                phrase_plural(facts->data_blocks, "block").text);
    print_field("Compression", "%s, block encoding %s", codec_names[trailer->codec],
                block_encoding_names[facts->info.encoding]);
    if (!trailer->cell_count)
        return;
    const struct data_facts *data = &facts->data;
    print_field("Ratio", "%.2f to 1: %.2f by the encoding, %.2f by the codec",
                inspect_ratio(data->plain_size, data->stored_size),
                inspect_ratio(data->plain_size, data->encoded_size),
                inspect_ratio(data->encoded_size, data->stored_size));
    print_key("First key", &facts->first_key);
    print_key("Middle key", &facts->middle_key);
    print_key("Last key", &facts->last_key);
}

static void print_trailer(const struct trailer *trailer)
{
    print_heading("Trailer");
    print_field("Comparator", "%s", trailer->comparator);
    if (trailer->cell_count)
        print_field("Data blocks", "the first at %" PRIu64 ", the last at %" PRIu64,
                    trailer->first_data_offset, trailer->last_data_offset);
    print_field("Load on open", "at %" PRIu64, trailer->load_on_open_offset);
    print_field("File info", "at %" PRIu64, trailer->file_info_offset);
    print_field("Uncompressed", "%s", text_size(trailer->uncompressed_size).text);
}

static void print_file_info(const struct file_info *info)
{
    print_heading("File info");
    struct buffer value = {0};
    for (size_t i = 0; i < info->entry_count; i++) {
        const int longest = 160;
        value.len = 0;
        file_info_describe(&value, &info->entries[i]);
        print_line("  %-30s %.*s%s", phrase_key(info->entries[i].name).text, longest,
                   buffer_string(&value), value.len > (size_t)longest ? "..." : "");
    }
    buffer_release(&value);
}

static void print_index(const struct hfile_facts *facts, bool with_entries, struct arena *arena)
{
    const struct trailer *trailer = &facts->trailer;
    print_heading(arena_format(arena, "Index, %s", text_size(trailer->index_size).text));
    for (uint32_t i = 0; i < trailer->index_levels; i++)
        print_field(i ? arena_format(arena, "Level %u", i + 1) : "Root", "%s %s in %s",
                    text_count(facts->levels[i].entries).text,
                    facts->levels[i].entries == 1 ? "entry" : "entries",
                    phrase_plural(facts->levels[i].blocks, "block").text);
    for (uint32_t i = 0; i < trailer->meta_count; i++)
        print_field("Meta block", "%s at %" PRIu64 ", %s",
                    phrase_key(facts->meta_blocks[i].key).text, facts->meta_blocks[i].offset,
                    text_size(facts->meta_blocks[i].size).text);
    if (!with_entries)
        return;
    print_heading("Root index: offset, size, key");
    for (uint32_t i = 0; i < trailer->root_count; i++)
        print_line("  %12" PRIu64 " %9" PRIu32 "  %s", facts->root[i].offset, facts->root[i].size,
                   phrase_key(facts->root[i].key).text);
}

static void print_bloom(const char *heading, const struct bloom_facts *bloom)
{
    if (bloom->type == BLOOM_NONE)
        return;
    print_heading(heading);
    print_field("Type", "%s, with %" PRIu32 " hashes", bloom_type_names[bloom->type],
                bloom->hashes);
    print_field("Size", "%s in %s", text_size(bloom->size).text,
                phrase_plural(bloom->chunks, "chunk").text);
    print_field("Keys", "%s, with room for %s", text_count(bloom->keys).text,
                text_count(bloom->max_keys).text);
    print_field("False hits", "%.2f%% of %s", 100 * bloom->false_positive_rate,
                phrase_plural(bloom->probes, "made-up key").text);
}

static void print_histogram(const char *heading, const struct histogram *histogram)
{
    if (!histogram->count)
        return;
    print_blank();
    print_line("%s: from %s to %s, mean %.1f", heading, text_count(histogram->min).text,
               text_count(histogram->max).text, inspect_ratio(histogram->sum, histogram->count));
    uint64_t tallest = 0;
    for (size_t i = 0; i < COUNT_OF(histogram->buckets); i++)
        tallest = size_max(tallest, histogram->buckets[i]);
    for (size_t i = 0; i < COUNT_OF(histogram->buckets); i++) {
        uint64_t count = histogram->buckets[i];
        if (bucket_high(i) >= histogram->min && bucket_low(i) <= histogram->max)
            print_line("  %9s - %-9s %s %5.1f%%", text_count(bucket_low(i)).text,
                       text_count(bucket_high(i)).text, phrase_bar(count, tallest).text,
                       100 * inspect_ratio(count, histogram->count));
    }
}

static void print_facts(struct call *call, const struct hfile_facts *facts)
{
    print_overview(call->operands[0], facts);
    print_trailer(&facts->trailer);
    print_file_info(&facts->info);
    print_index(facts, call_has(call, "blocks"), &call->arena);
    print_bloom("Bloom filter", &facts->bloom);
    print_bloom("Bloom filter of family deletes", &facts->delete_family_bloom);
    print_histogram("Bytes in a row", &facts->data.row_sizes);
    print_histogram("Cells in a row", &facts->data.row_cells);
    print_histogram("Bytes in a key", &facts->data.key_sizes);
    print_histogram("Bytes in a value", &facts->data.value_sizes);
    if (facts->data.sampled) {
        print_blank();
        print_line("The ratio and the histograms come from %s, spread over the file.",
                   phrase_plural(facts->data.blocks_read, "block").text);
    }
}

int run_inspect(struct call *call, struct error *err)
{
    const char *path = call->operands[0];
    struct stat status;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return error_set(err, ERROR_USAGE,
                         "%s is a folder; give one HFile, or check them all with \"hbulk verify\"",
                         path);
    struct hfile_facts facts;
    if (hfile_inspect(path, &call->arena, &facts, err) < 0)
        return -1;
    if (call->json)
        inspect_put_json(call->json, path, &facts);
    else
        print_facts(call, &facts);
    return 0;
}
