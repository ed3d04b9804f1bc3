//! The figures, as a table and as JSON.

use std::fmt;

use serde_json::Value;

#[derive(Clone, Copy)]
pub enum Target {
    AtLeast(f64),
    AtMost(f64),
    /// The figure is there to explain another.
    None,
}

struct Row {
    key: String,
    what: String,
    value: f64,
    target: Target,
}

#[derive(Default)]
pub struct Report(Vec<Row>);

impl Report {
    pub fn add(&mut self, key: &str, what: &str, value: f64, target: Target) {
        let row = Row { key: key.into(), what: what.into(), value, target };
        eprintln!("{what}: {}", shown(value));
        self.0.push(row);
    }

    pub fn json(&self) -> Value {
        self.0.iter().map(|row| (row.key.clone(), row.value)).collect()
    }
}

/// To three digits, or whole.
fn shown(value: f64) -> String {
    let decimals = if value.fract() == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 6.0) as usize)
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.0.iter().map(|row| row.what.chars().count()).max().unwrap_or(0);
        writeln!(formatter, "| {:width$} | measured | target          |", "what")?;
        writeln!(formatter, "|-{:-<width$}-|---------:|-----------------|", "")?;
        for Row { what, value, target, .. } in &self.0 {
            let verdict =
                |sign: &str, limit: f64, is_met: bool| format!("{sign} {limit}{}", if is_met { "" } else { " MISSED" });
            let target = match *target {
                Target::AtLeast(limit) => verdict("≥", limit, *value >= limit),
                Target::AtMost(limit) => verdict("≤", limit, *value <= limit),
                Target::None => String::new(),
            };
            writeln!(formatter, "| {what:width$} | {:>8} | {target:15} |", shown(*value))?;
        }
        Ok(())
    }
}
