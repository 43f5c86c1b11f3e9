#include "host/groups/dispatch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/groups/crew.hpp"

namespace kilochain::groups {
namespace {

using checkpoint::decode;
using checkpoint::encode;
using ranks::Tag;

constexpr std::chrono::milliseconds patience_alone(25);
/// Messages cannot wake a thread, so ranks look for them this often.
constexpr std::chrono::milliseconds patience_among_ranks(4);
/// A rank has up to so many groups in hand, or two for each of its threads if that is more.
constexpr std::size_t most_in_hand = 256;
/// Work may run ahead of a slow group by so many times what all the ranks have in hand.
constexpr std::size_t lead_in_hands = 16;

Crew crew_for(const Job& job, std::size_t groups, const ranks::Ranks* ranks) {
  if (ranks == nullptr) return {job, job.options.threads, groups};
  const auto size = static_cast<std::size_t>(ranks->place().size);
  return {job, ranks->threads(job.options.threads), (groups + size - 1) / size};
}

class Dispatcher {
 public:
  Dispatcher(const Job& job, std::size_t first, ranks::Ranks* ranks)
      : job_(job),
        ranks_(ranks),
        crew_(crew_for(job, job.groups.size() - first, ranks)),
        hands_(ranks != nullptr ? ranks->place().size : 1),
        dealt_(first),
        delivered_(first) {
    if (ranks != nullptr) identity_ = job.identify();
    enlist(0, crew_.size());
  }

  void run(const std::function<void(Group&&)>& deliver, const std::function<bool()>& goes_on) {
    while (delivered_ < job_.groups.size() && goes_on()) {
      deal();
      for (auto& [index, group] :
           crew_.collect(ranks_ != nullptr ? patience_among_ranks : patience_alone)) {
        take(0, index, std::move(group));
      }
      if (ranks_ != nullptr) {
        while (const auto message = ranks_->poll()) read(*message);
      }
      deal();
      for (; !early_.empty() && early_.begin()->first == delivered_; ++delivered_)
        deliver(std::move(early_.extract(early_.begin()).mapped()));
    }
  }

 private:
  struct Hand {
    std::size_t threads = 0;
    std::size_t holding = 0;

    std::size_t limit() const { return std::max(most_in_hand, 2 * threads); }
  };

  void enlist(int rank, std::size_t threads) {
    hands_[rank].threads = threads;
    threads_ += threads;
    lead_ += job_.keeps_results ? 16 * threads : lead_in_hands * hands_[rank].limit();
    ++enlisted_;
  }

  void take(int rank, std::size_t index, Group group) {
    --hands_[rank].holding;
    early_.emplace(index, std::move(group));
  }

  void read(const ranks::Message& message) {
    if (message.tag == Tag::ready) {
      std::size_t threads = 0;
      checkpoint::Identity theirs;
      decode(message.bytes, threads, theirs);
      require_same_inputs(message.from, theirs);
      enlist(message.from, threads);
      return;
    }
    std::vector<std::size_t> indices;
    std::vector<GroupSummary> summaries;
    decode(message.bytes, indices, summaries);
    for (std::size_t i = 0; i < indices.size(); ++i)
      take(message.from, indices[i], {std::move(summaries[i])});
  }

  void require_same_inputs(int rank, const checkpoint::Identity& theirs) const {
    for (const auto& [what, value] : identity_) {
      const auto same = std::ranges::find(theirs, what, &checkpoint::Trait::what);
      if (same != theirs.end() && same->value == value) continue;
      throw InputError(fmt::format(
          "{} differs between rank 0 and rank {}; all ranks must read the same files", what, rank));
    }
  }

  /// A group to each in turn, so that neighbours finish together. Towards the end hands get
  /// smaller, so that no rank is left with a queue while others idle.
  void deal() {
    if (enlisted_ < hands_.size()) return;
    const std::size_t end = std::min(job_.groups.size(), delivered_ + lead_);
    const std::size_t depth = 1 + (job_.groups.size() - dealt_) / (4 * threads_);
    std::vector<std::vector<std::size_t>> dealt(hands_.size());
    for (std::size_t before = end; before != dealt_;) {
      before = dealt_;
      for (std::size_t rank = 0; rank < hands_.size() && dealt_ < end; ++rank) {
        Hand& hand = hands_[rank];
        if (hand.holding >= std::min(depth * hand.threads, hand.limit())) continue;
        ++hand.holding;
        dealt[rank].push_back(dealt_++);
      }
    }
    crew_.assign(dealt[0]);
    for (int rank = 1; rank < std::ssize(hands_); ++rank) {
      if (!dealt[rank].empty()) ranks_->send(rank, Tag::assignment, encode(dealt[rank]));
    }
  }

  const Job& job_;
  ranks::Ranks* ranks_;
  checkpoint::Identity identity_;
  Crew crew_;
  std::vector<Hand> hands_;
  std::size_t enlisted_ = 0;
  std::size_t threads_ = 0;
  std::size_t lead_ = 0;
  std::size_t dealt_;
  std::size_t delivered_;
  std::map<std::size_t, Group> early_;
};

}  // namespace

void dispatch(const Job& job, std::size_t first, ranks::Ranks* ranks,
              const std::function<void(Group&&)>& deliver, const std::function<bool()>& goes_on) {
  Dispatcher(job, first, ranks).run(deliver, goes_on);
}

void serve(const Job& job, ranks::Ranks& ranks) {
  Crew crew = crew_for(job, job.groups.size(), &ranks);
  ranks.send(0, Tag::ready, encode(crew.size(), job.identify()));
  for (;;) {
    std::vector<std::size_t> indices;
    while (const auto message = ranks.poll()) {
      decode(message->bytes, indices);
      crew.assign(indices);
    }
    indices.clear();
    std::vector<GroupSummary> summaries;
    for (auto& [index, group] : crew.collect(patience_among_ranks)) {
      indices.push_back(index);
      summaries.push_back(std::move(group.summary));
    }
    if (!indices.empty()) ranks.send(0, Tag::groups, encode(indices, summaries));
  }
}

}  // namespace kilochain::groups
