#include "host/model/translation.hpp"

namespace kilochain::model {
namespace {

constexpr std::size_t most_kept_translations = 32;

}  // namespace

Translation::Translation(const ModelText& text, const Table& table, LikelihoodFrom source)
    : model(specify(text, table, source)), specified_(model.graph->mark()) {}

bool Translation::complete(const std::set<int>& centred, const std::vector<Circle>& circles) {
  if (!completed_) {
    posterior = build_posterior(model, centred, circles);
    code = emit(posterior, static_cast<int>(model.grouping_columns.size()),
                find_mesh_form(model, posterior));
    completed_ = {centred, circles, model.graph->mark()};
  }
  if (completed_->centred == centred && completed_->circles == circles) return true;
  completed_.reset();
  tidy();
  return false;
}

std::shared_ptr<Translation> translate(const ModelText& text, const Table& table,
                                       LikelihoodFrom source, Translations* kept) {
  if (kept == nullptr) return std::make_shared<Translation>(text, table, source);
  for (const std::shared_ptr<Translation>& one : *kept) {
    const ModelText& own = one->model.text;
    if (one.use_count() > 1 || own.text != text.text || own.name != text.name) continue;
    one->tidy();
    return one;
  }
  if (kept->size() == most_kept_translations) kept->erase(kept->begin());
  return kept->emplace_back(std::make_shared<Translation>(text, table, source));
}

}  // namespace kilochain::model
