/* The binary version of CIFAR. A record is the label, then the red, green and blue planes. CIFAR-100 has a
 * coarse label before the fine one that we use. The last file is the test set. */
#include "data/images/dataset_store.h"
#include "data/images/image_builder.h"

enum { CHANNELS = 3, IMAGE_SIZE = CHANNELS * RESIZED_PIXELS, TRAIN_ROWS = 50000, TEST_ROWS = 10000 };
enum { CIFAR10_BATCH = 10000 * (1 + IMAGE_SIZE), CIFAR100_RECORD = 2 + IMAGE_SIZE };

static gboolean read_files(const dataset_def *dataset, char *const *paths, size_t first, size_t n_files,
                           row_set *set, GError **error)
{
    const size_t record_size = IMAGE_SIZE + (dataset->classes == dataset_cifar100.classes ? 2 : 1);
    const size_t n_records = dataset->files[first].size / record_size;
    const image_shape shape = { CHANNELS, RESIZED_SIDE, RESIZED_SIDE };
    g_autoptr(image_builder) builder = image_builder_new(set, n_files * n_records, shape, error);
    for (size_t i = first; builder && i < first + n_files; i++) {
        g_autoptr(GBytes) file = dataset_open_file(dataset, i, paths[i], error);
        if (!file)
            return FALSE;
        const uint8_t *labels = (const uint8_t *)g_bytes_get_data(file, NULL) + record_size - IMAGE_SIZE - 1;
        if (!dataset_check_labels(dataset, labels, n_records, record_size, paths[i], error))
            return FALSE;
        for (size_t r = 0; r < n_records; r++)
            image_builder_add(builder, labels + r * record_size + 1, labels[r * record_size]);
    }
    return builder != NULL;
}

static gboolean read_cifar(const dataset_def *dataset, char *const *paths, G_GNUC_UNUSED thread_pool *pool,
                           labelled_data *data, GError **error)
{
    const size_t n_train_files = g_strv_length((char **)paths) - 1;
    return read_files(dataset, paths, 0, n_train_files, &data->train, error) &&
           read_files(dataset, paths, n_train_files, 1, &data->test, error);
}

#define PUBLISHER "https://www.cs.toronto.edu/~kriz"

const dataset_def dataset_cifar10 = {
    .name = "cifar10",
    .summary = "Photographs in 10 classes, 32x32 colour; 50,000 training and 10,000 test images.",
    .channels = CHANNELS,
    .classes = 10,
    .publisher = PUBLISHER,
    .archive = { "cifar-10-binary.tar.gz",
                 "c4a38c50a1bc5f3a1c5537f2155ab9d68f9f25eb1ed8d9ddda3db29a59bca1dd", "cifar-10-batches-bin" },
    .files = {
        { .name = "data_batch_1.bin", .size = CIFAR10_BATCH },
        { .name = "data_batch_2.bin", .size = CIFAR10_BATCH },
        { .name = "data_batch_3.bin", .size = CIFAR10_BATCH },
        { .name = "data_batch_4.bin", .size = CIFAR10_BATCH },
        { .name = "data_batch_5.bin", .size = CIFAR10_BATCH },
        { .name = "test_batch.bin", .size = CIFAR10_BATCH },
    },
    .read = read_cifar,
};

const dataset_def dataset_cifar100 = {
    .name = "cifar100",
    .summary = "Photographs in 100 classes, 32x32 colour; 50,000 training and 10,000 test images.",
    .channels = CHANNELS,
    .classes = 100,
    .publisher = PUBLISHER,
    .archive = { "cifar-100-binary.tar.gz",
                 "58a81ae192c23a4be8b1804d68e518ed807d710a4eb253b1f2a199162a40d8ec", "cifar-100-binary" },
    .files = {
        { .name = "train.bin", .size = TRAIN_ROWS * CIFAR100_RECORD },
        { .name = "test.bin", .size = TEST_ROWS * CIFAR100_RECORD },
    },
    .read = read_cifar,
};
