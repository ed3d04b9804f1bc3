//! Rules that a report's figures must keep to, such as `frame_delay_ms.p99<=110`.

use std::fmt;
use std::str::FromStr;

use coldflame_stub::protocol::Refusal;
use serde::Serialize;
use serde_json::Value;

use super::report::Report;

type Comparison = fn(&f64, &f64) -> bool;

/// The longer signs come first, as they contain the shorter.
const SIGNS: [(&str, Comparison); 6] =
    [("<=", f64::le), (">=", f64::ge), ("==", f64::eq), ("<", f64::lt), (">", f64::gt), ("=", f64::eq)];

#[derive(Clone, Debug)]
pub struct Threshold {
    figure: String,
    sign: &'static str,
    comparison: Comparison,
    bound: f64,
}

#[derive(Clone, Serialize)]
pub struct Verdict {
    pub rule: String,
    pub value: Option<f64>,
    pub passed: bool,
}

impl Threshold {
    /// A figure that was never measured fails.
    pub fn judge(&self, report: &Report) -> Verdict {
        let Self { figure, sign, comparison, bound } = self;
        let value = look_up(report, figure).as_ref().and_then(Value::as_f64);
        Verdict {
            rule: format!("{figure}{sign}{bound}"),
            value,
            passed: value.is_some_and(|value| comparison(&value, bound)),
        }
    }
}

fn look_up(report: &Report, figure: &str) -> Option<Value> {
    let found = serde_json::to_value(report).ok()?.pointer(&format!("/{}", figure.replace('.', "/"))).cloned();
    // The report lists only the refusals that there were.
    found.or_else(|| figure.strip_prefix("refused.").and_then(Refusal::from_name).map(|_| 0.into()))
}

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let rule = SIGNS.into_iter().find_map(|(sign, comparison)| {
            let (figure, bound) = text.split_once(sign)?;
            let bound = bound.trim().parse().ok().filter(|bound: &f64| bound.is_finite())?;
            Some(Self { figure: figure.trim().into(), sign, comparison, bound })
        });
        let rule = rule.ok_or("write a figure, one of < <= = >= >, and a number, such as 'frame_delay_ms.p99<=110'")?;
        match look_up(&Report::blank(), &rule.figure) {
            Some(Value::Number(_) | Value::Null) if rule.figure != "world" => Ok(rule),
            Some(Value::Object(parts)) if !parts.is_empty() => Err(format!(
                "{} has parts; add one of .{}",
                rule.figure,
                Vec::from_iter(parts.keys().cloned()).join(" .")
            )),
            _ => Err(format!("the report has no figure {:?}; `--json` shows their names", rule.figure)),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let outcome = if self.passed { "holds" } else { "is broken" };
        match self.value {
            Some(value) => write!(formatter, "{} {outcome}: it was {value}", self.rule),
            None => write!(formatter, "{} {outcome}: nothing was measured", self.rule),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rules_are_held_against_the_report() {
        let mut report = Report { joined: 5, ..Report::blank() };
        report.frame_delay_ms.p99 = Some(110.0);
        for (rule, holds) in [
            ("frame_delay_ms.p99 <= 110", true),
            ("frame_delay_ms.p99<110", false),
            ("joined=5", true),
            ("saw.corpses>=1", false),
            ("refused.too-far==0", true),
            ("action_ms.p99<1000", false),
        ] {
            let judged = report.clone().judged(&[rule.parse().unwrap()]);
            assert_eq!((judged.thresholds[0].passed, judged.passed), (holds, holds), "{rule}");
        }
    }

    #[test]
    fn a_rule_that_could_never_be_judged_is_refused() {
        for rule in ["", "joined", "joined<many", "joined<nan", "joind<1", "action_ms<1", "world=1", "refused.rudely<1"]
        {
            assert!(rule.parse::<Threshold>().is_err(), "{rule}");
        }
    }
}
