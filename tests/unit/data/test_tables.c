#include <glib/gstdio.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "data/tables/cell.h"
#include "data/tables/table.h"

static char *train_path, *test_path;

static const char *save(const char *path, const char *text)
{
    g_remove(path); /* The call below would keep the tail of a longer file. */
    g_assert_true(g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
    return path;
}

static void assert_csv(const data_table *table, const GError *error, const char *expected)
{
    g_assert_no_error(error);
    g_autoptr(GString) text = g_string_new(NULL);
    table_append_csv(text, table, TRUE);
    g_assert_cmpstr(text->str, ==, expected);
}

static void test_each_format_gives_the_cells_that_it_spells(void)
{
    const char *const cases[][2] = {
        { "x;kind;y\r\n1,5;\"a;b\";1.0\r\n-2e3;NA;1\r\n;c;1\r\n", "x,kind,y\n1.5,a;b,1.0\n-2000,,1\n,c,1\n" },
        { "\"x\" \"k\" \"y\"\n\"r1\" 00202 \"a b\" no\n\"r2\"\t.5 \"say \"\"hi\"\"\" yes\n",
          "x,k,y\n202,a b,no\n0.5,\"say \"\"hi\"\"\",yes\n" },
        { "@RELATION r\n@attribute 'a b' real % why\n@attribute k{NA,'?','it\\'s'}\n@attribute y "
          "{p,q}\n@data\n"
          "1 NA p\n?,'?',q % c\n3, 'it\\'s', p\n4,?,q",
          "a b,k,y\n1,NA,p\n,?,q\n3,it's,p\n4,,q\n" },
        { "@relation r\n@attribute x numeric\n@attribute k {u,v}\n@attribute y {p,q}\n@data\n{}\n{0 2.5,2 "
          "q}\n"
          "{0 ?, 1 v}\n7,v,q\n",
          "x,k,y\n0,u,p\n2.5,u,q\n,v,p\n7,v,q\n" },
        { "# made up\n-1\n+1 3:0.5 1:2 # note\n-1 qid:4 2:nan\n",
          "feature_1,feature_2,feature_3,class\n0,0,0,-1\n2,0,0.5,+1\n0,,0,-1\n" },
        { "1 1:7\n2 0:3\n", "feature_0,feature_1,class\n0,7,1\n3,0,2\n" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(data_table) table = table_read(save(train_path, cases[i][0]), NULL, NULL, &error);
        assert_csv(table, error, cases[i][1]);
    }
}

#define TRAIN "id,code,size,y\n1,a,1.5,p\n2,7,2.5,q\n3,b,3.5,p\n"
#define ARFF(values) "@relation r\n@attribute k {" values "}\n@attribute y {p,q}\n@data\n"

static void test_test_rows_get_the_training_columns(void)
{
    const char *const cases[][3] = {
        { TRAIN, "Y;size;extra;CODE\nq;4,5;z;7\n", "code,size,y\n7,4.5,q\n" },
        { TRAIN, "code,size\nb,NA\n", "code,size,y\nb,,\n" },
        { TRAIN, "id,code,size,y\n9,a,1,\n8,a,2,?\n", "code,size,y\na,1,\na,2,\n" },
        { TRAIN, "9,b,4,q\n", "code,size,y\nb,4,q\n" },
        { TRAIN, "9,b,4\n", "code,size,y\nb,4,\n" },
        { "a,u,p\na,v,q\nb,u,p\n", "b,v\n", "column_1,column_2,column_3\nb,v,\n" },
        { "0,1,2\n0.5,1.5,p\n0.5,2.5,q\n", "0,1\n3,4\n", "0,1,2\n3,4,\n" },
        { "x;y\n0,5;p\n", "x;y\n1,234;p\n", "x,y\n1.234,p\n" },
        { "x,y\n0.5,p\n", "x\n1.5\n2\n", "x,y\n1.5,\n2,\n" },
        { ARFF("u,v") "u,p\n", ARFF("v,u") "{1 q}\nu,?\n", "k,y\nv,q\nu,\n" },
        { ARFF("u,v") "u,p\n", "k,y\nv,q\n", "k,y\nv,q\n" },
        { "1 1:1 3:3\n", "2 2:5\n", "feature_1,feature_2,feature_3,class\n0,5,0,2\n" },
        { "1 0:1 1:3\n", "1 1:5 9:1\n", "feature_0,feature_1,class\n0,5,1\n" },
        { "1 1:1\n", "1\n", "feature_1,class\n0,1\n" },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_auto(table_reading) reading = { 0 };
        g_autoptr(data_table) train = table_read(save(train_path, cases[i][0]), NULL, &reading, &error);
        g_assert_no_error(error);
        g_autoptr(data_table) test =
            table_read_test(save(test_path, cases[i][1]), train, NULL, &reading, &error);
        assert_csv(test, error, cases[i][2]);
    }
}

static void test_new_values_and_classes_join_both_tables(void)
{
    g_auto(table_reading) reading = { 0 };
    g_autoptr(data_table) train = table_read(save(train_path, TRAIN), NULL, &reading, NULL);
    data_table *test =
        table_read_test(save(test_path, "code,size,y\nc,1,r\nb,2,q\n"), train, NULL, &reading, NULL);
    g_assert_cmpfloat(table_row(test, 0)[0], ==, 3);
    g_assert_cmpfloat(table_row(test, 1)[0], ==, table_row(train, 2)[0]);
    g_assert_cmpuint(test->labels[0], ==, 2);
    g_assert_cmpuint(test->labels[1], ==, train->labels[1]);
    table_free(test);
    g_assert_cmpuint(train->columns[0].n_values, ==, 4);
    g_assert_cmpstr(train->columns[0].values[3], ==, "c");
    g_assert_cmpuint(train->n_classes, ==, 3);
    g_assert_cmpstr(train->classes[2], ==, "r");
    g_assert_nonnull(strstr(reading.notes->pdata[reading.notes->len - 1], "training rows lack, such as 'r'"));
}

static void test_test_rows_that_do_not_fit_are_refused(void)
{
    const char *const cases[][2] = {
        { "code,weight,y\na,1,p\n", "lacks the training table's column 'size'" },
        { "code,size,y\na,1,p\na,big,p\n", ":3:2: 'big' is not a finite number" },
        { "a,1\n", "has 2 columns" },
        { "code,size,y\n", "no rows" },
    };
    g_auto(table_reading) reading = { 0 };
    g_autoptr(data_table) train = table_read(save(train_path, TRAIN), NULL, &reading, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(table_read_test(save(test_path, cases[i][0]), train, NULL, &reading, &error));
        g_assert_error(error, INSTAR_ERROR, ERROR_INPUT);
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

static const char *const awkward[] = { "NA", "?",     "1",     "1.0",   " a", "a ",      "a,b",
                                       "\"", "\"\" ", "x\ny",  "x\r\n", "\r", "e\u0301", "\u00e9",
                                       "\t", "# c",   "{0 1}", "nan",   "'",  "1:2" };

static double draw_number(GRand *random)
{
    const guint64 bits = (guint64)g_rand_int(random) << 32 | g_rand_int(random);
    double any;
    memcpy(&any, &bits, sizeof any);
    const double short_decimal = g_rand_int_range(random, -9999, 9999) / 100.0;
    return g_rand_boolean(random) && isfinite(any) ? any : short_decimal;
}

static data_table *draw_table(GRand *random)
{
    const int n_texts = G_N_ELEMENTS(awkward);
    data_table *table = table_new(g_rand_int_range(random, 0, 6), g_rand_int_range(random, 1, 5), n_texts);
    memcpy(table->classes, awkward, sizeof awkward);
    for (size_t column = 0; column < table->n_columns; column++) {
        const gboolean nominal = g_rand_boolean(random);
        table->columns[column] = (table_column){ awkward[g_rand_int_range(random, 0, n_texts)], nominal,
                                                 nominal ? awkward : NULL, nominal ? n_texts : 0 };
        for (size_t row = 0; row < table->n_rows; row++) {
            const double value = nominal ? g_rand_int_range(random, 0, n_texts) : draw_number(random);
            table_row(table, row)[column] = g_rand_int_range(random, 0, 3) ? value : NAN;
        }
    }
    for (size_t row = 0; row < table->n_rows; row++)
        table->labels[row] = (uint32_t)g_rand_int_range(random, -1, n_texts);
    return table;
}

static void test_what_is_written_reads_back_bit_for_bit(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int trial = 0; trial < 1000; trial++) {
        g_autoptr(data_table) written = draw_table(random);
        const gboolean with_label = g_rand_boolean(random);
        g_autoptr(GString) text = g_string_new(NULL);
        table_append_csv(text, written, with_label);
        g_autoptr(GError) error = NULL;
        g_autoptr(data_table) read = table_read_exact(save(train_path, text->str), written, &error);
        g_assert_no_error(error);
        g_assert_cmpmem(read->cells, read->n_rows * read->n_columns * sizeof(double), written->cells,
                        written->n_rows * written->n_columns * sizeof(double));
        g_assert_cmpuint(read->n_classes, ==, written->n_classes);
        for (size_t row = 0; row < read->n_rows; row++)
            g_assert_cmpuint(read->labels[row], ==, with_label ? written->labels[row] : TABLE_NO_LABEL);
        for (size_t column = 0; column < read->n_columns; column++)
            g_assert_cmpstr(read->columns[column].name, ==, written->columns[column].name);
    }
}

static void assert_rounds_as_strtod(char *text, gboolean with_comma)
{
    const double expected = g_ascii_strtod(text, NULL);
    const double found = cell_number(with_comma ? g_strdelimit(text, ".", ',') : text);
    if (found != expected || !signbit(found) != !signbit(expected))
        g_error("%s is read as %a, not as %a", text, found, expected);
}

static void test_numbers_round_as_strtod_does(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int trial = 0; trial < 100000; trial++) {
        char text[48] = "-";
        const int start = g_rand_boolean(random), length = g_rand_int_range(random, 2, 32);
        const int n_zeros = trial % 2 ? g_rand_int_range(random, 0, length + 1) : 0;
        for (int i = 0; i < length; i++)
            text[start + i] = (char)(i < n_zeros ? '0' : g_rand_int_range(random, '0', '9' + 1));
        text[start + g_rand_int_range(random, 0, length - 1)] = '.';
        if (trial % 3 == 0)
            g_snprintf(text + start + length, 14, "e%+0*d", g_rand_int_range(random, 2, 13),
                       g_rand_int_range(random, -30, 30));
        assert_rounds_as_strtod(text, g_rand_boolean(random));
    }
}

/* From 2^50 on, a number halfway between two doubles has at most 19 digits. */
static void test_ties_round_as_strtod_does(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int trial = 0; trial < 30000; trial++) {
        const int places = trial % 4;
        uint64_t digits = 1ULL << 53 | (uint64_t)g_rand_int(random) << 21 | g_rand_int(random) | 1;
        for (int i = 0; i < places; i++)
            digits *= 5;
        g_autofree char *text =
            g_strdup_printf("%" G_GUINT64_FORMAT "e-%d", digits + g_rand_int_range(random, -1, 2), places);
        assert_rounds_as_strtod(text, FALSE);
    }
}

/* A quote keeps a line from the quick way of splitting, so the two files take different ways. */
static void test_quoting_a_field_changes_no_other(void)
{
    const char *const pieces[] = { "7", "x", "\u00e9", "\u00a0", "\f", "\u3000", "a1b2c3d4e5f6g7h8" };
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int trial = 0; trial < 300; trial++) {
        const table_options options = { .separator = (const char *[]){ ",", "\t", "a" }[trial % 3],
                                        .header = TABLE_HEADER_NO };
        g_autoptr(GString) rest = g_string_new(options.separator);
        for (int i = g_rand_int_range(random, 0, 120); i > 0; i--)
            g_string_append(rest,
                            g_rand_boolean(random)
                                ? options.separator
                                : pieces[g_rand_int_range(random, 0, i % 40 ? 2 : G_N_ELEMENTS(pieces))]);
        g_autofree char *plain = g_strconcat("k", rest->str, "z", NULL);
        g_autofree char *quoted = g_strconcat("\"k\"", rest->str, "z", NULL);
        g_autoptr(GError) error = NULL;
        g_autoptr(data_table) expected = table_read(save(train_path, quoted), &options, NULL, &error);
        g_assert_no_error(error);
        g_autoptr(GString) text = g_string_new(NULL);
        table_append_csv(text, expected, TRUE);
        g_autoptr(data_table) found = table_read(save(train_path, plain), &options, NULL, &error);
        assert_csv(found, error, text->str);
    }
}

static void test_a_damaged_file_is_read_whole_or_refused(void)
{
    const char *const samples[] = {
        "Title\n\n,x,\"k\",y\r\n1,2.5,\"a,b\",p\r\n2,NA,c,q\r\n3,4,c,p\r\n",
        "x k y\n1 2,5 \"a b\" p\n2 3 c q\n",
        "@relation r\n@attribute x real\n@attribute k {u,'v w'}\n@attribute y {p}\n@data\n1,u,p\n{0 2,2 p}\n",
        "+1 1:0.5 3:2\n-1 qid:2 2:1 # c\n",
    };
    static const char damage[] = "\"',;:{}%#?\\ \t\r\n0-.e";
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    size_t n_read = 0, n_refused = 0;
    for (size_t trial = 0; trial < 3000; trial++) {
        const char *sample = samples[trial % G_N_ELEMENTS(samples)];
        g_autoptr(GString) text = g_string_new(sample);
        for (int edits = g_rand_int_range(random, 1, 4); edits && text->len; edits--) {
            const int at = g_rand_int_range(random, 0, (int)text->len);
            g_string_erase(text, at, g_rand_int_range(random, 0, 10) ? g_rand_boolean(random) : -1);
            if (g_rand_boolean(random))
                g_string_insert_c(text, at, damage[g_rand_int_range(random, 0, sizeof damage - 1)]);
        }
        g_autoptr(GError) error = NULL;
        g_auto(table_reading) reading = { 0 };
        g_autoptr(data_table) table = table_read(save(train_path, text->str), NULL, &reading, &error);
        g_autoptr(data_table) test =
            table ? table_read_test(save(test_path, sample), table, NULL, &reading, &error) : NULL;
        if (!test) {
            g_assert_error(error, INSTAR_ERROR, ERROR_INPUT);
            g_assert_true(g_str_has_prefix(error->message, table ? test_path : train_path));
            n_refused++;
            continue;
        }
        g_assert_true(table->n_rows && table->n_columns);
        for (size_t row = 0; row < table->n_rows; row++)
            g_assert_cmpuint(table->labels[row], <, table->n_classes);
        n_read++;
    }
    g_assert_cmpuint(MIN(n_read, n_refused), >, 300);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/tables/formats", test_each_format_gives_the_cells_that_it_spells);
    g_test_add_func("/tables/test-rows/columns", test_test_rows_get_the_training_columns);
    g_test_add_func("/tables/test-rows/new-values", test_new_values_and_classes_join_both_tables);
    g_test_add_func("/tables/test-rows/refused", test_test_rows_that_do_not_fit_are_refused);
    g_test_add_func("/tables/round-trip", test_what_is_written_reads_back_bit_for_bit);
    g_test_add_func("/tables/numbers", test_numbers_round_as_strtod_does);
    g_test_add_func("/tables/ties", test_ties_round_as_strtod_does);
    g_test_add_func("/tables/quoting", test_quoting_a_field_changes_no_other);
    g_test_add_func("/tables/damage", test_a_damaged_file_is_read_whole_or_refused);

    g_autofree char *folder = g_dir_make_tmp("instar-tables-XXXXXX", NULL);
    train_path = g_build_filename(folder, "train", NULL);
    test_path = g_build_filename(folder, "test", NULL);
    const int code = g_test_run();
    g_remove(train_path);
    g_remove(test_path);
    g_rmdir(folder);
    g_free(train_path);
    g_free(test_path);
    return code;
}
