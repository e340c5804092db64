/* Data sets of the Hugging Face Hub, or folders in its layout. Python's `datasets` package reads them, in a
 * worker that writes the arrays out for us. */
#pragma once

#include "data/rows/labelled_data.h"

typedef struct {
    const char *name, *summary;
    const char *id;   /* On the Hub. */
    const char *site; /* The column of its natural partition, or NULL. */
    gboolean is_grey;
} hub_dataset;

/* Those with a short name. NULL past the last. */
const hub_dataset *hub_dataset_at(size_t index);

/* In any case; NULL for other names. */
const hub_dataset *hub_dataset_find(const char *name);

typedef struct {
    const char *name;      /* A short name, owner/name, or a folder. */
    const char *site;      /* A column, or NULL. */
    const char *tokenizer; /* Without one, texts stay texts. */
    const char *folder;    /* That relative names start from. */
} hub_request;

labelled_data *hub_load(const hub_request *wanted, GError **error);
