//! Bounds a game with a crowd of opponents from both sides by small games. Where the bounds meet,
//! the crowd's states need not even be counted.

use super::build::{Class, Lineup};
use super::crowd::{Crowd, StandIn};
use super::effort::{Attempt, Effort, optional};
use super::task::{Judgement, Task};
use crate::control::Control;
use crate::model::{ExprId, MoveId, VarId};

/// Counting fewer agents than this is as quick.
const LEAST_CROWD: usize = 3;
/// What each of the small games may cost.
const ALLOWANCE: u64 = 1 << 30;

pub struct Bracket {
    /// The value lies in its interval, which may be wide.
    pub judgement: Judgement,
    /// The game against the stronger opponents. What a strategy guarantees in it, it does against the crowds.
    pub loose: Task,
    pub stand_ins: Vec<StandIn>,
}

/// There is one only if no fault is reachable.
pub fn bracket(task: &Task, lineup: &Lineup, width: f64, control: &Control) -> Attempt<Option<Bracket>> {
    let is_crowd = |class: &&Class| {
        // A crowd is modelled on its first agent, whose elements of the environment's arrays are not the others'.
        let is_own = |variable: &VarId| task.model.variables[*variable].owner == class.agents[0];
        class.agents.len() >= LEAST_CROWD
            && !task.coalition.contains(&class.agents[0])
            && class.variables[0].iter().all(is_own)
    };
    let effort = || Effort::new(control, ALLOWANCE);
    let (mut loose, mut still, mut crowds, mut stand_ins) = (None, None, Vec::new(), Vec::new());
    for class in lineup.symmetry.classes.iter().filter(is_crowd).filter(|_| !lineup.symmetry.hides_faults) {
        let size = class.agents.len();
        let crowd_in = |task: &Task| optional(Crowd::of(task, &class.agents, &mut effort()));
        let Some(crowd) = crowd_in(loose.as_ref().unwrap_or(task))? else { continue };
        still = match &still {
            None if crowds.is_empty() => crowd.still(size),
            None => None,
            Some(still) => crowd_in(still)?.and_then(|crowd| crowd.still(size)),
        };
        loose = Some(crowd.loose(Some(size)));
        crowds.push((class, crowd.null_move()));
        stand_ins.extend(crowd.stand_ins(&class.agents));
    }
    let judged = |task: &Task, horizon| optional(task.judge(horizon, width / 2.0, &mut effort()));
    let Some(loose) = loose else { return Ok(None) };
    let Some(bound) = judged(&loose, None)? else { return Ok(None) };
    let crowds = Vec::from_iter(crowds.into_iter().filter_map(|(class, null)| Some((class, null?))));
    let largest = crowds.iter().map(|(class, _)| class.agents.len()).max().unwrap_or(0);
    let few = (0..).map(|power| 1 << power).take_while(|active| 2 * active <= largest);
    let mut found = None;
    for tight in still.into_iter().chain(few.map(|active| with_idlers(task, &crowds, active))) {
        let Some(tight) = judged(&tight, task.goal.horizon())? else { break };
        let between = between(&bound, &tight);
        let is_enough = between.interval.width() <= width && task.is_settled(&between);
        found = Some(between);
        if is_enough {
            break;
        }
    }
    Ok(found.map(|judgement| Bracket { judgement, loose, stand_ins }))
}

/// What the coalition can do against stronger opponents, it can do. What it cannot do against weaker
/// ones, it cannot.
fn between(loose: &Judgement, tight: &Judgement) -> Judgement {
    Judgement {
        interval: loose.interval.hull(tight.interval),
        truth: loose.truth.filter(|holds| *holds).or(tight.truth.filter(|holds| !holds)),
        fraction: loose.fraction.clone().filter(|_| loose.fraction == tight.fraction),
    }
}

/// The game in which all but some agents of each crowd make their null move.
fn with_idlers(task: &Task, crowds: &[(&Class, MoveId)], active: usize) -> Task {
    let mut task = task.clone();
    for (class, null) in crowds {
        for agent in class.agents.iter().skip(active) {
            let moves = task.model.agents[*agent].moves.iter_mut_enumerated();
            moves.filter(|(id, _)| id != null).for_each(|(_, other)| other.guard = ExprId::FALSE);
        }
    }
    task
}
