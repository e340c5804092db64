/* Files of data/, python/ and adapters/, and the report's style sheet, compiled into the program. */
#pragma once

typedef struct {
    const char *name;  /* The path in the source tree, such as "data/iris.csv". */
    const char *start; /* Followed by a NUL at `end`, so text files are C strings. */
    const char *end;
} embedded_file;

extern const embedded_file all_embedded_files[]; /* Ends with a NULL name. */

/* NULL when there is no such file. */
const embedded_file *embedded_find(const char *name);
