//! Scenario files, run for their first ticks.
#![no_main]

use coldflame_fuzz::assert_plain;
use coldflame_sim::scenario::Run;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(mut run) =
        Run::new(text, coldflame_sim::Content::built_in(), coldflame_sim::mechanics()).map_err(assert_plain)
    else {
        return;
    };
    for _ in 0..400 {
        let Ok(Some(lines)) = run.next_tick().map_err(assert_plain) else { return };
        lines.iter().for_each(assert_plain);
    }
});
