//! The header is what cbindgen makes of the source.

#[test]
fn header_is_current() {
    let (root, mut made) = (std::path::Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    cbindgen::Builder::new()
        .with_src(root.join("src/lib.rs"))
        .with_config(config)
        .generate()
        .unwrap()
        .write(&mut made);
    let path = root.join("include/molang.h");
    if std::env::var_os("MOLANG_WRITE_HEADER").is_some() {
        std::fs::write(&path, &made).unwrap();
    }
    assert!(
        std::fs::read_to_string(path).unwrap().lines().eq(str::from_utf8(&made).unwrap().lines()),
        "see the header's first lines"
    );
}
