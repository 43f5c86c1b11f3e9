/* fit_c DATA MODEL: fits a model to a table, and prints each parameter's mean and sd. */
#include <kilochain/kilochain.h>
#include <stdio.h>

static void print_parameters(const kc_posterior* posterior) {
  for (size_t i = 0; i < kc_parameters(posterior); ++i) {
    printf("%s %.17g %.17g\n", kc_parameter_name(posterior, i), kc_parameter_mean(posterior, i),
           kc_parameter_sd(posterior, i));
  }
}

int main(int argc, char** argv) {
  if (argc != 3) {
    fputs("usage: fit_c DATA MODEL\n", stderr);
    return KC_BAD_INPUT;
  }
  kc_table* table = NULL;
  kc_model* model = NULL;
  kc_options* options = NULL;
  kc_result* result = NULL;

  kc_status status = kc_table_read(argv[1], NULL, &table);
  if (status == KC_OK) status = kc_model_read(argv[2], &model);
  if (status == KC_OK) status = kc_options_create(&options);
  if (status == KC_OK) status = kc_options_set(options, "seed", "7");
  if (status == KC_OK) status = kc_fit(table, model, options, &result);
  if (status != KC_OK) fprintf(stderr, "%s\n", kc_message());
  if (result != NULL) print_parameters(kc_result_best(result));

  kc_result_free(result);
  kc_options_free(options);
  kc_model_free(model);
  kc_table_free(table);
  return (int)status;
}
