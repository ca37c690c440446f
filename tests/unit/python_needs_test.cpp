// What a decision asks of a Python environment, and its way out.
#include "catch.hpp"
#include "solve/decide.hpp"
#include "solve/users_word.hpp"

namespace cudaenv {
namespace {

const Knowledge& registry_tables() {
    static const Knowledge knowledge;
    return knowledge;
}

void add_file(Project& project, const char* name, FileKind kind, Reader reader, const std::string& text) {
    ProjectFile& file = project.files.emplace_back(ProjectFile{project.folder / name, kind, reader});
    file.statements = reader(text, name);
    for (auto& statement : file.statements) statement.file = file.path;
}

Project requiring(const std::string& text, const std::string& date = "") {
    Project project{.folder = "/project", .date = date};
    add_file(project, "requirements.txt", FileKind::requirements, read_pip_file, text);
    return project;
}

Project with_conda_file(const std::string& dependencies) {
    Project project{.folder = "/project"};
    add_file(project, "environment.yml", FileKind::environment, read_conda_environment,
             "dependencies: [" + dependencies + "]");
    return project;
}

Question on_gpu(const std::string& capability = "", const Strings& with = {}) {
    Question question{.platform = "linux-x86_64"};
    if (!capability.empty()) question.driver = described_driver(registry_tables(), {version(capability)}, {});
    return asked_with(registry_tables(), question, with);
}

Decision decided(const Project& project, const Question& question = on_gpu()) {
    return decide(registry_tables(), project, question);
}

std::string requirements_in(const std::vector<ChosenPackage>& packages) {
    Strings all;
    for (const auto& package : packages) all.push_back(package.requirement);
    return join(all, " ");
}

std::string packages_of(const Project& project, const Question& question = on_gpu()) {
    return requirements_in(decided(project, question).needs.packages);
}

}  // namespace

TEST_CASE("PyPI's own build has no local version and no index, and any other has both") {
    const PythonNeeds plain = decided(requiring("torch==2.4.0+cu121\ntorchvision")).needs;
    CHECK(requirements_in(plain.packages) == "torch==2.4.0 torchvision==0.19.0");
    CHECK(plain.packages.at(0).index.empty());
    CHECK(plain.released == "2024-07-24");
    const PythonNeeds other = decided(requiring("torch==1.9.0"), on_gpu("8.6")).needs;
    CHECK(other.packages.at(0).version == "1.9.0+cu111");
    CHECK(other.packages.at(0).index == "https://download.pytorch.org/whl/cu111");
    CHECK(requirements_in(other.if_needed) == "torchvision==0.10.0+cu111 torchaudio==0.9.0");
    CHECK(other.ceilings == Strings{"numpy<2"});
    CHECK_FALSE(decided(requiring("torch==0.4.1")).needs.packages.at(0).index.empty());
}

TEST_CASE("each package is at a real release") {
    CHECK(packages_of(requiring("torch<2.5\ntorchvision<0.20")) == "torch==2.4.1 torchvision==0.19.1");
    CHECK(packages_of(requiring("tensorflow[and-cuda]==2.15.0")) == "tensorflow[and-cuda]==2.15.0.post1");
    CHECK(packages_of(requiring("torch==2.4.0\nxformers")) == "torch==2.4.0 xformers==0.0.27.post2");
}

TEST_CASE("only a conda file leaves the framework to conda") {
    const PythonNeeds of_file = decided(with_conda_file("pytorch=1.12.1, cudatoolkit=11.3")).needs;
    CHECK(of_file.packages.at(0).source == ChosenPackage::Source::conda);
    CHECK(of_file.ceilings == Strings{"numpy<2"});
    Project readme{.folder = "/project"};
    add_file(readme, "README.md", FileKind::instructions, read_instructions,
             "conda install pytorch=1.6.0 torchvision cudatoolkit=10.1 -c pytorch\n");
    CHECK(packages_of(readme) == "torch==1.6.0+cu101 torchvision==0.7.0+cu101");
    CHECK(decided(readme).needs.packages.at(0).source == ChosenPackage::Source::pip);
}

TEST_CASE("the best Python is of the project's time, and the oldest ones come last") {
    const auto pythons = [](const Project& project, const Question& question = on_gpu()) {
        return list_versions(decided(project, question).needs.pythons);
    };
    CHECK(pythons(requiring("torch==2.1.0")) == "3.11, 3.10, 3.9, 3.8");
    CHECK(pythons(requiring("torch==1.13.1", "2022-01-10")) == "3.9, 3.8, 3.7, 3.10, 3.11");
    CHECK(pythons(requiring("tensorflow-gpu==1.15.0")) == "3.7, 3.6, 3.5, 2.7");
    CHECK(pythons(requiring("torch==1.8.0"), on_gpu("", {"torch=2.7"})).starts_with("3.9, 3.10"));
    CHECK(pythons(requiring("torch==2.1.0\nnumpy==1.21.6")) == "3.10, 3.9, 3.8, 3.11");
}

TEST_CASE("a package that is built against PyTorch needs a toolkit unless its makers have a wheel") {
    const Decision served = decided(requiring("torch==1.7.1+cu110\nmmcv-full==1.3.7"));
    CHECK(served.needs.compiled == Strings{"mmcv-full"});
    CHECK(served.needs.wheel_pages.at("mmcv-full").ends_with("/cu110/torch1.7.0/index.html"));
    CHECK_FALSE(served.needs_toolkit());
    const Decision unserved = decided(requiring("torch==1.13.1\nmmcv-full==1.3.7"));
    CHECK(unserved.needs.wheel_pages.empty());
    CHECK(unserved.needs_toolkit());
    CHECK(unserved.needs.build_tools == Strings{"wheel", "ninja", "setuptools<70", "numpy<2"});
    for (const char* lite : {"mmcv==1.6.0", "mmcv-lite"})
        CHECK(decided(requiring(std::string("torch==1.13.1\n") + lite)).needs.compiled.empty());
    CHECK(decided(requiring("torch==1.8.0\nmmcv", "2021-06-01")).needs.compiled.empty());
}

TEST_CASE("an open PyTorch is one for which the makers have a wheel") {
    CHECK(packages_of(requiring("torch>=2.4\nflash-attn")) == "torch==2.8.0");
    CHECK(packages_of(requiring("torch\nmmcv==2.1.0")) == "torch==2.1.2");
    CHECK(decided(requiring("torch>=2.9\nflash-attn")).can_run());
}

TEST_CASE("what is built for is what this CUDA knows") {
    CHECK(decided(requiring("torch==2.4.0"), on_gpu("8.6")).architectures == Strings{"8.6"});
    CHECK(decided(requiring("torch==1.7.1"), on_gpu("8.6")).architectures == Strings{"8.0+PTX"});
    CHECK(decided(requiring("torch==2.4.0")).architectures.empty());
}

TEST_CASE("an open framework is the newest of the project's day that runs, or else the next that does") {
    CHECK(packages_of(requiring("torch\ntorchvision", "2023-01-20")) == "torch==1.13.1 torchvision==0.14.1");
    CHECK(packages_of(requiring("torch\ntorchvision", "2019-09-01"), on_gpu("8.6")) ==
          "torch==1.7.1+cu110 torchvision==0.8.2+cu110");
    CHECK(packages_of(requiring("vllm", "2024-08-01")) == "torch==2.3.1");
    CHECK_FALSE(decided(requiring("torch", "2023-01-20")).needs.is_open);
    CHECK(decided(requiring("torch")).needs.is_open);
    CHECK_FALSE(decided(requiring("torch==2.4.0")).needs.is_open);
}

TEST_CASE("a way out runs when it is asked for") {
    const auto [text, gpu, word, packages] = GENERATE(table<std::string, std::string, std::string, std::string>(
        {{"torch==1.2.0\ntorchvision==0.4.0", "8.6", "torch=1.7", "torch==1.7.1+cu110 torchvision==0.8.2+cu110"},
         {"torch==1.2.0\npycuda", "8.6", "torch=1.8", "torch==1.8.2+cu111"},
         {"torch==1.9.0+cu102", "8.6", "torch=1.9.0", "torch==1.9.0+cu111"},
         {"torch==2.0.1\nxformers==0.0.20", "12.0", "torch=2.7", "torch==2.7.1+cu128 xformers==0.0.31.post1"},
         {"vllm==0.6.3", "12.0", "torch=2.7", "torch==2.7.1+cu128 vllm==0.10.1.1"},
         {"torch==2.1.2\nflash-attn==2.5.8", "12.0", "torch=2.7", "torch==2.7.1+cu128"},
         {"tensorflow==2.2.0", "8.6", "tensorflow=2.4", "tensorflow==2.4.4"},
         {"tensorflow-gpu==1.14.0", "8.6", "nvidia-tensorflow=1.15", "nvidia-tensorflow==1.15.5+nv23.03"}}));
    CAPTURE(text);
    const Decision refused = decided(requiring(text), on_gpu(gpu));
    CHECK_FALSE(refused.can_run());
    REQUIRE(refused.way_out == Strings{word});
    const Decision instead = decided(requiring(text), on_gpu(gpu, refused.way_out));
    CHECK(instead.can_run());
    CHECK(requirements_in(instead.needs.packages) == packages);
}

TEST_CASE("a compiled package whose pin is too old for the GPU gets another, and is not installed with its framework") {
    const PythonNeeds needs =
        decided(requiring("torch==2.1.2\nflash-attn==2.5.8"), on_gpu("12.0", {"torch=2.7"})).needs;
    CHECK(needs.repinned.at("flash-attn").starts_with("flash-attn==2.8."));
}

TEST_CASE("the user's word is refused when pip cannot be told that build") {
    CHECK(
        contains(error_from([] { decided(requiring("jax==0.4.30"), on_gpu("", {"jax=0.4.20"})); }), "what to ask pip"));
    CHECK(packages_of(requiring("cupy-cuda101==7.8.0"), on_gpu("8.6", {"cupy=7.8.0"})) == "cupy-cuda110==7.8.0");
}

TEST_CASE("a way out changes each framework that cannot run") {
    CHECK(decided(requiring("torch==1.4.0\ntensorflow==2.2.0"), on_gpu("8.6")).way_out ==
          Strings{"torch=1.7", "tensorflow=2.4"});
}

TEST_CASE("there is no way out when nothing can run") {
    CHECK(decided(requiring("torch>=2.4\nflash-attn"), on_gpu("6.1")).way_out.empty());
    CHECK(decided(requiring("tensorflow-gpu==1.15.0"), on_gpu("12.0")).way_out.empty());
}

TEST_CASE("NVIDIA's TensorFlow takes the place of the project's") {
    const Decision decision = decided(requiring("tensorflow-gpu==1.14.0"), on_gpu("8.6", {"nvidia-tensorflow=1.15"}));
    CHECK(decision.cuda == Version{12, 1});
    CHECK(list_versions(decision.needs.pythons) == "3.8");
    CHECK(decision.needs.idle == Strings{"tensorflow", "tensorflow-gpu"});
    CHECK_FALSE(decision.needs.packages.at(0).index.empty());
    CHECK_FALSE(decision.needs_toolkit());
}

TEST_CASE("a framework that is never imported is idle, and one that only a side script imports just does not steer") {
    Project project = requiring("torch==2.4.0\ntensorflow==2.4.0");
    project.program = {.used_by_main = {"torch", "torchvision"}, .used_anywhere = {"torch"}, .is_complete = true};
    const Decision decision = decided(project);
    CHECK(requirements_in(decision.needs.packages) == "torch==2.4.0 torchvision==0.19.0");
    CHECK(decision.needs.idle == Strings{"tensorflow"});
    CHECK_FALSE(decision.needs_toolkit());
    project.program.used_anywhere.emplace_back("keras");
    CHECK(decided(project).needs.idle.empty());
    CHECK_FALSE(decided(project).needs_toolkit());
}

TEST_CASE("a conda file with its own nvcc needs no second toolkit") {
    Question building = on_gpu();
    building.compiles = true;
    const Decision own = decided(with_conda_file("pytorch=2.1, pytorch-cuda=12.1, cuda-nvcc"), building);
    CHECK(own.has_own_nvcc);
    CHECK(own.pin(registry_tables()).toolkit.kind == Spec::Kind::system);
    CHECK_FALSE(decided(with_conda_file("cuda-toolkit=12.4"), building).needs_toolkit());
    CHECK(decided(with_conda_file("pytorch=1.12, cudatoolkit=11.3"), building).needs_toolkit());
    CHECK(decided(with_conda_file("cuda-toolkit=12.4"), asked_with(registry_tables(), building, {"cuda=11.8"}))
              .needs_toolkit());
}

}  // namespace cudaenv
