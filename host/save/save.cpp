#include "host/save/save.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <fstream>
#include <future>
#include <iterator>
#include <optional>
#include <utility>

#include "host/page/draw_figures.hpp"
#include "host/page/html.hpp"
#include "host/page/pages.hpp"
#include "host/page/record.hpp"
#include "host/save/netcdf.hpp"
#include "host/save/posterior_file.hpp"
#include "host/save/rows_csv.hpp"
#include "kilochain/report.hpp"

namespace kilochain {
namespace {

std::vector<OutputFile> page_files(const page::Record& record, const page::Draws& draws) {
  std::vector<OutputFile> files;
  for (auto& [name, text] : page::drawn_files(record.page, draws, record.options)) {
    files.push_back(text_file(std::move(name), std::move(text)));
  }
  return files;
}

/// The files of a run, gathered so that one which cannot be made does not lose the others.
class Saving {
 public:
  Saving(const OutputFolder& folder, std::string summary)
      : folder_(folder),
        options_(folder.page()),
        files_{text_file(summary_name, std::move(summary))} {}

  void add(OutputFile file) { files_.push_back(std::move(file)); }

  /// The arguments must last until `finish`.
  void add_fit(const Result& result, const Table& table, const ModelText& model,
               const Options& options) {
    draws_.chains = result.sampling.chains;
    for (const Parameter& parameter : result.parameters) draws_.of.emplace_back(parameter.draws);
    files_.push_back({rows_name, [&](StagedFile& file) {
                        write_rows_csv(result, table,
                                       [&](std::string_view text) { file.write(text); });
                      }});
    posterior_ = {posterior_name, [&](StagedFile& file) {
                    file.write_with([&](const std::filesystem::path& path) {
                      write_posterior(path, result, table, model, options);
                    });
                  }};
  }

  /// Which fit leads is not known beforehand, so the page's options may name another's parameters.
  void pass_over(const Result& other, const Result& saved) {
    const auto is_only_others = [&](const std::string& name) {
      const auto is_named = [&](const Parameter& parameter) {
        return parameter.name == name || parameter.parts.base == name;
      };
      return std::ranges::any_of(other.parameters, is_named) &&
             std::ranges::none_of(saved.parameters, is_named);
    };
    std::erase_if(options_.plot, is_only_others);
    std::erase_if(options_.truth, [&](const auto& truth) { return is_only_others(truth.first); });
  }

  void finish(page::Page page) {
    try {
      page::choose(page, options_);
    } catch (const InputError& error) {
      options_ = {};
      failure_ = std::make_exception_ptr(InputError(fmt::format(
          "{}\nThe run is saved, and 'kilochain report' takes that option too.", error.what())));
    }
    page::Record record{.files = {}, .page = std::move(page), .options = options_};
    folder_.write([&](StagedFiles& staged) { stage(record, staged); });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// The page is drawn while the other files are written.
  void stage(page::Record& record, StagedFiles& staged) {
    // Drawing from the record's text makes the page the one that `redraw` would draw.
    auto drawn = std::async(std::launch::async, [&] {
      return page_files(page::read_record(page::record_text(record)), draws_);
    });
    staged.add(files_);
    if (posterior_ && attempt(posterior_name, netcdf::require_library)) staged.add({*posterior_});
    std::vector<OutputFile> page;
    attempt(page::html_name, [&] { page = drawn.get(); });
    staged.add(page);
    record.files = staged.names();
    staged.add({text_file(record_name, page::record_text(record))});
  }

  template <class Step>
  bool attempt(const char* name, Step step) {
    try {
      step();
      return true;
    } catch (const std::runtime_error& error) {
      lacking_ += fmt::format("\n  {}: {}", name, error.what());
      failure_ = std::make_exception_ptr(std::runtime_error(
          fmt::format("the run is saved in {}, but without{}", folder_.path().string(), lacking_)));
      return false;
    }
  }

  const OutputFolder& folder_;
  PageOptions options_;
  std::vector<OutputFile> files_;
  std::optional<OutputFile> posterior_;
  page::Draws draws_;
  std::string lacking_;
  std::exception_ptr failure_;
};

/// Returns `read(path)`, whose failure is the fault of the file.
template <class Read>
auto read_saved(const std::filesystem::path& path, Read read) {
  if (!std::filesystem::is_regular_file(path)) {
    throw InputError(fmt::format("there is no {}; name a folder that --out wrote", path.string()));
  }
  try {
    return read(path);
  } catch (const std::runtime_error& error) {
    throw InputError(fmt::format("cannot read {}: {}", path.string(), error.what()));
  }
}

}  // namespace

void save(const OutputFolder& folder, const Result& result, const Table& table,
          const ModelText& model, const Options& options) {
  Saving saving(folder, json_of(result));
  saving.add_fit(result, table, model, options);
  saving.finish(page::fit_page(result, table, model));
}

void save(const OutputFolder& folder, const Comparison& comparison, const Table& table,
          std::span<const ModelText> models, const Options& options) {
  const Result& leader = comparison.models[comparison.leader].fit;
  Saving saving(folder, json_of(comparison));
  saving.add_fit(leader, table, models[comparison.leader], options);
  for (const ComparedModel& model : comparison.models) saving.pass_over(model.fit, leader);
  saving.finish(page::comparison_page(comparison, table, models));
}

void save(const OutputFolder& folder, const MixtureChoice& choice, const Table& table,
          const MixtureRequest& request, const Options& options) {
  const MixtureFit& best = choice.fits[choice.best];
  const ModelText model = mixture_model(table, request, best.components);
  Saving saving(folder, json_of(choice));
  saving.add_fit(best.result, table, model, options);
  for (const MixtureFit& fit : choice.fits) saving.pass_over(fit.result, best.result);
  saving.finish(page::mixture_page(choice, table, model));
}

void save(const OutputFolder& folder, const Blocks& result, const Table& table,
          const BlocksColumns& columns) {
  Saving(folder, blocks_json(result)).finish(page::blocks_page(result, table, columns));
  folder.remove_stale_checkpoint();
}

void save(const OutputFolder& folder, const KnuthBins& result, const Table& table) {
  Saving(folder, knuth_json(result)).finish(page::knuth_page(result, table));
  folder.remove_stale_checkpoint();
}

void save(const OutputFolder& folder, const Rejection& result) {
  Saving saving(folder, reject_json(result));
  saving.add(text_file(draws_name, fmt::format("x\n{}{}", fmt::join(result.draws, "\n"),
                                               result.draws.empty() ? "" : "\n")));
  saving.finish(page::rejection_page(result));
  folder.remove_stale_checkpoint();
}

std::filesystem::path redraw(const std::filesystem::path& folder, const PageOptions& options) {
  page::Record record = read_saved(folder / record_name, [](const std::filesystem::path& path) {
    std::ifstream file(path);
    return page::read_record(std::string(std::istreambuf_iterator<char>(file), {}));
  });
  if (!options.plot.empty()) record.options.plot = options.plot;
  if (!options.truth.empty()) record.options.truth = options.truth;
  SavedDraws saved;
  if (!record.page.quantities.empty()) {
    netcdf::require_library();
    saved = read_saved(folder / posterior_name, read_posterior);
    if (saved.of.size() != record.page.quantities.size()) {
      throw InputError(fmt::format("{} and {} in {} are not of the same run", record_name,
                                   posterior_name, folder.string()));
    }
  }
  std::vector<OutputFile> files =
      page_files(record, {saved.chains, {saved.of.begin(), saved.of.end()}});
  for (const OutputFile& file : files) {
    if (std::ranges::count(record.files, file.name) == 0) record.files.push_back(file.name);
  }
  files.push_back(text_file(record_name, page::record_text(record)));
  StagedFiles staged(folder);
  staged.add(files);
  staged.publish(Existing::replace);
  return folder / page::html_name;
}

}  // namespace kilochain
