#include "federated/config/hub.h"

#include <string.h>

#include "base/error.h"
#include "base/json.h"
#include "base/scratch.h"
#include "data/images/image_data.h"
#include "data/rows/raw_data.h"
#include "exec/worker_pool.h"

static const hub_dataset named[] = {
    { "femnist", "Handwritten characters by writer, grey, 62 classes. Needs the datasets package.",
      "flwrlabs/femnist", "writer_id", TRUE },
    { "ag_news", "News texts, 4 classes. Needs the datasets package.", "fancyzhx/ag_news", NULL, FALSE },
};

const hub_dataset *hub_dataset_at(size_t index)
{
    return index < G_N_ELEMENTS(named) ? &named[index] : NULL;
}

const hub_dataset *hub_dataset_find(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(named); i++)
        if (g_ascii_strcasecmp(name, named[i].name) == 0)
            return &named[i];
    return NULL;
}

/* Returns {images, x, y}: whether it wrote images, and the columns that it took. */
static json_t *write_arrays(const hub_request *wanted, const scratch_folder *out, GError **error)
{
    const hub_dataset *known = hub_dataset_find(wanted->name);
    g_autoptr(json_t) description =
        json_pack("{so,so,so,so,sb}", "name", json_from_text(known ? known->id : wanted->name), "site",
                  json_from_text(wanted->site), "tokenizer", json_from_text(wanted->tokenizer), "folder",
                  json_from_text(out->path), "grey", known && known->is_grey);
    g_autofree char *text = json_to_text(description);
    g_autoptr(GString) request = protocol_message_new("load", NULL);
    protocol_add_block(request, text, strlen(text));
    g_autoptr(worker_pool) pool = worker_pool_new(&(worker_pool_options){
        .name = wanted->name, .program.python_adapter = "hub", .folder = wanted->folder, .max_workers = 1 });
    g_autoptr(worker) reader = worker_pool_take(pool, error);
    const protocol_reply *reply = reader ? worker_ask(reader, request, 0, error) : NULL;
    json_t *found = reply && reply->kind == REPLY_RESULT && reply->n_blocks == 1
                        ? json_loadb(reply->blocks[0].bytes, reply->blocks[0].size, 0, NULL)
                        : NULL;
    if (reply && !found)
        worker_reject_reply(reader, error);
    return found;
}

labelled_data *hub_load(const hub_request *wanted, GError **error)
{
    g_autoptr(scratch_folder) out = scratch_new(error);
    g_autoptr(json_t) found = out ? write_arrays(wanted, out, error) : NULL;
    if (!found)
        return NULL;
    g_autofree char *x = scratch_path(out, "x.npy"), *y = scratch_path(out, "y.npy"),
                    *test_x = scratch_path(out, "test_x.npy"), *test_y = scratch_path(out, "test_y.npy"),
                    *sites = scratch_path(out, "sites.npy");
    g_autoptr(labelled_data) data =
        json_is_true(json_object_get(found, "images"))
            ? image_data_read(&(image_files){ x, y, test_x, test_y }, error)
            : raw_data_read((const char *[]){ x, y, test_x, test_y }, READ_AS_CLASSES, FALSE, error);
    if (!data ||
        (wanted->site && !(data->sites = sites_read(sites, data->train.n_rows, &data->n_sites, error)))) {
        g_prefix_error(error, "the arrays of '%s' are refused: ", wanted->name);
        return NULL;
    }
    if (!hub_dataset_find(wanted->name))
        labelled_data_note(data, "%s: x is its column '%s', and y is '%s'", wanted->name,
                           json_string_value(json_object_get(found, "x")),
                           json_string_value(json_object_get(found, "y")));
    return g_steal_pointer(&data);
}
