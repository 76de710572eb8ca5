//! Has workers measure groups of other programs, and gathers their results into a run.

use kiwi_harness::record::{Basis, CaseResult, Gate, Run, Status, add_growth};

use super::child::{self, End};
use super::temporary_folder;
use crate::protocol::{Event, Order};
use crate::{Contender, Method, Observer};

/// Each program is compared with the first of its group that does not fail. All have different names.
pub fn run_programs(
    groups: &[Vec<Contender>],
    method: &Method,
    observer: &dyn Observer,
) -> Result<Run, String> {
    let (temporary, _folder) = temporary_folder()?;
    let (mut run, gate) = (Run::new(Vec::new()), method.plan.gate);
    if gate != Gate::default() {
        run.comparison = Some(Basis::new("the first command".into(), None, true, gate));
    }
    'groups: for (index, group) in groups.iter().enumerate() {
        observer.part_started("round", index, groups.len());
        let (mut left, mut results) = (group.clone(), Vec::<CaseResult>::new());
        while !left.is_empty() {
            let order = Order::Programs(left.clone(), method.clone());
            let outcome = child::supervise(&order, &temporary, |event| {
                if let Event::Measured { result, .. } = event {
                    results.push(*result);
                }
            });
            match outcome
                .map_err(|cause| format!("cannot run a worker process: {cause}"))?
                .0
            {
                End::Finished => {}
                End::Died(activity, cause) => match activity.case {
                    Some(name) => {
                        results.push(CaseResult::unmeasured(&name, Status::Failed, cause))
                    }
                    None => return Err(format!("cannot run a worker process: {cause}")),
                },
                End::Interrupted(activity) => {
                    (run.partial, run.running) = (true, activity.case.or(Some("starting".into())));
                    run.results.extend(results);
                    break 'groups;
                }
            }
            left.retain(|it| {
                results
                    .iter()
                    .all(|result| result.name != it.description.name)
            });
        }
        results.sort_by_key(|result| {
            group
                .iter()
                .position(|it| it.description.name == result.name)
        });
        run.results.extend(results);
    }
    add_growth(&mut run.results);
    Ok(run)
}
