// Jupyter notebooks as Python source.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace linkclash::python {

struct Cell {
  std::string code;    ///< With IPython's magics turned into Python or left out, line for line.
  int first_line = 1;  ///< In the notebook's file.
};

/// The code cells. Throws Error for what is not a notebook.
std::vector<Cell> notebook_cells(std::string_view content);

}  // namespace linkclash::python
