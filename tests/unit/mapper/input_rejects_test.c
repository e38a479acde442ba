#include "tests/unit/mapper/input_support.h"

static void expect_file(const char *dir, const char *name, const char *content)
{
    struct error err;
    struct buffer saved = {0};
    char *path = memory_format("%s/%s", dir, name);
    assert_ok(path_read(path, GIB, &saved, &err));
    cr_assert(!strcmp(buffer_string(&saved), content), "%s holds %.200s", name, saved.data);
    buffer_release(&saved);
    free(path);
}

Test(input_rejects, are_saved_as_they_came_under_their_head)
{
    const char *a = put_file("in/1/obs.csv",
                             bytes_of_string("T\xE9\r\nid;t\r\n1;2\r\nbad;\"\xE9\n\"\r\n3\r\n"));
    const char *b = put_file("in/2/obs.csv", bytes_of_string("t,id\nbad,1"));
    struct trial trial = {.spec = {COLUMNS(WANT("id"), WANT("t")), .encoding = "latin1"},
                          .threads = 2,
                          .max_rejects = "3",
                          .rejects_dir = scratch_path("rejects")};
    char *list = memory_format("file,line,column,reason,saved_in\n"
                               "%s,4,id,it is bad,obs.csv\n"
                               "%s,6,,\"\"\"3\"\" has 1 field, but the header has 2\",obs.csv\n"
                               "%s,2,t,it is bad,~000002/obs.csv\n",
                               a, a, b);
    for (int night = 0; night < 2; night++) {
        struct transcript t = read_path(scratch_path("in"), trial);
        const char *dir = scratch_path(night ? "rejects/load-000002" : "rejects");
        cr_assert_eq(t.rc, 0, "%s", t.err.text);
        cr_assert_str_eq(t.result.rejects_dir, dir);
        expect_file(dir, "obs.csv", "T\xE9\r\nid;t\r\nbad;\"\xE9\n\"\r\n3\r\n");
        expect_file(dir, "~000002/obs.csv", "t,id\nbad,1\n");
        expect_file(dir, REJECTS_LIST_NAME, list);
    }
    free(list);
}

Test(input_rejects, the_allowance_is_exact)
{
    const char *text = "id\n1\n2\nbad\n4\n5\n6\n7\n8\n";
    cr_assert_eq(read_text(text, (struct trial){.max_rejects = "1"}).rc, 0);
    cr_assert_eq(read_text(text, (struct trial){.max_rejects = "12.5%"}).rc, 0);
    expect_failure(text, (struct trial){.max_rejects = "12.49%"}, "1 of 8 records are bad");
    expect_failure(text, (struct trial){0}, "line 4: column id: it is bad");

    static const char *const wrong[] = {"", "%", "-1", "1.5", "101%", "1e3", "5 %"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        struct error err;
        cr_assert_null(intake_new(&(struct intake_options){.max_rejects = wrong[i]}, &err), "%s",
                       wrong[i]);
    }
}

/* There are enough of them to go through the temporary file. */
Test(input_rejects, those_kept_do_not_depend_on_threads_or_chunks)
{
    struct buffer text = {0}, all = {0};
    size_t first_len = 0;
    uint64_t seed = 5;
    buffer_append_string(&text, "id,n\n");
    buffer_append_string(&all, "id,n\n");
    for (int i = 0, bad = 0; i < 60000; i++) {
        bool is_bad = random_below(&seed, 3) == 0;
        buffer_printf(&text, "%s,%d\n", is_bad ? "bad" : "good", i);
        if (is_bad)
            buffer_printf(&all, "bad,%d\n", i);
        if (is_bad && ++bad == 1001)
            first_len = all.len;
    }
    char *first = memory_format("%.*s", (int)first_len, buffer_string(&all));
    for (int round = 0; round < 6; round++) {
        bool refused = round % 2;
        struct trial trial = {.chunk_size = (size_t)300 << 2 * round,
                              .threads = 1 + round,
                              .max_rejects = refused ? "1000" : "50%",
                              .rejects_dir = scratch_path("rejects")};
        struct transcript t = read_bytes(buffer_bytes(&text), trial);
        cr_assert_eq(t.rc, refused ? -1 : 0);
        expect_file(t.result.rejects_dir, "input", refused ? first : buffer_string(&all));
    }
    free(first);
    buffer_release(&text);
    buffer_release(&all);
}
