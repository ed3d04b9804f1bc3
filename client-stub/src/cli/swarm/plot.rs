//! A plot over time, as inline SVG.

use super::report::Sample;

const WIDTH: f64 = 460.0;
const HEIGHT: f64 = 150.0;

/// More points than pixels show nothing. A long run keeps the highest of each stretch, so that no spike is lost.
const POINTS_MAX: usize = 400;

/// A line's name, and its value in a sample.
pub type Series = (&'static str, fn(&Sample) -> Option<f64>);

pub fn figure(title: &str, samples: &[Sample], series: &[Series]) -> String {
    // Each sample is of the second before it, and a warm-up has none.
    let start = samples.first().map_or(0.0, |sample| (sample.second - 1.0).max(0.0).round());
    let seconds = samples.last().map_or(1.0, |sample| sample.second - start);
    let highest = series.iter().flat_map(|(_, value)| samples.iter().filter_map(value)).fold(1.0, f64::max);
    let (x_step, y_step) = (round_step(seconds / 6.0), round_step(highest / 4.0));
    let top = (highest / y_step).ceil() * y_step;
    let (x, y) = (|second: f64| second / seconds * WIDTH, |value: f64| HEIGHT - value / top * HEIGHT);

    let mut svg = String::new();
    for value in marks(y_step, top) {
        let y = y(value);
        svg += &format!(
            r#"<path class="grid" d="M0 {y:.1}H{WIDTH}"/><text x="-8" y="{y:.1}" dy="4" text-anchor="end">{value}</text>"#
        );
    }
    for second in marks(x_step, seconds) {
        svg += &format!(r#"<text x="{:.1}" y="{}" text-anchor="middle">{second} s</text>"#, x(second), HEIGHT + 20.0);
    }
    let mut legend = String::new();
    for (index, (name, value)) in series.iter().enumerate() {
        let (mut path, mut pen) = (String::new(), 'M');
        for stretch in samples.chunks(samples.len().div_ceil(POINTS_MAX).max(1)) {
            // A second with nothing measured is a gap, and `h0` draws a lone point as a dot.
            let point = stretch.iter().filter_map(value).reduce(f64::max);
            path.extend(point.map(|value| format!("{pen}{:.1} {:.1}h0", x(stretch[0].second - start), y(value))));
            pen = if point.is_some() { 'L' } else { 'M' };
        }
        svg += &format!(r#"<path class="line series-{index}" d="{path}"/>"#);
        legend += &format!(r#"<span class="key series-{index}">{name}</span>"#);
    }
    let view_box = format!("-52 -10 {} {}", WIDTH + 76.0, HEIGHT + 38.0);
    format!(
        r#"<figure><figcaption><b>{title}</b>{legend}</figcaption><svg viewBox="{view_box}" role="img" aria-label="{title}">{svg}</svg></figure>"#
    )
}

/// The least of 1, 2, 5, 10, 20 and so on that is at least `step`.
fn round_step(step: f64) -> f64 {
    let power = 10f64.powf(step.max(1.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power).find(|round| *round >= step).unwrap_or(10.0 * power)
}

fn marks(step: f64, last: f64) -> impl Iterator<Item = f64> {
    (0..=(last / step) as u32).map(move |index| f64::from(index) * step)
}
