"""Rust builds. Each docstring starts with its report."""

import sys
from pathlib import Path

from cases.build_trees import compilers
from cases.scenario import ABORTS_OR_CRASHES, Scenarios, Trial, Variant
from support import call, needs, write_files
from support.tools import Argument

SCENARIOS = Scenarios("Build trees, broken and repaired")


def with_cargo(variant: Variant, rust: Path, instructions: list[str], main: str) -> Trial:
    """Builds a crate whose build script prints `instructions` for Cargo."""
    files = {
        "Cargo.toml": '[package]\nname = "app"\nversion = "0.1.0"\nedition = "2021"\n[workspace]\n',
        "build.rs": "fn main() {" + "".join(f'println!("cargo:{line}");' for line in instructions) + "}",
        "src/main.rs": main,
    }
    write_files(variant.folder, files)
    tools = {"RUSTC": rust / "bin/rustc", "CARGO_HOME": variant.folder.parent / "cargo", **compilers()}
    linker = f"--config=target.x86_64-unknown-linux-gnu.linker='{needs('gcc')}'"
    call(rust / "bin/cargo", "build", "--offline", linker, cwd=variant.folder, env=tools)
    return Trial(["target/debug/app"], ["target"])


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="CRYPTO_|libcrypto|libssl|BoringSSL|OpenSSL")
def build_rust_tensorflow_openssl(variant: Variant) -> Trial:
    """tensorflow/rust#417: TensorFlow's framework exports BoringSSL, which takes a crate's calls to OpenSSL."""
    pin = "tensorflow-cpu==2.13.0"

    def unpack(site: Path) -> None:
        place = [f"--python={sys.executable}", "--python-version=3.11", f"--target={site}"]
        variant.store.uv("pip", "install", "--no-deps", *place, pin)

    framework = variant.store.folder("tensorflow", pin, unpack) / "tensorflow"
    rust = variant.store.conda("rust", "--no-deps", "rust=1.85", "rust-std-x86_64-unknown-linux-gnu=1.85")
    openssl = ["libssl.so.3", "libcrypto.so.3"]
    order = variant.pick(["libtensorflow_framework.so.2", *openssl], [*openssl, "libtensorflow_framework.so.2"])
    lines = [f"rustc-link-search={framework}", f"rustc-link-arg=-Wl,-rpath,{framework}"]
    lines += [f"rustc-link-lib=dylib:+verbatim={name}" for name in order]
    main = """
        extern "C" {
            fn TF_NewStatus() -> usize;
            fn OPENSSL_init_ssl(options: u64, settings: usize) -> i32;
            fn CRYPTO_get_ex_new_index(class: i32, a: i64, b: usize, new: usize, dup: usize, free: usize) -> i32;
        }
        fn main() {
            unsafe {
                assert!(TF_NewStatus() != 0);
                assert!(OPENSSL_init_ssl(0, 0) == 1);
                assert!(CRYPTO_get_ex_new_index(0, 0, 0, 0, 0, 0) >= 0);
            }
        }
    """
    return with_cargo(variant, rust, lines, main)


@SCENARIOS.add(symptom=ABORTS_OR_CRASHES, culprit="jemalloc|__rust_(de)?alloc|allocator", least="warning")
def build_rust_two_allocators(variant: Variant) -> Trial:
    """rust-lang/rust#28850: a program on jemalloc gives a string to a library that frees it with glibc.

    Programs then had jemalloc by default. Here the program asks for it.
    """
    rust = variant.store.conda("rust", "rust=1.85")
    jemalloc = variant.store.conda("jemalloc-local", "libjemalloc-local=5.3") / "lib"
    allocator = """
        use std::alloc::{GlobalAlloc, Layout};
        #[link(name = "jemalloclocal")]
        extern "C" {
            fn localaligned_alloc(align: usize, size: usize) -> *mut u8;
            fn localfree(block: *mut u8);
        }
        struct Jemalloc;
        unsafe impl GlobalAlloc for Jemalloc {
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 { localaligned_alloc(layout.align(), layout.size()) }
            unsafe fn dealloc(&self, block: *mut u8, _: Layout) { localfree(block) }
        }
        #[global_allocator]
        static HEAP: Jemalloc = Jemalloc;
    """
    main = """
        #[link(name = "words")]
        extern "C" { fn consume(text: Box<String>) -> usize; }
        fn main() { assert_eq!(unsafe { consume(Box::new("word".repeat(16))) }, 64); }
    """
    words = '#[no_mangle] pub extern "C" fn consume(text: Box<String>) -> usize { text.len() }'
    write_files(variant.folder, {"main.rs": variant.pick(allocator, "") + main, "words.rs": words})
    rustc: list[Argument] = [rust / "bin/rustc", f"-Clinker={needs('gcc')}", "--out-dir=target"]
    call(rustc[0], *rustc[1:], "--crate-type=cdylib", "words.rs", cwd=variant.folder)
    search = ["-Ltarget", f"-L{jemalloc}", f"-Clink-arg=-Wl,-rpath,$ORIGIN:{jemalloc}"]
    call(rustc[0], *rustc[1:], *search, "--crate-name=app", "main.rs", cwd=variant.folder)
    return Trial(["target/app"], ["target"])
