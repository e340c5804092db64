/* MNIST and Fashion-MNIST, whose files have the same names and sizes. Only the checksums tell them apart. */
#include "data/images/dataset_store.h"
#include "data/images/image_builder.h"

enum { SIDE = 28, IMAGES_HEADER = 16, LABELS_HEADER = 8 };

/* Each pair of files is the images, then the labels. */
static gboolean read_pair(const dataset_def *dataset, char *const *paths, size_t first, thread_pool *pool,
                          row_set *set, GError **error)
{
    g_autoptr(GBytes) image_file = dataset_open_file(dataset, first, paths[first], error);
    g_autoptr(GBytes) label_file =
        image_file ? dataset_open_file(dataset, first + 1, paths[first + 1], error) : NULL;
    if (!label_file)
        return FALSE;
    const uint8_t *images = (const uint8_t *)g_bytes_get_data(image_file, NULL) + IMAGES_HEADER;
    const uint8_t *labels = (const uint8_t *)g_bytes_get_data(label_file, NULL) + LABELS_HEADER;
    const size_t n_rows = g_bytes_get_size(label_file) - LABELS_HEADER;
    if (!dataset_check_labels(dataset, labels, n_rows, 1, paths[first + 1], error))
        return FALSE;
    g_autoptr(image_builder) builder = image_builder_new(set, n_rows, (image_shape){ 1, SIDE, SIDE }, error);
    if (builder)
        image_builder_add_all(builder, pool, images, labels);
    return builder != NULL;
}

typedef struct {
    const dataset_def *dataset;
    char *const *paths;
    thread_pool *pool;
    row_set *sets[2];
    GError *errors[2];
} pairs;

static void read_one_pair(size_t index, G_GNUC_UNUSED unsigned thread, void *data)
{
    pairs *both = data;
    read_pair(both->dataset, both->paths, 2 * index, both->pool, both->sets[index], &both->errors[index]);
}

static gboolean read_pairs(const dataset_def *dataset, char *const *paths, thread_pool *pool,
                           labelled_data *data, GError **error)
{
    pairs both = { dataset, paths, pool, { &data->train, &data->test }, { NULL } };
    thread_pool_for(pool, 2, read_one_pair, &both);
    GError *first = both.errors[0] ? both.errors[0] : g_steal_pointer(&both.errors[1]);
    g_clear_error(&both.errors[1]);
    if (first)
        g_propagate_error(error, first);
    return !first;
}

const dataset_def dataset_mnist = {
    .name = "mnist",
    .summary = "Handwritten digits, 28x28 grey; 60,000 training and 10,000 test images.",
    .channels = 1,
    .classes = 10,
    /* The authors' own site often refuses; the Common Visual Data Foundation mirrors it. */
    .publisher = "https://storage.googleapis.com/cvdf-datasets/mnist",
    .files = {
        { "train-images-idx3-ubyte.gz", 47040016,
          "ba891046e6505d7aadcbbe25680a0738ad16aec93bde7f9b65e87a2fc25776db", 0xe9f4d8b3 },
        { "train-labels-idx1-ubyte.gz", 60008,
          "65a50cbbf4e906d70832878ad85ccda5333a97f0f4c3dd2ef09a8a9eef7101c5", 0xe0cb4ad2 },
        { "t10k-images-idx3-ubyte.gz", 7840016,
          "0fa7898d509279e482958e8ce81c8e77db3f2f8254e26661ceb7762c4d494ce7", 0x91373bdf },
        { "t10k-labels-idx1-ubyte.gz", 10008,
          "ff7bcfd416de33731a308c3f266cc351222c34898ecbeaf847f06e48f7ec33f2", 0x4ab9eff9 },
    },
    .read = read_pairs,
};

const dataset_def dataset_fashion_mnist = {
    .name = "fashion_mnist",
    .summary = "Ten kinds of clothing, 28x28 grey; 60,000 training and 10,000 test images.",
    .channels = 1,
    .classes = 10,
    .publisher = "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
    .system_folder = "datasets/fashion-mnist",
    .files = {
        { "train-images-idx3-ubyte.gz", 47040016,
          "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888", 0xb4f29f28 },
        { "train-labels-idx1-ubyte.gz", 60008,
          "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9", 0x741a4657 },
        { "t10k-images-idx3-ubyte.gz", 7840016,
          "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b", 0x678fe0b1 },
        { "t10k-labels-idx1-ubyte.gz", 10008,
          "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34", 0x80142c1f },
    },
    .read = read_pairs,
};
