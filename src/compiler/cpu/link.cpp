#include "compiler/cpu/link.hpp"

#include <llvm/ExecutionEngine/JITLink/JITLink.h>
#include <llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h>

#include <cstring>

#include "compiler/ir/refusal.hpp"

namespace crosswarp::cpu {
namespace {

namespace jitlink = llvm::jitlink;
using llvm::orc::ExecutorAddr;

// The image is linked as if it were at `image_start`. Imports are too far away for any direct
// call, so each gets a pointer that the loader can fill in.
constexpr std::uint64_t image_start = 1ULL << 32;
constexpr std::uint64_t import_address = 1ULL << 46;

struct Linked {
  Image image;
  std::string error;
};

// Lays all blocks out in the image's bytes, where the linker then patches them.
class ImageMemory : public jitlink::JITLinkMemoryManager {
 public:
  explicit ImageMemory(std::string& bytes) : bytes_(bytes) {}

  void allocate(const jitlink::JITLinkDylib*, jitlink::LinkGraph& graph,
                OnAllocatedFunction on_allocated) override {
    std::uint64_t size = 0;
    for (jitlink::Block* block : graph.blocks()) {
      size = jitlink::alignToBlock(size, *block);
      block->setAddress(ExecutorAddr(image_start + size));
      size += block->getSize();
    }
    bytes_.assign(size, '\0');
    for (jitlink::Block* block : graph.blocks()) {
      if (block->isZeroFill()) continue;
      char* place = bytes_.data() + (block->getAddress().getValue() - image_start);
      llvm::copy(block->getContent(), place);
      block->setMutableContent({place, block->getSize()});
    }
    on_allocated(std::make_unique<Allocation>());
  }

  void deallocate(std::vector<FinalizedAlloc>, OnDeallocatedFunction on_done) override {
    on_done(llvm::Error::success());
  }

 private:
  struct Allocation : InFlightAlloc {
    void abandon(OnAbandonedFunction on_done) override { on_done(llvm::Error::success()); }
    void finalize(OnFinalizedFunction on_done) override { on_done(FinalizedAlloc()); }
  };

  std::string& bytes_;
};

void record_pointer(const jitlink::Block& block, const jitlink::Edge& edge, Image& image) {
  const jitlink::Symbol& target = edge.getTarget();
  const std::uint64_t offset = block.getFixupAddress(edge).getValue() - image_start;
  const std::uint64_t addend =
      edge.getAddend() + (target.isDefined() ? target.getAddress().getValue() - image_start : 0);
  std::memcpy(image.bytes.data() + offset, &addend, sizeof(addend));
  image.fixups.push_back({offset, target.isDefined() ? "" : (*target.getName()).str()});
}

class ImageLinker : public jitlink::JITLinkContext {
 public:
  ImageLinker(Linked& linked, ImageMemory& memory, std::string_view entry)
      : JITLinkContext(nullptr), linked_(linked), memory_(memory), entry_(entry) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return memory_; }
  void notifyFailed(llvm::Error error) override {
    linked_.error = llvm::toString(std::move(error));
  }
  llvm::Error notifyResolved(jitlink::LinkGraph&) override { return llvm::Error::success(); }
  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc) override {}

  void lookup(const LookupMap& symbols,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> next) override {
    jitlink::AsyncLookupResult result;
    for (const auto& [name, flags] : symbols) result[name] = {ExecutorAddr(import_address), {}};
    next->run(std::move(result));
  }

  llvm::Error modifyPassConfig(jitlink::LinkGraph&, jitlink::PassConfiguration& config) override {
    config.PostFixupPasses.emplace_back([this](jitlink::LinkGraph& graph) {
      record(graph);
      return llvm::Error::success();
    });
    return llvm::Error::success();
  }

 private:
  void record(jitlink::LinkGraph& graph) {
    for (const jitlink::Symbol* symbol : graph.defined_symbols()) {
      if (symbol->hasName() && *symbol->getName() == entry_) {
        linked_.image.entry_offset = symbol->getAddress().getValue() - image_start;
      }
    }
    for (const jitlink::Block* block : graph.blocks()) {
      for (const jitlink::Edge& edge : block->edges()) {
        // Each architecture numbers its kinds of edge, and all call this one the same.
        if (llvm::StringRef(graph.getEdgeKindName(edge.getKind())) == "Pointer64") {
          record_pointer(*block, edge, linked_.image);
        }
      }
    }
  }

  Linked& linked_;
  ImageMemory& memory_;
  llvm::StringRef entry_;
};

}  // namespace

Image link_image(std::string_view object, std::string_view entry) {
  // The linker frees the graph before the last of its references to imports' names.
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  auto graph = jitlink::createLinkGraphFromObject(llvm::MemoryBufferRef(object, "kernel"), names);
  if (!graph) ir::internal_error(llvm::toString(graph.takeError()));
  Linked linked;
  ImageMemory memory(linked.image.bytes);
  jitlink::link(std::move(*graph), std::make_unique<ImageLinker>(linked, memory, entry));
  if (!linked.error.empty()) ir::internal_error(linked.error);
  return std::move(linked.image);
}

}  // namespace crosswarp::cpu
