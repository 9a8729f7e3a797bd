//! Names the shared library, so that programs do not record the path that it was built at.

fn main() {
    match &*std::env::var("CARGO_CFG_TARGET_OS").unwrap_or_default() {
        "linux" => println!("cargo::rustc-link-arg-cdylib=-Wl,-soname,libmolang.so"),
        "macos" => println!("cargo::rustc-link-arg-cdylib=-Wl,-install_name,@rpath/libmolang.dylib"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=build.rs");
}
