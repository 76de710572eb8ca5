//! Measures a group of one file's cases, which take turns pass by pass.

use std::time::Duration;

use kiwi_harness::measure::{PASSES, Plan};
use kiwi_harness::record::{CaseResult, Comparison, Status, Verdict};
use kiwi_lang::interrupt;

use super::{File, Runner};
use crate::packages::bench::case::Case;
use crate::packages::bench::suite::judging::{self, Alone, Fault};
use crate::packages::bench::suite::script::describe;

const QUICK_TIME: Duration = Duration::from_millis(5);

#[expect(
    clippy::large_enum_variant,
    reason = "there is one for each case, and both are large"
)]
enum Progress {
    Done(CaseResult),
    Underway(Alone),
}

impl Runner<'_> {
    /// After an interrupt, it gives what the passes so far have shown.
    pub(super) fn measure_group(
        &self,
        file: &mut File,
        cases: &[&Case],
        stages: &[String],
    ) -> Vec<CaseResult> {
        let mut started = Vec::new();
        for &case in cases.iter().take_while(|_| !interrupt::is_requested()) {
            match self.start(file, case, stages) {
                Ok(progress) => started.push((case, progress)),
                Err(fault) => started
                    .extend(failure(case, fault).map(|result| (case, Progress::Done(result)))),
            }
        }
        for _ in 1..PASSES {
            for (case, progress) in started
                .iter_mut()
                .take_while(|_| !interrupt::is_requested())
            {
                if let Progress::Underway(alone) = progress {
                    self.observer.case_started(&file.id_of(case));
                    if let Err(fault) = alone.add_pass(&mut file.script)
                        && let Some(result) = failure(case, fault)
                    {
                        *progress = Progress::Done(result);
                    }
                }
            }
        }
        let results = started
            .into_iter()
            .filter_map(|(case, progress)| match progress {
                Progress::Done(result) => Some(result),
                Progress::Underway(alone) => self
                    .judge(file, case, alone.result())
                    .map_or_else(|fault| failure(case, fault), Some),
            });
        results.collect()
    }

    /// Makes a case's first pass. A case with an old side is measured whole.
    fn start(&self, file: &mut File, case: &Case, stages: &[String]) -> Result<Progress, Fault> {
        if let Some(reason) = case.options.reason_to_skip(stages) {
            return Ok(Progress::Done(case.skipped(reason)));
        }
        if self.settings.list {
            return Ok(Progress::Done(CaseResult {
                name: case.name.clone(),
                ..CaseResult::default()
            }));
        }
        let (id, plan) = (file.id_of(case), self.plan(case));
        self.observer.case_started(&id);
        if let Some(old) = &mut file.old
            && let Some(old_case) = old
                .case(&case.name)
                .filter(|it| it.options.skip.is_none())
                .cloned()
        {
            match judging::interleaved(
                (&mut old.script, &old_case),
                (&mut file.script, case),
                &plan,
            ) {
                Ok([old_result, result]) => {
                    old.results.insert(case.name.clone(), old_result);
                    return Ok(Progress::Done(result));
                }
                Err(fault) if fault.is_old && !interrupt::is_requested() => {
                    let cause = describe(&fault.error);
                    self.observer.warn(&format!(
                        "{id} fails on the old side, so it counts as added: {cause}"
                    ));
                }
                Err(fault) => return Err(fault),
            }
        }
        Alone::start(&mut file.script, case, &plan).map(Progress::Underway)
    }

    /// Compares a case that was measured alone with its saved result, if it has one.
    fn judge(&self, file: &mut File, case: &Case, result: CaseResult) -> Result<CaseResult, Fault> {
        if let Some(saved) = self.saved_result(&file.name, &case.name) {
            return judging::against_saved(&mut file.script, case, &self.plan(case), saved, result);
        }
        let old = self.settings.old.as_ref();
        Ok(CaseResult {
            comparison: old.map(|_| Comparison::bare(Verdict::Added)),
            ..result
        })
    }

    fn plan(&self, case: &Case) -> Plan {
        let (given, own) = (self.settings.plan, case.options.plan);
        let (time, samples) = match self.settings.quick {
            true => (Some(QUICK_TIME), Some(1)),
            false => (own.time, own.samples),
        };
        Plan {
            time: given.time.or(time),
            samples: given.samples.or(samples),
            batch: own.batch,
            gate: given.gate,
        }
    }
}

/// The row for a case that failed, unless an interrupt is what stopped it.
fn failure(case: &Case, fault: Fault) -> Option<CaseResult> {
    let cause = describe(&fault.error);
    (!interrupt::is_requested()).then(|| CaseResult::unmeasured(&case.name, Status::Failed, cause))
}
