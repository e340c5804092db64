#include "federated/simulator/plugin.h"

#define ROWS(ROW) \
    ROW(attack_backdoor) \
    ROW(attack_dlg) \
    ROW(attack_gaussian) \
    ROW(attack_label_flip) \
    ROW(attack_little_is_enough) \
    ROW(attack_little_is_enough_backdoor) \
    ROW(attack_little_is_enough_cropped_backdoor) \
    ROW(attack_membership_inference) \
    ROW(attack_model_replacement) \
    ROW(attack_outlier) \
    ROW(attack_sign_flip)

#define DECLARE(def) extern const plugin_def def;
#define ADDRESS(def) &def,
ROWS(DECLARE)
const plugin_def *const all_attacks[] = { ROWS(ADDRESS) NULL };
