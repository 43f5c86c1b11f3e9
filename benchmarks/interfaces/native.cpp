// One whole fit through each native interface, from numbers in memory. Each returns a mean.
#include <kilochain/kilochain.h>

#include <kilochain/kilochain.hpp>

extern "C" double fit_in_cpp(const double* x, std::size_t rows, const char* text) {
  const kilochain::Table table("data", {{"x", std::vector(x, x + rows)}});
  return kilochain::fit(table, {"model", text}).parameters[0].estimate.mean;
}

extern "C" double fit_in_c(const double* x, std::size_t rows, const char* text) {
  kc_table* table = nullptr;
  kc_model* model = nullptr;
  kc_result* result = nullptr;
  kc_table_create("data", &table);
  kc_table_add_numbers(table, "x", x, rows);
  kc_model_create("model", text, &model);
  kc_fit(table, model, nullptr, &result);
  const double mean = kc_parameter_mean(kc_result_best(result), 0);
  kc_result_free(result);
  kc_model_free(model);
  kc_table_free(table);
  return mean;
}
