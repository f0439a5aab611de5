// Where values live.
#pragma once

#include <deque>
#include <unordered_set>

#include "part.hpp"

namespace linkclash::python {

/// Makes and changes values. A change in a trial is undone when the trial ends.
class Heap : public Part {
 public:
  using Part::Part;

  Value text(std::string_view content, Type type = Type::text);
  Value path(std::string_view content);
  Value list(std::vector<Value> items, Type type = Type::list, bool partial = false);
  Value texts(const std::vector<std::string>& items, Type type = Type::text);
  Table& new_table();
  Value dict() { return {Type::dict, &new_table()}; }
  /// An object whose methods are the models named `model`.METHOD.
  Value record(std::string_view model, std::initializer_list<Keyword> attributes = {});
  Value bind(const Value& function, Call given, Type type = Type::method);
  Value external(std::string_view owner, std::string_view name);
  Source& parse(std::string_view path, std::string_view code);
  List& change(const Value& sequence);
  Table& change(Table& table);
  void store(Table& table, const Value& key, const Value& value);
  Namespace& new_scope(Namespace* outer);
  void release(Namespace& scope);
  Instance& keep(const Instance& instance) { return instances_.emplace_back(instance); }
  Function& keep(Function function) { return functions_.emplace_back(std::move(function)); }
  Class& keep(Class type) { return classes_.emplace_back(std::move(type)); }
  Namespace& keep(Namespace scope) { return scopes_.emplace_back(std::move(scope)); }

 private:
  Arena arena_;
  std::unordered_set<std::string_view> external_names_;
  std::deque<List> lists_;
  std::deque<Table> tables_;
  std::deque<Namespace> scopes_;
  std::vector<Namespace*> spare_scopes_;
  std::deque<Function> functions_;
  std::deque<Class> classes_;
  std::deque<Instance> instances_;
  std::deque<Method> methods_;
  std::deque<Source> sources_;
};

}  // namespace linkclash::python
