/* `when`: compiled, and tried on a record. */
#include "base/memory.h"
#include "mapper/plan/worker.h"

/* In the order of enum test_kind. */
static const char *const test_words[] = {"is",  "not",   "match", "min",
                                         "max", "above", "below", NULL};

static int add_test(struct compiler *c, struct condition *condition, const struct plan_field *field,
                    enum test_kind kind, const struct node *operand)
{
    struct test *test = ARENA_PUSH(c->arena, condition->tests, condition->count);
    *test = (struct test){.field = field, .kind = kind};
    if (kind >= TEST_MATCH && node_check_text(operand, c->err) < 0)
        return -1;
    if (kind == TEST_MATCH) {
        test->pattern = pattern_compile(operand, &c->plan->patterns, c->arena, c->err);
        return test->pattern ? 0 : -1;
    }
    /* As text, 9 would be above 10. */
    if (kind > TEST_MATCH && type_is_string(field->type))
        return node_error(operand, c->err, "%s compares numbers and times; give %s a type",
                          test_words[kind], field->name);
    if (kind > TEST_MATCH && !*operand->text)
        return node_error(operand, c->err, "%s needs a value", test_words[kind]);
    for (size_t i = 0; i < node_item_count(operand); i++)
        if (value_set_add(c, &test->values, field, node_item(operand, i)) < 0)
            return -1;
    return 0;
}

static int add_tests_of_field(struct compiler *c, struct condition *condition, struct member member)
{
    const struct plan_field *field = field_resolve(c, member.key, USE_PART, TYPE_TEXT);
    const struct node *tests = member.value;
    if (!field)
        return -1;
    condition->scope = scope_widest(condition->scope, field->scope);
    condition->fingerprint = fingerprint_number(condition->fingerprint, field->fingerprint);
    if (tests->kind != NODE_MAP)
        return add_test(c, condition, field, TEST_IS, tests);
    if (node_check_map(tests, "a test", test_words, c->err) < 0)
        return -1;
    if (!tests->count)
        return node_error(tests, c->err, "a test is needed, such as {not: \"\"}");
    for (size_t i = 0; i < tests->count; i++) {
        int kind = TEST_IS;
        if (node_read_choice(tests->members[i].key, test_words, COUNT_OF(test_words) - 1, &kind,
                             c->err) < 0 ||
            add_test(c, condition, field, kind, tests->members[i].value) < 0)
            return -1;
    }
    return 0;
}

int condition_compile(struct compiler *c, const struct node *when, const struct condition **out)
{
    if (!when)
        return 0;
    struct condition *condition = ARENA_NEW(c->arena, struct condition);
    for (size_t i = 0; i < size_max(node_item_count(when), 1); i++) {
        const struct node *clause = node_item_count(when) ? node_item(when, i) : when;
        if (clause->kind != NODE_MAP || !clause->count)
            return node_error(clause, c->err,
                              "when takes fields with their values, such as "
                              "{element: [TMAX, TMIN], qflag: \"\"}");
        for (size_t j = 0; j < clause->count; j++)
            if (add_tests_of_field(c, condition, clause->members[j]) < 0)
                return -1;
        condition->tests[condition->count - 1].ends_clause = true;
    }
    condition->fingerprint = fingerprint_node(condition->fingerprint, when);
    *out = condition;
    return 0;
}

static bool values_equal(const struct value *a, const struct value *b)
{
    if (a->missing || b->missing)
        return a->missing == b->missing;
    return type_is_string(a->type) ? bytes_equal(a->bytes, b->bytes) : value_compare(a, b) == 0;
}

size_t value_set_find(const struct value_set *set, const struct value *value)
{
    size_t i = 0;
    while (i < set->count && !values_equal(&set->values[i], value))
        i++;
    return i;
}

static int matches(struct record_mapper *m, const struct test *test, const struct value *value)
{
    uint8_t spelled[VALUE_TEXT_MAX_SIZE + BYTES_SLACK];
    struct bytes text = value->bytes;
    if (!type_is_string(value->type))
        text = bytes_of(spelled, (size_t)(value_store_text(spelled, value) - spelled));
    int found = pattern_find(test->pattern, text, m->matches, &text, &m->err);
    return found < 0 ? reject_for_error(m, test->field->shown) : found;
}

static int passes(struct record_mapper *m, const struct test *test)
{
    const struct value *value = field_value(m, test->field);
    if (!value)
        return -1;
    if (test->kind <= TEST_NOT)
        return (value_set_find(&test->values, value) < test->values.count) ==
               (test->kind == TEST_IS);
    if (value->missing)
        return 0;
    if (test->kind == TEST_MATCH)
        return matches(m, test, value);
    int order = value_compare(value, test->values.values);
    if (order == 0)
        return test->kind == TEST_MIN || test->kind == TEST_MAX;
    return (order > 0) == (test->kind == TEST_MIN || test->kind == TEST_ABOVE);
}

int condition_holds(struct record_mapper *m, const struct condition *condition)
{
    int holds = 1;
    for (size_t i = 0; i < condition->count; i++) {
        const struct test *test = &condition->tests[i];
        holds = holds ? passes(m, test) : 0;
        if (holds < 0 || (holds && test->ends_clause))
            return holds;
        if (test->ends_clause)
            holds = 1;
    }
    return 0;
}
