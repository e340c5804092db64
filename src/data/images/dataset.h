/* A named data set: the files that it is made of, who publishes them, and how they are read. */
#pragma once

#include "data/images/image_data.h"

enum { DATASET_MAX_FILES = 6 };

typedef struct {
    const char *name; /* As published. NULL past the last. */
    size_t size;      /* This and the checksums are of the contents, whether or not gzip packs them. */
    /* Both or neither: the members of an archive have none of their own. A download must have the SHA-256.
     * Every load checks the CRC-32, which tells a wrong or damaged file in a fiftieth of the time. */
    const char *sha256;
    uint32_t crc32;
} dataset_file;

/* A .tar.gz that holds all of a data set's files. */
typedef struct {
    const char *name; /* NULL when the files are published one by one. */
    const char *sha256;
    const char *folder; /* Of its members. */
} dataset_archive;

typedef struct dataset_def dataset_def;
struct dataset_def {
    const char *name, *summary;
    unsigned channels, classes;
    const char *publisher;     /* The URL of the folder with the files or the archive. */
    const char *system_folder; /* Below /usr/share, for a data set that Debian packages. */
    dataset_archive archive;
    dataset_file files[DATASET_MAX_FILES + 1];
    /* Fills data->train and data->test. `paths` says where each of `files` is. */
    gboolean (*read)(const dataset_def *dataset, char *const *paths, thread_pool *pool, labelled_data *data,
                     GError **error);
};

/* In the order of `instar list`. */
#define DATASETS(ROW) \
    ROW(dataset_digits) \
    ROW(dataset_mnist) \
    ROW(dataset_fashion_mnist) \
    ROW(dataset_cifar10) \
    ROW(dataset_cifar100)

#define DECLARE_DATASET(def) extern const dataset_def def;
DATASETS(DECLARE_DATASET)
