#include "install/download.hpp"
#include "install/download/address.hpp"
#include "install/download/transfer.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

constexpr std::size_t longest_document = std::size_t{16} << 20;

class TextSink : public Sink {
public:
    explicit TextSink(std::string address) : address_(std::move(address)) {}

    const std::string& text() const { return text_; }
    std::uint64_t size() const override { return text_.size(); }
    void clear() override { text_.clear(); }

    void write(std::string_view bytes) override {
        if (text_.size() + bytes.size() > longest_document)
            throw Error(fmt::format("{} is too long to be a manifest or a listing", without_password(address_)));
        text_ += bytes;
    }

private:
    std::string address_;
    std::string text_;
};

std::optional<std::string> listing_of(const Path& folder) {
    if (!is_folder(folder)) return std::nullopt;
    std::string text;
    for (const auto& name : list_folder(folder)) text += name + "\n";
    return text;
}

// An unplugged disk must not pass for a mirror that lacks one file.
void require_mirror_folder(const Variables& variables) {
    const auto folder = local_path(trim(variables.get("CUDAENV_MIRROR")));
    if (folder && !is_folder(*folder)) throw Error(fmt::format("CUDAENV_MIRROR names {}, which is no folder", *folder));
}

}  // namespace

std::optional<std::string> fetch_text(const Context& context, const std::string& url) {
    const std::string address = mirrored(context.variables(), url);
    require_mirror_folder(context.variables());
    if (const auto path = local_path(address); path && address.ends_with('/')) return listing_of(*path);
    TextSink sink(address);
    // A listing can change between two requests, and there is no checksum to tell.
    const Source source{.address = address, .size = 0, .resumes = false, .throw_if_stopped = throw_if_interrupted};
    if (!transfer(source, context.variables(), sink)) return std::nullopt;
    return sink.text();
}

}  // namespace cudaenv
