//! Type-checks Luau in strict mode: `coldflame-luau-check DEFINITIONS FILE...`

use std::error::Error;
use std::fs::read_to_string;
use std::process::ExitCode;

use luau_analyze::Checker;

/// The checker sees one file at a time, so what comes from another is not checked.
const REQUIRE: &str = "declare require: (path: string) -> any";

fn is_about_another_file(message: &str) -> bool {
    message.strip_prefix("Unknown type ").is_some_and(|name| name.contains('.'))
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let (mut files, mut checker) = (std::env::args().skip(1), Checker::new()?);
    checker.add_definitions(&read_to_string(files.next().ok_or("name the definitions, and then the files")?)?)?;
    checker.add_definitions(REQUIRE)?;
    let mut status = ExitCode::SUCCESS;
    for file in files {
        for error in checker
            .check(&read_to_string(&file)?)?
            .errors()
            .into_iter()
            .filter(|error| !is_about_another_file(&error.message))
        {
            println!("{file}:{}:{}: {}", error.line + 1, error.col + 1, error.message);
            status = ExitCode::FAILURE;
        }
    }
    Ok(status)
}
