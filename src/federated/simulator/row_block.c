#include "federated/simulator/row_block.h"

json_t *row_block_describe(const labelled_data *data)
{
    const npy_array image = { 'u', .item_size = 1, .n_dims = 3,
                              .shape = { data->channels, NN_SIDE, NN_SIDE } };
    const npy_array *x = data->form == FORM_IMAGES ? &image : &data->x_row;
    json_t *shape = json_array();
    for (size_t d = 0; d < x->n_dims; d++)
        json_array_append_new(shape, json_integer((json_int_t)x->shape[d]));
    return json_pack("{ss,ss,so,ss,si}", "form", data_form_name(data->form), "dtype", npy_type_text(x).text,
                     "shape", shape, "target", data_target_name(data->target), "outputs",
                     data->target == TARGET_NUMBER ? 1 : data->classes);
}

static void append_word(GString *block, const void *word)
{
    g_string_append_len(block, word, sizeof(uint32_t));
}

void row_block_append(GString *block, const labelled_data *data, const nn_sample *samples, size_t n)
{
    const nn_sample *end = samples + n;
    for (const nn_sample *each = samples; each != end; each++)
        append_word(block, data->target == TARGET_NUMBER ? (const void *)&each->target : &each->label);
    for (const nn_sample *each = samples; each != end; each++)
        append_word(block, &(uint32_t){ each->patch ? each->patch->size : 0 });
    for (const nn_sample *each = samples; each != end; each++)
        append_word(block, &(float){ each->patch ? each->patch->value : 0 });
    for (const nn_sample *each = samples; each != end; each++)
        g_string_append_len(block, (const char *)each->pixels, (gssize)data_x_size(data));
}
