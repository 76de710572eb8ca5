//! What a shell's `time` prints: `real 0m1.204s`, or with `-p`, `real 1.20`.

use crate::read::case::Gathered;
use crate::read::{Cases, Unit};

/// None if the text is something else. Beside all three figures, other lines are the program's own.
pub(super) fn read(text: &str) -> Option<Cases> {
    let lines = text.contains("real").then(|| text.lines().map(str::trim))?;
    let (mut cases, mut has_others) = (Gathered::default(), false);
    for line in lines.filter(|line| !line.is_empty()) {
        match figure(line) {
            Some((name, seconds)) => cases.push(name, Unit::Seconds.to_ms(seconds)),
            None => has_others = true,
        }
    }
    (cases.0.len() == 3 || !has_others).then(|| Cases::suite(cases.0))
}

fn figure(line: &str) -> Option<(&str, f64)> {
    let (name, time) = line.split_once([' ', '\t'])?;
    ["real", "user", "sys"].contains(&name).then_some(())?;
    let time = time.trim().replace(',', ".");
    let (minutes, seconds) = time.split_once('m').unwrap_or(("0", &time));
    let seconds: f64 = seconds.trim_end_matches('s').parse().ok()?;
    Some((
        name,
        f64::from(minutes.parse::<u32>().ok()?) * 60.0 + seconds,
    ))
}
