# Its malloc is called while a sanitizer is still starting.
target_compile_options(failing_preload PRIVATE -fno-sanitize=all)
