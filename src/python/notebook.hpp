// Jupyter notebooks as Python source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkclash::python {

/// One source for each code cell, with IPython's magics turned into Python or left out. Each line of code keeps the
/// number that it has in the notebook's file. Throws Error for what is not a notebook.
std::vector<std::string> notebook_cells(std::string_view content);

}  // namespace linkclash::python
