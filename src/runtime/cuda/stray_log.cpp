#include "runtime/cuda/stray_log.hpp"

#include <algorithm>

#include "runtime/check/findings.hpp"
#include "runtime/check/wording.hpp"

namespace crosswarp::cuda {
namespace {

std::vector<ptx::Stray> no_strays(const Function& function) {
  return std::vector<ptx::Stray>(function.image().guard_sites.size() * ptx::strays_for_each_site);
}

template <class T>
std::shared_ptr<void> uploaded(CardMemory& memory, const std::vector<T>& values) {
  if (values.empty()) return nullptr;
  std::shared_ptr<void> block = memory.allocate(std::span(values).size_bytes());
  memory.upload(values.data(), block.get(), std::span(values).size_bytes());
  return block;
}

Finding describe(const Signature& signature, const CheckSite& site, const ptx::Stray& stray,
                 bool is_in_range) {
  NamedArray array{site.array, site.element_bytes, stray.extent.before, stray.extent.total};
  if (site.memory == CheckedMemory::parameter) {
    array.name = signature.parameters[site.index].name;
    array.element_bytes = element_bytes_of(signature.parameters[site.index], site);
  }
  const Wording wording = is_in_range ? misaligned_words(site, array, stray.offset)
                          : site.memory == CheckedMemory::unknown
                              ? wild_pointer_words(site)
                              : out_of_range_words(site, array, stray.offset);
  Finding finding =
      finding_of(wording, signature.name, site.location, stray.thread, stray.total_threads);
  finding.count = stray.count;
  return finding;
}

}  // namespace

StrayLog::StrayLog(CardMemory& memory, const Signature& root, std::span<const Binding> buffers)
    : memory_(memory) {
  std::vector<ptx::GuardedBuffer> table;
  for (const bool is_written : {true, false}) {
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (!buffers[i].on_device || root.parameters[i].written != is_written) continue;
      const Extent& extent = buffers[i].extent;
      table.push_back({address_of(buffers[i].data) - extent.before, extent.bytes()});
    }
    (is_written ? words_.writable : words_.count) = table.size();
  }
  buffers_ = uploaded(memory, table);
  words_.buffers = address_of(buffers_.get());
}

ptx::GuardWords StrayLog::words_for(const Function& function) {
  auto table = std::ranges::find(tables_, &function, &Table::function);
  if (table == tables_.end()) {
    table = tables_.insert(table, {&function, uploaded(memory_, no_strays(function))});
  }
  ptx::GuardWords words = words_;
  words.strays = address_of(table->strays.get());
  return words;
}

void StrayLog::report(const Safety& safety, const std::string& other_fault) const {
  Findings findings;
  std::string lost_access;
  for (const auto& [function, on_card] : tables_) {
    if (!on_card) continue;
    std::vector<ptx::Stray> strays = no_strays(*function);
    memory_.download(on_card.get(), strays.data(), std::span(strays).size_bytes());
    for (std::size_t i = 0; i < strays.size(); ++i) {
      if (strays[i].count == 0) continue;
      const CheckSite& site = function->image().guard_sites[i / ptx::strays_for_each_site];
      Finding finding =
          describe(function->signature(), site, strays[i], i % ptx::strays_for_each_site != 0);
      // As on the CPU, suppressing it does not make a lost result right. Nor a misaligned read's.
      const bool is_harmless = site.writes
                                   ? site.memory == CheckedMemory::own && strays[i].offset < 0
                                   : finding.kind != FindingKind::misaligned;
      if (!is_harmless && lost_access.empty()) lost_access = finding.message;
      findings.add(std::move(finding));
    }
  }
  findings.report(safety, other_fault);
  if (!lost_access.empty() && other_fault.empty()) throw KernelFault(lost_access);
}

}  // namespace crosswarp::cuda
