#include "runtime/bundle/source_records.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "runtime/fail.hpp"

namespace crosswarp::bundle {
namespace {

template <class Value, std::size_t count>
using Names = std::array<std::pair<Value, std::string_view>, count>;

constexpr Names<Language, 2> languages = {{{Language::metal, "metal"}, {Language::cuda, "cuda"}}};
constexpr Names<MathMode, 3> math_modes = {
    {{MathMode::safe, "safe"}, {MathMode::relaxed, "relaxed"}, {MathMode::fast, "fast"}}};

template <class Value, std::size_t count>
std::string_view name_in(const Names<Value, count>& names, Value value) {
  return std::ranges::find(names, value, &std::pair<Value, std::string_view>::first)->second;
}

template <class Value, std::size_t count>
Value value_in(const Names<Value, count>& names, std::string_view name) {
  for (const auto& [value, own_name] : names) {
    if (own_name == name) return value;
  }
  fail<Unreadable>("uses '{}', which needs a newer Crosswarp", name);
}

void add_texts(RecordWriter& records, std::string_view key,
               const std::map<std::string, std::string>& texts) {
  for (const auto& [name, text] : texts) {
    records.add(key, RecordWriter().add("name", name).add("text", text).bytes());
  }
}

std::map<std::string, std::string> texts_in(const Records& records, std::string_view key) {
  std::map<std::string, std::string> texts;
  for (const std::string_view bytes : records.all(key)) {
    const Records entry(bytes);
    texts.emplace(entry.one("name"), entry.one("text"));
  }
  return texts;
}

std::string constant_record(const std::string& name, const Scalar& constant) {
  RecordWriter record;
  record.add("name", name);
  const auto add = [&](std::string_view key, auto number) {
    record.add(key, bytes_of_number(std::bit_cast<std::uint64_t>(number)));
  };
  const Scalar::Value& value = constant.value();
  if (const auto* flag = std::get_if<bool>(&value)) add("bool", std::uint64_t{*flag});
  if (const auto* number = std::get_if<std::int64_t>(&value)) add("int", *number);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) add("uint", *number);
  if (const auto* number = std::get_if<double>(&value)) add("real", *number);
  if (const auto* number = std::get_if<std::complex<double>>(&value)) {
    add("real", number->real());
    add("imaginary", number->imag());
  }
  return record.bytes();
}

Scalar constant_in(const Records& record) {
  const auto has = [&](std::string_view key) { return !record.all(key).empty(); };
  if (has("bool")) return record.number("bool") != 0;
  if (has("int")) return static_cast<std::int64_t>(record.number("int"));
  if (has("uint")) return record.number("uint");
  const auto real = std::bit_cast<double>(record.number("real"));
  if (!has("imaginary")) return real;
  return std::complex(real, std::bit_cast<double>(record.number("imaginary")));
}

}  // namespace

void add_source(RecordWriter& records, const Source& source) {
  const CompileOptions& options = source.options;
  records.add("language", name_in(languages, options.language.value_or(Language::metal)));
  records.add("math_mode", name_in(math_modes, options.math_mode));
  if (options.strict) records.add("strict", "");
  records.add("name", source.name).add("directory", source.directory).add("source", source.text);
  for (const auto& folder : options.include_dirs) records.add("include_dir", folder.native());
  add_texts(records, "header", source.headers.value_or(Headers()));
  add_texts(records, "define", options.defines);
  for (const auto& [name, constant] : options.constants) {
    records.add("constant", constant_record(name, constant));
  }
}

Source source_in(const Records& records) {
  CompileOptions options{.language = value_in(languages, records.one("language"))};
  options.math_mode = value_in(math_modes, records.one("math_mode"));
  options.strict = !records.all("strict").empty();
  options.defines = texts_in(records, "define");
  for (const std::string_view folder : records.all("include_dir")) {
    options.include_dirs.emplace_back(folder);
  }
  for (const std::string_view bytes : records.all("constant")) {
    const Records record(bytes);
    options.constants.emplace(record.one("name"), constant_in(record));
  }
  return {.text = std::string(records.one("source")),
          .name = std::string(records.one("name")),
          .directory = std::string(records.one("directory")),
          .options = std::move(options),
          .headers = texts_in(records, "header")};
}

}  // namespace crosswarp::bundle
