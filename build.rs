//! Turns on the tests of real packs when `MOLANG_TEST_PACKS` is set. Without it they show as ignored.

fn main() {
    println!("cargo::rerun-if-env-changed=MOLANG_TEST_PACKS");
    println!("cargo::rustc-check-cfg=cfg(real_packs)");
    if std::env::var_os("MOLANG_TEST_PACKS").is_some() {
        println!("cargo::rustc-cfg=real_packs");
    }
}
