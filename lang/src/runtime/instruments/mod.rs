//! The one hook for instruments. While one is installed, trees are built with nodes that report to
//! it, so a normal run pays nothing.

pub mod position;
pub mod profiler;
pub(super) mod steps;

use std::rc::Rc;

use super::Interp;
use crate::error::{Error, Kind, Result};
use crate::value::{Native, Value};
use profiler::Profiler;
pub(crate) use steps::StepCounter;

#[derive(Clone)]
pub(crate) enum Instrument {
    Profiler(Rc<Profiler>),
    Steps(Rc<StepCounter>),
}

impl Interp {
    /// Runs `work` on trees that report to the instrument. Functions that are already running do not.
    fn instrumented<T>(
        &mut self,
        instrument: Instrument,
        work: impl FnOnce(&mut Interp) -> T,
    ) -> Result<T> {
        let refusal = match self.instrument {
            Some(Instrument::Profiler(_)) => Some("a profile is already being taken"),
            Some(Instrument::Steps(_)) => Some("steps are already being counted"),
            None => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::new(Kind::InvalidOperation, refusal));
        }
        self.drop_trees();
        self.instrument = Some(instrument);
        let outcome = work(self);
        self.drop_trees();
        self.instrument = None;
        Ok(outcome)
    }

    #[inline(always)]
    pub(super) fn call_native(
        &mut self,
        native: &'static Native,
        arguments: &[Value],
    ) -> Result<Value> {
        if self.instrument.is_some() {
            return self.call_instrumented(native, arguments);
        }
        (native.call)(self, arguments)
    }

    #[inline(never)]
    fn call_instrumented(&mut self, native: &'static Native, arguments: &[Value]) -> Result<Value> {
        match &self.instrument {
            Some(Instrument::Profiler(_)) => self.call_profiled(native, arguments),
            _ => steps::charging_native(native, arguments, self),
        }
    }
}
