#include "ops/scatter/update.hpp"

#include <algorithm>
#include <bit>

#include "runtime/arithmetic.hpp"

namespace crosswarp::ops::scatter {
namespace {

constexpr std::int64_t min_budget_bytes = 64 << 10;
constexpr std::int64_t updates_per_worker = 1 << 13;  // Fewer are not worth another one.
constexpr std::int64_t line_bytes = 64;
constexpr std::int64_t page_bytes = 4 << 10;
constexpr std::int64_t cheap_table_bytes = 8 << 20;
constexpr std::int64_t most_cpu_parts = 256;
constexpr std::int64_t groups_per_gpu_unit = 8;

// The tables decide the order of a sum, so a deterministic one must not ask the device.
constexpr std::int64_t deterministic_cpu_tables = 16;
constexpr std::int64_t deterministic_gpu_tables = 4096;

std::int64_t bytes_of(Dtype dtype) { return static_cast<std::int64_t>(size_of(dtype)); }

Dtype sum_type(Dtype element, const Site& site) {
  if (element == Dtype::float16 || element == Dtype::bfloat16) return Dtype::float32;
  if (site.is_cpu || size_of(element) >= 4) return element;
  // A GPU has no narrower atomics.
  return element == Dtype::int8 || element == Dtype::int16 ? Dtype::int32 : Dtype::uint32;
}

class Updater {
 public:
  Updater(const Site& site, Operation operation, bool is_deterministic, const Matrix& y,
          GivenIndices& refs, const Matrix& x)
      : site_(site),
        combination_{operation, y.dtype(), sum_type(y.dtype(), site)},
        is_deterministic_(is_deterministic),
        uses_atomics_(!is_deterministic && size_of(combination_.sum) <= site.widest_atomic),
        y_(y),
        given_(refs),
        refs_(refs.all()),
        x_(x),
        row_bytes_(y.width * bytes_of(combination_.sum)),
        budget_(std::max(y.bytes() + refs_.list.bytes() + x.bytes(), min_budget_bytes)) {}

  void run() {
    const bool is_staged = combination_.sum != combination_.element;
    const std::int64_t window = std::clamp<std::int64_t>(is_staged ? budget_ / row_bytes_ : y_.rows,
                                                         1, std::min(y_.rows, max_count));
    const std::int64_t spare_bytes = budget_ - (is_staged ? window * row_bytes_ : 0);
    const SortedIndices* sorted = window == y_.rows ? usable_sorted_indices(spare_bytes) : nullptr;
    const std::int64_t tables = sorted || uses_atomics_ ? 0 : table_count();
    const bool tables_cost_little = tables * y_.rows * 8 <= refs_.count();
    if (tables != 0 && (tables_cost_little || !given_.is_ascending())) {
      if (refs_.count() > max_count) given_.check();
      for_each_part(refs_, [&](const Indices& refs, const Matrix& x) {
        update_through_tables(tables, refs, x);
      });
      return;
    }
    given_.check();
    for (Indices refs = refs_; refs.first_bin < y_.rows; refs.first_bin += window) {
      const Matrix y = y_.part(refs.first_bin, window);
      if (!is_staged) {
        update_in_place(y, refs, sorted);
        continue;
      }
      const Matrix sums = Matrix::empty(y.rows, y.width, combination_.sum, site_.device);
      convert(sums, refs, y);
      update_in_place(sums, refs, sorted);
      convert(y, refs, sums);
    }
  }

 private:
  template <class Use>
  void for_each_part(const Indices& refs, const Use& use) const {
    for (std::int64_t first = 0; first < refs.count(); first += max_count) {
      use(refs.part(first, max_count), x_.part(first, max_count));
    }
  }

  std::int64_t workers_among(std::int64_t available) const {
    const std::int64_t updates = refs_.count() * ((y_.width + 3) / 4);
    const std::int64_t least = site_.is_cpu ? updates_per_worker : 8 * warp_lanes;
    return std::clamp<std::int64_t>(updates / least, 1, available);
  }

  /// The plan's, if they serve and there is room to put the values in their order.
  const SortedIndices* usable_sorted_indices(std::int64_t spare_bytes) const {
    const bool fits = refs_.count() * row_bytes_ <= spare_bytes;
    return site_.is_cpu && y_.width == 1 && fits ? given_.sorted() : nullptr;
  }

  /// On a CPU, tables do not share pages, which its prefetchers would pull from each other.
  std::int64_t table_bytes() const {
    const std::int64_t unit = site_.is_cpu ? page_bytes : warp_lanes * bytes_of(combination_.sum);
    return static_cast<std::int64_t>(round_up(y_.rows * row_bytes_, unit));
  }

  /// Each table must be cleared and merged. Zero if too few would pay for that.
  std::int64_t table_count() const {
    if (y_.rows > max_count / y_.width) return 0;
    const std::int64_t fixed = site_.is_cpu ? deterministic_cpu_tables : deterministic_gpu_tables;
    const std::int64_t workers = workers_among(is_deterministic_ ? fixed : site_.compute_units);
    // A deterministic sum may have more tables than there are threads to clear them.
    const bool is_cheap = y_.width == 1 && !is_deterministic_ && table_bytes() <= cheap_table_bytes;
    const std::int64_t affordable =
        std::min(budget_ / table_bytes(),
                 is_cheap ? refs_.count() * 2 / y_.rows : refs_.count() / y_.rows / 2);
    if (affordable < std::min<std::int64_t>(workers, 4)) return 0;
    // Where they cost next to nothing, spare parts keep a slow worker from holding up the rest.
    const bool has_spares = !is_deterministic_ && workers > 1 && affordable >= 256 * workers;
    return std::min(has_spares ? 4 * workers : workers, affordable);
  }

  Call in_order(std::string_view mode, const Matrix& sums, const Indices& refs,
                const Matrix& x) const {
    Call call(site_, "scatter_in_order.metal");
    call.y(sums).refs(refs).x(x).combining(combination_);
    call.with("MODE", mode).with("TAIL", sums.width % warp_lanes);
    call.with("PREFETCHES",
              site_.is_cpu && mode != "BUCKETS" &&
                  std::min(sums.rows * row_bytes_, refs.count() * line_bytes) > cached_bytes);
    return call;
  }

  void update_through_tables(std::int64_t count, const Indices& refs, const Matrix& x) const {
    const std::int64_t size = table_bytes() / bytes_of(combination_.sum);
    const Matrix tables{Array::empty({count * size}, combination_.sum, site_.device),
                        {0, y_.width, 1},
                        y_.rows,
                        y_.width};
    const auto describe_tables = [&](Job& job) {
      job.parts = count;
      job.table_size = size;
    };
    const Array flags = given_.new_flags();
    Call fill = in_order("TABLES", tables, refs, x);
    describe_tables(fill.job);
    fill.job.part_size = round_up(ceil_div(refs.count(), count), group_threads);
    fill.run({tables.memory, refs.list.memory, x.memory, flags}, count, std::uint32_t{warp_lanes});
    given_.throw_if_out_of_range(flags);

    Call merge(site_, "scatter_merge.metal");
    describe_tables(merge.y(y_).combining(combination_).job);
    merge.job.count = y_.rows;
    merge.run_on_cells({y_.memory, tables.memory});
  }

  /// Where few rows are updated, only those are converted.
  void convert(const Matrix& to, const Indices& refs, const Matrix& from) const {
    const bool by_index = refs.count() < to.rows / 4;
    Call call(site_, "scatter_convert.metal");
    call.y(to).refs(refs).x(from).with("BY_INDEX", by_index);
    if (!by_index) call.job.count = to.rows;
    // Equal indices copy one row twice, and narrow elements have no atomic store.
    if (by_index) call.harmless_races = {"converted_row:1"};
    call.run_on_cells({to.memory, refs.list.memory, from.memory});
  }

  void update_in_place(const Matrix& sums, const Indices& all, const SortedIndices* sorted) const {
    if (sorted) return update_by_buckets(sums, *sorted);
    for_each_part(all, [&](const Indices& refs, const Matrix& x) {
      if (uses_atomics_) return update_atomically(sums, refs, x);
      given_.is_ascending() ? update_by_runs(sums, refs, x) : update_by_owners(sums, refs, x);
    });
  }

  void update_atomically(const Matrix& sums, const Indices& refs, const Matrix& x) const {
    Call call(site_, "scatter_atomic.metal");
    call.y(sums).refs(refs).x(x).combining(combination_);
    const std::int64_t threads = refs.count() * (call.has_narrow_rows() ? 1 : warp_lanes);
    const std::int64_t groups = std::min<std::int64_t>(ceil_div(threads, group_threads),
                                                       groups_per_gpu_unit * site_.compute_units);
    const bool has_table =
        sums.rows * row_bytes_ <= group_table_bytes && 2 * sums.rows * groups <= refs.count();
    call.with("GROUP_TABLE", has_table)
        .run({sums.memory, refs.list.memory, x.memory}, groups, std::uint32_t{group_threads});
  }

  void update_by_runs(const Matrix& sums, const Indices& refs, const Matrix& x) const {
    const std::int64_t parts =
        workers_among(site_.is_cpu ? most_cpu_parts : deterministic_gpu_tables);
    Call call = in_order("SORTED", sums, refs, x);
    call.job.parts = parts;
    call.job.part_size = ceil_div(refs.count(), parts);
    call.run({sums.memory, refs.list.memory, x.memory, given_.new_flags()}, parts,
             std::uint32_t{warp_lanes});
  }

  void update_by_owners(const Matrix& sums, const Indices& refs, const Matrix& x) const {
    const std::int64_t available = site_.compute_units * (site_.is_cpu ? 1 : groups_per_gpu_unit);
    const std::int64_t owners = std::min(workers_among(available), sums.rows);
    const std::uint64_t bins_in_line = std::max<std::int64_t>(line_bytes / row_bytes_, 1);
    const std::uint64_t address = reinterpret_cast<std::uintptr_t>(sums.memory.data()) +
                                  sums.steps.origin * bytes_of(sums.dtype());
    Call call = in_order("OWNERS", sums, refs, x);
    call.job.parts = owners;
    call.job.shift = std::bit_width(bins_in_line - 1);
    call.job.line_offset = address % line_bytes / row_bytes_;
    call.run({sums.memory, refs.list.memory, x.memory, given_.new_flags()}, owners,
             std::uint32_t{warp_lanes});
  }

  void update_by_buckets(const Matrix& sums, const SortedIndices& sorted) const {
    const Matrix values = Matrix::empty(x_.rows, 1, combination_.sum, site_.device);
    Call place(site_, "scatter_place.metal");
    place.x(x_).combining(combination_).job.count = x_.rows;
    place.run_on_cells({values.memory, sorted.places, x_.memory});

    Call call = in_order("BUCKETS", sums, sorted.keys, values);
    call.job.parts = sorted.buckets;
    call.job.shift = sorted.shift;
    call.run({sums.memory, sorted.keys.list.memory, values.memory, sorted.starts}, sorted.buckets,
             std::uint32_t{warp_lanes});
  }

  const Site& site_;
  const Combination combination_;
  const bool is_deterministic_;
  const bool uses_atomics_;
  const Matrix& y_;
  GivenIndices& given_;
  const Indices& refs_;
  const Matrix& x_;
  const std::int64_t row_bytes_;  ///< Of sums.
  const std::int64_t budget_;     ///< For extra memory: the size of the inputs.
};

}  // namespace

void update(const Site& site, Operation operation, bool is_deterministic, const Matrix& y,
            GivenIndices& refs, const Matrix& x) {
  Updater(site, operation, is_deterministic, y, refs, x).run();
}

}  // namespace crosswarp::ops::scatter
