//! Links the release build for Linux with `idle.ld`.

use std::env;

fn main() {
    let variable = |name: &str| env::var(name).unwrap_or_default();
    // Whoever sets flags or a linker may be using one that takes no scripts.
    let is_default_linker = variable("CARGO_ENCODED_RUSTFLAGS").is_empty() && variable("RUSTC_LINKER").is_empty();
    if variable("CARGO_CFG_TARGET_OS") == "linux" && variable("PROFILE") == "release" && is_default_linker {
        println!("cargo::rustc-link-arg-bins=-T{}/idle.ld", variable("CARGO_MANIFEST_DIR"));
    }
    println!("cargo::rerun-if-changed=idle.ld");
}
