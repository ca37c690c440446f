#include "project/project.hpp"

#include "catch.hpp"
#include "platform/files.hpp"

namespace cudaenv {
namespace {

using ProjectTexts = std::map<std::string, std::string>;

constexpr const char* extension_script =
    "from torch.utils.cpp_extension import CUDAExtension\nsetup(name='op', ext_modules=[CUDAExtension('op', [])])\n";

Project project_with(const ProjectTexts& texts) {
    const TemporaryFolder scratch("recipe");
    for (const auto& [name, text] : texts) {
        make_folders(below(scratch.path() / "fern", name).parent_path());
        File::create(below(scratch.path() / "fern", name)).write(text);
    }
    return read_project(scratch.path() / "fern", {}, {});
}

// Each instruction as its kind and what it is about. A ? marks an optional one.
std::string recipe_text(const Project& project) {
    static const Strings kinds{"install", "conda", "local", "submodules", "build", "other"};
    Strings lines;
    for (const auto& one : project.recipe) {
        Strings words{kinds.at(static_cast<std::size_t>(one.kind)) + (one.is_optional ? "?" : "")};
        for (const auto& statement : one.statements) {
            const Requirement& asked = statement.requirement;
            words.push_back(statement.kind == Statement::Kind::include ? asked.address : asked.text);
        }
        if (!one.target.empty()) words.push_back(project.name_of_file(one.target));
        if (one.kind >= Instruction::Kind::build) append(words, one.words);
        append(words, one.extras);
        lines.push_back(join(words, " "));
    }
    return join(lines, "; ");
}

std::string recipe_from(const std::string& readme, ProjectTexts texts = {}) {
    texts["README.md"] = readme;
    texts.try_emplace("requirements.txt", "numpy\n");
    return recipe_text(project_with(texts));
}

std::string fenced(const std::string& commands) {
    return fmt::format("```\n{}\n```\n", commands);
}

bool is_said_to_compile(const Project& project) {
    return std::ranges::any_of(project.files, [](const ProjectFile& file) {
        return std::ranges::count(file.statements, Statement::Kind::compiles, &Statement::kind) > 0;
    });
}

std::string imports_text(const ProjectTexts& texts) {
    Strings found;
    for (const auto& import : project_with(texts).program.imports)
        found.push_back(import.names.empty() ? import.module
                                             : fmt::format("{}:{}", import.module, join(import.names, ",")));
    return join(found, " ");
}

}  // namespace

TEST_CASE("a recipe keeps its order, and leaves out what does not set up") {
    const std::string readme = fenced(
        "$ git clone https://example.org/fern.git && cd fern\nconda create -n f python=3.8\nconda activate f\n"
        "python -m pip install -U pip\nmim install mmcv\npip install -r requirements.txt \\\n  -e .[gpu] tqdm\n"
        "wget https://example.org/data.zip\nmake sure that it is there\npython train.py");
    const std::string expected = "install python=3.8; install mmcv; install requirements.txt tqdm; local . gpu";
    CHECK(recipe_from(readme, {{"setup.py", "setup(name='fern')"}}) == expected);
    CHECK(recipe_from("\xEF\xBB\xBF" + replace_all(readme, "\n", "\r\n"), {{"setup.py", ""}}) == expected);
}

TEST_CASE("commands are found in each way of writing them") {
    CHECK(recipe_from("Run `pip install a`. You need `make` too.\n") == "install a");
    CHECK(recipe_from("Setup\n=====\n\n.. code:: sh\n\n   pip install a\n") == "install a");
    CHECK(recipe_from("1. Get it:\n   ~~~\n   (base) $ pip install a\n   ~~~\n") == "install a");
    CHECK(recipe_from("<!--\npip install a\n-->\npip install is the way to get it\n").empty());
}

TEST_CASE("a recipe follows cd, and falls back to the top") {
    const ProjectTexts ops{{"a/setup.py", ""}, {"b/setup.py", ""}};
    CHECK(recipe_from(fenced("cd a\npython setup.py install\ncd b\npip install .\npip install -r requirements.txt"),
                      ops) == "local a; local b; install requirements.txt");
    CHECK(recipe_from(fenced("cd $FERN_ROOT/a\npip install ."), ops) == "local a");
    CHECK(recipe_from(
              fenced("pip install x\ngit clone https://example.org/apex\ncd apex\npip install .\ncd ..\npip install ."),
              {{"setup.py", ""}}) ==
          "install x; other git clone https://example.org/apex; other pip install .; local .");
    CHECK(recipe_from(fenced("mkdir out; cd out\ncmake ..\nmake -j$(nproc)")) == "build cmake ..; build make");
}

TEST_CASE("a line with a blank, a secret or a path outside is left to the user") {
    CHECK(recipe_from(fenced("pip install a==${V}")) == "other pip install a==${V}");
    CHECK(recipe_from(fenced("pip install -r ../requirements.txt")) == "other pip install -r ../requirements.txt");
    CHECK(recipe_from(fenced("pip install a -i https://bob:secret@example.org/x")) ==
          "other pip install a -i https://****@example.org/x");
    CHECK(recipe_from(fenced("sudo apt install ffmpeg")) == "other sudo apt install ffmpeg");
}

TEST_CASE("a set-up script is expanded only where all of it is known") {
    const auto with_script = [](const char* script) {
        return recipe_from(fenced("cd ops\nsh make.sh"), {{"ops/make.sh", script}, {"ops/setup.py", ""}});
    };
    CHECK(with_script("#!/bin/sh\nset -e\ncd \"$(dirname \"$0\")\"\npython setup.py build install\n") == "local ops");
    CHECK(with_script("nvcc -c k.cu\npython build.py\n") == "build sh make.sh");
    CHECK(with_script("pip install a\npatch -p1 < fix.diff\n") == "other sh make.sh");
    CHECK(with_script("sh make.sh\n") == "other sh make.sh");
}

TEST_CASE("of several ways, one is taken") {
    const ProjectTexts both{{"environment.yml", "dependencies: [numpy]"}, {"setup.py", "setup(name='fern_ml')"}};
    CHECK(recipe_from(fenced("pip install fern-ml") + "Or from source:\n" + fenced("pip install -e ."), both) ==
          "local .");
    CHECK(recipe_from(fenced("pip install fern")) == "install fern");
    CHECK(recipe_from(fenced("pip install -r requirements.txt") + "Alternatively:\n" + fenced("conda env create"),
                      both) == "install requirements.txt");
    CHECK(recipe_from("# F\n## With conda\n" + fenced("conda env create -f environment.yml") + "## With pip\n" +
                          fenced("pip install -r requirements.txt"),
                      both) == "conda environment.yml");
    CHECK(recipe_from(fenced("# CPU\npip install torch==2.0\n# CUDA 11\nconda install pytorch=2.1\n# CUDA 12\npip "
                             "install torch==2.2")) == "install pytorch=2.1");
    CHECK(recipe_from("# F\n## Build\n" + fenced("cmake -B b\ncmake --build b") + "## NVIDIA\n" +
                      fenced("cmake -B b -DCUDA=1\ncmake --build b")) ==
          "build cmake -B b -DCUDA=1; build cmake --build b");
}

TEST_CASE("side matters are left out or optional") {
    const std::string start = "# Test-time Docker\n## Install\n" + fenced("pip install a");
    for (const char* heading : {"### macOS", "## Docker", "## Development", "### ROCm", "## Troubleshooting"})
        CHECK(recipe_from(fmt::format("{}{}\n{}", start, heading, fenced("pip install b"))) == "install a");
    for (const char* lead : {"## Demo", "(Optional) Get b. It is fast:", "If you want plots:", "To run the demo:"})
        CHECK(recipe_from(fmt::format("{}{}\n{}", start, lead, fenced("pip install b"))) == "install a; install? b");
    CHECK(recipe_from(start + "<details><summary>On a Mac</summary>\n\n#### Get b\n" + fenced("pip install b") +
                      "</details>\n\nThen (on a Mac, be sure to wait):\n" + fenced("pip install c")) ==
          "install a; install c");
    CHECK(recipe_from(start + "## Use\n" + fenced("python fit.py") + "## Install b\n" + fenced("pip install b"),
                      {{"fit.py", ""}}) == "install a; install? b");
    CHECK(recipe_from(fenced("pip install torch\ncargo build"), {{"Cargo.toml", ""}}) ==
          "install? torch; build cargo build");
}

TEST_CASE("a linked page and a named file count") {
    const Project project = project_with({{"README.md", "Setting up is [here](guide/INSTALL.md#linux)."},
                                          {"guide/INSTALL.md", "pip install -r docs/requirements.txt\npip install b"},
                                          {"req.txt", "numpy==1.0"},
                                          {"docs/requirements.txt", "numpy==2.0"}});
    CHECK(recipe_text(project) == "install docs/requirements.txt; install b");
    CHECK(project.files.front().statements.at(0).requirement.text == "numpy==2.0");
    CHECK(project.place_of(project.files.back().statements.at(0)) == "guide/INSTALL.md, line 2");
}

TEST_CASE("an absent submodule is a local package") {
    const auto with_submodule = [](const char* name) {
        return project_with(
            {{".gitmodules", fmt::format("[submodule \"x\"]\n\tpath = lib/{}\n", name)},
             {"README.md", fenced(fmt::format("git clone --recursive h://h/fern\npip install lib/{}", name))}});
    };
    const Project project = with_submodule("cuda-ops");
    CHECK(recipe_text(project) == "submodules; local lib/cuda-ops");
    CHECK(project.absent_submodules == Paths{project.recipe.back().target});
    CHECK(is_said_to_compile(project));
    CHECK(with_submodule("words").recipe.back().compiles);
    CHECK_FALSE(is_said_to_compile(with_submodule("words")));
}

TEST_CASE("an extension is built unless it is optional") {
    ProjectTexts texts{{"op/setup.py", extension_script}, {"op/k.cu", ""}, {"examples/x/setup.py", extension_script}};
    CHECK(recipe_text(project_with(texts)) == "local op");
    texts["README.md"] = "You may optionally run `pip install ./op`.";
    CHECK(recipe_text(project_with(texts)) == "local? op");
    CHECK_FALSE(is_said_to_compile(project_with(texts)));
    SECTION("with other CUDA code") {
        texts["src/deep/k.cu"] = "";
    }
    SECTION("when it is else built at the first run") {
        texts["op/run.py"] = "from torch.utils.cpp_extension import load";
    }
    CHECK(is_said_to_compile(project_with(texts)));
}

TEST_CASE("a sentence names Pythons") {
    const auto allowed = [](const char* sentence) {
        Strings pythons;
        for (const auto& statement : read_instructions(sentence, "file")) {
            for (std::uint32_t minor = 6; minor < 12; ++minor) {
                if (statement.kind == Statement::Kind::mention && statement.requirement.range.allows({3, minor, 5}))
                    pythons.push_back(std::to_string(minor));
            }
        }
        return join(pythons, " ");
    };
    CHECK(allowed("- Python 3.6/3.7/3.9") == "6 7 9");
    CHECK(allowed("Ours is python 3.8.5.") == "8");
    CHECK(allowed("Python>=3.10") == "10 11");
    CHECK(allowed("Python 3.7, 3.8 or 3.10+") == "7 8 10 11");
    CHECK(allowed("Python 3.8-3.10") == "8 9 10");
    CHECK(allowed("Python (>=3.7, <3.9)") == "7 8");
    CHECK(allowed("opencv_python 3.8, python3 train.py; Python 3.6 is not supported").empty());
}

TEST_CASE("only what always runs is listed as an import") {
    CHECK(imports_text({{"train.py",
                         "'''\nimport no\n'''\nimport a.b as c, d  # import no\nfrom e import (f as g,\n  h)\n"
                         "from i \\\n  import *\ntry: import no\nif x:\n    import no\ns = (\n'import no')\n"}}) ==
          "a.b d e:f,h i");
}

TEST_CASE("the main program is followed through its own modules") {
    const ProjectTexts texts{{"README.md", fenced("torchrun --nproc 2 tools/fit.py\npython export.py")},
                             {"tools/fit.py", "import helper, stray\nfrom pkg import net\ndef f():\n  import pkg.late"},
                             {"tools/helper.py", "import a"},
                             {"pkg/__init__.py", "from .base import x"},
                             {"pkg/base.py", "import b"},
                             {"pkg/net.py", "import c\nfrom . import base"},
                             {"pkg/late.py", "import d"},
                             {"far/away/stray.py", ""},
                             {"export.py", "import tensorflow"},
                             {"third_party/x.py", "import jax"}};
    CHECK(imports_text(texts) == "a c b");
    const Program program = project_with(texts).program;
    CHECK((holds(program.used_by_main, "d") && !holds(program.used_by_main, "tensorflow")));
    CHECK((holds(program.used_anywhere, "tensorflow") && !holds(program.used_anywhere, "jax")));
    CHECK(program.is_complete);
}

TEST_CASE("with a silent README the main program is found by its name") {
    CHECK(imports_text({{"main.py", "import a"}, {"other.py", "import b"}}) == "a");
    CHECK(imports_text({{"src/fern/__init__.py", "import a"}, {"other.py", "import b"}}) == "a fern");
    CHECK(imports_text({{"other.py", "import b"}, {"setup.py", "import c"}}) == "b");
    CHECK(holds(project_with({{"fern/__init__.py", ""}, {"fern/io/torch.py", "import torch"}}).program.used_by_main,
                "torch"));
}

TEST_CASE("Python that only helps is not the program") {
    CHECK_FALSE(project_with({{"CMakeLists.txt", ""}, {"convert.py", ""}, {"README.md", "python convert.py"}})
                    .program.is_python);
    CHECK_FALSE(project_with({{"Makefile", ""}, {"train.cu", ""}, {"train.py", ""}}).program.is_python);
    CHECK(project_with({{"CMakeLists.txt", ""}, {"setup.py", ""}}).program.is_python);
    CHECK(project_with({{"Makefile", ""}, {"net.py", ""}}).program.is_python);
}

}  // namespace cudaenv
