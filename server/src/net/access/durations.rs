//! The wall clock, and lengths of time as people say them.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Since 1970.
pub(super) fn seconds_now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs()
}

/// Rounded to its two largest units, and written as it would be typed: `2h`, `1d 12h`.
pub(crate) fn readable(duration: Duration) -> String {
    const UNITS: [(u64, char); 4] = [(86_400, 'd'), (3600, 'h'), (60, 'm'), (1, 's')];
    let seconds = duration.as_secs();
    let step = UNITS.windows(2).find(|pair| seconds >= pair[0].0).map_or(1, |pair| pair[1].0);
    let mut left = seconds.saturating_add(step / 2) / step * step;
    let parts = UNITS.into_iter().filter_map(|(length, unit)| {
        let count = left / length;
        left %= length;
        (count > 0).then(|| format!("{count}{unit}"))
    });
    Some(parts.collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty()).unwrap_or_else(|| "0s".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_length_has_at_most_two_units_and_is_not_spoilt_by_a_second() {
        let seconds = [0, 59, 90, 3599, 7199, 7200, 9010, 86_399, 129_600, 30 * 86_400 - 1];
        assert_eq!(
            seconds.map(|seconds| readable(Duration::from_secs(seconds))),
            ["0s", "59s", "1m 30s", "59m 59s", "2h", "2h", "2h 30m", "1d", "1d 12h", "30d"]
        );
    }
}
