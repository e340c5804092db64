/* libinstar: check a config's metamorphic relations from a C or C++ program.
 *
 * A function that can fail returns a status. Its first argument then gets NULL, and `error`, unless it is
 * NULL, gets the cause. A violated relation is no error, but an outcome. The library prints nothing, catches
 * no signal and does not exit. Threads may call it at once, and may share a config or results. */
#ifndef INSTAR_INSTAR_H
#define INSTAR_INSTAR_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    INSTAR_OK,
    INSTAR_ERR_INPUT,  /* A bad argument, config, table or counterexample. */
    INSTAR_ERR_SYSTEM, /* Such as a full disk, or a download that failed. */
} instar_status;

typedef struct {
    instar_status code;
    char message[1024]; /* UTF-8, such as "fl.yaml:7:3: unknown key 'rounds'". */
} instar_error;

/* Such as "0.1.0". */
const char *instar_version(void);

/* Configs */

typedef struct instar_config instar_config;

/* Reads a YAML file. Its keys and its data are checked by instar_run, before anything trains. */
instar_status instar_config_load(instar_config **out, const char *path, instar_error *error);

/* The same for YAML in memory, whose paths are relative to the working folder. `name` stands for the file's
 * name, in messages and as the default name of the reports. */
instar_status instar_config_parse(instar_config **out, const char *yaml, const char *name,
                                  instar_error *error);

void instar_config_free(instar_config *loaded); /* Accepts NULL. */

/* A classifier in this process */

/* What to learn and to predict. It lasts until the callback returns. Later versions may add fields. */
typedef struct {
    size_t n_train, n_test, n_columns, n_classes;
    const double *train;    /* [n_train][n_columns]. NaN is a missing cell. */
    const uint32_t *labels; /* [n_train], each below n_classes. Some classes may be in no row. */
    const double *weights;  /* [n_train], or NULL when all rows count alike. */
    const double *test;     /* [n_test][n_columns] */
    const size_t *n_values; /* [n_columns]. 0 for numbers; else the column's cells are codes below it. */
    const char *const *column_names, *const *class_names;
} instar_task;

#define INSTAR_ABSTAIN UINT32_MAX

typedef struct {
    uint32_t label; /* Below n_classes, or INSTAR_ABSTAIN. */
    uint32_t tie;   /* Starts as 0. Set it if another label would be as right; the row is then not judged. */
} instar_prediction;

/* Fits a fresh model and sets the label of each of the task's n_test predictions. Returns NULL, or else why
 * it cannot, as a text that outlasts the call. It must not throw or jump out. */
typedef const char *(*instar_fit_predict)(const instar_task *task, instar_prediction *predictions,
                                          void *data);

enum {
    INSTAR_THREAD_SAFE = 1,   /* Calls may overlap. Otherwise all come from the caller's thread. */
    INSTAR_TAKES_WEIGHTS = 2, /* Turns on the relations that set `weights`. */
    INSTAR_MARKS_TIES = 4,    /* It sets `tie` on every tied vote, so relations that those break can FAIL. */
};

/* Running */

/* Start from INSTAR_OPTIONS_INIT. Later versions may add fields, which `version` tells apart. */
typedef struct {
    unsigned version;
    unsigned jobs;                  /* Threads or workers; 0 for the CPUs allowed. */
    int strict;                     /* Warnings, WARN and INCONCLUSIVE make the exit code 1 too. */
    const char *output_folder;      /* NULL: no reports are written, and no failure is shrunk or saved. */
    instar_fit_predict fit_predict; /* For `subject: {callback: NAME}`, and refused with any other config. */
    void *data;                     /* Passed to it. */
    unsigned abilities;             /* Its INSTAR_THREAD_SAFE, INSTAR_TAKES_WEIGHTS and INSTAR_MARKS_TIES. */
} instar_options;

#define INSTAR_OPTIONS_INIT \
    { \
        1, 0, 0, NULL, NULL, NULL, 0 \
    }

typedef struct instar_results instar_results;

/* Does what `instar metamorphic` does. `options` may be NULL. INSTAR_OK does not mean that it passed: ask
 * instar_results_exit_code. */
instar_status instar_run(instar_results **out, const instar_config *loaded, const instar_options *options,
                         instar_error *error);

/* Runs a saved counterexample again, as `instar replay` does. */
instar_status instar_replay(instar_results **out, const char *folder, const instar_options *options,
                            instar_error *error);

/* Results. What these functions return lasts until instar_results_free. */

typedef enum {
    INSTAR_VERDICT_PASS,
    INSTAR_VERDICT_FAIL,
    INSTAR_VERDICT_SKIP,
    INSTAR_VERDICT_WARN,
    INSTAR_VERDICT_INCONCLUSIVE,
    INSTAR_VERDICT_ERROR,
} instar_verdict;

/* Later versions may add fields. */
typedef struct {
    instar_verdict verdict;
    const char *status;         /* The verdict as a word, such as "PASS". */
    const char *relation;       /* Such as "dp_noise". */
    const char *name;           /* As the console shows it. */
    const char *detail;         /* Why it has that verdict. */
    const char *counterexample; /* Its folder, or NULL. */
} instar_outcome;

/* 0 if something was checked and nothing failed, 1 after a FAIL, else 3: an ERROR, or nothing was shown.
 * NULL gives 2, the program's code for bad input. */
int instar_results_exit_code(const instar_results *results);

/* NULL past the last. */
const instar_outcome *instar_results_outcome(const instar_results *results, size_t index);

/* What the program would print. */
const char *instar_results_text(const instar_results *results);

/* The JSON report, which also has each outcome's evidence and warnings. */
const char *instar_results_json(const instar_results *results);

void instar_results_free(instar_results *results); /* Accepts NULL. */

#ifdef __cplusplus
}
#endif

#endif
