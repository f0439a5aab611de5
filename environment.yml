# The toolchain and libraries that ./dev installs into .toolchain. On other hosts than Linux x86-64, ./dev puts that
# host's compiler in place of the linux-64 packages.
name: linkclash
channels:
  - conda-forge
dependencies:
  - gxx_linux-64 14.*
  - sysroot_linux-64 2.28.*  # The oldest glibc that the wheel runs on.
  - cmake >=3.25,<5
  - ninja >=1.11,<2
  - pkg-config >=0.29,<1
  - patchelf >=0.17,<1
  - bzip2 >=1.0.8,<2
  - cli11 >=2.5,<3
  - isa-l >=2.31,<3
  - libboost-headers >=1.85,<2
  - libcapstone >=5,<6
  - mbedtls >=3.6,<4
  - liblief 0.17.*
  - libsqlite 3.54.* *_10*  # The builds from 100 on do without ICU.
  - llvmdev 22.*  # Only its demangler is linked.
  - nlohmann_json >=3.11,<4
  - pcre2 >=10.44,<11
  - toml11 >=4.4,<5
  - xxhash >=0.8.2,<0.9
  - yaml-cpp >=0.8,<1
  - zstd >=1.5.6,<2
  # Development only: a build by pip stops reading at this line.
  - actionlint >=1.7,<2
  - ccache >=4.10,<5
  - clang-22 22.*  # The built-in headers that clang-tidy needs.
  - clang-tools 22.*
  - gmock 1.17.*
  - gtest 1.17.*
  - jsonschema >=4.20,<5
  - libgomp >=14
  - llvm-openmp 22.*
  - mypy 1.20.*
  - pip >=24
  - pytest >=9,<10
  - pytest-cov >=6,<8
  - pytest-xdist >=3.6,<4
  - python 3.12.*
  - ruff 0.16.*
  # What the tests build their fixtures with, and try the program against.
  - fish >=3.6
  - gcc_impl_linux-aarch64 14.*
  - lld 21.*
  - llvm-tools-21 21.*
  - make >=4.3,<5
  - meson >=1,<2
  - pybind11 >=3,<4
  - skopeo >=1.9,<2
  - sysroot_linux-aarch64 2.28.*
  - zsh >=5.9,<6
  # What installs manifests and the real cases.
  - micromamba >=2.9,<3
  - uv >=0.9,<1
