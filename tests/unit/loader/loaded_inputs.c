#include "loader/loaded_inputs.h"

#include "base/memory.h"
#include "tests/unit/support.h"

static struct input_record input(const char *name, const char *content)
{
    return (struct input_record){name, strlen(content), digest_of(bytes_of_string(content))};
}

Test(loaded_inputs, tells_loaded_from_new_and_changed)
{
    const struct input_record history[] = {input("/in/b", "old"), input("/in/a", "one"),
                                           input("/in/b", "new")};
    const struct {
        const char *name;
        const char *content;
        bool name_matters;
        enum input_standing standing;
    } cases[] = {
        {"/in/a", "one", false, INPUT_LOADED},  {"/in/b", "new", false, INPUT_LOADED},
        {"/in/b", "old", false, INPUT_CHANGED}, {"/in/a", "new", false, INPUT_CHANGED},
        {"/in/c", "two", false, INPUT_NEW},     {"/in/c", "one", false, INPUT_LOADED},
        {"/in/c", "one", true, INPUT_NEW},      {"/moved/a", "one", true, INPUT_LOADED},
    };
    struct arena arena = {0};
    struct loaded_inputs loaded = loaded_inputs_of(history, COUNT_OF(history), &arena);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct input_record asked = input(cases[i].name, cases[i].content);
        cr_assert_eq(loaded_inputs_find(&loaded, &asked, cases[i].name_matters), cases[i].standing,
                     "case %zu", i);
        cr_assert_eq(loaded_inputs_find(&(struct loaded_inputs){0}, &asked, false), INPUT_NEW);
    }
    arena_release(&arena);
}
