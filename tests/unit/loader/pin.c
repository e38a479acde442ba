#include "loader/pin.h"

#include "base/memory.h"
#include "tests/unit/support.h"

static struct error err;

static int64_t oldest_below(int64_t change)
{
    assert_ok(pins_find_oldest(scratch_dir(), &change, &err));
    return change;
}

Test(pin, the_oldest_is_found_in_whatever_order_they_were_taken)
{
    const int64_t changes[] = {7, 9, 3, 3, 0};
    struct file pins[COUNT_OF(changes)] = {0};
    cr_assert_eq(oldest_below(100), 100);
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        assert_ok(pin_take(&pins[i], scratch_dir(), changes[i], &err));

    const int64_t oldest_before_closing[] = {7, 7, 3, 3, 0};
    for (size_t i = COUNT_OF(changes); i-- > 0;) {
        cr_assert_eq(oldest_below(100), oldest_before_closing[i]);
        file_close(&pins[i]);
    }
    cr_assert_eq(oldest_below(100), 100);
}

Test(pin, a_later_one_holds_nothing_back)
{
    struct file pin = {0};
    assert_ok(pin_take(&pin, scratch_dir(), 5, &err));
    cr_assert_eq(oldest_below(4), 4);
    cr_assert_eq(oldest_below(6), 5);
    file_close(&pin);
}
