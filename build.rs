//! Lists the sources of our hosts, which the binary carries.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // `brahms new` embeds `scenarios/`. Without this, Cargo would not see that a file was added to it.
    println!("cargo::rerun-if-changed=scenarios");
    println!("cargo::rerun-if-changed=java");
    let mut code = String::new();
    for (name, folder, extension) in [
        ("PYTHON", "python/brahms", "py"),
        ("JAVA_API", "java/api", "java"),
        ("JAVA_HOST", "java/host", "java"),
    ] {
        let folder = std::path::absolute(folder)?;
        code += &format!("const {name}: &[Source] = &[\n");
        for file in sources(&folder, extension)? {
            let relative = file.strip_prefix(&folder).unwrap_or(&file);
            println!("cargo::rerun-if-changed={}", file.display());
            code += &format!("    ({relative:?}, include_str!({file:?})),\n");
        }
        code += "];\n";
    }
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("hosts.rs"), code)
}

fn sources(folder: &Path, extension: &str) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            found.extend(sources(&path, extension)?);
        } else if path.extension().is_some_and(|it| it == extension) {
            found.push(path);
        }
    }
    found.sort();
    Ok(found)
}
