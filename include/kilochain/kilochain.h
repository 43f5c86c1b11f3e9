/* The C interface. Handles are opaque, so programs keep working as the library grows.
 *
 * A function that can fail returns a kc_status, and kc_message() then says why. One that makes a
 * handle stores it through its last argument, or NULL if there is none; the caller frees it.
 * Strings and arrays that a handle returns last as long as it does. Arguments are copied, and text
 * is UTF-8. Any number of threads may use a handle at once, as long as none changes or frees it. */
#ifndef KILOCHAIN_H
#define KILOCHAIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(performance-enum-size): C has no smaller enum */

/* The command's exit statuses. */
typedef enum kc_status {
  KC_OK = 0,
  KC_FAILED = 1,
  KC_BAD_INPUT = 2,
  KC_NOT_CONVERGED = 3, /* there is a result, but the diagnostics do not vouch for it */
  KC_INTERRUPTED = 130  /* there is a result if any draws were kept */
} kc_status;

/* NOLINTEND(performance-enum-size) */

/* Why this thread's last call with a status did not return KC_OK, or "" if it did. */
const char* kc_message(void);
const char* kc_version(void);

/* Options, with the command's names and values: "seed" and "7", "relabel" and "false". They are
 * checked by the call that uses them, where NULL stands for the defaults. */
typedef struct kc_options kc_options;

/* Called often, on the caller's thread. Anything but 0 stops the run. */
typedef int (*kc_progress)(const char* phase, double fraction, void* context);

kc_status kc_options_create(kc_options** options);
kc_status kc_options_set(kc_options* options, const char* name, const char* value);
/* Keeps the earlier values, for an option that may be repeated: a mixture's "column". */
kc_status kc_options_add(kc_options* options, const char* name, const char* value);
kc_status kc_options_set_progress(kc_options* options, kc_progress progress, void* context);
void kc_options_free(kc_options* options);

/* Tables. `name` stands for one in messages. NaN, infinities and NULL cells are blanks. */
typedef struct kc_table kc_table;

kc_status kc_table_create(const char* name, kc_table** table);
kc_status kc_table_add_numbers(kc_table* table, const char* column, const double* numbers,
                               size_t rows);
kc_status kc_table_add_text(kc_table* table, const char* column, const char* const* cells,
                            size_t rows);
/* The options are "names", "table", "where", "join" and "on"; and "needed", text such as a model's
 * that names the only columns to load. */
kc_status kc_table_read(const char* path, const kc_options* options, kc_table** table);
/* Each makes a new table: the rows that pass a test, or one with another's columns added. */
kc_status kc_table_where(const kc_table* table, const char* test, kc_table** selected);
kc_status kc_table_join(const kc_table* table, const kc_table* other, const char* on,
                        kc_table** joined);
void kc_table_free(kc_table* table);

/* Models. One is checked when it is fitted, and compiled only the first time. */
typedef struct kc_model kc_model;

kc_status kc_model_create(const char* name, const char* text, kc_model** model);
/* Reads a model file, or a module if the name ends in .kcm. */
kc_status kc_model_read(const char* path, kc_model** model);
/* Writes a module, which runs where there is no compiler. */
kc_status kc_model_compile(const kc_model* model, const char* path);
void kc_model_free(kc_model* model);

/* The commands. If the option "out" is set and saving fails, there is a result and KC_FAILED. */
typedef struct kc_result kc_result;

kc_status kc_fit(const kc_table* table, const kc_model* model, const kc_options* options,
                 kc_result** result);
kc_status kc_compare(const kc_table* table, const kc_model* const* models, size_t count,
                     const kc_options* options, kc_result** result);
kc_status kc_mixture(const kc_table* table, const kc_options* options, kc_result** result);
kc_status kc_blocks(const kc_table* table, const kc_options* options, kc_result** result);
kc_status kc_knuth(const kc_table* table, const kc_options* options, kc_result** result);
kc_status kc_reject(const kc_options* options, kc_result** result);
kc_status kc_columns(const kc_table* table, kc_result** result);
void kc_result_free(kc_result* result);

/* Draws the page of a saved run again. The options are "plot" and "truth". */
kc_status kc_report(const char* folder, const kc_options* options);

/* Points at which a likelihood of the caller's is wanted, valid during the call alone. */
typedef struct kc_batch {
  size_t points;
  size_t parameters;      /* those with a prior, in the model's order */
  size_t stride;          /* at least `points` */
  const double* values;   /* [parameter * stride + point] */
  double* log_likelihood; /* to be filled: [point]; not finite for a likelihood of zero */
  double* gradient;       /* to be filled unless it is NULL, and laid out as `values` is */
  void* stream;           /* the cudaStream_t to queue the work on, under KC_ON_DEVICE */
} kc_batch;

/* Called on the caller's thread. Anything but 0 ends the fit with KC_FAILED. */
typedef int (*kc_likelihood)(const kc_batch* batch, void* context);

#define KC_HAS_GRADIENT 1 /* otherwise kc_batch.gradient is always NULL */
#define KC_ON_DEVICE 2    /* the fit runs on CUDA, and batches lie in the GPU's memory */

/* `priors` is a model that observes nothing. `flags` is 0, or the sum of some of those above. */
kc_status kc_fit_likelihood(kc_likelihood likelihood, void* context, int flags,
                            const kc_model* priors, const kc_options* options, kc_result** result);

/* What the command prints with --json, and without it. */
kc_status kc_result_json(const kc_result* result, const char** json);
kc_status kc_result_text(const kc_result* result, const char** text);

/* With the option "by", kc_fit, kc_compare and kc_mixture return the worst group's status, and a
 * result even if that is an error. Asked for a group that is not there, these return NULL, NaN or
 * KC_BAD_INPUT. */
size_t kc_groups(const kc_result* result);
const char* kc_group_label(const kc_result* result, size_t group);
kc_status kc_group_status(const kc_result* result, size_t group);
const char* kc_group_message(const kc_result* result, size_t group);
/* The winning model or count of components; otherwise "". */
const char* kc_group_best(const kc_result* result, size_t group);
/* By its column in groups.csv, such as "log_evidence" or "mu.mean". */
double kc_group_figure(const kc_result* result, size_t group, const char* name);
const char* kc_group_json(const kc_result* result, size_t group);
/* The whole result of a group without an error, if the option "draws" was "true". It is not freed
 * apart. */
const kc_result* kc_group_result(const kc_result* result, size_t group);

/* For kc_blocks and kc_knuth; otherwise 0 and NULL. There is one more edge than there are bins. */
size_t kc_bins(const kc_result* result);
const double* kc_bin_edges(const kc_result* result);
const uint64_t* kc_bin_counts(const kc_result* result);
const double* kc_bin_heights(const kc_result* result);
const double* kc_bin_errors(const kc_result* result);

/* For kc_reject; otherwise 0 and NULL. The option "keep" limits how many draws there are. */
size_t kc_kept(const kc_result* result);
const double* kc_kept_draws(const kc_result* result);

/* One fit within a result. Asked for something that is not there, these return 0, NULL or NaN. */
typedef struct kc_posterior kc_posterior;

/* kc_fit gives one, kc_compare one for each model, and kc_mixture one for each count. */
size_t kc_result_posteriors(const kc_result* result);
const kc_posterior* kc_result_posterior(const kc_result* result, size_t index);
const kc_posterior* kc_result_best(const kc_result* result);

size_t kc_parameters(const kc_posterior* posterior);
const char* kc_parameter_name(const kc_posterior* posterior, size_t parameter);
double kc_parameter_mean(const kc_posterior* posterior, size_t parameter);
double kc_parameter_sd(const kc_posterior* posterior, size_t parameter);
/* [chain * kc_draws_per_chain + draw] */
const double* kc_parameter_draws(const kc_posterior* posterior, size_t parameter);
size_t kc_chains(const kc_posterior* posterior);
size_t kc_draws_per_chain(const kc_posterior* posterior);
/* 1 for a draw that follows a divergence, laid out as a parameter's draws are. */
const uint8_t* kc_diverging(const kc_posterior* posterior);

/* The natural logarithm and its standard error; NaN if it is unresolved or was not asked for. */
double kc_log_evidence(const kc_posterior* posterior);
double kc_log_evidence_error(const kc_posterior* posterior);

/* The rows that were used, and their indices in the table before any selection. */
size_t kc_rows(const kc_posterior* posterior);
const size_t* kc_row_indices(const kc_posterior* posterior);
/* For a mixture: [used row * kc_components + component]. */
size_t kc_components(const kc_posterior* posterior);
const float* kc_probabilities(const kc_posterior* posterior);

/* The left sides of `observe`. There are none unless the option "observed", "labels",
 * "posterior_predictive" or "prior_predictive" was set. Each has a value for every used row, or
 * one in all. */
size_t kc_observed(const kc_posterior* posterior);
const char* kc_observed_name(const kc_posterior* posterior, size_t observed);
size_t kc_observed_size(const kc_posterior* posterior, size_t observed);
const double* kc_observed_values(const kc_posterior* posterior, size_t observed);

/* What those options ask for: [draw * kc_observed_size + row]. Unless `draws` is NULL, it receives
 * the number of draws. Those of the posterior are an equal share of each chain, from its start. */
const uint8_t* kc_labels(const kc_posterior* posterior, size_t observed, size_t* draws);
const double* kc_posterior_predictive(const kc_posterior* posterior, size_t observed,
                                      size_t* draws);
const double* kc_prior_predictive(const kc_posterior* posterior, size_t observed, size_t* draws);
/* [draw]: the values from which kc_prior_predictive's draws were made. */
const double* kc_parameter_prior(const kc_posterior* posterior, size_t parameter, size_t* draws);

#ifdef __cplusplus
}
#endif

#endif /* KILOCHAIN_H */
