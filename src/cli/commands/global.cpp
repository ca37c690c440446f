#include "cli/choosing.hpp"
#include "platform/messages.hpp"
#include "select/desktop.hpp"
#include "store/transaction.hpp"
#include "workflows/pin.hpp"

namespace cudaenv {
namespace {

int global(Context& context, const Arguments& arguments) {
    std::optional<Activation> activation;
    if (!read_unset(arguments)) activation = read_choice(context, arguments, context.catalog().global);
    {
        Transaction transaction(context.store());
        transaction.catalog().global =
            activation ? std::optional(lasting_choice(activation->selection, arguments)) : std::nullopt;
        transaction.commit();
    }
    context.reload();
    publish_global_choice(context);
    if (activation) {
        announce(context, *activation, "Your default is");
        warn_of_each(outranking_choice(context, Origin::global));
    } else {
        tell("You have no default now");
    }
    return exit_status::done;
}

}  // namespace

Command global_command() {
    return {"global",
            Group::switching,
            "select your default toolkit",
            "cudaenv global 12.4",
            selection_options({arch_option(), unset_option("have no default")}),
            global};
}

}  // namespace cudaenv
