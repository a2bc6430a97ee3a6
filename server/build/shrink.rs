//! Orders the release bundle so that it is smaller in brotli. wasm-opt gains nothing there.
//! A function's name does not show that it is dead: the compiler merges identical ones.

use std::path::Path;

use walrus::{Function, FunctionKind, ModuleConfig};

pub fn shrink(file: &Path) -> super::Result<()> {
    let mut config = ModuleConfig::new();
    config.generate_name_section(false).generate_producers_section(false);
    // The copies of one generic function compress best side by side.
    config.function_order(|module, functions| {
        functions.sort_by_cached_key(|function| {
            let function = module.funcs.get(function.id());
            let size = match &function.kind {
                FunctionKind::Local(local) => local.size(),
                _ => 0,
            };
            (generic_name(function), size, function.name.clone())
        });
    });
    let mut module = config.parse_file(file)?;
    walrus::passes::gc::run(&mut module);
    Ok(module.emit_wasm_file(file)?)
}

/// Without the types in angle brackets, which tell its copies apart.
fn generic_name(function: &Function) -> String {
    let name = function.name.as_deref().unwrap_or_default().replace("->", "");
    let mut depth = 0;
    let is_outside = |character: &char| {
        let was_outside = depth == 0;
        depth += i32::from(*character == '<') - i32::from(*character == '>');
        was_outside && depth == 0
    };
    name.chars().filter(is_outside).collect()
}
