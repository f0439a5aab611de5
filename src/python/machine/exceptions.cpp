// try and raise. An exception is only the name of its type.
#include <utility>

#include "analyser.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t first_handler = 3;

std::string_view base_of(std::string_view type) {
  static constexpr std::pair<std::string_view, std::string_view> bases[] = {
      {"PackageNotFoundError", "ModuleNotFoundError"},
      {"ModuleNotFoundError", "ImportError"},
      {"FileNotFoundError", "OSError"},
      {"KeyError", "LookupError"},
      {"IndexError", "LookupError"},
      {"Exception", "BaseException"},
      {"BaseException", ""}};
  for (const auto& [derived, base] : bases) {
    if (derived == type) return base;
  }
  return "Exception";
}

bool names_type(const Node& written, std::string_view type) {
  if (written.is(Syntax::empty)) return true;
  if (written.is(Syntax::tuple)) {
    const auto members = written.children();
    return std::any_of(members.begin(), members.end(), [&](const Node& member) { return names_type(member, type); });
  }
  std::string_view name = final_name(written);
  if (name == "IOError" || name == "EnvironmentError") name = "OSError";
  while (!type.empty() && type != name) type = base_of(type);
  return !type.empty();
}

/// The handler that catches `type` and goes on. One that ends by raising only rewords the error.
const Node* handler_for(const Node& statement, std::string_view type) {
  for (const Node& handler : statement.children().subspan(first_handler)) {
    if (names_type(handler[0], type)) return ends_in_failure(handler[1]) ? nullptr : &handler;
  }
  return nullptr;
}

bool catches(const Guard& guard, std::string_view type) {
  if (guard.node == nullptr) return guard.type == type;
  if (guard.node->is(Syntax::try_statement)) return handler_for(*guard.node, type) != nullptr;
  const auto types = guard.node->children().subspan(1);
  return std::any_of(types.begin(), types.end(), [&](const Node& written) { return names_type(written, type); });
}

}  // namespace

bool ends_in_failure(const Node& block) {
  if (block.size == 0) return false;
  const Node& last = block.last();
  return last.is(Syntax::raise) ||
         (last.is(Syntax::call) && (final_name(last) == "exit" || final_name(last) == "_exit"));
}

bool Exceptions::raise(std::string_view type) {
  if (std::none_of(run_->guards.begin(), run_->guards.end(),
                   [&](const Guard& guard) { return catches(guard, type); })) {
    return false;
  }
  run_->raised = type;
  return true;
}

/// It is a guess that the innermost try statement's import works, and so is whatever the statement goes on to do.
void Exceptions::doubt_success() {
  if (run_->guards.empty() || run_->guards.back().frame != run_->frame || !catches(run_->guards.back(), "ImportError"))
    return;
  ++run_->doubt;
  ++run_->guards.back().doubt;
}

Flow Exceptions::execute_raise(const Node& node) {
  // `raise error` passes on what was caught, and a class is spelt with a capital.
  std::string_view type = final_name(node[0]);
  if (type.empty() || (node[0].is(Syntax::name) && type[0] >= 'a')) type = run_->frame->handling;
  if (type.empty()) type = "Exception";
  if (raise(type)) return Flow::raise;
  if (!run_->frame->is_function) {
    if (type == "ImportError" || type == "ModuleNotFoundError") py_.imports.mark_failure({});
    return Flow::next;
  }
  run_->frame->result = {};
  return Flow::leave_function;
}

Flow Exceptions::execute_handler(const Node& handler, std::string_view type) {
  if (!handler.text().empty()) py_.expressions.set_variable(handler.text(), {});
  const std::string_view outer = std::exchange(run_->frame->handling, type);
  const Flow flow = py_.statements.execute_block(handler[1]);
  run_->frame->handling = outer;
  return flow;
}

/// Whether a native file loads is for the loader to say, so the operations from `first` on become an attempt, and
/// what the handler would do becomes its fallback.
void Exceptions::record_attempt(const Guard& guard, std::size_t first, bool with_fallback) {
  Operations& operations = *run_->operations;
  const auto begin = operations.begin() + static_cast<std::ptrdiff_t>(first);
  std::string_view type;
  for (const Operation& operation : std::span(begin, operations.end())) {
    if (operation.kind == Operation::Kind::open_library && catches(guard, "OSError")) type = "OSError";
    if (operation.module != nullptr && type.empty() && catches(guard, "ImportError")) type = "ImportError";
  }
  if (type.empty()) return;
  Operation attempt{.kind = Operation::Kind::attempt, .where = begin->where};
  attempt.body.assign(std::make_move_iterator(begin), std::make_move_iterator(operations.end()));
  operations.resize(first);
  // Nothing but a broken Python fails to load its own modules, so that fallback is not worth its analysis.
  const bool is_standard = std::all_of(attempt.body.begin(), attempt.body.end(), [&](const Operation& operation) {
    return operation.module != nullptr && py_.registry.state_of(*operation.module).is_standard;
  });
  const Node* handler = guard.node->is(Syntax::try_statement) ? handler_for(*guard.node, type) : nullptr;
  if (with_fallback && handler != nullptr && !is_standard && handler->has(Trait::imports | Trait::calls)) {
    attempt.fallback = py_.recorder.trial([&] { execute_handler(*handler, type); });
  }
  py_.recorder.emit(std::move(attempt));
  py_.recorder.start_stretch();
}

Flow Exceptions::execute_guarded(Guard& guard, const Node& block) {
  guard.frame = run_->frame;
  run_->guards.push_back(guard);
  const Flow flow = py_.statements.execute_block(block);
  guard = run_->guards.back();
  run_->guards.pop_back();
  return flow;
}

Flow Exceptions::execute_suppressed(const Node& suppress, const Node& block) {
  const std::size_t first = run_->operations->size();
  Guard guard{&suppress};
  const Flow flow = execute_guarded(guard, block);
  run_->doubt -= guard.doubt;
  record_attempt(guard, first);
  if (flow != Flow::raise || !catches({&suppress}, run_->raised)) return flow;
  run_->raised = {};
  return Flow::next;
}

/// Code that is not followed may raise anything. A failure to load is the loader model's to decide, though.
void Exceptions::try_other_handlers(const Node& node) {
  for (const Node& handler : node.children().subspan(first_handler)) {
    const bool is_for_loads = names_type(handler[0], "OSError") || names_type(handler[0], "ModuleNotFoundError");
    if (!is_for_loads && !ends_in_failure(handler[1]) && py_.lookahead.leads_to_load(handler[1]))
      py_.statements.try_out(handler[1], [&] { execute_handler(handler, "Exception"); }, 0);
  }
}

Flow Exceptions::execute_try(const Node& node) {
  const std::size_t first = run_->operations->size();
  Guard guard{&node};
  Flow flow = execute_guarded(guard, node[0]);
  // The handlers do not see what the else block raises.
  const bool is_caught = flow == Flow::raise;
  if (flow == Flow::next) flow = py_.statements.execute_block(node[1]);
  // A handler that would have jumped leaves the rest of the function in doubt.
  if (!run_->frame->is_function || !node.has(Trait::jumps)) run_->doubt -= guard.doubt;
  const std::string_view type = std::exchange(run_->raised, {});
  const Node* handler = type.empty() ? nullptr : handler_for(node, type);
  if (handler != nullptr && is_caught) {
    record_attempt({&node}, first, false);
    flow = execute_handler(*handler, type);
  } else {
    record_attempt({&node}, first);
    if (type.empty()) try_other_handlers(node);
    run_->raised = type;
  }
  const std::string_view passing = std::exchange(run_->raised, {});
  const Flow last = py_.statements.execute_block(node[2]);
  if (last != Flow::next) return last;
  run_->raised = passing;
  return flow;
}

}  // namespace linkclash::python
