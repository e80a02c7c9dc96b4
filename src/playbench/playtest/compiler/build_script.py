"""Run by its path, in a source tree: `build_script.py OUTPUT_FOLDER OPTIMISATION FILE...`."""

import os
import sys

_MYPY_FLAGS = [
    "--config-file=",
    "--follow-imports=skip",
    "--ignore-missing-imports",
    "--no-site-packages",
    "--disable-error-code=var-annotated",
    "--no-color-output",
    "--no-pretty",
]


def build(output: str, optimisation: str, files: list[str]) -> None:
    import setuptools
    from mypyc.build import mypycify

    extensions = mypycify(
        [*_MYPY_FLAGS, *files], opt_level=optimisation, debug_level="0", group_name="playbench_bundle"
    )
    if os.name == "posix":
        for extension in extensions:
            # Chance counts on machine words that wrap round; and fused arithmetic would round unlike Python's.
            extension.extra_compile_args += ["-fwrapv", "-ffp-contract=off", "-fno-plt", "-Wno-error"]
    jobs = str(os.cpu_count() or 1)
    arguments = ["--quiet", "build_ext", "--build-lib", output, "--parallel", jobs]
    setuptools.setup(name="bundle", packages=[], ext_modules=extensions, script_args=arguments)


if __name__ == "__main__":
    build(sys.argv[1], sys.argv[2], sys.argv[3:])
