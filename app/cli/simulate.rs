//! `cellwright simulate`.

use std::sync::Arc;

use cellwright_engine::diagnostic::Diagnostic;
use cellwright_engine::step::{Choices, Halt, Simulator};
use serde::Serialize;

use super::arguments::Simulate;
use super::input::Input;
use super::messages::tell;
use super::{Outcome, Output, Refusal, Status, traces, write_json};

#[derive(Serialize)]
struct Run<T> {
    seed: u64,
    trace: Option<T>,
    halt: Option<String>,
}

pub fn run(arguments: &Simulate) -> Result<Outcome, Refusal> {
    let input = Input::read_bounded(&arguments.common)?;
    let model = input.compile()?;
    let mut simulator = Simulator::new(Arc::clone(&model), arguments.seed);
    let halt = match &mut simulator {
        Ok(simulator) => (0..arguments.steps).find_map(|_| simulator.step(&Choices::default()).err()),
        Err(halt) => Some(halt.clone()),
    };
    let status = match &halt {
        None | Some(Halt::Finished) => Status::Success,
        Some(Halt::Stuck(_) | Halt::Deadlock(_)) => Status::Failure,
        Some(Halt::InitialStateNotFound | Halt::OutOfRange(_)) => Status::Unknown,
        Some(Halt::NoInitialState | Halt::Illegal | Halt::Fault(_)) => Status::Error,
    };
    if let Some(Halt::Fault(fault)) = halt {
        let fault = &model.faults[fault];
        tell(&input.texts().describe(&[Diagnostic::error(fault.origin.clone(), &fault.message)]));
    }
    let trace = simulator.ok().map(|simulator| simulator.run().excerpt(0..=simulator.position()));
    let (halt, seed) = (halt.map(|halt| halt.describe(&model)), arguments.seed);
    let output = if arguments.common.json {
        Output::Stream(Box::new(move |out| {
            let trace = trace.as_ref().map(|trace| traces::serializable(&model, trace));
            write_json(out, &Run { seed, trace, halt })
        }))
    } else {
        let steps = trace.iter().flat_map(|trace| traces::to_lines(&model, trace, &[]));
        Output::Lines(steps.chain(halt.map(|halt| format!("Stopped: {halt}"))).collect())
    };
    Ok(Outcome { status, output })
}
