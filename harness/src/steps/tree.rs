//! Lays the call trees of two counts over each other.

use std::collections::HashMap;

use super::Steps;
use super::matching::Matching;
use crate::record::CallPath;

/// A path under this share of the call on both sides is too narrow to draw, and counts as its caller.
const NARROWEST: f64 = 0.002;

pub fn merged(sides: [&Steps; 2], matching: &Matching) -> Vec<CallPath> {
    let (mut paths, mut known) = (Vec::<CallPath>::new(), HashMap::new());
    for (side, steps) in sides.into_iter().enumerate() {
        let mut positions = Vec::<usize>::new();
        for (path, inclusive) in steps.paths.iter().zip(steps.inclusive()) {
            let parent = path.parent.map(|parent| positions[parent]);
            let start = matching.positions[side][&path.start];
            let position = *known
                .entry((parent, start, &path.function))
                .or_insert_with(|| {
                    paths.push(CallPath {
                        parent,
                        function: path.function.clone(),
                        location: matching.lines[start].place.to_string(),
                        before: 0,
                        after: 0,
                    });
                    paths.len() - 1
                });
            let CallPath { before, after, .. } = &mut paths[position];
            *[before, after][side] += inclusive;
            positions.push(position);
        }
    }

    let least = NARROWEST * sides[0].total.max(sides[1].total) as f64;
    let (mut wide, mut positions) = (Vec::new(), Vec::new());
    for path in paths {
        // A parent is at least as wide as its child, so it has been kept.
        positions.push(wide.len());
        if path.before.max(path.after) as f64 >= least {
            let parent = path.parent.map(|parent| positions[parent]);
            wide.push(CallPath { parent, ..path });
        }
    }
    wide
}
