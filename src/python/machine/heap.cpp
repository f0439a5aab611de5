// Nothing is freed until the analyser ends, so each allocation costs fuel, and the budget bounds the memory too.
#include <utility>

#include "../models/models.hpp"
#include "analyser.hpp"

namespace linkclash::python {

Value Heap::text(std::string_view content, Type type) {
  // A short string is kept whatever the fuel, because it may be a name that a module is set up with.
  constexpr std::size_t always_kept = 4096;
  if (!py_.budget.spend(content.size() / Budget::bytes_a_step) && content.size() > always_kept) return {};
  // The tree's paths have one kind of separator.
  if (content.starts_with('/') && target_.is_windows()) return {type, arena_.keep(replace_all(content, "\\", "/"))};
  return content.empty() ? Value(type, "") : Value(type, arena_.keep(content));
}

Value Heap::path(std::string_view content) {
  // pathlib drops "." and doubled slashes, and keeps "..".
  std::string clean = content.starts_with('/') ? "/" : "";
  for (const std::string_view part : split(content, '/')) {
    if (!part.empty() && part != ".") clean.append(clean.empty() || clean == "/" ? "" : "/").append(part);
  }
  return text(clean.empty() ? "." : clean, Type::path);
}

Value Heap::list(std::vector<Value> items, Type type, bool partial) {
  py_.budget.spend(items.size() / 2);
  return {type, &lists_.emplace_back(List{{partial, run_->epoch}, std::move(items)})};
}

Value Heap::texts(const std::vector<std::string>& items, Type type) {
  std::vector<Value> values;
  for (const std::string& item : items) values.push_back(text(item, type));
  return list(std::move(values));
}

Table& Heap::new_table() {
  Table& table = tables_.emplace_back();
  table.epoch = run_->epoch;
  return table;
}

Value Heap::record(std::string_view model, std::initializer_list<Keyword> attributes) {
  Table& table = new_table();
  for (const Keyword& attribute : attributes) table.set(attribute.name, attribute.value);
  return {Type::instance, &instances_.emplace_back(Instance{nullptr, model, &table})};
}

Value Heap::bind(const Value& function, Call given, Type type) {
  py_.budget.spend(2);
  return {type, &methods_.emplace_back(Method{function, std::move(given)})};
}

Value Heap::external(std::string_view owner, std::string_view name) {
  constexpr std::size_t longest_name = 120;
  if (owner.size() + name.size() > longest_name) return {};
  const std::string full = concat(canonical_module(owner), '.', name);
  auto known = external_names_.find(full);
  if (known == external_names_.end()) known = external_names_.insert(arena_.keep(full)).first;
  const Model constant = find_constant(*known);
  return constant != nullptr ? constant(py_, {.spelling = *known}) : Value(Type::external, *known);
}

Source& Heap::parse(std::string_view path, std::string_view code) {
  return sources_.emplace_back(path, Blob::of(std::string(py_.budget.spend(code.size() / 4) ? code : "")));
}

List& Heap::change(const Value& sequence) {
  List& changed = sequence.as<List>();
  if (run_->trials > 0 && changed.epoch != run_->epoch) {
    py_.budget.spend(changed.items.size() / Budget::bytes_a_step);
    run_->undo.emplace_back([&changed, saved = changed] { changed = saved; });
    changed.epoch = run_->epoch;
  }
  changed.partial = changed.partial || run_->doubt > 0;
  return changed;
}

Table& Heap::change(Table& table) {
  if (run_->trials > 0 && table.epoch != run_->epoch) {
    py_.budget.spend(table.size() / Budget::bytes_a_step);
    run_->undo.emplace_back([&table, saved = table] { table = saved; });
    table.epoch = run_->epoch;
  }
  return table;
}

void Heap::store(Table& table, const Value& key, const Value& value) {
  // A tuple as a key would need comparing by content.
  if (key.is(Type::unknown) || key.is_sequence()) {
    change(table).partial = true;
  } else {
    change(table).set(key, value.guessed_if(run_->doubt > 0));
  }
}

Namespace& Heap::new_scope(Namespace* outer) {
  Namespace* scope = nullptr;
  if (spare_scopes_.empty()) {
    scope = &scopes_.emplace_back(Namespace{&new_table()});
  } else {
    scope = spare_scopes_.back();
    spare_scopes_.pop_back();
    scope->variables->clear();
    scope->variables->epoch = run_->epoch;
    scope->declarations.clear();
  }
  scope->outer = outer;
  scope->module = outer != nullptr ? outer->module : run_->module;
  scope->source = outer != nullptr ? outer->source : nullptr;
  return *scope;
}

void Heap::release(Namespace& scope) {
  if (scope.captured) {
    if (scope.outer != nullptr) scope.outer->captured = true;
  } else {
    spare_scopes_.push_back(&scope);
  }
}

}  // namespace linkclash::python
