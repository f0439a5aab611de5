// Internal. The thread pool.
#pragma once

#include <cstddef>
#include <functional>

namespace linkclash {

/// How many threads may work at once; 0 means one for each core.
void set_jobs(unsigned count);
unsigned jobs();

/// Calls `work` for each index below `count`, and returns when all are done. Calls may nest.
/// If some throw, the exception of the lowest index is thrown here.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& work);

}  // namespace linkclash
