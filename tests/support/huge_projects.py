"""Project files that are made to take much memory or time. Each function gives a file's text."""
MILLION = 10**6
NESTED = "".join("a install " + "\\" * depth + '"' for depth in range(300))


def numbered(pattern, count):
    return "".join(pattern.format(number) for number in range(count))


def uv_lock(packages):
    wheel = '    { url = "https://host.invalid/' + "a" * 100 + '.whl", hash = "sha256:' + "0" * 64 + '", size = 1 },\n'
    package = '[[package]]\nname = "{}"\nversion = "{}"\nwheels = [\n{}]\n'
    others = (package.format(f"p{number}", "1.0", wheel * 60) for number in range(packages))
    return "".join(others) + package.format("torch", "2.4.0", wheel)


def pixi_lock(packages):
    package = "- conda: https://host.invalid/linux-64/p{}-1.0-0.conda\n  depends:\n" + "  - libgcc >=13\n" * 60
    return "packages:\n" + numbered(package, packages) + "- name: torch\n  version: 2.4.0\n"


HUGE_FILES = {
    "references": ("Dockerfile", lambda: f"ARG A={'a' * 250}\nRUN {'$A' * (3 * MILLION // 2)}\n"),
    "lines of references": ("Dockerfile", lambda: f'ARG A="{"a " * 120}"\n' + f"RUN {'$A' * 200}\n" * 8000),
    "variables": ("Dockerfile", lambda: f"ARG A={'a' * 250}\n" + numbered("ENV a{0}=$A b{0}=$A c{0}=$A\n", 90_000)),
    "pip line": ("README.md", lambda: "pip install " + numbered("p{} ", 60_000)),
    "pip lines": ("README.md", lambda: f"pip install {'a ' * 30_000}\n" * 60),
    "commands": ("README.md", lambda: f"{'pip install a; ' * 4000}\n" * 60),
    "nested commands": ("Dockerfile", lambda: f"RUN {NESTED}\n" * 60),
    "used names": ("setup.py", lambda: "install_requires=[" + numbered("a{},", 400_000)),
    "mentions": ("README.md", lambda: f"{'cuda 11.8 ' * 6000}\n" * 60),
    "unrelated YAML": ("data.yaml", lambda: "rows: [" + "1," * (15 * MILLION // 2) + "]"),
    "smaller YAML": ("data.yaml", lambda: "rows: [" + "1," * (2 * MILLION) + "]"),
    "dependencies": ("environment.yml", lambda: "dependencies: [" + "a," * (2 * MILLION) + "]"),
    "anchors": ("pixi.lock", lambda: "rows: [" + numbered("&{} 1,", 3 * MILLION // 2) + "]"),
    "YAML tables": ("pixi.lock", lambda: "packages: [" + "{name: a}," * (3 * MILLION // 2) + "]"),
    "TOML list": ("uv.lock", lambda: "a = [" + "1," * (8 * MILLION) + "]"),
    "TOML lines": ("uv.lock", lambda: "\n" * (16 * MILLION)),
    "TOML tables": ("uv.lock", lambda: numbered("a{}" + ".a" * 29 + f"='{'a' * 3000}'\n", 4900)),
    "TOML depth": ("pyproject.toml", lambda: ("a." * 490 + "a = [\n{") * 120 + "a = 1" + "}]" * 120),
    "long group": ("pyproject.toml", lambda: f"[dependency-groups]\n{'g' * MILLION} = [" + "'a'," * 1000 + "]"),
    "long index": (
        "Pipfile",
        lambda: f"[[source]]\nname='i'\nurl='{'u' * 60_000}'\n[packages]\n" + numbered("p{} = {{index='i'}}\n", 9000),
    ),
    "empty lines": ("requirements-a.txt", lambda: "\n" * (16 * MILLION)),
    "short lines": ("requirements-a.txt", lambda: "a\n" * (2 * MILLION)),
    "extras": ("requirements-a.txt", lambda: f"torch[{',' * 30_000}]\n" * 100),
    "brackets": ("setup.py", lambda: f"extras_require={{'{'g' * 200}': " + "(" * (3 * MILLION)),
    "texts": ("setup.py", lambda: "install_requires=[" + "'a'," * MILLION),
    "sections": ("setup.cfg", lambda: f"[options.extras_require]\n{'g' * 15_000} =\n" + " a\n" * 90_000),
    "words": ("CMakeLists.txt", lambda: "(" * (4 * MILLION)),
}
