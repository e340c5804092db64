/* A training and a test file of CIFAR-10 or CIFAR-100, were they one record long. */
#include "data/images/dataset.h"
#include "input.h"

static void try_reading(dataset_def dataset, size_t record_size)
{
    dataset.files[0].size = dataset.files[1].size = record_size;
    const char *paths[] = { input_path("train"), input_path("test"), NULL };
    g_autoptr(labelled_data) data = g_new0(labelled_data, 1);
    GError *error = NULL;
    if (!input_accepted(dataset.read(&dataset, (char *const *)paths, NULL, data, &error), &error))
        return;
    g_assert_true(data->train.n_rows == 1 && data->test.n_rows == 1);
    g_assert_cmpuint(MAX(data->train.labels[0], data->test.labels[0]), <, dataset.classes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    enum { IMAGE_SIZE = 3 * 32 * 32 };
    INPUT_WRITE(bytes, size, "train", "test");
    try_reading(dataset_cifar10, 1 + IMAGE_SIZE);
    try_reading(dataset_cifar100, 2 + IMAGE_SIZE);
    return 0;
}
