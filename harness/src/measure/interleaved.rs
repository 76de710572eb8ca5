//! Compares sides by sampling them in turns, so that whatever the machine does hits all alike.

use super::series::{Bench, ROUNDS_PER_LAYOUT, Series, net_for_ratio};
use super::verdict::{Change, MIN_PAIRS};
use super::{Machine, Plan, Workload};
use crate::record::{CaseResult, Comparison, Flag, Metric, Verdict};

/// For each side compared with the first; doubled for calls of milliseconds (ns).
const DEFAULT_BUDGET: f64 = 500e6;
const LONG_CALL: f64 = 1e6;
/// The first look at the samples (ns), and the growth in elapsed time between looks.
const FIRST_LOOK: f64 = 20e6;
const LOOK_GROWTH: f64 = 1.4;
/// A look needs this many pairs, and either this many calls a side or this much time (ns).
const PAIRS_TO_LOOK: usize = 256;
const CALLS_TO_LOOK: u64 = 1_000;
const TIME_TO_LOOK: f64 = 250e6;
/// Under a gate, a case that is clearly within the limit gets only this share of the budget.
const SHARE_WITHIN_LIMIT: f64 = 0.25;

/// Measures `sides` sides of `work` together, and compares each with the first.
/// The results have no names yet.
pub fn compare<W: Workload>(
    work: &mut W,
    sides: usize,
    plan: &Plan,
    machine: &dyn Machine,
) -> Result<Vec<CaseResult>, W::Error> {
    let each = plan
        .time
        .map_or(DEFAULT_BUDGET, |time| time.as_nanos() as f64);
    let mut budget = each * sides.saturating_sub(1).max(1) as f64;
    let mut bench = Bench::new(work, machine);
    let prepared = (0..sides).map(|side| bench.prepare(side, plan, each));
    let mut all = prepared.collect::<Result<Vec<_>, _>>()?;
    share_batch_sizes(&mut all);
    if plan.time.is_none() && all.iter().any(|series| series.call_time > LONG_CALL) {
        budget *= 2.0;
    }
    let very_slow = all.iter().any(|series| series.very_slow);
    if very_slow {
        for series in all.iter_mut().filter(|series| series.times.is_empty()) {
            bench.sample(series)?;
        }
    }
    let least = plan
        .samples
        .unwrap_or(if very_slow { 1 } else { MIN_PAIRS })
        .max(1);

    let mut order: Vec<usize> = (0..sides).collect();
    let mut decided: Vec<Option<Comparison>> = vec![None; sides];
    decided[0] = Some(Comparison::exact(Verdict::Baseline, 1.0));
    let (mut next_look, mut extended) = (FIRST_LOOK, false);
    loop {
        let (rounds, elapsed) = (all[0].times.len(), bench.elapsed());
        if rounds >= least && elapsed >= budget {
            let mut open = (0..sides).filter(|&side| decided[side].is_none());
            if extended || !open.any(|side| change(&all, side, plan).is_suspect()) {
                break;
            }
            (budget, extended) = (budget * 2.0, true);
            continue;
        }
        if rounds >= least && elapsed >= next_look && has_enough_to_look(&all, elapsed) {
            next_look = elapsed * LOOK_GROWTH;
            let limit = plan
                .gate
                .fail_above
                .filter(|_| elapsed > budget * SHARE_WITHIN_LIMIT);
            for (side, slot) in decided
                .iter_mut()
                .enumerate()
                .filter(|(_, slot)| slot.is_none())
            {
                *slot = change(&all, side, plan).early_comparison(limit);
            }
            if decided.iter().all(Option::is_some) {
                break;
            }
        }
        sample_round(&mut bench, &mut all, &mut order)?;
    }

    let results = all.iter().zip(decided).map(|(series, early)| {
        let comparison = early.unwrap_or_else(|| change(&all, series.side, plan).comparison());
        CaseResult {
            comparison: Some(comparison),
            ..series.result()
        }
    });
    let mut results: Vec<CaseResult> = results.collect();
    if results[0].has(Flag::AtFloor) {
        results
            .iter_mut()
            .filter(|result| result.has(Flag::AtFloor))
            .for_each(doubt_small_change);
    }
    Ok(results)
}

/// When both sides are lost in the harness's own cost, a small change is a change in that cost.
fn doubt_small_change(result: &mut CaseResult) {
    if let Some(comparison) = &mut result.comparison
        && matches!(comparison.verdict, Verdict::Slower | Verdict::Faster)
        && comparison.ratio.is_some_and(is_close)
    {
        comparison.verdict = Verdict::Unclear;
    }
}

fn is_close(ratio: f64) -> bool {
    (0.67..1.5).contains(&ratio)
}

fn sample_round<W: Workload>(
    bench: &mut Bench<W>,
    all: &mut [Series],
    order: &mut [usize],
) -> Result<(), W::Error> {
    let round = all[0].times.len();
    let moves = round > 0 && round.is_multiple_of(ROUNDS_PER_LAYOUT);
    if moves {
        bench.random.shuffle(order);
        bench.move_code(order)?;
    }
    if moves || round < MIN_PAIRS {
        order
            .iter()
            .try_for_each(|&side| bench.sample_overhead(&mut all[side]))?;
    }
    bench.random.shuffle(order);
    order
        .iter()
        .try_for_each(|&side| bench.sample(&mut all[side]))
}

/// Sides of similar cost get one batch size, so that the cost of starting a batch cancels.
fn share_batch_sizes(all: &mut [Series]) {
    let first = all[0].call_time;
    let is_similar = |series: &&mut Series| (0.5..=2.0).contains(&(series.call_time / first));
    let similar: Vec<&mut Series> = all.iter_mut().filter(is_similar).collect();
    if similar.iter().any(|series| series.very_slow) {
        return;
    }
    let largest = similar.iter().map(|series| series.batch).max().unwrap_or(1);
    similar
        .into_iter()
        .for_each(|series| series.batch = largest);
}

fn has_enough_to_look(all: &[Series], elapsed: f64) -> bool {
    let rounds = all[0].times.len();
    let many_calls = all
        .iter()
        .all(|series| series.batch * rounds as u64 >= CALLS_TO_LOOK);
    rounds >= PAIRS_TO_LOOK && (many_calls || elapsed >= TIME_TO_LOOK)
}

fn change(all: &[Series], side: usize, plan: &Plan) -> Change {
    let pair = [&all[0], &all[side]];
    let mut overheads = pair.map(Series::overhead);
    // Two estimates of one overhead differ by noise, which would show as a steady change.
    if pair[0].batch == pair[1].batch && is_close(overheads[0] / overheads[1]) {
        overheads = [overheads[0].midpoint(overheads[1]); 2];
    }
    let [old, new] = [0, 1].map(|index| {
        let series = pair[index];
        let by_cpu = plan.gate.metric == Metric::Cpu && !series.cpu_times.is_empty();
        net_for_ratio(
            if by_cpu {
                &series.cpu_times
            } else {
                &series.times
            },
            overheads[index],
        )
    });
    Change::between(&old, &new)
}
