#include "base/file.h"

#include "tests/unit/support.h"

#include <unistd.h>

Test(file, makes_lists_and_removes_folders)
{
    struct error err;
    struct arena arena = {0};
    char **names;
    size_t count;
    assert_ok(path_make_dirs(scratch_path("tree/b/c/"), &err));
    assert_ok(path_write(scratch_path("tree/a"), bytes_of_string("x"), &err));
    assert_ok(path_write(scratch_path("kept"), bytes_of_string("x"), &err));
    cr_assert_eq(symlink(scratch_dir(), scratch_path("tree/link")), 0);
    assert_fails(path_make_dirs(scratch_path("tree/a/d"), &err), "tree/a: File exists");
    assert_fails(path_write(scratch_path("tree/a"), bytes_of_string("y"), &err), "File exists");

    assert_ok(path_list(scratch_path("tree"), &arena, &names, &count, &err));
    cr_assert(count == 3 && !strcmp(names[0], "a") && !strcmp(names[2], "link"));
    assert_ok(path_remove_tree(scratch_path("tree"), &err));
    assert_ok(path_remove_tree(scratch_path("tree"), &err));
    assert_ok(path_list(scratch_dir(), &arena, &names, &count, &err));
    cr_assert(count == 1 && !strcmp(names[0], "kept"));
    arena_release(&arena);
}

Test(file, refuses_to_read_too_much_or_too_little)
{
    struct error err;
    struct buffer content = {0};
    struct file file = {0};
    char out[8];
    assert_ok(path_write(scratch_path("f"), bytes_of_string("12345"), &err));
    assert_ok(path_read(scratch_path("f"), 5, &content, &err));
    cr_assert_str_eq(buffer_string(&content), "12345");
    assert_fails(path_read(scratch_path("f"), 4, &content, &err), "larger than 4 bytes");
    assert_ok(file_open(&file, scratch_path("f"), &err));
    assert_fails(file_read_at(&file, 2, out, 4, &err), "ends at byte 5");
    file_close(&file);
    buffer_release(&content);
}
