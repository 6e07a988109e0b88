"""The tests that are skipped on macOS, and why. Each pattern matches the start of a test's path."""

LINUX_ONLY = {
    "it needs the stand-in for a GPU's driver, which only Linux loads": [
        "dev/test_gpu_check.py",
        "image/test_cards.py",
        "ops/test_cards.py",
        "python/test_card_arrays.py",
        "python/test_scatter.py::test_the_gpu_methods_on_the_stand_in_driver",
    ],
    "it swaps a library through Linux's loader": [
        "other_cpus/",
        "python/test_bundles.py",
    ],
    "it looks at the process through /proc, /dev/full or Linux's loader": [
        "cli/test_output.py::test_full_standard_output_is_reported",
        "image/test_libvips.py::test_arrays_do_not_load_it",
        "image/test_running.py::test_a_callback_that_raises_stops_the_work_and_frees_its_files",
        "install/test_install.py::test_the_command_runs_on_the_installed_libraries_alone",
        "python/test_scatter.py::test_memory_does_not_grow_with_the_threads",
        "wheel/test_wheel.py::test_python_runs_a_kernel_on_the_wheels_own_libraries",
        "wheel/test_wheel.py::test_the_image_extra_serves_python_and_the_command",
    ],
    "it names one of Linux's libraries": [
        "image/test_files.py::test_a_large_png_is_compressed_by_several_threads",
        "image/test_libvips.py::test_without_it_a_file_is_an_error_that_names_the_remedy",
        "image/test_running.py::test_a_forked_child_works_or_says_why_not",
    ],
    "it is about manylinux": ["wheel/test_manylinux.py"],
    "the benchmark runs on Linux": ["bench/"],
    "MLX has its own kernels on a Mac": ["mlx/"],
}


def reason_to_skip(node_id: str) -> str | None:
    path = node_id.removeprefix("tests/")
    reasons = (why for why, starts in LINUX_ONLY.items() if path.startswith(tuple(starts)))
    return next(reasons, None)
