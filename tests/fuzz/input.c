/* Any bytes as an input file, in a format that the first byte chooses. Nothing may crash, and small
 * chunks must give the very records and rejects that one large chunk does.
 *
 *   fuzz-input -max_len=2048 CORPUS
 *
 * A good seed is one byte and then a small file or archive with the columns id and temp. */
#include "mapper/input/intake.h"

#include <assert.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

struct tally {
    const struct source *source;
    uint64_t hash;
};

static int bind_source(void *context, int worker, const struct source *source, struct error *err)
{
    (void)worker, (void)err;
    ((struct tally *)context)->source = source;
    return 0;
}

static int take_record(void *context, int worker, const struct record *record,
                       struct rejection *why, struct error *err)
{
    (void)worker, (void)why, (void)err;
    struct tally *tally = context;
    for (size_t i = 0; i < tally->source->column_count; i++) {
        struct bytes text = field_bytes(record->fields[i]);
        uint8_t slack[BYTES_SLACK];
        memcpy(slack, text.data + text.len, sizeof slack);
        __asm__("" : : "m"(slack)); /* so that the copy is really made */
        tally->hash = hash_bytes(text, tally->hash + record->origin + record->fields[i].form);
    }
    return RECORD_LOADED;
}

static struct input_spec choose_spec(uint8_t choice)
{
    static const struct input_column columns[] = {
        {"id", 1, 3, false}, {"temp", 3, 9, true}, {"a.b", 12, 0, true}, {"a.1", 2, 2, true}};
    static const char *const names[] = {"id", "", "temp"};
    static const char *const labels[] = {"station"};
    struct input_spec spec = {
        .format = (choice & 7) % (INPUT_BLOB + 1),
        .columns = columns,
        .column_count = COUNT_OF(columns),
        .all_columns = choice & 8,
        .skip = (choice >> 4) & 1,
        .encoding = choice >= 0xE0 ? "GBK" : NULL,
        .labels = labels,
        .label_count = COUNT_OF(labels),
    };
    if (choice & 32 && spec.format <= INPUT_WHITESPACE) {
        spec.names = names;
        spec.name_count = COUNT_OF(names);
    }
    return spec;
}

/* Gives 0 for an input that is refused. */
static uint64_t read_all(const char *path, const struct input_spec *spec, size_t chunk_size)
{
    struct tally tally = {0};
    struct input input = {.record.name = path};
    struct intake_options options = {
        .lanes = {spec, &input, 1, {.threads = 1, .memory = 64 * MIB}, chunk_size, KIB},
        .sink = {&tally, bind_source, take_record},
        .max_rejects = "100%",
    };
    struct error err;
    struct intake_result result;
    struct intake *intake = intake_new(&options, &err);
    int rc = intake_run(intake, &result, &err);
    intake_free(intake);
    return rc < 0 ? 0 : (tally.hash + 2 * result.records.rejected) | 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    struct error err;
    struct file file = {memfd_create("input", 0), NULL};
    file.path = memory_format("/proc/self/fd/%d", file.fd);
    int rc = file_write_at(&file, 0, bytes_of(data + 1, size - 1), &err);
    assert(rc == 0);

    struct input_spec spec = choose_spec(data[0]);
    uint64_t whole = read_all(file.path, &spec, 64 * KIB);
    uint64_t in_pieces = read_all(file.path, &spec, 3 + size % 70);
    assert(whole == in_pieces);
    file_close(&file);
    return 0;
}
