#include "linkclash/report/order.hpp"

#include "../coverage.hpp"

namespace linkclash::cli {
namespace {

struct Flags {
  Session session;
  std::vector<std::string> imports;
  std::string format;
};

int run_order(Flags& flags, const report::Style& style) {
  audit::Subject& subject = flags.session.subject_with(flags.imports);
  const advice::ImportOrder order = advice::safe_order(*subject.trials, subject.findings, flags.imports);
  const report::Unchecked unchecked = unchecked_by(flags.session.audit(), {&subject});
  const std::string output =
      flags.format == "json" ? report::order_json(order, unchecked) : report::order_text(order, unchecked, style);
  return conclude(flags.session, {flags.format, output, order.exists() ? passed : found}, unchecked, style);
}

}  // namespace

Command order_command() {
  const auto flags = std::make_shared<Flags>();
  Command command{
      .name = "order",
      .summary = "Give a safe import order, or say why there is none",
      .description = {"Prints one order that avoids every clash which an order can avoid. The exit status is 1 when no "
                      "order is safe."},
      .options = {flags->session.targets_argument(),
                  list_option("--import", "MODULE,...", "The modules to order; with none, all whose order matters",
                              flags->imports),
                  format_option(flags->format, {"text", "json"}), flags->session.environment_option()},
      .examples = {{"order .venv --import torch,onnx,sklearn", "Put these imports in an order that works"}},
      .run = [flags](const report::Style& style) { return run_order(*flags, style); },
  };
  flags->session.add_options(command);
  return command;
}

}  // namespace linkclash::cli
