#include "host/cli/by_groups.hpp"

#include "host/api/outcome.hpp"
#include "host/cli/signals.hpp"
#include "host/report/group_report.hpp"

namespace kilochain::cli {
namespace {

/// If standard output fails, as when a pager is closed, a run that is being saved goes on.
class Printer {
 public:
  explicit Printer(bool is_saved) : is_saved_(is_saved) {}

  void print(std::string_view text) {
    try {
      if (!failure_) print_result(text);
    } catch (const std::system_error&) {
      if (!is_saved_) throw;
      failure_ = std::current_exception();
    }
  }

  void throw_any_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  bool is_saved_;
  std::exception_ptr failure_;
};

template <class Format>
GroupTally print_groups(const FittingArguments& arguments,
                        const std::function<GroupTally(const By&, const Options&)>& work) {
  Format format;
  Printer printer(!arguments.destination.folder.empty());
  const By by{arguments.by, [&](Group&& group) { printer.print(format.next(group.summary)); }};
  const bool joined = streams_are_joined();
  GroupTally tally = with_progress(arguments.options, [&](Options options) {
    // On one screen the groups' lines show the progress, and a bar would break them up.
    if (joined) options.progress = [](const Progress&) { return !interrupt_requested(); };
    return work(by, options);
  });
  printer.print(format.end(tally));
  if (arguments.json || !joined) {
    for (const std::string& warning : tally.warnings) print_message("warning", warning);
  }
  printer.throw_any_failure();
  return tally;
}

}  // namespace

Status run_by_groups(const FittingArguments& arguments,
                     const std::function<GroupTally(const By&, const Options&)>& work) {
  const GroupTally tally = arguments.json ? print_groups<GroupsJson>(arguments, work)
                                          : print_groups<GroupsText>(arguments, work);
  return status_of(tally);
}

}  // namespace kilochain::cli
