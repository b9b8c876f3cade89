//! `brahms new` embeds `scenarios/`. Without this, Cargo would not see that a file was added to it.

fn main() {
    println!("cargo::rerun-if-changed=scenarios");
}
