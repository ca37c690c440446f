#include "toolkits/unregistered.hpp"

#include "companions/pasted.hpp"
#include "discover/recognise.hpp"
#include "platform/files.hpp"
#include "platform/messages.hpp"
#include "select/activation.hpp"
#include "store/forgotten.hpp"
#include "store/transaction.hpp"
#include "toolkits/machine_search.hpp"
#include "toolkits/registration.hpp"

namespace cudaenv {
namespace {

// What a search changes in the catalog.
struct Finds {
    std::optional<Toolkit> toolkit;
    std::optional<Companion> cudnn;
    std::vector<Companion> outdated;

    bool empty() const { return !toolkit && !cudnn && outdated.empty(); }
    void enter_into(Catalog& catalog) const {
        std::erase_if(catalog.companions, [&](const Companion& build) {
            return std::ranges::any_of(outdated, [&](const Companion& old) {
                return old.is_same_entry(build) && old.fingerprint == build.fingerprint;
            });
        });
        if (toolkit) register_toolkit(catalog, *toolkit);
        if (cudnn) register_in_place(catalog, *cudnn);
    }
};

// Wheels come and go with their environment's packages, and a part of a toolkit in one is that package's own affair.
bool is_taken_unasked(const Toolkit& toolkit) {
    return toolkit.layout != "wheel" && (!toolkit.in_environment || toolkit.math_libraries || toolkit.can_build());
}

class Seeker {
public:
    Seeker(const Context& context, const Sought& sought) : context_(context), sought_(sought) {}

    // The one that will be selected, if there is one.
    const std::optional<Toolkit>& toolkit() const { return toolkit_; }

    Finds seek() {
        toolkit_ = best_of(context_.catalog());
        if (!toolkit_ || !is_enough(*toolkit_)) seek_toolkit();
        const Version cuda = toolkit_ ? toolkit_->version : sought_.toolkits.front().version;
        if (!sought_.cudnn.empty() && !cuda.empty() && !has_cudnn(cuda)) seek_cudnn(cuda);
        return finds_;
    }

private:
    bool is_enough(const Toolkit& toolkit) const {
        return (toolkit.can_build() || !sought_.compiler) && (toolkit.math_libraries || !sought_.math_libraries);
    }

    std::optional<Toolkit> best_of(const Catalog& catalog) const {
        std::optional<Toolkit> best;
        for (const auto& spec : sought_.toolkits) {
            for (const auto* toolkit : matching_toolkits(catalog, spec)) {
                if (!is_folder(toolkit->root)) continue;
                if (is_enough(*toolkit)) return *toolkit;
                if (!best) best = *toolkit;
            }
        }
        return best;
    }

    const std::vector<Toolkit>& on_machine() {
        if (!on_machine_) on_machine_ = unregistered_toolkits(context_);
        return *on_machine_;
    }

    void seek_toolkit() {
        Catalog all = context_.catalog();
        for (const auto& found : on_machine()) {
            if (found.can_build() || !sought_.compiler) all.toolkits.push_back(found);
        }
        // Only those that were found have no name.
        if (const auto best = best_of(all); best && best->name.empty()) toolkit_ = finds_.toolkit = best;
    }

    bool will_do(const Version& cudnn) const {
        return cudnn.starts_with(sought_.cudnn.first(3)) && cudnn >= sought_.least_cudnn;
    }

    bool has_cudnn(const Version& cuda) {
        bool has_one = false;
        for (const auto* build : fitting_builds(context_.catalog(), cudnn_name, cuda)) {
            if (is_outdated_paste(*build)) {
                if (!build->from_site) finds_.outdated.push_back(*build);
            } else if (will_do(build->version)) {
                has_one = true;
            }
        }
        return has_one;
    }

    bool take(const Companion& build, const Version& cuda) {
        if (!will_do(build.version) || !build.fits(cuda) || was_forgotten(context_.store(), build)) return false;
        finds_.cudnn = build;
        return true;
    }

    bool take_from(const Toolkit& host, const Version& cuda, bool tells_why) {
        const Version stated = pasted_cudnn_version(context_.knowledge(), host);
        if (stated[0] != sought_.cudnn[0] || (stated.size() >= 3 && !will_do(stated)) ||
            !cuda.starts_with(cudnn_kind().cuda_key(stated, host.version)))
            return false;
        const PastedCudnn pasted = examine_pasted_cudnn(context_, host);
        if (pasted.misfit && tells_why) warn(*pasted.misfit);
        return pasted.build && take(*pasted.build, cuda);
    }

    void seek_cudnn(const Version& cuda) {
        if (toolkit_ && take_from(*toolkit_, cuda, true)) return;
        Problems left_to_scan;
        for (const auto& build : find_system_cudnn(context_, sought_.cudnn.first(3), left_to_scan)) {
            if (take(build, cuda)) return;
        }
        if (sought_.cudnn_is_unnamed) return;
        std::vector<Toolkit> others = context_.catalog().toolkits;
        append(others, on_machine());
        for (const auto& other : others) {
            const bool was_tried = toolkit_ && other.root == toolkit_->root;
            if (!was_tried && take_from(other, cuda, false)) return;
        }
    }

    const Context& context_;
    const Sought& sought_;
    std::optional<std::vector<Toolkit>> on_machine_;
    std::optional<Toolkit> toolkit_;
    Finds finds_;
};

// For the rest of this command, so that it plans with only what its selection will get.
void hide_invisible_cudnn(Context& context, const std::optional<Toolkit>& toolkit) {
    Catalog catalog = context.catalog();
    const bool is_covered =
        !toolkit || !std::ranges::all_of(fitting_builds(catalog, cudnn_name, toolkit->version), &Companion::is_pasted);
    std::erase_if(catalog.companions, [&](const Companion& build) {
        return build.is_pasted() && (is_covered || build.root != toolkit->root || is_outdated_paste(build));
    });
    context.assume(std::move(catalog));
}

void keep_finds(Context& context, const Finds& finds, Keeping keeping) {
    const auto place = [&](const Path& root) { return context.surroundings().shorten(root); };
    for (const auto& build : finds.outdated)
        tell(fmt::format("{} at {} has been changed or deleted", build.title(), place(build.root)));
    if (finds.toolkit) tell(fmt::format("Found CUDA {} at {}", finds.toolkit->version, place(finds.toolkit->root)));
    if (finds.cudnn) tell(fmt::format("Found {} at {}", finds.cudnn->title(), place(finds.cudnn->root)));
    if (keeping == Keeping::in_memory) {
        Catalog catalog = context.catalog();
        finds.enter_into(catalog);
        return context.assume(std::move(catalog));
    }
    {
        Transaction transaction(context.store());
        finds.enter_into(transaction.catalog());
        transaction.commit();
    }
    refresh_derived_files(context, [](const Toolkit&) { return false; });
}

}  // namespace

void register_sought(Context& context, const Sought& sought, Keeping keeping) {
    if (sought.toolkits.empty() || sought.toolkits.front().kind == Spec::Kind::system) return;
    Seeker seeker(context, sought);
    if (const Finds finds = seeker.seek(); !finds.empty()) keep_finds(context, finds, keeping);
    if (sought.cudnn_is_unnamed) hide_invisible_cudnn(context, seeker.toolkit());
}

std::vector<Toolkit> unregistered_toolkits(const Context& context) {
    Problems left_to_scan;
    auto toolkits = find_toolkits(context, Registered::left_out, left_to_scan);
    std::erase_if(toolkits, [&](const Toolkit& toolkit) {
        return !is_taken_unasked(toolkit) || was_forgotten(context.store(), toolkit);
    });
    return toolkits;
}

}  // namespace cudaenv
