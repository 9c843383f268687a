//! `cellwright simulate`.

use std::sync::Arc;

use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::step::{Halt, Simulator};
use serde_json::json;

use super::arguments::Simulate;
use super::input::Input;
use super::messages::tell;
use super::{Outcome, Output, Refusal, Status, traces};

pub fn run(arguments: &Simulate) -> Result<Outcome, Refusal> {
    let input = Input::read_bounded(&arguments.common)?;
    let model = input.compile()?;
    let mut simulator = Simulator::new(Arc::clone(&model), arguments.seed);
    let halt = match &mut simulator {
        Ok(simulator) => (0..arguments.steps).find_map(|_| simulator.step(&[]).err()),
        Err(halt) => Some(halt.clone()),
    };
    let status = match &halt {
        None => Status::Success,
        Some(Halt::Stuck(_)) => Status::Failure,
        Some(Halt::InitialStateNotFound | Halt::OutOfRange(_)) => Status::Unknown,
        Some(Halt::NoInitialState | Halt::Illegal | Halt::Fault(_)) => Status::Error,
    };
    if let Some(Halt::Fault(fault)) = halt {
        let fault = &model.faults[fault];
        tell(&input.texts().describe(&[Diagnostic::error(fault.origin.clone(), &fault.message)]));
    }
    let (trace, halt) = (simulator.as_ref().ok().map(Simulator::trace), halt.map(|halt| halt.describe(&model)));
    let output = if arguments.common.json {
        let trace = trace.map(|trace| traces::to_json(&model, trace));
        Output::Json(json!({"seed": arguments.seed, "trace": trace, "halt": halt}))
    } else {
        let steps = trace.into_iter().flat_map(|trace| traces::to_lines(&model, trace, &[]));
        Output::Lines(steps.chain(halt.map(|halt| format!("Stopped: {halt}"))).collect())
    };
    Ok(Outcome { status, output })
}
