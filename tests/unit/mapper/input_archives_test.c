/* Compressions and archives, whole and damaged. */
#include "tests/unit/mapper/input_support.h"

#include <archive.h>
#include <archive_entry.h>

static struct arena arena;

static void release_arena(void)
{
    arena_release(&arena);
}

TestSuite(input_archives, .fini = release_arena);

struct item {
    const char *name;
    struct bytes content;
};

static struct bytes pack(int format, int filter, const struct item *items, size_t count)
{
    size_t room = 64 * KIB, len;
    for (size_t i = 0; i < count; i++)
        room += items[i].content.len + 2 * KIB;
    uint8_t *out = arena_alloc(&arena, room, 1);
    struct archive *archive = archive_write_new();
    cr_assert_eq(archive_write_set_format(archive, format), ARCHIVE_OK);
    cr_assert_eq(archive_write_add_filter(archive, filter), ARCHIVE_OK);
    archive_write_set_bytes_per_block(archive, 0);
    archive_write_open_memory(archive, out, room, &len);
    for (size_t i = 0; i < count; i++) {
        struct archive_entry *entry = archive_entry_new();
        archive_entry_set_pathname(entry, items[i].name);
        archive_entry_set_filetype(entry, AE_IFREG);
        archive_entry_set_size(entry, (la_int64_t)items[i].content.len);
        cr_assert_eq(archive_write_header(archive, entry), ARCHIVE_OK);
        archive_write_data(archive, items[i].content.data, items[i].content.len);
        archive_entry_free(entry);
    }
    cr_assert_eq(archive_write_free(archive), ARCHIVE_OK);
    return bytes_of(out, len);
}

static struct bytes compress(int filter, struct bytes content)
{
    return pack(ARCHIVE_FORMAT_RAW, filter, &(struct item){"data", content}, 1);
}

static struct bytes gzip(const char *text)
{
    return compress(ARCHIVE_FILTER_GZIP, bytes_of_string(text));
}

#define ARCHIVE(format, ...)                                        \
    pack(format, ARCHIVE_FILTER_NONE, (struct item[]){__VA_ARGS__}, \
         sizeof((struct item[]){__VA_ARGS__}) / sizeof(struct item))
#define TAR(...) ARCHIVE(ARCHIVE_FORMAT_TAR_USTAR, __VA_ARGS__)
#define ZIP(...) ARCHIVE(ARCHIVE_FORMAT_ZIP, __VA_ARGS__)
#define TEXT(name, text)            \
    {                               \
        name, bytes_of_string(text) \
    }

static struct bytes join(struct bytes first, struct bytes second)
{
    uint8_t *out = arena_alloc(&arena, first.len + second.len, 1);
    store_bytes(store_bytes(out, first), second);
    return bytes_of(out, first.len + second.len);
}

static const struct trial by_id = {.spec = {COLUMNS(WANT("id"))}, .max_rejects = "100%"};

Test(input_archives, nested_members_keep_their_order_and_lines)
{
    struct bytes inner =
        ZIP(TEXT("c.csv", "id\n3\n"), TEXT("notes.html", "<p>"), TEXT("__MACOSX/._c.csv", "x"));
    struct bytes tar = TAR({"2020/b.csv.gz", gzip("id\n1\n\n2\n")}, {"in.zip", inner},
                           TEXT("empty.csv", ""), TEXT("a.CSV", "id\n4"));
    const struct bytes forms[] = {tar, compress(ARCHIVE_FILTER_XZ, tar)};
    struct trial trial = by_id;
    trial.spec.members = (const char *[]){"*.csv"};
    trial.spec.member_count = 1;
    for (int round = 0; round < 12; round++) {
        trial.threads = 1 + round / 2;
        trial.chunk_size = 1 + (size_t)round;
        struct transcript t = read_bytes(forms[round % 2], trial);
        cr_assert_eq(t.rc, 0, "%s", t.err.text);
        cr_assert_str_eq(t.records, "2020/b.csv.gz: line 2: 1\n2020/b.csv.gz: line 4: 2\n"
                                    "in.zip: c.csv: line 2: 3\na.CSV: line 2: 4\n");
        cr_assert(digest_equal(t.digest, digest_of(forms[round % 2])));
    }
}

Test(input_archives, workers_that_share_an_archive_read_each_member_once)
{
    struct item items[300];
    struct buffer expected = {0};
    for (int i = 0; i < (int)COUNT_OF(items); i++) {
        items[i] = (struct item){arena_format(&arena, "%d.gz", i),
                                 gzip(arena_format(&arena, "id\n%d\n", i))};
        buffer_printf(&expected, "%d.gz: line 2: %d\n", i, i);
    }
    const int formats[] = {ARCHIVE_FORMAT_TAR_USTAR, ARCHIVE_FORMAT_ZIP};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct bytes archive = pack(formats[i], ARCHIVE_FILTER_NONE, items, COUNT_OF(items));
        struct transcript t =
            read_bytes(archive, (struct trial){by_id.spec, .chunk_size = KIB, .threads = 5});
        cr_assert_str_eq(t.records, buffer_string(&expected));
        cr_assert(digest_equal(t.digest, digest_of(archive)));
    }
    buffer_release(&expected);
}

/* The fields of a transcript, since a flipped bit may change a member's name unnoticed. */
static const char *values_of(const char *records)
{
    char *values = arena_string(&arena, records), *out = values;
    for (const char *at = records; (at = strchr(at, '=')); at += strcspn(at, "\n"))
        out = mempcpy(out, at, strcspn(at, "\n"));
    *out = 0;
    return values;
}

/* A bit that nothing checks, as in a time, may be flipped; but then the records are the same. */
static void check_flips(const char *name, struct bytes whole, size_t from)
{
    const char *expected = values_of(read_path(put_file(name, whole), by_id).records);
    cr_assert_str_eq(expected, "=1=2=3");
    uint8_t *copy = (uint8_t *)arena_bytes(&arena, whole).data;
    uint64_t seed = whole.len;
    for (size_t at = from; at < whole.len; at++) {
        copy[at] ^= (uint8_t)(1 << random_below(&seed, 8));
        struct transcript t = read_path(put_file(name, bytes_of(copy, whole.len)), by_id);
        cr_assert(t.rc < 0 || !strcmp(values_of(t.records), expected), "%s, byte %zu", name, at);
        copy[at] = whole.data[at];
    }
}

static void check_cuts(const char *name, struct bytes whole, size_t step, size_t except)
{
    for (size_t len = 0; len < whole.len; len += step) {
        struct transcript t = read_path(put_file(name, bytes_of(whole.data, len)), by_id);
        cr_assert(len == except || (t.rc < 0 && t.err.code == ERROR_FAILED), "%s cut at %zu: %s",
                  name, len, t.err.text);
    }
}

Test(input_archives, damage_to_a_compressed_file_fails)
{
    static const struct {
        const char *name;
        int filter;
    } kinds[] = {{"a.gz", ARCHIVE_FILTER_GZIP},
                 {"a.xz", ARCHIVE_FILTER_XZ},
                 {"a.bz2", ARCHIVE_FILTER_BZIP2}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct bytes first = compress(kinds[i].filter, bytes_of_string("id\n=1\n="));
        struct bytes whole = join(first, compress(kinds[i].filter, bytes_of_string("2\n=3\n")));
        check_flips(kinds[i].name, whole, 0);
        check_cuts(kinds[i].name, whole, 1, first.len);
        cr_assert_eq(read_bytes(join(whole, bytes_of("\0\0\0\0", 4)), by_id).rc, 0);
        cr_assert_lt(read_bytes(join(whole, bytes_of("4\n", 2)), by_id).rc, 0);
    }
}

Test(input_archives, damage_to_zstd_fails)
{
    /* As the zstd program writes it, with a checksum, which libarchive leaves out. */
    static const uint8_t frame[] = {0x28, 0xb5, 0x2f, 0xfd, 0x04, 0x58, 0x61, 0x00, 0x00,
                                    0x69, 0x64, 0x0a, 0x3d, 0x31, 0x0a, 0x3d, 0x32, 0x0a,
                                    0x3d, 0x33, 0x0a, 0xbf, 0x4e, 0x42, 0x14};
    check_flips("a.zst", bytes_of(frame, sizeof frame), 0);
    check_cuts("a.zst", bytes_of(frame, sizeof frame), 1, SIZE_MAX);
}

Test(input_archives, damage_to_an_archive_fails)
{
    struct bytes zip = ZIP(TEXT("a", "id\n=1\n"), TEXT("b", "id\n=2\n"), TEXT("c", "id\n=3\n"));
    check_flips("a.zip", zip, 0);
    check_cuts("a.zip", zip, 1, SIZE_MAX);

    /* Within something else a zip is read from its start, without its list of members. */
    for (size_t len = 1; len < zip.len; len++)
        cr_assert_lt(read_bytes(TAR({"a.zip", bytes_of(zip.data, len)}), by_id).rc, 0, "%zu", len);
    uint8_t *copy = (uint8_t *)arena_bytes(&arena, zip).data;
    *(uint8_t *)memmem(copy + 4, zip.len - 4, "PK\3\4", 4) ^= 1;
    cr_assert_lt(read_bytes(TAR({"a.zip", bytes_of(copy, zip.len)}), by_id).rc, 0);

    struct bytes tar = TAR({"a.gz", gzip("id\n=1\n=2\n")}, {"b.gz", gzip("id\n=3\n")});
    check_flips("a.tar", tar, 0);
    check_cuts("a.tar", bytes_of(tar.data, tar.len - 512), 64, SIZE_MAX);
    struct bytes packed = compress(ARCHIVE_FILTER_GZIP, tar);
    check_flips("a.tgz", packed, 0);
    check_cuts("a.tgz", packed, 1, SIZE_MAX);
}

Test(input_archives, damage_is_reported_before_the_bad_records_that_it_causes)
{
    struct buffer text = {0};
    buffer_append_string(&text, "id\nbad\n");
    while (text.len < 3 * MIB)
        buffer_append_string(&text, "12345\n");
    struct bytes packed = gzip(buffer_string(&text));
    ((uint8_t *)packed.data)[packed.len - 6] ^= 1;
    struct transcript t = read_bytes(packed, (struct trial){by_id.spec, .threads = 2});
    struct error err = t.err;
    assert_fails(t.rc, "the gzip data is damaged");
    buffer_release(&text);
}

Test(input_archives, nesting_has_a_limit)
{
    struct bytes packed = bytes_of_string("id\n1\n");
    for (int i = 0; i < MAX_NESTING; i++)
        packed = compress(ARCHIVE_FILTER_GZIP, packed);
    cr_assert_str_eq(read_bytes(packed, by_id).records, "2: 1\n");
    struct transcript t = read_bytes(compress(ARCHIVE_FILTER_GZIP, packed), by_id);
    struct error err = t.err;
    assert_fails(t.rc, "more than 8 archives");
}

Test(input_archives, a_blob_is_unpacked_only_if_its_name_says_so)
{
    struct bytes map = ZIP(TEXT("doc.kml", "x"));
    struct bytes tar = TAR({"a.gz", gzip("one\n\"two")}, TEXT("empty", ""), {"map.kmz", map});
    for (size_t chunk = 1; chunk < 2000; chunk *= 9) {
        struct trial trial = {.spec.format = INPUT_BLOB, .chunk_size = chunk, .threads = 3};
        struct transcript t = read_path(put_file("in.tar", tar), trial);
        cr_assert_str_eq(t.records, "a.gz: <one\n\"two>\nempty: <>\nmap.kmz: <PK\3\4\x14\n");
        trial.record_limit = 10;
        t = read_path(scratch_path("in.tar"), trial);
        struct error err = t.err;
        assert_fails(t.rc, "map.kmz: the record is larger than 10 B");
    }
}
