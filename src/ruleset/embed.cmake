# cmake -DRULES=FOLDER -DOUTPUT=FILE -P embed.cmake writes each rule file as a raw string literal.
file(GLOB paths RELATIVE ${RULES} ${RULES}/*/*.toml)
set(entries "")
foreach(path IN LISTS paths)
  file(READ ${RULES}/${path} text)
  string(APPEND entries "    {\"${path}\", R\"embedded_rule(${text})embedded_rule\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"embedded.hpp\"

std::span<const linkclash::ruleset::EmbeddedFile> linkclash::ruleset::embedded_files() {
  static constexpr EmbeddedFile files[] = {
${entries}  };
  return files;
}
")
