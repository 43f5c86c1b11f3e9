// Options, tables and models.
#include "host/c/handles.hpp"

using namespace kilochain;
using namespace kilochain::c;

namespace {

/// Earlier results keep the table as it was.
void add_column(kc_table* handle, Column column) {
  std::shared_ptr<Table>& table = required(handle, "table")->table;
  if (table.use_count() > 1) table = std::make_shared<Table>(*table);
  table->add(std::move(column));
}

}  // namespace

kc_status kc_options_create(kc_options** options) {
  return create(options, [] { return calls::Request{}; });
}

kc_status kc_options_set(kc_options* options, const char* name, const char* value) {
  return guarded([&] {
    Keywords& keywords = required(options, "options")->request.keywords;
    Keywords::value_type added(required(name, "name"), required(value, "value"));
    std::erase_if(keywords, [&](const auto& keyword) { return keyword.first == added.first; });
    keywords.push_back(std::move(added));
  });
}

kc_status kc_options_add(kc_options* options, const char* name, const char* value) {
  return guarded([&] {
    required(options, "options")
        ->request.keywords.emplace_back(required(name, "name"), required(value, "value"));
  });
}

kc_status kc_options_set_progress(kc_options* options, kc_progress progress, void* context) {
  return guarded([&] {
    required(options, "options")->request.progress = [=](const Progress& now) {
      return progress == nullptr ||
             progress(std::string(now.phase).c_str(), now.fraction, context) == 0;
    };
  });
}

void kc_options_free(kc_options* options) { delete options; }

kc_status kc_table_create(const char* name, kc_table** table) {
  return create(table, [&] {
    return std::make_shared<Table>(required(name, "name"), std::vector<Column>());
  });
}

kc_status kc_table_add_numbers(kc_table* table, const char* column, const double* numbers,
                               size_t rows) {
  return guarded([&] {
    if (rows > 0) required(numbers, "numbers");
    add_column(table, {required(column, "column"), std::vector<double>(numbers, numbers + rows)});
  });
}

kc_status kc_table_add_text(kc_table* table, const char* column, const char* const* cells,
                            size_t rows) {
  return guarded([&] {
    std::vector<std::string> texts(rows);
    for (size_t row = 0; row < rows; ++row) {
      if (required(cells, "cells")[row] != nullptr) texts[row] = cells[row];
    }
    add_column(table, {required(column, "column"), texts});
  });
}

kc_status kc_table_read(const char* path, const kc_options* options, kc_table** table) {
  return create(table, [&] {
    return std::make_shared<Table>(
        calls::read_table(required(path, "path"), request_of(options).keywords));
  });
}

kc_status kc_table_where(const kc_table* table, const char* test, kc_table** selected) {
  return create(selected, [&] {
    return std::make_shared<Table>(required(table, "table")->table->where(required(test, "test")));
  });
}

kc_status kc_table_join(const kc_table* table, const kc_table* other, const char* on,
                        kc_table** joined) {
  return create(joined, [&] {
    return std::make_shared<Table>(
        required(table, "table")
            ->table->join(*required(other, "other")->table, required(on, "on")));
  });
}

void kc_table_free(kc_table* table) { delete table; }

kc_status kc_model_create(const char* name, const char* text, kc_model** model) {
  return create(model, [&] { return ModelText{required(name, "name"), required(text, "text")}; });
}

kc_status kc_model_read(const char* path, kc_model** model) {
  return create(model, [&] { return read_model(required(path, "path")); });
}

kc_status kc_model_compile(const kc_model* model, const char* path) {
  return guarded([&] { compile(required(model, "model")->text, required(path, "path")); });
}

void kc_model_free(kc_model* model) { delete model; }
