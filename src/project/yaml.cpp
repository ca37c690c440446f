#include <yaml.h>
#include "platform/host.hpp"
#include "project/readers.hpp"
#include "util/encoding.hpp"

namespace cudaenv {
namespace {

class YamlReader {
public:
    YamlReader(std::string_view text, const std::string& file, KeyFilter is_needed)
        : file_(std::make_shared<const std::string>(file)), is_needed_(is_needed) {
        if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc();
        yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
    }
    YamlReader(const YamlReader&) = delete;
    YamlReader& operator=(const YamlReader&) = delete;
    ~YamlReader() {
        yaml_event_delete(&event_);
        yaml_parser_delete(&parser_);
    }

    Value first_document() {
        next();
        return next() == YAML_DOCUMENT_START_EVENT && next() != YAML_DOCUMENT_END_EVENT ? node(0, true) : Value();
    }

private:
    static std::string text_at(const yaml_char_t* text) {
        return text == nullptr ? "" : reinterpret_cast<const char*>(text);
    }

    Error mistake(std::size_t line_from_zero, std::string_view what) const {
        return Error(fmt::format("{}, line {}: {}", *file_, line_from_zero + 1, what));
    }

    yaml_event_type_t next() {
        throw_if_interrupted();
        yaml_event_delete(&event_);
        if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
        throw mistake(parser_.problem_mark.line, parser_.problem == nullptr ? "it is not YAML" : parser_.problem);
    }

    // One that is not kept is still read, for its anchors.
    Value node(int depth, bool is_kept) {
        constexpr int deepest = 64;
        constexpr std::size_t longest_alias = 200;
        constexpr std::size_t most_values = 150'000;
        constexpr std::size_t most_anchors = 10'000;
        if (is_kept && ++values_ > most_values) throw PastLimit(fmt::format("{} values", most_values));
        if (anchors_.size() > most_anchors) throw PastLimit(fmt::format("{} anchors", most_anchors));
        const std::size_t line = event_.start_mark.line;
        if (depth > deepest) throw mistake(line, "it is nested too deeply");
        Value value;
        if (event_.type == YAML_SCALAR_EVENT) {
            value = text_at(event_.data.scalar.value);
            if (event_.data.scalar.anchor != nullptr && value.as_text().size() <= longest_alias)
                anchors_[text_at(event_.data.scalar.anchor)] = value.as_text();
        } else if (event_.type == YAML_ALIAS_EVENT) {
            // A list or a table counts once, where it stands. Copies of copies could fill any memory.
            const std::string name = text_at(event_.data.alias.anchor);
            value = anchors_.try_emplace(name, "*" + name.substr(0, longest_alias)).first->second;
        } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
            value = Value::list();
            while (next() != YAML_SEQUENCE_END_EVENT) {
                Value item = node(depth + 1, is_kept);
                if (is_kept) value.add(std::move(item));
            }
        } else {
            value = Value::object();
            while (next() != YAML_MAPPING_END_EVENT) {
                std::string key = text_of(node(depth + 1, false));
                const bool keeps_member = is_kept && is_needed_(key, depth);
                next();
                Value member = node(depth + 1, keeps_member);
                if (keeps_member) value.set(std::move(key), std::move(member));
            }
        }
        value.locate(file_, line + 1);
        return value;
    }

    std::shared_ptr<const std::string> file_;
    KeyFilter is_needed_;
    std::size_t values_ = 0;
    yaml_parser_t parser_{};
    yaml_event_t event_{};
    std::map<std::string, std::string> anchors_;
};

}  // namespace

Value parse_yaml(std::string_view text, const std::string& file, KeyFilter is_needed) {
    const std::string plain = plain_ascii_forms(text);
    // libyaml compares each with all the others, and copies it into every value that uses it.
    if (plain.starts_with("%TAG") || contains(plain, "\n%TAG") || contains(plain, "\r%TAG"))
        throw Error(fmt::format("{} has a %TAG line, which cudaenv does not read", file));
    return YamlReader(plain, file, is_needed).first_document();
}

}  // namespace cudaenv
