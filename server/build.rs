//! These folders are compiled in, and cargo would not notice a change in them by itself.

fn main() {
    for folder in ["web", "web/coldflame", "template", "map_template", "config/survival"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
