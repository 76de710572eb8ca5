//! Compares sides by sampling them in turns, so that whatever the machine does hits all alike.

use super::series::{Bench, ROUNDS_PER_LAYOUT, Series, net_for_ratio};
use super::verdict::{Change, MIN_PAIRS, SAME_TOTAL, is_close, is_lost_at_floor};
use super::work::Work;
use super::{Machine, Plan, Workload, garbage, gate};
use crate::record::{CaseResult, Comparison, Metric, Verdict};

/// For each side compared with the first; doubled for calls of milliseconds (ns).
const DEFAULT_BUDGET: f64 = 500e6;
/// The same for programs, which have no steps to settle what their times leave open.
const PROGRAM_BUDGET: Budget = Budget {
    usual: 3e9,
    longest: 24e9,
};
/// Programs are sampled on while noise could hide a change of this size.
const CHANGE_TO_FIND: f64 = 0.04;
/// The pairs of programs' runs that a look needs.
const RUNS_TO_LOOK: usize = 10;
/// A call this long may touch much data (ns).
const LONG_CALL: f64 = 1e6;
/// Where such data lies in memory can move its time by this much.
pub(super) const LAYOUT_EFFECT: f64 = 0.05;
/// The first look at the samples (ns), and the growth in elapsed time between looks.
const FIRST_LOOK: f64 = 20e6;
const LOOK_GROWTH: f64 = 1.4;
/// A look needs this many pairs, and either this many calls a side or this much time (ns).
const PAIRS_TO_LOOK: usize = 256;
const CALLS_TO_LOOK: u64 = 1_000;
const TIME_TO_LOOK: f64 = 250e6;
/// Under a gate, a case that is clearly within the limit gets only this share of the budget.
const SHARE_WITHIN_LIMIT: f64 = 0.25;

/// The time for sampling (ns). It is doubled, up to the longest, while a side is in doubt.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    usual: f64,
    longest: f64,
}

impl Budget {
    pub fn of(usual: f64) -> Self {
        let longest = 2.0 * usual;
        Self { usual, longest }
    }

    fn times(self, factor: f64) -> Self {
        Self {
            usual: self.usual * factor,
            longest: self.longest * factor,
        }
    }
}

pub(super) fn has_long_calls(all: &[Series]) -> bool {
    all.iter().any(|series| series.call_time > LONG_CALL)
}

/// The time for comparing one side with the first (ns).
pub(super) fn budget(plan: &Plan, all: &[Series]) -> f64 {
    let usual = DEFAULT_BUDGET * if has_long_calls(all) { 2.0 } else { 1.0 };
    plan.time.map_or(usual, |time| time.as_nanos() as f64)
}

/// Measures `sides` sides of `work` together, and compares each with the first.
pub fn compare<W: Workload>(
    work: &mut W,
    sides: usize,
    plan: &Plan,
    machine: &dyn Machine,
) -> Result<Vec<CaseResult>, W::Error> {
    let mut bench = Bench::new(work, machine);
    let mut all = prepare(&mut bench, sides, plan)?;
    let has_programs = all.iter().any(|series| series.is_program);
    let each = if has_programs && plan.time.is_none() {
        PROGRAM_BUDGET
    } else {
        Budget::of(budget(plan, &all))
    };
    let budget = each.times(sides.saturating_sub(1).max(1) as f64);
    let very_slow = all.iter().any(|series| series.very_slow);
    let least = plan
        .samples
        .unwrap_or(if very_slow { 1 } else { MIN_PAIRS });
    let decided = take_turns(&mut bench, &mut all, plan, budget, least)?;

    let mut results: Vec<CaseResult> = all.iter().map(Series::result).collect();
    for (side, early) in decided.into_iter().enumerate() {
        let change = change(&all, side, plan);
        let mut comparison = early.unwrap_or_else(|| change.comparison());
        if side > 0 {
            let work = Work::between(&results[0], &results[side]);
            comparison.verdict =
                with_steps(comparison.verdict, &change, &work, has_long_calls(&all));
            comparison.steps_ratio = work.steps_ratio();
            comparison = work.by_count(plan.gate.metric).unwrap_or(comparison);
            if let Some(limit) = plan.gate.fail_above {
                gate::apply(&mut comparison, &work, limit);
            }
        }
        results[side].comparison = Some(comparison);
    }
    Ok(results)
}

/// The verdict of both witnesses, where there is no second load to ask.
fn with_steps(by_time: Verdict, change: &Change, work: &Work, has_long_calls: bool) -> Verdict {
    let may_be_layout = has_long_calls && work.is_equal() && change.value().abs() < LAYOUT_EFFECT;
    let is_doubtful = may_be_layout || is_lost_at_floor(work.sides, change.value());
    let [low, high] = change.interval();
    match by_time {
        Verdict::Slower | Verdict::Faster if is_doubtful => Verdict::Unclear,
        Verdict::Unclear if low > 0.0 && work.rose_past(SAME_TOTAL) => Verdict::Slower,
        Verdict::Unclear
            if high < 0.0 && work.change().is_some_and(|steps| steps < -SAME_TOTAL) =>
        {
            Verdict::Faster
        }
        verdict => verdict,
    }
}

/// Warms up, counts and calibrates each side.
pub(super) fn prepare<W: Workload>(
    bench: &mut Bench<W>,
    sides: usize,
    plan: &Plan,
) -> Result<Vec<Series>, W::Error> {
    let prepared = (0..sides).map(|side| bench.prepare(side, plan, budget(plan, &[])));
    let mut all = prepared.collect::<Result<Vec<_>, _>>()?;
    share_batch_sizes(&mut all);
    garbage::arrange(bench, &mut all);
    // A very slow side has made its first sample already.
    if all.iter().any(|series| series.very_slow) {
        for series in all.iter_mut().filter(|series| series.times.is_empty()) {
            bench.sample(series)?;
        }
    }
    Ok(all)
}

/// Samples at `least` so many rounds, and on until the `budget` is spent or every side is decided.
/// Gives the comparisons that were decided early.
pub(super) fn take_turns<W: Workload>(
    bench: &mut Bench<W>,
    all: &mut [Series],
    plan: &Plan,
    budget: Budget,
    least: usize,
) -> Result<Vec<Option<Comparison>>, W::Error> {
    let sides = all.len();
    let mut order: Vec<usize> = (0..sides).collect();
    let mut decided: Vec<Option<Comparison>> = vec![None; sides];
    decided[0] = Some(Comparison::exact(Verdict::Baseline, 1.0));
    let (mut next_look, mut allowed) = (FIRST_LOOK, budget.usual);
    loop {
        let (rounds, elapsed) = (all[0].times.len(), bench.elapsed());
        if rounds >= least && elapsed >= allowed {
            let mut open = (0..sides).filter(|&side| decided[side].is_none());
            let is_in_doubt = |side: usize| match all[side].is_program {
                true => change(all, side, plan).could_be(CHANGE_TO_FIND),
                false => change(all, side, plan).is_suspect(),
            };
            if allowed >= budget.longest || !open.any(is_in_doubt) {
                break;
            }
            allowed *= 2.0;
            continue;
        }
        if rounds >= least && elapsed >= next_look && has_enough_to_look(all, elapsed) {
            next_look = elapsed * LOOK_GROWTH;
            let limit = plan
                .gate
                .fail_above
                .filter(|_| elapsed > allowed * SHARE_WITHIN_LIMIT);
            for (side, slot) in decided
                .iter_mut()
                .enumerate()
                .filter(|(_, slot)| slot.is_none())
            {
                *slot = change(all, side, plan).early_comparison(limit);
            }
            if decided.iter().all(Option::is_some) {
                break;
            }
        }
        sample_round(bench, all, &mut order)?;
    }
    Ok(decided)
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
        garbage::clear(bench, all);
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
    if all.iter().any(|series| series.is_program) {
        return rounds >= RUNS_TO_LOOK && elapsed >= TIME_TO_LOOK;
    }
    let many_calls = all
        .iter()
        .all(|series| series.batch * rounds as u64 >= CALLS_TO_LOOK);
    rounds >= PAIRS_TO_LOOK && (many_calls || elapsed >= TIME_TO_LOOK)
}

fn change(all: &[Series], side: usize, plan: &Plan) -> Change {
    let [old, new] = paired_times([&all[0], &all[side]], plan);
    Change::between(&old, &new)
}

/// The times of two sides in the plan's metric, less the harness's own cost.
pub(super) fn paired_times(pair: [&Series; 2], plan: &Plan) -> [Vec<f64>; 2] {
    if plan.gate.metric == Metric::Time
        && let [Some(old), Some(new)] = pair.map(Series::undisturbed_times)
    {
        return [old, new];
    }
    let mut overheads = pair.map(Series::overhead);
    // Two estimates of one overhead differ by noise, which would show as a steady change.
    if pair[0].batch == pair[1].batch && is_close(overheads[0] / overheads[1]) {
        overheads = [overheads[0].midpoint(overheads[1]); 2];
    }
    [0, 1].map(|index| {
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
    })
}
