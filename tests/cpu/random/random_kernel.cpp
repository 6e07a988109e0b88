// Chooses a kernel's launch, plan and data, and writes its source.
#include "cpu/random/random_kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <fstream>
#include <sstream>

namespace crosswarp::test {
namespace {

Word volume(const Size3& size) { return size.x * size.y * size.z; }

Size3 random_group(Dice& dice) {
  if (dice.one_in(30)) return dice.pick<Size3>({1024, {32, 32}});
  if (dice.one_in(2)) return dice.pick<Size3>({32, 32, 64, 64, 96, 128, 256, 1, 7, 48, 100});
  return dice.pick<Size3>({{16, 16},
                           {8, 8},
                           {32, 4},
                           {64, 2},
                           {4, 16},
                           {10, 5},
                           {2, 32},
                           {8, 4, 2},
                           {3, 5, 7},
                           {1, 64}});
}

Size3 random_total(Dice& dice, const Size3& group, bool has_edges) {
  const int axes = group.y == 1 && !dice.one_in(4) ? 1 : 2;
  Size3 total = group;
  for (int axis = 0; axis < axes; ++axis) total[axis] *= 1 + dice.below(axes == 1 ? 5 : 3 - axis);
  for (int axis = 0; axis < 3; ++axis) {
    if (has_edges && dice.one_in(2)) total[axis] -= dice.below(group[axis]);
  }
  return total;
}

Ownership random_ownership(Dice& dice, bool may_be_short, Word threads) {
  using enum Ownership::Order;
  Ownership owned{.element = &random_element(dice),
                  .order = dice.pick({rows, rows, chunks, chunks, chunks, reversed, swapped_pairs}),
                  .slots = dice.pick<Word>({1, 1, 2, 3, 4, 5, 8, 16}),
                  .slots_are_constant = !dice.one_in(4)};
  if (may_be_short && dice.one_in(2)) owned.missing = dice.below(std::min(threads, 70U));
  return owned;
}

Plan random_plan(Dice& dice, bool is_cuda, const Size3& total, const Size3& group) {
  const Word threads = volume(total);
  Plan plan{.is_cuda = is_cuda, .uses_groups = !dice.one_in(3)};
  plan.uses_warps = plan.uses_groups && !dice.one_in(3);
  plan.strays = dice.one_in(2);
  // Small kernels compile fast, and leave the compiler more that it can prove.
  plan.pieces = dice.one_in(16) ? 150 : 3 + dice.below(12);
  plan.parameter = dice.below(70);
  plan.elements = {&random_element(dice), &random_element(dice)};
  for (Ownership& owned : plan.owned) owned = random_ownership(dice, plan.strays, threads);
  plan.streaming = static_cast<Streaming>(dice.below(plan.uses_groups ? 3 : 2));
  plan.streamed = &random_element(dice);
  Word owners = threads;
  plan.chunk = dice.pick<Word>({1, 2, 3, 4, 8, 9, 16, 35});
  if (plan.streaming == Streaming::row_for_each_group) {
    owners = 1;
    for (int axis = 0; axis < 3; ++axis) owners *= (total[axis] + group[axis] - 1) / group[axis];
    plan.chunk = plan.chunk % 5 * volume(group) + dice.pick<Word>({0, 0, 5, 40});
  }
  plan.chunk_is_constant = dice.one_in(2);
  plan.stream_size = owners * plan.chunk;
  if (dice.one_in(2)) plan.stream_size -= dice.below(plan.stream_size / 3 + 1);
  plan.shared = &random_element(dice);
  plan.shared_stride = dice.pick<Word>({1, 1, 1, 2});
  plan.accumulation = dice.one_in(3) ? Accumulation::add : static_cast<Accumulation>(dice.below(7));
  for (Word& weight : plan.weights) weight = dice.pick<Word>({0, 0, 1, 3});
  return plan;
}

// Floats and halves get exponents that leave a trace in an integer.
std::vector<Word> random_words(Dice& dice, Word at_least) {
  constexpr Word unit = common_bytes / sizeof(Word);
  std::vector<Word> words((at_least + unit - 1) / unit * unit);
  for (Word& word : words) {
    word = dice.word();
    word = dice.one_in(2) ? word >> dice.below(32) : (word & 0x83ff'9fff) | 0x4400'4000;
  }
  return words;
}

Memory random_memory(Dice& dice, const Plan& plan, const Size3& total, const Size3& group) {
  Memory memory;
  memory.parameter = plan.parameter;
  memory.threads = volume(total);
  memory.input = random_words(dice, 48 + dice.below(memory.threads * dice.pick<Word>({1, 2, 8})));
  memory.other = random_words(dice, 48 + memory.threads);
  memory.results.assign(memory.threads, 0xabcd);
  memory.bins.assign(bin_count, std::bit_cast<Word>(3.0F));
  memory.tickets.resize(2 * ticket_count);
  const auto filled = [](const Element& element, Word count) {
    Bytes bytes(std::size_t{count} * element.bytes());
    for (Word i = 0; i < count; ++i) element.store(bytes, i, i * 7 + 1);
    return bytes;
  };
  for (int i = 0; i < 2; ++i) {
    const Ownership& owned = plan.owned[i];
    memory.owned[i] = filled(*owned.element, memory.threads * owned.slots - owned.missing);
  }
  // A loop need not stop at `stream_size`.
  memory.streamed = filled(*plan.streamed, plan.stream_size * 3 / 2 + volume(group));
  return memory;
}

// Both programs start by entering the source folder.
std::string read_frame(const char* name) {
  std::ostringstream text;
  text << std::ifstream(fmt::format("tests/cpu/random/{}", name)).rdbuf();
  return text.str();
}

}  // namespace

std::string_view name_of(Mode mode) {
  return std::array{"guarded",     "unguarded", "large_offsets", "checked",
                    "whole_warps", "one_lane",  "portable"}[static_cast<int>(mode)];
}

RandomKernel::RandomKernel(Word seed, std::set<Word> left_out) {
  Dice dice(seed, std::move(left_out));
  const bool is_cuda = dice.one_in(3);
  group_ = random_group(dice);
  total_ = random_total(dice, group_, !is_cuda && dice.one_in(2));
  plan_ = random_plan(dice, is_cuda, total_, group_);
  body_ = random_block(dice, {.plan = &plan_}, 6);
  before_ = random_memory(dice, plan_, total_, group_);
  mode_choice_ = dice.word();
  pieces_ = dice.pieces();
}

std::vector<Mode> RandomKernel::modes() const {
  std::vector modes{Mode::guarded, Mode::unguarded, Mode::large_offsets, Mode::checked};
  if (!plan_.uses_groups) modes.push_back(Mode::one_lane);
  if (!plan_.uses_warps && !plan_.is_cuda) modes.push_back(Mode::whole_warps);
  return modes;
}

Mode RandomKernel::usual_mode() const {
  const std::vector<Mode> all = modes();
  return mode_choice_ % 2 == 0 ? Mode::guarded : all[1 + mode_choice_ / 2 % (all.size() - 1)];
}

std::string RandomKernel::definitions(Mode mode) const {
  struct Atomic {
    const char* type;
    const char* update;
  };
  const Atomic atomic = std::to_array<Atomic>({
      {"uint", "atomic_add(place, value)"},
      {"uint", "atomic_min(place, value)"},
      {"int", "atomic_max(place, int(value))"},
      {"uint", "atomic_or(place, 1u << value % 32)"},
      {"uint", "atomic_xor(place, value)"},
      {"float", "atomic_add(place, float(value & 3))"},
      {"uint", "xor_by_swapping(place, value)"},
  })[static_cast<int>(plan_.accumulation)];
  std::string text;
  const auto define = [&](const char* name, const auto& value) {
    text += fmt::format("#define {} {}\n", name, value);
  };
  define("GUARDED", relies_on_guards(mode));
  define("OBSERVED", mode == Mode::whole_warps ? "lane" : mode == Mode::one_lane ? "group.x" : "0");
  define("IS_LINE", total_.y * total_.z * group_.y * group_.z == 1);
  define("OWNED0", plan_.owned[0].element->name);
  define("OWNED1", plan_.owned[1].element->name);
  define("STREAMED", plan_.streamed->name);
  define("SHARED_TYPE", plan_.shared->name);
  define("SHARED_STRIDE", plan_.shared_stride);
  define("SHARED_SIZE", volume(group_) * plan_.shared_stride);
  define("BIN", atomic.type);
  define("ACCUMULATE(place, value)", atomic.update);
  return text;
}

std::string RandomKernel::describe(Mode mode) const {
  return fmt::format(
      "{}, {}: {},{},{} threads in groups of {},{},{}; parameter={} input_words={} "
      "other_words={}\n{}{}",
      plan_.is_cuda ? "CUDA" : "Metal", name_of(mode), total_.x, total_.y, total_.z, group_.x,
      group_.y, group_.z, plan_.parameter, before_.input.size(), before_.other.size(),
      definitions(mode), body_.text);
}

std::string RandomKernel::source(Mode mode) const {
  static const std::string metal = read_frame("frame.metal");
  static const std::string cuda = read_frame("frame.cu");
  static const std::string frame = read_frame("frame.inc");
  std::string text = definitions(mode);
  const auto mentions = [all = text + body_.text](const char* word) {
    return all.find(word) != std::string::npos;
  };
  text += fmt::format(
      "#define OWN_WORDS {}u\n#define SPARE_WORDS {}u\n#define TILE_WORDS {}u\n#define BINS {}u\n"
      "#define TICKETS {}u\n#define USES_WARPS {:d}\n#define USES_HALVES {:d}\n"
      "#define USES_SHARED {:d}\n#define USES_TILE {:d}\n#define USES_COUNTS {:d}\n",
      own_words, spare_words, tile_words, bin_count, ticket_count, mentions("warp_"),
      mentions("half"), mentions("SHARED("), mentions("tile["), mentions("counts["));
  text += (plan_.is_cuda ? cuda : metal) + frame;
  return text.replace(text.rfind("BODY"), 4, body_.text);
}

}  // namespace crosswarp::test
