#include "linkclash/policy/saved.hpp"

#include <map>
#include <nlohmann/json.hpp>

#include "linkclash/base/error.hpp"
#include "linkclash/base/host_files.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/severity.hpp"
#include "linkclash/source/tree.hpp"

namespace linkclash::policy {
namespace {

using nlohmann::json;

constexpr int schema = 1;

/// The value of a key that may be missing or null.
const json* member(const json& object, const char* key, json::value_t type, std::string_view in_words) {
  if (!object.is_object()) fail("expected an object with '", key, "'");
  const auto found = object.find(key);
  if (found == object.end() || found->is_null()) return nullptr;
  if (found->type() != type) fail("'", key, "' must be ", in_words);
  return &*found;
}

std::string text(const json& object, const char* key) {
  const json* value = member(object, key, json::value_t::string, "a string");
  return value != nullptr ? value->get_ref<const std::string&>() : "";
}

std::string required_text(const json& object, const char* key) {
  std::string value(trim(text(object, key)));
  if (value.empty()) fail("an entry has no '", key, "'");
  return value;
}

bool flag(const json& object, const char* key, bool fallback) {
  const json* value = member(object, key, json::value_t::boolean, "true or false");
  return value != nullptr ? value->get<bool>() : fallback;
}

int number(const json& object, const char* key) {
  const json* value = member(object, key, json::value_t::number_unsigned, "a whole number");
  return value != nullptr ? static_cast<int>(std::min<std::uint64_t>(value->get<std::uint64_t>(), INT32_MAX)) : 0;
}

const json::array_t& list(const json& object, const char* key) {
  static const json::array_t none;
  const json* value = member(object, key, json::value_t::array, "a list");
  return value != nullptr ? value->get_ref<const json::array_t&>() : none;
}

std::vector<std::string> texts(const json& object, const char* key) {
  std::vector<std::string> result;
  for (const json& item : list(object, key)) {
    if (!item.is_string()) fail("'", key, "' must be a list of strings");
    result.push_back(item.get_ref<const std::string&>());
  }
  return result;
}

Finding read_finding(const json& object) {
  Finding finding;
  finding.rule = lower(required_text(object, "rule"));
  finding.fingerprint = lower(required_text(object, "fingerprint"));
  const std::optional<Severity> severity = parse_severity(required_text(object, "severity"));
  if (!severity) fail("'severity' must be error, warning or note");
  finding.severity = *severity;
  finding.confidence = parse_confidence(text(object, "confidence")).value_or(Confidence::high);
  finding.message = text(object, "message");
  finding.effect = text(object, "effect");
  finding.fix = text(object, "fix");
  finding.packages = texts(object, "packages");
  finding.files = texts(object, "files");
  finding.symbols = texts(object, "symbols");
  finding.bad_order = texts(object, "bad_order");
  finding.safe_order = texts(object, "safe_order");
  finding.every_order_fails = flag(object, "every_order_fails", false);
  for (const json& chain : list(object, "chains"))
    finding.chains.push_back({texts(chain, "steps"), text(chain, "remark")});
  for (const json& line : list(object, "details")) finding.details.push_back({text(line, "label"), text(line, "text")});
  if (const json* location = member(object, "location", json::value_t::object, "an object")) {
    finding.location = Location{text(*location, "file"), number(*location, "line")};
  }
  finding.environment = text(object, "environment");
  if (const json* versions = member(object, "versions", json::value_t::object, "an object")) {
    for (const auto& item : versions->items()) finding.versions[item.key()] = text(*versions, item.key().c_str());
  }
  if (const json* witness = member(object, "witness", json::value_t::object, "an object")) {
    finding.witness = Witness{text(*witness, "conflict"), text(*witness, "reach"), texts(*witness, "path"),
                              text(*witness, "difference")};
  }
  for (const std::string& former : texts(object, "former_fingerprints"))
    finding.former_fingerprints.push_back(lower(trim(former)));
  return finding;
}

Component read_component(const json& object) {
  return {required_text(object, "name"),  text(object, "version"), text(object, "linkage") == "static",
          flag(object, "exported", true), text(object, "path"),    text(object, "package")};
}

json parse(const std::string& path) {
  const std::string content = read_host_file(path);
  if (has_utf16_mark(content)) fail(path, ":1: this file is UTF-16, and JSON must be saved as UTF-8");
  try {
    return json::parse(content);
  } catch (const json::parse_error& error) {
    const std::string_view read = std::string_view(content).substr(0, error.byte);
    const std::string_view words = error.what();
    fail(path, ':', std::max<std::size_t>(1, split_lines(read).size()), ": not valid JSON: ",
         contains(content, "\n<<<<<<< ") ? "it holds a merge conflict" : words.substr(words.find(": ") + 2, 200));
  } catch (const json::out_of_range&) {
    fail(path, ": not valid JSON: a number is too large");
  }
}

Report read_document(const std::string& path, std::string_view kind, std::initializer_list<const char*> required) {
  const json document = parse(path);
  try {
    const int version = number(document, "schema");
    if (version == 0) fail("it has no 'schema'");
    if (version != schema) fail("it has schema ", version, ", and this release reads ", schema, "; upgrade linkclash");
    for (const char* key : required) {
      if (member(document, key, json::value_t::array, "a list") == nullptr) fail("it has no '", key, "'");
    }
    Report report;
    for (const json& item : list(document, "findings")) report.findings.push_back(read_finding(item));
    for (const json& item : list(document, "components")) report.components.push_back(read_component(item));
    report.unread = texts(document, "unread");
    if (!flag(document, "complete", true) && report.complete()) report.unread.push_back(concat("files of ", path));
    return report;
  } catch (const Error& error) {
    fail("cannot use ", path, " as ", kind, ": ", error.what());
  }
}

}  // namespace

bool is_saved_report(const std::string& path) {
  if (!host_file_exists(path)) return false;
  const auto host = source::host_tree();
  const std::string absolute = join_path(current_folder(), path);
  // No target can be a pipe, and looking into one would use it up.
  if (lower(path).ends_with(".json") || !host->is_file(absolute)) return true;
  const std::string head = host->head(absolute, 256);
  return trim(without_mark(head)).starts_with('{') || has_utf16_mark(head);
}

Report read_report(const std::string& path) {
  return read_document(path, "a report of `scan --format json`", {"findings", "components"});
}

std::vector<Finding> read_baseline(const std::string& path) {
  if (!host_file_exists(path)) fail("the baseline ", path, " does not exist; --write-baseline creates one");
  return read_document(path, "a baseline", {"findings"}).findings;
}

void write_baseline(const std::string& path, const std::vector<Finding>& findings) {
  std::map<std::string, const Finding*> sorted;
  for (const Finding& finding : findings) {
    const Finding*& kept = sorted[concat(finding.rule, ' ', finding.fingerprint)];
    if (kept == nullptr || kept->severity < finding.severity) kept = &finding;
  }
  json document;
  document["schema"] = schema;
  document["findings"] = json::array();
  for (const auto& [key, finding] : sorted) {
    json entry;
    entry["fingerprint"] = finding->fingerprint;
    if (!finding->former_fingerprints.empty()) entry["former_fingerprints"] = finding->former_fingerprints;
    entry["message"] = finding->message;
    entry["rule"] = finding->rule;
    entry["severity"] = std::string(to_string(finding->severity));
    document["findings"].push_back(std::move(entry));
  }
  // A CI runner that is shown the file would take "##[" for a command. The escape reads back the same.
  const std::string content = document.dump(2, ' ', true, json::error_handler_t::replace);
  replace_host_file(path, replace_all(content, "##", "\\u0023\\u0023") + '\n');
}

}  // namespace linkclash::policy
