#include "cudnn/remove.hpp"

#include "cudnn/build_cuda.hpp"
#include "select/activation.hpp"
#include "store/transaction.hpp"

namespace cudaenv {
namespace {

Error not_registered(const Catalog& catalog, const Version& version, const Version& cuda) {
    Strings titles;
    for (const auto& cudnn : catalog.cudnn) titles.push_back(fmt::format("{} for CUDA {}", cudnn.version, cudnn.cuda));
    return Error(fmt::format("cuDNN {}{} is not registered", version, cuda.empty() ? "" : " for CUDA " + cuda.text()),
                 {"registered: " + (titles.empty() ? "none" : join(titles, ", "))});
}

Cudnn only_match(const Catalog& catalog, const Version& version, const Version& cuda) {
    std::vector<Cudnn> matches = catalog.cudnn;
    // File names carry a fourth field, which the header does not.
    std::erase_if(matches, [&](const Cudnn& cudnn) {
        return !cudnn.version.starts_with(version.first(3)) || !can_agree(cudnn.cuda, cuda);
    });
    if (matches.empty()) throw not_registered(catalog, version, cuda);
    if (std::ranges::all_of(matches, &Cudnn::from_site)) {
        throw Error(fmt::format("{} belongs to the site's store, which is read-only", matches.front().title()),
                    {"to mend it: its administrator removes it, with CUDAENV_ROOT set to that store"});
    }
    std::erase_if(matches, [](const Cudnn& cudnn) { return cudnn.from_site; });
    if (matches.size() == 1) return matches.front();
    Strings commands{"say which:"};
    for (const auto& cudnn : matches)
        commands.push_back(fmt::format("cudaenv cudnn remove {} --cuda {}", cudnn.version, cudnn.cuda));
    throw Error(fmt::format("cuDNN {} matches {} builds", version, matches.size()), commands);
}

RemovedCudnn forget(const Store& store, const Cudnn& cudnn) {
    Transaction transaction(store);
    const auto erased = std::erase_if(transaction.catalog().cudnn, [&](const Cudnn& other) {
        return other.title() == cudnn.title() && other.platform == cudnn.platform && other.root == cudnn.root;
    });
    if (erased == 0) throw not_registered(transaction.catalog(), cudnn.version, cudnn.cuda);
    RemovedCudnn removed{cudnn, transaction.discard(cudnn.root)};
    transaction.commit();
    return removed;
}

}  // namespace

RemovedCudnn remove_cudnn(Context& context, const Version& version, const Version& cuda) {
    RemovedCudnn removed = forget(context.store(), only_match(context.catalog(), version, cuda));
    refresh_derived_files(context, [&](const Toolkit& toolkit) { return removed.cudnn.fits(toolkit.version); });
    return removed;
}

}  // namespace cudaenv
