# The C++ linters. `make lint` and `make format` install them into .env/lint/.
name: galena-lint
channels:
  - conda-forge
dependencies:
  - clang-22  # for its built-in headers
  - clang-tools=22  # the first whose clang-tidy spends no time on other projects' headers
