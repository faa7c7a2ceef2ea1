/* Regions in the model: profiles that describe them out of order, in part, or wrongly. */
#include "report/model/region_table.h"
#include "tests/unit/report_checks.h"

static struct builder built[2];
static struct model model;

static int release(void **)
{
    model_free(&model);
    return 0;
}

static void describe(struct builder *builder, uint32_t id, uint32_t parent, const char *name)
{
    struct format_region region = {id, parent};

    builder_record(builder, RECORD_REGION, &region, sizeof region, name);
}

static void add_totals(struct builder *builder, uint32_t id, uint64_t elapsed)
{
    struct format_region_totals totals = {id, .calls = 1, .elapsed = elapsed};

    builder_record(builder, RECORD_REGION_TOTALS, &totals, sizeof totals, nullptr);
}

static const char *table(void)
{
    return check_render(&model, "csv", &(struct render_options){.all_regions = true});
}

static void processes_merge_by_path_whatever_their_ids(void **)
{
    check_begin(&built[0], check_thread(1, 1));
    describe(&built[0], 2, 1, "inner");
    add_totals(&built[0], 2, 30);
    add_totals(&built[0], 1, 100);
    builder_chunk(&built[0], 2);
    describe(&built[0], 1, 0, "outer");

    check_begin(&built[1], check_thread(2, 1));
    describe(&built[1], 1, 0, "inner");
    describe(&built[1], 2, 0, "outer");
    describe(&built[1], 3000, 2, "inner");
    add_totals(&built[1], 1, 500);
    add_totals(&built[1], 2, 10);
    add_totals(&built[1], 3000, 4);
    builder_sample(&built[1], BUILT_CPU, MS, 0,
                   BUILT_FRAMES({MODULE_MARK, MARK_REGION + 3000 / MARK_REGION_BASE},
                                {MODULE_MARK, MARK_REGION + 3000 % MARK_REGION_BASE},
                                {MODULE_MARK, MARK_CUT_DEPTH}, {BUILT_APP, 1}));
    builder_load(built, 2, nullptr, &model);
    check_holds(table(), "\ninner,1,500,500,0,0\nouter,2,110,76,1,0\nouter/inner,2,34,34,1,0\n");
    assert_int_equal(model.coverage.cuts[MARK_CUT_DEPTH], 1);
    assert_string_equal(check_render(&model, "folded", nullptr), "[cut: too deep];app+0x1 1000\n");
}

static void totals_outlive_the_loss_of_their_names(void **)
{
    check_begin(built, check_thread(1, 1));
    describe(built, 2, 1, "orphan");
    describe(built, 3, 3, "its own parent");
    describe(built, UINT32_MAX, 0, "past the limit");
    add_totals(built, 2, 5);
    add_totals(built, 3, 10);
    add_totals(built, UINT32_MAX, 20);
    add_totals(built, 0, 40);
    builder_load(built, 1, nullptr, &model);
    check_holds(table(), "\n[unknown],2,30,25,0,0\n[unknown]/orphan,1,5,5,0,0\n");
}

static void a_chain_past_the_deepest_level_stays_at_it(void **)
{
    struct region_table rows;

    check_begin(built, check_thread(1, 1));
    for (uint32_t id = 1; id <= 2 * REGION_MAX_DEPTH; id++)
        describe(built, id, id - 1, "a");
    add_totals(built, 2 * REGION_MAX_DEPTH, 7);
    builder_load(built, 1, nullptr, &model);
    region_table_build(&rows, &model, false);
    assert_int_equal(rows.rows.count, REGION_MAX_DEPTH);
    assert_int_equal(rows.rows.at[REGION_MAX_DEPTH - 1].elapsed, 7);
    region_table_free(&rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(processes_merge_by_path_whatever_their_ids, release),
        cmocka_unit_test_teardown(totals_outlive_the_loss_of_their_names, release),
        cmocka_unit_test_teardown(a_chain_past_the_deepest_level_stays_at_it, release),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
