//! Builds the dashboard's WASM bundle, and lists it with the style sheet and `public/` in
//! `$OUT_DIR/assets.rs`, which `src/web/assets.rs` includes. Each is also compressed with brotli.

#[path = "build/shrink.rs"]
mod shrink;

use std::error::Error;
use std::fmt::Write as _;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// An asset's URL path and its content.
type Asset = (String, Vec<u8>);

const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// A development build leaves anything larger as it is: its bundle changes with every edit.
const MAX_DEBUG_COMPRESSION_BYTES: usize = 512 << 10;

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let root = Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("..").canonicalize()?;
    watch(&root, &["style", "public"]);

    let mut assets = Vec::new();
    collect(&root.join("public"), "", &mut assets)?;
    assets.push(("/pkg/forq.css".to_owned(), style_sheet(&root.join("style"), &assets)?));

    let bundle = if setting("LEPTOS_OUTPUT_NAME").is_some() {
        "CargoLeptos"
    } else if setting("FORQ_WEB").as_deref() == Some("skip") {
        "Absent"
    } else if let Some(cargo) = wasm_cargo()? {
        watch(
            &root,
            &["app/src", "app/Cargo.toml", "frontend", "shared", "Cargo.toml", "Cargo.lock"],
        );
        let bindings = bind(&compile(cargo, &root, &out)?)?;
        assets.push(("/pkg/forq.js".to_owned(), fs::read(bindings.join("forq.js"))?));
        assets.push(("/pkg/forq.wasm".to_owned(), fs::read(bindings.join("forq_bg.wasm"))?));
        "Embedded"
    } else {
        println!(
            "cargo::warning=this Rust has no {WASM_TARGET} target, so the dashboard will not update live. \
             Run `rustup target add {WASM_TARGET}`."
        );
        "Absent"
    };
    write_table(&out, bundle, assets)
}

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn watch(root: &Path, paths: &[&str]) {
    for path in paths {
        println!("cargo::rerun-if-changed={}", root.join(path).display());
    }
}

fn is_release() -> bool {
    env::var("PROFILE").is_ok_and(|profile| profile == "release")
}

/// `main.css`, with each `@import` replaced by the file that it names, and each URL of a `public`
/// file by its versioned one.
fn style_sheet(style: &Path, public: &[Asset]) -> Result<Vec<u8>> {
    let mut sheet = String::new();
    for line in fs::read_to_string(style.join("main.css"))?.lines() {
        match line.strip_prefix("@import \"").and_then(|rest| rest.strip_suffix("\";")) {
            Some(file) => sheet += &fs::read_to_string(style.join(file))?,
            None => sheet += line,
        }
        sheet.push('\n');
    }
    for (path, content) in public {
        let versioned = format!("url(\"{path}?v={}\")", version(content));
        sheet = sheet.replace(&format!("url(\"{path}\")"), &versioned);
    }
    Ok(sheet.into_bytes())
}

fn collect(folder: &Path, url: &str, assets: &mut Vec<Asset>) -> Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let url = format!("{url}/{}", entry.file_name().display());
        if entry.file_type()?.is_dir() {
            collect(&entry.path(), &url, assets)?;
        } else {
            assets.push((url, fs::read(entry.path())?));
        }
    }
    Ok(())
}

/// A cargo that can build for WASM, if there is one.
fn wasm_cargo() -> Result<Option<Command>> {
    let sysroot = Command::new(env::var("RUSTC")?).args(["--print", "sysroot"]).output()?.stdout;
    let targets = Path::new(String::from_utf8(sysroot)?.trim()).join("lib/rustlib");
    if targets.join(WASM_TARGET).is_dir() {
        return Ok(Some(Command::new(env::var("CARGO")?)));
    }
    // rustup lists a target here when it adds one.
    if targets.join("components").is_file() {
        watch(&targets, &["components"]);
    }
    Ok(None)
}

/// Builds `forq-frontend` in `target/PROFILE/wasm`: the cargo that runs this script holds the lock on `target`.
fn compile(mut cargo: Command, root: &Path, out: &Path) -> Result<PathBuf> {
    // `out` is target/PROFILE/build/forq/HASH/out.
    let target_dir = out.ancestors().nth(4).unwrap_or(out).join("wasm");
    let profile = if is_release() { "wasm-release" } else { "wasm-dev" };

    // These describe the server's build, or would run clippy on the bundle.
    let foreign = ["CARGO_CFG_", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "RUSTFLAGS"];
    for (name, _) in env::vars_os() {
        if foreign.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
            cargo.env_remove(name);
        }
    }
    let status = cargo
        .current_dir(root)
        .args([
            "build",
            "--package",
            "forq-frontend",
            "--target",
            WASM_TARGET,
            "--profile",
            profile,
        ])
        .arg("--target-dir")
        .arg(&target_dir)
        .status()?;
    if !status.success() {
        return Err(
            "the dashboard's bundle did not build; FORQ_WEB=skip builds forq without it".into()
        );
    }
    Ok(target_dir.join(WASM_TARGET).join(profile).join("forq_frontend.wasm"))
}

/// Runs wasm-bindgen, unless its output beside `module` is already newer.
fn bind(module: &Path) -> Result<PathBuf> {
    let bindings = module.with_file_name("bindings");
    let stamp = bindings.join("complete");
    let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
    if modified(&stamp) <= modified(module) {
        wasm_bindgen_cli_support::Bindgen::new()
            .input_path(module)
            .out_name("forq")
            .web(true)?
            .generate(&bindings)?;
        if is_release() {
            shrink::shrink(&bindings.join("forq_bg.wasm"))?;
        }
        fs::write(&stamp, "complete")?;
    }
    Ok(bindings)
}

fn version(content: &[u8]) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// `None` if compressing is not worth its time, or gains nothing.
fn compress(path: &str, content: &[u8]) -> Result<Option<Vec<u8>>> {
    let is_too_slow = !is_release() && content.len() > MAX_DEBUG_COMPRESSION_BYTES;
    if is_too_slow || path.ends_with(".woff2") {
        return Ok(None);
    }
    let quality = if is_release() { 11 } else { 1 };
    let settings = brotli::enc::BrotliEncoderParams { quality, ..Default::default() };
    let mut compressed = Vec::new();
    brotli::BrotliCompress(&mut &*content, &mut compressed, &settings)?;
    Ok((compressed.len() < content.len()).then_some(compressed))
}

fn write_table(out: &Path, bundle: &str, mut assets: Vec<Asset>) -> Result<()> {
    assets.sort();
    let embed = |file: String, content: &[u8]| -> Result<String> {
        fs::write(out.join(&file), content)?;
        Ok(format!("include_bytes!({file:?})"))
    };
    let mut table = format!("pub const BUNDLE: Bundle = Bundle::{bundle};\n");
    table.push_str("static ASSETS: &[Asset] = &[\n");
    for (index, (path, content)) in assets.iter().enumerate() {
        let brotli = match compress(path, content)? {
            Some(compressed) => {
                format!("Some({})", embed(format!("asset-{index}.br"), &compressed)?)
            }
            None => "None".to_owned(),
        };
        let (version, content) = (version(content), embed(format!("asset-{index}"), content)?);
        writeln!(
            table,
            "Asset {{ path: {path:?}, version: {version:?}, content: {content}, brotli: {brotli} }},"
        )?;
    }
    table.push_str("];\n");
    Ok(fs::write(out.join("assets.rs"), table)?)
}
