/* Reads the fields of figures and evidence, any of which may be absent. */
#pragma once

#include <math.h>

#include "base/json.h"

/* "" when the key holds no text. */
static inline const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* NaN when the key holds no number. */
static inline double number_at(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}
