// Routes operator new and delete to mimalloc. Batches are made on one thread and freed on another,
// which it handles without locks.
#include "freshet/engine/base/allocator.hpp"

#include <dlfcn.h>
#include <mimalloc.h>
#include <sys/mman.h>
#include <unistd.h>

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
#include <mimalloc-new-delete.h>

// RocksDB asks this of blocks from operator new, on which the C library's version would crash.
extern "C" std::size_t malloc_usable_size(void* block) noexcept {
  if (mi_is_in_heap_region(block)) return mi_usable_size(block);
  static auto* const from_c_library =
      reinterpret_cast<std::size_t (*)(void*)>(dlsym(RTLD_NEXT, "malloc_usable_size"));
  return from_c_library(block);
}
#endif

namespace freshet::engine {
namespace {

/// mimalloc reserves its first arena before main(), and fills it before any other. It does not say
/// where that is, but a block of nearly its size lies in it, and advice outlasts the block.
void advise_first_arena() {
  const std::size_t bytes = mi_option_get_size(mi_option_arena_reserve) / 8 * 7;
  void* const block = mi_malloc_aligned(bytes, static_cast<std::size_t>(::getpagesize()));
  if (block == nullptr) return;
  ::madvise(block, bytes, MADV_HUGEPAGE);
  mi_free(block);
}

}  // namespace

void tune_allocator(std::size_t memory_bytes) {
  // Huge pages and idle ones cost up to some hundred megabytes, which a small setting lacks.
  constexpr std::size_t roomy = std::size_t{2} << 30;
  if (memory_bytes < roomy) return;

  // Buffers empty and fill again with each checkpoint, and the kernel would clear them each time.
  constexpr long keep_idle_milliseconds = 20'000;
  mi_option_set(mi_option_purge_delay, keep_idle_milliseconds);

  // Only address space, until it is used. Huge pages spare large state most of its TLB misses.
  advise_first_arena();
  void* const arena = ::mmap(nullptr, memory_bytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (arena == MAP_FAILED) return;
  ::madvise(arena, memory_bytes, MADV_HUGEPAGE);
  mi_manage_os_memory(arena, memory_bytes, /*is_committed=*/true, /*is_pinned=*/false,
                      /*is_zero=*/true, /*numa_node=*/-1);
}

}  // namespace freshet::engine
