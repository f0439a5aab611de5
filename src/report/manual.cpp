#include "linkclash/report/manual.hpp"

#include "linkclash/base/severity.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/report/json.hpp"

namespace linkclash::report {
namespace {

using ruleset::Rule;

struct Family {
  std::string id;
  std::string title;
  std::vector<const Rule*> rules;
};

std::vector<Family> families_of(const ruleset::RuleSet& rules) {
  std::vector<Family> families = {
      {"loading", "Loading"},
      {"openmp", "OpenMP"},
      {"import-order", "Import order"},
      {"static-copies", "Static copies"},
      {"builds", "Builds"},
      {"installs", "Installs"},
      {"release", "Release"},
      {"policy", "Policy"},
  };
  for (const Rule& rule : rules.rules) {
    auto family = std::ranges::find(families, rule.family, &Family::id);
    if (family == families.end()) family = families.insert(family, {rule.family, rule.family});
    family->rules.push_back(&rule);
  }
  std::erase_if(families, [](const Family& family) { return family.rules.empty(); });
  return families;
}

/// Rules are written as Markdown. Paragraphs and list items are wrapped anew; code and tables keep their lines.
void add_prose(Page& page, std::string_view prose) {
  std::string paragraph;
  const auto finish = [&] {
    if (!paragraph.empty()) page.wrapped(paragraph);
    paragraph.clear();
  };
  bool fenced = false;
  for (const std::string_view line : split_lines(trim(prose))) {
    const bool fence = line.starts_with("```");
    const bool kept = fenced || line.empty() || line.starts_with("    ") || line.starts_with('|');
    if (fence || kept || line.starts_with("- ")) finish();
    if (fence) {
      fenced = !fenced;
    } else if (kept) {
      page.add(fenced ? "    " : "").line(line);
    } else {
      paragraph.append(paragraph.empty() ? "" : " ").append(trim(line));
    }
  }
  finish();
}

Json rule_json(const Rule& rule) {
  return Json::object({
      {"id", rule.id},
      {"family", rule.family},
      {"severity", to_string(rule.severity)},
      {"summary", rule.summary},
      {"explanation", rule.explanation},
      {"fix", rule.fix},
      {"upstream", rule.upstream},
  });
}

}  // namespace

std::string rules_text(const ruleset::RuleSet& rules, const Style& style) {
  std::vector<Row> rows;
  for (const Family& family : families_of(rules)) {
    if (!rows.empty()) rows.push_back({{}});
    rows.push_back({{family.title, Tone::strong}});
    for (const Rule* rule : family.rules) {
      rows.push_back({{"  " + rule->id, Tone::accent},
                      {std::string(to_string(rule->severity)), tone_of(rule->severity)},
                      {rule->summary}});
    }
  }
  return Page(style).table(rows).text();
}

std::string rules_json(const ruleset::RuleSet& rules) {
  const auto name_of = [](const ruleset::Library& library) { return library.name; };
  return Json::document(
             {{"rules", Json::array(rules.rules, rule_json)}, {"libraries", Json::array(rules.libraries, name_of)}})
      .dump();
}

std::string rules_markdown(const ruleset::RuleSet& rules) {
  std::string index =
      "# Rules\n\n<!-- Generated from rules/checks/ by `./dev docs`. -->\n\n"
      "`linkclash explain RULE` prints the same text. The severity is the most that a rule gives: a finding that the\n"
      "files do not prove gets less. [Configuration](configuration.md) can select, ignore and regrade rules.\n\n"
      "| Rule | Family | Severity | Reports |\n|---|---|---|---|\n";
  std::string sections;
  for (const Family& family : families_of(rules)) {
    sections += concat("\n## ", family.title, '\n');
    for (const Rule* rule : family.rules) {
      index += concat("| [", rule->id, "](#", rule->id, ") | `", family.id, "` | ", to_string(rule->severity), " | ",
                      replace_all(rule->summary, "|", "\\|"), " |\n");
      sections += concat("\n### ", rule->id, "\n\n", trim(rule->explanation), "\n\n**Fix.** ", trim(rule->fix), '\n');
      if (!rule->upstream.empty()) sections += concat("\n**If you build the files.** ", rule->upstream, '\n');
    }
  }
  return index + sections;
}

std::string explanation(const Rule& rule, const Style& style) {
  constexpr std::size_t readable_width = 100;
  Page page(
      {.colour = style.colour, .width = style.width == 0 ? readable_width : std::min(style.width, readable_width)});
  page.add(rule.id, Tone::strong).add(concat("  (", rule.family, ", up to "));
  page.add(to_string(rule.severity), tone_of(rule.severity)).line(")").wrapped(rule.summary);
  add_prose(page.gap(), rule.explanation);
  add_prose(page.gap().line("How to fix it", Tone::strong), rule.fix);
  if (!rule.upstream.empty()) add_prose(page.gap().line("If you build the files", Tone::strong), rule.upstream);
  return page.text();
}

}  // namespace linkclash::report
