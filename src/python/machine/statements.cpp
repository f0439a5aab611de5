#include <utility>

#include "../models/models.hpp"
#include "analyser.hpp"

namespace linkclash::python {
namespace {

bool leaves(Flow flow) { return flow == Flow::leave_function || flow == Flow::raise; }

Node block_of(std::span<const Node> code) {
  Node block{.kind = Syntax::block, .size = static_cast<std::uint32_t>(code.size()), .first = code.data()};
  for (const Node& node : code) {
    if (!node.is_definition()) block.traits |= node.traits;
  }
  return block;
}

bool returns(const Node& code) {
  return code.is(Syntax::return_statement) || (code.has(Trait::jumps) && std::ranges::any_of(code.children(), returns));
}

}  // namespace

Flow Statements::execute_block(const Node& block) {
  const int doubt = run_->doubt;
  for (const Node& statement : block.children()) {
    Frame& frame = *run_->frame;
    // Each top-level statement has its own budget, so one that is too costly does not take the rest with it.
    const bool is_outermost = run_->calls == 0 && frame.loops == 0;
    if (is_outermost) {
      py_.budget.start_statement(statement);
    } else if (run_->fuel <= 0) {
      frame.result = {};
      return frame.is_function ? Flow::leave_function : Flow::leave_loop;
    }
    frame.offset = statement.offset;
    const Flow flow = execute(statement);
    if (is_outermost && run_->fuel <= 0) report_cut(statement);
    const bool is_raising = !run_->raised.empty();
    if (!is_raising && (flow == Flow::next || !(frame.is_function || frame.loops > 0))) continue;
    skip_rest({&statement + 1, block.children().data() + block.size}, run_->doubt > doubt && !is_raising);
    return is_raising ? Flow::raise : flow;
  }
  return Flow::next;
}

/// The statements inside an `if`, `try` or `with` have budgets of their own, and an import statement needs none.
void Statements::report_cut(const Node& statement) {
  const bool is_simple =
      statement.kind < Syntax::import || statement.is(Syntax::for_statement) || statement.is(Syntax::while_statement);
  const bool leads_to_load = is_simple && py_.lookahead.leads_to_load(statement);
  run_->frame->offset = statement.offset;
  if (leads_to_load || (is_simple && statement.has(Trait::imports))) py_.budget.give_up("a statement", leads_to_load);
}

/// What comes after a jump. If a guess led to the jump, it may run after all.
void Statements::skip_rest(std::span<const Node> rest, bool is_guess) {
  if (rest.empty() || run_->fuel <= 0) return;
  if (!is_guess) {
    rule_out(rest);
    return;
  }
  const Node block = block_of(rest);
  try_out(block, [&] { execute_block(block); }, 0);
}

void Statements::rule_out(std::span<const Node> code) {
  if (!py_.lookahead.has_loaders(*py_.scope().module)) return;
  for (const Node& node : code) py_.surveyor.account_for(node);
}

Flow Statements::execute(const Node& node) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep()) return Flow::next;
  py_.budget.spend(1);
  switch (node.kind) {
    case Syntax::if_statement:
      return execute_if(node, 0, 0);
    case Syntax::for_statement:
      return execute_for(node);
    case Syntax::while_statement:
      return execute_while(node);
    case Syntax::try_statement:
      return py_.exceptions.execute_try(node);
    case Syntax::with_statement:
      return execute_with(node);
    case Syntax::match_statement:
      return execute_match(node);
    case Syntax::raise:
      return py_.exceptions.execute_raise(node);
    case Syntax::break_statement:
      return Flow::leave_loop;
    case Syntax::continue_statement:
      return Flow::continue_loop;
    case Syntax::return_statement:
      run_->frame->result = node[0].is(Syntax::empty) ? Value::none() : py_.expressions.evaluate(node[0]);
      run_->frame->result = run_->frame->result.guessed_if(run_->doubt > 0);
      return Flow::leave_function;
    case Syntax::assign: {
      const Value value = py_.expressions.evaluate(node.last());
      for (const Node& target : node.children().first(node.size - 1)) assign(target, value);
      break;
    }
    case Syntax::augment:
      execute_augment(node);
      break;
    case Syntax::del:
      assign(node[0], Value::unbound());
      break;
    case Syntax::import:
      py_.imports.execute_import(node);
      break;
    case Syntax::import_from:
      py_.imports.execute_import_from(node);
      break;
    case Syntax::function:
    case Syntax::class_definition:
      py_.definitions.execute_definition(node);
      break;
    case Syntax::global:
      add_once(py_.scope().declarations, &node);
      break;
    case Syntax::string:
    case Syntax::raw_string:
      break;
    default:
      py_.expressions.evaluate(node);
  }
  return Flow::next;
}

Flow Statements::execute_if(const Node& node, std::size_t first, std::uint32_t choice) {
  for (; first + 1 < node.size; first += 2) {
    const Truth truth = truth_of(py_.expressions.evaluate(node[first]));
    if (!run_->raised.empty()) return Flow::raise;
    if (truth.guessed) return execute_guessed_if(node, first, truth.value, choice);
    rule_out(truth.value ? node.children().subspan(first + 2) : node.children().subspan(first + 1, 1));
    if (truth.value) return execute_block(node[first + 1]);
  }
  return execute_block(node.last());
}

Flow Statements::execute_guessed_if(const Node& node, std::size_t first, bool guess, std::uint32_t choice) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep()) return Flow::next;
  const Node& body = node[first + 1];
  const auto others = node.children().subspan(first + 2);
  const auto run_branch = [&](bool taken) { return taken ? execute_block(body) : execute_if(node, first + 2, choice); };
  // The import is known to succeed, so a branch that fails is not the one taken.
  if (ends_in_failure(body)) return run_branch(false);
  if (others.size() == 1 && ends_in_failure(others[0])) return run_branch(true);

  const Node skipped = guess ? block_of(others) : body;
  choice = pass_over(skipped, [&] { run_branch(!guess); }, choice);
  const std::size_t first_taken = run_->operations->size();
  ++run_->doubt;
  const Flow flow = run_branch(guess);
  py_.recorder.mark_taken(first_taken, choice);
  // When either way jumps, the guess also decides whether what follows runs. The function or loop ends that doubt.
  const bool jumps = skipped.has(Trait::jumps) || (flow != Flow::next && flow != Flow::raise);
  if (!jumps || !(run_->frame->is_function || run_->frame->loops > 0)) --run_->doubt;
  return flow;
}

/// Code that may run but is not taken to: what it loads is possible later, and what it assigns is in doubt.
std::uint32_t Statements::pass_over(const Node& skipped, const std::function<void()>& work, std::uint32_t choice) {
  choice = try_out(skipped, work, choice);
  doubt_assignments(skipped);
  return choice;
}

std::uint32_t Statements::try_out(const Node& skipped, const std::function<void()>& work, std::uint32_t choice) {
  const bool is_thorough = py_.scope().module->is_own || run_->surveying;
  if (!is_thorough) py_.imports.name_skipped(skipped);
  if (!(is_thorough && skipped.has(Trait::imports | Trait::calls)) && !py_.lookahead.leads_to_load(skipped))
    return choice;
  const bool was_surveying = std::exchange(run_->surveying, true);
  Operations operations = py_.recorder.trial(work);
  run_->surveying = was_surveying;
  return py_.recorder.add_alternative(std::move(operations), choice);
}

void Statements::doubt_assignments(const Node& node) {
  const auto doubt = [&](std::string_view name) {
    const Value value = py_.scope().variables->get(name);
    py_.expressions.set_variable(name, value.or_else({}).guessed_if(true));
  };
  for (const Node& child : node.children()) {
    if (child.is_definition()) {
      doubt(defined_name(child));
    } else if (child.is(Syntax::alias)) {
      if (child.text() == "*") py_.heap.change(*py_.scope().variables).partial = true;
      if (child.size > 0 || node.is(Syntax::import_from)) doubt(child.size > 0 ? child[0].text() : child.text());
    } else if (child.is(Syntax::assign) || child.is(Syntax::augment)) {
      const auto names = child[0].is(Syntax::tuple) ? child[0].children() : child.children().first(child.size - 1);
      for (const Node& name : names) {
        if (name.is(Syntax::name)) doubt(name.text());
      }
    } else if (child.kind >= Syntax::block && child.kind < Syntax::return_statement && py_.budget.spend(1)) {
      doubt_assignments(child);
    }
  }
}

Flow Statements::iterate(const Node& loop, std::span<const Value> items) {
  for (; !items.empty() && !py_.stopped(); items = items.subspan(1)) {
    const std::size_t first = run_->operations->size();
    assign(loop[0], items[0]);
    const Flow flow = execute_block(loop[2]);
    if (flow != Flow::leave_loop && !leaves(flow)) continue;
    // A loop that stops at the first library that opens falls back on its other candidates.
    for (std::size_t index = first; index < run_->operations->size() && flow != Flow::raise; ++index) {
      const Operations& body = (*run_->operations)[index].body;
      if (body.empty() || body[0].kind != Operation::Kind::open_library) continue;
      const Operations rest = py_.recorder.trial([&] { iterate(loop, items.subspan(1)); });
      Operations& fallback = (*run_->operations)[index].fallback;
      fallback.insert(fallback.end(), rest.begin(), rest.end());
      break;
    }
    return flow;
  }
  return Flow::next;
}

Flow Statements::execute_for(const Node& node) {
  const List items = py_.operators.items_of(py_.expressions.evaluate(node[1]));
  Frame& frame = *run_->frame;
  const int doubt = run_->doubt;
  ++frame.loops;
  const Flow flow = iterate(node, items.items);
  if (items.partial && flow == Flow::next && !py_.stopped()) {
    assign(node[0], {});
    if (items.items.empty() && node[2].has(Trait::loads)) {
      // One round in doubt, so that the load is at least reported as unresolved.
      ++run_->doubt;
      execute_block(node[2]);
      --run_->doubt;
    } else {
      pass_over(node[2], [&] { execute_block(node[2]); });
    }
    // One of the rounds that are not known may have ended the function.
    if (frame.is_function && returns(node[2])) ++run_->doubt;
  }
  --frame.loops;
  if (!frame.is_function) run_->doubt = doubt;
  if (!items.partial && items.items.empty()) rule_out(node.children().subspan(2, 1));
  if (flow == Flow::leave_loop) return Flow::next;
  return leaves(flow) || items.partial ? flow : execute_block(node[3]);
}

Flow Statements::execute_while(const Node& node) {
  Frame& frame = *run_->frame;
  const int doubt = run_->doubt;
  Flow flow = Flow::next;
  Truth truth;
  ++frame.loops;
  // A round that needed a guess is the last: the next would guess the same.
  for (int round = 0; round < Budget::most_rounds && run_->doubt == doubt && !py_.stopped(); ++round) {
    truth = truth_of(py_.expressions.evaluate(node[0]));
    if (!truth.value || truth.guessed) break;
    flow = execute_block(node[1]);
    if (flow == Flow::leave_loop || leaves(flow)) break;
    flow = Flow::next;
  }
  if (flow == Flow::next && (truth.value || truth.guessed)) pass_over(node[1], [&] { execute_block(node[1]); });
  --frame.loops;
  if (!frame.is_function) run_->doubt = doubt;
  if (flow == Flow::leave_loop) return Flow::next;
  return leaves(flow) || truth.value || truth.guessed ? flow : execute_block(node[2]);
}

Flow Statements::execute_with(const Node& node) {
  if (node[0].is(Syntax::call) && final_name(node[0]) == "suppress")
    return py_.exceptions.execute_suppressed(node[0], node[2]);
  const Value manager = py_.expressions.evaluate(node[0]);
  if (!run_->raised.empty()) return Flow::raise;
  Frame* const frame = run_->frame;
  const auto outside = std::tuple(run_->calls, run_->doubt, run_->guards);
  std::optional<Flow> flow;
  // The block runs from inside a generator's `yield`, but as it would outside.
  OnYield run_block = [&](const Value& value) {
    if (flow) return;
    const auto inside = std::tuple(run_->frame, run_->calls, run_->doubt, run_->guards);
    run_->frame = frame;
    std::tie(run_->calls, run_->doubt, run_->guards) = outside;
    assign(node[1], value);
    flow = execute_block(node[2]);
    std::tie(run_->frame, run_->calls, run_->doubt, run_->guards) = inside;
  };
  std::string_view raised;
  if (manager.is(Type::context)) {
    OnYield on_yield = [&](const Value& value) {
      run_block(value);
      if (raised.empty()) raised = std::exchange(run_->raised, {});
      py_.budget.refuel(Budget::steps_a_statement);
    };
    py_.calls.call_function(manager.as<Method>().function.as<Function>(), manager.as<Method>().given, &on_yield);
    if (!flow && !run_->raised.empty()) return Flow::raise;
    run_block({});
  } else if (manager.is(Type::instance) && manager.as<Instance>().type != nullptr) {
    run_block(py_.calls.call(py_.attributes.find_attribute(manager, "__enter__"), {}));
    raised = std::exchange(run_->raised, {});
    py_.budget.refuel(Budget::steps_a_statement);
    py_.calls.call_with(py_.attributes.find_attribute(manager, "__exit__"),
                        {Value::none(), Value::none(), Value::none()});
  } else {
    run_block(manager);
  }
  if (!raised.empty()) run_->raised = raised;
  return flow.value_or(Flow::next);
}

Value Statements::matches(const Node& pattern, const Value& subject) {
  const Budget::Deeper deeper(py_.budget);
  if (deeper.too_deep()) return Value::guess(false);
  if (pattern.is(Syntax::name)) {
    assign(pattern, subject);
    return Value::boolean(true);
  }
  if (pattern.is(Syntax::binary) && pattern.text() == "|") {
    const Value left = matches(pattern[0], subject);
    return truth_of(left).value ? left : matches(pattern[1], subject).guessed_if(left.guessed());
  }
  const bool is_sequence = pattern.is(Syntax::tuple) || pattern.is(Syntax::list);
  if (!is_sequence)
    return pattern.has(Trait::calls) ? Value::guess(false)
                                     : py_.operators.compare("==", subject, py_.expressions.evaluate(pattern));
  const List items = py_.operators.items_of(subject);
  if (items.partial || items.items.size() != pattern.size) return Value::guess(false);
  for (std::size_t index = 0; index < pattern.size; ++index) {
    const Value part = matches(pattern[index], items.items[index]);
    if (part.guessed() || !truth_of(part).value) return Value::boolean(false).guessed_if(part.guessed());
  }
  return Value::boolean(true);
}

Flow Statements::execute_match(const Node& node) {
  const Value subject = py_.expressions.evaluate(node[0]);
  bool guessed = subject.guessed();
  for (const Node& option : node.children().subspan(1)) {
    Truth truth = truth_of(matches(option[0], subject));
    guessed = guessed || truth.guessed;
    if (truth.value && !option[1].is(Syntax::empty)) truth = truth_of(py_.expressions.evaluate(option[1]));
    guessed = guessed || truth.guessed;
    if (!truth.value || (guessed && ends_in_failure(option[2]))) {
      if (guessed) pass_over(option[2], [&] { execute_block(option[2]); });
      if (!guessed) rule_out({&option, 1});
      continue;
    }
    if (!guessed) rule_out({&option + 1, node.children().data() + node.size});
    run_->doubt += guessed ? 1 : 0;
    const Flow flow = execute_block(option[2]);
    run_->doubt -= guessed ? 1 : 0;
    return flow;
  }
  return Flow::next;
}

void Statements::execute_augment(const Node& node) {
  const Value left = py_.expressions.evaluate(node[0]);
  const Value right = py_.expressions.evaluate(node[1]);
  if (left.is(Type::list) && node.text() == "+") {
    py_.calls.call_with({Type::external, "list.extend"}, {left, right});
  } else {
    assign(node[0], py_.operators.binary(node.text(), left, right).guessed_if(left.guessed() || right.guessed()));
  }
}

/// An unbound value deletes.
void Statements::assign(const Node& target, const Value& value) {
  if (!run_->raised.empty()) return;
  if (target.is(Syntax::name)) {
    py_.expressions.set_variable(target.text(), value);
  } else if (target.is(Syntax::attribute)) {
    py_.attributes.set_attribute(py_.expressions.evaluate(target[0]), target.text(), value);
  } else if (target.is(Syntax::subscript)) {
    const Value object = py_.expressions.evaluate(target[0]);
    const bool is_whole =
        target[1].is(Syntax::slice) && target[1][0].is(Syntax::empty) && target[1][1].is(Syntax::empty);
    if (object.is(Type::list) && target[1].is(Syntax::slice)) {
      // Any other slice is taken as an insertion at the front, which is how sys.path[0:0] is used.
      List items = value.is_bound() ? py_.operators.items_of(value) : List();
      List& changed = py_.heap.change(object);
      if (!is_whole) items.items.insert(items.items.end(), changed.items.begin(), changed.items.end());
      changed.items = std::move(items.items);
      changed.partial = items.partial || !is_whole;
      py_.budget.spend(changed.items.size());
    } else {
      store_item(object, py_.expressions.evaluate(target[1]), value);
    }
  } else if (target.is(Syntax::tuple) || target.is(Syntax::list)) {
    unpack(target, value);
  }
}

void Statements::store_item(const Value& object, const Value& index, const Value& value) {
  if (object.is(Type::dict)) {
    py_.heap.store(object.as<Table>(), index, value);
  } else if (object.is(Type::list)) {
    auto& items = py_.heap.change(object).items;
    const std::int64_t position = index.number() < 0 ? index.number() + std::ssize(items) : index.number();
    if (!index.is_number() || position < 0 || position >= std::ssize(items)) return;
    items[static_cast<std::size_t>(position)] = value;
    if (!value.is_bound()) items.erase(items.begin() + position);
  } else if (object.is(Type::external)) {
    py_.calls.call_with(py_.heap.external(object.text(), "__setitem__"), {index, value});
  }
}

void Statements::unpack(const Node& targets, const Value& value) {
  const List known = py_.operators.items_of(value);
  const auto names = targets.children();
  const bool has_star = std::any_of(names.begin(), names.end(), [](const Node& name) { return name.is(Syntax::star); });
  const bool fits =
      !known.partial && (has_star ? known.items.size() + 1 >= names.size() : known.items.size() == names.size());
  auto next = known.items.begin();
  for (std::size_t index = 0; index < names.size(); ++index) {
    const Node& name = names[index].is(Syntax::star) ? names[index][0] : names[index];
    Value part = value.is_bound() ? Value() : value;
    if (fits && names[index].is(Syntax::star)) {
      const auto end = std::max(next, known.items.end() - static_cast<std::ptrdiff_t>(names.size() - index - 1));
      part = py_.heap.list({std::exchange(next, end), end});
    } else if (fits && next != known.items.end()) {
      part = *next++;
    }
    assign(name, part.guessed_if(value.guessed()));
  }
}

}  // namespace linkclash::python
