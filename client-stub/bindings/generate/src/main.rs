//! Writes `coldflame.h` and `Native.g.cs` anew. With a folder as its argument, it writes them there instead.

use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let bindings = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let elsewhere = std::env::args_os().nth(1).map(PathBuf::from);
    let folder = |own| elsewhere.clone().unwrap_or_else(|| bindings.join(own));
    let source = bindings.join("c/src");

    let config = cbindgen::Config::from_file(bindings.join("generate/cbindgen.toml"))?;
    let mut header = Vec::new();
    cbindgen::Builder::new().with_config(config).with_src(source.join("lib.rs")).generate()?.write(&mut header);
    // cbindgen puts an enum's whole name before each member.
    let header = String::from_utf8(header)?.replace("COLDFLAME_CODE_", "COLDFLAME_").replace("_KIND_", "_");
    fs::write(folder("c/include").join("coldflame.h"), header)?;

    csbindgen::Builder::default()
        .input_extern_file(source.join("api.rs"))
        .input_extern_file(source.join("api/interface.rs"))
        .input_extern_file(source.join("api/scene.rs"))
        .input_extern_file(source.join("types.rs"))
        .input_extern_file(source.join("types/scene.rs"))
        .csharp_namespace("Coldflame.Native")
        .csharp_class_name("Calls")
        .csharp_dll_name("coldflame")
        .csharp_file_footer("namespace Coldflame.Native\n{\n    internal struct Client { }\n}\n")
        .generate_csharp_file(folder("csharp/Runtime").join("Native.g.cs"))
}
