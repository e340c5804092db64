#include "engine/subject.h"

gboolean subject_start(test_subject *self, const subject_def *def, const char *folder,
                       const test_options *options, GError **error)
{
    *self = (test_subject){ .def = def,
                            .capabilities = def->capabilities,
                            .folder = options->subject_folder ? options->subject_folder : folder,
                            .options = options };
    return !def->start || def->start(self, error);
}

void subject_stop(test_subject *self)
{
    if (self->def && self->def->stop)
        self->def->stop(self);
}

const char *subject_lacks(const test_subject *self, unsigned capabilities)
{
    const unsigned missing = capabilities & ~self->capabilities;
    if (missing & SUBJECT_WEIGHS_ROWS)
        return "the subject takes no sample weights";
    if (missing & SUBJECT_TAKES_TEXT_LABELS)
        return "the subject takes only such labels as this table has";
    if (missing & SUBJECT_TAKES_FRAMES)
        return "the subject is given no DataFrame";
    return missing ? "the subject cannot show what this relation compares" : NULL;
}
